"""Trends of the win rate against the pinned baseline."""

import pytest

from evalcore.analysis import matchups
from evalcore.analysis.pairing import Pairing
from tests.support.qualities import cast, links, stored_runs


@pytest.fixture
def runs(workspace):
    return stored_runs(
        workspace,
        40,
        base=lambda n: 3,
        same=lambda n: 2 + n % 3,
        worse=lambda n: 1 if n % 8 else 4,
        unseen=lambda n: 9,
    )


def test_each_point_is_compares_win_rate_by_one_rater(workspace, runs):
    base, same, worse, _ = runs
    assert workspace.analysis.trend("dataset") == []
    workspace.runs.pin(base.id)
    cast(workspace, base, same, "gpt", by_judge=True)
    cast(workspace, worse, base, "gpt", by_judge=True)
    cast(workspace, base, same, "Ann", stop=12)
    assert workspace.analysis.trend_raters("dataset") == ["gpt", "people", "Ann"]
    points = workspace.analysis.trend("dataset")
    assert [(each.run_id, each.rater, each.drop) for each in points] == [
        ("1", "gpt", False),
        ("2", "gpt", False),
        ("3", "gpt", True),
    ]
    assert (points[0].value, points[2].value) == (0.5, 0.125)
    for point in [*points[1:], *workspace.analysis.trend("dataset", rater="people")[1:]]:
        run = workspace.runs.get(point.run_id)
        compared = workspace.analysis.compare(base, run, rater=point.rater)
        assert (point.value, point.ci) == (compared.win_rate_b, compared.win_rate_ci)
    assert (point.rater, point.pairs) == ("people", 12)


def test_only_runs_with_votes_are_paired_with_the_baseline(workspace, runs, monkeypatch):
    workspace.runs.pin("1")
    cast(workspace, runs[0], runs[2], "gpt", by_judge=True)
    cast(workspace, runs[1], runs[3], "gpt", by_judge=True)
    paired = []

    def pair(store, a, b, *rest):
        paired.append(b.id)
        return Pairing(store, a, b, *rest)

    monkeypatch.setattr(matchups, "Pairing", pair)
    workspace.analysis.trend("dataset")
    assert paired == ["3"]


def test_the_page_asks_for_a_baseline_and_then_for_votes(app, workspace, runs):
    app.open("trends")
    assert "No baseline is pinned for this dataset." in app.text
    app.click("Pin as the baseline")
    assert "No run has votes against the baseline (run 1) yet." in app.text
    assert "Ask a judge" in links(app)
    cast(workspace, runs[0], runs[2], "gpt", by_judge=True)
    app.run()
    assert (
        "By the votes of gpt, the baseline (run 1) is clearly preferred to 1 of 1 later run, most "
        "recently worse in run 3, which has a win rate of 12.5%"
    ) in app.text
    assert "That leaves out runs 2, 4, with no such votes." in app.text
    assert [line for line in app.lines if line.endswith(("run 2", "run 4"))] == [
        "unseen, run 4",
        "same, run 2",
    ]
