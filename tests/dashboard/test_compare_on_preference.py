"""The Compare page when people or judges have chosen between the answers."""

from dataclasses import replace
from urllib.parse import parse_qsl

import pytest

from evalcore.records.options import ProviderOptions
from evalcore.reports import tables
from tests.support.pairwise import judge_pairs
from tests.support.server import error
from tests.support.voting import (
    judge,
    mark,
    open_rows,
    review,
    review_queue,
    store_vote,
    stored_runs,
)

RATER = "Whose votes count"


@pytest.fixture
def runs(workspace):
    return stored_runs(workspace, open_rows())


def links(app):
    return {
        link.proto.label: dict(parse_qsl(link.proto.query_string))
        for link in app.test.get("page_link")
    }


def test_a_judges_counts_lead_to_their_cases(app, workspace, server, runs):
    judge(workspace, server, *runs, "large")
    app.open("compare", a=1, b=2)
    assert "The judge compatible:large preferred new" in app.text
    assert {"39 B won: new", "0 A won: old", "1 tie", "1 flipped"} <= set(app.buttons)
    for word in ("Unscored", "Quality", "Evenly split", "regression"):
        assert word not in app.text
    assert links(app)["Turn this into a release gate"]["rater"] == "compatible:large"
    app.click("1 flipped")
    assert "1 case" in app.lines
    app.open_case()
    assert "changed its mind with the order" in app.text


@pytest.mark.parametrize(("a", "b"), [(1, 2), (2, 1)])
def test_each_reason_says_which_model_it_calls_a(app, workspace, runs, a, b):
    task = review_queue(workspace, *runs, "large").task
    vote = replace(task.vote("a"), by_judge=True, note="One.", reversed_note="Two.")
    store_vote(workspace, replace(vote, shown_first="a"))
    app.open("compare", a=a, b=b, case=vote.case_id)
    first, second = vote.model_a, vote.model_b
    assert f"The judge large chose {first}." in app.text
    assert f"“A” is {first} and “B” is {second}\nOne." in app.text
    assert f"“A” is {second} and “B” is {first}\nTwo." in app.text


def test_the_chosen_rater_decides_the_verdict_and_the_cases(app, workspace, server, runs):
    judge(workspace, server, *runs, "large", prefers="old")
    review(workspace, *runs, "Ann", 6, note="Clearer.")
    app.open("compare", a=1, b=2)
    assert "People showed no clear preference" in app.text
    assert "Go on reviewing" in links(app)
    assert "compatible:large (judge) | A: old" in app.text
    next(box for box in app.test.selectbox if box.label == RATER).set_value("compatible:large")
    app.run()
    assert app.query["rater"] == "compatible:large"
    assert "rater=compatible%3Alarge" in app.cards[-1].value
    app.click("39 A won: old")
    assert "39 cases" in app.lines
    assert app.text.count(" A won ") == 39
    app.open("compare", a=1, b=2, rater="ann", tab="cases", show="improvements")
    assert "The reviewer Ann showed" in app.text
    app.open_case()
    assert "Ann chose new." in app.text
    assert "Clearer." in app.text
    app.open("compare", a=1, b=2, rater="Nobody")
    assert "the link names “Nobody”" in app.text


def test_a_failed_judge_is_shown_as_a_failure_beside_the_first(app, workspace, server):
    runs = stored_runs(workspace, open_rows(4))
    judge(workspace, server, *runs, "large")
    server.answer = lambda seen: error(400, "too long")
    judge_pairs(workspace, *runs, "compatible:small", ProviderOptions(base_url=server.url))
    app.open("compare", a=1, b=2, tab="overview")
    assert "compatible:small (judge) | no usable vote" in app.text
    assert "The judge compatible:large chose new." in app.text
    assert "The judge compatible:small failed, and gave no vote." in app.text
    assert "too long" in app.text


def test_scored_runs_say_what_was_preferred_and_lead_there(app, workspace):
    rows = [row | {"expected": "says"} for row in open_rows()]
    a, b = stored_runs(workspace, rows, scorers=["contains"])
    review(workspace, a, b, "Ann", 3)
    mark(workspace, b, "Bo", 40, "fail")
    app.open("compare", a=1, b=2)
    assert "People showed no clear preference" in app.text
    assert "Bo marked the answer of new as a fail." in app.text
    app.click("Compare on preference")
    assert app.query["metric"] == "preference"
    app.click("Compare on pass rate")
    assert app.query["metric"] == "pass_rate"


def test_tables_state_the_win_rate_that_the_verdict_does(workspace, server, runs):
    judge(workspace, server, *runs, "large", prefers="old")
    comparison = workspace.analysis.compare(*runs)
    raters, slices = tables.raters_table(comparison), tables.slices_table(comparison)
    assert raters.header[2] == slices.header[2] == "Win rate of old"
    assert raters.rows[0][2] == "98.8%"
    assert {row[0]: row[2] for row in slices.rows}.items() >= {
        "topic: x": "100.0%",
        "topic: y": "97.5%",
    }.items()
