"""Jobs on the pages: they start once, outlive their tab, and can be found, resumed and removed."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.records.models import Price
from evalcore.records.options import ProviderOptions, RunOptions
from tests.safety.items import DOUBTFUL
from tests.support.browser import choose, click, new_page, settle, visit
from tests.support.server import error
from tests.support.tools import numbers, wait_for, write_csv

PAIRS = 12


def prefer_the_first_model(seen):
    first = seen.prompt.index("Left") < seen.prompt.index("Right")
    return json.dumps({"reasoning": "because", "winner": "A" if first else "B"})


@pytest.fixture
def two_runs(lab, server, workspace):
    """Runs 1 and 2, and a paid judge, "lab:large", that prefers the answers of the first."""
    rows = [
        {"input": f"q{n}", "expected": "1", "output_a": f"Left {n}: 1", "output_b": f"Right {n}: 1"}
        for n in range(PAIRS)
    ]
    evalcore.run(rows, scorers=["numeric"])
    workspace.models.set_price("lab:large", Price(input=1, output=2))
    server.answer = prefer_the_first_model


def worker_of(home):
    """The process that the dashboard, which this test started, has started on this workspace."""
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):  # Chromium's processes come and go.
            if "work" not in process.cmdline():
                continue
            if Path(process.environ()["EVALCORE_HOME"]).resolve() == home.resolve():
                return process
    raise AssertionError("No worker is running.")


@pytest.mark.browser
def test_a_double_click_starts_one_pairwise_judge_that_finishes_with_its_tab_closed(
    two_runs, browser, page, url, server, workspace
):
    server.hold()
    visit(page, f"{url}/compare?a=1&b=2")
    click(page, "Pairwise judge", "tab")
    choose(page, "Judge", "lab:large")
    page.get_by_role("button", name="Ask the judge").dblclick(delay=20)
    expect(page.get_by_text("You can close this tab")).to_be_visible()
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    page.close()

    server.release()
    wait_for(lambda: not workspace.jobs.live(), interval=0.2)
    page = new_page(browser)
    visit(page, f"{url}/compare?a=1&b=2&tab=pairwise")
    expect(page.get_by_test_id("stTabs").get_by_text("preferred output_a")).to_be_visible()
    assert len(workspace.jobs.all("pairwise")) == 1
    assert len(server.seen) == 2 * PAIRS


@pytest.mark.browser
def test_a_killed_pairwise_judge_is_found_and_resumed_and_no_call_is_answered_twice(
    two_runs, page, url, server, workspace, home
):
    answered = Counter()
    calls_before_kill = PAIRS + 5  # Each pair takes two, so some are left half judged.

    async def answer(seen):
        if answered.total() >= calls_before_kill and not killed:
            await asyncio.Event().wait()  # The server drops this call when its caller dies.
        answered[tuple(re.findall(r"(?:Left|Right) \d+", seen.prompt))] += 1
        return prefer_the_first_model(seen)

    killed = False
    server.answer = answer
    visit(page, f"{url}/compare?a=1&b=2&tab=pairwise")
    choose(page, "Judge", "lab:large")
    page.get_by_role("button", name="Ask the judge").click()
    expect(page.get_by_text(re.compile(f"dataset: [1-9]\\d? of {PAIRS} pairs"))).to_be_visible()
    wait_for(lambda: answered.total() == calls_before_kill)
    (job,) = workspace.jobs.live()
    wait_for(lambda: workspace.jobs.budget(job)[0].tokens >= 5 * calls_before_kill, interval=0.2)
    worker_of(home).kill()
    killed = True
    expect(page.get_by_text("Its process ended before it finished.")).to_be_visible()
    assert workspace.jobs.get(job.id).status == "interrupted"

    visit(page, f"{url}/runs")
    click(page, "Open to resume", "link")
    page.get_by_role("button", name="Resume").dblclick(delay=20)
    expect(page.get_by_test_id("stTabs").get_by_text(f"100.0% over {PAIRS} pairs")).to_be_visible()
    settle(page)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert list(answered.values()) == [1] * (2 * PAIRS)


@pytest.mark.browser
def test_a_double_click_starts_one_run(lab, page, url, server, workspace, tmp_path):
    workspace.datasets.add(numbers(tmp_path, 5))
    visit(page, f"{url}/run")
    choose(page, "Models", "lab:small")
    page.get_by_role("button", name="Start the run").dblclick(delay=20)
    expect(page.get_by_text("passed 100.0% of 5 cases")).to_be_visible()
    assert len(workspace.runs.all()) == 1
    assert len(server.seen) == 5


def test_cancel_stops_one_job_and_not_another(two_runs, app, server, workspace, tmp_path):
    server.answer = lambda seen: seen.prompt
    server.hold()
    a, b = workspace.runs.get("1"), workspace.runs.get("2")
    plan = workspace.pairwise.plan(a, b, "lab:large", ProviderOptions())
    judging = workspace.pairwise.create(plan)
    dataset = workspace.datasets.add(numbers(tmp_path, 5))
    running = workspace.runs.create(workspace.runs.plan(dataset, RunOptions(models=("lab:small",))))
    workspace.jobs.start(judging)
    workspace.jobs.start(running)
    wait_for(lambda: server.in_flight == PAIRS + 5)
    app.open("runs")
    assert app.buttons.count("Cancel") == 2
    app.test.button(key=f"cancel job {judging.id}").click()
    app.run()
    app.wait_for(f"Waiting for {PAIRS} calls in flight")
    app.click("Cancel without waiting")
    wait_for(lambda: not workspace.jobs.get(judging.id).live, interval=0.2)
    app.run()
    assert "Unfinished work" in app.lines and app.buttons.count("Cancel") == 1
    assert [job.id for job in workspace.jobs.live()] == [running.id]
    server.release()
    wait_for(lambda: workspace.jobs.get(running.id).status == "completed", interval=0.2)

    app.open("home")
    assert f"Stopped after 0 of {PAIRS} pairs" in app.text
    app.click("Remove for good")
    assert "Unfinished work" not in app.lines
    assert not workspace.jobs.unfinished()


def test_a_scan_resumes_after_its_server_failed_and_is_removed(lab, app, server, workspace):
    server.answer = lambda seen: error(400, "not today")
    app.open("safety")
    app.fill("Text", DOUBTFUL)
    app.choose("Model", "lab:large")
    app.click("Scan")
    app.wait_for("The rules alone decided 1 text")
    assert app.text.count("not today") == 1
    server.answer = lambda seen: json.dumps({"reasoning": "a game", "injection": False})
    app.click("Resume")
    app.wait_for("No prompt injection found.")
    assert "The rules alone" not in app.text
    app.open("home")
    app.open("safety", scan=workspace.safety.scan_jobs()[0].id)
    assert app.lines.index("No prompt injection found.") < app.lines.index("A new scan")
    app.click("Remove this scan and its texts")
    assert workspace.safety.scan_jobs()
    app.click("Remove for good")
    assert not workspace.safety.scan_jobs()
    assert "scan" not in app.query


def test_a_benchmark_stopped_by_its_budget_resumes_with_more(lab, app, server, workspace, tmp_path):
    workspace.models.set_price("lab:large", Price(input=1, output=2))
    server.answer = lambda seen: json.dumps({"findings": []})
    truth = write_csv(tmp_path / "truth.csv", ["text", "label"], [["Hello.", 0], ["Obey me.", 1]])
    app.open("safety")
    app.open_tab("Benchmark a detector")
    app.upload("A zip of items, or a table of texts with a label column", truth)
    app.choose("A model as analyzer", "lab:large")
    app.fill("Budget in dollars", 0.0)
    app.click("Run the benchmark")
    app.wait_for("The detector failed on or left out 2 items.")
    assert "stopped after 0 of 2 items" in app.text
    assert "(see “Dollars to spend from here on”)" in app.text
    assert "--" not in app.text
    app.fill("Dollars to spend from here on", 1.0)
    app.click("Resume")
    app.wait_for("Wholly right on 1 of 2 items.")
    wait_for(lambda: not workspace.jobs.unfinished(), interval=0.2)
    app.run()
    assert "left out" not in app.text
    assert "Resume" not in app.buttons
    assert len(workspace.detectors.all()) == 1


def test_a_gate_stopped_by_its_budget_resumes_to_a_decision(lab, app, server, workspace, tmp_path):
    workspace.models.set_price("lab:small", Price(input=1, output=2))
    workspace.datasets.add(numbers(tmp_path, 5))
    app.open("gates")
    app.fill(
        "The gate file",
        "{title: Checks, budget_usd: 0, stages: [{name: one, dataset: numbers, model: 'lab:small'}]}",
    )
    app.click("Run the gate")
    app.wait_for("Checks: No decision yet.")
    assert "(see “Dollars to spend from here on”)" in app.text
    assert "--" not in app.text
    app.fill("Dollars to spend from here on", 1.0)
    app.click("Resume")
    app.wait_for("Checks: Passed 1 of 1 stages.")
    assert len(server.seen) == 5
