"""Holding a verdict of the automatic grading against people's blind reviews.

Reviews contradict it in one of two ways. They name a winner that it does not. Or they fail to name
its winner, and also show that it favours that model. A few reviews that merely leave the question
open contradict nothing. Every test here is valid however often a reviewer looks.

Corrections of scores are no random sample, so each estimate here reads the original scores.
"""

from dataclasses import replace

import numpy as np

from evalcore.analysis.comparison_records import ReviewCheck, ReviewOutcome
from evalcore.analysis.corrected_estimates import MIN_REVIEWS
from evalcore.analysis.graded_values import graded_values
from evalcore.analysis.marked_values import marked_values
from evalcore.analysis.metrics import OVERALL_METRICS, PASS_RATE, default_metric, resolve_metric
from evalcore.analysis.pair_votes import PairVotes
from evalcore.analysis.paired_values import CaseValues, PairedValues, winner_of
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import people_values
from evalcore.analysis.rater_results import rater_result
from evalcore.analysis.score_values import metric_values, score_values
from evalcore.analysis.tuned_labels import without_tuned
from evalcore.records.results import JUDGE
from evalcore.stats.excess import has_shown_excess
from evalcore.stats.intervals import Floats, Ints
from evalcore.stats.questions import coarsest, question_means

EXPECTED_SHARE_OF_LEAD = 0.75
"""People slip and call near misses ties, so their choices show only part of a lead that is real."""


def review_check(votes: PairVotes, grading: PairedValues) -> ReviewCheck | None:
    """Return what people's reviews say of the verdict on `grading`, if there are enough of them.

    The kind of review that comes nearest to the metric is heard first: marks for a pass rate, and
    grades or choices for a score. The next is heard only if that leaves the question open.
    """
    if grading.rater or not (votes.people or any(votes.marks)):
        return None
    if grading.overall is None or grading.overall.ci is None:
        return None
    if votes.pairing.is_one_run or not _judges_whole_answers(votes.pairing, grading.name):
        return None
    ways = [_check_by_grades, _check_by_choices, _check_by_marks]
    if grading.name == PASS_RATE:
        ways = [_check_by_marks, _check_by_choices]
    first_open = None
    for way in ways:
        check = way(votes, grading)
        if check and check.outcome != "open":
            return check
        first_open = first_open or check
    return first_open


def _judges_whole_answers(pairing: Pairing, metric: str) -> bool:
    """Return False for one aspect among several, such as speed, about which people were not asked."""
    if metric in (*OVERALL_METRICS, JUDGE, default_metric([pairing.a, pairing.b])):
        return True
    return list(pairing.a.spec.scoring.deciding) == [metric]


def _check_by_marks(votes: PairVotes, grading: PairedValues) -> ReviewCheck | None:
    if not all(votes.sampled.marks):
        return None
    passes = _passes_behind(votes.pairing.uncorrected, grading)
    people = replace(marked_values(votes, passes), clusters=grading.clusters)
    if people.used_cases < MIN_REVIEWS:
        return None
    pass_gaps = without_tuned(votes, passes.gaps)
    outcome = outcome_of_marks(people, grading, pass_gaps, votes.index_by_place)
    return _record(outcome, people, grading)


def _passes_behind(pairing: Pairing, grading: PairedValues) -> PairedValues:
    """Return whether each first answer passes, by the scorers that a metric is made from."""
    metric, mismatch = resolve_metric(pairing.a, pairing.b, grading.name)
    in_a, in_b = replace(metric.a, graded=False), replace(metric.b, graded=False)
    return metric_values(pairing, replace(metric, a=in_a, b=in_b).on_first_repeat(), mismatch)


def _check_by_choices(votes: PairVotes, grading: PairedValues) -> ReviewCheck | None:
    people = people_values(votes)
    if people is None or people.used_cases < MIN_REVIEWS:
        return None
    people = replace(people, clusters=grading.clusters)
    # A file's choices on only some rows are no random sample, so the other rows must not matter.
    if people.could_be_overturned():
        return None
    outcome = outcome_of_choices(people, grading, _score_gaps(votes, grading), votes.index_by_place)
    check = _record(outcome, people, grading)
    return check.replace(basis="choices", preference=rater_result(votes, people))


def _check_by_grades(votes: PairVotes, grading: PairedValues) -> ReviewCheck | None:
    people = graded_values(votes)
    if people is None or people.used_cases < MIN_REVIEWS:
        return None
    people = replace(people, clusters=grading.clusters)
    outcome = outcome_of_choices(people, grading, _score_gaps(votes, grading), votes.index_by_place)
    return _record(outcome, people, grading).replace(basis="grades")


def _score_gaps(votes: PairVotes, grading: PairedValues) -> Floats:
    """Return the gap between each case's first answers, unless its labels tuned the rubric."""
    first_answers = score_values(votes.pairing.uncorrected, grading.name, first_repeat=True)
    return without_tuned(votes, first_answers.gaps)


def outcome_of_marks(
    people: PairedValues, grading: PairedValues, pass_gaps: Floats, order: Ints
) -> ReviewOutcome:
    """Hold a verdict against people's marks.

    `pass_gaps` has the grading's pass of B less its pass of A for each case, and `order` has the
    indexes of the cases in the order of review.
    """
    # A case counts as one error of the grading, even if it got both of the answers wrong.
    errors = np.clip(pass_gaps - people.gaps, -1, 1)

    def grading_favours(side: int) -> bool:
        return _has_positive_mean(side * errors, people, order)

    claimed, found = _sign(grading), _sign(people)
    is_same_measure = grading.name == PASS_RATE
    if found and found == claimed:
        if is_same_measure and grading_favours(claimed) and _falls_short(people, grading):
            return "overstated"
        return "confirmed"
    # One model can rightly have the better mean score while the other passes more often.
    if found and (is_same_measure or grading_favours(-found)):
        return "contradicted"
    if claimed and grading_favours(claimed):
        return "contradicted"
    return "open"


def outcome_of_choices(
    people: PairedValues, grading: PairedValues, score_gaps: Floats, order: Ints
) -> ReviewOutcome:
    """Hold a verdict against people's choices or grades, which should favour the higher score."""
    claimed, found = _sign(grading), _sign(people)
    if found:
        return "confirmed" if found == claimed else "contradicted"
    expected = EXPECTED_SHARE_OF_LEAD * np.sign(score_gaps)
    shortfalls = claimed * (expected - np.sign(people.gaps)) / (1 + EXPECTED_SHARE_OF_LEAD)
    if claimed and _has_positive_mean(shortfalls, people, order):
        return "contradicted"
    return "open"


def _sign(values: PairedValues) -> int:
    return values.overall.sign if values.overall else 0


def _falls_short(people: PairedValues, grading: PairedValues) -> bool:
    """Return whether people's whole interval lies nearer to zero than the grading's gap."""
    if people.overall is None or people.overall.ci is None or grading.overall is None:
        return False
    return max(map(abs, people.overall.ci)) < abs(grading.overall.value)


def _has_positive_mean(values: Floats, people: PairedValues, order: Ints) -> bool:
    """Test values from −1 to 1, over the cases that people reviewed."""
    cases = people.used & ~np.isnan(values)
    if not cases.any():
        return False
    if not people.could_stop_early:
        as_gaps = replace(people, a=CaseValues.of(np.zeros(len(values))), b=CaseValues.of(values))
        return replace(as_gaps, tuning=None).estimate(cases).sign > 0
    reviewed = order[cases[order]]
    groups = coarsest(people.questions, people.clusters)
    return has_shown_excess(
        question_means(values[reviewed], None if groups is None else groups[reviewed])
    )


def _record(outcome: ReviewOutcome, people: PairedValues, grading: PairedValues) -> ReviewCheck:
    assert people.overall
    return ReviewCheck(
        outcome=outcome,
        basis="marks",
        cases=people.used_cases,
        winner=winner_of(people.overall),
        difference=people.overall.value,
        ci=people.overall.ci,
        grading_winner=winner_of(grading.overall),
    )
