"""A run may hold answers and no scores. It can be read and reviewed, but not compared."""

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.reports.formats import FORMATS
from tests.support.voting import review_queue, store_vote

ROWS = [{"id": str(n), "input": f"q{n}", "expected": "1", "a": "0", "b": "1"} for n in range(12)]


@pytest.fixture
def scored(workspace):
    report = evalcore.run(ROWS, outputs=["a", "b"], scorers=["exact"])
    return [workspace.runs.get(run.id) for run in report.runs]


@pytest.fixture
def unscored(workspace, scored):
    """Two more runs with the same answers, and no scorer."""
    report = evalcore.run(ROWS, outputs=["a", "b"], scorers=["none"])
    return [workspace.runs.get(run.id) for run in report.runs]


def test_the_summary_has_counts_and_no_rates(unscored):
    (run,) = evalcore.report(unscored[0].id).runs
    summary = run.summary
    assert (summary.unscored, summary.pass_rate, summary.pass_rate_ci) == (12, None, None)
    assert (summary.avg_score, summary.scorer_breakdown) == (None, {})


def test_reports_are_written_in_every_format(unscored, scored):
    for runs in (unscored[:1], unscored, [scored[0], unscored[1]]):
        report = evalcore.report(*(run.id for run in runs))
        assert report.comparison is None
        assert all(report.to_bytes(name) for name in FORMATS)
        assert len(report.to_dataframe()) == 12 * len(runs)
    assert evalcore.report("3", "4").render().count("Run 3 has no scores") == 1


def test_comparing_and_ranking_say_which_run_has_no_scores(workspace, unscored, scored):
    for a, b in (unscored, (scored[0], unscored[0]), (unscored[0], scored[1])):
        with pytest.raises(EvalcoreError, match="Run 3 has no scores"):
            evalcore.compare(a.id, b.id)
        with pytest.raises(EvalcoreError, match="Run 3 has no scores"):
            workspace.analysis.leaderboard([a, b])
    assert [point.run_id for point in workspace.analysis.trend("dataset")] == ["1", "2"]


def test_cases_can_be_browsed(workspace, unscored, scored):
    select = workspace.analysis.select
    for a, b in (unscored, (scored[0], unscored[1])):
        assert select(a, b) == select(a, b, "errors", order="worst first") == list(range(12))
        assert select(a, b, "regressions") == []
        (pair,) = workspace.analysis.pairs(a, b, select(a, b, search="q7"))
        assert (pair.case.id, pair.b[0].answer.output) == ("7", "1")


def test_people_can_review_them(workspace, unscored):
    for _ in range(12):
        task = review_queue(workspace, *unscored, "Ann").task
        store_vote(workspace, task.vote("a" if task.answers[0] == "1" else "b"))
    trust = workspace.reviews.trust(*unscored)
    assert (trust.people.wins_b, trust.with_judge, trust.corrected) == (12, (), ())
