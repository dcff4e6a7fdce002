"""The Trends page."""

import re

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.browser import click_point, visit
from tests.support.tools import TICKETS


@pytest.mark.browser
def test_sixty_runs_all_appear_and_a_point_opens_its_comparison(page, url):
    models = [f"output_{n}" for n in range(6)]
    rows = [
        {"input": f"q{n}", "expected": "1", **dict.fromkeys(models, str(n % 2))} for n in range(4)
    ]
    for _ in range(10):
        evalcore.run(rows, scorers=["exact"])
    visit(page, f"{url}/trends")
    points = page.locator(".scatterlayer .point")
    expect(points).to_have_count(60)
    click_point(page, points.last)
    expect(page).to_have_url(re.compile("compare.*a=54&b=60"))


def test_there_is_no_chart_until_there_is_a_trend(app, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    app.open("trends")
    assert "Each model has run once on this dataset, so there is no trend yet." in app.lines
    assert not app.test.get("plotly_chart")

    evalcore.run(TICKETS, outputs=["output_a"], scorers=["exact"])
    app.run()
    assert len(app.test.get("plotly_chart")) == 1
    app.click("Pin as the baseline")
    assert workspace.settings.baselines == {"tickets": "1"}
