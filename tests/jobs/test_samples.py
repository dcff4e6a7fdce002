"""Running a seeded sample of a dataset."""

import pytest

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.options import RunOptions
from evalcore.records.sampling import sample_order
from tests.support.sampling import ROWS, SIZE, case_ids, run_live, run_recorded
from tests.support.server import error
from tests.support.tools import TICKETS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def carry_out(workspace, plan):
    (job,) = workspace.jobs.execute(workspace.runs.create(plan), functions=plan.functions)
    return [workspace.runs.get(run_id) for run_id in job.run_ids]


def test_the_sample_is_random_nested_and_the_same_everywhere(workspace, tmp_path):
    a, b = run_recorded(workspace, limit=10)
    drawn = case_ids(workspace, a)
    assert len(drawn) == 10 and drawn != {row["id"] for row in ROWS[:10]}
    assert case_ids(workspace, b) == drawn
    assert (a.status, a.cases, a.without_score) == ("completed", 10, 0)

    other = Workspace(tmp_path / "other")
    (function,) = run_recorded(other, ROWS[::-1], models=[str.strip], name="renamed", limit=10)
    assert case_ids(other, function) == drawn
    assert case_ids(workspace, run_recorded(workspace, limit=25)[0]) > drawn


def test_the_sample_is_the_start_of_the_order_of_review(workspace):
    a, b = run_recorded(workspace)
    reviewed = [pair.a for pair in workspace._store.votes.pairs(a, b)]
    assert workspace._store.datasets.sample_order(a.dataset) == reviewed
    assert sample_order(workspace.datasets.cases(a.dataset)) == reviewed


@pytest.mark.parametrize("limit", [SIZE, SIZE + 1])
def test_a_limit_that_holds_every_case_is_no_sample(workspace, limit):
    a, b = run_recorded(workspace, limit=limit)
    assert (a.cases, a.spec.limit) == (SIZE, None)
    assert "random" not in evalcore.compare(a.id, b.id).verdict


@pytest.mark.parametrize("limit", [0, -3, "many", 2.5, True])
def test_a_bad_limit_is_refused(workspace, cli, limit):
    with pytest.raises(EvalcoreError, match="limit"):
        evalcore.run(ROWS, limit=limit)
    ended = cli("run", TICKETS, "--limit", limit)
    assert ended.code == 2 and "--limit" in ended.err
    assert not workspace.runs.all()


def test_the_estimate_and_the_first_prompt_are_of_the_sample(workspace, server):
    options = {"judge": "compatible:j", "judge_sample": 4, "repeats": 2, "limit": 10}
    (run,) = run_live(workspace, server, **options)
    assert len(server.calls_to("m")) == 20
    asked = {seen.prompt for seen in server.calls_to("m")}
    judged = {seen.fenced("answer") for seen in server.calls_to("j")}
    assert len(judged) == 4 and judged < asked

    chosen = RunOptions(
        models=("compatible:m",), scorers=("exact",), base_url=server.url, **options
    )
    plan = workspace.runs.plan(run.dataset, chosen)
    estimate = workspace.runs.estimate(plan)
    assert (estimate.cases, estimate.calls, estimate.judge_calls) == (10, 28, 8)
    assert plan.first_prompts()[0].case_id in case_ids(workspace, run)


def test_a_judge_alone_covers_the_smaller_of_its_sample_and_the_limit(workspace, server):
    rows = [{"input": row["input"]} for row in ROWS]
    options = {"rows": rows, "scorers": [], "judge": "compatible:j"}
    for limit, judge_sample in [(5, 20), (20, 5)]:
        (run,) = run_live(workspace, server, limit=limit, judge_sample=judge_sample, **options)
        assert (run.status, run.cases, run.spec.limit, run.totals.passed) == ("completed", 5, 5, 5)


def test_resuming_stays_inside_the_sample(workspace, server):
    server.answer = lambda seen: error(400) if seen is server.seen[0] else seen.prompt
    report = evalcore.run(ROWS, models=["compatible:m"], base_url=server.url, limit=10)
    assert report.runs[0].summary.errors == 1
    assert evalcore.resume(*report.runs).complete
    assert len(server.seen) == 11


def test_scoring_again_and_running_again_keep_each_runs_sample(workspace):
    (small,) = run_recorded(workspace, outputs=["output_a"], limit=10)
    (whole,) = run_recorded(workspace, outputs=["output_b"])
    plan = workspace.runs.plan_rescore([small.id, whole.id], RunOptions(scorers=("exact",)))
    rescored, rescored_whole = carry_out(workspace, plan)
    (again,) = carry_out(workspace, workspace.runs.plan_again([small.id]))
    assert "not finished" not in str(plan.notes)
    assert case_ids(workspace, rescored) == case_ids(workspace, again) == case_ids(workspace, small)
    assert (rescored.status, rescored_whole.totals.results) == ("completed", SIZE)


def test_a_fixed_expected_answer_stays_in_the_sample(workspace, server):
    (run,) = run_live(workspace, server, limit=5)
    drawn = case_ids(workspace, run)
    workspace.datasets.fix_expected(run.dataset, min(drawn), "other")
    plan = workspace.runs.plan_on_latest_version([run.id])
    (new,) = carry_out(workspace, plan)
    assert not plan.notes
    assert case_ids(workspace, new) == drawn
    assert (new.status, new.totals.failed, len(server.seen)) == ("completed", 1, 5)

    assert evalcore.extend(new.id).complete
    assert len(server.seen) == SIZE


def test_a_sample_can_stop_early(workspace):
    rows = [{"input": str(n), "expected": n, "output_a": -1, "output_b": n} for n in range(200)]
    a, b = run_recorded(workspace, rows, limit=50, stop_early=True)
    comparison = evalcore.compare(a.id, b.id)
    assert (comparison.winner, comparison.dropped_cases) == ("b", 0)
    assert comparison.early_stop.cases_available == 50
    assert f"after {comparison.paired_cases} cases" in a.reason
    assert case_ids(workspace, a) < case_ids(workspace, run_recorded(workspace, rows, limit=50)[0])
    with pytest.raises(EvalcoreError, match="stopped early"):
        evalcore.extend(a.id)
