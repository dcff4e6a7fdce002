"""Correcting the automatic grading by people's blind reviews.

Reviews are offered in one random order. Those from its start up to the first case that nobody has
reviewed are therefore a random sample, and only they enter an estimate.
"""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from evalcore.analysis.pair_votes import PairVotes, VotesByRater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.rater_values import unbroken_start, win_rate
from evalcore.records.base import Interval, Record
from evalcore.records.votes import Choice
from evalcore.stats.correction import corrected_gap, corrected_rate
from evalcore.stats.intervals import Estimate, Floats, paired_estimate, wilson

MIN_REVIEWS = 10
MARK_VALUES: dict[Choice, int] = {"fail": 0, "pass": 1}
ValuesByPlace = dict[int, float]
"""A value for some of the places in the order of review."""


class Corrected(Record):
    """A figure of the automatic grading, beside the one that people's reviews correct it to.

    Attributes:
        kind: Which figure it is.
        model: The model whose rate it is. For a gap, this is model B.
        between: Models A and B, if the figure compares them.
        judge: The figure by the automatic grading alone.
        judge_ci: Its 95% interval.
        corrected: The corrected figure.
        corrected_ci: Its 95% interval.
        reviews: The number of randomly drawn reviews behind the correction.
        what: The figure's name in words.
    """

    kind: Literal["win rate", "pass rate", "gap in pass rate"]
    model: str
    between: tuple[str, str] | None = None
    judge: float
    judge_ci: Interval | None
    corrected: float
    corrected_ci: Interval | None
    reviews: int
    what: str = ""

    @property
    def is_gap(self) -> bool:
        """Whether the figure is a difference from −1 to 1, and not a rate."""
        return self.kind == "gap in pass rate"


class _Correction(NamedTuple):
    """One figure before and after its correction."""

    uncorrected: Estimate
    corrected: Estimate
    reviews: int


def by_place(votes: PairVotes, values: Floats) -> ValuesByPlace:
    """Key the values of a pairing's cases by their place in review, leaving out missing ones."""
    in_review_order = values[votes.index_by_place]
    places = np.flatnonzero(~np.isnan(in_review_order))
    return dict(zip(places.tolist(), in_review_order[places].tolist(), strict=True))


def corrected_win_rate(
    votes: PairVotes, people: PairedValues, judge: PairedValues
) -> Corrected | None:
    """Correct B's win rate by the judge, or return None if there are too few reviews.

    Two identical answers are a tie for everyone, so only the other pairs are estimated. If the
    judge's values are scores, the higher score wins.
    """
    people_gaps = by_place(votes, np.where(people.used, people.gaps, np.nan))
    leanings = by_place(votes, np.where(judge.in_sample, np.sign(judge.gaps), np.nan))
    judge_gaps = {place: leanings[place] for place in votes.differing_places if place in leanings}
    correction = _correct(votes, corrected_gap, people_gaps, judge_gaps)
    if correction is None:
        return None

    def over_all_pairs(gap: float) -> float:
        return win_rate(gap * len(votes.differing_places) / len(votes.pairs))

    def interval(estimate: Estimate) -> Interval | None:
        if estimate.ci is None:
            return None
        return over_all_pairs(estimate.ci[0]), over_all_pairs(estimate.ci[1])

    pairing = votes.pairing
    return Corrected(
        kind="win rate",
        model=pairing.name_b,
        between=(pairing.name_a, pairing.name_b),
        judge=over_all_pairs(correction.uncorrected.value),
        judge_ci=interval(correction.uncorrected),
        corrected=over_all_pairs(correction.corrected.value),
        corrected_ci=interval(correction.corrected),
        reviews=correction.reviews,
    )


def corrected_pass_rates(votes: PairVotes, passes: PairedValues) -> list[Corrected]:
    """Correct each run's pass rate and their gap, where enough single answers have been marked."""
    marks_a, marks_b = map(_mean_marks, votes.sampled.marks)
    if not marks_a and not marks_b:
        return []
    mark_gaps = {place: marks_b[place] - marks_a[place] for place in marks_a if place in marks_b}
    model_a, model_b = votes.pairing.name_a, votes.pairing.name_b
    figures = [_corrected_pass_rate(votes, model_a, marks_a, passes.a.values)]
    if not votes.pairing.is_one_run:
        figures.append(_corrected_pass_rate(votes, model_b, marks_b, passes.b.values))
        figures.append(_corrected_pass_gap(votes, mark_gaps, passes.gaps))
    return [figure for figure in figures if figure is not None]


def _corrected_pass_rate(
    votes: PairVotes, model: str, marks: ValuesByPlace, passes: Floats
) -> Corrected | None:
    graded = by_place(votes, passes)
    correction = _correct(votes, corrected_rate, _random_marks(votes, marks), graded)
    if correction is None:
        return None
    rate = correction.uncorrected.value
    return Corrected(
        kind="pass rate",
        model=model,
        judge=rate,
        judge_ci=wilson(rate, len(_one_for_each_question(votes, graded))),
        corrected=correction.corrected.value,
        corrected_ci=correction.corrected.ci,
        reviews=correction.reviews,
    )


def _corrected_pass_gap(
    votes: PairVotes, mark_gaps: ValuesByPlace, pass_gaps: Floats
) -> Corrected | None:
    graded = by_place(votes, pass_gaps)
    correction = _correct(votes, corrected_gap, _random_marks(votes, mark_gaps), graded)
    if correction is None:
        return None
    pairing = votes.pairing
    return Corrected(
        kind="gap in pass rate",
        model=pairing.name_b,
        between=(pairing.name_a, pairing.name_b),
        judge=correction.uncorrected.value,
        judge_ci=correction.uncorrected.ci,
        corrected=correction.corrected.value,
        corrected_ci=correction.corrected.ci,
        reviews=correction.reviews,
    )


def _mean_marks(by_rater: VotesByRater) -> ValuesByPlace:
    """Return the mean of all raters' marks on each of one run's answers."""
    marks = defaultdict(list)
    for votes_by_place in by_rater.values():
        for place, vote in votes_by_place.items():
            if vote.choice in MARK_VALUES:
                marks[place].append(MARK_VALUES[vote.choice])
    return {place: fmean(place_marks) for place, place_marks in marks.items()}


def _random_marks(votes: PairVotes, marks: ValuesByPlace) -> ValuesByPlace:
    return {place: marks[place] for place in unbroken_start(range(len(votes.pairs)), marks)}


def _one_for_each_question(votes: PairVotes, values: ValuesByPlace) -> ValuesByPlace:
    """Keep the value at each question's first place. Its other copies would add no evidence."""
    if votes.pairing.questions is None:
        return values
    question_by_place = votes.pairing.questions[votes.index_by_place].tolist()
    first_places: dict[int, int] = {}
    for place in sorted(values):
        first_places.setdefault(question_by_place[place], place)
    return {place: values[place] for place in first_places.values()}


def _correct(
    votes: PairVotes,
    method: Callable[[Floats, Floats, Floats], Estimate],
    people: ValuesByPlace,
    judge: ValuesByPlace,
) -> _Correction | None:
    """Correct the judge's values by people's, which must be a random sample."""
    judge = _one_for_each_question(votes, judge)
    reviewed = [place for place in people if place in judge]
    if len(reviewed) < MIN_REVIEWS:
        return None
    corrected = method(
        np.array([people[place] for place in reviewed]),
        np.array([judge[place] for place in reviewed]),
        np.array([value for place, value in judge.items() if place not in people]),
    )
    uncorrected = paired_estimate(np.array(list(judge.values())), binary=True)
    return _Correction(uncorrected, corrected, len(reviewed))
