"""Among many runs, votes are read in bulk. Each two must get the figures that they get alone."""

from itertools import combinations

import pytest

import evalcore
from benchmarks.answer_files import write_votes
from evalcore.analysis.matchups import votes_among
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import preference_values
from evalcore.analysis.rater_values import preferences
from evalcore.store.database import Database

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def arena(workspace, tmp_path, votes, models):
    file = write_votes(tmp_path / "arena.csv", votes, models)
    return [workspace.runs.get(run.id) for run in evalcore.run(file).runs]


def test_each_two_models_of_an_arena_get_their_own_figures(workspace, tmp_path):
    runs = arena(workspace, tmp_path, 150, 4)
    matchups = votes_among(workspace._store, runs)
    assert list(matchups) == list(combinations(range(4), 2))
    assert sum(votes.pairing.size for votes in matchups.values()) == 150
    for (a, b), votes in matchups.items():
        alone = preference_values(Pairing(workspace._store, runs[a], runs[b]))
        assert preferences(preference_values(votes.pairing)) == preferences(alone)


def test_the_queries_grow_with_the_models_and_not_with_their_pairs(
    workspace, tmp_path, monkeypatch
):
    runs = arena(workspace, tmp_path, 600, 12)
    queries, rows = [], Database.rows
    monkeypatch.setattr(Database, "rows", lambda *given: queries.append(given) or rows(*given))
    assert len(votes_among(workspace._store, runs)) == 66
    assert len(queries) < 66
