"""A verdict from votes holds however often a reviewer looks, and whatever a judge's bias."""

import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.vote_simulations import JUDGES, like_gpt4, review
from evalcore.stats.assisted import assisted_wager
from evalcore.stats.betting import bets_needed, betting_estimate, first_certain_case
from evalcore.stats.questions import question_means

VOTE = st.sampled_from([-1.0, 0.0, 1.0, 1.0])
PEOPLE_AND_JUDGE = st.lists(st.tuples(VOTE, VOTE), min_size=2, max_size=120).map(np.array)


@pytest.mark.parametrize("judge", JUDGES)
def test_equal_models_seldom_have_a_winner(judge):
    reviews = review(0.5, 0.2, JUDGES[judge], pairs=80, samples=250)
    assert reviews.a_wins + reviews.b_wins <= 0.05


def test_a_win_rate_of_70_percent_is_settled_in_50_votes():
    reviews = review(0.7, 0.2, None, pairs=500, samples=400)
    assert (reviews.a_wins, reviews.b_wins) == (0, 1)
    assert reviews.median_votes <= 50


def votes_saved(judge, win_rate):
    alone = review(win_rate, 0, None, pairs=500, samples=300)
    helped = review(win_rate, 0, judge, pairs=500, samples=300)
    return 1 - helped.median_votes / alone.median_votes


@pytest.mark.parametrize("win_rate", [0.3, 0.65, 0.7])
def test_a_good_judge_saves_a_quarter_of_the_votes(win_rate):
    assert votes_saved(like_gpt4, win_rate) >= 0.25


@pytest.mark.reference
def test_the_simulated_judge_is_as_good_as_gpt4_and_no_better(reference):
    with (reference / "llmbar" / "mtbench_pairs.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    orders = ("gpt4_original_order", "gpt4_swapped_order")
    agreements = np.array([sum(row[order] == row["human"] for order in orders) - 1 for row in rows])
    simulated = like_gpt4(np.random.default_rng(0), np.ones(100_000))
    for outcome in (-1, 0, 1):
        assert (simulated == outcome).mean() == pytest.approx(
            (agreements == outcome).mean(), abs=0.01
        )


@given(PEOPLE_AND_JUDGE, st.data())
def test_a_helped_estimate_is_coherent_and_treats_both_sides_alike(votes, data):
    people, judge = votes[: data.draw(st.integers(1, len(votes))), 0], votes[:, 1]
    estimate = assisted_wager(people, judge).estimate()
    low, high = estimate.ci
    assert -1 <= low <= estimate.value <= high <= 1
    assert (estimate.sign != 0) == (estimate.p_value <= 0.05)
    mirrored = assisted_wager(-people, -judge).estimate()
    assert (mirrored.value, *mirrored.ci) == pytest.approx((-estimate.value, -high, -low), abs=1e-6)


def test_a_judge_that_always_says_the_same_moves_no_estimate():
    people = np.array([-1.0] * 30 + [1.0] * 10)
    assert assisted_wager(people, np.ones(500)).estimate().value == -0.5


@given(st.lists(st.tuples(VOTE, st.integers(0, 40)), min_size=1, max_size=90))
def test_the_first_certain_case_is_where_the_estimate_first_has_a_winner(cases):
    gaps, questions = (np.array(column) for column in zip(*cases, strict=True))

    def has_winner(n):
        return betting_estimate(question_means(gaps[:n], questions[:n])).sign != 0

    turn = first_certain_case(gaps, questions)
    if turn is None:
        assert not has_winner(len(gaps))
    else:
        assert has_winner(turn) and not has_winner(turn - 1)


@pytest.mark.parametrize("win_rate", [0.6, 0.65])
def test_the_forecast_of_votes_is_near_the_median_that_it_takes(win_rate):
    wins = round(40 * (win_rate - 0.1))
    so_far = np.array([1.0] * wins + [0.0] * 8 + [-1.0] * (32 - wins))
    forecast = 40 + bets_needed(betting_estimate(so_far), 40, so_far.mean())
    taken = review(win_rate, 0.2, None, pairs=1000, samples=150).median_votes
    assert forecast == pytest.approx(taken, rel=0.25)
