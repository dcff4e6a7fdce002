"""A model drafts a rubric from a sentence."""

import json

import pytest

from evalcore.guard.verdicts import Unreadable
from evalcore.jobs.rubric_drafting.reading import read_draft
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Price
from evalcore.records.templates import Template
from tests.support.server import error
from tests.support.tools import write_csv

RUDE = {"name": "rude", "kind": "yes/no", "description": "Is it rude?", "good_answer": "no"}


def reply(*criteria, **fields):
    return json.dumps({"name": "support", "criteria": criteria, "passing_score": 7, **fields})


def scored(name="right", weight=1, **fields):
    return {"name": name, "kind": "score", "good_answer": "none", "weight": weight, **fields}


@pytest.fixture
def model(server, workspace):
    server.answer = lambda seen: reply(scored(weight=0.6), RUDE | {"weight": 0.4})
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.set_price("lab:writer", Price(input=1, output=2))
    return "lab:writer"


def test_a_draft_is_a_job_with_one_call_and_is_not_saved(workspace, model):
    rubric = workspace.rubrics.draft("Right, and never rude.", model)
    assert [(each.name, each.kind, each.good_answer) for each in rubric.criteria] == [
        ("right", "score", None),
        ("rude", "yes/no", "no"),
    ]
    assert (rubric.name, rubric.passing_score) == ("support", 7)
    assert "support" not in workspace.rubrics.all()
    (job,) = workspace.jobs.all()
    assert (job.status, len(workspace.jobs.calls(job))) == ("completed", 1)


def test_the_same_request_is_not_paid_for_twice_and_takes_a_free_name(workspace, server, model):
    workspace.rubrics.save(workspace.rubrics.draft("Right.", model))
    assert workspace.rubrics.draft("Right.", model).name == "support 2"
    assert len(server.calls_to("writer")) == 1


def test_the_model_is_sent_column_names_but_no_case_or_grade(workspace, server, model, tmp_path):
    header = ["question", "policy", "output", "human_label", "human_note"]
    rows = [[f"secret {n}", f"secret policy {n}", "secret", "pass", "secret"] for n in range(4)]
    rows[0][3] = "fail"
    file = write_csv(tmp_path / "cases.csv", header, rows)
    workspace.rubrics.draft("It follows the policy.", model, dataset=str(file))
    (seen,) = server.calls_to("writer")
    assert seen.fenced("columns") == "policy"
    assert "secret" not in json.dumps(seen.body)


def test_a_function_can_write_the_draft_and_mending_is_a_warning(workspace):
    with pytest.warns(UserWarning, match="added up to 100, and were scaled"):
        rubric = workspace.rubrics.draft("Right.", lambda prompt: reply(scored(weight=100)))
    assert rubric.criteria[0].weight == 1


@pytest.mark.parametrize(
    ("answer", "message"),
    [("Sorry.", "could not be used, as it holds no"), (error(400, "bad day"), "bad day")],
)
def test_a_model_that_gives_no_draft_is_an_error_with_its_cause(
    workspace, server, model, answer, message
):
    server.answer = lambda seen: answer
    with pytest.raises(EvalcoreError, match=message):
        workspace.rubrics.draft("Right.", model)


def test_nothing_is_sent_without_a_description_a_model_or_a_budget(workspace, server, model):
    with pytest.raises(EvalcoreError, match="Say in a sentence"):
        workspace.rubrics.draft(" ", model)
    with pytest.raises(EvalcoreError, match="Name a model"):
        workspace.rubrics.draft("Right.")
    with pytest.raises(EvalcoreError, match="budget"):
        workspace.rubrics.draft("Right.", model, budget_usd=0.00001)
    assert not server.calls_to("writer")


@pytest.mark.parametrize(
    ("given", "weights"),
    [((3, 1), [0.75, 0.25]), (("60%", "0.4"), [0.6, 0.4]), ((None, None), [0.5, 0.5])],
)
def test_weights_are_scaled(given, weights):
    drafted = read_draft(reply(scored("a", given[0]), scored("b", given[1])), [])
    assert [each.weight for each in drafted.rubric.criteria] == weights


def test_a_repeated_criterion_is_dropped_and_a_repeated_name_is_numbered():
    drafted = read_draft(reply(scored("Tone"), scored("Tone"), scored("tone", low="Curt")), [])
    assert [each.name for each in drafted.rubric.criteria] == ["Tone", "tone 2"]


def test_an_unknown_column_becomes_a_plain_word():
    text = "The {answer} follows {policy} and {{ the rules }}."
    drafted = read_draft(reply(scored(description=text)), ["policy"])
    mended = drafted.rubric.criteria[0].description
    assert mended == "The answer follows {policy} and the rules."
    assert not Template(mended, ["policy"]).unknown
    (note,) = drafted.notes
    assert "“the rules”" in note


@pytest.mark.parametrize("passing_score", [70, 0.7, 0, None, "high"])
def test_an_unusable_passing_score_is_replaced_and_noted(passing_score):
    drafted = read_draft(reply(scored(), passing_score=passing_score, name="a@b"), [])
    assert (drafted.rubric.passing_score, drafted.rubric.name) == (6, "a b")
    assert "passing score" in drafted.notes[0]


@pytest.mark.parametrize(
    ("criteria", "cause"),
    [
        ([], "no criteria"),
        (["tone"], "not a list of criteria"),
        ([scored(name=" ")], "has no name"),
        ([scored(weight=-1)], "no weight of zero or more"),
        ([scored(critical="maybe")], "is critical"),
        ([scored(kind="stars")], "is not valid"),
        ([scored(good_answer="no")], "is a score"),
        ([RUDE | {"good_answer": "none"}], "seems to ask about a fault"),
    ],
)
def test_a_draft_whose_meaning_is_in_doubt_is_refused(criteria, cause):
    with pytest.raises(Unreadable, match=cause):
        read_draft(reply(*criteria), [])
