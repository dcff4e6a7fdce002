"""Testing whether one model has more of a trait than the other, allowing for length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.measures import Measure
from evalcore.stats.intervals import Floats, Ints
from evalcore.stats.questions import question_means
from evalcore.stats.sign_test import sign_test

_LONGEST_QUANTILE = 0.98


@dataclass(frozen=True)
class Sample:
    """Two models' answers to the same cases."""

    a: Answers
    b: Answers
    groups: Ints | None = None
    """A number shared by related pairs, which count as one."""

    def __len__(self) -> int:
        return len(self.a)

    @cached_property
    def length_ratios(self) -> dict[str | None, float]:
        """How many times as long B's "text" and "prose" are as A's, with outliers capped."""
        ratios: dict[str | None, float] = {None: 1.0}
        for part, lengths in (
            ("text", np.array([self.a.text_chars, self.b.text_chars])),
            ("prose", np.array([self.a.prose_chars, self.b.prose_chars])),
        ):
            a, b = np.minimum(lengths, np.quantile(lengths, _LONGEST_QUANTILE)).sum(axis=1) + 1
            ratios[part] = float(b / a)
        return ratios


class Evidence:
    """What a sample says about one trait."""

    def __init__(self, measure: Measure, sample: Sample) -> None:
        self.measure = measure
        self.sample = sample
        a, b = measure.values(sample.a), measure.values(sample.b)
        self.is_known = ~np.isnan(a + b)
        self.a: Floats = np.where(self.is_known, a, 0)
        self.b: Floats = np.where(self.is_known, b, 0)
        self.differences = self.b - self.a

    @cached_property
    def means(self) -> tuple[float, float]:
        """A's and B's share or mean. A share is of all the answers."""
        sides = [self.measure.values(side) for side in (self.sample.a, self.sample.b)]
        if self.measure.unit is None:
            a, b = (np.nansum(values) / len(values) for values in sides)
        else:
            a, b = (values.sum() / max(self.is_known.sum(), 1) for values in (self.a, self.b))
        return float(a), float(b)

    @property
    def direction(self) -> int:
        """1 if B has more of the trait, −1 if A has, and otherwise 0."""
        return int(np.sign(self.means[1] - self.means[0]))

    def p_value(self, direction: int) -> float:
        """Return the one-sided p-value that a model has more than its length accounts for.

        The sign test alone keeps the promise for models that are alike. The other tests can only
        raise its p-value.
        """
        if not direction or direction != self.direction:
            return 1.0
        more, fewer = (self.b, self.a) if direction > 0 else (self.a, self.b)
        ratio = max(1.0, self.sample.length_ratios[self.measure.grows_with] ** direction)
        groups = self.sample.groups
        # An answer that is twice as long is twice as likely to be the one with a rare trait.
        p_value = sign_test(more - fewer, groups, chance=ratio / (1 + ratio))
        if self.measure.grows_with is None:
            return p_value
        if self.measure.unit is None:
            excess = _excess_share(more, fewer, ratio)
        else:
            excess = more / ratio - fewer
        return max(p_value, _mean_test(question_means(excess, groups)))


def _excess_share(more: Floats, fewer: Floats, ratio: float) -> Floats:
    """Return each pair's part in the gap between two shares, had the answers been equally long.

    If a share `p` of the longer answers has a trait, then by length alone at least
    `1 − (1 − p) ** (1 / ratio)` of the shorter ones has it. The parts are those of the delta method.
    """
    share = more.sum() / (len(more) + 0.5)
    shortened = 1 - (1 - share) ** (1 / ratio)
    slope = (1 - share) ** (1 / ratio - 1) / ratio
    excess: Floats = shortened + slope * (more - more.mean()) - fewer
    return excess


def _mean_test(values: Floats) -> float:
    """Return the one-sided p-value of the t test that the mean of some values is above zero."""
    if len(values) < 2 or values.mean() <= 0:
        return 1.0
    standard_error = max(float(values.std(ddof=1)) / len(values) ** 0.5, 1e-12)
    return float(stdtr(len(values) - 1, -values.mean() / standard_error))
