"""Where a run's passes and fails go against those that its file gives the same answers."""

from dataclasses import dataclass

import numpy as np

from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.store.queries import Measure

_NOTABLE_SHARE = 0.1


@dataclass(frozen=True)
class FileDisagreement:
    """How a run's grading compares with its file's own pass or fail.

    Attributes:
        column: The name of the file's score.
        pass_rate: The share of the cases that the file passes.
        compared: The number of answers that both have graded.
        differing: How many of them one passes and the other fails. With repeats, it is the least
            number that explains each case's two pass rates.
    """

    column: str
    pass_rate: float
    compared: int
    differing: int

    @property
    def is_notable(self) -> bool:
        """Whether they differ often enough that a reader of the verdict must be told."""
        return self.differing > 0 and self.differing / self.compared >= _NOTABLE_SHARE


def file_disagreement(store: Store, run: Run) -> FileDisagreement | None:
    """Compare a run with its file's first pass or fail, if it has one that decides nothing."""
    scores = run.spec.scoring.file_scores
    verdict = next((spec for spec in scores if spec.scale.unit == "verdict"), None)
    if verdict is None or any(spec.decides for spec in scores):
        return None
    ours = store.queries.values(run, Measure())
    theirs = store.queries.values(run, Measure(scorers=(verdict.name,)))
    if not len(theirs["value"]):
        return None
    _, in_ours, in_theirs = np.intersect1d(
        ours["position"], theirs["position"], return_indices=True
    )
    answers = np.minimum(ours["scored"][in_ours], theirs["scored"][in_theirs])
    gaps = np.abs(ours["value"][in_ours] - theirs["value"][in_theirs])
    return FileDisagreement(
        column=verdict.column,
        pass_rate=float(theirs["value"].mean()),
        compared=int(answers.sum()),
        differing=round(float((gaps * answers).sum())),
    )
