"""Watching two runs for the moment at which the winner is certain."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from statistics import fmean

import numpy as np

from evalcore.records.runs import Run
from evalcore.stats.betting import Bettor
from evalcore.stats.questions import coarsest, copies_together
from evalcore.store import Store


class EarlyStop:
    """Tells when the winner of two runs is certain, by betting on their cases.

    It takes the cases in their shuffled order, and never as they finish, because quick cases are not
    typical. The copies of a repeated question run one after another, and are one bet.
    """

    def __init__(
        self,
        store: Store,
        runs: Sequence[Run],
        shuffled: Sequence[int],
        repeats_of: Callable[[Run, int], int],
    ) -> None:
        self.certain_after: int | None = None
        questions = coarsest(*map(store.queries.questions, runs))
        self.order: list[int] = copies_together(np.array(shuffled), questions).tolist()
        """The positions in the order in which they must be run."""
        if questions is None:
            self._questions = [[position] for position in self.order]
        else:
            groups = groupby(self.order, key=lambda position: questions[position])
            self._questions = [list(positions) for _, positions in groups]
        self._runs = runs
        self._repeats_of = repeats_of
        self._passes: dict[tuple[str, int], list[bool | None]] = defaultdict(list)
        self._next = self._cases_used = 0
        self._bettor = Bettor()

    def add(self, run_id: str, position: int, passed: bool | None) -> None:
        """Take in one result; `passed` is None for an error or an unscored one."""
        self._passes[run_id, position].append(passed)
        while self.certain_after is None and self._next < len(self._questions):
            positions = self._questions[self._next]
            if not all(map(self._is_answered, reversed(positions))):
                return
            self._next += 1
            gaps = [gap for gap in map(self._gap, positions) if gap is not None]
            self._cases_used += len(gaps)
            if gaps and self._bettor.certain_after(fmean(gaps)):
                self.certain_after = self._cases_used

    def _is_answered(self, position: int) -> bool:
        return all(
            len(self._passes[run.id, position]) >= self._repeats_of(run, position)
            for run in self._runs
        )

    def _gap(self, position: int) -> float | None:
        a, b = (
            [passed for passed in self._passes[run.id, position] if passed is not None]
            for run in self._runs
        )
        return fmean(b) - fmean(a) if a and b else None
