"""The results of ragas and of deepeval."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_number,
    as_object,
    by_name,
    keys_except,
    keys_like,
)
from evalcore.records.scales import ScaleChoice

_ragas_scores = keys_like(
    r"(\w*(?:faithfulness|relevancy|relevance|precision|recall|correctness|similarity|accuracy"
    r"|groundedness|utilization|sensitivity|adherence|harmfulness|maliciousness|coherence"
    r"|conciseness|_score|exact_match|string_present|rubrics)\w*(?:\(.*\))?)"
)


def _numeric_ragas_scores(row: Record) -> Record:
    """A metric that could not be computed is NaN, or an empty cell."""
    scores: Record = {}
    for name, cell in _ragas_scores(row).items():
        if not cell or str(cell).lower() == "nan":
            scores[name] = None
        elif as_number(cell) is not None:
            scores[name] = cell
    return scores


RAGAS = ToolFormat(
    name="the results of ragas",
    tool="ragas",
    keys=("user_input", "response"),
    condition=_numeric_ragas_scores,
    fields={
        "input": "user_input",
        "context": "retrieved_contexts",
        "expected": "reference",
        "output": "response",
    },
    scores=(_numeric_ragas_scores,),
    metadata=(keys_except(),),
    guessed=("id", "model", "expected", "score", "grade", "error", "seconds", "milliseconds"),
)
FIRST_RAGAS = replace(
    RAGAS,
    keys=("question", "answer", "contexts"),
    fields={
        "input": "question",
        "context": "contexts",
        "expected": "ground_truth",
        "output": "answer",
    },
)


def _in_camel_case(case: Record) -> Iterator[Record]:
    """deepeval writes "actualOutput" in its own files, and "actual_output" from Python."""
    yield case | {re.sub(r"(?<=\w)_(\w)", lambda m: m[1].upper(), key): case[key] for key in case}


def _metrics(case: Record) -> list[Record]:
    return [as_object(metric) for metric in as_list(case.get("metricsData"))]


def _verdict(case: Record) -> Record:
    """deepeval fails a case whose judge could not be reached. That is left without a verdict."""
    metrics = _metrics(case)
    has_failed = any(each.get("success") is False and not each.get("error") for each in metrics)
    is_undecided = not has_failed and any(each.get("error") for each in metrics)
    return {"pass": None if is_undecided else case.get("success")}


def _scales(case: Record) -> dict[str, ScaleChoice]:
    """Each metric has its threshold. Whether a score above it passed shows which end is better."""
    scales = {}
    for metric in _metrics(case):
        score, threshold = as_number(metric.get("score")), as_number(metric.get("threshold"))
        if score is None or threshold is None:
            continue
        choice = ScaleChoice(passing=threshold)
        if score != threshold and isinstance(metric.get("success"), bool):
            choice = choice.replace(lower_is_better=(score < threshold) == metric["success"])
        scales[str(metric.get("name"))] = choice
    return scales


def _model(case: Record) -> object:
    settings = as_object(search("_file.hyperparameters", case))
    names = (value for key, value in settings.items() if key.lower() in ("model", "model name"))
    return next(names, None)


DEEPEVAL = ToolFormat(
    name="a test run of deepeval",
    tool="deepeval",
    keys=("input", "success"),
    condition="metricsData || metrics_data || actualOutput",
    lists=("testCases", "testRunData.testCases", "test_results", "test_cases"),
    header=("hyperparameters",),
    split=_in_camel_case,
    fields={
        "input": "input",
        "context": "@.retrievalContext",
        "expected": "expectedOutput",
        "model": _model,
        "output": "actualOutput",
        "seconds": "completionTime",
        "cost": "tokenCost",
        "input tokens": "inputTokenCount",
        "output tokens": "outputTokenCount",
    },
    scores=(_verdict, by_name("metricsData")),
    scales=_scales,
    # What deepeval calls "context" is the ideal one, which the system may never have seen.
    metadata=("{name: name, ideal_context: context}", "metadata || additionalMetadata"),
    guessed=("context",),
)
