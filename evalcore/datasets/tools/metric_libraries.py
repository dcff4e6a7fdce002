"""The results of ragas and of deepeval."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.nesting.provider_replies import open_envelope
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_number,
    as_object,
    by_name,
    keys_except,
    keys_like,
    text_and_calls,
)
from evalcore.records.scales import ScaleChoice
from evalcore.records.tool_calls import NO_CALL

_ragas_scores = keys_like(
    r"(\w*(?:faithfulness|relevancy|relevance|precision|recall|correctness|similarity|accuracy"
    r"|groundedness|utilization|sensitivity|adherence|harmfulness|maliciousness|coherence"
    r"|conciseness|_score|exact_match|string_present|rubrics|tool_call_f1)\w*(?:\(.*\))?)"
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
    guessed=(
        "id",
        "model",
        "expected",
        "score",
        "grade",
        "error",
        "seconds",
        "milliseconds",
        "tool calls",
    ),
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


def _split_conversation(row: Record) -> Iterator[Record]:
    """ragas keeps an agent's steps in its input. Those after the user's last turn are the answer."""
    turns = [as_object(turn) for turn in as_list(row["user_input"])]
    asked = [number for number, turn in enumerate(turns) if turn.get("type") == "human"]
    end = asked[-1] + 1 if asked else 0
    question: object = turns[0].get("content") if end == 1 else list(map(_as_message, turns[:end]))
    answers = open_envelope(turns[end:]) or [None]
    yield row | {"_input": question, "_output": answers[-1]}


def _as_message(turn: Record) -> Record:
    role = {"human": "user", "ai": "assistant"}.get(str(turn.get("type")), turn.get("type"))
    calls = {"tool_calls": turn["tool_calls"]} if turn.get("tool_calls") else {}
    return {"role": role, "content": turn.get("content"), **calls}


RAGAS_AGENT = ToolFormat(
    name="an agent's conversations, as ragas keeps them",
    tool="ragas",
    keys=("user_input",),
    condition="user_input[0].type == 'human' && user_input[?type == 'ai']",
    split=_split_conversation,
    fields={
        "input": "_input",
        "expected": "not_null(reference_tool_calls, reference)",
        "output": "_output",
    },
    scores=(_numeric_ragas_scores,),
    metadata=(keys_except("user_input", "reference_tool_calls", "_input", "_output"),),
    guessed=("id", "model"),
)


def _deepeval_words(case: Record) -> object:
    """Where only calls are expected, an empty list of them is an answer without any words."""
    expects_calls = not case.get("expectedOutput") and case.get("expectedTools") is not None
    if expects_calls and not case.get("actualOutput") and case.get("toolsCalled") == []:
        return NO_CALL
    return case.get("actualOutput")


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


def _expected_tools_beside_words(case: Record) -> Record:
    return {"expected_tools": case.get("expectedTools")} if case.get("expectedOutput") else {}


DEEPEVAL = ToolFormat(
    name="a test run of deepeval",
    tool="deepeval",
    keys=("input", "success"),
    condition="metricsData || metrics_data || actualOutput || toolsCalled",
    lists=("testCases", "testRunData.testCases", "test_results", "test_cases"),
    header=("hyperparameters",),
    split=_in_camel_case,
    fields={
        "input": "input",
        "context": "@.retrievalContext",
        "expected": "expectedOutput || not_null(expectedTools, expectedOutput)",
        "model": _model,
        "output": text_and_calls(_deepeval_words, "toolsCalled"),
        "seconds": "completionTime",
        "cost": "tokenCost",
        "input tokens": "inputTokenCount",
        "output tokens": "outputTokenCount",
    },
    scores=(_verdict, by_name("metricsData")),
    scales=_scales,
    # What deepeval calls "context" is the ideal one, which the system may never have seen.
    metadata=(
        "{name: name, ideal_context: context}",
        _expected_tools_beside_words,
        "metadata || additionalMetadata",
    ),
    guessed=("context",),
)
