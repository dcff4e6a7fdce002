"""Every list of runs on several datasets names them, and nothing is ranked across them."""

import csv
import io
from xml.etree import ElementTree

import pytest

import evalcore

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def write_cases(path, numbers, **is_right):
    lines = [",".join(["id", "input", "expected", *is_right])]
    for n in numbers:
        answers = [str(n if right else -1) for right in is_right.values()]
        lines.append(",".join([f"q{n}", f"Say {n}.", str(n), *answers]))
    path.write_text("\n".join(lines))
    return path


def run_file(path, numbers, **is_right):
    evalcore.run(
        write_cases(path, numbers, **is_right), outputs=list(is_right), scorers=["numeric"]
    )


@pytest.fixture
def four_runs(tmp_path):
    """Each model wins on one of two datasets, which have half of their cases in common."""
    run_file(tmp_path / "billing.csv", range(20), large=True, small=False)
    run_file(tmp_path / "travel.csv", range(10, 30), large=False, small=True)
    return evalcore.report("1", "2", "3", "4")


@pytest.mark.parametrize("format", ["summary", "text", "markdown", "html"])
def test_each_dataset_has_its_own_verdict(four_runs, format):
    text = four_runs.render(format)
    assert "These 4 runs are on 2 different datasets" in text
    assert "On billing: large is better" in text
    assert "On travel: small is better" in text
    assert "Dataset" in text


def test_charts_headings_and_junit_name_the_dataset(four_runs):
    page = four_runs.render("html")
    for heading in ("Pass rate on billing", "Pass rate on travel", "Failures of large on travel"):
        assert heading in page
    suites = ElementTree.fromstring(four_runs.to_bytes("junit"))
    assert [suite.get("name") for suite in suites][1:3] == ["small on billing", "large on travel"]


def test_rows_of_results_gain_the_dataset_after_their_other_columns(four_runs):
    header, *_, last = csv.reader(io.StringIO(four_runs.render("csv")))
    alone = next(csv.reader(io.StringIO(evalcore.report("1").render("csv"))))
    assert header == [*alone, "result_dataset", "result_dataset_version"]
    assert last[-2:] == ["travel", "1"]
    means = four_runs.to_dataframe().groupby(["dataset", "model"])["score"].mean()
    assert means["travel"].to_dict() == {"large": 0, "small": 1}


def test_two_runs_that_share_some_cases_are_compared_only_on_request(four_runs, cli):
    report = evalcore.report("1", "3")
    assert (report.comparison, report.title) == (None, "2 runs on billing, travel")
    assert evalcore.compare("1", "3").paired_cases == 10
    assert "different datasets" in cli("leaderboard", 1, 2, 3).err


def test_a_file_for_each_model_is_still_one_set_of_cases(tmp_path):
    run_file(tmp_path / "before.csv", range(20), output=False)
    run_file(tmp_path / "after.csv", range(20), output=True)
    assert evalcore.report("1", "2").comparison.winner == "b"


def test_versions_are_named_where_they_differ(tmp_path):
    run_file(tmp_path / "billing.csv", range(20), large=True)
    run_file(tmp_path / "billing.csv", range(21), large=True)
    for format in ("summary", "html", "junit"):
        text = evalcore.report("1", "2").render(format)
        assert "billing@1" in text
        assert "billing@2" in text


def test_messages_name_the_dataset(four_runs, workspace):
    summary = workspace.runs.delete("1", "2", "4", dry_run=True).summary
    assert summary.startswith("runs #1, #2 on “billing” and run #4 on “travel”")
    notes = workspace.runs.plan_extension(["1", "3"]).notes
    assert "On travel: Run 3 already has 20 cases." in notes
    with pytest.raises(evalcore.EvalcoreError, match=r"1 \(on billing\), 3 \(on travel\)"):
        workspace.runs.find_by_name("large")


def test_a_gates_stages_name_their_datasets_after_a_renaming(four_runs, workspace):
    stages = [
        {"name": model, "dataset": name, "output": model, "min_pass_rate": 0.5}
        for name, model in (("billing", "large"), ("travel", "small"))
    ]
    evalcore.gate({"stages": stages})
    workspace.datasets.rename("travel", "trips")
    (outcome,) = workspace.gates.outcomes()
    assert [stage.dataset for stage in outcome.stages] == ["billing@1", "trips@1"]
    for format in ("summary", "junit"):
        assert "trips@1" in evalcore.report(outcome).render(format)


def test_the_page_of_several_runs_keeps_their_datasets_apart(four_runs, app):
    app.open("runs", run="1,2,3,4", tab="cases")
    assert "On billing, version 1; travel, version 1" in app.text
    assert "On travel: small is better" in app.text
    app.choose("Dataset", "travel")
    assert app.case_ids[0] == "q10"
