"""The tools of a run: reading them from a file, and checking that its models can be given them."""

from itertools import islice
from pathlib import Path

from evalcore.datasets import Draft
from evalcore.datasets.roles.tools import declares_tools, is_named_like_tools
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.providers.registry import PROVIDERS
from evalcore.records.base import parse_yaml
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import load
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.text import listing
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import read_tools
from evalcore.records.whole_question import part_columns
from evalcore.store import Store

_MAX_FILE_BYTES = 5_000_000
_SAMPLE_CASES = 100


def tools_in_file(inputs: InputResolver, name: str | Path) -> tuple[Tool, ...]:
    """Read the declarations in a file of JSON, JSON Lines or YAML."""
    path = inputs.file(name)
    if path is None:
        raise EvalcoreError(f"There is no file of tools “{name}”.")
    data = load(path, _MAX_FILE_BYTES).data
    try:
        is_yaml = path.suffix.lower() in (".yaml", ".yml")
        tools = read_tools(parse_yaml(data, path.name) if is_yaml else data.decode(_encoding(data)))
    except ValueError as error:
        raise EvalcoreError(f"The tools in {path.name} cannot be read: {error}.") from None
    if not tools:
        raise EvalcoreError(f"{path.name} declares no tools.")
    return tools


def _encoding(data: bytes) -> str:
    """PowerShell writes UTF-16, and other Windows programs put a mark before UTF-8."""
    return "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"


def require_tools_taken(plan: Plan, models: list[Model]) -> None:
    """Refuse a model that would answer without the tools that the cases offer."""
    dataset = plan.dataset
    if not part_columns(dataset.columns, dataset.metadata).tools:
        return
    for model in models:
        definition = PROVIDERS.get(model.connection.kind) if model.connection else None
        if definition and not definition.takes_tools and any(case.tools for case in plan.cases()):
            raise EvalcoreError(
                f"The cases of {dataset.name} offer tools, and “{model.label}” cannot be given "
                f"any, because {definition.title} would run them itself. Choose another model."
            )


def unmarked_tools_column(store: Store, dataset: Dataset | Draft) -> str | None:
    """The column of tools in a dataset that was stored before a column could have that role."""
    if isinstance(dataset, Draft) or "tools" in dataset.columns.complete:
        return None
    for name in filter(is_named_like_tools, dataset.metadata):
        if name not in dataset.columns.roles:
            cases = islice(store.datasets.cases(dataset, outputs=False), _SAMPLE_CASES)
            if any(declares_tools(case.metadata[name]) for case in cases):
                return name
    return None


def missing_tools_notes(plan: Plan, models: list[Model]) -> list[str]:
    """Warn of providers' models that are expected to call tools, and are offered none."""
    dataset = plan.dataset
    without_tools = [
        model.label
        for model in models
        if model.source == "provider" and not model.endpoint and not model.tools
    ]
    if not without_tools or not dataset.expects_calls or dataset.columns.having("tools"):
        return []
    return [
        f"The expected answers are tool calls, but no tools are offered to {listing(without_tools)}. "
        "Unless the prompt describes the tools, every call will be missing. Save the model with its "
        f"tools, or choose the column that declares them ({Hint.TOOLS_COLUMN})."
    ]
