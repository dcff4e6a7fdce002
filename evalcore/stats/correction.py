"""Correcting a judge with a random sample of people's labels (PPI++, arXiv 2311.01453)."""

import math

import numpy as np
from scipy.special import stdtrit

from evalcore.stats.intervals import ALPHA, Estimate, Floats, paired, wilson


def _tuned(people: Floats, judge: Floats, rest: Floats) -> tuple[float, float, float] | None:
    """The estimate, and the variance from the labelled and from the other cases.

    None when the judge adds nothing, and the people's labels should stand alone.
    """
    n, others = len(people), len(rest)
    spread = float(np.concatenate([judge, rest]).var(ddof=1)) if n > 1 and others > 1 else 0.0
    if spread == 0 or people.var() == 0:
        return None
    trust = float(np.clip(np.cov(people, judge)[0, 1] / ((1 + n / others) * spread), 0, 1))
    if trust == 0:
        return None
    estimate = float(people.mean() + trust * (rest.mean() - judge.mean()))
    own = float((people - trust * judge).var(ddof=1)) / n
    return estimate, own, trust**2 * float(rest.var(ddof=1)) / others


def corrected_rate(people: Floats, judge: Floats, rest: Floats) -> Estimate:
    """A pass rate: `people` and `judge` label the same drawn cases, and `rest` is the judge's.

    The interval is Wilson's at the effective size. One pseudo-disagreement each way keeps a few
    labels that all happen to agree with the judge from looking like certainty.
    """
    n, tuned = len(people), _tuned(people, judge, rest)
    if tuned is None:
        return Estimate(float(people.mean()), wilson(float(people.mean()), n))
    rate = min(1.0, max(0.0, tuned[0]))
    variance = tuned[1] + tuned[2] + 2 / (n + 2) ** 2
    return Estimate(rate, wilson(rate, max(n, float(people.var(ddof=1)) / variance)))


def corrected_gap(people: Floats, judge: Floats, rest: Floats) -> Estimate:
    """The same for differences between −1 and 1, with a t interval padded in the same way."""
    n, tuned = len(people), _tuned(people, judge, rest)
    if tuned is None:
        return paired(people, binary=True)
    gap = min(1.0, max(-1.0, tuned[0]))
    half = float(stdtrit(n - 1, 1 - ALPHA / 2)) * math.sqrt(tuned[1] + tuned[2] + 4 / (n + 2) ** 2)
    return Estimate(gap, (max(-1.0, gap - half), min(1.0, gap + half)))
