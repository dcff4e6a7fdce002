"""A report's votes by case, for the formats that show them beside the answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evalcore.analysis.placed_votes import PlacedVote
from evalcore.records.votes import Vote
from evalcore.reports.sections import VoteLines
from evalcore.reports.sentences.case_votes import mark_text, vote_notes, vote_text


class CaseVote(NamedTuple):
    """A vote on one case.

    Attributes:
        case_id: The case's id.
        runs: The index of the run that is marked, or those of runs A and B, the lower first.
        vote: The vote, turned so that "a" is the first of `runs`.
    """

    case_id: str
    runs: tuple[int, ...]
    vote: Vote


class VoteIndex:
    """Every vote on some runs, listed under each case and pair of runs on which it counts."""

    def __init__(self, votes: Iterable[PlacedVote], names: Sequence[str]) -> None:
        """`names` holds what to call each run."""
        self.names = names
        self._by_case: dict[str, list[CaseVote]] = {}
        for placed in votes:
            # A choice between two identical answers is placed in both directions, and kept once.
            unique: dict[tuple[str, tuple[int, ...]], Vote] = {}
            for case_id, a, b in placed.placements:
                if b is None:
                    unique[case_id, (a,)] = placed.vote
                elif a < b:
                    unique[case_id, (a, b)] = placed.vote
                else:
                    unique.setdefault((case_id, (b, a)), placed.vote.turned())
            for (case_id, runs), vote in unique.items():
                self._by_case.setdefault(case_id, []).append(CaseVote(case_id, runs, vote))
        for on_case in self._by_case.values():
            on_case.sort(key=lambda each: each.vote.by_judge)

    def cases(self) -> list[str]:
        """Return the ids of the cases that have a vote."""
        return list(self._by_case)

    def all(self) -> Iterator[CaseVote]:
        """Yield the votes case by case, people's before judges'."""
        for on_case in self._by_case.values():
            yield from on_case

    def on(self, case_id: str, runs: Sequence[int]) -> list[CaseVote]:
        """Return the votes on a case that concern no runs but these."""
        return [each for each in self._by_case.get(case_id, ()) if set(each.runs).issubset(runs)]

    def involving(self, case_id: str, run: int) -> list[CaseVote]:
        """Return the marks on one run's answer to a case, and the choices between it and others."""
        return [each for each in self._by_case.get(case_id, ()) if run in each.runs]

    def lines(self, each: CaseVote) -> VoteLines:
        """Put a vote into words, with its reasons or its note."""
        vote, models = each.vote, [self.names[run] for run in each.runs]
        if len(models) == 1:
            return VoteLines(mark_text(vote, models[0]), [("Note", vote.note)] if vote.note else [])
        return VoteLines(vote_text(vote, *models), vote_notes(vote, *models))
