"""Dividing people's labels into those that tune a rubric, and those that test the result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evalcore.analysis.labels.records import Label
from evalcore.records.text import digest

_SEED = "tuning"


class Split(NamedTuple):
    """The labels that a tuner may see, and the ones that it never sees."""

    tuning: list[Label]
    held_out: list[Label]


def split_labels(labels: Sequence[Label], tuned_on: Iterable[str] = ()) -> Split:
    """Split labels by their question, so that all the answers to one are on the same side.

    A question's side follows from its text alone. It is therefore the same in every attempt, in
    every run, and after more labels are added. A label of the held-out side that cannot test a
    judge is in neither part, because a blind review of its question may still follow.
    """
    used = set(tuned_on)
    split = Split([], [])
    for label in labels:
        if label.question in used or not is_held_out(label.question):
            split.tuning.append(label)
        elif label.can_test:
            split.held_out.append(label)
    return split


def is_held_out(question: str) -> bool:
    """Return whether the labels on a question, given as `Label.question`, are kept for testing."""
    return int(digest(_SEED, question), 16) % 2 == 0


def tuned_on_after(tuned_on: Iterable[str], tuning: Sequence[Label]) -> tuple[str, ...]:
    """Return a rubric's `tuned_on` once the whole of a tuning part has been judged for the tuner.

    The labels that the tuner was not shown are in it too. They are the ones that the judge already
    agreed with, so alone they would flatter it.
    """
    return tuple(sorted({*tuned_on, *(label.question for label in tuning)}))
