"""What must be on screen, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

import evalcore
from app import PAGES
from tests.support.browser import click, settle, visit
from tests.support.tools import FAULTS, TICKETS

pytestmark = pytest.mark.browser
TRICKY = (
    "$5 and $7 **bold** <img src=http://127.0.0.1:9/a.png> ![](http://127.0.0.1:9/b.png) "
    ":red[x] :smile: _a_ www.x.example"
)


def test_every_page_opens_by_a_direct_link_empty_and_with_the_demo(page, url):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    for with_demo in (False, True):
        if with_demo:
            visit(page, url)
            click(page, "Open the demo")
            expect(
                page.get_by_text("SmolLM2-135M-Instruct is better than flan-t5-base")
            ).to_be_visible()
        for name, _, _ in (entry for section in PAGES.values() for entry in section):
            visit(page, f"{url}/{name}".removesuffix("home"))
            expect(page.get_by_role("link", name="Blind review").first).to_be_visible()
            expect(page.locator('[data-testid="stAlertContentError"]')).to_have_count(0)
    assert not [address for address in requests if not address.startswith((url, "data:", "blob:"))]


def test_a_direct_link_to_compare_on_a_fresh_server_and_a_click_on_a_slice(page, url):
    evalcore.run(TICKETS, scorers=["numeric"])
    visit(page, f"{url}/compare?a=2&b=1")
    expect(
        page.get_by_text("output_a has 84.5% against 82.0% for output_b over 200 cases")
    ).to_be_visible()
    expect(page.get_by_text("1 Prepare")).to_be_visible()
    box = page.locator(".scatterlayer .trace").last.locator(".point").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page.get_by_text("50 cases", exact=True)).to_be_visible()
    expect(page.get_by_text(re.compile("Case Q.* · category: refunds"))).to_have_count(10)
    settle(page)
    with page.expect_popup() as opened:
        click(page, "Open", "link")
    expect(opened.value.get_by_role("button", name="Back to the comparison")).to_be_visible()
    expect(opened.value.get_by_text("Case Q003")).to_be_visible()
    assert "a=2&b=1&case=Q003" in opened.value.url


def test_both_answers_are_on_screen_and_regressions_are_only_the_cases_that_got_worse(page, url):
    extra = dict.fromkeys(("region", "product", "channel", "language"), "a fairly long value")
    rows = [
        {
            "input": f"q{n}",
            "expected": "1",
            **extra,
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


def test_text_is_shown_as_written_and_nothing_is_fetched(page, url, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    rows = [
        {"input": TRICKY + str(n), "expected": TRICKY, "output_a": TRICKY, TRICKY: TRICKY + "!"}
        for n in range(2)
    ]
    evalcore.run(rows, outputs=["output_a", TRICKY], scorers=["exact"]).save(
        tmp_path / "report.html"
    )
    visit(page, f"{url}/compare")
    assert TRICKY in page.get_by_text("No clear difference").inner_text().replace("\u2060", "")
    click(page, "Cases", "tab")
    for view in ("Text", "Differences", "Markdown"):
        page.get_by_text(view, exact=True).click()
        settle(page)
        shown = page.locator('[data-testid="stMain"]')
        assert view == "Markdown" or TRICKY + "!" in shown.inner_text()
        expect(shown.locator("img, .katex, a[href*=':9/'], a[href*='x.example']")).to_have_count(0)
    for name in ("review?reviewer=x", "runs?run=2", "leaderboard", "trends", ""):
        visit(page, f"{url}/{name}")
    assert not [address for address in requests if not address.startswith((url, "data:", "blob:"))]

    page.goto("about:blank")
    requests.clear()
    page.goto((tmp_path / "report.html").as_uri())
    assert TRICKY + "!" in page.inner_text("body")
    assert requests == [(tmp_path / "report.html").as_uri()]


def test_a_hundred_whole_html_pages_are_paged_and_none_is_left_out(page, url):
    html = "<html><body>" + "<p>A paragraph.</p>\n" * 2500 + "THE END</body></html>"
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "output_a": html, "output_b": html + str(n)}
        for n in range(100)
    ]
    evalcore.run(rows, scorers=["contains:END"])
    visit(page, f"{url}/compare")
    expect(page.get_by_role("button", name="100 both right")).to_be_visible()
    click(page, "Cases", "tab")
    expect(page.get_by_text("100 cases", exact=True)).to_be_visible()
    expect(page.get_by_text(re.compile(r"^Case c\d+"))).to_have_count(10)
    visit(page, f"{url}/compare?a=1&b=2&case=c99")
    expect(page.get_by_text("THE END</body></html>99")).to_have_count(1)


def test_sixty_runs_all_appear_in_trends_and_a_point_opens_its_comparison(page, url):
    names = [f"output_{n}" for n in range(6)]
    for _ in range(10):
        evalcore.run(
            [
                {"input": f"q{n}", "expected": "1", **dict.fromkeys(names, str(n % 2))}
                for n in range(4)
            ],
            scorers=["exact"],
        )
    visit(page, f"{url}/trends")
    points = page.locator(".scatterlayer .point")
    expect(points).to_have_count(60)
    box = points.last.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)
    expect(page).to_have_url(re.compile("compare.*a=54&b=60"))


def test_compare_opens_on_two_runs_of_one_dataset(page, url):
    evalcore.run(TICKETS, scorers=["numeric"])
    evalcore.run([{"input": "q", "output_a": "1"}], scorers=["brevity"])
    visit(page, f"{url}/compare")
    expect(page).to_have_url(re.compile("a=1&b=2"))
    visit(page, f"{url}/review?a=2&b=3&reviewer=x")
    expect(page.get_by_text("Runs 2 and 3 cannot be compared")).to_be_visible()


def test_cases_that_no_rule_can_tell_are_offered_to_a_judge_and_not_to_resume(
    page, url, server, workspace
):
    server.answer = lambda seen: json.dumps(
        {"scores": {"correctness": {"score": 9 if "Sure" in seen.fenced("answer") else 1}}}
    )
    workspace.models.connect("lab", "compatible", server.url)
    workspace.configure(judge="lab:large")
    visit(page, url)
    page.locator("input[type=file]").first.set_input_files(FAULTS / "paraphrase.csv")
    expect(page.get_by_text("a judge or a person must grade them")).to_be_visible()
    click(page, "Read the answers side by side")
    expect(page.get_by_text("No verdict on pass rate")).to_be_visible()
    expect(page.get_by_role("button", name="Resume")).to_have_count(0)
    click(page, "Read them")
    expect(page.get_by_text("may be a paraphrase of the expected sentence")).to_have_count(20)
    click(page, "Have a judge decide")
    click(page, "Ask the judge")
    expect(page.get_by_text("output_a is better than output_b")).to_be_visible()
    expect(page.get_by_text("The first regressions")).to_be_visible()
    assert len(server.seen) == 24
