"""The Home page's links to the latest verdicts."""

import pytest

import evalcore
from tests.support.tools import TICKETS
from tests.support.voting import open_rows, review, stored_runs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def links(app):
    """The query of each link on the page, by its label."""
    found = [link.proto for link in app.test.get("page_link")]
    return {link.label.replace("\\", ""): link.query_string for link in found}


def test_an_empty_workspace_has_none(app):
    app.open("home")
    assert "Latest verdicts" not in app.lines
    assert app.buttons.count("Download a sample") == 3


def test_each_has_the_words_of_its_own_page_and_follows_the_votes(app, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    a, b = stored_runs(workspace, open_rows(), name="open")
    app.open("home")
    assert evalcore.compare("1", "2").verdict in app.lines
    assert "There is no verdict yet" in app.text
    assert list(links(app).items())[:2] == [
        ("old against new, on “open”", "a=3&b=4"),
        ("output_a against output_b, on “tickets”", "a=1&b=2"),
    ]
    review(workspace, a, b, "Ann", 40)
    app.run()
    assert evalcore.compare(a.id, b.id).verdict in app.lines


def test_two_runs_that_were_made_one_by_one_are_compared_once(app):
    for output in ("output_a", "output_b"):
        evalcore.run(TICKETS, outputs=[output], scorers=["numeric"])
    app.open("home")
    assert [label for label in links(app) if "tickets" in label] == [
        "output_a against output_b, on “tickets”"
    ]


def test_three_models_lead_to_the_leaderboard(app):
    rows = [
        {"input": f"{n}?", "expected": "1", "output_a": "1", "output_b": "2", "output_c": "3"}
        for n in range(30)
    ]
    evalcore.run(rows, name="ones")
    app.open("home")
    assert "3 models on “ones”" in links(app)
    assert "output_a is clearly the best" in app.text


def test_a_suite_and_a_gate_stand_once_for_all_their_runs(app, workspace):
    stage = {"name": "s", "dataset": str(TICKETS), "output": "output_a", "min_pass_rate": 0.5}
    for _ in range(2):
        evalcore.suite({"title": "Weekly", "datasets": [str(TICKETS)]})
        evalcore.gate({"title": "Release", "stages": [stage]})
    workspace.suites.rename("Weekly", "Monday")
    app.open("home")
    assert list(links(app))[:3] == ["The gate “Release”", "The suite “Monday”", "All 6 runs"]
    assert "Passed 1 of 1 stage" in app.text

    workspace.suites.delete("Monday")
    workspace.datasets.delete("tickets")
    evalcore.run(TICKETS, scorers=["numeric"])
    app.run()
    assert not any("suite" in label for label in links(app))
