"""Blind review, and votes made elsewhere."""

from evalcore.analysis.certainty import Certainty, certainty
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.review_queue import ReviewQueue, queue
from evalcore.analysis.trust import trust
from evalcore.analysis.trust_records import Trust
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.reports.sentences.certainty import describe_certainty
from evalcore.reports.sentences.trust import describe_trust
from evalcore.store import Store
from evalcore.workspace.vote_files import VoteFiles


class Reviews(VoteFiles):
    """The votes of a workspace, by people and by judges. Each is stored as soon as it is cast."""

    def __init__(self, store: Store, pairings: Pairings) -> None:
        self._store = store
        self._pairings = pairings

    def queue(
        self, a: Run, b: Run, rater: str, *, singly: bool = False, shared: bool = False
    ) -> ReviewQueue:
        """A reviewer's progress, with the next pair to choose between.

        With `singly`, the reviewer marks one answer at a time. With `shared`, what anyone has
        reviewed is skipped.
        """
        if not rater.strip():
            raise EvalcoreError("A review needs the reviewer's name.")
        return queue(self._pairings.of(a, b), rater.strip(), singly=singly, shared=shared)

    def certainty(self, a: Run, b: Run) -> Certainty:
        """How sure people's verdict on two runs is so far, without saying which of them leads."""
        return describe_certainty(certainty(self._pairings.of(a, b)))

    def vote(self, vote: Vote) -> None:
        """Store a vote."""
        self._store.votes.add([vote])

    def undo(self, vote: Vote) -> None:
        """Take a vote back."""
        self._store.votes.remove(vote)

    def last_vote(self, run: Run, rater: str, *, singly: bool = False) -> Vote | None:
        """The last vote that a reviewer cast on a run's cases, or with `singly`, the last mark."""
        for vote in reversed(self._store.votes.on_inputs_of(run)):
            cast_here = not vote.by_judge and not vote.source
            is_mark = not vote.b_key
            if cast_here and vote.rater == rater and is_mark == singly:
                return vote
        return None

    def trust(self, a: Run, b: Run | None = None, judge: str | None = None) -> Trust:
        """How far people agree with the automatic grading of one run or two, and corrected figures.

        `judge` is the name of one of the result's `graders`, to be checked in place of the main one.
        """
        return describe_trust(trust(self._pairings.of(a, b or a), judge))

    def revision(self) -> tuple[int, int, int]:
        """Numbers that change whenever a vote is cast or removed, or a dataset brings some."""
        return self._store.votes.revision()
