"""A saved model keeps its versions, which can be named, run, compared and gone back to."""

import pytest

import evalcore
from evalcore.analysis.model_differences import word_differences
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.models import SavedModel
from tests.support.server import verdict

ROWS = [{"input": f"q{number}", "expected": f"q{number}"} for number in range(3)]


@pytest.fixture
def models(workspace, server):
    models = workspace.models
    models.connect("lab", "compatible", server.url)
    models.save("terse", "lab:m", system="Answer in one word.")
    models.save("terse", "lab:m", system="Answer in one <b>line</b>.", top_p=0.5, replace=True)
    return models


def run(workspace, *names):
    report = evalcore.run(ROWS, models=names, scorers=["exact"], no_cache=True)
    return [workspace.runs.get(each.id) for each in report.runs]


def test_saving_keeps_the_earlier_versions_and_adds_none_for_the_same_model(models):
    assert models.save("terse", "lab:m", **models.find("terse").chosen()).version == 2
    with pytest.raises(NameTakenError, match="would become its version 3"):
        models.save("terse", "lab:other")
    assert models.find("Terse@1").system == "Answer in one word."
    assert models.choices() == ["terse", "terse@1"]
    with pytest.raises(EvalcoreError, match="has no version 3. Its latest is version 2"):
        models.find("terse@3")


def test_a_name_that_holds_an_at_sign_keeps_its_meaning(models):
    models.save("terse 2", "lab:spaced")
    assert models.find("terse@2").name == "terse"
    models.save("terse@1", "lab:named")
    assert models.find("terse@1").model == models.find("terse@1@1").model == "lab:named"
    assert models.reference(models.versions("terse")[0]) == "terse@v1"
    assert models.find("terse@v1").system == "Answer in one word."


def test_a_model_that_was_saved_without_a_version_is_version_one():
    assert SavedModel.model_validate_json('{"name": "old", "model": "lab:m"}').version == 1


def test_two_versions_run_side_by_side_and_are_told_apart(models, workspace, server, app):
    a, b = run(workspace, "terse@1", "terse")
    assert len({seen.texts[0] for seen in server.seen}) == 2
    assert (a.spec.model.version, b.spec.model.version) == (1, 2)
    result = workspace.analysis.compare(a, b)
    assert (result.a.model, result.b.model) == ("terse@1", "terse@2")
    assert workspace.runs.find_by_name("terse@2").id == b.id
    app.open("compare", a=a.id, b=b.id)
    assert "What differs: system prompt and top p" in [each.label for each in app.test.expander]


def test_a_judge_and_a_gate_can_name_a_version(models, workspace, server):
    server.answer = lambda seen: verdict(9)
    report = evalcore.run(ROWS, models=["lab:other"], judge="terse@1", rubric="correctness")
    judge = workspace.runs.get(report.runs[0].id).spec.scoring.judge
    assert (judge.version, judge.system) == (1, "Answer in one word.")
    stage = "{name: s, dataset: dataset, model: 'lab:m', judge: terse@1, min_pass_rate: 0}"
    workspace.gates.save(f"title: Nightly\nstages: [{stage}]")
    assert models.saved_model_dependents("terse") == ["the gate “Nightly”"]


def test_a_trend_follows_one_model_across_its_versions(models, workspace, app):
    (first,) = run(workspace, "terse@1")
    run(workspace, "terse@2")
    points = workspace.analysis.trend("dataset", "pass_rate")
    assert [point.model for point in points] == ["terse", "terse"]
    assert points[1].continues == first.id
    app.open("trends")
    assert "Version 2. Changed: system prompt, top p." in app.text


def test_the_models_page_shows_the_difference_and_goes_back(models, app):
    app.open("models", tab="saved", saved="terse")
    (card,) = [each.proto.body for each in app.test.get("html") if "<del" in each.proto.body]
    assert ">word</del>" in card
    assert ">&lt;b&gt;line&lt;/b&gt;</ins>" in card
    app.click("Go back to version 1")
    assert [each.top_p for each in models.versions("terse")] == [None, 0.5, None]
    assert "Went back to version 1" in app.text
    assert models.restore("terse", 1).version == 3


@pytest.mark.parametrize("lines", [1, 2000])
def test_a_rewritten_phrase_is_one_change(lines):
    start = "".join(f"Rule {number} holds.\n" for number in range(lines))
    pieces = word_differences(f"{start}Be very brief: {{input}}", f"{start}Be quite exact: {{q}}")
    changes = [tuple(piece) for piece in pieces if piece.kind != "same"]
    assert changes == [
        ("removed", "very brief"),
        ("added", "quite exact"),
        ("removed", "{input}"),
        ("added", "{q}"),
    ]
