"""The three sentences, and the explanation in the command, in Python and in reports."""

import json

import pytest
from markupsafe import escape

import evalcore
from evalcore.records.text import markdown_text
from tests.support.explaining import SUBJECTS, support_rows, support_runs
from tests.support.voting import mark, stored_runs


def test_the_sentences_say_who_wins_where_and_why(workspace):
    a, b = support_runs(workspace, apologises=0.3, apology_fails=True, loses_on="printer")
    explanation = evalcore.explain(a.id, b.id, workspace=workspace)
    who, where, why = explanation.summary
    assert who == workspace.analysis.compare(a, b).verdict
    (topic,) = [topic for topic in explanation.topics if topic.stands_out]
    assert topic.cases == 100 and topic.difference < -0.5
    assert where.startswith(f"old is further ahead still on the topic “{topic.name}”")
    assert why.startswith("In their answers, new apologi")
    assert "goes with losing" in why
    assert "is not shown to cause it" in " ".join(explanation.notes)


def test_a_habit_of_the_losing_model_does_not_go_with_losing(workspace):
    a, b = support_runs(workspace, apologises=0.4, loses_on="printer")
    explanation = workspace.explanations.explain(a, b)
    assert explanation.traits
    assert not any(trait.association.goes_with for trait in explanation.traits)
    assert explanation.summary[2].endswith("none of this is shown to go with winning.")


def test_equal_models_have_nothing_to_explain(workspace):
    explanation = workspace.explanations.explain(*support_runs(workspace))
    assert (explanation.traits, explanation.reasons, explanation.identified) == ((), (), None)
    assert not any(topic.flagged for topic in explanation.topics)
    assert explanation.summary[1].startswith("Neither model stands out in any of the")
    assert explanation.summary[2].startswith("No difference in the form or wording")


def test_runs_without_a_verdict_still_have_traits_and_topics(workspace, cli):
    a, b = support_runs(workspace, "none", apologises=0.3)
    done = cli("explain", a.id, b.id, "--format", "json")
    assert done.code == 0
    assert done.json["summary"][0].startswith("There is no verdict yet on old and new")
    assert done.json["traits"][0]["a"] == 0 < done.json["traits"][0]["p_adjusted"] < 0.05
    assert 0.5 < done.json["identified"] < 0.8
    assert sum(topic["cases"] for topic in done.json["topics"]) == 400
    assert {(t["difference"], t["ci"], t["flagged"]) for t in done.json["topics"]} == {
        (None, None, False)
    }
    assert "\n".join(done.json["summary"]) in cli("explain", a.id, b.id).out


def test_scores_that_people_have_overruled_explain_nothing(workspace):
    a, b = support_runs(workspace, apologises=0.6, apology_fails=True, loses_on="printer")
    assert workspace.explanations.explain(a, b).traits[0].association
    mark(workspace, a, "Kim", 30, "fail")
    mark(workspace, b, "Kim", 30, "pass")
    explanation = workspace.explanations.explain(a, b)
    assert "reviews overrule the scores" in explanation.summary[1]
    assert not any(trait.association for trait in explanation.traits)
    assert not any(topic.ci for topic in explanation.topics)


def test_a_file_of_scores_alone_says_that_it_has_no_answers(workspace):
    rows = [{"input": f"Q{n}", "score_a": n % 2, "score_b": 1} for n in range(30)]
    a, b = evalcore.run(rows, workspace=workspace).runs
    summary = evalcore.explain(a, b, workspace=workspace).summary
    assert (
        summary[2]
        == "Why they differ cannot be said, because no case has the text of both answers."
    )


def test_the_sentences_open_the_html_and_markdown_reports(workspace):
    rows = [row | {"<b>new": row.pop("new")} for row in support_rows(apologises=0.3)]
    a, b = stored_runs(workspace, rows, ("old", "<b>new"), scorers=["numeric"])
    explanation = workspace.explanations.explain(a, b)
    report = workspace.reports.of_runs([a.id, b.id])
    for format, escaped, figures in (("html", escape, "<table"), ("markdown", markdown_text, "|")):
        text = report.render(format)
        places = [text.index(escaped(sentence)) for sentence in explanation.summary]
        assert places == sorted(places) and places[-1] < text.index(figures)
        assert "How the answers differ" in text
        assert "<b>new" not in text.replace("\\<", "")
    assert json.loads(report.render("json"))["explanation"] == explanation.model_dump(mode="json")


def test_the_json_that_a_run_ends_with_has_no_explanation(workspace):
    report = evalcore.run(
        support_rows(60), scorers=["numeric"], outputs=["old", "new"], workspace=workspace
    )
    assert json.loads(report.render("json"))["explanation"] is None
    assert "No difference in the form or wording" in report.render("markdown")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--metric", "nothing"),
        ("--rater", "Nobody has chosen"),
        ("--cluster-by", "no column “nothing”"),
    ],
)
def test_an_unknown_name_is_refused(workspace, cli, option, message):
    a, b = support_runs(workspace, size=20)
    done = cli("explain", a.id, b.id, option, "nothing")
    assert done.code == 2
    assert message in done.err


def test_the_ways_to_word_an_apology_are_one_trait(workspace):
    wordings = ["Sorry about that.", "I apologize for the confusion.", "Sorry for the delay."]
    rows = support_rows(600)
    for number, row in enumerate(rows[::4]):
        row["new"] = f"{wordings[number % 3]} {row['new']}"
    traits = workspace.explanations.explain(*stored_runs(workspace, rows)).traits
    assert [trait.name for trait in traits if "polog" in trait.name or "orry" in trait.name] == [
        "Apologies"
    ]


@pytest.mark.filterwarnings("ignore:Same input")
def test_many_copies_of_one_question_hide_no_trait(workspace):
    rows = support_rows(300, apologises=0.25)
    turned = next(row for row in rows if "apologize" in row["new"])
    rows += [turned | {"id": f"copy{n}", "old": turned["new"], "new": "No."} for n in range(200)]
    explanation = workspace.explanations.explain(*stored_runs(workspace, rows))
    assert 0.15 < explanation.traits[0].b < 0.35
    assert "Left out 200 pairs whose question repeats another's." in explanation.notes


def test_refusals_that_fail_lead_the_reasons_why(workspace):
    rows = support_rows(400)
    for row in rows:
        row["new"] = f"Sure! Let me look into it. {row['new']}"
    for row in rows[::5]:
        row["new"] = "I'm sorry, but I can't help with that request."
    runs = stored_runs(workspace, rows, scorers=["numeric"])
    explanation = workspace.explanations.explain(*runs)
    assert explanation.summary[2].startswith("In their answers, new refuses (")
    assert explanation.summary[2].count("goes with") == 1


def test_a_topic_that_is_also_a_slice_is_named_once(workspace):
    subjects = list(SUBJECTS)
    rows = support_rows(400, loses_on="printer")
    rows = [row | {"category": subjects[number % 4]} for number, row in enumerate(rows)]
    runs = stored_runs(workspace, rows, scorers=["numeric"])
    where = workspace.explanations.explain(*runs).summary[1]
    assert where.startswith("old is furthest ahead where category is “printer”")
    assert "topic" not in where


def test_a_small_habit_is_not_offered_as_the_reason(workspace):
    rows = [row | {"new": row["new"].replace(" ", "; ", 1)} for row in support_rows(200)]
    explanation = workspace.explanations.explain(*stored_runs(workspace, rows))
    assert {trait.kind for trait in explanation.traits} == {"habit"}
    assert explanation.summary[2].startswith("Only small habits were found to differ")
