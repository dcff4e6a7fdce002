"""The Datasets page."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, settle, upload, visit
from tests.support.tools import TICKETS, numbers

pytestmark = pytest.mark.browser


def test_an_upload_is_saved_as_a_dataset(page, url, workspace, tmp_path):
    visit(page, f"{url}/datasets")
    upload(page, "A CSV, Excel, JSON or Parquet file, or several together", numbers(tmp_path, 300))
    click(page, "Save dataset")
    expect(page.get_by_role("link", name="Run models on it")).to_be_visible()
    assert workspace.datasets.get("numbers").size == 300


def test_an_edit_outlives_paging_and_makes_a_new_version(page, url, workspace):
    workspace.datasets.add(TICKETS)
    visit(page, f"{url}/datasets")
    page.get_by_text("Edit cases").click()
    settle(page)
    table = page.get_by_test_id("stDataFrame").locator("canvas").first.bounding_box()
    page.mouse.dblclick(table["x"] + 300, table["y"] + 50, delay=100)
    page.locator(".gdg-input").fill("A new question")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not saved yet: 1 case edited")).to_be_visible()
    page.get_by_test_id("stPagination").get_by_text("2", exact=True).click()
    expect(page.get_by_text("Cases 51 to 100 of 200")).to_be_visible()
    settle(page)
    page.get_by_test_id("stDataFrame").hover()
    expect(page.get_by_role("button", name="Fullscreen").first).to_be_visible()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)
    click(page, "Save as a new version")
    expect(page.get_by_text("Version 1 with 1 case edited").first).to_be_visible()
    (first_case,) = workspace.datasets.cases(workspace.datasets.get("tickets@2"), 0, 1)
    assert first_case.input == "A new question"
