"""Correcting the automatic grading by people's blind reviews.

Reviews are offered in one random order. Those from its start up to the first case that nobody has
reviewed are therefore a random sample, and only they enter an estimate.
"""

from statistics import fmean
from typing import Literal

import numpy as np

from evalcore.analysis.automatic_grading import first_passes
from evalcore.analysis.marked_values import marked_values, mean_marks
from evalcore.analysis.pair_votes import PairVotes, pair_votes
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import preferences, unbroken_start, win_rate
from evalcore.analysis.tuned_labels import without_tuned
from evalcore.records.base import Interval, Record
from evalcore.stats.correction import corrected_rate
from evalcore.stats.intervals import Estimate, Floats, paired_estimate, wilson

MIN_REVIEWS = 10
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
    def contradicts(self) -> bool:
        """Whether the automatic figure lies outside the interval of the corrected one."""
        if self.corrected_ci is None:
            return False
        return not self.corrected_ci[0] <= self.judge <= self.corrected_ci[1]

    @property
    def is_gap(self) -> bool:
        """Whether the figure is a difference from −1 to 1, and not a rate."""
        return self.kind == "gap in pass rate"


def by_place(votes: PairVotes, values: Floats) -> ValuesByPlace:
    """Key the values of a pairing's cases by their place in review, leaving out missing ones."""
    in_review_order = values[votes.index_by_place]
    places = np.flatnonzero(~np.isnan(in_review_order))
    return dict(zip(places.tolist(), in_review_order[places].tolist(), strict=True))


def corrected_win_rate(
    votes: PairVotes, people: PairedValues, judge: PairedValues
) -> Corrected | None:
    """Set people's win rate for B beside the judge's, or return None if either has too few votes.

    `people` are the values of the verdict on preference, so that the two can never differ. Like that
    verdict, both figures leave out identical answers. If the judge's values are scores, the higher
    score wins.
    """
    leanings = by_place(votes, np.where(judge.in_sample, np.sign(judge.gaps), np.nan))
    judged = {place: leanings[place] for place in votes.differing_places if place in leanings}
    judged = _one_for_each_question(votes, judged)
    preferred = preferences(people)
    if preferred.win_rate_b is None or min(people.used_cases, len(judged)) < MIN_REVIEWS:
        return None
    by_judge = paired_estimate(np.array(list(judged.values())), binary=True)
    if judge.rater and len(votes.differing_places) == len(votes.pairs) and judge.overall:
        by_judge = judge.overall  # This allows for a judge that could stop early.
    pairing = votes.pairing
    return Corrected(
        kind="win rate",
        model=pairing.name_b,
        between=(pairing.name_a, pairing.name_b),
        judge=win_rate(by_judge.value),
        judge_ci=(win_rate(by_judge.ci[0]), win_rate(by_judge.ci[1])) if by_judge.ci else None,
        corrected=preferred.win_rate_b,
        corrected_ci=preferred.ci,
        reviews=people.used_cases,
    )


def corrected_pass_rates(votes: PairVotes, passes: PairedValues) -> list[Corrected]:
    """Correct each run's pass rate and their gap, where enough single answers have been marked."""
    marks_a, marks_b = map(mean_marks, votes.sampled.marks)
    if not marks_a and not marks_b:
        return []
    model_a, model_b = votes.pairing.name_a, votes.pairing.name_b
    figures = [_corrected_pass_rate(votes, model_a, marks_a, passes.a.values)]
    if not votes.pairing.is_one_run:
        figures.append(_corrected_pass_rate(votes, model_b, marks_b, passes.b.values))
        figures.append(_corrected_pass_gap(votes, passes))
    return [figure for figure in figures if figure is not None]


def pass_rate_by_marks(pairing: Pairing) -> Corrected | None:
    """Correct the pass rate of an automatically graded run that is paired with itself."""
    figures = corrected_pass_rates(pair_votes(pairing), first_passes(pairing))
    return figures[0] if figures else None


def _corrected_pass_rate(
    votes: PairVotes, model: str, marks: ValuesByPlace, passes: Floats
) -> Corrected | None:
    untuned = _one_for_each_question(votes, by_place(votes, without_tuned(votes, passes)))
    reviewed = untuned.keys() & unbroken_start(range(len(votes.pairs)), marks)
    if len(reviewed) < MIN_REVIEWS:
        return None
    corrected = corrected_rate(
        np.array([marks[place] for place in reviewed]),
        np.array([untuned[place] for place in reviewed]),
        np.array([value for place, value in untuned.items() if place not in reviewed]),
    )
    graded = _one_for_each_question(votes, by_place(votes, passes))
    known = [marks[place] for place in graded.keys() - untuned.keys() if place in marks]
    corrected = _with_known_marks(corrected, known, len(graded))
    rate = fmean(graded.values())
    return Corrected(
        kind="pass rate",
        model=model,
        judge=rate,
        judge_ci=wilson(rate, len(graded)),
        corrected=corrected.value,
        corrected_ci=corrected.ci,
        reviews=len(reviewed),
    )


def _with_known_marks(of_rest: Estimate, known: list[float], cases: int) -> Estimate:
    """Extend a rate to all of so many cases, given people's marks on those that it left out."""
    shift = sum(mark - of_rest.value for mark in known) / cases
    if not shift or of_rest.ci is None:
        return of_rest
    low, high = of_rest.ci
    return Estimate(of_rest.value + shift, (max(0.0, low + shift), min(1.0, high + shift)))


def _corrected_pass_gap(votes: PairVotes, passes: PairedValues) -> Corrected | None:
    people = marked_values(votes, passes)
    if people.used_cases < MIN_REVIEWS or people.overall is None or passes.overall is None:
        return None
    pairing = votes.pairing
    return Corrected(
        kind="gap in pass rate",
        model=pairing.name_b,
        between=(pairing.name_a, pairing.name_b),
        judge=passes.overall.value,
        judge_ci=passes.overall.ci,
        corrected=people.overall.value,
        corrected_ci=people.overall.ci,
        reviews=people.used_cases,
    )


def _one_for_each_question(votes: PairVotes, values: ValuesByPlace) -> ValuesByPlace:
    """Keep the value at each question's first place. Its other copies would add no evidence."""
    if votes.pairing.questions is None:
        return values
    question_by_place = votes.pairing.questions[votes.index_by_place].tolist()
    first_places: dict[int, int] = {}
    for place in sorted(values):
        first_places.setdefault(question_by_place[place], place)
    return {place: values[place] for place in first_places.values()}
