"""Cancel and Ctrl-C: nothing more is sent, the calls in flight are awaited, and none is paid twice."""

import asyncio
import json
import os
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.guard import Interrupts
from evalcore.records.options import RunOptions
from tests.support.job_kinds import CASES, PRICE, assert_paid_once, create_runs, hold_calls_after
from tests.support.server import error, verdict
from tests.support.tools import numbers, start, wait_for

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C")


@pytest.fixture
def in_background(workspace, server):
    """Works on a job in another thread, and returns the future of how it ends."""
    with ThreadPoolExecutor(1) as thread:
        yield lambda job: thread.submit(lambda: workspace.jobs.execute(job)[0])
        for job in workspace.jobs.live():
            workspace.jobs.cancel(job.id, abandon=True)


def test_cancel_then_resume_with_a_slow_model_buys_each_answer_once(
    workspace, server, tmp_path, in_background
):
    server.delay = 6
    model = {"models": ["compatible:m"], "base_url": server.url, "price": "1,15"}
    options = RunOptions(concurrency=16, no_cache=True, **model)
    job = workspace.runs.create(workspace.runs.plan(numbers(tmp_path, 20), options))
    ending = in_background(job)
    wait_for(lambda: server.in_flight == 16)
    workspace.jobs.cancel(job.id)
    assert ending.result().status == "interrupted"
    assert workspace.runs.get("1").totals.results == len(server.seen) == 16

    server.delay = 0
    report = evalcore.resume("1")
    assert report.complete
    assert Counter(seen.prompt for seen in server.seen) == {f"say {n}": 1 for n in range(20)}
    billed = 20 * (10 * 1 + 5 * 15) / 1e6
    assert report.usage.cost_usd == pytest.approx(billed)
    assert workspace.models.spent_this_month().usd == pytest.approx(billed)


def test_every_kind_of_job_shows_and_awaits_its_calls(create, workspace, server, in_background):
    go_on = hold_calls_after(server, 2)
    job = create(concurrency=3)
    ending = in_background(job)
    wait_for(lambda: len(server.seen) == 5)
    workspace.jobs.cancel(job.id)
    wait_for(lambda: workspace.jobs.calls_awaited(job) == 3)
    go_on()
    cancelled = ending.result()
    assert (cancelled.status, cancelled.reason) == ("interrupted", "It was cancelled.")
    assert len(server.seen) == 5

    reopened = workspace.jobs.reopen(job.id)
    with pytest.raises(EvalcoreError, match="still running"):
        workspace.jobs.reopen(job.id)
    workspace.jobs.execute(reopened)
    assert_paid_once(workspace, server, job)
    assert workspace.models.spent_this_month().usd == pytest.approx(CASES * 0.005)


def test_a_second_cancel_abandons_the_calls(create, workspace, server, in_background, cli):
    go_on = hold_calls_after(server, 2)
    job = create(concurrency=3)
    ending = in_background(job)
    wait_for(lambda: len(server.seen) == 5)
    assert cli("jobs", job.id, "--cancel").code == 0
    wait_for(lambda: "3 calls in flight" in " ".join(cli("jobs", job.id).out.split()))
    assert "abandon" in cli("jobs", job.id, "--cancel").out
    assert ending.result().status == "interrupted"
    assert any("abandoned 3 calls" in each.reason for each in workspace.jobs.all())
    assert sum(not call.ok for call in workspace.jobs.calls(job)) == 3

    go_on()
    assert cli("jobs", job.id, "--resume").code == 0
    assert len(server.seen) == CASES + 3


def test_a_second_cancel_from_python_abandons_too(workspace, server, tmp_path, in_background):
    server.hold()
    job = create_runs(workspace, tmp_path, {"base_url": server.url, "price": PRICE})
    ending = in_background(job)
    wait_for(lambda: server.in_flight == CASES)
    workspace.jobs.cancel(job.id)
    workspace.jobs.cancel(job.id)
    assert f"abandoned {CASES} calls" in ending.result().reason
    assert all(call.unconfirmed_usd == call.cost_usd > 0 for call in workspace.jobs.calls(job))


@pytest.mark.parametrize("answer", ["say 0", "a server error"])
def test_no_judge_call_and_no_retry_starts_after_cancel(answer, workspace, server, tmp_path):
    def cancel_and_answer(seen):
        workspace.jobs.cancel("1", abandon=False)
        return error(503) if answer == "a server error" else answer

    server.answer = cancel_and_answer
    judged = {"models": ["compatible:m"], "judge": "compatible:j", "base_url": server.url}
    evalcore.run(numbers(tmp_path, 3), concurrency=1, **judged)
    assert [seen.model for seen in server.seen] == ["m"]

    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    assert evalcore.resume("1").complete
    assert len(server.calls_to("m")) == (3 if answer == "say 0" else 4)


def test_a_cancel_during_the_last_calls_leaves_the_job_complete(workspace, server, tmp_path):
    def cancel_at_the_end(seen):
        if len(server.seen) == CASES:
            workspace.jobs.cancel("1")
        return seen.prompt

    server.answer = cancel_at_the_end
    (job,) = workspace.jobs.execute(create_runs(workspace, tmp_path, {"base_url": server.url}))
    assert (job.status, job.reason) == ("completed", "")


@pytest.mark.parametrize("cause", ["a refused key", "a fault in the progress callback"])
def test_any_other_stop_awaits_its_calls_too(cause, workspace, server, tmp_path):
    job = create_runs(workspace, tmp_path, {"base_url": server.url, "concurrency": 4})

    async def answer(seen):
        while len(server.seen) < 4:
            await asyncio.sleep(0.01)
        if seen.prompt == "say 0" and cause == "a refused key":
            return error(401)
        while not workspace.jobs.calls_awaited(job):
            await asyncio.sleep(0.01)
        return seen.prompt

    def on_progress(_):
        if server.in_flight == 4:
            raise RuntimeError(cause)

    server.answer = answer
    if cause == "a refused key":
        workspace.jobs.execute(job)
    else:
        with pytest.raises(RuntimeError):
            workspace.jobs.execute(job, on_progress=on_progress)
    run = workspace.runs.get("1")
    assert (run.status, len(server.seen)) == ("stopped", 4)
    assert (run.totals.results, run.totals.errors) == (4, 1 if cause == "a refused key" else 0)


@needs_signals
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_on_a_gate_waits_and_a_second_abandons(presses, workspace, server, tmp_path):
    numbers(tmp_path, CASES)
    model = {"model": "compatible:m", "base_url": server.url, "price": PRICE, "max_tokens": 5}
    stage = {"name": "s", "dataset": "numbers.csv", "concurrency": 4, **model}
    (tmp_path / "g.yaml").write_text(json.dumps({"stages": [stage]}))
    server.hold()
    process = start("gate", tmp_path / "g.yaml")
    wait_for(lambda: server.in_flight == 4)
    process.send_signal(signal.SIGINT)
    notice = next(line for line in process.stderr if "Stopping" in line)
    assert "4 calls in flight" in notice and "Ctrl-C once more" in notice
    if presses == 1:
        server.release()
        process.wait()
    else:
        time.sleep(0.2)  # Two signals in quicker succession are one press.
        process.send_signal(signal.SIGINT)
    _, err = process.communicate()
    assert (process.returncode, "Traceback" in err, len(server.seen)) == (3, False, 4)
    run = workspace.runs.get("1")
    assert (run.status, run.totals.results) == ("interrupted", 4 if presses == 1 else 0)


@needs_signals
@pytest.mark.parametrize("in_a_notebook", [False, True])
def test_ctrl_c_in_python_is_raised_once_the_calls_are_back(
    in_a_notebook, workspace, server, tmp_path, caplog
):
    async def interrupt_and_answer_late(seen):
        os.kill(os.getpid(), signal.SIGINT)
        while "1 call in flight" not in caplog.text:
            await asyncio.sleep(0.01)
        return seen.prompt

    def run():
        with pytest.raises(KeyboardInterrupt):
            job = create_runs(workspace, tmp_path, {"base_url": server.url, "concurrency": 1})
            workspace.jobs.execute(job)

    async def cell():
        run()

    server.answer = interrupt_and_answer_late
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if in_a_notebook:
            loop = asyncio.new_event_loop()
            loop.run_until_complete(cell())
            loop.close()
        else:
            run()
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, earlier_handler)
    assert workspace.runs.get("1").totals.results == len(server.seen) == 1


def test_a_signal_that_is_delivered_twice_is_one_press(monkeypatch):
    clock = iter([10.0, 10.001, 11.0, 12.0])
    interrupts, counts = Interrupts(), []
    earlier_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr("evalcore.guard.interrupts.monotonic", lambda: next(clock))
    try:
        with pytest.raises(KeyboardInterrupt), interrupts.deferred():
            for _ in range(4):
                signal.raise_signal(signal.SIGINT)
                counts.append(interrupts.count)
    finally:
        signal.signal(signal.SIGINT, earlier_handler)
    assert counts == [1, 1, 2]  # The third press is raised at once.


def test_a_closed_terminal_loses_no_call_in_flight(server, workspace, tmp_path):
    (tmp_path / "many.csv").write_text("input,expected\n" + "".join(f"{n},{n}\n" for n in range(9)))
    server.hold()
    called = ("--model", "compatible:m", "--base-url", server.url, "--concurrency", 4)
    process = start("run", tmp_path / "many.csv", "--scorer", "exact", *called)
    wait_for(lambda: server.in_flight == 4)
    process.send_signal(signal.SIGHUP)
    assert process.stdout.read() == ""  # It has let go of the terminal.
    server.release()
    process.communicate()
    assert workspace.runs.get("1").totals.results == len(server.seen) >= 4
