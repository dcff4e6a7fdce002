"""Watching two runs for the moment at which the winner is certain."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from evalcore.records.runs import Run
from evalcore.stats.betting import Bettor


class EarlyStop:
    """Bets on cases in their shuffled order, never as they finish: quick cases are not typical."""

    def __init__(self, runs: Sequence[Run], order: Sequence[int]) -> None:
        self.certain_after: int | None = None
        self._runs, self._order = runs, order
        self._passes: dict[tuple[str, int], list[bool | None]] = defaultdict(list)
        self._next = self._bets = 0
        self._bettor = Bettor()

    def add(self, run_id: str, position: int, passed: bool | None) -> None:
        """Take in one result; `passed` is None for an error or an unscored one."""
        self._passes[run_id, position].append(passed)
        while self.certain_after is None and self._next < len(self._order):
            sides = [self._passes[run.id, self._order[self._next]] for run in self._runs]
            if any(
                len(side) < run.spec.repeats for side, run in zip(sides, self._runs, strict=True)
            ):
                return
            self._next += 1
            a, b = ([passed for passed in side if passed is not None] for side in sides)
            if a and b:
                self._bets += 1
                if self._bettor.certain_after(fmean(b) - fmean(a)):
                    self.certain_after = self._bets
