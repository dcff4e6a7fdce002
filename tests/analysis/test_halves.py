"""The split of two runs' pairs into a half to search and a half to confirm on."""

import numpy as np
import pytest

from evalcore.analysis.explanation import halves as halves_module
from evalcore.analysis.explanation.halves import split_in_halves
from tests.support.voting import open_rows, stored_runs


def halves_of(workspace, a, b):
    return split_in_halves(workspace.analysis.pairings.of(a, b))


def test_the_halves_share_no_case_and_do_not_depend_on_the_sides(workspace):
    a, b = stored_runs(workspace, open_rows(41))
    halves, turned = halves_of(workspace, a, b), halves_of(workspace, b, a)
    assert sorted([*halves.searched, *halves.held_out]) == list(range(41))
    assert len(halves.held_out) == 20
    assert list(halves.held_out) == list(turned.held_out) != sorted(halves.held_out)
    pairs = halves.read(halves.held_out)
    assert [int(text.split()[2]) for text in pairs.b] == list(pairs.indexes)
    assert all(text.startswith("old") for text in pairs.a)


def test_a_repeated_question_is_read_once(workspace):
    rows = [row | {"input": f"Question {n % 8}"} for n, row in enumerate(open_rows(40))]
    with pytest.warns(UserWarning, match="Same input"):
        halves = halves_of(workspace, *stored_runs(workspace, rows))
    assert sorted([*halves.searched % 8, *halves.held_out % 8]) == list(range(8))
    assert (len(halves.held_out), halves.copies) == (4, 32)


def test_related_cases_stay_together(workspace):
    pairing = workspace.analysis.pairings.of(*stored_runs(workspace, open_rows(40)))
    halves = split_in_halves(pairing, np.arange(40) % 8)
    assert len(halves.held_out) == 20
    assert set(halves.held_out % 8).isdisjoint(halves.searched % 8)


def test_long_answers_make_the_sample_smaller(workspace, monkeypatch):
    halves = halves_of(workspace, *stored_runs(workspace, open_rows(40)))
    assert len(halves.start_of(halves.held_out)) == 20
    monkeypatch.setattr(halves_module, "MAX_CHARS", 10)
    monkeypatch.setattr(halves_module, "MIN_PAIRS", 12)
    assert list(halves.start_of(halves.held_out)) == list(halves.held_out[:6])
