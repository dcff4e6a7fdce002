"""The one kind of value behind every verdict: a number for A and for B in each shared case."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, get_args

import numpy as np

from evalcore.analysis.metrics import ScoringMismatch
from evalcore.analysis.tuned_cases import Side, Tuning, most_cautious
from evalcore.records.scales import Scale
from evalcore.stats.assisted import assisted_wager
from evalcore.stats.betting import betting_estimate
from evalcore.stats.extensions import after_extensions
from evalcore.stats.intervals import Estimate, Floats, Ints, Mask, Sums, paired_estimate, sums_of
from evalcore.stats.questions import coarsest, question_means

ScoreFilter = Literal["all", "regressions", "improvements", "both wrong", "both right", "errors"]
CaseFilter = Literal[ScoreFilter, "ties", "flipped"]
_ROUNDING = 1e-9


class CaseValues(NamedTuple):
    """One run's value, from 0 to 1, for each case."""

    values: Floats
    """NaN marks a case without a value."""
    coverage: Floats
    """The share of each case's repeats that its value rests on."""

    @classmethod
    def of(cls, values: Floats) -> Self:
        """Wrap values that have no repeats, so that each is either whole or missing."""
        return cls(values, np.where(np.isnan(values), 0.0, 1.0))

    def filled_with(self, missing: float) -> "CaseValues":
        """Return the values as they would be if every repeat without one had the given value."""
        known_part = np.nan_to_num(self.values) * self.coverage
        return CaseValues.of(known_part + missing * (1 - self.coverage))


@dataclass(frozen=True)
class ScoreCaveats:
    """What a reader should be told about how scores were paired. A rater's values have none."""

    mismatch: ScoringMismatch | None = None
    judged_apart: int = 0
    """The number of cases in which a judge graded the same answer differently in the two runs."""
    corrected_apart: tuple[int, ...] = ()
    """The indexes of the cases in which only a correction tells the same answer apart in the two runs."""
    overlap_scorers: tuple[str, ...] = ()
    """The scorers that count shared words, and so cannot see meaning."""


class Assistance(NamedTuple):
    """A judge's votes on more cases than people have seen, which sharpen people's estimate."""

    judge: str
    indexes: Ints
    """The cases that it judged, in the random order of review."""
    gaps: Floats
    """Its vote on each of them, from −1 for A to 1 for B."""

    def among(self, cases: Mask) -> "Assistance":
        """Return the judge's votes on some of the cases."""
        kept = cases[self.indexes]
        return Assistance(self.judge, self.indexes[kept], self.gaps[kept])


@dataclass(frozen=True, eq=False, kw_only=True)
class PairedValues:
    """A's and B's value for each case that two runs share. A gap is always B − A.

    Scores (`score_values`) and votes (`rater_values`) both produce this. Estimates, slices, filters,
    leaderboards and gates read nothing else, so they work for either source.

    Every array has one entry for each case, in the order of the `Pairing` that it came from.
    """

    name: str
    """The metric's name, as options and JSON write it."""
    title: str
    """What a sentence calls the value, such as "pass rate"."""
    a: CaseValues
    b: CaseValues
    in_sample: Mask
    """The cases that were drawn to be measured. Values outside it are no random sample."""
    counted: Mask
    """The cases of the sample that the verdict is about. One without a value is reported missing."""
    binary: bool
    """Whether every single result is 0 or 1, which calls for more padding in the interval."""
    questions: Ints | None = None
    """A number for each case, shared by the copies of a question. None if none is repeated."""
    clusters: Ints | None = None
    """A number for each case, shared by cases that the user says are related."""
    could_stop_early: bool = False
    """Whether the gap was tested after every case, which calls for the betting interval."""
    stopped_early: bool = False
    """Whether that test ended before the last case."""
    extensions: int = 0
    """How many times the sample was made larger after a look at it, which widens the t interval."""
    rater: str | None = None
    """Whose votes these are. None for scores."""
    by_judge: bool = False
    """Whether that rater is a judge."""
    assistance: Assistance | None = None
    """For people's votes, the judge that helps with the overall estimate."""
    flipped: Mask | None = None
    """For a judge's votes, the cases on which it changed its mind with the order."""
    scale: Scale | None = None
    """For a file's own score, the scale whose values these fractions stand for."""
    yes_no_scale: Scale | None = None
    """For a rubric's yes/no question, the scale on which its fractions are written."""
    tuning: Tuning | None = None
    """The cases that either run's prompt was tuned on. Every estimate allows for them."""
    caveats: ScoreCaveats = field(default_factory=ScoreCaveats)

    @classmethod
    def of_arrays(
        cls, a: Floats, b: Floats, *, binary: bool, questions: Ints | None = None
    ) -> Self:
        """Pair two plain arrays, in which every case counts, as values without a name."""
        every_case = np.ones(len(a), dtype=bool)
        return cls(
            name="",
            title="",
            a=CaseValues.of(a),
            b=CaseValues.of(b),
            in_sample=every_case,
            counted=every_case,
            binary=binary,
            questions=questions,
        )

    @cached_property
    def gaps(self) -> Floats:
        """B − A for each case. It is NaN where either has no value."""
        return self.b.values - self.a.values

    @cached_property
    def used(self) -> Mask:
        """The counted cases with a value on both sides. The estimate is made from these."""
        return self.counted & ~np.isnan(self.gaps)

    @property
    def missing(self) -> Mask:
        """The counted cases that lack a value on either side."""
        return self.counted & ~self.used

    @property
    def used_cases(self) -> int:
        """How many cases are `used`."""
        return int(self.used.sum())

    @property
    def distinct_questions(self) -> int:
        """How many different questions the used cases ask."""
        if self.questions is None:
            return self.used_cases
        return len(np.unique(self.questions[self.used]))

    @cached_property
    def overall(self) -> Estimate | None:
        """The mean gap over all used cases, or None if there are none."""
        if not self.used.any():
            return None
        return self._allowing_for_tuning(self.used, self.assistance)

    def estimate(self, cases: Mask) -> Estimate:
        """Estimate the mean gap over some of the used cases, by the method that suits the values."""
        return self._allowing_for_tuning(cases, assistance=None)

    def fair_estimate(self, side: Side) -> Estimate | None:
        """Estimate the overall gap so that neither run's tuning can flatter one side."""
        if self.tuning is None or self.tuning.is_even:
            return self.overall
        gaps, kept = self.tuning.fair_gaps(side, self.gaps, self._losses(side))
        return self._estimate_kept(gaps, kept, self.used, self.assistance)

    def without(self, cases: Mask) -> "PairedValues":
        """Return the values of the other cases, with no allowance for tuning."""
        return replace(
            self,
            counted=self.counted & ~cases,
            assistance=self.assistance.among(~cases) if self.assistance else None,
            tuning=None,
        )

    def failing_where_missing(self, side: Side) -> "PairedValues":
        """Return the values with each one that a side lacks counted as its failure."""
        own = self.a if side == "a" else self.b
        if (own.coverage == 1).all():
            return self
        failing = own.filled_with(0)
        return replace(self, a=failing) if side == "a" else replace(self, b=failing)

    def _allowing_for_tuning(self, cases: Mask, assistance: Assistance | None) -> Estimate:
        estimate = self._plain_estimate(self.gaps, cases, assistance)
        if self.tuning is None:
            return estimate
        for side in get_args(Side):
            if self.tuning.favours(side, cases):
                untuned = self._estimate_kept(self.gaps, ~self.tuning.tuned, cases, assistance)
                gaps, kept = self.tuning.fair_gaps(side, self.gaps, self._losses(side))
                fair = self._estimate_kept(gaps, kept, cases, assistance)
                estimate = most_cautious(estimate, side, [untuned, fair])
        return estimate

    def _losses(self, side: Side) -> Floats:
        """The gap in each case, had one side scored nothing or lost the vote."""
        if self.rater:
            return np.full(len(self.gaps), 1.0 if side == "a" else -1.0)
        return self.b.values if side == "a" else -self.a.values

    def _estimate_kept(
        self, gaps: Floats, kept: Mask, cases: Mask, assistance: Assistance | None
    ) -> Estimate | None:
        """Estimate the mean gap over those of some cases that are kept, if any are."""
        if not (cases & kept).any():
            return None
        kept_assistance = assistance.among(kept) if assistance else None
        return self._plain_estimate(gaps, cases & kept, kept_assistance)

    def _plain_estimate(self, gaps: Floats, cases: Mask, assistance: Assistance | None) -> Estimate:
        if assistance:
            groups = coarsest(self.questions, self.clusters)
            reviewed = assistance.indexes[cases[assistance.indexes]]
            people = question_means(gaps[reviewed], _subset(groups, reviewed))
            judge = question_means(assistance.gaps, _subset(groups, assistance.indexes))
            return assisted_wager(people, judge).estimate()
        gaps = gaps[cases]
        questions, clusters = _subset(self.questions, cases), _subset(self.clusters, cases)
        if self.could_stop_early:
            return betting_estimate(question_means(gaps, coarsest(questions, clusters)))
        estimate = paired_estimate(gaps, binary=self.binary, questions=questions, clusters=clusters)
        return after_extensions(estimate, self.extensions)

    @property
    def written_scale(self) -> Scale | None:
        """The scale on which a reader is shown these values, if they have one."""
        return self.scale or self.yes_no_scale

    def sums(self) -> Sums:
        """Return the sums of the used gaps, in which the copies of a question count as one."""
        return sums_of(self.gaps[self.used], _subset(self.questions, self.used))

    def matching(self, case_filter: CaseFilter) -> Mask:
        """Return the counted cases of one kind.

        A regression has a lower value in B, and an improvement a higher one. For a rater, these are
        the cases that A won and that B won, and a tie is "both wrong" because neither won.
        """
        a, b = self.a.values, self.b.values
        equal: Mask = a == b
        passing = 0.5
        if self.scale:
            passing = self.scale.fraction(self.scale.passing) - _ROUNDING
        elif self.rater:
            passing = 1.0  # Reviewers who are evenly split give each side a half, which is a tie.
        match case_filter:
            case "all":
                return self.counted
            case "errors":
                return self.missing
            case "regressions":
                return self.counted & (a > b)
            case "improvements":
                return self.counted & (b > a)
            case "ties":
                return self.counted & equal
            case "flipped":
                return self.counted & (False if self.flipped is None else self.flipped)
            case "both wrong":
                return self.counted & equal & (a < passing)
            case "both right":
                return self.counted & equal & (a >= passing)

    def could_be_overturned(self) -> bool:
        """Return whether the outcome would differ if every missing value went A's way, or B's."""
        if self.overall is None:
            return False
        complete = (self.a.coverage == 1) & (self.b.coverage == 1)
        if complete[self.counted].all():
            return False
        best_for_a = replace(self, a=self.a.filled_with(1), b=self.b.filled_with(0))
        best_for_b = replace(self, a=self.a.filled_with(0), b=self.b.filled_with(1))
        return any(
            extreme.estimate(self.counted).sign != self.overall.sign
            for extreme in (best_for_a, best_for_b)
        )


def winner_of(estimate: Estimate | None) -> Literal["a", "b"] | None:
    """Return the side that is clearly ahead, if either is."""
    if estimate is None or estimate.sign == 0:
        return None
    return "b" if estimate.sign > 0 else "a"


def _subset(numbers: Ints | None, cases: Mask | Ints) -> Ints | None:
    return None if numbers is None else numbers[cases]
