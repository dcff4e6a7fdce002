"""Starting a run from the New run page, and cancelling and resuming it."""

import re

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.records.models import Price
from tests.support.browser import choose, click, fill, new_page, settle, visit
from tests.support.tools import numbers, wait_for


@pytest.fixture
def two_prompts(lab, rubric, workspace, tmp_path):
    """300 cases, and a paid model saved twice: "plain" passes them, and "odd" does not."""
    workspace.datasets.add(numbers(tmp_path, 300))
    workspace.models.save("plain", "lab:small", prompt="{input}")
    workspace.models.save("odd", "lab:small", prompt="{input}. The answer is 0.")
    workspace.models.set_price("lab:small", Price(input=1, output=2))


@pytest.mark.browser
def test_the_form_keeps_its_choices_while_another_page_is_open(two_prompts, page, url):
    visit(page, f"{url}/run")
    choose(page, "Models", "plain")
    choose(page, "Models", "odd")
    page.get_by_text("Also have a model judge").click()
    settle(page)
    choose(page, "Judge", "lab:large")
    choose(page, "Rubric", "mine")
    fill(page, "Budget in dollars", "2")
    click(page, "Datasets", "link")
    click(page, "Runs", "link")
    click(page, "New run", "link")
    estimate = re.compile(r"1,200 calls, 600 of them to the judge.*stops at \$2.00")
    expect(page.get_by_text(estimate)).to_be_visible()
    expect(page.get_by_role("combobox", name=re.compile("Rubric"))).to_have_value("mine")


@pytest.mark.browser
def test_a_run_goes_on_with_its_tab_closed(two_prompts, browser, page, url, server):
    server.hold()
    visit(page, f"{url}/run")
    choose(page, "Models", "plain")
    choose(page, "Models", "odd")
    fill(page, "Budget in dollars", "2")
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text(re.compile(r"of \$2.00 used"))).to_be_visible()
    page.close()

    server.release()
    wait_for(lambda: len(server.seen) == 600)
    page = new_page(browser)
    visit(page, f"{url}/compare?a=1&b=2")
    expect(page.get_by_text(re.compile("plain is better than odd.*over 300 cases"))).to_be_visible()


def test_a_judged_run_is_cancelled_and_resumed_and_no_call_is_made_twice(
    two_prompts, app, server, workspace
):
    server.delay = 0.5
    app.open("run")
    app.choose("Models", "plain")
    app.choose("Models", "odd")
    app.fill("Also have a model judge the answers by a rubric", True)
    app.choose("Judge", "lab:large")
    app.choose("Rubric", "mine")
    app.click("Start the run")
    wait_for(lambda: workspace.runs.get("1").totals.results, interval=0.2)

    app.open("compare", a=1, b=2)
    app.click("Cancel")
    app.wait_for("Missing, errored or unscored")
    server.delay = 0
    app.click("Resume")
    app.wait_for("over 300 cases")
    assert re.search("plain is better than odd.*over 300 cases", app.text)
    assert len(server.seen) == 1200


def test_a_run_stopped_by_its_tokens_resumes_with_more(app, server, tmp_path):
    evalcore.run(
        numbers(tmp_path, 30),
        models=["compatible:m"],
        scorers=["numeric"],
        base_url=server.url,
        price="0,1",
        max_tokens=10,
        budget_tokens=50,
    )
    app.open("runs", run=1)
    assert "Stopped at the budget of 50 output tokens" in app.text
    app.fill("Output tokens from here on", 500)
    app.click("Resume")
    app.wait_for("passed 100.0% of 30 cases")
    assert len(server.seen) == 30
