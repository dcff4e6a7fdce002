"""Precision, recall and the confusion matrix of a scorer that reads labels."""

from evalcore.records.base import Record
from evalcore.records.results import NO_LABEL
from evalcore.records.runs import Run
from evalcore.store import Store

_MAX_ANSWER_LABELS = 20
Cell = tuple[str, str, float]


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
    """The figures of each scorer in a run that reads labels or letters."""
    found = {}
    for spec in run.spec.scoring.scorers:
        if spec.kind not in ("classification", "choice", "answer"):
            continue
        cells = store.queries.confusion(run, spec.name)
        if spec.kind == "answer":
            cells = _as_labels(cells, run.totals.passes.n)
        confusion: dict[str, dict[str, float]] = {}
        for expected, given, n in cells:
            row = confusion.setdefault(expected, {})
            row[given] = row.get(given, 0) + n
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


def _as_labels(cells: list[Cell], cases: int) -> list[Cell]:
    """The cells of the `answer` scorer, if nearly all expected answers are among a few labels."""
    labels = {expected for expected, _, _ in cells}
    labelled = sum(n for _, _, n in cells)
    if not 1 < len(labels) <= min(_MAX_ANSWER_LABELS, labelled / 2) or labelled < 0.9 * cases:
        return []
    return [(expected, given if given in labels else NO_LABEL, n) for expected, given, n in cells]
