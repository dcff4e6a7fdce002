"""The slow steps as an analyst takes them in Chromium: from dropping a file to each download."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.answer_files import write_cases
from benchmarks.page_times import chromium, dashboard, settle
from benchmarks.scale import LARGE, SMALL

_PATIENCE_MS = 600_000


def _drop(page: Page, file: Path) -> None:
    page.get_by_test_id("stFileUploader").locator("input").set_input_files(file)
    page.get_by_role("button", name="Get the verdict").wait_for()


def _get_verdict(page: Page) -> None:
    page.get_by_role("button", name="Get the verdict").click()
    page.get_by_text("The first regressions").wait_for()


def _explain(page: Page) -> None:
    page.get_by_role("tab", name="Why").click()
    page.get_by_text("Reasons that a model found").wait_for()


def _download(page: Page, label: str) -> None:
    button = page.get_by_role("button", name=label).first
    if not button.is_visible():
        page.get_by_role("button", name="Send a report").click()
    with page.expect_download() as started:
        button.click()
    started.value.path()


def _time_steps(page: Page, folder: Path, cases: int) -> dict[str, float]:
    file = write_cases(folder / "cases.csv", cases)
    steps: dict[str, Callable[[], None]] = {
        "From the drop to the form": partial(_drop, page, file),
        "Get the verdict": partial(_get_verdict, page),
        "Why, the first time": partial(_explain, page),
    }
    for label in ("JSON", "CSV", "Parquet"):
        steps[f"Download {label}"] = partial(_download, page, label)
    seconds = {}
    with dashboard(folder / "workspace") as url:
        page.goto(url)
        page.get_by_test_id("stFileUploader").wait_for()
        for name, step in steps.items():
            settle(page)
            started = time.perf_counter()
            step()
            seconds[name] = time.perf_counter() - started
    return seconds


def main() -> None:
    """Print each step's time on few cases and on many, each on a server that has just started."""
    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        for cases in (SMALL, LARGE):
            page = browser.new_page(viewport={"width": 1280, "height": 900})
            page.set_default_timeout(_PATIENCE_MS)
            with tempfile.TemporaryDirectory() as folder:
                times.append(_time_steps(page, Path(folder), cases))
    small, large = times
    for name, seconds in large.items():
        print(f"| {name} | {small[name]:.1f} s | {seconds:.1f} s |")
