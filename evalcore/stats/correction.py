"""Correcting a judge with a random sample of people's labels (PPI++, arXiv 2311.01453).

`people` and `judge` hold the labels of the same randomly drawn cases, and
`rest` holds the judge's labels of the other cases.
"""

import numpy as np

from evalcore.stats.intervals import Estimate, Floats, wilson


def _corrected_mean(people: Floats, judge: Floats, rest: Floats) -> tuple[float, float] | None:
    """Return the corrected mean and its variance.

    Return None when the judge adds nothing, so that people's labels should stand alone.
    """
    reviewed, unreviewed = len(people), len(rest)
    if reviewed < 2 or unreviewed < 2:
        return None
    judge_variance = float(np.concatenate([judge, rest]).var(ddof=1))
    if judge_variance == 0 or people.var() == 0:
        return None
    covariance = np.cov(people, judge)[0, 1]
    weight = float(np.clip(covariance / ((1 + reviewed / unreviewed) * judge_variance), 0, 1))
    if weight == 0:
        return None
    mean = float(people.mean() + weight * (rest.mean() - judge.mean()))
    from_reviewed = float((people - weight * judge).var(ddof=1)) / reviewed
    from_unreviewed = weight**2 * float(rest.var(ddof=1)) / unreviewed
    return mean, from_reviewed + from_unreviewed


def corrected_rate(people: Floats, judge: Floats, rest: Floats) -> Estimate:
    """Estimate a pass rate, with Wilson's interval at the effective sample size.

    One imagined disagreement each way is added to the variance. Without it, a few labels that all
    happen to agree with the judge would look like certainty.
    """
    n = len(people)
    corrected = _corrected_mean(people, judge, rest)
    if corrected is None:
        return Estimate(float(people.mean()), wilson(float(people.mean()), n))
    mean, variance = corrected
    rate = min(1.0, max(0.0, mean))
    effective_size = float(people.var(ddof=1)) / (variance + 2 / (n + 2) ** 2)
    return Estimate(rate, wilson(rate, max(n, effective_size)))
