"""Scores that a file already holds grade its answers, and every verdict is in their own units."""

import csv
import io
from pathlib import Path

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from tests.support.scored_sheets import ratings, sheet, toxicity

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.reference
def test_vicuna_gives_the_published_figures_with_no_flags(cli, reference):
    assert cli("run", reference / "vicuna/scored.csv").code == 0
    comparison = cli("compare", 1, 2, "--format", "json").json
    assert "8.66 against 7.98 out of 10" in comparison["verdict"]
    assert (comparison["winner"], comparison["regressions"], comparison["improvements"]) == (
        "a",
        44,
        14,
    )
    units = comparison["units"]
    assert (units["low"], units["high"]) == (1, 10)
    assert (units["a"], units["b"], units["difference"]) == pytest.approx(
        (693 / 80, 638 / 80, -55 / 80)
    )
    assert units["ci"] == pytest.approx([-1.10, -0.26], abs=0.005)
    assert comparison["difference"] == pytest.approx(-55 / 80 / 9)


def test_every_report_format_is_in_the_files_units(tmp_path):
    report = evalcore.run(ratings(tmp_path))
    for format in ("summary", "text", "markdown", "html", "json"):
        assert "8.50 against 6.50 out of 10" in report.render(format)
    assert "The file gives “6”" in report.render("junit")
    first = next(csv.DictReader(io.StringIO(report.render("csv"))))
    assert [float(cell) for name, cell in first.items() if name.endswith("value_score")] == [8]
    summary = report.runs[0].summary
    assert (summary.units.mean, summary.avg_score) == pytest.approx((8.5, 7.5 / 9))
    assert {slice_.units.difference for slice_ in report.comparison.slices} == {-2}


def test_the_lower_score_wins_where_lower_is_better(tmp_path, workspace):
    comparison = evalcore.run(toxicity(tmp_path)).comparison
    assert comparison.verdict.startswith(
        "new_answer is better than old_answer on toxicity score: 0.150 against 0.550 on a scale of "
        "0 to 1 (lower is better)"
    )
    assert (comparison.winner, comparison.improvements) == ("b", 40)
    assert (comparison.difference, comparison.units.difference) == pytest.approx((0.4, -0.4))
    assert comparison.units.ci[0] < -0.4 < comparison.units.ci[1] < 0
    board = workspace.analysis.leaderboard(workspace.runs.all())
    assert board.verdict.startswith("new_answer is clearly the best")
    assert "with 0.150" in board.verdict


def test_a_blank_score_is_missing_and_not_zero(tmp_path, cli):
    ended = cli("run", ratings(tmp_path, new=["", "n/a", *[7] * 38]), "--format", "json")
    comparison = ended.json["comparison"]
    assert ended.code == 3
    assert (comparison["paired_cases"], comparison["units"]["b"]) == (38, pytest.approx(7))
    assert "evalcore resume" not in ended.err
    assert cli("resume", 2).code == 3


def test_beside_expected_answers_the_scorer_decides(tmp_path, workspace):
    rows = [[f"Is it {n}?", n, n, n + 1, 2, 9 if n else ""] for n in range(12)]
    header = ["question", "expected", "a_answer", "b_answer", "a_score", "b_score"]
    path = sheet(tmp_path, header, rows)
    report = evalcore.run(path, scale=(1, 10))
    assert (report.comparison.metric, report.comparison.winner, report.comparison.units) == (
        "pass_rate",
        "a",
        None,
    )
    assert report.complete
    on_file = evalcore.compare(*report.runs, metric="file's score")
    assert (on_file.winner, on_file.paired_cases, on_file.units.b) == ("b", 11, pytest.approx(9))
    assert evalcore.run(path, scale=(1, 10), scorers=["file"]).comparison.winner == "b"


def test_an_answers_relevancy_is_a_score_of_the_one_model():
    (run,) = evalcore.run(Path(__file__).parents[1] / "data/faults/ragas_metrics.csv").runs
    assert run.summary.passed == 2
    assert run.summary.scorer_breakdown["answer_relevancy"].units.mean == pytest.approx(0.94)


def test_where_the_expected_answers_are_sentences_the_files_score_decides(tmp_path):
    expected = "The sky looks blue because the air scatters short waves of light the most."
    rows = [[f"Why is sky {n} blue?", expected, "Scattering.", "Paint.", 5, 1] for n in range(12)]
    header = ["question", "expected", "a_answer", "b_answer", "a_rating", "b_rating"]
    report = evalcore.run(sheet(tmp_path, header, rows), scores=["a_rating", "b_rating"])
    assert report.complete
    assert "5.00 against 1.00 out of 5" in report.comparison.verdict


def test_the_first_score_that_is_named_decides(tmp_path):
    rows = [[f"q{n}", "text", 5, 2] for n in range(4)]
    path = sheet(tmp_path, ["question", "output", "fluency", "relevance"], rows)
    assert evalcore.run(path, scores=["relevance", "fluency"]).runs[0].summary.failed == 4
    assert evalcore.run(path, scores=["fluency", "relevance"]).runs[0].summary.passed == 4


def test_scores_without_text_are_compared_and_no_rule_is_run_on_them(tmp_path):
    rows = [[f"q{n}", 9, 4 + n % 3] for n in range(20)]
    path = sheet(tmp_path, ["question", "gpt_score", "llama_score"], rows)
    report = evalcore.run(path)
    assert report.complete
    assert report.comparison.winner == "a"
    assert "empty" not in (report.render("text") + str(report.runs[0].dataset.warnings)).lower()
    with pytest.raises(EvalcoreError, match="no text for a scorer or a judge"):
        evalcore.run(path, scorers=["brevity"])
    with pytest.raises(EvalcoreError, match="a judge has nothing to read"):
        evalcore.compare(*report.runs, judge=lambda prompt: "A")


def test_the_files_scores_never_grade_a_live_model(tmp_path):
    def live(prompt):
        return "fine"

    path = ratings(tmp_path)
    with pytest.raises(EvalcoreError, match="cannot grade those of “live”"):
        evalcore.run(path, models=[live], outputs=["old_answer"], scorers=["file"])
    runs = evalcore.run(path, models=[live], outputs=["old_answer"], scorers=["regex:fine"]).runs
    assert [set(run.summary.scorer_breakdown) for run in runs] == [
        {"regex"},
        {"regex", "file's score"},
    ]


def test_a_files_scores_are_never_cut_short(tmp_path):
    with pytest.raises(EvalcoreError, match="stopping early saves nothing"):
        evalcore.run(ratings(tmp_path), stop_early=True)


def test_answers_stored_without_scores_can_take_the_files_later(tmp_path, cli):
    stored = cli("run", ratings(tmp_path), "--scorer", "none", "--format", "json")
    assert (stored.code, stored.json["runs"][0]["summary"]["scorer_breakdown"]) == (0, {})
    assert "8.50 against 6.50" in cli("rescore", 1, 2).out


def test_with_nothing_to_score_by_the_answers_are_stored(tmp_path, cli, workspace):
    path = sheet(tmp_path, ["question", "output_a", "output_b"], [["Hi?", "Hello.", "Hey."]])
    ended = cli("run", path)
    assert ended.code == 3
    assert "evalcore rescore 1 2 --judge" in ended.err
    assert [run.totals.results for run in workspace.runs.all()] == [1, 1]


def test_runs_of_two_files_compare_only_on_the_same_scale(tmp_path):
    path = ratings(tmp_path)
    (first,) = evalcore.run(path, outputs=["old_answer"]).runs
    (later,) = evalcore.run(
        ratings(tmp_path, new=[3] * 39 + [8], name="later"), outputs=["new_answer"]
    ).runs
    assert evalcore.compare(first, later).units.b == pytest.approx(3.125)

    (wider,) = evalcore.run(path, outputs=["new_answer"], scale=(0, 100)).runs
    for metric in (None, "pass_rate", "score"):
        with pytest.raises(EvalcoreError, match=r"to 10 \(best\) in one, and from 0"):
            evalcore.compare(first, wider, metric=metric)

    (lenient,) = evalcore.run(path, outputs=["old_answer"], pass_mark=2).runs
    assert evalcore.compare(first, lenient).difference == 0
    with pytest.raises(EvalcoreError, match="passing mark .* is 7 in one run and 2 in the other"):
        evalcore.compare(first, lenient, metric="pass_rate")


def test_a_trend_marks_a_rise_in_what_should_be_low_and_breaks_at_another_scale(
    tmp_path, workspace
):
    def run(values, **options):
        rows = [[f"q{n}", "text", value] for n, value in enumerate(values * 20)]
        return evalcore.run(sheet(tmp_path, ["question", "output", "toxicity"], rows), **options)

    run([0.1, 0.2])
    workspace.runs.pin("1")
    run([0.6, 0.7])
    run([0.6, 0.7], scale=(0, 10))
    _, risen, rescaled = workspace.analysis.trend("sheet")
    assert (risen.drop, risen.continues) == (True, "1")
    assert risen.remarks == "Clearly worse than the baseline."
    assert (rescaled.checked, rescaled.continues) == (False, None)


def test_recorded_latency_and_cost_are_scored_and_are_not_our_spending(tmp_path):
    rows = [["q1", "yes", 100, 0.01], ["q2", "no", 900, 0.03]]
    path = sheet(tmp_path, ["question", "output", "latency_ms", "cost_usd"], rows)
    report = evalcore.run(path, scorers=["latency:500", "cost:0.02"])
    breakdown = report.runs[0].summary.scorer_breakdown
    assert [(scorer.passed, scorer.failed) for scorer in breakdown.values()] == [(1, 1), (1, 1)]
    assert (report.usage.cost_usd, report.usage.budget_usd_used) == (0, 0)


def test_another_scale_for_a_stored_dataset_makes_its_next_version(tmp_path):
    assert evalcore.run(toxicity(tmp_path)).comparison.winner == "b"
    turned = evalcore.run("toxicity", higher_is_better=["toxicity"])
    assert (turned.comparison.winner, turned.runs[0].dataset.version) == ("a", 2)
    wider = evalcore.run("toxicity@1", scale=(0, 10)).comparison.units
    assert (wider.high, wider.passing, wider.lower_is_better) == (10, 3, True)
    with pytest.raises(EvalcoreError, match="outside its scale of 1 to 5"):
        evalcore.run("toxicity@1", scale=(1, 5))
