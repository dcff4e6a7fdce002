"""What a suite's table says in words: who leads, what changed, and what to know beside that."""

from collections import defaultdict

from evalcore.analysis.suites.records import Absence, SuiteBoard, SuiteCell, Untested
from evalcore.records.text import count, percent, percent_range, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import MANY_LEFT_OUT, left_out_text, overlap_text
from evalcore.reports.sentences.samples import sample_text
from evalcore.reports.sentences.suite_choice import choice_text

_MOST_NAMED = 5
_WHY_ABSENT: dict[Absence, str] = {
    "not run": "Not run",
    "running": "Running",
    "stopped": "Stopped before any answer",
    "no answers": "No answers: every call failed",
    "no scores": "No scores",
    "deleted": "Its run was deleted",
}
_WHY_UNTESTED: dict[Untested, str] = {
    "incomplete": "too many cases lack a score",
    "scored differently": "the scoring has changed",
    "other cases": "too few cases are the same",
    "refuted": "people's reviews contradict the change in the scores",
}


def describe_suite(board: SuiteBoard) -> SuiteBoard:
    """Return the table with all its sentences."""
    board = board.replace(cells=tuple(cell.replace(remark=_remark(cell)) for cell in board.cells))
    return board.replace(
        choice=board.choice.replace(text=choice_text(board)),
        verdict=_verdict(board),
        changes=_changes(board),
        notes=tuple(_notes(board)),
    )


def headlines(board: SuiteBoard) -> list[tuple[str, str]]:
    """Return the three things that a reader is told first, each after the question that it answers."""
    return [
        ("Which should we use?", board.choice.text),
        ("Who scores highest?", board.verdict),
        ("What changed?", board.changes),
    ]


def _remark(cell: SuiteCell) -> str:
    if cell.absence:
        return _WHY_ABSENT[cell.absence]
    left_out = left_out_text(cell.counts) if cell.counts else ""
    if cell.partial:
        only = f"Only {count(cell.cases, 'case')} scored"
        return f"{only}: {left_out}" if left_out else only
    return f"Leaves out {left_out}" if left_out else ""


def _verdict(board: SuiteBoard) -> str:
    ranked = [each for each in board.overall if each.value is not None]
    lacking = [each for each in board.overall if each.value is None]
    if any(cell.absence == "running" for cell in board.cells) or not board.cells:
        return "The suite is still running."
    if not ranked:
        return "No model has an overall figure, because none has a whole result on every dataset."
    top = next((each for each in ranked if each.best), ranked[0])
    figure = percent(top.value)
    if top.ci:
        figure += f" (95% interval {percent_range(top.ci)})"
    basis = f"over {count(len(board.datasets), 'dataset')}"
    among = " of the models that have every dataset" if lacking else ""
    if len(ranked) == 1:
        sentences = [f"{top.model} has {figure} {basis}."]
    elif top.best:
        sentences = [f"{top.model} is clearly the best{among}, with {figure} {basis}."]
    else:
        sentences = [
            f"No model is clearly the best {basis}. {top.model} has the highest figure{among}, "
            f"{figure}."
        ]
    if top.counts and (left_out := left_out_text(top.counts)):
        sentences.append(f"That leaves out its {left_out}.")
    if top.best:
        sentences += [
            f"On {column.name}, {column.best} is the best."
            for column in board.datasets
            if column.best not in (None, top.model)
        ][:_MOST_NAMED]
    for each in lacking[:_MOST_NAMED]:
        datasets = _some(list(each.lacking))
        sentences.append(
            f"{each.model} has no overall figure, for lack of a whole result on {datasets}."
        )
    if len(lacking) > _MOST_NAMED:
        sentences.append(f"Nor have {len(lacking) - _MOST_NAMED:,} more.")
    return " ".join(sentences)


def _changes(board: SuiteBoard) -> str:
    compared = [cell for cell in board.cells if cell.since_last]
    if not compared:
        return "There is no earlier result to compare with."
    untested: dict[Untested, list[str]] = defaultdict(list)
    for cell in compared:
        if cell.since_last and cell.since_last.untested and cell.absence != "running":
            untested[cell.since_last.untested].append(_name(cell))
    tested = sum(1 for cell in compared if cell.since_last and not cell.since_last.untested)
    changed = sorted((cell for cell in compared if cell.change), key=lambda cell: cell.change or 0)
    sentences = []
    if changed:
        sentences.append(
            f"Of {count(tested, 'result')}, {len(changed):,} changed since the last time."
        )
        sentences += [change_text(board, cell) for cell in changed[:_MOST_NAMED]]
        if len(changed) > _MOST_NAMED:
            sentences.append(f"The table marks the other {len(changed) - _MOST_NAMED:,} too.")
    elif tested:
        sentences.append(f"No clear change since the last time, in {count(tested, 'result')}.")
    sentences += _changed_cases(compared) + _new_errors(compared)
    for reason, names in untested.items():
        sentences.append(
            f"It cannot be told whether {_some(names)} changed: {_WHY_UNTESTED[reason]}."
        )
    return " ".join(sentences)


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
        f"The cases have changed in {_some(names)}. Only the same ones were compared, "
        "so the figures there can differ from the last time's without a mark."
    ]


def _new_errors(cells: list[SuiteCell]) -> list[str]:
    """Name the cells with many more errors than the last time, which no rate shows."""
    names = []
    for cell in cells:
        now, then = cell.counts, cell.since_last.counts if cell.since_last else None
        if not (now and then and now.results) or cell.absence == "running":
            continue
        if now.errors / now.results - then.errors / then.results >= MANY_LEFT_OUT:
            names.append(f"{_name(cell)} (from {then.errors:,} to {now.errors:,})")
    return [f"Errors, which the figures leave out, rose for {_some(names)}."] if names else []


def change_text(board: SuiteBoard, cell: SuiteCell) -> str:
    """Say by how much a cell has really changed, and what else changed with it."""
    last = cell.since_last
    assert cell.change and last and last.ci
    write = Notation(next(each.scale for each in board.datasets if each.name == cell.dataset))
    nearest, furthest = sorted(last.ci, key=abs)
    text = (
        f"{_name(cell)} got {'better' if cell.change > 0 else 'worse'} by "
        f"{write.size(cell.change)}{write.points} "
        f"(95% interval {write.size(nearest)} to {write.size(furthest)})"
    )
    if last.cases < cell.cases:
        text += f" on the {count(last.cases, 'case')} scored both times"
    if last.differs_in:
        text += f", with a change of {with_and(last.differs_in)}"
    return f"{text}."


def _notes(board: SuiteBoard) -> list[str]:
    notes = []
    for column in board.datasets:
        if column.problem:
            notes.append(f"{column.name} has no figures. {column.problem}")
        if column.sample:
            notes.append(f"The figures on {column.name} rest on {sample_text(column.sample)}.")
        if column.overlap_scorers:
            notes.append(f"On {column.name}, {overlap_text(column.overlap_scorers)}.")
        notes += [
            f"On {column.name}, people's reviews contradict the lead of {winner} over {loser}."
            for winner, loser in column.refuted
        ]
    if any(column.scale for column in board.datasets):
        notes.append(
            "In the overall figure, a file's own score counts by where it lies on its scale, from "
            "0% for the worst to 100% for the best."
        )
    if shared := [column.name for column in board.datasets if column.shares_questions]:
        notes.append(f"{_some(shared)} share questions, so the overall intervals are wider.")
    if tuned := [_name(cell) for cell in board.cells if cell.tuned_cases]:
        notes.append(
            f"The prompt was tuned on some cases behind {_some(tuned)}, which flatters the figure. "
            "The marks and the recommendation allow for that."
        )
    if corrected := sum(cell.corrected for cell in board.cells):
        notes.append(f"The figures include {count(corrected, 'score')} that people have corrected.")
    return notes


def _name(cell: SuiteCell) -> str:
    return f"{cell.model} on {cell.dataset}"


def _some(names: list[str]) -> str:
    """Join the first few names, and count the rest."""
    if len(names) > _MOST_NAMED:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED:,} more"]
    return with_and(names)
