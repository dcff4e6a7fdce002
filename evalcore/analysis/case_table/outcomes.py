"""One run's outcome and score for every case of a table."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from evalcore.analysis.metrics import has_scores
from evalcore.records.results import JUDGE, Status
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.stats.intervals import Floats, Ints, Mask
from evalcore.store import Store

ABSENT = -1
"""The position of a case that a run's version of the dataset does not have."""
STATUSES: tuple[Status, ...] = get_args(Status)
_CRITERION_SCALE = Scale(low=0, high=10, passing=0)


def scorer_names(runs: Sequence[Run]) -> list[str]:
    """Return the name of each scorer, file's score and criterion that any of the runs has."""
    names: list[str] = []
    for run in runs:
        names += [*run.spec.scoring.fingerprints, *run.totals.scorers]
    return list(dict.fromkeys(names))


def score_scale(run: Run, scorer: str | None) -> Scale | None:
    """Return the scale of a file's score or a criterion. Other scores are from 0 to 1."""
    scoring = run.spec.scoring
    if file_score := scoring.file_score(scorer) if scorer else scoring.main_file_score:
        return file_score.scale
    if scorer and scorer.startswith(f"{JUDGE}."):
        return scoring.yes_no_scale(scorer) or _CRITERION_SCALE
    return None


def spread(values: NDArray[Any], stored_at: Ints, positions: Ints, empty: object) -> NDArray[Any]:
    """Return the value at each of `positions`, given the values that are `stored_at` some."""
    size = max(positions.max(initial=0), stored_at.max(initial=0)) + 1
    # One more entry follows the last position, and `ABSENT` reads that one.
    by_position = np.full(size + 1, empty, dtype=values.dtype)
    by_position[stored_at] = values
    return by_position[positions]


class RunOutcomes:
    """A run's results, overall or by one scorer. Each array has an entry for each case of a table.

    Attributes:
        positions: Each case's position in the run's dataset, or `ABSENT`.
        counts: For each status, how many of the case's repeats have it.
        attempts: How many repeats have a result.
        scores: The mean score, in the units of `scale` if there is one. NaN marks a missing score.
        corrected: Whether a person has corrected a score.
        shown_repeat: The repeat that stands for the case, which is the first that did not pass.
        shows_error: Whether that repeat is an error.
        chars: The length of that repeat's answer.
    """

    def __init__(self, store: Store, run: Run, positions: Ints, scorer: str | None) -> None:
        stored = store.table.outcomes(run, scorer)

        def column(name: str, empty: object = 0) -> NDArray[Any]:
            return spread(stored[name], stored["position"], positions, empty)

        self.run = run
        self.positions = positions
        self.scale = score_scale(run, scorer)
        self.counts: dict[Status, Ints] = {status: column(status) for status in STATUSES}
        self.attempts: Ints = np.sum(list(self.counts.values()), axis=0)
        self.scores: Floats = column("score", np.nan)
        if self.scale:
            worst, best = self.scale.value_of(0), self.scale.value_of(1)
            self.scores = np.round(worst + self.scores * (best - worst), 10)
        self.corrected: Mask = column("corrected")
        self.shown_repeat: Ints = column("shown")
        self.shows_error: Mask = column("shows_error")
        self.chars: Ints = column("chars")

    def having(self, outcome: str) -> Mask:
        """Return the cases in which any repeat has one of the `OUTCOMES`."""
        if outcome == "corrected":
            return self.corrected
        if outcome == "not run":
            return np.equal(self.attempts, 0)
        return {str(status): counts > 0 for status, counts in self.counts.items()}[outcome]

    @property
    def share_passed(self) -> Floats:
        """The share of each case's graded repeats that passed, or NaN if none was graded."""
        graded = self.counts["passed"] + self.counts["failed"]
        return self.counts["passed"] / np.where(graded > 0, graded, np.nan)

    def outcome_at(self, index: int) -> str:
        """Return a case's outcome in words, such as "passed" or "2 passed, 1 failed"."""
        if self.positions[index] == ABSENT:
            return "not in its version"
        found = {
            str(status): counts[index] for status, counts in self.counts.items() if counts[index]
        }
        if "unscored" in found and not has_scores(self.run):
            found["answered"] = found.pop("unscored")
        if len(found) > 1:
            return ", ".join(f"{times} {status}" for status, times in found.items())
        return next(iter(found), "not run")
