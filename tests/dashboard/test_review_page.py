"""The Blind review page."""

import re

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.browser import click, settle, visit
from tests.support.tools import TICKETS
from tests.support.voting import review_queue, store_vote


@pytest.fixture
def runs(workspace):
    """The runs of "zebra", whose 40 answers are good, and of "quokka", whose answers are poor."""
    rows = [
        {"input": f"q{n}", "expected": "1", "zebra": f"good {n}", "quokka": f"poor {n}"}
        for n in range(40)
    ]
    evalcore.run(rows, outputs=["zebra", "quokka"], scorers=["contains:good"])
    return workspace.runs.get("1"), workspace.runs.get("2")


def wait_until_reviewed(page, count):
    expect(page.get_by_text(f"{count} of 40 reviewed")).to_be_visible()
    settle(page)


@pytest.mark.browser
def test_twenty_pairs_by_keyboard_are_credited_to_the_right_model(runs, page, url, workspace):
    visit(page, f"{url}/review")
    page.get_by_label("Your name").fill("Ann")
    page.keyboard.press("Enter")
    keys = set()
    for done in range(20):
        wait_until_reviewed(page, done)
        assert not re.search("zebra|quokka", page.content())
        key = "a" if "good" in page.locator(".st-key-Answer-A").inner_text() else "b"
        page.keyboard.press(key)
        keys.add(key)
    wait_until_reviewed(page, 20)
    assert keys == {"a", "b"}
    assert "Ann" not in page.url
    page.reload()
    expect(page.get_by_role("button", name="Continue as Ann")).to_be_visible()
    settle(page)
    page.keyboard.press("Enter")
    wait_until_reviewed(page, 20)
    people = workspace.reviews.trust(*runs).people
    assert (people.wins_a, people.wins_b) == (20, 0)


@pytest.mark.browser
def test_a_reviewer_looks_at_the_agreement_comes_back_and_undoes_a_vote(runs, page, url, workspace):
    for _ in range(20):
        task = review_queue(workspace, *runs, "Ann").task
        store_vote(workspace, task.vote("a" if "good" in task.answers[0] else "b", ""))
    visit(page, f"{url}/review?reviewer=Ann")
    click(page, "Continue as Ann")
    click(page, "See whether the judge agrees", "link")
    expect(page.get_by_text("people preferred zebra")).to_be_visible()
    page.go_back()
    wait_until_reviewed(page, 20)
    page.keyboard.press("u")
    wait_until_reviewed(page, 19)


def test_runs_of_different_datasets_cannot_be_reviewed(app):
    evalcore.run(TICKETS, scorers=["numeric"])
    evalcore.run([{"input": "q", "output_a": "1"}], scorers=["brevity"])
    app.open("review", a=2, b=3, reviewer="x")
    app.click("Continue as x")
    assert "Runs 2 and 3 cannot be compared" in app.text
