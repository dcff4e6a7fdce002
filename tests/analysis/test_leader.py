"""The rule by which one of several models is certain to be the best."""

from benchmarks.leader_simulations import LEAD, reviews
from evalcore.analysis.leader import certain_leader, priorities
from evalcore.stats.intervals import Estimate


def gap(value, p_value):
    half_width = abs(value) * (0.5 if p_value <= 0.05 else 2)
    return Estimate(value, (value - half_width, value + half_width), p_value)


def test_a_leader_must_beat_each_other_model_at_the_corrected_level():
    gaps = {(0, 1): gap(0.4, 0.02), (0, 2): None, (1, 2): gap(-0.4, 0.04)}
    assert certain_leader(gaps, 3) is None
    assert certain_leader(gaps | {(1, 2): gap(-0.4, 0.02)}, 3) == 1


def test_two_models_get_the_ordinary_verdict():
    assert certain_leader({(0, 1): gap(-0.4, 0.049)}, 2) == 0
    assert certain_leader({(0, 1): gap(-0.4, 0.051)}, 2) is None


def test_a_circle_of_wins_has_no_leader():
    gaps = {(0, 1): gap(0.9, 0.001), (1, 2): gap(0.9, 0.001), (0, 2): gap(-0.9, 0.001)}
    assert certain_leader(gaps, 3) is None


def test_votes_go_first_to_the_models_that_can_still_lead():
    gaps = {(0, 1): gap(0.9, 0.001), (0, 2): gap(0.1, 0.5), (1, 2): None}
    ranks = priorities(gaps, 3)
    assert sorted(ranks, key=ranks.get) == [(1, 2), (0, 2), (0, 1)]


def test_looking_after_every_vote_seldom_finds_a_false_leader_and_finds_a_true_one():
    assert reviews([LEAD, LEAD, 0], 300, cases=50).false_leader <= 0.05
    assert reviews([2 * LEAD, 0, 0], 50, cases=50).right_leader >= 0.9
