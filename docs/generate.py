"""Write the report's schema from its models, and take the screenshots: `make docs`."""

import json
import tempfile
import warnings
from pathlib import Path

import pandas as pd
from playwright.sync_api import Page, sync_playwright

import evalcore
from benchmarks.page_times import chromium, dashboard, settle
from evalcore import Workspace
from evalcore.records.files import Upload
from evalcore.records.suites import Suite
from evalcore.reports.documents import json_schema

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "data" / "samples"
REVIEWER = "Demo"


def write_schema() -> None:
    """Write the JSON Schema of a report."""
    schema = json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"
    (HERE / "report.schema.json").write_text(schema, "utf-8", newline="\n")


def take_screenshots() -> None:
    """Go through the demos and the sample files in a temporary workspace, and take pictures."""
    with (
        tempfile.TemporaryDirectory() as home,
        dashboard(Path(home)) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(url)
        _take(page, "home", "Three kinds of file")
        _press(page, "Open the demo of checked answers")
        _take(page, "compare", "The first regressions")
        _press(page, "10 regressions")
        _take(page, "cases", "10 cases")

        page.goto(url)
        _press(page, "Try the open-ended demo")
        _take(page, "why", "How the answers differ")
        _press(page, "Review them blind")
        page.get_by_label("Your name").fill(REVIEWER)
        page.keyboard.press("Enter")
        _take(page, "review", "Answer B")

        page.goto(url)
        page.locator("input[type=file]").set_input_files(SAMPLES / "scores.csv")
        _take(page, "upload", "Get the verdict")

        _make_suite(Workspace(home))
        page.goto(f"{url}/leaderboard")
        _take(page, "suite", "Who scores highest?")
        page.goto(f"{url}/rubrics")
        _take(page, "rubrics", "The exact prompt")
        page.goto(f"{url}/datasets?dataset=scores@1")
        _press(page, "Rename or delete")
        _take(page, "delete", "Delete")


def _make_suite(workspace: Workspace) -> None:
    """Run a suite that has a dataset for each of three categories of the trivia demo."""
    answers = pd.read_csv(SAMPLES.parent / "demo" / "trivia" / "answers.csv", keep_default_na=False)
    names = ["capitals", "opposites", "past tense"]
    for name in names:
        rows = answers[answers["category"] == name].to_csv(index=False)
        workspace.datasets.add(Upload(f"{name}.csv", rows.encode()))
    workspace.datasets.add(SAMPLES / "scores.csv")
    workspace.suites.save(Suite.parse({"title": "Weekly", "datasets": names}, "The suite"))
    with warnings.catch_warnings(action="ignore"):  # One model left some answers empty.
        evalcore.suite("Weekly", workspace=workspace)


def _press(page: Page, button: str) -> None:
    page.get_by_role("button", name=button).click()


def _take(page: Page, name: str, awaited_text: str) -> None:
    page.get_by_text(awaited_text).first.wait_for()
    settle(page)
    page.mouse.move(1270, 790)
    page.wait_for_timeout(1500)  # Charts draw themselves last.
    page.screenshot(path=HERE / "images" / f"{name}.png")


if __name__ == "__main__":
    write_schema()
    take_screenshots()
