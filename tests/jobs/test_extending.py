"""Extending runs on a sample to more cases."""

import numpy as np
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.stats.extensions import after_extensions, needed_by_extending
from evalcore.stats.intervals import paired_estimate
from tests.support.correcting import correct
from tests.support.sampling import ROWS, SIZE, case_ids, run_live, run_recorded, stored
from tests.support.server import Server, error
from tests.support.tools import TICKETS
from tests.support.voting import open_rows, review, stored_runs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def estimated_calls(workspace, *run_ids, **options):
    return workspace.runs.estimate(workspace.runs.plan_extension(run_ids, **options)).calls


def test_only_the_new_cases_are_paid_for_with_the_cache_off(workspace, server):
    a, b = run_live(workspace, server, ("m", "n"), judge="compatible:j", judge_sample=15, limit=10)
    for limit, answers, verdicts in [(25, 30, 5), (None, 70, 0)]:
        server.seen.clear()
        estimate = estimated_calls(workspace, a.id, b.id, limit=limit)
        report = evalcore.extend(a.id, b.id, limit=limit)
        assert len(server.calls_to("m")) + len(server.calls_to("n")) == answers
        assert len({seen.prompt for seen in server.calls_to("j")}) == verdicts
        assert estimate == answers + 2 * verdicts
        assert report.complete and report.comparison.paired_cases == (limit or SIZE)
    assert [run.id for run in workspace.runs.all()] == [b.id, a.id]


def test_the_whole_gives_the_verdict_of_a_run_that_never_was_a_sample(workspace):
    a, b = run_recorded(workspace, limit=10)
    extended = evalcore.extend(a.id, b.id, limit=SIZE + 5).comparison
    direct = evalcore.run(ROWS).comparison
    assert (extended.verdict, extended.ci, extended.sample) == (direct.verdict, direct.ci, None)


def test_a_sample_that_has_grown_needs_stronger_evidence(workspace):
    a, b = run_recorded(workspace, limit=10)
    extended = evalcore.extend(a.id, b.id, limit=40).comparison
    direct = evalcore.run(ROWS, limit=40).comparison
    assert extended.difference == direct.difference
    assert extended.ci[0] < direct.ci[0] and extended.ci[1] > direct.ci[1]
    assert any("extended once" in note for note in extended.notes)


def test_extending_until_there_is_a_winner_finds_few_false_ones():
    random = np.random.default_rng(0)
    plain = allowed = 0
    for _ in range(1000):
        gaps = random.choice([-1.0, 0.0, 1.0], 1000, p=[0.15, 0.7, 0.15])
        looks = [paired_estimate(gaps[:size], binary=True) for size in range(100, 1001, 100)]
        strict = [after_extensions(look, turn) for turn, look in enumerate(looks)]
        assert all((look.p_value < 0.05) == bool(look.sign) for look in strict)
        plain += any(look.sign for look in looks)
        allowed += any(look.sign for look in strict)
    assert plain > 150 and allowed < 60


def test_corrections_and_tags_stay(workspace):
    a, _ = run_recorded(workspace, limit=10)
    case_id = min(row["id"] for row in ROWS[1::3] if row["id"] in case_ids(workspace, a))
    correct(workspace, a.id, case_id, passed=False, reason="Lucky.", author="Ann")
    workspace.tags.add("odd", a, [case_id])
    (a,) = stored(workspace, evalcore.extend(a.id))
    assert (a.totals.corrected, a.totals.passed) == (1, 39)
    assert [tag.case_id for tag in workspace.tags.find([a])] == [case_id]


def test_votes_on_the_sample_still_count(workspace):
    a, b = stored_runs(workspace, open_rows(80), limit=20)
    review(workspace, a, b, "Ann", 20)
    before = evalcore.compare(a.id, b.id)
    after = evalcore.extend(a.id, b.id).comparison
    assert before.paired_cases == after.paired_cases == 20
    assert before.ci == after.ci


def test_a_budget_stops_an_extension_and_resuming_finishes_it(workspace, server):
    (run,) = run_live(workspace, server, limit=10, max_tokens=5, concurrency=1)
    extension = workspace.runs.plan_extension([run.id], budget_usd=0.0003)
    assert workspace.runs.estimate(extension).budget.usd == 0.0003
    report = evalcore.extend(run.id, budget_usd=0.0003)
    assert not report.complete and 10 < len(server.seen) <= 30
    same_size, _ = run_recorded(workspace, limit=len(server.seen))
    assert case_ids(workspace, run) == case_ids(workspace, same_size)
    assert evalcore.resume(run.id, budget_usd=1).complete
    assert len(server.seen) == SIZE


@pytest.mark.parametrize("limit", [None, 50])
def test_extending_again_goes_on_where_a_budget_stopped_it(workspace, server, limit):
    (run,) = run_live(workspace, server, limit=10, max_tokens=5, concurrency=1)
    assert not evalcore.extend(run.id, limit=limit, budget_usd=0.0003).complete
    left = (limit or SIZE) - len(server.seen)
    smaller = workspace.runs.plan_extension([run.id], limit=40)
    assert not smaller.runs and "is not finished" in smaller.notes[0]
    assert estimated_calls(workspace, run.id, limit=limit, budget_usd=1) == left
    assert evalcore.extend(run.id, limit=limit, budget_usd=1).complete
    assert len(server.seen) == (limit or SIZE)
    assert workspace.runs.get(run.id).spec.earlier_limits == (10,)


@pytest.mark.parametrize("status", [400, 401])
def test_a_failing_server_loses_nothing_and_extending_again_finishes(
    workspace, server, cli, status
):
    (run,) = run_live(workspace, server, limit=10, concurrency=1)
    working, server.answer = server.answer, lambda seen: error(status)
    assert cli("extend", run.id).code != 0
    assert workspace.runs.get(run.id).totals.passed == 10
    server.answer = working
    server.seen.clear()
    assert cli("extend", run.id).code == 0
    assert (len(server.seen), workspace.runs.get(run.id).totals.passed) == (SIZE - 10, SIZE)


def test_a_server_that_is_gone_leaves_the_sample_as_it_is(workspace):
    server = Server()
    (run,) = run_live(workspace, server, limit=10)
    server.close()
    with pytest.raises(EvalcoreError, match=str(server.port)):
        evalcore.extend(run.id)
    assert workspace.runs.get(run.id) == run


def test_a_budget_too_small_for_one_call_leaves_the_sample_as_it_is(workspace, server):
    (run,) = run_live(workspace, server, limit=10)
    with pytest.raises(EvalcoreError, match="raise the budget"):
        evalcore.extend(run.id, budget_usd=0.001)
    assert workspace.runs.get(run.id) == run


def test_the_cases_needed_allow_for_the_stricter_test_unless_the_whole_will_do():
    assert needed_by_extending(160, extension=1, whole=10_000) == pytest.approx(272, abs=10)
    assert needed_by_extending(160, extension=1, whole=200) == 200
    assert needed_by_extending(160, extension=1, whole=100) == 160


def test_a_run_that_was_scored_again_takes_its_source_along(workspace, server):
    (source,) = run_live(workspace, server, limit=10)
    options = RunOptions(judge="compatible:j", scorers=("exact",), base_url=server.url)
    job = workspace.runs.create(workspace.runs.plan_rescore([source.id], options))
    workspace.jobs.execute(job)
    server.seen.clear()
    assert estimated_calls(workspace, "2") == 100
    assert evalcore.extend("2").complete
    assert (len(server.seen), workspace.runs.get(source.id).totals.results) == (100, SIZE)


def test_runs_that_may_stop_early_grow_together_and_keep_their_bets(workspace):
    rows = [{"input": str(n % 150), "expected": n % 150, "output_a": -1} for n in range(200)]
    rows = [row | {"output_b": row["expected"]} for row in rows]
    a, b = run_recorded(workspace, rows, limit=4, stop_early=True)
    first = case_ids(workspace, a)
    assert not evalcore.compare(a.id, b.id).early_stop.stopped
    (a,) = stored(workspace, evalcore.extend(a.id))
    comparison = evalcore.compare(a.id, b.id)
    assert (comparison.winner, comparison.dropped_cases) == ("b", 0)
    assert f"after {comparison.paired_cases} cases" in a.reason
    assert first < case_ids(workspace, a)


def test_a_function_must_be_given_again_and_nothing_changes_without_it(workspace):
    (run,) = run_recorded(workspace, models=[str.strip], limit=10)
    with pytest.raises(EvalcoreError, match="Python function"):
        evalcore.extend(run.id)
    assert workspace.runs.get(run.id) == run
    assert evalcore.extend(run.id, functions=[str.strip]).runs[0].summary.passed == SIZE


def test_one_plan_cannot_be_started_twice(workspace):
    a, b = run_recorded(workspace, limit=10)
    extension = workspace.runs.plan_extension([a.id, b.id], limit=20)
    workspace.jobs.execute(*workspace.runs.extend(extension))
    with pytest.raises(EvalcoreError, match="has changed"):
        workspace.runs.extend(extension)


def test_the_command_extends_and_is_harmless_the_second_time(cli):
    first = cli("run", TICKETS, "--scorer", "numeric", "--limit", 4)
    assert first.code == 0 and "evalcore extend 1 2" in first.err
    assert cli("extend", 1, 2, "--dry-run", "--format", "json").json["estimate"]["calls"] == 0
    assert "a random 6 of" in cli("extend", 1, 2, "--limit", 6).out
    whole, again = cli("extend", 1, 2), cli("extend", 1, 2)
    assert (whole.code, again.code) == (0, 0)
    assert "random" not in whole.out and whole.out == again.out
    assert "Run 1 already has" in again.err
