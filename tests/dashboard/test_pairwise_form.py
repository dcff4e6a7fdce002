"""Asking a pairwise judge on the Compare page, as the first step on answers without scores."""

import pytest

import evalcore
from evalcore.records.models import Price
from tests.support.pairwise import open_ended, prefers
from tests.support.server import error
from tests.support.tools import wait_for


@pytest.fixture
def judge(lab, server, workspace):
    """Runs 1 and 2 without scores, and a default judge with a price."""
    open_ended(workspace, "b" * 30)
    workspace.models.set_price("lab:large", Price(input=0, output=10))
    workspace.configure(judge="lab:large")
    server.answer = prefers("good")


def can_ask(app):
    (button,) = [each for each in app.test.button if each.label == "Ask the judge"]
    return not button.disabled


def test_without_a_model_the_form_says_how_to_get_one(app, workspace):
    open_ended(workspace, "ab")
    app.open("compare", a=1, b=2, tab="pairwise")
    assert "none is set up yet" in app.text and not can_ask(app)


def test_the_cost_comes_first_and_the_judge_stops_by_the_visitors_criteria(judge, app, server):
    app.open("compare", a=1, b=2, tab="pairwise")
    assert "60 calls. About $0.18" in app.text and not server.seen
    app.choose("What should it go by?", "My own criteria")
    assert not can_ask(app)
    app.fill("What makes one answer better?", "Be *kind*")
    app.fill("Stop once the winner is certain", True)
    app.click("Ask the judge")
    app.wait_for("stopped once the winner was certain")
    assert "Be *kind*" in server.seen[0].texts[0] and len(server.seen) < 40

    app.open("compare", a=1, b=2, tab="pairwise")
    assert "It goes by these criteria: “Be *kind*”" in app.text
    assert f"{len(server.seen)} calls, 0 of them from the cache" in app.text


def test_every_judge_is_listed_and_a_failed_one_with_its_cause(judge, app, server):
    evalcore.compare("1", "2", judge="lab:large")
    evalcore.compare("1", "2", judge="lab:large", rubric="code-review")
    server.answer = lambda seen: error(400, "no such model")
    with pytest.warns(UserWarning, match="not asked further"):
        evalcore.compare("1", "2", judge="lab:small")
    app.open("compare", a=1, b=2, tab="pairwise")
    assert "The judge lab:large preferred output_b" in app.text
    assert "It goes by the rubric “code-review”, version 1" in app.text
    assert "The judge lab:small gave no usable vote" in app.text and "no such model" in app.text
    assert "needs no further call" in app.text and not can_ask(app)
    app.fill("Have it vote afresh, in place of its earlier votes", True)
    assert "60 calls" in app.text and can_ask(app)


def test_before_a_review_the_judge_votes_on_everything(judge, app, workspace):
    app.open("compare", a=1, b=2, tab="pairwise")
    app.fill("Stop once the winner is certain", True)
    app.fill("Judge only a random sample of", 5)
    app.open("compare", a=1, b=2, tab="pairwise", then="review")
    assert "The judge votes on every pair" in app.text
    assert "Start the blind review" not in app.buttons
    app.click("Ask the judge")
    assert "Start the blind review" in app.buttons
    wait_for(lambda: not any(job.live for job in workspace.jobs.all()))
    app.open("compare", a=1, b=2, tab="pairwise", then="review")
    assert "win rate" not in app.text
    app.click("Show the result now")
    assert "over 30 pairs" in app.text
    app.open("compare", a=1, b=2, tab="pairwise", then="review")
    app.click("Start the blind review")
    assert "Blind review" in app.lines
