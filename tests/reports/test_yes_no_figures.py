"""A yes/no question is shown as Yes, No and a share of yes, and "no" can be the better answer."""

import json

import pytest

import evalcore
from evalcore import Criterion, Rubric, Workspace
from evalcore.records.errors import EvalcoreError
from evalcore.reports.tables import gaps_table, scorers_table
from tests.support.tools import write_csv

RUBRIC = Rubric(
    name="manners",
    criteria=[
        Criterion(name="right", weight=0.5),
        Criterion(
            name="rude",
            description="Is it rude?",
            kind="yes/no",
            good_answer="no",
            weight=0.5,
            critical=True,
        ),
    ],
    passing_score=0,
    guidelines=["Sarcasm is <b>rude</b>."],
)


@pytest.fixture
def report(workspace, server, tmp_path):
    """The model "a" is rude in 2 of 20 cases, and "b" in 16."""

    def judge(seen):
        return json.dumps({"scores": {"right": 8, "rude": "Go away" in seen.fenced("answer")}})

    server.answer = judge
    workspace.models.connect("lab", "compatible", server.url)
    rows = [
        [f"c{n}", f"Q{n}", "Go away" if n < 2 else "Gladly", "Go away!" if n < 16 else "Sure"]
        for n in range(20)
    ]
    file = write_csv(tmp_path / "two.csv", ["id", "input", "output_a", "output_b"], rows)
    return evalcore.run(file, judge="lab:judge", rubric=RUBRIC)


def test_tables_and_the_verdict_give_the_share_of_yes(workspace, report):
    row = scorers_table([workspace.runs.get("1")]).rows[-1]
    assert (row[2], row[4]) == ("10.0% (share of yes, where no is good)", "90.0%")
    comparison = evalcore.compare("1", "2", metric="rude")
    assert comparison.winner == "a"
    assert "on “rude”: 10.0% against 80.0% (share of yes, where no is good)" in comparison.verdict
    assert {"10.0%", "80.0%", "+70.0"} <= set(gaps_table(comparison).rows[-1])


def test_a_gate_fails_when_the_share_of_the_bad_answer_rises(workspace, report, tmp_path):
    stage = {"name": "s", "dataset": "two", "output": "output_b", "judge": "lab:judge"}
    stage |= {"rubric": RUBRIC.model_dump(mode="json"), "baseline": "1", "metric": "rude"}
    (tmp_path / "gate.json").write_text(json.dumps({"stages": [stage]}))
    outcome = evalcore.gate(tmp_path / "gate.json")
    assert not outcome.passed
    text = outcome.stages[0].conditions[-1].text
    assert "(share of yes, where no is good) is +70.0 points" in text
    assert "does not rule out a rise" in text


def test_a_correction_turns_the_answer_round_whatever_the_passing_score(workspace, report):
    run = workspace.runs.get("1")
    by = {"scorer": "rubric.rude", "reason": "It is sarcastic.", "author": "Ann"}
    with pytest.raises(EvalcoreError, match="no score between"):
        workspace.corrections.add(run, "c5", score=0.5, **by)
    result = workspace.corrections.add(run, "c5", passed=False, **by)
    assert (result.status, result.scores["rubric"].criteria[1].answer) == ("failed", "yes")


def test_reports_describe_the_rubric_and_keep_the_answers(report, tmp_path):
    report.save(tmp_path / "r.html")
    html = (tmp_path / "r.html").read_text()
    assert "A yes/no question, where no is good" in html
    assert "Sarcasm is &lt;b&gt;rude" in html
    report.save(tmp_path / "r.json")
    other = Workspace(tmp_path / "other")
    other.reports.import_report(tmp_path / "r.json")
    other.reports.of_runs(["1", "2"]).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text().replace(" ", "").count('"answer":"yes"') == 18


def test_an_export_of_the_cases_says_yes_and_no(workspace, report):
    selection = workspace.case_table.select(workspace.case_table.of(["1"]), scorer="rubric.rude")
    exported = workspace.case_table.export(selection).decode()
    assert (exported.count("failed,Yes,"), exported.count("passed,No,")) == (2, 18)


def test_the_pages_say_yes_and_no(app, report):
    app.open("runs", run="1", scorer="rubric.rude")
    assert "10.0% (share of yes, where no is good)" in app.text
    app.open("compare", a="1", b="2", tab="cases", scorer="rubric.rude", case="c0")
    assert "rude Yes (fails)" in app.text


def test_the_leaderboard_and_trends_give_the_share_of_yes(app, report):
    app.open("leaderboard", metric="rubric.rude")
    assert "share of yes, where no is good" in app.text
    assert app.text.index("10.0%") < app.text.index("80.0%")
    app.open("trends", metric="rubric.rude")
    assert "10.0% (share of yes, where no is good)" in app.text


def test_the_form_for_a_correction_asks_for_a_yes_or_a_no(app, workspace, report):
    app.open("runs", run="1", tab="cases", case="c5")
    app.choose("Score", "rubric.rude")
    assert "Originally: passed (No)." in app.text
    app.fill("Reason", "It is sarcastic.")
    app.fill("Your name", "Ann")
    app.click("Save the correction")
    assert "corrected from passed (No) to failed (Yes) by Ann" in app.text
