"""One task of a blind review: what the reviewer is shown, and the vote that comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evalcore.analysis.cases import CasePair
from evalcore.records.questions import split_contexts
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.records.votes import Choice, Vote, mirrored
from evalcore.records.whole_question import Question


@dataclass(frozen=True)
class ReviewTask:
    """One pair of answers to choose between, or one answer to mark.

    Attributes:
        run: The run from whose dataset the case was read.
        pair: The case, with both runs' results.
        answers: The texts in the order in which to show them. They say nothing of their models.
        question: The whole question, with the context that all the answers were given.
        contexts: For each of `answers`, the context that only it was given. Most often it is empty.
        blank: The vote to be stored, without its choice. Its sides are A and then B.
        hides_prompts: Whether the models were prompted differently, which would tell them apart.
        doubts: For an answer that no rule could score, the reasons why.
    """

    run: Run
    pair: CasePair
    answers: tuple[str, ...]
    question: Question
    contexts: tuple[str, ...]
    blank: Vote
    hides_prompts: bool = False
    doubts: tuple[str, ...] = ()

    @classmethod
    def of(cls, run: Run, pair: CasePair, answers: Sequence[Answer], blank: Vote) -> "ReviewTask":
        """Return the task that shows these answers, in this order."""
        question, own = split_contexts(pair.case, answers)
        systems_differ = len({each.system for each in own}) > 1
        return cls(
            run=run,
            pair=pair,
            answers=tuple(answer.output or "" for answer in answers),
            question=replace(question, system="" if systems_differ else own[0].system),
            contexts=tuple(each.context for each in own),
            blank=blank,
            hides_prompts=systems_differ,
        )

    @property
    def swapped(self) -> bool:
        """Whether the answer shown first is B's."""
        return self.blank.shown_first == "b"

    def vote(self, shown: Choice, note: str = "") -> Vote:
        """Turn a choice made on screen into a vote.

        Args:
            shown: The choice, in which "a" is the answer that was shown first.
            note: The reviewer's remark.

        Returns:
            The vote to store, in which "a" is run A.
        """
        choice = mirrored(shown) if self.swapped else shown
        return replace(self.blank, choice=choice, note=note.strip())


@dataclass(frozen=True)
class ReviewQueue:
    """A reviewer's progress through a queue.

    Attributes:
        done: The number of tasks that are done.
        total: The number of tasks in all.
        task: The next task, or None when none is left.
    """

    done: int
    total: int
    task: ReviewTask | None
