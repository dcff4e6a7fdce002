"""The life cycle that every kind of job shares: progress, cost, Cancel, a dead process, Resume."""

import asyncio
import json
from collections import Counter

import pytest

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.files import Upload
from tests.support.job_kinds import (
    CASES,
    PRICE,
    UNCERTAIN,
    assert_paid_once,
    cached_replies,
    create_benchmark,
    create_pairwise,
    create_runs,
    create_scan,
    hold_calls_after,
    reply,
    two_runs,
)
from tests.support.server import error
from tests.support.tools import numbers, start, wait_for


def test_a_killed_job_is_seen_as_dead_and_resumes_without_paying_twice(
    create, workspace, server, cli
):
    go_on = hold_calls_after(server, 7)
    job = create()
    process = start("work", job.id)
    wait_for(lambda: len(server.seen) == 8 and len(cached_replies(workspace)) == 7)
    assert workspace.jobs.get(job.id).status == "running"
    process.kill()
    process.communicate()
    dead = workspace.jobs.get(job.id)
    assert (dead.status, "process ended" in dead.reason) == ("interrupted", True)
    assert not workspace.jobs.live() and not any(run.live for run in workspace.runs.all())
    go_on()
    assert cli("jobs", job.id, "--resume").code == 0
    assert_paid_once(workspace, server, job, in_flight=1)
    assert "was killed, or could not write, may add" in " ".join(cli("jobs", job.id).out.split())


def test_a_job_stops_at_its_budget_and_resumes_with_a_new_one(create, workspace, server, cli):
    job = create(budget_usd=0.036)
    (stopped,) = workspace.jobs.execute(job)
    assert (stopped.status, len(server.seen)) == ("stopped", 7)
    assert stopped.budget_used.usd == pytest.approx(0.035)
    assert (cli("jobs", job.id, "--resume").code, len(server.seen)) == (3, 7)
    assert cli("jobs", job.id, "--resume", "--budget-usd", 1).code == 0
    assert_paid_once(workspace, server, job)
    assert workspace.models.spent_this_month().usd == pytest.approx(CASES * 0.005)
    assert "nothing left to do" in cli("jobs", job.id, "--resume").err


@pytest.mark.parametrize("create", [create_pairwise, create_scan, create_benchmark], indirect=True)
def test_a_higher_cap_does_not_pay_again_for_what_was_whole(create, workspace, server, cli):
    job = create(budget_usd=0.036)
    workspace.jobs.execute(job)
    assert cli("jobs", job.id, "--resume", "--budget-usd", 1, "--judge-max-tokens", 9).code == 0
    assert [seen.body["max_tokens"] for seen in server.seen] == [5] * 7 + [9] * (CASES - 7)
    assert len(workspace.jobs.calls(job)) == CASES


def test_every_call_and_cached_reply_belongs_to_a_job(create, workspace):
    workspace.jobs.execute(create())
    jobs, runs = workspace.jobs.all(), workspace.runs.all()
    owners = {job.uid for job in jobs} | {run.uid for run in runs}
    slots = cached_replies(workspace)
    assert len(slots) == CASES and {slot.split(":")[0] for slot in slots} <= owners
    job_ids = {str(id_) for (id_,) in workspace._store.database.rows("SELECT job_id FROM calls")}
    assert job_ids and job_ids | {run.job_id for run in runs} <= {job.id for job in jobs}

    for run in runs:
        workspace.runs.delete(run.id)
    for job in workspace.jobs.all():
        workspace.jobs.delete(job.id)
    assert not cached_replies(workspace) and not list(workspace.home.glob("jobs/*"))
    assert not workspace._store.database.rows("SELECT * FROM calls")


def test_cancel_stops_one_job_and_leaves_the_other(workspace, server, tmp_path, cli):
    go_on = hold_calls_after(server, 0)
    calls = {"base_url": server.url, "concurrency": 1}
    first, second = (create_runs(workspace, tmp_path, dict(calls)) for _ in range(2))
    workspace.jobs.start(first)
    workspace.jobs.start(second)
    wait_for(lambda: len(server.seen) == 2)
    assert cli("jobs", first.id, "--cancel").code == 0
    go_on()
    wait_for(lambda: not workspace.jobs.live())
    listed = cli("jobs", "--format", "json").json["jobs"]
    assert [job["status"] for job in listed] == ["completed", "interrupted"]
    assert "ended as interrupted" in (workspace.home / "worker.log").read_text()


def test_a_fault_stops_the_job_and_loses_no_call_in_flight(
    workspace, server, tmp_path, monkeypatch
):
    def broken(*_):
        raise RuntimeError("a fault of ours")

    async def first_at_once_and_the_rest_later(seen):
        await asyncio.sleep(0 if seen.prompt == "say 0" else 0.3)
        return seen.prompt

    server.answer = first_at_once_and_the_rest_later
    job = create_runs(workspace, tmp_path, {"base_url": server.url})
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr("evalcore.jobs.runs.results.is_in_dataset", broken)
        workspace.jobs.execute(job)
    run = workspace.runs.get("1")
    assert (run.status, run.reason) == ("stopped", "It failed: a fault of ours")
    assert evalcore.resume("1").complete and len(server.seen) == CASES


def test_one_run_of_a_pair_resumes_alone(workspace, server, tmp_path):
    server.answer = lambda seen: error(400) if seen.prompt == "say 3" else seen.prompt
    models = ["compatible:a", "compatible:b"]
    evalcore.run(numbers(tmp_path, 5), models=models, base_url=server.url, scorers=["numeric"])
    server.answer = reply
    assert evalcore.resume("2").complete
    assert [run.status for run in workspace.runs.all()] == ["completed", "incomplete"]
    (job,) = workspace.jobs.all()
    assert job.status == "incomplete" and workspace.jobs.can_resume(job)
    assert workspace.jobs.execute(workspace.jobs.reopen(job.id))[0].status == "completed"
    assert Counter(seen.model for seen in server.seen) == {"a": 6, "b": 6}


def test_reports_include_the_pairwise_judges_cost(workspace, server, cli, tmp_path):
    server.answer = reply
    two_runs(workspace)
    judge = ["--judge", "compatible:j", "--base-url", server.url, "--price", PRICE]
    assert cli("compare", 1, 2, *judge, "--judge-max-tokens", 5).code == 0
    report = evalcore.report("1", "2")
    assert report.usage.cost_usd == report.metrics["pairwise"].cost_usd == pytest.approx(0.12)
    assert report.usage.budget_usd_used == pytest.approx(0.12)
    assert "$0.12" in report.render("text") and "$0.12" in report.render("html")
    assert "not on record" not in " ".join(report.render("text").split())
    assert evalcore.report("1").usage.cost_usd == 0

    other = Workspace(tmp_path / "other")
    for _ in range(2):
        other.reports.import_report(Upload("r.json", report.to_bytes("json")))
    imported = other.reports.of_runs(["1", "2"])
    assert (imported.usage, imported.metrics) == (report.usage, report.metrics)


def test_the_same_comparison_again_asks_only_for_the_missing_votes(workspace, server):
    server.answer = lambda seen: error(400) if "wrong 3" in seen.prompt else reply(seen)
    a, b = two_runs(workspace)
    judge = {"judge": "compatible:j", "base_url": server.url, "no_cache": True}
    assert evalcore.compare(a.id, b.id, **judge).pairwise.unscored == 1
    server.answer = reply
    server.seen.clear()
    assert evalcore.compare(a.id, b.id, **judge).pairwise.wins_b == CASES
    assert (len(server.seen), len(workspace.jobs.all("pairwise"))) == (2, 1)


def test_a_complete_scan_leaves_no_text_in_the_workspace(workspace, server):
    server.answer = reply
    assert (
        evalcore.scan([UNCERTAIN], judge="compatible:m", base_url=server.url)
        .results[0]
        .llm_verified
    )
    files = [path for path in workspace.home.rglob("*") if path.is_file()]
    assert not any(b"pirate" in path.read_bytes() for path in files)


def test_the_dashboard_does_not_resume_a_job_that_reads_the_servers_files(server, tmp_path, cli):
    server.answer = lambda seen: error(401)
    stage = {"name": "s", "dataset": "numbers.csv", "model": "compatible:m", "base_url": server.url}
    numbers(tmp_path, 3)
    (tmp_path / "g.yaml").write_text(json.dumps({"stages": [stage]}))
    ended = cli("gate", tmp_path / "g.yaml")
    assert (ended.code, "evalcore jobs 1 --resume" in ended.err) == (3, True)
    with pytest.raises(EvalcoreError, match="reads files on the server"):
        Workspace(local_files=False).jobs.reopen("1")
    server.answer = reply
    assert cli("jobs", 1, "--resume", "--format", "json").json["passed"]


def test_a_budget_given_to_one_run_is_not_spent_by_its_partner(server, tmp_path, cli):
    paid = {"base_url": server.url, "price": PRICE, "max_tokens": 5, "budget_usd": 0.02}
    evalcore.run(
        numbers(tmp_path, 6), models=["compatible:a", "compatible:b"], scorers="exact", **paid
    )
    assert cli("resume", 1, "--budget-usd", 5).code == 0
    calls = len(server.seen)
    assert (cli("resume", 2).code, len(server.seen)) == (3, calls)


def test_a_scan_that_a_resume_completes_leaves_no_text(workspace, server, cli):
    server.answer = lambda seen: error(401)
    assert (
        cli("scan", "--text", UNCERTAIN, "--judge", "compatible:m", "--base-url", server.url).code
        == 3
    )
    server.answer = reply
    assert cli("jobs", 1, "--resume", "--format", "json").json["results"][0]["llm_verified"]
    assert not list(workspace.home.glob("jobs/*"))
