"""People's verdict, reached in fewer votes with a judge's help.

With y a person's vote, f the judge's on the same case, and F the judge's mean over all its cases,
z = y − λ(f − F) has the same mean as y whatever the judge's bias. It varies less if the judge
tends to agree with people, so betting on z settles the winner sooner.
"""

import numpy as np

from evalcore.stats.betting import Wager
from evalcore.stats.intervals import Floats

_STAKES = np.array([0.1, 0.25, 0.5, 0.75, 0.95])
"""Higher than without a judge, because z seldom comes near the ends of its range."""
_FIRST_WEIGHT = 0.6
_VOTES_BEHIND_FIRST_WEIGHT = 20
_MAX_WEIGHT = 0.8


def assisted_wager(people: Floats, judge: Floats) -> Wager:
    """Bet on the mean of people's votes, with a judge's help.

    Both arrays hold values from −1 to 1 for the first cases of one random order. The judge must
    have voted on at least as many of those cases as people have.
    """
    judge_mean = float(judge.mean())
    deviations = judge[: len(people)] - judge_mean
    weights = _weights(people, deviations, float(judge.var()))
    adjusted = people - weights * deviations
    lowest = -1 - weights * (1 - judge_mean)
    highest = 1 + weights * (1 + judge_mean)
    # F is itself an estimate, and the more of the cases people have seen, the less it adds. So the
    # gamblers are charged for that share of the variance that the judge has taken away.
    removed_variance = max(0.0, float(people.var() - adjusted.var()))
    charge = removed_variance * len(people) ** 2 / len(judge)

    def log_wealth_against(gap: float) -> Floats:
        upward = np.outer(1 / (gap - lowest), _STAKES)
        downward = np.outer(1 / (gap - highest), _STAKES)
        stakes = np.hstack([upward, downward])
        winnings = np.log1p(stakes * (adjusted - gap)[:, None]).sum(axis=0)
        log_wealth: Floats = winnings - charge * stakes.mean(axis=0) ** 2 / 2
        return log_wealth

    return Wager(adjusted, log_wealth_against)


def _weights(people: Floats, deviations: Floats, judge_variance: float) -> Floats:
    """Return λ for each vote: the slope of people's votes on the judge's, in earlier votes alone.

    It starts at the slope of a good judge, and falls to zero for one that tells nothing.
    """
    if judge_variance == 0:
        return np.zeros(len(people))

    def sums_before(values: Floats) -> Floats:
        return np.cumsum(values) - values

    earlier = np.maximum(1, np.arange(len(people)))
    of_people, of_judge = sums_before(people), sums_before(deviations)
    products = sums_before(people * deviations) - of_people * of_judge / earlier
    squares = sums_before(deviations**2) - of_judge**2 / earlier
    imagined = _VOTES_BEHIND_FIRST_WEIGHT * judge_variance
    slopes = (products + _FIRST_WEIGHT * imagined) / (squares + imagined)
    return np.clip(slopes, 0, _MAX_WEIGHT)
