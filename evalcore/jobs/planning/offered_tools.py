"""The tools of a run: reading them from a file, and checking that its models can be given them."""

from itertools import islice
from pathlib import Path

from evalcore.datasets.roles.tools import declares_tools, is_named_like_tools
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.providers.registry import PROVIDERS
from evalcore.records.base import parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import load
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.text import quoted
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import read_tools
from evalcore.records.whole_question import part_columns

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


def unsent_tools_notes(plan: Plan, models: list[Model]) -> list[str]:
    """Warn of declarations in a column that lacks the role, as in a dataset of an earlier version."""
    dataset = plan.dataset
    asks_without_tools = any(model.source != "recorded" and not model.tools for model in models)
    if not asks_without_tools or dataset.columns.having("tools"):
        return []
    named = [
        name
        for name in dataset.metadata
        if is_named_like_tools(name) and name not in dataset.columns.roles
    ]
    cases = list(islice(plan.cases(), _SAMPLE_CASES)) if named else []
    return [
        f"The column {quoted(name)} declares tools, which no model is offered. To offer them, "
        f"import the file again, or give the column the role “Tools” ({Hint.TOOLS_COLUMN})."
        for name in named
        if any(declares_tools(case.metadata[name]) for case in cases)
    ]
