"""Answers without scores, with corrected scores, and with columns of their own."""

import evalcore
from pages.common.menu import ENTRIES
from tests.support.correcting import correct
from tests.support.tools import TICKETS


def test_runs_without_scores_are_no_error_on_any_page_and_can_be_scored(app):
    evalcore.run(TICKETS, scorers=["none"])
    for entry in ENTRIES:
        for name in entry.titles:
            app.open(name, reviewer="Ann")
            assert not app.test.error, name
    app.open("runs", run=1)
    assert "output_a has 200 answers to 200 cases, stored without scores." in app.lines
    app.open("compare")
    assert "These answers have no scores, so there is no verdict yet." in app.text
    app.click("Score again")
    app.click("Score")
    app.wait_for("over 200 cases")


def test_a_corrected_score_shows_beside_the_original(app, workspace):
    evalcore.run([{"id": "c", "input": "q", "expected": "1", "output_a": "2"}], scorers=["exact"])
    correct(workspace, "1", "c", passed=True, reason="Both are right.", author="Ann")
    app.open("runs", run=1, case="c")
    assert {"✓ passed", "corrected"} <= set(app.lines)
    assert "exact: corrected to passed by Ann. Both are right.\nOriginally failed: " in app.text


def test_each_answer_shows_its_own_columns(app):
    rows = [
        {"id": "c", "input": "q", "model": model, "output": "1", "context": f"What {model} found"}
        for model in ("old", "new")
    ]
    evalcore.run(rows, scorers=["contains:1"])
    app.open("compare")
    assert {"What old found", "What new found"} <= set(app.lines)
