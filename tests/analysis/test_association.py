"""Which traits go with winning, when several of them come together."""

import numpy as np
import pytest

from evalcore.analysis.explanation.association import associations


def goes_with(gaps, differences, lengths, **roles):
    found = associations(gaps, differences, lengths, None, **roles)
    return tuple(association and association.goes_with for association in found)


@pytest.mark.parametrize("pass_rate", [0.45, 0.8])
def test_short_refusals_that_fail_do_not_make_length_a_winner(pass_rate):
    right = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        refuses = rng.random(500) < 0.2
        a, b = (rng.random((2, 500)) < pass_rate).astype(float)
        b[refuses] = 0
        lengths = np.where(refuses, -3, 0) + rng.normal(0, 0.5, 500)
        says_you = np.where(refuses, 0, rng.random(500) < 0.7) - (rng.random(500) < 0.7) * 1.0
        found = goes_with(
            b - a, [lengths, says_you, refuses * 1.0], lengths, length_trait=0, defects=[2]
        )
        right += found == (None, None, "losing")
    assert right >= 90


@pytest.mark.parametrize("is_a_trait", [True, False])
def test_a_taste_for_length_does_not_make_bold_a_winner(is_a_trait):
    right = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        lengths = rng.normal(0.3, 0.6, 400)
        bold = (rng.random(400) < np.where(lengths > 0, 0.7, 0.2)) * 1.0
        gaps = np.where(rng.random(400) < 1 / (1 + np.exp(-2 * lengths)), 1.0, -1.0)
        if is_a_trait:
            right += goes_with(gaps, [bold, lengths], lengths, length_trait=1) == (None, "winning")
        else:
            right += goes_with(gaps, [bold], lengths) == (None,)
    assert right >= 93


def test_traits_that_have_nothing_to_do_with_the_result_rarely_go_with_it():
    false_findings = 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        differences = list(rng.integers(-1, 2, (8, 120)).astype(float))
        gaps = rng.choice([-1.0, 0.0, 1.0], 120, p=[0.2, 0.3, 0.5])
        false_findings += any(goes_with(gaps, differences, rng.normal(size=120)))
    assert false_findings <= 10


def test_a_phrase_that_makes_an_answer_both_longer_and_better_goes_with_winning():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        in_a, in_b = rng.random(200) < 0.05, rng.random(200) < 0.5
        example = in_b * 1.0 - in_a
        lengths = 0.7 + 0.3 * in_b - 0.6 * in_a
        gaps = np.clip(0.4 * example + rng.normal(0, 0.15, 200), -1, 1)
        other_closing = ~in_b * 1.0
        found = goes_with(gaps, [other_closing, example, lengths], lengths, length_trait=2)
        assert found[1:] == ("winning", None)
        assert found[0] != "winning"
