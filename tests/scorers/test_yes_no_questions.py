"""A criterion that is a yes/no question: how it is written, asked, answered and weighed."""

import json

import pytest

import evalcore
from evalcore import Criterion, Rubric
from evalcore.guard.verdicts import Unreadable
from evalcore.records.errors import EvalcoreError
from evalcore.records.rubrics import weighted_score
from evalcore.records.text import digest
from evalcore.reports.sentences.rubrics import rubric_cautions, rubric_changes
from evalcore.scorers.judges.presets import PRESETS
from evalcore.scorers.judges.rubric_replies import read_scores
from tests.support.tools import TICKETS

POLITE = Criterion(name="polite", description="Is it polite?", kind="yes/no", weight=1)
RUDE = Criterion(name="rude", description="Is it rude?", kind="yes/no", good_answer="no", weight=1)


def graded(rubric, **entries):
    return weighted_score(rubric, *read_scores(json.dumps({"scores": entries}), rubric))


def alone(criterion, **fields):
    return Rubric(name="r", criteria=[criterion], **fields)


def from_yaml(workspace, tmp_path, fields):
    file = tmp_path / "r.yaml"
    file.write_text(f"criteria:\n  - {{name: c, weight: 1, {fields}}}\n")
    return workspace.rubrics.read(file)


@pytest.mark.parametrize("kind", ["yes/no", "Yes/No", "yes_no", "yes or no", "boolean", "binary"])
def test_the_kind_is_read_as_people_type_it(workspace, tmp_path, kind):
    (criterion,) = from_yaml(workspace, tmp_path, f"kind: {kind}").criteria
    assert (criterion.kind, criterion.good_answer) == ("yes/no", "yes")


@pytest.mark.parametrize("as_json", [False, True])
def test_no_as_the_good_answer_survives_a_file(workspace, tmp_path, as_json):
    rubric = from_yaml(workspace, tmp_path, "kind: bool, good_answer: no")
    assert rubric.criteria[0].good_answer == "no"
    (tmp_path / "again.yaml").write_text(workspace.rubrics.export(rubric, as_json=as_json))
    assert workspace.rubrics.read(tmp_path / "again.yaml") == rubric


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("kind: yes/no, description: 'Is it rude?'", "say which answer is the good one"),
        ("kind: yes/no, description: 'Does it make anything up?'", "say which answer"),
        ("kind: yes/no, description: 'Is it not helpful?'", "say which answer"),
        ("kind: yes/no, good_answer: maybe", "should be 'yes' or 'no'"),
        ("kind: yes/no, low: Curt", "has no low, middle or high"),
        ("good_answer: no", "needs “kind: yes/no”"),
        ("kind: stars", "should be 'score', 'yes/no' or 'claims'"),
    ],
)
def test_a_doubtful_criterion_is_refused(workspace, tmp_path, fields, message):
    with pytest.raises(EvalcoreError, match=message):
        from_yaml(workspace, tmp_path, fields)


def test_a_question_about_avoiding_a_fault_needs_no_good_answer():
    criterion = Criterion(name="c", description="Is it free of errors?", kind="yes/no", weight=1)
    assert criterion.good_answer == "yes"


@pytest.mark.parametrize(
    ("entry", "is_yes"),
    [
        ({"answer": "yes"}, True),
        ({"Answer": "Yes."}, True),
        ({"answer": True}, True),
        ({"score": "NO"}, False),
        (" false ", False),
        (False, False),
    ],
)
def test_only_the_good_answer_passes(entry, is_yes):
    assert graded(alone(POLITE), polite=entry).passed is is_yes
    rude = graded(alone(RUDE), rude=entry)
    assert (rude.passed, rude.score) == (not is_yes, float(not is_yes))
    assert rude.criteria[0].answer == ("yes" if is_yes else "no")


@pytest.mark.parametrize(
    "entry",
    [1, 0, 10, "1", {"score": 10}, "maybe", "yes and no", "no?", "", None, ["yes"], "not really"],
)
def test_anything_but_a_plain_yes_or_no_is_unreadable(entry):
    with pytest.raises(Unreadable, match="no plain yes or no for “polite”"):
        graded(alone(POLITE), polite=entry)


def test_a_yes_is_no_score():
    with pytest.raises(Unreadable, match="no single score"):
        graded(alone(Criterion(name="tone", weight=1)), tone="yes")


def test_questions_and_scores_are_weighed_together():
    criteria = [Criterion(name="right", weight=0.75), RUDE.replace(weight=0.25)]
    rubric = Rubric(name="r", criteria=criteria, passing_score=7)
    assert graded(rubric, right=8, rude="no").score == 0.85
    score = graded(rubric, right=8, rude="yes")
    assert (score.passed, score.reason) == (False, "6 of 10; passes at 7. “rude”: Yes.")


def test_a_critical_question_fails_even_at_a_passing_score_of_0():
    rubric = alone(RUDE.replace(critical=True), passing_score=0)
    assert graded(rubric, rude="yes").passed is False
    assert graded(rubric, rude="no").passed is True
    assert "every answer passes" in rubric_cautions(alone(RUDE, passing_score=0))[0]


def test_the_judge_is_asked_the_question_and_not_told_the_good_answer(server, workspace):
    server.answer = lambda seen: json.dumps({"scores": {"rude": {"answer": "yes"}}})
    workspace.models.connect("lab", "compatible", server.url)
    result = evalcore.judge("Hello", "Go away", judge="lab:judge", rubric=alone(RUDE))
    assert result.status == "failed"
    (seen,) = server.calls_to("judge")
    assert "- rude (yes or no): Is it rude?" in seen.texts[0]
    assert "0 (worst)" not in seen.texts[0]
    schema = seen.body["response_format"]["json_schema"]["schema"]
    asked = schema["properties"]["scores"]["properties"]["rude"]["properties"]
    assert asked["answer"]["enum"] == ["yes", "no"]


def test_a_rubric_without_the_new_fields_keeps_its_prompt_and_its_fingerprint(workspace):
    dataset = workspace.datasets.add(TICKETS)
    prompt = workspace.rubrics.prompt(PRESETS["code-review"], dataset, [])
    assert digest(prompt) == "7518f9a97f5a742149acb871"
    assert PRESETS["code-review"].fingerprint == "3007a34d28057ed8512539a2"


def test_another_good_answer_is_a_difference_between_versions():
    changed = alone(RUDE.replace(good_answer="yes"))
    assert rubric_changes(alone(RUDE), changed) == [
        "“rude” was a yes/no question, where no is good, and is now a yes/no question, where yes "
        "is good."
    ]
    assert "seems to ask about a fault" in rubric_cautions(changed)[0]
