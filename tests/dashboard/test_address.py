"""All that changes a verdict or a view is in the page's address."""

import json

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.app import App
from tests.support.browser import choose, click, click_point, download, settle, visit

WIN, NO_WIN = "output_b is better than output_a", "No clear difference"


@pytest.fixture
def related():
    """Two runs of which B wins, unless the cases are taken as the six documents they come from."""
    rows = [
        {
            "id": f"c{n}",
            "input": f"q{n:03}",
            "expected": "1",
            "document": f"d{n // 20}",
            "output_a": str(int(n >= 40)),
            "output_b": "1",
        }
        for n in range(120)
    ]
    evalcore.run(rows, scorers=["numeric"])


@pytest.fixture
def shared(app, tmp_path_factory, monkeypatch):
    """Open the address of `app` in another visitor's session, and check that it shows the same."""

    def open_copy(page):
        other = App(tmp_path_factory.mktemp("other"), monkeypatch)
        other.test.switch_page(f"pages/{page}.py")
        other.test.query_params = dict(app.query)
        other.run()
        assert other.lines == app.lines

    return open_copy


def test_a_link_to_compare_holds_its_options_filters_and_page(related, app, shared):
    app.open("compare")
    assert WIN in app.text
    app.choose("Cases are related by", "document")
    app.pick("metric", "score")
    app.click("40 improvements")
    app.pick("order", "best first")
    app.fill("Search", "q01")
    assert f"{NO_WIN} on mean score" in app.text
    assert "10 cases" in app.lines
    shared("compare")
    app.fill("Search", "")
    app.test.query_params = {
        "tab": "cases",
        "slice": ["document: d1", "document: d2", "document: d4"],
        "page": "2",
    }
    app.run()
    assert app.case_ids == [f"c{n}" for n in range(90, 100)]


def test_the_options_outlast_a_visit_to_another_page(related, app):
    app.open("compare", cluster_by="document")
    app.open("runs")
    app.open("compare")
    assert NO_WIN in app.text
    assert app.query["cluster_by"] == "document"


def test_a_link_that_names_something_gone_says_so(related, app):
    app.open("compare", a=1, b=2, cluster_by="chapter", tab="nothing")
    assert "For “Cases are related by”, the link names “chapter”, which is not here." in app.text


def test_links_to_the_other_pages_hold_their_controls(related, app, shared):
    app.open("leaderboard")
    app.pick("metric", "score")
    assert "on mean score" in app.text
    shared("leaderboard")
    for scorer in ("exact", "contains"):  # A trend needs three runs of the model for its chart.
        evalcore.run("dataset", outputs=["output_a"], scorers=[scorer])
    app.open("trends")
    app.pick("metric", "score")
    app.choose("Models", "output_a")
    app.fill("Space by time", True)
    assert app.query == {"on": "dataset", "metric": "score", "model": "output_a", "by_time": "yes"}
    shared("trends")
    app.open("review", reviewer="Ada", a=1, b=2)
    app.click("Continue as Ada")
    app.choose("Task", "Mark pass or fail")
    app.fill("Skip what others have reviewed", True)
    assert (app.query["task"], app.query["skip_reviewed"]) == ("Mark pass or fail", "yes")
    app.open("trust")
    app.open_tab("Votes made elsewhere")
    assert app.query["tab"] == "files"
    shared("trust")
    app.open("runs")
    app.fill("Search", "output_b")
    assert app.query == {"find": "output_b"}


def test_the_pairwise_judges_verdict_also_takes_the_cases_as_related(related, server, workspace):
    server.answer = lambda seen: json.dumps(
        {"winner": "A" if seen.fenced("answer_A") == "1" else "B"}
    )
    evalcore.compare("1", "2", judge="compatible:judge", base_url=server.url)
    assert "preferred output_b" in evalcore.compare("1", "2").pairwise.verdict
    clustered = evalcore.compare("1", "2", cluster_by="document")
    assert "no clear preference" in clustered.pairwise.verdict


@pytest.mark.browser
def test_a_reload_back_and_a_download_all_follow_the_address(related, page, url):
    visit(page, f"{url}/compare?a=1&b=2")
    click(page, "Options")
    choose(page, "Cases are related by", "document")
    expect(page.get_by_text(NO_WIN)).to_be_visible()
    page.reload()
    expect(page.get_by_text(NO_WIN)).to_be_visible()
    settle(page)
    assert NO_WIN in download(page, "Download JSON").read_text()
    settle(page)
    click(page, "40 improvements")
    expect(page.get_by_text("40 cases", exact=True)).to_be_visible()
    page.go_back()
    expect(page.get_by_role("tab", name="Overview")).to_have_attribute("aria-selected", "true")
    page.go_back()
    expect(page.get_by_text(WIN)).to_be_visible()
    page.go_forward()
    expect(page.get_by_text(NO_WIN)).to_be_visible()


@pytest.mark.browser
def test_one_back_returns_to_the_last_page_with_its_settings(related, page, url):
    evalcore.run("dataset", outputs=["output_a"], scorers=["exact"])
    start = f"{url}/trends?on=dataset&metric=score"
    visit(page, start)
    click(page, "Compare", "link")
    expect(page).to_have_url(f"{url}/compare?a=1&b=2")
    page.go_back()
    expect(page).to_have_url(start)
    expect(page.locator(".scatterlayer .point")).to_have_count(3)
    settle(page)
    click_point(page, page.locator(".scatterlayer .point").last)
    expect(page).to_have_url(f"{url}/runs?run=2")
    page.go_back()
    expect(page).to_have_url(start)


def test_a_search_outlasts_a_click_that_was_sent_with_the_old_address(related, app):
    app.open("compare", a=1, b=2, tab="cases")
    app.fill("Search", "q01")
    app.open("compare", a=1, b=2, tab="cases")
    assert "10 cases" in app.lines
    assert app.query["search"] == "q01"


def test_a_gate_that_is_made_from_a_verdict_keeps_its_options(related, app, workspace):
    app.open("gates", run=2, baseline=1, metric="score", cluster_by="document")
    app.click("Add the stage")
    (text,) = [area.value for area in app.test.text_area if "stages:" in (area.value or "")]
    outcome = workspace.gates.run(workspace.gates.plan_text(text))
    (held,) = [each for each in outcome.stages[0].conditions if each.name == "baseline"]
    verdict = evalcore.compare("1", "2", metric="score", cluster_by="document")
    assert (held.passed, held.value) == (False, pytest.approx(verdict.ci[0]))
