"""What a suite's table says about the changes since the last time, and about what was not tested."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evalcore.analysis.suites.records import SinceLast, SuiteBoard, SuiteCell, Untested
from evalcore.records.text import count, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import MANY_LEFT_OUT
from evalcore.reports.tables.table import when

MOST_NAMED = 5
_WHY_UNTESTED: dict[Untested, str] = {
    "incomplete": "too many cases lack a score",
    "scored differently": "the scoring has changed",
    "other cases": "too few cases have the same id, question and expected answer",
    "answers lost": "the answers are missing this time",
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
    old = _old_answers(board, untested.pop("old answers", []))
    outcome = _outcome(board, compared)
    # A real change comes first. An all-clear comes only after the cells that it does not cover.
    sentences = outcome + old if any(cell.change for cell in compared) else old + outcome
    sentences += _past_gaps(compared)
    first_time = [cell for cell in board.cells if cell.value is not None and not cell.since_last]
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
    no_news = f"There are no new answers for {', nor for '.join(groups)}."
    if standing := [cell for cell in cells if cell.standing_change]:
        return [*_worst_changes(board, standing), no_news]
    return [no_news, "Scoring the old ones again is no test of a change."]


def _outcome(board: SuiteBoard, compared: Sequence[SuiteCell]) -> list[str]:
    """Say what the tests found, if any cell was tested."""
    tested = sum(1 for cell in compared if cell.since_last and not cell.since_last.untested)
    changed = [cell for cell in compared if cell.change]
    results = count(tested, "result")
    if tested < sum(1 for cell in board.cells if cell.value is not None):
        results = f"the {results} that could be compared"
    if not changed:
        none = "No other" if any(cell.standing_change for cell in compared) else "No"
        return [f"{none} clear change since the last time, in {results}."] if tested else []
    summary = f"Of {results}, {len(changed):,} changed since the last time."
    return [summary, *_worst_changes(board, changed)]


def _worst_changes(board: SuiteBoard, cells: Sequence[SuiteCell]) -> list[str]:
    """Describe the first few changes that some cells are marked with, the worst first."""
    changes = [(cell, cell.marked_change) for cell in cells if cell.marked_change]
    changes.sort(key=lambda pair: pair[1].difference or 0)
    sentences = [_change_text(board, cell, last) for cell, last in changes[:MOST_NAMED]]
    if len(changes) > MOST_NAMED:
        sentences.append(f"The table marks the other {len(changes) - MOST_NAMED:,} too.")
    return sentences


def _past_gaps(cells: Sequence[SuiteCell]) -> list[str]:
    """Say which time is meant, if the round before this one was not the last without gaps."""
    times = [x.since_last.time for x in cells if x.since_last and x.since_last.before_gaps]
    if not times:
        return []
    return [
        f"The last round had gaps, so this one is also held against that of {when(min(times))}."
    ]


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


def _change_text(board: SuiteBoard, cell: SuiteCell, last: SinceLast) -> str:
    """Say by how much a cell has really changed, and what else changed with it."""
    assert last.difference and last.ci
    write = Notation(next(each.scale for each in board.datasets if each.name == cell.dataset))
    nearest, furthest = sorted(last.ci, key=abs)
    text = (
        f"{cell_name(cell)} got {'better' if last.difference > 0 else 'worse'} by "
        f"{write.size(last.difference)}{write.points} "
        f"(95% interval {write.size(nearest)} to {write.size(furthest)})"
    )
    if cell.standing_change:
        text += f" since {when(last.time)}"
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
