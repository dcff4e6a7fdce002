"""How long the pages take in Chromium, on a large workspace, idle and while a run writes."""

import os
import shutil
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import EVALCORE, require
from benchmarks.throughput import free_port, model_server
from evalcore import Workspace
from evalcore.records.options import RunOptions

ROUNDS = 3
PAGES = {
    "Home": "Latest runs",
    "Datasets": "Run models on it",
    "Rubrics": "Scale weights to 1",
    "Models": "Add a connection",
    "New run": "Start the run",
    "Runs": "Tick runs to compare",
    "Compare": "The first regressions",
    "Blind review": "Answer B",
    "Trust in the judge": "People and the judge",
    "Leaderboard": "Head to head",
    "Trends": "Every run",
    "Gates": "Add the stage",
    "Safety": "Benchmark a detector",
}
"""Each page, and a text that comes only once its content is there."""
QUICK = ("Filtering", "Searching", "Paging", "Voting")
_IDLE = '[data-test-script-state="notRunning"]'


def chromium() -> str:
    """The Chromium on PATH."""
    return shutil.which("chromium") or sys.exit("This needs Chromium on PATH, as `chromium`.")


@contextmanager
def dashboard(home: Path) -> Iterator[str]:
    """The address of a dashboard on this workspace, once it answers."""
    port, environment = free_port(), {**os.environ, "EVALCORE_HOME": str(home)}
    command, url = [*EVALCORE, "--no-browser", "--port", str(port)], f"http://127.0.0.1:{port}"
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
def _writing(home: Path, server: str) -> Iterator[None]:
    """A run at work, started as the dashboard starts one."""
    runs = Workspace(home).runs
    options = RunOptions(models=("compatible:a",), base_url=server, scorers=("brevity",))
    (run,) = runs.create(runs.plan("large", options))
    runs.start([run])
    try:
        yield
        assert runs.get(run.id).totals.results and runs.get(run.id).live
    finally:
        runs.cancel(run.id)
        while runs.get(run.id).live:
            time.sleep(0.2)


def _shown(page: Page, text: str, *, gone: bool = False) -> None:
    test = "([text, gone]) => document.body.textContent.includes(text) != gone"
    page.wait_for_function(test, arg=[text, gone], polling=15)


def settle(page: Page) -> None:
    """Widgets load after the script has run, and move what is below them."""
    page.wait_for_selector(_IDLE)
    page.wait_for_selector('[data-testid="stSkeleton"]', state="detached")
    page.wait_for_timeout(700)


def _timed(page: Page, act: Callable[[], object], text: str, *, gone: bool = False) -> float:
    started = time.perf_counter()
    act()
    _shown(page, text, gone=gone)
    return time.perf_counter() - started


def _round(page: Page, url: str, number: int, voted: list[int]) -> dict[str, float]:
    """Pages by the sidebar, on the two large runs; then what is done on them."""

    def click(selector: str) -> Callable[[], object]:
        settle(page)
        box = page.locator(selector).first.bounding_box()
        assert box
        return lambda: page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    page.goto(f"{url}/review?a=1&b=2&reviewer=Ann")
    _shown(page, "Answer B")
    voted[0] += 1
    times = {"Voting": _timed(page, click("button:has-text('Tie')"), f"{voted[0]} of 100,000")}
    for name, text in PAGES.items():
        times[name] = _timed(
            page, click(f"[data-testid=stSidebarNavLink]:has-text('{name}')"), text
        )
        if name == "Compare":
            _timed(page, click("[role=tab]:has-text('Cases')"), "100,000 cases")
            times["Paging"] = _timed(page, click("button[aria-label='Next page']"), "Case c19 ")
            kind = ("Regressions", "Improvements", "Both wrong")[number]
            times["Filtering"] = _timed(
                page, click(f"button:has-text('{kind}')"), "Case c19 ", gone=True
            )
            page.get_by_placeholder("Search inputs").fill(f"no such text {voted[0]}")
            settle(page)
            times["Searching"] = _timed(
                page, lambda: page.keyboard.press("Enter"), "No case matches"
            )
    return times


def main(home: Path) -> bool:
    """The median of three rounds, after one that warms the server."""
    with dashboard(home) as url, sync_playwright() as playwright, model_server() as server:
        browser = playwright.chromium.launch(executable_path=chromium())
        page, voted = browser.new_page(viewport={"width": 1280, "height": 900}), [0]
        first = _round(page, url, 0, voted)
        idle = [_round(page, url, n, voted) for n in range(ROUNDS)]
        with _writing(home, server):
            busy = [_round(page, url, n, voted) for n in range(ROUNDS)]
    met = True
    for name in first:
        times = [median(each[name] for each in rounds) for rounds in (idle, busy)]
        print(f"| {name} | {first[name]:.2f} s | {times[0]:.2f} s | {times[1]:.2f} s |")
        met &= max(times) <= (0.5 if name in QUICK else 1.5)
    return require(met, "pages within 1.5 s; filtering, searching, paging and voting within 0.5 s")
