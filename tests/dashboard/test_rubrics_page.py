"""The Rubrics page."""

import evalcore
from tests.support.tools import numbers


def test_a_criterion_is_added_and_the_weights_are_scaled(app, workspace):
    app.open("rubrics")
    app.fill("Name", "mine")
    app.click("Add a criterion")
    assert "the weights add up to 1.1" in app.text
    app.click("Scale weights to 1")
    app.click("Save as a new version")
    names = [criterion.name for criterion in workspace.rubrics.all()["mine"].criteria]
    assert names == ["accuracy", "relevance", "coherence", "safety", "criterion 5"]


def test_a_rubric_is_tried_on_five_stored_answers(app, lab, rubric, tmp_path):
    evalcore.run(numbers(tmp_path, 10), models=["lab:small"], scorers=["numeric"])
    app.open("rubrics", rubric="mine")
    app.choose("Judge", "lab:large")
    app.click("Try on five cases")
    assert app.text.count("9 of 10; passes at 6") == 5
