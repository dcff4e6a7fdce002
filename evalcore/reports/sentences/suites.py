"""What a suite's table says in words: who leads, what changed, and what to know beside that."""

from evalcore.analysis.suites.records import Absence, SuiteBoard, SuiteCell
from evalcore.records.text import count, percent, percent_range
from evalcore.reports.sentences.caveats import left_out_text, overlap_text
from evalcore.reports.sentences.samples import sample_text
from evalcore.reports.sentences.suite_changes import MOST_NAMED, cell_name, changes_text, first_few
from evalcore.reports.sentences.suite_choice import choice_text

_WHY_ABSENT: dict[Absence, str] = {
    "not run": "Not run",
    "running": "Running",
    "stopped": "Stopped before any answer",
    "no answers": "No answers: every call failed",
    "no scores": "No scores",
    "deleted": "Its run was deleted",
}


def describe_suite(board: SuiteBoard) -> SuiteBoard:
    """Return the table with all its sentences."""
    board = board.replace(cells=tuple(cell.replace(remark=_remark(cell)) for cell in board.cells))
    return board.replace(
        choice=board.choice.replace(text=choice_text(board)),
        verdict=_verdict(board),
        changes=changes_text(board),
        notes=tuple(_notes(board)),
    )


def headlines(board: SuiteBoard) -> list[tuple[str, str]]:
    """Return the three things that a reader is told first, each after the question that it answers.

    That some figures rest on the last time's answers comes before anything that follows from them.
    """
    standing = [("Which should we use?", board.choice.text), ("Who scores highest?", board.verdict)]
    changes = ("What changed?", board.changes)
    return [changes, *standing] if any(map(_has_old_answers, board.cells)) else [*standing, changes]


def _has_old_answers(cell: SuiteCell) -> bool:
    return cell.since_last is not None and cell.since_last.untested == "old answers"


def _remark(cell: SuiteCell) -> str:
    if cell.absence:
        return _WHY_ABSENT[cell.absence]
    left_out = left_out_text(cell.counts) if cell.counts else ""
    if cell.partial:
        only = f"Only {count(cell.cases, 'case')} scored"
        return f"{only}: {left_out}" if left_out else only
    if left_out:
        return f"Leaves out {left_out}"
    if cell.standing_change:
        return "No new answers since that change"
    return "No new answers" if _has_old_answers(cell) else ""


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
        ][:MOST_NAMED]
    for each in lacking[:MOST_NAMED]:
        datasets = first_few(list(each.lacking))
        sentences.append(
            f"{each.model} has no overall figure, for lack of a whole result on {datasets}."
        )
    if len(lacking) > MOST_NAMED:
        sentences.append(f"Nor have {len(lacking) - MOST_NAMED:,} more.")
    return " ".join(sentences)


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
        notes.append(f"{first_few(shared)} share questions, so the overall intervals are wider.")
    if tuned := [cell_name(cell) for cell in board.cells if cell.tuned_cases]:
        notes.append(
            f"The prompt was tuned on some cases behind {first_few(tuned)}, which flatters the figure. "
            "The marks and the recommendation allow for that."
        )
    if corrected := sum(cell.corrected for cell in board.cells):
        notes.append(f"The figures include {count(corrected, 'score')} that people have corrected.")
    return notes
