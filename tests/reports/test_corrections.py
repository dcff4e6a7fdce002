"""Every report counts the corrections, and gives its figures without them too."""

import csv
import io
import json

import openpyxl
import pytest

import evalcore
from evalcore.reports.tables import history_table
from tests.support.correcting import correct

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BY = {"reason": "Read <b>again</b>.", "author": "Ann"}


@pytest.fixture
def corrected(workspace):
    """Both models pass 10 of 20 cases, until B's other answers are corrected to passes."""
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "expected": "yes", "a": "yes", "b": "yes"}
        | ({"a": "no", "b": "yeah"} if n < 10 else {})
        for n in range(20)
    ]
    evalcore.run(rows, outputs=["a", "b"], scorers=["exact"])
    for n in range(10):
        correct(workspace, "2", f"c{n}", passed=True, **BY)


def test_a_winner_that_depends_on_corrections_says_so_in_every_format(corrected, workspace):
    found = evalcore.compare("1", "2")
    assert (found.winner, found.difference, found.corrections.without.difference) == ("b", 0.5, 0)
    assert (
        "depends on 10 corrections by hand: by the scorers alone, there is no clear"
        in found.verdict
    )
    report = evalcore.report("1", "2")
    texts = {name: report.render(name) for name in ("summary", "text", "markdown", "html", "junit")}
    summary = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))["Summary"]
    texts["xlsx"] = " ".join(str(cell) for row in summary.values for cell in row)
    for name, text in texts.items():
        text = " ".join(text.replace("\\", "").split())
        assert "10 scores were corrected by people" in text, name
        assert "Without corrections, b has 50.0% against 50.0% for a" in text, name
        assert "This depends on" in text, name

    rows = list(csv.DictReader(io.StringIO(report.to_bytes("csv").decode("utf-8-sig"))))
    column = next(name for name in rows[0] if name.endswith("uncorrected_status"))
    assert sum(row[column] == "passed" for row in rows[20:]) == 10

    document = json.loads(report.to_bytes("json"))
    first = document["corrections"][0]
    assert len(document["corrections"]) == document["runs"][1]["summary"]["corrected"] == 10
    assert [first[key] for key in ("run", "case_id", "scorer", "original", "score")] == [
        "2",
        "c0",
        "exact",
        0,
        1,
    ]
    assert document["runs"][1]["summary"]["uncorrected"]["pass_rate"] == 0.5
    assert json.loads(evalcore.report("1").to_bytes("json"))["corrections"] == []
    assert "its pass rate is 50.0%" in evalcore.report("2").render("summary")

    assert "100.0% (50.0% without 10 corrections)" in history_table(workspace.runs.all()).rows[0]
    board = workspace.analysis.leaderboard(workspace.runs.all())
    assert "by the scorers alone, no model is clearly the best" in board.verdict
    assert "b 50.0%, a 50.0%" in board.notes[0]

    stage = {"name": "s", "dataset": "dataset", "output": "b", "scorers": ["exact"]}
    outcome = evalcore.gate({"stages": [stage | {"min_pass_rate": 0.9}]})
    assert outcome.passed
    assert "its pass rate is 50.0% and the stage would fail" in outcome.verdict
    correct(workspace, "2", "c0", passed=None, **BY)
    assert "pass rate of 100.0%, which is now 95.0%" in workspace.reports.of_gate(outcome).render(
        "text"
    )


def test_trust_and_the_review_check_read_the_original_scores(workspace):
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "expected": "yes", "a": "yes", "b": "yeah"}
        for n in range(30)
    ]
    evalcore.run(rows, outputs=["a", "b"], scorers=["exact"])
    session = workspace.reviews.session(workspace.runs.all()[::-1], "Bo", "mark")
    for _ in range(30):
        session.cast(session.queue().task.vote("pass"))

    def estimates():
        runs = workspace.runs.all()[::-1]
        trust, check = workspace.reviews.trust(*runs), evalcore.compare("1", "2").review_check
        return trust.graders, trust.corrected, check.difference, check.ci

    before = estimates()
    for n in range(0, 30, 6):
        correct(workspace, "2", f"c{n}", passed=True, **BY)
    assert all(before[:2])
    assert estimates() == before


def test_decided_answers_are_told_apart_from_corrected_ones(workspace):
    outputs = ["It is either 4 or 5.", "7", "4"]
    evalcore.run(
        [{"input": f"q{n}", "expected": "4", "output": text} for n, text in enumerate(outputs)]
    )
    run = workspace.runs.get("1")
    for case in workspace.datasets.cases(run.dataset)[:2]:
        workspace.corrections.add(run, case.id, passed=True, **BY)
    text = " ".join(evalcore.report("1").render("text").split())
    assert text.count("1 score was corrected by a person, and 1 score was decided by a person") == 1
    assert "its pass rate is 50.0% over 2 cases" in text
