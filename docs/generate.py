"""Write the report's schema from its models, and take the screenshots: `make docs`."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.page_times import chromium, dashboard, settle
from evalcore import Workspace
from evalcore.reports.documents import json_schema

HERE = Path(__file__).parent


class Screenshot(NamedTuple):
    """How to take one picture: the page, a text to wait for, and a button to press before that."""

    path: str
    text: str
    button: str | None = None


SCREENSHOTS = {
    "compare": Screenshot("compare", "Each scorer"),
    "cases": Screenshot("compare", "10 cases", button="10 regressions"),
    "rubrics": Screenshot("rubrics", "The exact prompt"),
    "review": Screenshot("review?reviewer=Ann", "Answer B", button="Continue as Ann"),
}


def write_schema() -> None:
    """Write the JSON Schema of a report."""
    schema = json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"
    (HERE / "report.schema.json").write_text(schema, "utf-8", newline="\n")


def take_screenshots() -> None:
    """Take the pictures of the demo, in a temporary workspace."""
    with (
        tempfile.TemporaryDirectory() as home,
        dashboard(Path(home)) as url,
        sync_playwright() as playwright,
    ):
        Workspace(home).runs.demo()
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        for name, shot in SCREENSHOTS.items():
            page.goto(f"{url}/{shot.path}")
            if shot.button:
                page.get_by_role("button", name=shot.button).click()
            page.get_by_text(shot.text).first.wait_for()
            settle(page)
            page.wait_for_timeout(2000)  # Charts draw themselves last.
            page.screenshot(path=HERE / "images" / f"{name}.png")


if __name__ == "__main__":
    write_schema()
    take_screenshots()
