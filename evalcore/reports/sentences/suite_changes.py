"""What a suite's table says about the changes since the last time, and about what was not tested."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evalcore.analysis.suites.records import SuiteBoard, SuiteCell, Untested
from evalcore.records.text import count, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import MANY_LEFT_OUT
from evalcore.reports.tables.table import when

MOST_NAMED = 5
_WHY_UNTESTED: dict[Untested, str] = {
    "incomplete": "too many cases lack a score",
    "scored differently": "the scoring has changed",
    "other cases": "too few cases are the same",
    "new only elsewhere": "the cases that both times have still hold the old answers",
    "refuted": "people's reviews contradict the change in the scores",
}


def changes_text(board: SuiteBoard) -> str:
    """Say which cells have no new answers, which have changed, and which could not be tested."""
    compared = [cell for cell in board.cells if cell.since_last]
    if not compared:
        return "There is no earlier result to compare with."
    untested: dict[Untested, list[SuiteCell]] = defaultdict(list)
    for cell in compared:
        if cell.since_last and cell.since_last.untested and cell.absence != "running":
            untested[cell.since_last.untested].append(cell)
    sentences = _old_answers(board, untested.pop("old answers", []))
    first_time = [cell for cell in board.cells if cell.value is not None and not cell.since_last]
    sentences += _outcome(board, compared)
    if first_time:
        names = first_few(_grouped_names(board, first_time))
        sentences.append(f"There is no earlier result to compare with for {names}.")
    for reason, cells in untested.items():
        names = first_few(_grouped_names(board, cells))
        sentences.append(f"It cannot be told whether {names} changed: {_WHY_UNTESTED[reason]}.")
    sentences += _lower_on_other_cases(
        board, untested["other cases"] + untested["new only elsewhere"]
    )
    sentences += _changed_cases(compared) + _changed_grades(compared) + _new_errors(compared)
    return " ".join(sentences)


def _old_answers(board: SuiteBoard, cells: Sequence[SuiteCell]) -> list[str]:
    """Name the recorded answers that were only scored again, and say how old they are."""
    by_time: dict[str, list[SuiteCell]] = defaultdict(list)
    for cell in cells:
        if cell.since_last and cell.since_last.unchanged_since:
            by_time[when(cell.since_last.unchanged_since)].append(cell)
    if not by_time:
        return []
    groups = [
        f"{with_and(_grouped_names(board, same_age))} (unchanged since {time})"
        for time, same_age in sorted(by_time.items())
    ]
    return [
        f"There are no new answers for {', nor for '.join(groups)}.",
        "Scoring the old ones again is no test of a change.",
    ]


def _outcome(board: SuiteBoard, compared: Sequence[SuiteCell]) -> list[str]:
    """Say what the tests found, if any cell was tested."""
    tested = sum(1 for cell in compared if cell.since_last and not cell.since_last.untested)
    changed = sorted((cell for cell in compared if cell.change), key=lambda cell: cell.change or 0)
    results = count(tested, "result")
    if tested < sum(1 for cell in board.cells if cell.value is not None):
        results = f"the {results} that could be compared"
    if not changed:
        return [f"No clear change since the last time, in {results}."] if tested else []
    sentences = [f"Of {results}, {len(changed):,} changed since the last time."]
    sentences += [change_text(board, cell) for cell in changed[:MOST_NAMED]]
    if len(changed) > MOST_NAMED:
        sentences.append(f"The table marks the other {len(changed) - MOST_NAMED:,} too.")
    return sentences


def _lower_on_other_cases(board: SuiteBoard, cells: Sequence[SuiteCell]) -> list[str]:
    """Give both figures of the cells that could not be tested, but lie well below the last time's."""
    scales = {column.name: column.scale for column in board.datasets}
    falls = []
    for cell in cells:
        then = cell.since_last.value if cell.since_last else None
        if then is not None and cell.value is not None and cell.ci and cell.ci[1] < then:
            write = Notation(scales[cell.dataset])
            falls.append(
                f"{cell_name(cell)} (from {write.value(then)} to {write.value(cell.value)})"
            )
    if not falls:
        return []
    return [f"The figure is worse for {first_few(falls)}, though the new cases may be harder."]


def _grouped_names(board: SuiteBoard, cells: Sequence[SuiteCell]) -> list[str]:
    """Name some cells. Several that fill a column, or a row, go by its name alone."""
    chosen = set(map(cell_name, cells))
    others = [cell for cell in board.cells if cell.run and cell_name(cell) not in chosen]
    datasets = _filled([cell.dataset for cell in cells], {cell.dataset for cell in others})
    rest = [cell for cell in cells if cell.dataset not in datasets]
    models = _filled([cell.model for cell in rest], {cell.model for cell in others})
    return [
        *datasets,
        *models,
        *(cell_name(cell) for cell in rest if cell.model not in models),
    ]


def _filled(names: Sequence[str], with_other_cells: set[str]) -> list[str]:
    counts = Counter(names)
    return [name for name in counts if counts[name] > 1 and name not in with_other_cells]


def _changed_cases(cells: list[SuiteCell]) -> list[str]:
    """Name the datasets whose figures may have moved only because they now ask something else."""
    shared: dict[str, tuple[int, int]] = {}
    for cell in cells:
        last = cell.since_last
        if last and not last.untested and {"dataset", "sample"} & set(last.differs_in):
            shared[cell.dataset] = max(shared.get(cell.dataset, (0, 0)), (last.cases, cell.cases))
    if not shared:
        return []
    names = [
        f"{name} ({same:,} of {cases:,} are the same)" for name, (same, cases) in shared.items()
    ]
    return [
        f"The cases have changed in {first_few(names)}. Only the same ones were compared, "
        "so the figures there can differ from the last time's without a mark."
    ]


def _changed_grades(cells: list[SuiteCell]) -> list[str]:
    """Name the datasets whose figures may have moved only because their judge grades otherwise."""
    answers: dict[str, int] = defaultdict(int)
    for cell in cells:
        if cell.since_last and cell.since_last.judged_apart > MANY_LEFT_OUT * cell.cases:
            answers[cell.dataset] += cell.since_last.judged_apart
    return [
        f"On {dataset}, the judge graded {count(number, 'unchanged answer')} differently from the "
        "last time. That moves the figures, but is no change in a model. If the judge itself has "
        "changed, a mark there may be its doing."
        for dataset, number in answers.items()
    ]


def _new_errors(cells: list[SuiteCell]) -> list[str]:
    """Name the cells with many more errors than the last time, which no rate shows."""
    names = []
    for cell in cells:
        now, then = cell.counts, cell.since_last.counts if cell.since_last else None
        if not (now and then and now.results) or cell.absence == "running":
            continue
        if now.errors / now.results - then.errors / then.results >= MANY_LEFT_OUT:
            names.append(f"{cell_name(cell)} (from {then.errors:,} to {now.errors:,})")
    return [f"Errors, which the figures leave out, rose for {first_few(names)}."] if names else []


def change_text(board: SuiteBoard, cell: SuiteCell) -> str:
    """Say by how much a cell has really changed, and what else changed with it."""
    last = cell.since_last
    assert cell.change and last and last.ci
    write = Notation(next(each.scale for each in board.datasets if each.name == cell.dataset))
    nearest, furthest = sorted(last.ci, key=abs)
    text = (
        f"{cell_name(cell)} got {'better' if cell.change > 0 else 'worse'} by "
        f"{write.size(cell.change)}{write.points} "
        f"(95% interval {write.size(nearest)} to {write.size(furthest)})"
    )
    if last.cases < cell.cases:
        text += f" on the {count(last.cases, 'case')} scored both times"
    if last.differs_in:
        text += f", with a change of {with_and(last.differs_in)}"
    return f"{text}."


def cell_name(cell: SuiteCell) -> str:
    """Name a cell by its model and its dataset."""
    return f"{cell.model} on {cell.dataset}"


def first_few(names: list[str]) -> str:
    """Join the first few names, and count the rest."""
    if len(names) > MOST_NAMED:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"]
    return with_and(names)
