"""One person's review of some runs: the next task, a vote on it, and taking that vote back."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.certainty import Certainty
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.pairing import Pairing, Pairings
from evalcore.analysis.review_progress import leader_certainty, progress_among
from evalcore.analysis.review_queue import choosing_queue, marking_queue, was_cast_on
from evalcore.analysis.review_tasks import ReviewQueue
from evalcore.analysis.undecided_queue import UndecidedAnswers
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import as_typed, quoted, valid_unicode
from evalcore.records.votes import Vote, person_key
from evalcore.reports.sentences.certainty import describe_certainty
from evalcore.reports.sentences.leader import describe_leader_certainty
from evalcore.store import Store
from evalcore.store.undecided import Undecided
from evalcore.workspace.corrections import new_correction, record_corrections
from evalcore.workspace.review_prompts import with_prompts

_NO_NOTE = "Decided in a blind review."


def reviewer_name(typed: str) -> str:
    """Return a name without stray spaces. Raises an EvalcoreError if nobody can review under it."""
    name = " ".join(as_typed(valid_unicode(typed)).split())
    if not name:
        raise EvalcoreError("A review needs the reviewer's name.")
    if person_key(name) == ALL_PEOPLE.name:
        raise EvalcoreError(
            f"{quoted(name)} stands for all reviewers together. Please use your own name."
        )
    return name


class ReviewSession(ABC):
    """A review of some runs by one person. It keeps nothing itself: every step is stored at once.

    Attributes:
        runs: The runs under review.
        rater: The reviewer's name.
    """

    def __init__(
        self, store: Store, pairings: Pairings, runs: Sequence[Run], rater: str, *, shared: bool
    ) -> None:
        self._store = store
        self._pairings = pairings
        self._shared = shared
        self.runs = runs
        self.rater = reviewer_name(rater)

    def queue(self, wanted: Vote | None = None) -> ReviewQueue:
        """Return the progress and the next task, which is on `wanted`'s texts if they still wait."""
        queue = self._queue(wanted)
        return replace(queue, task=with_prompts(queue.task, self.runs)) if queue.task else queue

    def certainty(self) -> Certainty | None:
        """Return how sure the result is so far, if this review looks for a winner."""
        return None

    @abstractmethod
    def _queue(self, wanted: Vote | None) -> ReviewQueue: ...

    @abstractmethod
    def cast(self, vote: Vote) -> None:
        """Store the vote that was made from a task."""

    @abstractmethod
    def undo(self) -> Vote | None:
        """Take back the reviewer's last vote on these runs, and return it. None if there is none."""


class _VotingSession(ReviewSession):
    """A review that follows the random order, and stores votes."""

    def cast(self, vote: Vote) -> None:
        self._store.votes.add([vote])

    def _undo(self, pairings: Sequence[Pairing], *, of_marks: bool) -> Vote | None:
        with self._store.database.locked():
            for vote in reversed(self._store.votes.reviews_on(self.runs)):
                is_own = person_key(vote.rater) == person_key(self.rater)
                is_mark = not vote.b_key
                if not is_own or is_mark != of_marks:
                    continue
                if any(was_cast_on(vote, pairing) for pairing in pairings):
                    self._store.votes.remove(vote)
                    return vote
        return None


class ChoosingSession(_VotingSession):
    """Choosing the better of two answers, among two or more runs."""

    def _queue(self, wanted: Vote | None) -> ReviewQueue:
        pairings = self._pairings.among(self.runs)
        with self._store.database.read():
            progress = progress_among(pairings)
            return choosing_queue(
                pairings, progress, self.rater, shared=self._shared, wanted=wanted
            )

    def certainty(self) -> Certainty:
        progress = progress_among(self._pairings.among(self.runs))
        if len(self.runs) == 2:
            return describe_certainty(progress[0, 1].certainty)
        return describe_leader_certainty(leader_certainty(progress, len(self.runs)))

    def undo(self) -> Vote | None:
        return self._undo(list(self._pairings.among(self.runs).values()), of_marks=False)


class MarkingSession(_VotingSession):
    """Marking the answers of one run or two as passes and fails, in a random order."""

    def _pairing(self) -> Pairing:
        return self._pairings.of(self.runs[0], self.runs[-1])

    def _queue(self, wanted: Vote | None) -> ReviewQueue:
        pairing = self._pairing()
        with self._store.database.read():
            return marking_queue(pairing, self.rater, shared=self._shared, wanted=wanted)

    def undo(self) -> Vote | None:
        return self._undo([self._pairing()], of_marks=True)


class DecidingSession(ReviewSession):
    """Deciding the answers that no rule could score.

    A mark here is stored as a correction of the score. It is not stored as a vote, because these
    answers are no random sample.
    """

    def _answers(self) -> UndecidedAnswers:
        """Read the runs again, because each decision changes them."""
        self.runs = [self._store.runs.get(run.id) for run in self.runs]
        return UndecidedAnswers(self._store, self._pairings.current(self.runs))

    def _queue(self, wanted: Vote | None) -> ReviewQueue:
        return self._answers().queue(self.rater, wanted)

    def cast(self, vote: Vote) -> None:
        with self._store.database.locked():
            answers = self._answers()
            waiting = [each for each in answers.copies(vote) if each.decided_by is None]
            if not waiting:
                raise EvalcoreError(
                    f"Case {vote.case_id} has been decided meanwhile, so your mark was not stored."
                )
            self._correct(answers, waiting, vote.choice == "pass", vote.note or _NO_NOTE)

    def undo(self) -> Vote | None:
        with self._store.database.locked():
            answers = self._answers()
            decided = answers.last_decided_by(self.rater)
            if not decided:
                return None
            task = answers.task(decided[0], self.rater)
            self._correct(answers, decided, None, "Taken back in a blind review.")
        reason = task.pair.a[0].corrections[-1].reason
        return replace(task.blank, note="" if reason == _NO_NOTE else reason)

    def _correct(
        self,
        answers: UndecidedAnswers,
        copies: Sequence[Undecided],
        passed: bool | None,
        reason: str,
    ) -> None:
        """Correct the undecided scores of some results at one time, or with None, withdraw that."""
        score = None if passed is None else float(passed)
        made = []
        for each in copies:
            # An old run is undecided under today's rules, so its own scores do not say which.
            pair = answers.task(each, self.rater).pair
            today = pair.a[0]
            for name, original in (today.scores | today.original_scores).items():
                if original.undecided or (passed is None and original.score is None):
                    correction = new_correction(name, score, passed, reason, self.rater)
                    made.append((answers.runs[each.run_index], pair.case, today, correction))
        record_corrections(self._store, made)
