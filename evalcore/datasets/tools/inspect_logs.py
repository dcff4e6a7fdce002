"""Inspect's logs. The samples of an .eval file are found by `readers/inspect_archive.py`."""

import re
from collections.abc import Iterator
from typing import Any

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.recorded_calls import calls_in, recorded_output
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_number,
    as_object,
    prompt_at,
    text_at,
    total,
)
from evalcore.records.output_calls import split_made_calls
from evalcore.records.scales import ScaleChoice

ATTACHMENT = re.compile(r"(?:attachment|tc)://(\w+)")
"""What stands in a sample for a long text that is stored once, among its attachments."""
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
"""Correct, partly correct, incorrect and no answer, with the values that Inspect gives them."""
_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


def _with_attachments(sample: Record) -> Iterator[Record]:
    attachments = as_object(sample.get("attachments"))
    used = ("input", "choices", "target", "output", "metadata")
    resolved = {key: _resolved(sample.get(key), attachments) for key in used}
    yield sample | resolved | {"_calls": _resolved(_calls_made(sample), attachments)}


def _calls_made(sample: Record) -> list[Any]:
    """Every call that the model made after the sample's input, in all the steps that it took."""
    messages = map(as_object, as_list(sample.get("messages")))
    given = [as_object(turn).get("tool_calls") for turn in as_list(sample.get("input"))]
    made = [turn["tool_calls"] for turn in messages if turn.get("tool_calls")]
    return [call for calls in made[sum(map(bool, given)) :] for call in as_list(calls)]


def _resolved(value: Any, attachments: Record) -> Any:
    if isinstance(value, dict):
        return {key: _resolved(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_resolved(item, attachments) for item in value]
    if isinstance(value, str) and (reference := ATTACHMENT.fullmatch(value)):
        return attachments.get(reference[1], value)
    return value


def _values(sample: Record) -> Record:
    """The value that each scorer gave. One that gives several has each under its own name."""
    scores = as_object(sample.get("scores")) or {"score": sample.get("score")}
    values: Record = {}
    for scorer, score in scores.items():
        value = as_object(score).get("value")
        if isinstance(value, dict):
            values |= {f"{scorer} {key}" if key in values else key: value[key] for key in value}
        else:
            values[scorer] = value
    return values


def _scores(sample: Record) -> Record:
    return {name: _number(value) for name, value in _values(sample).items()}


def _number(value: object) -> object:
    if isinstance(value, str) and as_number(value) is None:
        return _GRADES.get(value, _WORDS.get(value.lower(), value))
    return value


def _scales(sample: Record) -> dict[str, ScaleChoice]:
    graded = [name for name, value in _values(sample).items() if str(value) in _GRADES]
    return dict.fromkeys(graded, ScaleChoice(low=0, high=1, passing=1, lower_is_better=False))


def _target(sample: Record) -> object:
    """A list of targets is the accepted answers, or all the right letters if there are choices."""
    targets = as_list(sample.get("target"))
    if len(targets) == 1 or (targets and sample.get("choices")):
        return ", ".join(map(str, targets))
    return sample.get("target") or None


def _error(sample: Record) -> object:
    """Why there is no answer. A sample that Inspect scored in spite of an error keeps its score."""
    if any(value is not None for value in _values(sample).values()):
        return None
    return search("error.message || error || output.error", sample)


def _output(sample: Record) -> object:
    """The last reply and every call. An agent can be scored on what it did, without having said anything."""
    text = text_at("output.choices[0].message || output.completion")(sample)
    if calls := calls_in(sample["_calls"]):
        words, _ = split_made_calls(text or "")
        return recorded_output(words, calls)
    return "" if text is None and not _error(sample) else text


INSPECT = ToolFormat(
    name="an Inspect log",
    tool="Inspect",
    keys=("id", "epoch", "input", "target"),
    lists=("samples",),
    header=("eval",),
    split=_with_attachments,
    fields={
        "id": "id",
        "input": prompt_at("input"),
        "option": "choices",
        "expected": _target,
        "model": "_file.eval.model || output.model",
        "output": _output,
        "error": _error,
        "seconds": "output.time",
        "cost": "output.usage.total_cost",
        "input tokens": total(
            "output.usage.input_tokens",
            "output.usage.input_tokens_cache_read",
            "output.usage.input_tokens_cache_write",
        ),
        "output tokens": "output.usage.output_tokens",
    },
    scores=(_scores,),
    scales=_scales,
    metadata=("metadata",),
)
