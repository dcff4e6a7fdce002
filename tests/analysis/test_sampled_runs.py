"""What verdicts, rankings, trends, gates and reports make of runs on a sample."""

import io
import zipfile

import pytest

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.analysis.contenders import absences, contenders
from evalcore.records.options import ProviderOptions
from evalcore.reports.tables import history_table
from tests.support.pairwise import judge_pairs
from tests.support.sampling import ROWS, SIZE, case_ids, run_live, run_recorded
from tests.support.voting import as_file, judge, open_rows, review, stored_runs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SAMPLE = f"a random 30 of {SIZE} cases"


@pytest.mark.parametrize("other_limit", [30, 45, None])
def test_a_comparison_is_that_of_the_smaller_sample(workspace, other_limit):
    (a,) = run_recorded(workspace, outputs=["output_a"], limit=30)
    (b,) = run_recorded(workspace, outputs=["output_b"], limit=other_limit)
    drawn = case_ids(workspace, a)
    alone = evalcore.run([row for row in ROWS if row["id"] in drawn], name="few").comparison
    comparison = evalcore.compare(a.id, b.id)
    assert comparison.verdict == f"{alone.verdict} This rests on {SAMPLE}."
    assert (comparison.dropped_cases, comparison.notes) == (0, ())
    assert not comparison.could_be_overturned
    assert SAMPLE in evalcore.explain(a.id, b.id).summary[0]

    board = workspace.analysis.leaderboard([b, a])
    assert (board.cases, board.left_out) == (30, 0) and SAMPLE in board.verdict


def test_drawn_cases_that_were_not_reached_are_missing(workspace, server):
    options = {"limit": 30, "max_tokens": 5, "concurrency": 1, "budget_usd": 0.0003}
    a, b = run_live(workspace, server, ("m", "n"), **options)
    comparison = evalcore.compare(a.id, b.id)
    assert 0 < comparison.paired_cases == 30 - comparison.dropped_cases < 30


def test_a_quick_sample_does_not_shrink_the_leaderboard(workspace):
    whole = run_recorded(workspace)
    run_recorded(workspace, outputs=["output_a"], models=[str.strip], limit=5)
    runs = workspace.runs.all()
    chosen = contenders(runs, whole[0].dataset.id)
    assert {run.id for run in chosen} == {"1", "2"}
    assert [absence.reason for absence in absences(runs, chosen)] == ["sample"]


def test_a_trend_and_the_list_of_runs_name_the_sample(workspace):
    (whole,) = run_recorded(workspace, models=[str.strip])
    (sample,) = run_recorded(workspace, models=[str.strip], limit=30)
    workspace.runs.pin(whole.id)
    _, point = workspace.analysis.trend("dataset", "pass_rate")
    assert (point.checked, point.partial, point.continues) == (True, False, None)
    assert SAMPLE in point.remarks
    assert "a random 30 of 60" in history_table([sample]).rows[0]


def test_a_pairwise_judge_sees_the_sample_and_later_only_the_rest(workspace, server):
    a, b = stored_runs(workspace, open_rows(SIZE), limit=30)
    judge(workspace, server, a, b, "j")
    comparison = evalcore.compare(a.id, b.id)
    assert (len(server.seen), comparison.dropped_cases) == (60, 0)
    assert SAMPLE in comparison.verdict
    assert evalcore.extend(a.id, b.id).comparison.paired_cases == 30
    a, b = workspace.runs.get(a.id), workspace.runs.get(b.id)
    judge_pairs(workspace, a, b, "compatible:j", ProviderOptions(base_url=server.url))
    assert (len(server.seen), evalcore.compare(a.id, b.id).paired_cases) == (120, SIZE)


def test_a_files_choices_count_only_in_the_sample(workspace):
    rows = [
        {
            "input": f"q{n}",
            "output_a": f"a{n}",
            "output_b": f"b{n}",
            "winner": "b" if n % 9 else "a",
        }
        for n in range(SIZE)
    ]
    comparison = evalcore.run(rows, limit=30).comparison
    assert (comparison.winner, comparison.paired_cases, comparison.dropped_cases) == ("b", 30, 0)
    assert SAMPLE in comparison.verdict


@pytest.mark.parametrize("format", ["summary", "text", "markdown", "html", "json", "junit", "xlsx"])
@pytest.mark.parametrize("outputs", [["output_a"], ["output_a", "output_b"]])
def test_every_report_with_a_verdict_names_the_sample(format, outputs):
    data = evalcore.run(ROWS, outputs=outputs, limit=30).to_bytes(format)
    if format == "xlsx":
        with zipfile.ZipFile(io.BytesIO(data)) as book:
            data = b"".join(map(book.read, book.namelist()))
    text = " ".join(data.decode().split())
    assert SAMPLE in text or '"sample": { "cases": 30, "of": 60' in text
    assert "not run" not in text and "Not reached" not in text


def test_a_report_of_a_sample_and_of_its_extension_can_be_imported(workspace, tmp_path):
    runs = run_recorded(workspace, limit=30)
    other = Workspace(tmp_path / "other")
    for limit in (45, None, None):
        imported = other.reports.import_report(as_file(workspace, *runs))
        ours = evalcore.compare("1", "2")
        assert other.analysis.compare(*imported).verdict == ours.verdict
        assert not other.runs.can_extend(imported[0])
        evalcore.extend("1", "2", limit=limit)


def gate(**stage):
    return evalcore.gate({"stages": [{"name": "s", "dataset": "dataset", **stage}]})


@pytest.mark.parametrize("baseline_limit", [30, None])
def test_a_stage_on_a_sample_is_held_to_its_own_cases(workspace, baseline_limit):
    (baseline,) = run_recorded(workspace, models=[str.strip], limit=baseline_limit)
    outcome = gate(models=[str.strip], limit=30, min_pass_rate=1, baseline=baseline.id, margin=0.2)
    assert outcome.verdict == f"Passed 1 of 1 stages. “s” rests on {SAMPLE}."
    with pytest.raises(EvalcoreError, match="gate"):
        evalcore.extend(outcome.stages[0].run_id)
    text = workspace.gates.with_stage("", "s", run_recorded(workspace, limit=30)[0], {})
    assert "limit: 30" in text


def test_a_baseline_on_a_smaller_sample_is_refused_before_any_call(workspace, server):
    (baseline,) = run_recorded(workspace, outputs=["output_a"], limit=30)
    with pytest.raises(EvalcoreError, match=f"the baseline is on {SAMPLE}"):
        gate(model="compatible:m", base_url=server.url, baseline=baseline.id)
    assert not server.seen


def test_a_sample_survives_renaming_and_can_be_deleted(workspace, cli):
    a, b = run_recorded(workspace, limit=30)
    assert cli("rename", "dataset", "dataset", "quiz").code == 0
    assert cli("rename", "run", a.id, "old").code == 0
    assert SAMPLE in evalcore.compare(a.id, b.id).verdict
    workspace.runs.delete(b.id)
    assert evalcore.extend(a.id).runs[0].summary.cases == SIZE


def test_a_verdict_from_a_sampled_judge_alone_names_its_sample(workspace, server):
    rows = [{"input": row["input"]} for row in ROWS]
    options = {"rows": rows, "scorers": [], "judge": "compatible:j", "judge_sample": 30}
    a, b = run_live(workspace, server, ("m", "n"), **options)
    assert SAMPLE in evalcore.compare(a.id, b.id).verdict


def test_a_corrected_verdict_names_the_sample(workspace, server):
    a, b = stored_runs(workspace, open_rows(SIZE), limit=30)
    review(workspace, a, b, "Ann", 25)
    judge(workspace, server, a, b, "j")
    assert SAMPLE in workspace.reviews.trust(a, b).corrected_verdict


def test_a_stage_whose_sample_lacks_its_model_is_refused(workspace):
    (run,) = run_recorded(workspace, outputs=["output_a"], limit=3)
    drawn = case_ids(workspace, run)
    rows = [row | {"output_a": None} if row["id"] in drawn else row for row in ROWS]
    long_rows = [
        {"id": row["id"], "input": row["input"], "expected": row["expected"]}
        | {"model": model, "output": row[model]}
        for row in rows
        for model in ("output_a", "output_b")
        if row[model]
    ]
    evalcore.run(long_rows, name="long")
    with pytest.raises(EvalcoreError, match="Raise the limit"):
        gate(dataset="long", output="output_a", limit=3)
