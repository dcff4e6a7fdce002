"""The limit on calls to endpoints, and what estimates say of them."""

import asyncio
import warnings

import pytest
from aiohttp import web

import evalcore
from evalcore import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.reports.sentences.costs import estimate_text
from tests.support.service import run_on

QUESTIONS = [f"q{number}" for number in range(40)]


@pytest.fixture
def cases(tmp_path):
    file = tmp_path / "cases.csv"
    file.write_text("input,expected\n" + "".join(f"{each},{each}\n" for each in QUESTIONS))
    return file


def test_the_limit_holds_under_concurrency_and_a_resume_gets_a_new_one(workspace, service):
    run = run_on(workspace, service.endpoint(), QUESTIONS, budget_calls=23, concurrency=32)
    assert (run.status, len(service.seen), run.totals.results) == ("stopped", 23, 23)
    assert "limit of 23 calls" in run.reason

    def resumed(**limits):
        with warnings.catch_warnings(action="ignore"):
            evalcore.resume(run.id, workspace=workspace, **limits)
        return workspace.runs.get(run.id)

    assert resumed().status == "stopped"
    assert len(service.seen) == 23
    assert resumed(budget_calls=17).status == "completed"
    assert sorted(asked.body["query"] for asked in service.seen) == sorted(QUESTIONS)


def test_retries_count(workspace, service):
    service.answer = lambda asked: web.Response(status=503, headers={"Retry-After": "0"})
    run = run_on(workspace, service.endpoint(), ["one"], budget_calls=2)
    assert (run.status, len(service.seen)) == ("stopped", 2)


def test_an_endpoint_that_spends_the_dollars_is_not_told_of_a_token_cap(workspace, service):
    service.answer = lambda asked: {"reply": {"text": "a"}, "usd": 1}
    run = run_on(workspace, service.endpoint(cost="usd"), QUESTIONS, budget_usd=2)
    assert (run.status, len(service.seen)) == ("stopped", 2)
    assert "token cap" not in run.reason


def test_only_endpoints_are_counted_and_have_a_default(workspace, service, server):
    assert run_on(workspace, service.endpoint(), ["a"]).spec.calls.budget_calls == 10_000
    run = run_on(workspace, "compatible:m", ["a", "b"], base_url=server.url, budget_calls=0)
    assert run.status == "completed"


def test_calls_in_flight_can_be_capped(workspace, service):
    in_flight, most = set(), []

    async def answer(asked):
        in_flight.add(asked.text)
        most.append(len(in_flight))
        await asyncio.sleep(0.005)
        in_flight.remove(asked.text)
        return {"reply": {"text": "ok"}}

    service.answer = answer
    run_on(workspace, service.endpoint(), QUESTIONS, concurrency=2)
    assert max(most) <= 2


@pytest.mark.parametrize("paths", [{}, {"cost": "usd"}])
def test_an_estimate_is_never_cached_or_free(workspace, service, cases, paths):
    service.answer = lambda asked: {"reply": {"text": "a"}, "usd": 0.001}
    workspace.endpoints.save("bot", service.endpoint(**paths))
    evalcore.run(cases, models=["bot"], scorers=["exact"], workspace=workspace)

    def estimate(**options):
        plan = workspace.runs.plan(cases, RunOptions(models=["bot"], **options))
        return workspace.runs.estimate(plan)

    usual = estimate()
    assert (usual.endpoint_calls, usual.cached_calls, usual.cost_usd) == (40, 0, None)
    assert "stops at 10,000 calls to endpoints, retries included, which covers the 40" in (
        estimate_text(usual)
    )
    assert "fewer than the 40 planned" in estimate_text(estimate(budget_calls=39))
    assert not estimate(budget_calls=0).can_start


def test_a_suite_has_one_limit(workspace, service, cases, cli, tmp_path):
    workspace.endpoints.save("bot", service.endpoint())
    (tmp_path / "more.csv").write_text("input,expected\nx,x\ny,y\n")
    suite = tmp_path / "suite.yaml"
    suite.write_text("models: [bot]\ndatasets: [{dataset: more.csv}, {dataset: cases.csv}]\n")
    assert "covers the 42 planned" in cli("suite", suite, "--dry-run").out
    cli("suite", suite, "--budget-calls", "30")
    assert len(service.seen) == 30


def test_extending_and_running_again_ask_the_endpoint(workspace, service, cases, cli):
    workspace.endpoints.save("bot", service.endpoint())
    cli("run", cases, "--model", "bot", "--limit", "10", "--budget-calls", "10")
    cli("extend", "1", "--budget-calls", "30")
    assert (workspace.runs.get("1").status, len(service.seen)) == ("completed", 40)
    plan = workspace.runs.plan_again(["1"], budget_calls=None)
    assert plan.specs[0].calls.budget_calls == 10_000
    assert workspace.runs.estimate(plan).endpoint_calls == 40


def test_the_playground_refuses_an_endpoint(workspace, service, cases):
    workspace.endpoints.save("bot", service.endpoint())
    dataset = run_on(workspace, "bot", ["a"]).dataset
    with pytest.raises(EvalcoreError, match="the playground does not call"):
        workspace.playground.plan(dataset.ref, [{"model": "bot"}])
    assert len(service.seen) == 1
