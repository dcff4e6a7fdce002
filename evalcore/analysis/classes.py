"""Precision, recall and the confusion matrix of a scorer that reads labels."""

from evalcore.records.base import Record
from evalcore.records.runs import Run
from evalcore.store import Store


class LabelFigures(Record):
    """How well one label is recognised."""

    precision: float | None
    recall: float | None
    f1: float
    cases: float


class Classes(Record):
    """`confusion[expected][given]` is a number of cases."""

    labels: dict[str, LabelFigures]
    macro_f1: float
    confusion: dict[str, dict[str, float]]


def classes(store: Store, run: Run) -> dict[str, Classes]:
    """The figures of each classification or multiple-choice scorer in a run."""
    found = {}
    for spec in run.spec.scoring.scorers:
        cells = (
            store.queries.confusion(run, spec.name)
            if spec.kind in ("classification", "choice")
            else []
        )
        confusion: dict[str, dict[str, float]] = {}
        for expected, given, n in cells:
            confusion.setdefault(expected, {})[given] = n
        labels = {}
        for label, row in confusion.items():
            right, real = row.get(label, 0), sum(row.values())
            named = sum(other.get(label, 0) for other in confusion.values())
            labels[label] = LabelFigures(
                precision=right / named if named else None,
                recall=right / real,
                f1=2 * right / (named + real),
                cases=real,
            )
        if labels:
            macro = sum(figures.f1 for figures in labels.values()) / len(labels)
            found[spec.name] = Classes(labels=labels, macro_f1=macro, confusion=confusion)
    return found
