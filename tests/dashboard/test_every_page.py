"""What holds on every page: it opens by a direct link, shows text as text, and fetches nothing."""

import re

import pytest
from playwright.sync_api import expect

import evalcore
from pages.common.menu import ENTRIES
from tests.support.browser import click, record_requests, settle, visit

pytestmark = pytest.mark.browser
MARKUP = (
    "$5 and $7 **bold** <img src=http://127.0.0.1:9/a.png> ![](http://127.0.0.1:9/b.png) "
    ":red[x] :smile: _a_ www.x.example"
)


def outside(requests, url):
    """The requests that went anywhere but to the dashboard."""
    return [address for address in requests if not address.startswith((url, "data:", "blob:"))]


@pytest.mark.parametrize("contents", ["empty", "demo"])
def test_every_page_opens_by_a_direct_link(page, url, contents):
    requests = record_requests(page)
    if contents == "demo":
        visit(page, url)
        click(page, "Open the demo")
        verdict = page.get_by_text("SmolLM2-135M-Instruct is better than flan-t5-base")
        expect(verdict).to_be_visible()
    for entry in ENTRIES:
        for name in entry.titles:
            visit(page, f"{url}/{name}".removesuffix("home"))
            expect(page.get_by_role("link", name="Blind review").first).to_be_visible()
            expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert not outside(requests, url)


def test_every_page_is_reached_from_the_sidebar_by_keyboard(page, url, workspace):
    workspace.demos.checked()
    visit(page, url)
    sidebar = page.get_by_test_id("stSidebarNavLink")
    expect(sidebar).to_have_count(10)
    for number, entry in enumerate(ENTRIES[1:], 1):
        first, *others = entry.titles.values()
        sidebar.nth(number).press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text(first)
        for title in others:
            settle(page)
            page.get_by_test_id("stMain").get_by_role("link", name=title).first.press("Enter")
            expect(page.get_by_role("heading", level=1)).to_have_text(title)
        settle(page)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_captions_have_enough_contrast(page, url, scheme):
    page.emulate_media(color_scheme=scheme)
    visit(page, url)
    for place in ("stMain", "stSidebar"):
        caption = page.get_by_test_id(place).get_by_test_id("stCaptionContainer").first
        assert contrast_of(caption) >= 4.5


def contrast_of(element):
    """WCAG's ratio between an element's text, with its opacity, and what is behind it."""
    text, background, opacity = element.evaluate(
        """node => {
            let behind = node;
            while (getComputedStyle(behind).backgroundColor.endsWith(", 0)")) {
                behind = behind.parentElement;
            }
            const style = getComputedStyle(node);
            return [style.color, getComputedStyle(behind).backgroundColor, Number(style.opacity)];
        }"""
    )
    text, background = ([int(n) for n in re.findall(r"\d+", each)] for each in (text, background))
    seen = [opacity * a + (1 - opacity) * b for a, b in zip(text, background, strict=True)]
    darker, lighter = sorted([luminance(seen), luminance(background)])
    return (lighter + 0.05) / (darker + 0.05)


def luminance(colour):
    red, green, blue = (((channel / 255 + 0.055) / 1.055) ** 2.4 for channel in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.fixture
def report_with_markup():
    """The report of two runs, with markup in every text and in a model's name."""
    rows = [
        {"input": MARKUP + str(n), "expected": MARKUP, "output_a": MARKUP, MARKUP: MARKUP + "!"}
        for n in range(2)
    ]
    return evalcore.run(rows, outputs=["output_a", MARKUP], scorers=["exact"])


def test_pages_show_text_as_written_and_fetch_nothing(report_with_markup, page, url):
    requests = record_requests(page)
    visit(page, f"{url}/compare")
    assert MARKUP in page.get_by_text("No clear difference").inner_text().replace("\u2060", "")
    click(page, "Cases", "tab")
    page.locator("[data-case]").first.click()
    main = page.get_by_test_id("stMain")
    for view in ("Text", "Differences", "Markdown"):
        page.get_by_text(view, exact=True).click()
        settle(page)
        if view != "Markdown":
            assert MARKUP + "!" in main.inner_text()
        expect(main.locator("img, .katex, a[href*=':9/'], a[href*='x.example']")).to_have_count(0)
    visit(page, f"{url}/review?reviewer=x")
    click(page, "Continue as")
    expect(page.get_by_text("Answer B")).to_be_visible()
    for path in ("runs?run=2", "leaderboard", "trends", ""):
        visit(page, f"{url}/{path}")
    assert not outside(requests, url)


def test_the_html_report_fits_a_phone(workspace, page, tmp_path):
    runs = workspace.demos.checked()
    evalcore.report(*(run.id for run in runs)).save(tmp_path / "report.html")
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((tmp_path / "report.html").as_uri())
    too_wide = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
    assert page.locator("html, .scroll").evaluate_all(too_wide) == 0
    assert page.locator(".cases td").first.bounding_box()["width"] > 300


def test_the_html_report_shows_text_as_written_and_fetches_nothing(
    report_with_markup, page, tmp_path
):
    path = tmp_path / "report.html"
    report_with_markup.save(path)
    requests = record_requests(page)
    page.goto(path.as_uri())
    assert MARKUP + "!" in page.inner_text("body")
    assert requests == [path.as_uri()]
