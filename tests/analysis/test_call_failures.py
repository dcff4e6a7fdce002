"""Failed tool calls counted by kind: in a run, in a comparison, in reports and on the pages."""

import json
import re

import pytest

from evalcore.reports.tables.call_failures import call_failure_gaps_table
from tests.support.tool_runs import support_runs

OLD = {"wrong argument": 20, "needless call": 10, "malformed": 2}
NEW = {"wrong tool": 3, "missing call": 1}


def counts(workspace, run):
    found = workspace.analysis.call_failures(workspace.runs.get(run.id))
    return {each.kind: each.count for each in found.kinds if each.count}


@pytest.mark.parametrize("scorers", [[], ["answer"]])
def test_each_failure_is_counted_once_and_not_as_a_json_field(workspace, scorers):
    old, new = support_runs(workspace, scorers=scorers)
    assert (counts(workspace, old), counts(workspace, new)) == (OLD, NEW)
    assert old.totals.failed == sum(OLD.values())
    assert workspace.analysis.fields(old) is None
    assert not workspace.analysis.classes(old)


def test_a_comparison_names_only_the_real_gaps(workspace):
    comparison = workspace.analysis.compare(*support_runs(workspace))
    gaps = comparison.call_failures
    assert {gap.kind: gap.count_a for gap in gaps if gap.count_a} == OLD
    assert {gap.kind: gap.count_b for gap in gaps if gap.count_b} == NEW
    assert [gap.kind for gap in gaps if gap.flagged] == ["wrong argument", "needless call"]
    assert (
        "old more often gets an argument wrong (20.0% of cases against 0.0%)" in comparison.verdict
    )


def test_a_gap_that_could_be_luck_is_explained(workspace):
    comparison = workspace.analysis.compare(*support_runs(workspace))
    assert call_failure_gaps_table(comparison).caption == ""
    gaps = tuple(gap.replace(flagged=False) for gap in comparison.call_failures)
    assert "Holm" in call_failure_gaps_table(comparison.replace(call_failures=gaps)).caption


def test_the_counts_follow_corrections(workspace):
    old, _ = support_runs(workspace)
    for case_id, passed in (("2", True), ("4", False)):
        workspace.corrections.add(
            old, case_id, scorer="tool_calls", passed=passed, reason="Checked.", author="Ada"
        )
    assert counts(workspace, old) == OLD | {"wrong argument": 19, "other": 1}


def test_the_counts_follow_rescoring(workspace, cli, tmp_path):
    path = tmp_path / "cities.jsonl"
    expected, given = ({"name": "go", "arguments": {"to": city}} for city in ("Oslo", "oslo"))
    path.write_text(json.dumps({"input": "q", "expected": expected, "output": given}))
    assert re.search(r"Wrong argument +1 +100.0%", cli("run", path, "--format", "text").out)
    ended = cli("rescore", "1", "--scorer", "tool_calls:loose_text", "--format", "json")
    (run,) = json.loads(ended.out)["runs"]
    assert [each["count"] for each in run["call_failures"]["kinds"]] == [0] * 5


def test_the_counts_are_in_each_report_and_survive_an_import(workspace, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "140")  # A narrow terminal wraps the table's rows.
    old, new = support_runs(workspace)
    for form in ("text", "markdown", "html"):
        printed = cli("compare", old.id, new.id, "--format", form).out
        words = " ".join(re.sub(r"<[^>]*>|\|", " ", printed).split())
        assert "Wrong argument 20 0 20.0% 0.0%" in words
    workspace.reports.of_runs([old.id, new.id]).save(tmp_path / "report.json")
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "other"))
    assert cli("import", tmp_path / "report.json").code == 0
    gaps = json.loads(cli("compare", "1", "2", "--format", "json").out)["call_failures"]
    assert {gap["kind"]: gap["count_a"] for gap in gaps if gap["count_a"]} == OLD


def test_a_kind_opens_its_cases_on_compare_and_on_a_runs_page(app, workspace):
    old, new = support_runs(workspace)
    app.open("compare", a=old.id, b=new.id)
    app.click("Needless call")
    assert (app.query["finding"], len(app.case_ids)) == ("call:needless call", 10)
    app.open("runs", run=new.id)
    app.click("Wrong tool")
    assert len(app.case_ids) == 3
