"""Precision, recall and the confusion matrix of a scorer that reads labels."""

from evalcore.records.base import Record
from evalcore.records.results import NO_LABEL
from evalcore.records.runs import Run
from evalcore.store import Store

_LABEL_SCORERS = ("classification", "choice", "answer")
_MAX_ANSWER_LABELS = 20
ConfusionCell = tuple[str, str, float]
"""The expected label, the given label, and the number of cases."""


class LabelFigures(Record):
    """How well one label is recognised.

    Attributes:
        precision: The share of the answers with this label that are right. None if none has it.
        recall: The share of the cases with this label that were answered right.
        f1: The harmonic mean of the two.
        cases: The number of cases that expect this label.
    """

    precision: float | None
    recall: float | None
    f1: float
    cases: float


class Classes(Record):
    """The figures of a scorer that reads labels.

    Attributes:
        labels: The figures of each expected label.
        macro_f1: The mean F1 of those labels.
        confusion: The number of cases, as `confusion[expected][given]`. Repeats share their case.
    """

    labels: dict[str, LabelFigures]
    macro_f1: float
    confusion: dict[str, dict[str, float]]


def classes_by_scorer(store: Store, run: Run) -> dict[str, Classes]:
    """Return the figures of each of a run's scorers that reads labels or letters."""
    by_scorer = {}
    for spec in run.spec.scoring.scorers:
        if spec.kind not in _LABEL_SCORERS:
            continue
        cells = store.queries.confusion(run, spec.name)
        if spec.kind == "answer":
            cells = _answers_as_labels(cells, run.totals.passes.n)
        if cells:
            by_scorer[spec.name] = _classes(cells)
    return by_scorer


def _classes(cells: list[ConfusionCell]) -> Classes:
    confusion: dict[str, dict[str, float]] = {}
    for expected, given, cases in cells:
        row = confusion.setdefault(expected, {})
        row[given] = row.get(given, 0) + cases
    labels = {}
    for label, row in confusion.items():
        right = row.get(label, 0)
        times_expected = sum(row.values())
        times_given = sum(other_row.get(label, 0) for other_row in confusion.values())
        labels[label] = LabelFigures(
            precision=right / times_given if times_given else None,
            recall=right / times_expected,
            f1=2 * right / (times_given + times_expected),
            cases=times_expected,
        )
    macro_f1 = sum(figures.f1 for figures in labels.values()) / len(labels)
    return Classes(labels=labels, macro_f1=macro_f1, confusion=confusion)


def _answers_as_labels(cells: list[ConfusionCell], scored_cases: int) -> list[ConfusionCell]:
    """Keep the cells of the `answer` scorer only if nearly all expected answers are a few labels."""
    labels = {expected for expected, _, _ in cells}
    labelled_cases = sum(cases for _, _, cases in cells)
    few_labels = 1 < len(labels) <= min(_MAX_ANSWER_LABELS, labelled_cases / 2)
    if not few_labels or labelled_cases < 0.9 * scored_cases:
        return []
    return [
        (expected, given if given in labels else NO_LABEL, cases)
        for expected, given, cases in cells
    ]
