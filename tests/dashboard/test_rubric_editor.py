"""The rubric editor: yes/no questions, guidelines and examples, and drafts that come from a model."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from evalcore import Criterion, Rubric
from evalcore.records.rubrics import GradedExample
from tests.support.server import error
from tests.support.tools import TICKETS

EXAMPLE = GradedExample(question="Q", answer="A {x}", other_answer="B", verdict="second")
TUNED = Rubric(
    name="tuned",
    criteria=[Criterion(name="right", weight=1)],
    guidelines=["Units matter.", "Be fair."],
    examples=[EXAMPLE],
    tuned_on=["q1"],
)


def test_a_criterion_becomes_a_question_whose_good_answer_is_no(app, workspace, rubric):
    app.open("rubrics", rubric="mine")
    app.fill("Description of criterion 1", "Is it rude?")
    app.choose("Kind of criterion 1", "Yes/no: yes is good")
    assert "seems to ask about a fault" in app.text
    app.choose("Kind of criterion 1", "Yes/no: no is good")
    assert "seems to ask about a fault" not in app.text
    assert "is now a yes/no question, where no is good." in app.text
    app.click("Save as a new version")
    assert workspace.rubrics.get("mine").criteria[0].good_answer == "no"


def test_guidelines_and_examples_are_edited_and_the_tuning_is_kept(app, reloaded, workspace):
    workspace.rubrics.save(TUNED)
    app.open("rubrics", rubric="tuned")
    assert "Not saved yet." not in app.lines
    app.fill("Name", "copy")
    app.fill("Guideline 1", "Units always matter.")
    next(each for each in app.test.button if "guidelines 2 remove" in str(each.key)).click()
    app.run()
    app.fill("Reason for example 1", "It is shorter.")
    app.click("Add an example")
    app = reloaded(app, "rubrics")
    app.click("Save as a new version")
    saved = workspace.rubrics.get("copy")
    assert saved.guidelines == ("Units always matter.",)
    assert saved.examples == (EXAMPLE.replace(reason="It is shorter."),)
    assert saved.tuned_on == ("q1",)


def test_the_editor_keeps_and_offers_a_check_of_claims(app, workspace, rubric):
    app.open("rubrics", rubric="groundedness")
    assert "Not saved yet." not in app.lines
    app.open("rubrics", rubric="mine")
    app.choose("Kind of criterion 1", "Supported claims")
    app.click("Save as a new version")
    assert workspace.rubrics.get("mine").criteria[0].kind == "claims"


def propose(app, base, draft):
    """Have another page of the visitor's session propose a draft."""

    def page(base, draft):
        from pages.parts.rubrics.rubric_form import open_draft

        open_draft(base, draft)

    other = AppTest.from_function(page, args=(base, draft))
    other.session_state["unsaved drafts"] = app.test.session_state["unsaved drafts"]
    assert not other.run().exception
    app.run()


def test_a_proposed_draft_shows_its_changes_and_asks_before_it_replaces_edits(
    app, workspace, rubric
):
    app.open("rubrics", rubric="mine")
    app.fill("Passing score", 9.0)
    propose(app, rubric, rubric.replace(guidelines=("Be fair.",), tuned_on=("q1",)))
    assert "A proposed draft is waiting." in app.text
    assert "Passing score: 6 → 9." in app.text
    app.click("Replace my edits with it")
    assert "Added the guideline “Be fair.”" in app.text
    assert workspace.rubrics.get("mine") == rubric
    app.click("Save as a new version")
    saved = workspace.rubrics.get("mine")
    assert (saved.version, saved.passing_score, saved.tuned_on) == (2, 6, ("q1",))


@pytest.fixture
def described(app, lab, server, workspace):
    """The page, with a description typed and a model chosen that names its draft "default"."""
    criteria = [{"name": "warm", "description": "It is warm.", "weight": 2}]
    draft = {"name": "default", "criteria": criteria, "passing_score": 7}
    server.answer = lambda seen: json.dumps(draft)
    workspace.datasets.add(TICKETS)
    app.open("rubrics", describe="yes")
    app.choose("Judge", "lab:large")
    app.choose("For the dataset (optional)", "tickets")
    app.fill("What matters in an answer?", "It is warm.")
    app.choose("Model that writes the draft", "lab:large")
    return app


def test_a_models_draft_opens_unsaved_under_a_free_name(described, reloaded, workspace, server):
    described.fill("Passing score", 9.0)
    described.click("Draft the rubric")
    app = reloaded(described, "rubrics")
    app.wait_for("The weights added up to 2")
    assert "default 2" not in workspace.rubrics.all()
    app = reloaded(app, "rubrics")
    app.click("Save the rubric")
    assert workspace.rubrics.get("default 2").criteria[0].name == "warm"
    assert len(server.calls_to("large")) == 1
    app.open("rubrics", rubric="default")
    assert "Passing score: 6 → 9." in app.text


def test_a_failing_model_loses_nothing(described, server):
    server.answer = lambda seen: error(400, "bad day")
    described.click("Draft the rubric")
    described.wait_for("bad day")
    assert described.test.text_area[0].value == "It is warm."
    assert "Draft the rubric" in described.buttons
