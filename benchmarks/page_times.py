"""How long the pages take in Chromium, on a large workspace, idle and while a run writes."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks import large_workspace
from benchmarks.measuring import EVALCORE, require
from benchmarks.throughput import free_port, model_server
from evalcore import Workspace
from evalcore.records.options import RunOptions

PAGES = {
    "Home": "Latest verdicts",
    "Datasets": "Run models on it",
    "Rubrics": "Add a criterion",
    "Models": "Add a connection",
    "Runs": "Tick runs to compare",
    "New run": "Start the run",
    "Compare": "The first regressions",
    "Blind review": "Answer B",
    "Trust in the judge": "Back to the verdict",
    "Leaderboard": "Web page",
    "Trends": "The runs, newest first",
    "Gates": "Add the stage",
    "Safety": "Benchmark a detector",
}
"""Each page, and a text that comes only once its content is there."""
VIEWS = {
    "Models": {"Your own service": "Read the command"},
    "New run": {"Playground": "Run all cases"},
    "Compare": {"Why": "Reasons that a model found", "Pairwise judge": "Ask the judge"},
    "Trust in the judge": {"One run": "add a column of people"},
    "Leaderboard": {"One dataset": "Head to head"},
}
"""The tabs within a page that are opened too, each with its text."""
QUICK_ACTIONS = ("Filtering", "Searching", "Paging", "The next case", "Voting")
"""What is done within a page, and has a tighter limit than opening one."""
FILTERS = ("Regressions", "Improvements", "Both wrong")
"""The filter that each of the three rounds applies."""
_IDLE = '[data-test-script-state="notRunning"]'


def chromium() -> str:
    """Return the path of the Chromium on PATH, or exit if there is none."""
    path = shutil.which("chromium")
    if path is None:
        sys.exit("This needs Chromium on PATH, as `chromium`.")
    return path


@contextmanager
def dashboard(home: Path) -> Iterator[str]:
    """Run a dashboard on this workspace, and give its address once it answers."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*EVALCORE, "--no-browser", "--port", str(port)]
    environment = {**os.environ, "EVALCORE_HOME": str(home)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(300):
                with suppress(OSError), urllib.request.urlopen(f"{url}/_stcore/health"):
                    break
                time.sleep(0.1)
            yield url
        finally:
            process.kill()


@contextmanager
def _run_in_progress(home: Path, server: str) -> Iterator[None]:
    """Keep a run writing to the workspace, started as the dashboard starts one."""
    workspace = Workspace(home)
    jobs = workspace.jobs
    options = RunOptions(models=("compatible:a",), base_url=server, scorers=("brevity",))
    job = workspace.runs.create(workspace.runs.plan("large", options))
    jobs.start(job)
    try:
        yield
        assert jobs.get(job.id).done and jobs.get(job.id).live
    finally:
        jobs.cancel(job.id)
        while jobs.get(job.id).live:
            time.sleep(0.2)


def _wait_for_text(page: Page, text: str, *, gone: bool = False) -> None:
    condition = "([text, gone]) => document.body.textContent.includes(text) != gone"
    page.wait_for_function(condition, arg=[text, gone], polling=15)


def settle(page: Page) -> None:
    """Wait until the page is at rest, so that its drawing is not timed as part of the next action.

    Widgets load after the script has run, and move what is below them.
    """
    page.wait_for_selector(_IDLE)
    page.wait_for_selector('[data-testid="stSkeleton"]', state="detached")
    page.wait_for_timeout(700)


def _time(page: Page, action: Callable[[], object], text: str, *, gone: bool = False) -> float:
    """Return the seconds from an action until a text appears, or is gone."""
    started = time.perf_counter()
    action()
    _wait_for_text(page, text, gone=gone)
    return time.perf_counter() - started


def _time_click(page: Page, selector: str, text: str, *, gone: bool = False) -> float:
    """Time a click. It goes by position, which leaves Playwright's own checks out of the time."""
    settle(page)
    target = page.locator(selector).first
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    return _time(page, lambda: page.mouse.click(x, y), text, gone=gone)


def _time_cases_tab(page: Page, case_filter: str, search: str) -> dict[str, float]:
    """Time paging, opening, filtering, sorting and searching in the Compare page's table."""
    times = {}
    _time_click(page, "[role=tab]:has-text('Cases')", "100,000 cases")
    times["Paging"] = _time_click(page, "button[aria-label='Next page']", "c99 ")
    times["Opening a case"] = _time_click(page, "[data-case=c50]", "Case c50 ")
    settle(page)
    times["The next case"] = _time(page, lambda: page.keyboard.press("j"), "Case c51 ")
    page.get_by_role("button", name="Close").click()
    settle(page)
    rows = page.locator(".case-grid tbody").text_content() or ""
    filter_button = f"button:has-text('{case_filter}')"
    times["Filtering"] = _time_click(page, filter_button, rows, gone=True)
    times["Sorting"] = _time_click(page, "[data-order=input]", "Input ↑")
    page.get_by_placeholder("Search inputs").fill(search)
    settle(page)
    times["Searching"] = _time(page, lambda: page.keyboard.press("Enter"), "No case matches")
    return times


def _time_round(page: Page, url: str, case_filter: str, vote_number: int) -> dict[str, float]:
    """Cast one more vote on the two large runs, then open every page by its link."""
    page.goto(f"{url}/review?a=1&b=2&reviewer=Ann")
    page.get_by_role("button", name="Continue as Ann").click()
    _wait_for_text(page, "Answer B")
    times = {"Voting": _time_click(page, "button:has-text('Tie')", f"{vote_number} of 100,000")}
    for name, text in PAGES.items():
        links = ":is([data-testid=stSidebarNavLink], .st-key-page-titles a)"
        times[name] = _time_click(page, f"{links}:has-text('{name}')", text)
        if name == "Compare":
            times |= _time_cases_tab(page, case_filter, f"no such text {vote_number}")
        for view, its_text in VIEWS.get(name, {}).items():
            selector = f":is([role=tab], [role=radio]):has-text('{view}')"
            times[f"{name}: {view}"] = _time_click(page, selector, its_text)
    return times


def main() -> bool:
    """Fill a workspace, and time its pages."""
    chromium()  # Its absence should not show only after the filling.
    with tempfile.TemporaryDirectory() as home:
        large_workspace.fill(Path(home))
        return time_pages(Path(home))


def time_pages(home: Path) -> bool:
    """Print the times of a first round, then the medians of three when idle and three when busy."""
    vote_numbers = count(1)
    with dashboard(home) as url, sync_playwright() as playwright, model_server() as server:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        first = _time_round(page, url, FILTERS[0], next(vote_numbers))
        idle = [_time_round(page, url, name, next(vote_numbers)) for name in FILTERS]
        with _run_in_progress(home, server):
            busy = [_time_round(page, url, name, next(vote_numbers)) for name in FILTERS]
    met = True
    for name, first_time in first.items():
        idle_time = median(times[name] for times in idle)
        busy_time = median(times[name] for times in busy)
        print(f"| {name} | {first_time:.2f} s | {idle_time:.2f} s | {busy_time:.2f} s |")
        limit = 0.5 if name in QUICK_ACTIONS else 1.0
        if max(idle_time, busy_time) > limit:
            met = False
    return require(met, "pages within 1 s; filtering, searching, paging and voting within 0.5 s")
