"""The budget, the cache, retries and pacing."""

import asyncio
import itertools
import json
import time
from collections import Counter

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.guard.pacing import AdaptiveLimiter
from evalcore.providers.failures import failure
from evalcore.records.models import Connection, Price
from tests.support.server import DROP, chat, error, verdict
from tests.support.tools import document, numbers, start

PAID = {"price": "0,1000", "max_tokens": 10}
"""A call can cost a cent, and costs half a cent when the server counts five tokens."""


@pytest.fixture
def run(server, tmp_path):
    def run(n, **options):
        options = {
            "models": ["compatible:m"],
            "base_url": server.url,
            "scorers": ["numeric"],
        } | options
        return evalcore.run(numbers(tmp_path, n), **options)

    return run


def test_a_budget_holds_at_64_in_flight_and_is_used_to_its_end(run, server):
    server.delay = 0.15
    report = run(400, concurrency=64, budget_usd=1, **PAID)
    assert (len(server.seen), server.most_in_flight) == (199, 64)
    assert report.usage.cost_usd == pytest.approx(0.995) == report.usage.budget_usd_used
    assert (report.runs[0].status, report.runs[0].summary.missing) == ("stopped", 201)
    assert "budget of $1.00" in report.runs[0].reason


def test_resume_keeps_what_is_left_of_the_budget_unless_given_a_new_one(run, server):
    stopped = run(30, budget_tokens=50, **PAID)
    assert (stopped.usage.budget_tokens_used, stopped.usage.budget_tokens_remaining) == (45, 5)
    assert not evalcore.resume(stopped.runs[0]).complete
    assert len(server.seen) == 9
    assert evalcore.resume(stopped.runs[0], budget_tokens=500).complete
    assert len(server.seen) == 30


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"budget_tokens": 50, "budget_usd": 0.1}, {"budget_tokens": 500}),
        ({"budget_tokens": 100, "budget_usd": 0.05}, {"budget_usd": 1}),
    ],
)
def test_a_new_limit_does_not_renew_the_other_one(run, server, old, new):
    stopped = run(60, **old, **PAID)
    assert len(server.seen) == 9
    assert not evalcore.resume(stopped.runs[0], **new).complete
    assert len(server.seen) == 19


def test_resuming_refuses_dollars_for_a_model_of_unknown_price(run, server, workspace):
    workspace.models.connect("paid", "compatible", server.url, key="sk-test-key")
    stopped = run(30, models=["paid:m"], base_url=None, budget_tokens=50, max_tokens=10)
    with pytest.raises(EvalcoreError, match="a budget in dollars cannot be kept"):
        evalcore.resume(stopped.runs[0], budget_usd=1)
    assert (len(server.seen), workspace.runs.get("1").status) == (9, "stopped")


def test_the_monthly_budget_holds_across_two_processes(server, workspace, tmp_path):
    server.delay = 0.3
    workspace.configure(monthly={"usd": 1})
    flags = [
        "--base-url",
        server.url,
        "--price",
        "0,1000",
        "--max-tokens",
        10,
        "--concurrency",
        32,
        "--format",
        "json",
    ]
    data = numbers(tmp_path, 300)
    processes = [start("run", data, "--model", f"compatible:{name}", *flags) for name in "ab"]
    reports = [json.loads(process.communicate()[0]) for process in processes]
    assert [process.returncode for process in processes] == [3, 3]
    assert len(server.seen) == 199
    assert (
        sum(r["usage"]["cost_usd"] for r in reports)
        == pytest.approx(0.995)
        == workspace.models.spent_this_month().usd
    )
    assert all("this month's budget" in r["runs"][0]["reason"] for r in reports)


def test_missing_usage_counts_as_the_reservation(run, server):
    server.answer = lambda seen: chat("1", usage=None)
    usage = run(50, budget_usd=0.1, **PAID).usage
    assert (len(server.seen), usage.output_tokens) == (10, None)
    assert usage.cost_usd == pytest.approx(0.1) == usage.unconfirmed_usd


def test_a_failed_attempt_is_told_apart_in_the_cost_of_a_call_that_then_succeeds(run, server):
    server.answer = lambda seen: DROP if len(server.seen) == 1 else "0"
    report = run(1, **PAID)
    assert (report.usage.cost_usd, report.usage.unconfirmed_usd) == pytest.approx((0.015, 0.01))
    assert "$0.015, of which $0.01 is the worst case" in report.render("summary")


def test_a_budget_spent_on_failures_names_the_failure(run, server):
    server.answer = lambda seen: error(200, "upstream broke", code=502)
    (stopped,) = run(1, budget_usd=0.02, **PAID).runs
    assert len(server.seen) == 2
    assert "Stopped at the budget" in stopped.reason and "upstream broke" in stopped.reason


def test_the_judge_draws_on_the_same_budget_and_paid_answers_are_kept(run, server):
    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    first = run(20, judge="compatible:j", judge_max_tokens=10, budget_usd=0.08, **PAID)
    assert len(server.seen) == 15
    assert first.runs[0].summary.unscored > 0
    assert evalcore.resume(first.runs[0], budget_usd=1).complete
    assert Counter(seen.model for seen in server.seen) == {"m": 20, "j": 20}


def test_default_budgets(run, server, workspace):
    assert run(1, **PAID).usage.budget_usd == 10
    workspace.models.connect("proxy", "compatible", server.url, "a-local-proxy-key")
    options = {"models": ["proxy:m"], "base_url": None, "no_cache": True}
    usage = run(1, **options).usage
    assert (usage.cost_usd, usage.budget_tokens_remaining) == (None, 999_995)
    with pytest.raises(EvalcoreError, match="price of “proxy:m” is unknown"):
        run(1, budget_usd=1, **options)
    workspace.models.set_price("proxy:m", Price(input=1, output=2))
    assert run(1, budget_usd=1, **options).usage.cost_usd == pytest.approx(20e-6)


def test_a_dry_run_estimates_and_neither_calls_nor_stores(cli, server, workspace, tmp_path):
    flags = [
        "--model",
        "compatible:a",
        "--model",
        "compatible:b",
        "--judge",
        "compatible:j",
        "--repeats",
        2,
    ]
    ended = cli(
        "run",
        numbers(tmp_path, 450),
        *flags,
        "--base-url",
        server.url,
        "--price",
        "0,1",
        "--dry-run",
        "--format",
        "json",
    )
    estimate = ended.json["estimate"]
    assert (ended.code, estimate["calls"], estimate["judge_calls"]) == (0, 3600, 1800)
    assert (estimate["cost_usd"], estimate["max_cost_usd"]) == pytest.approx(
        (3600 * 300e-6, 3600 * 16384e-6)
    )
    assert not server.seen and not workspace.datasets.all()
    small = ["--base-url", server.url, "--price", "0,1", "--budget-usd", 0.01, "--dry-run"]
    assert "less than one call could take" in cli("run", numbers(tmp_path, 1), *flags, *small).out


def test_repeats_are_different_calls_and_free_when_run_again(run, server):
    serial = itertools.count()
    server.answer = lambda seen: str(next(serial))
    first, second = (run(1, repeats=5, **PAID) for _ in range(2))
    before, after = (document(report)["runs"][0]["results"] for report in (first, second))
    assert (len(server.seen), len({r["output"] for r in before})) == (5, 5)
    assert [(r["output"], r["latency_ms"]) for r in after] == [
        (r["output"], r["latency_ms"]) for r in before
    ]
    assert (second.usage.cost_usd, second.usage.cached_calls, all(r["cached"] for r in after)) == (
        0,
        5,
        True,
    )
    assert (first.runs[0].replayed, second.runs[0].replayed) == (False, True)
    summary = first.runs[0].summary
    assert (
        summary.cases,
        summary.passed,
        summary.failed,
        summary.pass_rate,
        summary.unstable_cases,
    ) == (1, 1, 4, 0.2, 1)


@pytest.mark.parametrize(
    "change",
    [
        {"models": ["compatible:other"]},
        {"system": "s"},
        {"temperature": 1},
        {"prompt": "Q {input}"},
        {"max_tokens": 5},
        {"seed": 1},
        {"effort": "low"},
        {"no_cache": True},
        "url",
    ],
    ids=str,
)
def test_whatever_shapes_the_reply_misses_the_cache(change, run, server):
    run(1)
    run(1, **({"base_url": server.url + "/other"} if change == "url" else change))
    assert len(server.seen) == 2


def test_the_cache_lasts_a_day_and_holds_the_newest_reply(run, server, workspace, monkeypatch):
    first = run(1, price="1,1").runs[0]
    server.answer = lambda seen: "changed 7"
    workspace.jobs.execute(workspace.runs.create(workspace.runs.plan_again([first.id])))
    assert (document(run(1, price="1,1"))["runs"][0]["results"][0]["output"], len(server.seen)) == (
        "changed 7",
        2,
    )
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 24 * 3600 + 1)
    run(1, price="1,1")
    assert len(server.seen) == 3


def test_a_python_function_is_never_cached():
    serial = itertools.count()
    for _ in range(2):
        evalcore.run(
            [{"input": "q"}], models=[lambda prompt: str(next(serial))], scorers=["brevity"]
        )
    assert next(serial) == 2


def test_a_new_rubric_generates_nothing_again(run, server, cli):
    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    first = run(5, no_cache=True).runs[0]
    ended = cli(
        "rescore",
        first.id,
        "--judge",
        "compatible:j",
        "--base-url",
        server.url,
        "--no-cache",
        "--format",
        "json",
    )
    assert Counter(seen.model for seen in server.seen) == {"m": 5, "j": 5}
    assert (ended.code, ended.json["runs"][0]["replayed"], list(ended.json["metrics"])) == (
        0,
        True,
        ["judge"],
    )


def test_scoring_an_unfinished_run_again_picks_up_its_later_answers(run, server, cli):
    run(12, budget_tokens=50, **PAID)
    ended = cli("rescore", 1, "--scorer", "brevity")
    assert ended.code == 3
    assert "Run 1 is not finished" in ended.err and "leave out “numeric”" in ended.err
    again, _ = evalcore.resume("2", "1", budget_tokens=500).runs
    assert (again.summary.passed, again.summary.errors, len(server.seen)) == (12, 0, 12)


def test_a_hostile_server_costs_only_retries(run, server):
    async def answer(seen):
        tries = sum(other.prompt == seen.prompt for other in server.seen)
        kind = int(seen.prompt.split()[1]) % 6
        if tries > 1 or kind == 0:
            return seen.prompt
        if kind == 1:
            await asyncio.sleep(60)
        return {
            2: error(429, headers={"Retry-After": "0"}),
            3: DROP,
            4: error(200, code=502),
            5: error(529),
        }[kind]

    server.answer = answer
    report = run(60, timeout=2)
    assert (report.runs[0].summary.passed, report.metrics["generate"].count) == (60, 60)
    assert len(server.seen) >= 110


def test_a_rejected_request_is_not_retried_and_a_failing_one_not_for_ever(run, server):
    server.answer = lambda seen: error(400 if seen.prompt == "say 0" else 500, "no good")
    report = run(2)
    assert Counter(seen.prompt for seen in server.seen) == {"say 0": 1, "say 1": 5}
    assert (report.runs[0].summary.errors, report.runs[0].summary.pass_rate) == (2, None)
    assert "no good" in report.render()


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, "", 0.25),
        ({"retry-after": "1.5"}, "", 1.5),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, "", 0),
        ({}, '{"retryDelay": "34s"}', 34),
        ({"retry-after": "soon"}, "", None),
    ],
)
def test_every_way_to_ask_for_a_pause_is_read(headers, body, seconds):
    assert (
        failure(Connection(name="c", kind="compatible"), None, 429, headers, body).retry_after
        == seconds
    )


def test_retry_after_is_honoured_and_is_no_part_of_the_latency(run, server):
    times = []
    server.answer = lambda seen: (
        times.append(time.monotonic())
        or (error(429, headers={"Retry-After": "1"}) if len(times) == 1 else "0")
    )
    latency = run(1).metrics["generate"].p50_ms
    assert times[1] - times[0] >= 1
    assert latency < 1000 * (times[1] - times[0])


def test_concurrency_backs_off_under_throttling_and_all_cases_finish(run, server):
    async def answer(seen):
        if server.in_flight > 5:
            return error(429)
        await asyncio.sleep(0.01)
        return seen.prompt

    server.answer = answer
    assert run(300, concurrency=64).complete
    assert len(server.seen) < 600


def test_the_window_recovers():
    async def widest(window):
        entered = [asyncio.create_task(window.__aenter__()) for _ in range(20)]
        await asyncio.sleep(0)
        inside = sum(task.done() for task in entered)
        for task in entered:
            task.cancel()
        return inside

    async def scenario(successes):
        window = AdaptiveLimiter(8)
        window.throttled(time.monotonic())
        for _ in range(successes):
            window.succeeded()
        return await widest(window)

    assert (asyncio.run(scenario(0)), asyncio.run(scenario(30))) == (1, 8)


def test_concurrency_is_over_the_whole_command(run, server):
    server.delay = 0.03
    server.answer = lambda seen: verdict()
    run(20, models=["compatible:a", "compatible:b"], judge="compatible:j", concurrency=3)
    assert server.most_in_flight == 3


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 9000}])
def test_limits_per_minute_space_the_calls(limit, run, server):
    times = []
    server.answer = lambda seen: times.append(time.monotonic()) or "0"
    run(8, **limit)
    assert times[-1] - times[0] >= 0.5
