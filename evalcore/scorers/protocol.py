"""What every scorer is: a built-in rule, a rubric, a case's own checks or a user's function."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Protocol

from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Score
from evalcore.records.rubrics import Rubric

Cases = Callable[[], Iterable[Case]]
"""Reads a dataset's cases, for the few scorers that must look at them all first."""

Judge = Callable[[Rubric], Awaitable[Score]]
"""Has the run's judge apply a rubric to the answer that is being scored."""

NOT_YET_GRADED = Score.unscored("The run stopped before this was graded.")
ONLY_TOOL_CALLS = Score.unscored("The reply holds only tool calls, and this scorer grades text.")


@dataclass(frozen=True, slots=True)
class Pending:
    """A score that must be waited for, because it needs a judge or a user's function.

    The grader finishes it. So no scorer can reach a provider, a budget or the store by itself.
    """

    finish: Callable[[Judge], Awaitable[Score]]
    meanwhile: Score = NOT_YET_GRADED
    """What is stored if the job stops before the score is finished."""


class Scorer(Protocol):
    """Grades one answer. If it raises, that answer is unscored and the run goes on."""

    def score(self, case: Case, answer: Answer) -> Score | Pending | None:
        """The grade, or None if the scorer does not apply to this case. It has no side effects."""
