"""Correcting a score and fixing an expected answer, in the panel under the table of cases."""

import json

import pytest

import evalcore
from evalcore import Criterion, Rubric

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = [
    {
        "id": f"c{n}",
        "input": f"q{n}",
        "expected": "yes",
        "a": "yes",
        "b": "yeah" if n < 2 else "yes",
    }
    for n in range(4)
]


def save(app, reason="It means the same."):
    app.fill("Reason", reason)
    app.fill("Your name", "Ann")
    app.click("Save the correction")


def test_the_verdict_follows_a_correction_and_its_undoing(app, workspace):
    evalcore.run(ROWS, outputs=["a", "b"], scorers=["exact"])
    app.open("compare", a=1, b=2, case="c0")
    save(app, reason=" ")
    assert "A correction needs a reason." in app.text
    save(app)
    app.click("Save the correction")
    assert "b has 75.0% against 100.0%" in app.text
    assert "b · exact: corrected from failed to passed by Ann. It means the same." in app.text
    assert len(workspace.runs.results(workspace.runs.get("2"), [0])[0][1][0].corrections) == 1
    assert app.test.session_state["reviewer"] == "Ann"
    app.click("Undo")
    assert "corrected" not in app.text
    assert "b has 50.0% against 100.0%" in app.text


def test_a_criterion_of_one_repeat_is_corrected_out_of_ten(app, workspace):
    rubric = Rubric(name="r", criteria=[Criterion(name=name, weight=0.5) for name in ("x", "y")])
    replies = iter(["first", "second"])
    evalcore.run(
        [{"id": "c", "input": "q"}],
        models=[lambda prompt: next(replies)],
        judge=lambda prompt: json.dumps({"scores": {"x": 2, "y": 8}}),
        rubric=rubric,
        repeats=2,
    )
    app.open("runs", run=1, case="c")
    app.choose("Answer", "lambda, repeat 2")
    app.choose("Score", "rubric.x")
    save(app)
    assert "That is the original score." in app.text
    app.fill("Should be (0 to 10)", 9.0)
    app.click("Save the correction")
    ((_, results),) = workspace.runs.results(workspace.runs.get("1"), [0])
    assert [(result.status, result.score) for result in results] == [
        ("failed", 0.5),
        ("passed", 0.85),
    ]
    assert "rubric.x: corrected from failed (2 of 10) to passed (9 of 10) by Ann" in app.text


def test_a_files_score_is_corrected_on_its_own_scale(app, workspace):
    evalcore.run(
        [{"id": f"c{n}", "input": f"q{n}", "output": "x", "score": n} for n in range(1, 6)]
    )
    app.open("runs", run=1, case="c1")
    app.fill("Should be (1 to 5)", 4.0)
    save(app)
    assert "score: corrected from failed (1) to passed (4) by Ann" in app.text
    assert "its mean score 3.00 out of 5" in app.text


def test_two_fixed_expected_answers_lead_to_a_new_comparison(app, workspace):
    evalcore.run(ROWS, outputs=["a", "b"], scorers=["exact"])
    for case_id in ("c0", "c1"):
        app.open("compare", a=1, b=2, case=case_id)
        app.fill("Expected answer", "yeah")
        app.click("Save as a new version")
    app.click("Score these answers on version 3")
    app.click("Score them")
    app.wait_for("b has 100.0% against 50.0%")
    assert [run.dataset.version for run in workspace.runs.all()] == [3, 3, 1, 1]
