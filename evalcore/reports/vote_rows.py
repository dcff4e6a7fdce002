"""Votes as cells: beside each result for CSV, Excel and data frames, and as a sheet of their own."""

from collections.abc import Iterator
from datetime import datetime

from evalcore.records.votes import Vote
from evalcore.reports.sheets import Cell, in_utc
from evalcore.reports.vote_index import CaseVote, VoteIndex

VOTES_HEADER = [
    "Case",
    "Model A",
    "Model B",
    "Rater",
    "Kind",
    "Vote",
    "Winner",
    "Note or reason",
    "Reason in the other order",
    "Cast at",
    "File",
]


class VoteColumns:
    """For each rater, the columns of their choices, marks and notes, where they have any."""

    def __init__(self, index: VoteIndex) -> None:
        self._index = index
        names: dict[str, dict[str, None]] = {}
        for each in index.all():
            of_rater = names.setdefault(each.vote.rater, {})
            of_rater[_outcome_column(each)] = None
            if each.vote.note or each.vote.reversed_note:
                of_rater[_notes_column(each.vote)] = None
        self.header = [name for of_rater in names.values() for name in of_rater]

    def cells(self, case_id: str, run: int) -> list[str]:
        """Return a cell for each column, on the first answer of the run with this index."""
        texts: dict[str, list[str]] = {}
        for each in self._index.involving(case_id, run):
            texts.setdefault(_outcome_column(each), []).append(self._outcome(each, run))
            if notes := _note_texts(self._index, each):
                texts.setdefault(_notes_column(each.vote), []).extend(notes)
        return ["\n".join(texts.get(name, ())) for name in self.header]

    def _outcome(self, each: CaseVote, run: int) -> str:
        """Say how a run's answer fared, and against whose if there are several other runs."""
        if len(each.runs) == 1:
            return each.vote.choice
        own_side = each.runs.index(run)
        outcome = _choice_text(each.vote)
        if each.vote.choice in ("a", "b"):
            outcome = "won" if each.vote.choice == "ab"[own_side] else "lost"
        if len(self._index.names) == 2:
            return outcome
        return f"{outcome} against {self._index.names[each.runs[1 - own_side]]}"


def _outcome_column(each: CaseVote) -> str:
    return f"mark_{each.vote.rater}" if len(each.runs) == 1 else f"vote_{each.vote.rater}"


def _notes_column(vote: Vote) -> str:
    return f"reasons_{vote.rater}" if vote.by_judge else f"note_{vote.rater}"


def _choice_text(vote: Vote) -> str:
    if vote.flipped:
        return "tie (flipped)"
    if vote.choice == "unreadable":
        return "no usable vote"
    return vote.choice.upper() if vote.choice in ("a", "b") else vote.choice


def _note_texts(index: VoteIndex, each: CaseVote) -> list[str]:
    return [f"{title}: {note}" for title, note in index.lines(each).notes]


def _time_of(vote: Vote) -> Cell:
    """Return when a vote was cast, in UTC. A time that is not known or not readable stays text."""
    try:
        return in_utc(datetime.fromisoformat(vote.cast_at))
    except ValueError:
        return vote.cast_at


def vote_rows(index: VoteIndex) -> Iterator[list[Cell]]:
    """Yield a row under `VOTES_HEADER` for each vote on each case."""
    for each in index.all():
        vote = each.vote
        model_a, model_b = [*(index.names[run] for run in each.runs), ""][:2]
        note, reversed_note = [*_note_texts(index, each), "", ""][:2]
        yield [
            each.case_id,
            model_a,
            model_b,
            vote.rater,
            "judge" if vote.by_judge else "person",
            _choice_text(vote),
            {"a": model_a, "b": model_b}.get(vote.choice, ""),
            note,
            reversed_note,
            _time_of(vote),
            vote.source,
        ]
