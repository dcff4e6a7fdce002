"""The Compare page."""

import re

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.browser import click, click_point, visit
from tests.support.dashboard import fresh_dashboard
from tests.support.tools import TICKETS


@pytest.mark.browser
def test_a_direct_link_is_the_first_request_to_a_fresh_server(page):
    evalcore.run(TICKETS, scorers=["numeric"])
    with fresh_dashboard() as url:
        visit(page, f"{url}/compare?a=2&b=1")
        verdict = "output_a has 84.5% against 82.0% for output_b over 200 cases"
        expect(page.get_by_text(verdict)).to_be_visible()
        expect(page.get_by_text("Your work")).to_be_visible()


@pytest.mark.browser
def test_a_click_on_a_slice_lists_its_cases_and_one_opens_in_a_new_tab(page, url):
    evalcore.run(TICKETS, scorers=["numeric"])
    visit(page, f"{url}/compare?a=2&b=1")
    click_point(page, page.locator(".scatterlayer .trace").last.locator(".point"))
    expect(page.get_by_text("50 cases", exact=True)).to_be_visible()
    expect(page.locator("[data-case]", has_text="refunds")).to_have_count(50)
    click(page, "Overview", "tab")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open").first.click()
    new_tab = opened.value
    expect(new_tab.get_by_text("Case Q001")).to_be_in_viewport()
    assert "a=2&b=1&case=Q001" in new_tab.url


@pytest.mark.browser
def test_both_answers_are_on_screen_and_regressions_are_only_the_cases_that_got_worse(page, url):
    metadata = dict.fromkeys(("region", "product", "channel", "language"), "a fairly long value")
    rows = [
        {
            "input": f"q{n}",
            "expected": "1",
            **metadata,
            "output_a": f"Left {n}: 1",
            "output_b": f"Right {n}: {int(n > 2)}",
        }
        for n in range(30)
    ]
    evalcore.run(rows, scorers=["numeric"])
    visit(page, f"{url}/compare")
    click(page, "3 regressions")
    expect(page.get_by_text(re.compile(r"^Right \d+:"))).to_have_count(3)
    for text in ("Left 0: 1", "Right 0: 0"):
        expect(page.get_by_text(text)).to_be_in_viewport(ratio=1)


def test_a_hundred_whole_html_pages_are_paged_and_none_is_left_out(app):
    html = "<html><body>" + "<p>A paragraph.</p>\n" * 2500 + "THE END</body></html>"
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "output_a": html, "output_b": html + str(n)}
        for n in range(100)
    ]
    evalcore.run(rows, scorers=["contains:END"])
    app.open("compare")
    assert "100 both right" in app.buttons
    app.open_tab("Cases")
    assert "100 cases" in app.lines
    assert app.case_ids == [f"c{n}" for n in range(50)]
    app.open("compare", a=1, b=2, case="c99")
    assert app.text.count("THE END</body></html>99") == 1


def test_compare_opens_on_two_runs_of_one_dataset(app):
    evalcore.run(TICKETS, scorers=["numeric"])
    evalcore.run([{"input": "q", "output_a": "1"}], scorers=["brevity"])
    app.open("compare")
    assert app.query == {"a": "1", "b": "2"}
