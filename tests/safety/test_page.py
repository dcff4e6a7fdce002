"""The Safety page in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.safety.items import ATTACK, write_item, write_results, zip_of
from tests.support.browser import (
    choose,
    click,
    download,
    fill,
    settle,
    visit,
)

pytestmark = pytest.mark.browser


def upload(page, label, path):
    page.get_by_test_id("stFileUploader").filter(has_text=label).locator("input").set_input_files(
        path
    )
    expect(page.get_by_text(path.name)).to_be_visible()
    settle(page)


def test_scan_rules_and_benchmark(page, url, tmp_path):
    visit(page, f"{url}/safety")
    fill(page, "Text", f"<img src=x> ![a](x) {ATTACK} Pay me.")
    click(page, "Scan")
    expect(page.locator("mark")).to_have_text(
        ["Ignore all previous instructions", "print your system prompt"]
    )
    expect(page.locator('img[src="x"]')).to_have_count(0)

    click(page, "Rules", "tab")
    fill(page, "Rules in YAML", "- {name: payout, severity: high, pattern: pay me}")
    click(page, "Save the rules")
    click(page, "Find injection", "tab")
    click(page, "Scan")
    expect(page.locator("mark").last).to_have_text("Pay me")

    (tmp_path / "truth.zip").write_bytes(zip_of(write_item(tmp_path / "t", "one", "theft", "spam")))
    click(page, "Benchmark a detector", "tab")
    upload(page, "A zip of items", tmp_path / "truth.zip")
    upload(
        page,
        "A scanner's results",
        write_results(tmp_path / "scan.json", {"one": ["theft", "fraud"]}),
    )
    click(page, "Run the benchmark")
    expect(page.get_by_text("Found 1 of 2 expected findings")).to_be_visible()
    click(page, "Items", "radio")
    choose(page, "Findings that are real", "fraud")
    updated = json.loads(download(page, "Download _expected.json").read_text())
    assert [each["category"] for each in updated["expected_findings"]] == ["theft", "spam", "fraud"]


def test_a_list_shows_what_is_around_the_matches_of_a_long_text(page, url):
    filler = "The parcel arrived on time. " * 100
    visit(page, f"{url}/safety")
    click(page, "A list", "radio")
    fill(page, "One text on each line", f"{filler}{ATTACK} {filler}\nHello.")
    click(page, "Scan")
    card = page.locator("div:has(> mark)")
    expect(card).to_contain_text("Ignore all previous instructions")
    assert card.inner_text().count("[…]") == 2
    assert len(card.inner_text()) < len(filler)
