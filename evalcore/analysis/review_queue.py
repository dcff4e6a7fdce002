"""The blind review queue, which decides what a reviewer sees next."""

from dataclasses import dataclass, replace

from evalcore.analysis.cases import CasePair, read_pairs
from evalcore.analysis.pair_votes import PairVotes, VotesByRater, pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.records.questions import split_contexts
from evalcore.records.results import Answer
from evalcore.records.text import digest
from evalcore.records.votes import PREFERENCE, Choice, Vote, mirrored
from evalcore.records.whole_question import Question
from evalcore.store.votes import Pair


@dataclass(frozen=True)
class ReviewTask:
    """One pair of answers to choose between, or one answer to mark.

    Attributes:
        pair: The case, with both runs' results.
        answers: The texts in the order in which to show them. They say nothing of their models.
        question: The whole question, with the context that all the answers were given.
        contexts: For each of `answers`, the context that only it was given. Most often it is empty.
        swapped: Whether the answer shown first is B's.
        blank: The vote to be stored, without its choice. Its sides are A and then B.
        judge_choice: What the main pairwise judge chose, if it saw this pair.
    """

    pair: CasePair
    answers: tuple[str, ...]
    question: Question
    contexts: tuple[str, ...]
    swapped: bool
    blank: Vote
    judge_choice: Choice | None

    def vote(self, shown: Choice, note: str = "") -> Vote:
        """Turn a choice made on screen into a vote.

        Args:
            shown: The choice, in which "a" is the answer that was shown first.
            note: The reviewer's remark.

        Returns:
            The vote to store, in which "a" is run A.
        """
        choice = mirrored(shown) if self.swapped else shown
        return replace(self.blank, choice=choice, note=note)

    def grading_agrees(self, vote: Vote) -> bool | None:
        """Return whether the automatic grading agrees with a vote, or None if it has no view."""
        a, b = self.pair.a[0], self.pair.b[0]
        if not vote.b_key:
            marked = b if self.swapped else a
            if marked.status == "unscored":
                return None
            return (marked.status == "passed") == (vote.choice == "pass")
        if self.judge_choice in PREFERENCE:
            return PREFERENCE[self.judge_choice] == PREFERENCE[vote.choice]
        if a.score is None or b.score is None:
            return None
        if a.score == b.score:
            return PREFERENCE[vote.choice] == 0
        return vote.choice == ("b" if b.score > a.score else "a")


@dataclass(frozen=True)
class ReviewQueue:
    """A reviewer's progress through the queue.

    Attributes:
        done: The number of tasks that are done.
        total: The number of tasks in all.
        task: The next task, or None when none is left.
    """

    done: int
    total: int
    task: ReviewTask | None


def queue(pairing: Pairing, rater: str, *, singly: bool, shared: bool) -> ReviewQueue:
    """Return a reviewer's queue of pairs to choose between or, `singly`, of answers to mark.

    Everyone gets the same order, so that their reviews overlap and can be compared. With `shared`,
    what anyone has reviewed is skipped. Two identical answers need no choice, and only one mark.
    """
    if not pairing.pairs:
        return ReviewQueue(done=0, total=0, task=None)
    votes = pair_votes(pairing)
    if singly:
        return _marking_queue(votes, rater, shared)
    return _choosing_queue(votes, rater, shared)


def _choosing_queue(votes: PairVotes, rater: str, shared: bool) -> ReviewQueue:
    pairing = votes.pairing
    reviewed = _reviewed_places(votes.sampled.choices, rater, shared)
    done = _count_differing(pairing, reviewed)
    total = len(pairing.differing_places)
    for place in pairing.differing_places:
        if place not in reviewed:
            pair = pairing.pairs[place]
            task = _task(votes, pair, rater, swapped=_shows_b_first(rater, pair), singly=False)
            return ReviewQueue(done, total, task)
    return ReviewQueue(done, total, None)


def _marking_queue(votes: PairVotes, rater: str, shared: bool) -> ReviewQueue:
    pairing = votes.pairing
    marks_a, marks_b = votes.sampled.marks
    marked_a = _reviewed_places(marks_a, rater, shared)
    marked_b = _reviewed_places(marks_b, rater, shared)
    done = len(marked_a) + _count_differing(pairing, marked_b)
    total = len(pairing.pairs) + len(pairing.differing_places)
    for pair in pairing.pairs:
        needs_a, needs_b = pair.place not in marked_a, pair.place not in marked_b
        if needs_a or needs_b:
            shows_b = _shows_b_first(rater, pair) if needs_a and needs_b else needs_b
            return ReviewQueue(done, total, _task(votes, pair, rater, swapped=shows_b, singly=True))
    return ReviewQueue(done, total, None)


def _reviewed_places(by_rater: VotesByRater, rater: str, shared: bool) -> set[int]:
    places: set[int] = set()
    for name, votes_by_place in by_rater.items():
        if shared or name == rater:
            places.update(votes_by_place)
    return places


def _count_differing(pairing: Pairing, places: set[int]) -> int:
    return sum(pairing.pairs[place].a_key != pairing.pairs[place].b_key for place in places)


def _shows_b_first(rater: str, pair: Pair) -> bool:
    """Toss a coin that depends on the reviewer and the texts, but not on which run is called A."""
    lower_key, higher_key = sorted((pair.a_key, pair.b_key))
    higher_goes_first = int(digest(rater, pair.input_key, lower_key, higher_key), 16) % 2 == 1
    return higher_goes_first == (pair.a_key < pair.b_key)


def _task(votes: PairVotes, pair: Pair, rater: str, *, swapped: bool, singly: bool) -> ReviewTask:
    pairing = votes.pairing
    (case_pair,) = read_pairs(pairing, [int(pairing.index_by_place[pair.place])])
    answer_a, answer_b = case_pair.a[0].answer, case_pair.b[0].answer
    answers: tuple[Answer, ...] = (answer_b, answer_a) if swapped else (answer_a, answer_b)
    blank = Vote(
        rater=rater,
        choice="tie",
        input_key=pair.input_key,
        a_key=pair.a_key,
        b_key=pair.b_key,
        model_a=pairing.a.model,
        model_b=pairing.b.model,
        case_id=case_pair.case.id,
    )
    if singly:
        # A mark keeps its one answer on side A, whichever run gave it.
        answers = answers[:1]
        if swapped:
            blank = replace(blank, a_key=blank.b_key, model_a=blank.model_b)
        blank = replace(blank, b_key="", model_b="")
    judge_vote = None
    if votes.main_judge:
        judge_vote = votes.judges[votes.main_judge].get(pair.place)
    question, own = split_contexts(case_pair.case, answers)
    return ReviewTask(
        pair=case_pair,
        answers=tuple(answer.output or "" for answer in answers),
        question=question,
        contexts=tuple(each.context for each in own),
        swapped=swapped,
        blank=blank,
        judge_choice=judge_vote.choice if judge_vote else None,
    )
