"""Reports carry tags and notes, and a tag never comes back as a slice."""

import io
import json

import pandas as pd
import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from tests.support.tagging import placed, run_file


@pytest.fixture
def runs(workspace):
    a, b = run_file(workspace, [f"c{n},Say {n},{n},t{n % 2},{n},{n + 1}" for n in range(24)])
    workspace.tags.add("vague", a, [f"c{n}" for n in range(12)])
    workspace.tags.add("<b>off by one</b>", b, [f"c{n}" for n in range(11)], on="answer")
    workspace.tags.add_note("=Counted\nfrom one.", b, "c0", on="answer")
    workspace.tags.add_note("Ask Sam.", a, "c1")
    return a, b


def report_of(workspace, runs):
    return evalcore.report(*(run.id for run in runs), workspace=workspace)


def as_file(workspace, runs):
    return Upload("report.json", report_of(workspace, runs).render("json").encode())


def test_a_report_without_tags_has_only_an_empty_list(workspace):
    report = report_of(workspace, run_file(workspace))
    assert json.loads(report.render("json"))["tags"] == []
    assert "Tags" not in report.render("markdown")
    assert "result_tags" not in report.to_dataframe()


def test_an_import_restores_them_once_and_keeps_the_later_edit(workspace, runs, tmp_path):
    first = as_file(workspace, runs)
    other = evalcore.Workspace(tmp_path / "other")
    assert other.reports.import_report(first).new_tags == 25
    theirs = other.reports.import_report(first)
    assert theirs.new_tags == 0
    assert sorted(placed(other, theirs), key=str) == sorted(placed(workspace, runs), key=str)

    workspace.tags.edit_note(workspace.tags.notes(runs, [1])[0].key, "Sam agrees.")
    other.reports.import_report(as_file(workspace, runs))
    other.reports.import_report(first)
    assert [note.text for note in other.tags.notes(theirs, [1])] == ["Sam agrees."]


@pytest.mark.parametrize("change", [{"position": 99}, {"run": "77"}, {"text": "x" * 61}])
def test_a_changed_tag_is_refused_before_anything_is_stored(workspace, runs, tmp_path, change):
    document = json.loads(as_file(workspace, runs).data)
    document["tags"][0] |= change
    other = evalcore.Workspace(tmp_path / "other")
    with pytest.raises(EvalcoreError, match="has been changed: the tag"):
        other.reports.import_report(Upload("report.json", json.dumps(document).encode()))
    assert other.runs.all() == []


def test_reports_count_by_model_and_rows_carry_their_own(workspace, runs, tmp_path):
    report = report_of(workspace, runs)
    assert "| vague | 12 | 12 | 0 | 0 |" in report.render("markdown")
    html = report.render("html")
    assert "&lt;b&gt;off by one" in html
    assert "prove nothing" in html
    report.save(tmp_path / "report.xlsx")
    assert "vague" in pd.read_excel(tmp_path / "report.xlsx", "Summary").iloc[:, 0].tolist()
    frame = report.to_dataframe().set_index(["id", "model"])
    columns = ["result_case_tags", "result_tags", "result_case_notes", "result_notes"]
    assert frame.loc[("c1", "output_a"), columns].tolist() == ["vague", "", "Ask Sam.", ""]
    assert frame.loc[("c0", "output_b"), columns].tolist() == [
        "vague",
        "<b>off by one</b>",
        "",
        "=Counted\nfrom one.",
    ]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_tag_is_no_slice_even_when_a_report_is_dropped_back_in(workspace, runs, tmp_path, suffix):
    report = report_of(workspace, runs)
    assert {each.column for each in report.comparison.slices} <= {"topic", "input length"}
    report.save(tmp_path / f"back.{suffix}")
    back = workspace.datasets.add(tmp_path / f"back.{suffix}")
    assert (back.metadata, back.groups, back.answer_columns) == (("topic",), ("topic",), ())


def test_a_tag_is_no_slice_in_a_report_that_was_cut_down(workspace, runs):
    rows = pd.read_csv(io.StringIO(report_of(workspace, runs).render("csv")))
    kept = ["id", "input", "model", "output", "topic", "result_case_tags", "result_case_notes"]
    back = workspace.datasets.add(Upload("cut.csv", rows[kept].to_csv(index=False).encode()))
    assert (back.metadata, back.columns.expected or None) == (("topic",), None)
