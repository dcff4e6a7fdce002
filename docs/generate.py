"""Write the report's schema from its models, and take the screenshots: `make docs`."""

import json
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.page_times import chromium, dashboard, settle
from evalcore import Workspace
from evalcore.reports.documents import json_schema

HERE = Path(__file__).parent
SHOTS = {
    "compare": ("compare", None, "Each scorer"),
    "cases": ("compare", "10 regressions", "10 cases"),
    "rubrics": ("rubrics", None, "The exact prompt"),
    "review": ("review?reviewer=Ann", None, "Answer B"),
}
"""For each picture: its page, a button to press, and a text to wait for."""


def screenshots() -> None:
    """Of the demo, in a workspace of its own."""
    with (
        tempfile.TemporaryDirectory() as home,
        dashboard(Path(home)) as url,
        sync_playwright() as playwright,
    ):
        Workspace(home).runs.demo()
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        for name, (path, button, text) in SHOTS.items():
            page.goto(f"{url}/{path}")
            if button:
                page.get_by_role("button", name=button).click()
            page.get_by_text(text).first.wait_for()
            settle(page)
            page.wait_for_timeout(2000)  # Charts draw themselves last.
            page.screenshot(path=HERE / "images" / f"{name}.png")


if __name__ == "__main__":
    schema = json.dumps(json_schema(), indent=1, ensure_ascii=False) + "\n"
    (HERE / "report.schema.json").write_text(schema, "utf-8", newline="\n")
    screenshots()
