"""The table of cases on Compare and on Runs."""

import csv
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.analysis.case_table.sorting import orders_of
from tests.support.browser import choose, click, download, settle, visit


@pytest.fixture
def runs():
    """Three runs on 120 cases. The second fails every other case, and the third every third."""
    rows = [
        {
            "id": f"c{n}",
            "input": f"question {n}",
            "expected": "1",
            "half": "first" if n < 60 else "second",
            "output_a": "A says 1",
            "output_b": f"B says {n % 2}",
            "output_c": f"<b>C</b> says {int(n % 3 > 0)}",
        }
        for n in range(120)
    ]
    evalcore.run(rows, scorers=["numeric"])


def test_a_further_run_can_be_added_filtered_by_and_taken_away(runs, app):
    app.open("compare", a=1, b=2, tab="cases", show="regressions", slice="half: second")
    app.pick("also", ["3"])
    app.pick("outcome", ["3:failed"])
    assert app.case_ids == [f"c{n}" for n in range(60, 120, 6)]
    app.open_case()
    assert {"A says 1", "B says 0", "<b>C</b> says 0"} <= set(app.lines)
    app.click("half: second")
    assert "20 cases" in app.lines
    assert "case" not in app.query
    app.pick("order", "score:3")
    app.pick("also", [])
    assert "60 cases" in app.lines
    assert not app.test.warning


def test_a_link_to_a_case_opens_its_page_and_the_buttons_cross_pages(runs, app):
    app.open("runs", run=2, case="c50")
    assert app.case_ids[0] == "c50"
    app.click("Previous")
    assert (app.query["case"], app.case_ids[0]) == ("c49", "c0")
    app.click("Next")
    app.click("Close")
    assert app.case_ids[0] == "c50"
    assert "Next" not in app.buttons
    app.open("compare", a=1, b=2, case="gone")
    assert "These two runs share no case “gone”." in app.lines


def test_a_case_outside_the_filter_opens_and_leads_to_the_next_listed_one(runs, app):
    app.open("runs", run="1,2,3", show="failed", of=3, case="c4")
    assert "Not among the listed cases" in app.text
    app.click("Next")
    assert app.query["case"] == "c6"


def test_the_leaderboard_leads_to_the_cases_of_all_its_runs(runs, app):
    app.open("leaderboard")
    (link,) = [each.proto for each in app.test.get("page_link") if "by case" in each.proto.label]
    app.open("runs", **dict(parse_qsl(link.query_string)))
    assert "● output_a ● output_c ● output_b" in app.lines


def test_a_finding_lists_its_cases_and_is_highlighted_as_text(app):
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "output_a": "Plain.", "output_b": answer}
        for n, answer in enumerate(["Plain.", "It is **<i>bold</i>** here."])
    ]
    evalcore.run(rows, scorers=["none"])
    app.open("compare", a=1, b=2, tab="cases")
    app.pick("finding", "trait:bold-text")
    assert app.case_ids == ["c1"]
    app.open_case()
    assert ">**&lt;i&gt;bold&lt;/i&gt;**</mark> here." in "".join(card.value for card in app.cards)
    app.open("compare", a=1, b=2, tab="cases", finding="reason:gone")
    assert len(app.test.warning) == 1
    assert app.case_ids == ["c0", "c1"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scores_without_answers_and_odd_ids_in_every_order(app, workspace):
    ids = ['a "b" & <c>', "50%25 + é", "=1"]
    rows = [
        {"id": case_id, "input": f"q{n}", "old_score": 8 + n, "new_score": 2.5 * (n + 1)}
        for n, case_id in enumerate(ids)
    ]
    evalcore.run(rows)
    app.open("compare", a=1, b=2, tab="cases")
    assert app.case_ids == ids
    assert "=1 q2 ✓ passed 10 ✓ passed 7.5" in app.lines
    table = workspace.case_table.of(["1", "2"], compare=True)
    for order in orders_of(table):
        assert len(workspace.case_table.select(table, order=order).rows()) == 3
    app.open_case()
    assert f"Case {ids[0]}" in app.lines


@pytest.mark.browser
def test_clicks_and_keys_move_through_all_the_sorted_cases(runs, page, url):
    def expect_open(case_id):
        expect(page.get_by_text(f"Case {case_id} ·")).to_be_in_viewport()
        expect(page.locator("[data-case][aria-selected=true]")).to_contain_text(f"{case_id} ")
        expect(page.locator("[data-case][aria-selected=true]")).to_be_in_viewport()
        settle(page)

    visit(page, f"{url}/compare?a=1&b=2&tab=cases")
    for first in ("c0", "c119"):
        page.locator("[data-order=id]").click()
        expect(page.locator("th[aria-sort]")).to_be_visible()
        expect(page.locator("[data-case]").first).to_have_attribute("data-case", first)
        settle(page)
    page.locator("[data-case=c72]").dblclick()
    expect_open("c72")
    page.keyboard.press("j")
    page.keyboard.press("ArrowDown")
    expect_open("c70")
    page.keyboard.press("ArrowRight")
    expect_open("c69")
    page.go_back()
    expect_open("c70")
    page.reload()
    expect_open("c70")
    page.keyboard.press("k")
    expect_open("c71")

    # A filter that is removed while its menu is closed must stay removed.
    click(page, "Filter")
    choose(page, "Slice", "half: first")
    page.get_by_role("heading", name="Compare").click()
    click(page, "half: first")
    page.locator("[data-case=c118]").click()
    expect_open("c118")

    search = page.get_by_placeholder("Search inputs")
    search.press_sequentially("jj")
    search.press("ArrowLeft")
    expect(search).to_have_value("jj")
    assert "case=c118" in page.url
    search.fill("question 11")
    search.press("Enter")
    expect(page.get_by_text("11 cases", exact=True)).to_be_visible()
    click(page, "Export")
    with download(page, "Cases as CSV").open(encoding="utf-8-sig") as file:
        ids = [row["id"] for row in csv.DictReader(file)]
    assert ids == [f"c{n}" for n in (*range(119, 109, -1), 11)]
