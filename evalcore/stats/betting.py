"""A test that stays valid when a run stops early (Waudby-Smith and Ramdas, arXiv 2010.09686).

Ten gamblers bet fixed shares of their wealth on each difference, five for B and five against. If
there is no gap, Ville's inequality says that their mean wealth ever reaches 20 in at most 5% of
runs. The fixed grid of stakes is our simplification of the paper's method.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints, paired_estimate, roughly

_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.8])
_SIGNED_STAKES = np.concatenate([_STAKES, -_STAKES])
_CERTAIN_LOG_WEALTH = math.log(len(_SIGNED_STAKES) / ALPHA)
"""The logarithm of the gamblers' total wealth at which there is a winner."""
_LOG_WEALTH_OF_BEST_GAMBLER = 4.8
"""About how far the best gambler has come when there is a winner. The others add the rest."""
_FEWEST_MORE_BETS = 5


class Bettor:
    """A running test that takes differences one at a time, in an order fixed beforehand."""

    def __init__(self) -> None:
        self._log_wealth = np.zeros(len(_SIGNED_STAKES))
        self._sums: dict[int, tuple[float, int]] = {}

    def certain_after(self, difference: float, question: int | None = None) -> bool:
        """Bet on one more case, and return whether that settles the winner.

        If its `question` has come up before, that bet is replaced by one on the mean of its cases.
        """
        if question is not None:
            total, copies = self._sums.get(question, (0.0, 0))
            if copies:
                self._log_wealth -= np.log1p(_SIGNED_STAKES * (total / copies))
            self._sums[question] = (total + difference, copies + 1)
            difference = (total + difference) / (copies + 1)
        self._log_wealth += np.log1p(_SIGNED_STAKES * difference)
        return bool(np.logaddexp.reduce(self._log_wealth) >= _CERTAIN_LOG_WEALTH)


def stopping_point(differences: Floats) -> int | None:
    """Return after how many differences a `Bettor` is first certain, or None if it never is."""
    log_wealth = np.log1p(np.outer(differences, _SIGNED_STAKES)).cumsum(axis=0)
    certain = np.flatnonzero(np.logaddexp.reduce(log_wealth, axis=1) >= _CERTAIN_LOG_WEALTH)
    return int(certain[0]) + 1 if len(certain) else None


def first_certain_case(differences: Floats, questions: Ints | None) -> int | None:
    """Return the `stopping_point` of cases among which a question may come up again at any turn.

    Each question is one bet, on the mean of its cases so far, as `betting_estimate` is given them.
    """
    if questions is None:
        return stopping_point(differences)
    bettor = Bettor()
    for turn, (difference, question) in enumerate(zip(differences, questions, strict=True), 1):
        if bettor.certain_after(difference, question):
            return turn
    return None


@dataclass(frozen=True)
class Wager:
    """The gamblers' bets on the mean of some values, against each gap that it might be."""

    values: Floats
    log_wealth_against: Callable[[float], Floats]
    """Gives the logarithm of each gambler's wealth after betting against a gap."""

    def p_value(self, gap: float = 0.0) -> float:
        """Return the p-value against a gap. It is valid however often one has looked."""
        log_wealth = self.log_wealth_against(gap)
        log_mean_wealth = float(np.logaddexp.reduce(log_wealth)) - math.log(len(log_wealth))
        return math.exp(min(0.0, -log_mean_wealth))

    def estimate(self) -> Estimate:
        """Estimate the mean. The interval holds the gaps that the gamblers have not ruled out."""
        mean = float(np.clip(self.values.mean(), -1, 1))
        low = _interval_end(self.p_value, inside=mean, outside=-1.0)
        high = _interval_end(self.p_value, inside=mean, outside=1.0)
        # The t estimate supplies the standard error, on which no interval rests.
        fixed = paired_estimate(self.values, binary=True)
        return fixed._replace(value=mean, ci=(low, high), p_value=self.p_value())


def wager_on(differences: Floats) -> Wager:
    """Bet on differences from −1 to 1. With fixed stakes, their order does not matter."""
    values, counts = np.unique(differences, return_counts=True)

    def log_wealth_against(gap: float) -> Floats:
        stakes = np.concatenate([_STAKES / (1 + gap), -_STAKES / (1 - gap)])
        log_wealth: Floats = counts @ np.log1p(np.outer(values - gap, stakes))
        return log_wealth

    return Wager(differences, log_wealth_against)


def betting_estimate(differences: Floats) -> Estimate:
    """Estimate the mean difference, with an interval that is valid whenever one stops."""
    return wager_on(differences).estimate()


def bets_needed(estimate: Estimate, bets: int, gap: float) -> int:
    """Return about how many more bets would settle a true `gap`, to two significant digits.

    At the best stake, the logarithm of a gambler's wealth grows by gap² / (2 · mean square) a bet.
    """
    variance = bets * (estimate.standard_error or 1.0) ** 2
    in_all = 2 * _LOG_WEALTH_OF_BEST_GAMBLER * (variance + gap**2) / gap**2
    return roughly(max(_FEWEST_MORE_BETS, math.ceil(in_all - bets)))


def _interval_end(p_value_of: Callable[[float], float], *, inside: float, outside: float) -> float:
    """Bisect between a gap that is inside the interval and one that is outside it."""
    # Trying zero first makes the interval agree with the p-value, however close the end is to it.
    middle = 0.0 if min(inside, outside) < 0 < max(inside, outside) else (inside + outside) / 2
    for _ in range(30):
        if abs(middle) < 1 and p_value_of(middle) > ALPHA:
            inside = middle
        else:
            outside = middle
        middle = (inside + outside) / 2
    return middle if outside == 0 else outside
