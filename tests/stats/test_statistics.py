"""The statistics, held to known values, to their properties, and to seeded simulations.

Coverage is held to 95% with no allowance. It is computed exactly for passes and fails. Elsewhere it
is measured on the seeded samples behind the tables of docs/statistics.md.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks import simulations
from evalcore.stats.agreement import cohen_kappa
from evalcore.stats.betting import Bettor, betting_estimate, stopping_point
from evalcore.stats.intervals import cases_needed, holm, paired_estimate, sums_of, wilson
from evalcore.stats.ratings import bradley_terry, length_adjusted

DIFFERENCES = st.lists(
    st.sampled_from([-1.0, -0.3, 0.0, 0.5, 1.0, 1.0]), min_size=2, max_size=80
).map(np.array)


def differences(wins, losses, n):
    return np.array([1.0] * wins + [-1.0] * losses + [0.0] * (n - wins - losses))


def test_check_values():
    found = paired_estimate(differences(16, 11, 100), binary=True)
    assert (found.value, *found.ci) == pytest.approx((0.05, -0.0558, 0.1538), abs=5e-5)
    assert paired_estimate(np.zeros(30), binary=True).ci == pytest.approx((-0.092, 0.092), abs=5e-4)
    assert paired_estimate(np.ones(1), binary=True).ci is None
    assert holm([0.01, 0.04, 0.03]) == pytest.approx([0.03, 0.06, 0.06])
    assert cases_needed(sums_of(differences(1375, 1375, 10_000)), 0.05) == 860


@given(st.integers(1, 500).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_wilson_is_scipys(counts):
    k, n = counts
    assert wilson(k / n, n) == pytest.approx(
        tuple(binomtest(k, n).proportion_ci(method="wilson")), abs=1e-9
    )


@given(
    DIFFERENCES,
    st.sampled_from(
        [
            lambda d: paired_estimate(d, binary=True),
            lambda d: paired_estimate(d, binary=False),
            betting_estimate,
        ]
    ),
)
def test_intervals_mirror_and_agree_with_their_p_value(d, method):
    found, mirror = method(d), method(-d)
    assert -1 <= found.ci[0] < found.ci[1] <= 1
    assert found.ci == pytest.approx((-mirror.ci[1], -mirror.ci[0]), abs=1e-6)
    assert bool(found.sign) == (found.p_value < 0.05)


@given(DIFFERENCES)
def test_the_runner_and_the_verdict_stop_at_the_same_case(d):
    bettor = Bettor()
    assert next((n for n, x in enumerate(d, 1) if bettor.certain_after(x)), None) == stopping_point(
        d
    )


@pytest.mark.parametrize("scenario", simulations.PASS_OR_FAIL)
@pytest.mark.parametrize("n", simulations.SIZES)
def test_pass_or_fail_intervals_cover_95_percent_exactly(scenario, n):
    assert simulations.exact_coverage(simulations.PASS_OR_FAIL[scenario], n) >= 0.95


@pytest.mark.parametrize("scenario", simulations.GRADED)
@pytest.mark.parametrize("n", simulations.SIZES)
def test_graded_intervals_cover_95_percent(scenario, n):
    assert simulations.coverage(simulations.GRADED[scenario], n, 10_000) >= 0.95


def test_exact_coverage_is_what_sampling_finds():
    scenario = simulations.PASS_OR_FAIL["75% against 70%"]
    sampled = simulations.coverage(scenario, 100, 10_000)
    assert simulations.exact_coverage(scenario, 100) == pytest.approx(sampled, abs=0.006)


def test_the_lowest_coverage_at_any_size_is_the_documented_one():
    """Counts are whole numbers, so coverage wavers around 95% from one size to the next."""
    lowest, n = simulations.lowest_exact_coverage(simulations.PASS_OR_FAIL["100% against 97%"])
    assert (round(lowest, 3), n) == (0.933, 338)


def test_clustered_intervals_cover_where_plain_ones_do_not():
    assert simulations.clustered_coverage(20, 4000, clustered=True) >= 0.95
    assert simulations.clustered_coverage(20, 1000, clustered=False) < 0.85


def test_early_stopping_names_few_false_winners_and_stops_soon_on_a_real_gap():
    none, real = simulations.early_stopping(0, 1000), simulations.early_stopping(0.1, 300)
    assert none.a_wins + none.b_wins <= 0.05
    assert real.cases_used <= 0.15 and real.b_wins > 0.99 and real.covered >= 0.95


@pytest.mark.parametrize("copies", [1, 2, 5, 10])
def test_copies_of_a_question_make_no_more_false_winners(copies):
    assert simulations.false_winners(np.full(50, copies), 2000) <= 0.05


def test_one_question_that_is_pasted_many_times_makes_no_more_false_winners():
    assert simulations.false_winners(np.array([200] + [1] * 49), 2000) <= 0.05


@given(st.lists(st.sampled_from([-1.0, 0.0, 0.5, 1.0]), min_size=2, max_size=40), st.integers(2, 9))
def test_equal_copies_give_the_interval_of_one_copy(gaps, copies):
    once = paired_estimate(np.array(gaps), binary=True)
    questions = np.repeat(np.arange(len(gaps)), copies)
    copied = paired_estimate(np.repeat(gaps, copies), binary=True, questions=questions)
    assert (copied.value, *copied.ci) == pytest.approx((once.value, *once.ci))


@pytest.mark.parametrize("gap", [0, 0.2, 0.5])
def test_a_slice_is_seldom_named_when_the_gap_is_the_same_everywhere(gap):
    assert simulations.named_slices(gap, 500) <= 0.05


def test_few_false_slices():
    assert simulations.false_slices(1000) <= 0.05


@pytest.mark.parametrize("reviews", [30, 100])
def test_the_corrected_interval_covers_where_a_biased_judges_does_not(reviews):
    found = simulations.correction(reviews, 1000)
    assert min(found.corrected_rate, found.corrected_gap) >= 0.95
    assert max(found.judge_rate, found.judge_gap) < 0.05


def test_kappa():
    kappa, (low, high) = cohen_kappa(np.array([[20, 5], [10, 15]]))
    assert low < kappa == pytest.approx(0.4) and high > 0.4
    assert cohen_kappa(np.array([[9, 0], [0, 0]])) == (None, None)


def test_ratings():
    won = np.array([1.0] * 750 + [0.0] * 250)
    a, b = bradley_terry(np.zeros(1000, int), np.ones(1000, int), won, np.arange(1000))
    assert b.rating - a.rating == pytest.approx(400 * np.log10(3), abs=0.1)
    assert (a.ranks, b.ranks) == ((2, 2), (1, 1))
    assert np.isfinite(
        bradley_terry(np.array([0]), np.array([1]), np.ones(1), np.array([0]))[1].rating
    )
    assert bradley_terry(np.array([0, 2]), np.array([1, 3]), np.ones(2), np.arange(2)) is None


def test_few_or_one_sided_votes_leave_a_rating_open():
    def rated(wins):
        return bradley_terry(
            np.zeros(wins, int), np.ones(wins, int), np.ones(wins), np.arange(wins)
        )

    assert [each.ranks for each in rated(3)] == [(1, 2), (1, 2)]
    best = rated(15)[1]
    assert best.ranks == (1, 1) and 1000 < best.ci[0] < 1200 < best.rating <= best.ci[1]


def test_a_preference_for_length_alone_is_adjusted_away():
    random = np.random.default_rng(0)
    gap = random.normal(80, 100, 4000)
    won = (random.random(4000) < 1 / (1 + np.exp(-2 * np.tanh(gap / 100)))).astype(float)
    assert won.mean() > 0.65
    assert length_adjusted(won, gap, len(won)).value == pytest.approx(0.5, abs=0.03)
    assert length_adjusted(won, np.abs(gap) + 1, len(won)) is None


@pytest.mark.parametrize("pairs", [40, 200])
def test_the_interval_at_equal_length_holds_the_truth(pairs):
    random = np.random.default_rng(pairs)
    covered = []
    for _ in range(400):
        gap = random.normal(200, 400, pairs)
        won = random.random(pairs) < 1 / (1 + np.exp(-0.4 - 2 * np.tanh(gap / 400)))
        if estimate := length_adjusted(won.astype(float), gap, pairs):
            covered.append(estimate.ci[0] <= 1 / (1 + np.exp(-0.4)) <= estimate.ci[1])
    assert np.mean(covered) >= 0.93
