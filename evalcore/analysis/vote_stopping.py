"""When a judge's votes have settled the winner, by the same rule as the verdict on them."""

from typing import get_args

import numpy as np

from evalcore.analysis.tuned_cases import Side, Tuning
from evalcore.stats.betting import Bettor


class _Lead:
    """A running test that also knows which side it favours."""

    def __init__(self) -> None:
        self.winner: Side | None = None
        self._bettor = Bettor()
        self._total = 0.0

    def add(self, gap: float, question: int | None) -> None:
        """Bet on one more vote."""
        self._total += gap
        self.winner = None
        if self._bettor.certain_after(gap, question):
            self.winner = "b" if self._total > 0 else "a"


class VoteBettor:
    """Bets on votes one at a time. A tuned run has won only when its tuning cannot explain that.

    The playground's sample comes first in the order of review. A judge that stopped on all the
    votes alike would often stop on those cases, before there is a winner without them.
    """

    def __init__(self, tuning: Tuning | None) -> None:
        self._tuning = tuning
        self._all = _Lead()
        self._untuned = _Lead()
        self._fair: dict[Side, _Lead] = {side: _Lead() for side in get_args(Side)}
        self._favoured: set[Side] = set()

    def certain_after(self, index: int, gap: float, question: int | None) -> bool:
        """Take the vote on the case with this index, and return whether there is now a winner."""
        self._all.add(gap, question)
        if self._tuning:
            self._add_with_tuning(self._tuning.subset(np.array([index])), gap, question)
        winner = self._all.winner
        if winner is None:
            return False
        if winner not in self._favoured:
            return True
        return self._untuned.winner == self._fair[winner].winner == winner

    def _add_with_tuning(self, case: Tuning, gap: float, question: int | None) -> None:
        if not case.tuned.any():
            self._untuned.add(gap, question)
        for side, lead in self._fair.items():
            if case.favours(side, case.tuned):
                self._favoured.add(side)
            loss = 1.0 if side == "a" else -1.0
            gaps, kept = case.fair_gaps(side, np.array([gap]), np.array([loss]))
            if kept.any():
                lead.add(float(gaps[0]), question)
