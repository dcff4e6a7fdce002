"""Seeded simulations of a model's labels: how often a theme is confirmed, with and without cause."""

from dataclasses import replace

import numpy as np
import pytest

from evalcore.analysis.explanation.reasons.confirming import (
    Labelled,
    confirm_failure_kinds,
    confirm_reasons,
)
from evalcore.analysis.paired_values import PairedValues
from evalcore.records.themes import MAX_THEMES, AnswerLabels, ThemeSearch
from tests.support.themes import two_runs

CASES, SAMPLES = 100, 300


def labelled(shows, failed=None):
    """Labels from an array that says, for each case, run and theme, whether the answer has it."""
    search = ThemeSearch(
        uid="",
        run_ids=("1", "2")[: shows.shape[1]],
        model="",
        fingerprint="",
        searched=(),
        held_out=(),
        themes=tuple(f"theme {number}" for number in range(shows.shape[2])),
    )
    cases = [
        tuple(
            AnswerLabels(position=at, answer_key="", themes=dict.fromkeys(np.flatnonzero(has), ""))
            for has in answers
        )
        for at, answers in enumerate(shows)
    ]
    return Labelled(search, 1, cases, failed, np.full(shows.shape[:2], 50))


@pytest.fixture
def pairing(workspace):
    return workspace.analysis.pairings.of(*two_runs(workspace, CASES))


def test_chance_labels_are_rarely_confirmed_and_a_theme_in_a_quarter_of_answers_is(pairing):
    generator = np.random.default_rng(0)
    false_reasons = false_kinds = found = 0
    for _ in range(SAMPLES):
        shows = generator.random((CASES, 2, MAX_THEMES)) < generator.random(MAX_THEMES)
        false_reasons += bool(confirm_reasons(labelled(shows), pairing, None))
        false_kinds += bool(confirm_failure_kinds(labelled(shows[:, :1], np.arange(CASES) < 50)))
        shows[:, :, 0] = generator.random((CASES, 2)) < [0.01, 0.25]
        reasons = confirm_reasons(labelled(shows), pairing, None)
        found += "theme 0" in [reason.name for reason in reasons]
    assert max(false_reasons, false_kinds) <= SAMPLES * 0.05
    assert found >= SAMPLES * 0.95


def test_related_cases_count_as_one(pairing):
    shows = np.zeros((CASES, 2, 1), dtype=bool)
    shows[:40, 1] = True
    values = PairedValues.of_arrays(np.zeros(CASES), np.zeros(CASES), binary=True)
    assert confirm_reasons(labelled(shows), pairing, values)
    clustered = replace(values, clusters=np.arange(CASES) // 10)
    assert not confirm_reasons(labelled(shows), pairing, clustered)


def test_a_theme_goes_with_winning_where_the_answers_that_have_it_win(pairing):
    generator = np.random.default_rng(1)
    shows = generator.random((CASES, 2, 2)) < [[0.1, 0.1], [0.6, 0.6]]
    passes = shows[:, :, 0] | (generator.random((CASES, 2)) < 0.2)
    values = PairedValues.of_arrays(*passes.T.astype(float), binary=True)
    reasons = confirm_reasons(labelled(shows), pairing, values)
    goes_with = {reason.name: reason.association.goes_with for reason in reasons}
    assert goes_with == {"theme 0": "winning", "theme 1": None}
