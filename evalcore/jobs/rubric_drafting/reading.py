"""Reading a model's draft of a rubric, and mending what can be mended without guessing."""

import math
import re
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from evalcore.guard.verdicts import Unreadable, final_verdict
from evalcore.records.base import Record, explain
from evalcore.records.rubrics import (
    Criterion,
    Rubric,
    free_name,
    scale_weights,
    weights_add_up,
)
from evalcore.records.templates import Template
from evalcore.records.text import clip, fold, valid_unicode
from evalcore.records.yes_no import names_yes_no_kind, read_yes_no

_NUMBER_AS_TEXT = re.compile(r"\s*(\d{1,6}(?:\.\d{1,20})?)\s*(%?)\s*")
_MAX_NUMBER = 1e9
_MAX_NAME_CHARS = 60
_USUAL_PASSING_SCORE = 6
_ALWAYS_SHOWN = ("answer", "output", "response", "input", "question", "task", "expected")
"""The judge sees these without a column, so a draft loses nothing with their braces."""
_LEVELS = ("low", "middle", "high")


class DraftedRubric(Record):
    """A rubric that a model drafted, and a sentence on each thing that had to be mended in it."""

    rubric: Rubric
    notes: tuple[str, ...] = ()


def read_draft(reply: str, columns: Sequence[str]) -> DraftedRubric:
    """Turn a model's reply into a valid rubric that names no column but these.

    Raises:
        Unreadable: If the reply has no criteria, or one whose meaning is in doubt.
    """
    written = final_verdict(reply, "criteria")
    entries = written["criteria"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Unreadable("“criteria” is not a list of criteria")
    if not entries:
        raise Unreadable("it has no criteria")
    notes: list[str] = []
    entries = _without_repeats(entries, notes)
    criteria: list[Criterion] = []
    for entry, weight in zip(entries, _weights(entries, notes), strict=True):
        criterion = _criterion(entry, weight, columns, notes)
        name = free_name(criterion.name, [earlier.name for earlier in criteria])
        if name != criterion.name:
            notes.append(f"Two criteria were named “{criterion.name}”, so one is now “{name}”.")
        criteria.append(criterion.replace(name=name))
    rubric = Rubric(
        name=_name(written.get("name")).replace("@", " ").strip() or "draft",
        criteria=tuple(criteria),
        passing_score=_passing_score(written.get("passingscore"), notes),
    )
    return DraftedRubric(rubric=rubric, notes=tuple(dict.fromkeys(notes)))


def _text(value: object) -> str:
    return valid_unicode(value).strip() if isinstance(value, str) else ""


def _name(value: object) -> str:
    """A name on one line, without braces. It is empty if it has no letter or digit."""
    name = clip(re.sub(r"[{}\s]+", " ", _text(value)).strip(), _MAX_NAME_CHARS)
    return name if fold(name) else ""


def _number(value: object) -> float | None:
    """A number of zero or more, which may be written as a text such as "0.3" or "30%"."""
    if isinstance(value, str) and (match := _NUMBER_AS_TEXT.fullmatch(value)):
        return float(match[1]) / 100 if match[2] else float(match[1])
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if 0 <= value <= _MAX_NUMBER else None


def _without_repeats(entries: list[dict[str, Any]], notes: list[str]) -> list[dict[str, Any]]:
    kept: list[dict[str, Any]] = []
    for entry in entries:
        if entry in kept:
            notes.append(f"“{_name(entry.get('name'))}” was there twice, and is kept once.")
        else:
            kept.append(entry)
    return kept


def _weights(entries: list[dict[str, Any]], notes: list[str]) -> list[float]:
    if all(entry.get("weight") is None for entry in entries):
        notes.append("The model gave no weights, so they are equal.")
        return scale_weights([1.0] * len(entries))
    weights = []
    for entry in entries:
        weight = _number(entry.get("weight"))
        if weight is None:
            # A negative weight may mean that the criterion describes a fault.
            raise Unreadable(f"“{_name(entry.get('name'))}” has no weight of zero or more")
        weights.append(weight)
    if weights_add_up(weights):
        return weights
    notes.append(f"The weights added up to {math.fsum(weights):.4g}, and were scaled to 1.")
    return scale_weights(weights)


def _passing_score(value: object, notes: list[str]) -> float:
    score = _number(value)
    # A score of 1 or less would pass nearly everything, and was probably meant as a share.
    if score is not None and 1 < score <= 10:
        return score
    notes.append(
        f"The model gave no usable passing score out of 10, so it is {_USUAL_PASSING_SCORE}."
    )
    return _USUAL_PASSING_SCORE


def _criterion(
    entry: dict[str, Any], weight: float, columns: Sequence[str], notes: list[str]
) -> Criterion:
    name = _name(entry.get("name"))
    if not name:
        raise Unreadable("one of its criteria has no name")
    critical = read_yes_no(entry.get("critical") or False)
    if critical is None:
        raise Unreadable(f"it does not say plainly whether “{name}” is critical")
    good_answer = read_yes_no(entry.get("goodanswer"))
    kind = _text(entry.get("kind") or entry.get("type")) or ("yes/no" if good_answer else "score")
    fields: dict[str, Any] = {
        "name": name,
        "kind": kind,
        "weight": weight,
        "critical": critical == "yes",
    }
    texts = {"description": _text(entry.get("description") or entry.get("question"))}
    if names_yes_no_kind(kind):
        fields["good_answer"] = good_answer
    elif good_answer == "no":
        raise Unreadable(f"“{name}” is a score, and yet has “no” as its good answer")
    else:
        texts |= {level: _text(entry.get(level)) for level in _LEVELS}
    for field, text in texts.items():
        fields[field] = _without_unknown_columns(text, columns, notes)
    try:
        return Criterion.model_validate(fields)
    except ValidationError as error:
        raise Unreadable(f"its criterion “{name}” is not valid ({explain(error)})") from None


def _without_unknown_columns(text: str, columns: Sequence[str], notes: list[str]) -> str:
    """Take the braces off each name that is no column, so that it becomes a plain word."""
    unknown = list(dict.fromkeys(Template(text, columns).unknown))
    for name in unknown:
        text = re.sub(r"\{+\s*(" + re.escape(name) + r")\s*\}+", r"\1", text)
        if fold(name) not in _ALWAYS_SHOWN:
            notes.append(
                f"The draft named a column “{name}” that the model was not offered. That is now a "
                "plain word, so the judge is shown no such column."
            )
    return text
