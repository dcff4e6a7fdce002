"""The Rubrics page."""

import evalcore
from tests.support.tools import numbers


def test_a_criterion_is_added_and_the_weights_are_scaled(app, workspace):
    app.open("rubrics")
    app.fill("Name", "mine")
    app.click("Add a criterion")
    assert "The weights count as accuracy 28%, relevance 24%" in app.text
    app.click("Save as a new version")
    criteria = workspace.rubrics.all()["mine"].criteria
    assert [criterion.weight for criterion in criteria] == [0.28, 0.24, 0.16, 0.12, 0.2]
    assert criteria[-1].name == "criterion 5"


def test_weights_are_proportions_and_equal_ones_stay_equal(app, workspace):
    app.open("rubrics")
    for row, weight in enumerate([5.0, 5.0, 1.0, 0.0], 1):
        app.fill(f"Weight of criterion {row}", weight)
    app.click("Save as a new version")
    criteria = workspace.rubrics.get("default").criteria
    assert [criterion.weight for criterion in criteria] == [0.4545, 0.4545, 0.0909, 0]


def test_a_rubric_is_tried_on_five_stored_answers(app, lab, rubric, tmp_path):
    evalcore.run(numbers(tmp_path, 10), models=["lab:small"], scorers=["numeric"])
    app.open("rubrics", rubric="mine")
    app.choose("Judge", "lab:large")
    app.click("Try on five cases")
    assert app.text.count("9 of 10; passes at 6") == 5
