"""A verdict on preference reads as such in every format, with the votes beside their cases."""

import csv
import html
import io
import re
from xml.etree import ElementTree

import openpyxl
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.records.options import ProviderOptions
from tests.support.pairwise import judge_pairs
from tests.support.server import error
from tests.support.voting import judge, mark, open_rows, review, stored_runs

NOTE = "=1+1 <script>alert(1)</script> ![x](http://example.com/x.png)"


@pytest.fixture
def voted(workspace, server):
    """Two runs without scores, on which a judge and Ann prefer the new model."""
    a, b = stored_runs(workspace, open_rows())
    judge(workspace, server, a, b, "wise")
    review(workspace, a, b, "Ann", 30, note=NOTE)
    return a, b


def visible_text(report):
    page = report.render("html").partition("<body>")[2]
    assert "&lt;td" not in page
    return html.unescape(re.sub(r"<[^>]+>", "", page))


def test_no_format_speaks_of_missing_scores(workspace, voted):
    report = evalcore.report(*(run.id for run in voted))
    assert report.complete
    texts = [report.render(name) for name in ("text", "summary", "markdown", "csv", "junit")]
    for text in [*texts, visible_text(report)]:
        assert not re.search(
            "unscored|passed|regression|pass rate|no scorer|result_score", text, re.I
        )
    for text in (report.render("summary"), report.render("junit"), visible_text(report)):
        assert text.count(report.comparison.verdict) == 1
        assert "The judge compatible:wise preferred new" in text
    assert all(part in visible_text(report) for part in ("Win rate of new", "topic: x", "At equal"))
    suites = ElementTree.fromstring(report.render("junit"))
    assert [(each.get("tests"), each.get("errors")) for each in suites] == [
        ("40", "0"),
        ("40", "0"),
        ("1", "0"),
    ]
    assert suites.find(".//error") is None


def test_reasons_and_notes_stand_with_their_case_and_stay_text(workspace, voted):
    a, b = voted
    report = evalcore.report(b.id, a.id)
    reasons = [
        "Reason, in which “A” is old and “B” is new: wise read old first.",
        "Reason, in which “A” is new and “B” is old: wise read new first.",
    ]
    assert [visible_text(report).count(text) for text in (*reasons, NOTE)] == [40, 40, 30]
    assert "<script" not in report.render("html")
    assert all(text in report.render("text") for text in (*reasons, NOTE))
    markdown = report.render("markdown")
    assert ("wise read new first" in markdown, "![x](" in markdown) == (True, False)

    rows = list(csv.DictReader(io.StringIO(report.render("csv"))))
    by_case = {(row["id"], row["model"]): row for row in rows}
    outcomes = [
        by_case[key]["result_vote_compatible:wise"]
        for key in [("c1", "new"), ("c1", "old"), ("c3", "old")]
    ]
    assert outcomes == ["won", "lost", "tie (flipped)"]
    assert by_case["c1", "old"]["result_reasons_compatible:wise"].splitlines() == reasons
    frame = report.to_dataframe()
    assert frame["note_Ann"].str.endswith(NOTE).sum() == 60

    book = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))
    header, *votes = book["Votes"].values
    assert len(votes) == 70
    by_judge = next(
        dict(zip(header, row, strict=True)) for row in votes if row[0] == "c1" and row[4] == "judge"
    )
    assert (by_judge["Vote"], by_judge["Winner"]) == ("A", "new")
    assert [by_judge["Note or reason"], by_judge["Reason in the other order"]] == reasons
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_the_exported_results_can_be_read_as_a_dataset_again(workspace, voted, tmp_path):
    evalcore.report(*(run.id for run in voted)).save(tmp_path / "results.csv")
    dataset = workspace.datasets.add(tmp_path / "results.csv")
    assert (dataset.size, dataset.outputs, dataset.metadata) == (40, ("old", "new"), ("topic",))


def test_scores_judges_and_people_are_one_story(workspace, server):
    a, b = stored_runs(workspace, open_rows(60), scorers=["regex:^old"])
    judge(workspace, server, a, b, "wise")
    judge(workspace, server, a, b, "odd", prefers="old")
    review(workspace, a, b, "Ann", 45)
    review(workspace, a, b, "Bo", 20)
    for metric in (None, "preference"):
        report = evalcore.report(a.id, b.id, metric=metric)
        text = visible_text(report)
        story = [
            report.comparison.verdict,
            "What the scores say",
            "People's reviews do not bear them out",
            "What each judge says",
            "The judge compatible:odd preferred old",
            "What people say",
            "Taken alone, people preferred new",
            "How far they agree",
            "In favour of new: the judge compatible:wise and people. In favour of old: the scores "
            "and the judge compatible:odd. The verdict follows people",
        ]
        places = [text.index(part) for part in story]
        assert places == sorted(places)
        assert "old is better than" not in text
        assert text.count("People preferred new") == 1


def test_a_rater_can_be_chosen(workspace, voted, cli):
    ids = [run.id for run in voted]
    printed = cli("report", *ids, "--rater", "compatible:wise", "--format", "json").json
    assert printed["comparison"]["rater"] == "compatible:wise"
    text = evalcore.report(*ids, rater="ann").render("text")
    assert text.splitlines()[2].startswith("The reviewer Ann")
    with pytest.raises(EvalcoreError, match="no votes by “Cy”"):
        evalcore.report(*ids, rater="Cy")
    with pytest.raises(EvalcoreError, match="two or more"):
        evalcore.report(ids[0], metric="preference")


def test_a_judges_failures_make_its_verdict_incomplete(workspace, server, cli):
    a, b = stored_runs(workspace, open_rows(6))
    server.answer = lambda seen: error(400) if "says 2" in seen.prompt else '{"winner": "tie"}'
    judge_pairs(workspace, a, b, "compatible:shaky", ProviderOptions(base_url=server.url))
    report = evalcore.report(a.id, b.id)
    assert not report.complete
    (problem,) = ElementTree.fromstring(report.render("junit")).findall(".//error")
    assert "The judge compatible:shaky failed on 1 pair" in problem.get("message")
    assert "compatible:shaky failed, and gave no vote" in visible_text(report)
    assert "Incomplete: The judge compatible:shaky failed" in cli("report", a.id, b.id).err


def test_three_runs_are_ranked_by_each_rater(workspace, server):
    models = ("old", "new", "mid")
    a, b, c = stored_runs(workspace, open_rows(20, models), models)
    for pair, prefers in [((a, b), "new"), ((c, b), "new"), ((a, c), "mid")]:
        review(workspace, *pair, "Ann", 20, prefers)
        judge(workspace, server, *pair, "wise", prefers)
    report = evalcore.report(a.id, b.id, c.id)
    text = visible_text(report)
    for rater in (None, "compatible:wise"):
        assert workspace.analysis.leaderboard([a, b, c], "preference", rater).verdict in text
    assert "Votes between new and mid" in text
    frame = report.to_dataframe().set_index(["id", "model"])
    assert frame.loc[("c1", "mid"), "vote_Ann"].splitlines() == [
        "lost against new",
        "won against old",
    ]


def test_marks_on_one_run_appear_with_their_answers(workspace):
    (run,) = stored_runs(workspace, open_rows(5), ["old"])
    mark(workspace, run, "Ann", 2, "fail")
    report = evalcore.report(run.id)
    assert visible_text(report).count("Ann marked the answer of old as a fail.") == 2
    assert list(report.to_dataframe()["mark_Ann"]).count("fail") == 2
