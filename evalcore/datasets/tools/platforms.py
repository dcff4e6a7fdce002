"""The experiments and datasets that LangSmith, Braintrust, Phoenix and Langfuse export."""

from collections.abc import Iterator

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import (
    Record,
    Source,
    ToolFormat,
    as_number,
    as_object,
    by_name,
    keys_except,
    keys_like,
    unwrap,
    unwrapped,
)
from evalcore.records.text import fold

_EXAMPLE_OUTPUTS = ("answer", "output", "response", "label", "expected", "reference")


def _gathered(*prefixes: str) -> Source:
    """An object, whether it is under one key or spread over columns such as "inputs.question"."""
    parts = keys_like(rf"(?:{'|'.join(prefixes)})\.(.+)")

    def gather(record: Record) -> object:
        whole = next((record[prefix] for prefix in prefixes if record.get(prefix)), None)
        return unwrap(parts(record) or whole)

    return gather


def _root_span(span: Record) -> Iterator[Record]:
    """The steps of a case are spans of their own. Of those, only their scores are wanted."""
    is_root = span.get("is_root")
    if is_root is None:
        is_root = not span.get("span_parents")
    if str(is_root).lower() == "true":
        yield span
    elif span.get("scores"):
        yield {"root_span_id": span.get("root_span_id"), "scores": span["scores"]}


def _span_seconds(span: Record) -> float | None:
    start, end = (as_number(search(f"metrics.{key}", span)) for key in ("start", "end"))
    return None if start is None or end is None else round(end - start, 6)


def _trace_scores(trace: Record) -> Record:
    """Langfuse lists the values of each score, in a column of its own or under "scores"."""
    listed = as_object(trace.get("scores")) | {
        name: value for name, value in trace.items() if name not in ("tags", "input", "output")
    }
    return {
        name: values[-1]
        for name, values in listed.items()
        if isinstance(values, list) and values and as_number(values[-1]) is not None
    }


def _is_langsmith_example(example: Record) -> bool:
    """An example's outputs are the expected ones. In other files, "outputs" are those of models."""
    if not all(isinstance(example[key], dict) for key in ("inputs", "outputs")):
        return False
    is_bare = set(example) <= {"id", "inputs", "outputs", "metadata"}
    names_no_model = all(fold(key) in _EXAMPLE_OUTPUTS for key in example["outputs"])
    return "dataset_id" in example or (is_bare and names_no_model)


def _is_langsmith_run(run: Record) -> bool:
    return any(key.startswith(("inputs.", "input.")) for key in run)


LANGSMITH_EXPERIMENT = ToolFormat(
    name="a LangSmith experiment",
    tool="LangSmith",
    keys=("execution_time",),
    condition=_is_langsmith_run,
    fields={
        "id": "example_id",
        "input": _gathered("inputs", "input"),
        "expected": _gathered("reference", "reference_outputs"),
        "output": _gathered("outputs", "output"),
        "error": "error",
        "seconds": "execution_time",
    },
    scores=(keys_like(r"feedback\.(.+)"),),
)
LANGSMITH_DATASET = ToolFormat(
    name="a LangSmith dataset",
    keys=("inputs", "outputs"),
    condition=_is_langsmith_example,
    fields={"id": "id", "input": unwrapped("inputs"), "expected": unwrapped("outputs")},
    metadata=("metadata",),
)
LANGSMITH_DOWNLOAD = ToolFormat(
    name="a LangSmith experiment",
    tool="LangSmith",
    keys=("inputs", "outputs", "reference_outputs"),
    fields={
        "id": "id",
        "input": unwrapped("inputs"),
        "expected": unwrapped("reference_outputs"),
        "model": "session_name",
        "output": unwrapped("outputs"),
        "error": "error",
        "seconds": "latency",
        "cost": "total_cost",
    },
    metadata=(
        keys_except("inputs", "outputs", "reference_outputs", "run", "status", "repetition"),
    ),
    guessed=("score",),
)
BRAINTRUST = ToolFormat(
    name="a Braintrust experiment",
    tool="Braintrust",
    keys=("root_span_id", "input"),
    lists=("events",),
    split=_root_span,
    fields={
        "input": unwrapped("input"),
        "expected": unwrapped("expected"),
        "model": "metadata.model",
        "output": unwrapped("output"),
        "error": "error",
        "seconds": _span_seconds,
        "input tokens": "metrics.prompt_tokens",
        "output tokens": "metrics.completion_tokens",
    },
    scores=("scores",),
    merge_on="root_span_id",
    metadata=("metadata",),
)
PHOENIX = ToolFormat(
    name="a Phoenix experiment",
    tool="Phoenix",
    keys=("example_id", "input", "reference_output", "output"),
    fields={
        "id": "example_id",
        "input": unwrapped("input"),
        "expected": unwrapped("reference_output"),
        "output": unwrapped("output"),
        "error": "error",
        "milliseconds": "latency_ms",
        "input tokens": "prompt_token_count",
        "output tokens": "completion_token_count",
    },
    scores=(by_name("annotations"), keys_like(r"annotation_(.+)_score")),
)
LANGFUSE_ITEMS = ToolFormat(
    name="the items of a Langfuse dataset",
    keys=("input", "expectedOutput", "sourceTraceId"),
    fields={"id": "id", "input": unwrapped("input"), "expected": unwrapped("expectedOutput")},
    metadata=("metadata",),
)
LANGFUSE_TRACES = ToolFormat(
    name="Langfuse's traces",
    tool="Langfuse",
    keys=("id", "timestamp", "sessionId", "input", "output"),
    lists=("data",),
    fields={
        "input": unwrapped("input"),
        "output": unwrapped("output"),
        "seconds": "latency",
        "cost": "totalCost",
    },
    scores=(_trace_scores,),
    metadata=("{trace: id, name: name, release: release, version: version}",),
)
