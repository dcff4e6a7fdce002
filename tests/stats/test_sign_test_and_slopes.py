"""The tests behind an explanation, against SciPy and against their promised error rates."""

import numpy as np
import pytest
from scipy.stats import binomtest, linregress

from evalcore.stats.sign_test import sign_test
from evalcore.stats.slopes import slope


@pytest.mark.parametrize("seed", range(10))
def test_the_sign_test_is_the_binomial_test_of_the_pairs_that_differ(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 40).astype(float)
    more, differing = int((differences > 0).sum()), int((differences != 0).sum())
    expected = binomtest(more, differing, alternative="greater").pvalue
    assert sign_test(differences) == pytest.approx(expected)
    copies = np.repeat(np.arange(40), 5)
    assert sign_test(differences[copies], copies) == pytest.approx(expected)


def test_a_slope_is_that_of_least_squares():
    rng = np.random.default_rng(0)
    predictor = rng.integers(-1, 2, 300).astype(float)
    outcome = np.clip(0.3 * predictor + rng.normal(0, 0.3, 300), -1, 1)
    estimate, expected = slope(outcome, predictor), linregress(predictor, outcome)
    assert estimate.value == pytest.approx(expected.slope)
    assert expected.stderr <= estimate.standard_error < 1.2 * expected.stderr


def test_a_predictor_that_hardly_varies_has_no_slope():
    outcome = np.linspace(-1, 1, 50)
    assert slope(outcome, (np.arange(50) < 3).astype(float)) is None
    predictor = (np.arange(50) % 2).astype(float)
    assert slope(outcome, predictor, [predictor]) is None


@pytest.mark.parametrize(("pairs", "share"), [(30, 0.4), (100, 0.1), (400, 0.5)])
def test_a_trait_that_only_follows_length_rarely_gets_a_slope(pairs, share):
    rng = np.random.default_rng(pairs)
    false_findings = 0
    for _ in range(400):
        length = rng.normal(size=pairs)
        trait = (rng.random(pairs) < share * (1 + np.sign(length) / 2)).astype(float)
        outcome = np.where(rng.random(pairs) < 0.6 + 0.2 * np.sign(length), 1.0, -1.0)
        estimate = slope(outcome, trait, [length, np.sign(length)])
        false_findings += bool(estimate and estimate.sign)
    assert false_findings <= 0.06 * 400
