"""A correction holds wherever the same answer is measured in the same way, and nowhere else."""

import json

import pytest

import evalcore
from evalcore import Criterion, Rubric, Workspace
from evalcore.analysis.score_values import gap_sums_against
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.options import RunOptions
from evalcore.store.queries import Measure
from tests.support.correcting import correct

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BY = {"reason": "Zanzibar is right too.", "author": "Ann"}
ROWS = [
    {
        "id": f"c{n}",
        "input": f"q{n}",
        "expected": "yes",
        "context": "p",
        "topic": "t",
        "output": "no",
    }
    for n in range(4)
]


def passed(workspace):
    return [run.totals.passed for run in reversed(workspace.runs.all())]


def changed(**cells):
    return [row | cells for row in ROWS]


def rubric(right=0.5, description="Is right.", passing_score=6):
    criteria = [
        Criterion(name="right", description=description, weight=right, critical=True),
        Criterion(name="kind", weight=1 - right),
    ]
    return Rubric(name="r", criteria=criteria, passing_score=passing_score)


def judge(prompt):
    return json.dumps({"scores": {"right": 2, "kind": 9}})


def test_it_reaches_earlier_and_later_runs_and_undo_withdraws_it_from_all(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    evalcore.run("dataset", models=[lambda prompt: "no"], scorers=["exact"])
    correct(workspace, "2", "c1", passed=True, **BY)
    evalcore.run("dataset", models=[lambda prompt: "no"], scorers=["exact", "contains"])
    plan = workspace.runs.plan_rescore(["1"], RunOptions(scorers=("exact",)))
    workspace.jobs.execute(workspace.runs.create(plan))
    assert [run.totals.scorers["exact"].passed for run in workspace.runs.all()] == [1] * 4
    assert passed(workspace) == [1, 1, 0, 1]
    assert evalcore.compare("1", "2").regressions == evalcore.compare("2", "1").regressions == 0

    workspace.corrections.undo(workspace.runs.get("4"), "c1", author="Bo")
    workspace.runs.delete("4")
    evalcore.run(ROWS, scorers=["exact"])
    assert passed(workspace) == [0] * 4
    assert workspace.corrections.of(workspace.runs.all()) == []


@pytest.mark.parametrize(
    ("rows", "scorer", "follows"),
    [
        (changed(topic="another"), "exact", True),
        ([row | {"id": "new " + row["id"]} for row in reversed(ROWS)], "exact", True),
        (changed(expected="maybe"), "exact", False),
        (changed(context="another"), "exact", False),
        (changed(output="No"), "exact", False),
        (ROWS, "contains", False),
        (ROWS, {"name": "exact", "extract": "last_line"}, False),
    ],
)
def test_it_follows_only_the_same_subject(rows, scorer, follows, workspace):
    evalcore.run(ROWS, scorers=["exact"])
    correct(workspace, "1", "c1", passed=True, **BY)
    evalcore.run(rows, scorers=[scorer])
    assert passed(workspace) == [1, int(follows)]


def test_a_correction_that_does_not_follow_makes_no_regression(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    workspace.runs.pin("1")
    correct(workspace, "1", "c1", passed=True, **BY)
    evalcore.run(changed(context="another"), scorers=["exact"])
    found = evalcore.compare("1", "2")
    assert (found.regressions, found.difference) == (0, 0)
    assert any("holds for only one of them" in note for note in found.notes)
    later, baseline = workspace.runs.all()
    for runs in ([later, baseline], [baseline, later]):
        assert workspace.analysis.leaderboard(runs).head_to_head[0].difference == 0
    assert gap_sums_against(workspace._store, baseline, [later], Measure())["2"].total == 0


def test_a_rule_is_corrected_alike_whatever_each_model_retrieved(workspace):
    rows = [row | {"model": name, "context": name} for row in ROWS for name in ("bm25", "dense")]
    evalcore.run(rows, scorers=["exact"])
    evalcore.run(rows, judge=judge, rubric=rubric())
    correct(workspace, "1", "c1", passed=True, **BY)
    correct(workspace, "3", "c1", passed=True, **BY)
    assert passed(workspace) == [1, 1, 1, 0]


def test_a_criterion_is_weighed_again_and_follows_while_its_wording_stays(workspace):
    evalcore.run(ROWS, judge=judge, rubric=rubric())
    run = workspace.runs.get("1")
    result = workspace.corrections.add(run, "c0", scorer="rubric.right", score=0.7, **BY)
    assert (result.status, result.score, result.original_scores["rubric"].score) == (
        "passed",
        0.8,
        0.55,
    )
    totals = workspace.runs.get("1").totals
    assert (totals.corrected, totals.critical_failures, totals.uncorrected.critical_failures) == (
        1,
        3,
        4,
    )
    assert totals.scorers["rubric.right"].passed == totals.scorers["rubric"].passed == 1

    for other in (rubric(right=0.9), rubric(passing_score=7.5), rubric(description="Is true.")):
        evalcore.run(ROWS, judge=judge, rubric=other)
    firsts = [workspace.runs.results(each, [0])[0][1][0] for each in workspace.runs.all()[2::-1]]
    assert [(each.status, each.score) for each in firsts] == [
        ("passed", 0.72),
        ("failed", 0.8),
        ("failed", 0.55),
    ]

    with pytest.raises(EvalcoreError, match="that score fails"):
        workspace.corrections.add(run, "c0", scorer="rubric.right", score=0.1, passed=True, **BY)
    undone = workspace.corrections.undo(run, "c0", scorer="rubric.right", author="Ann")
    assert (undone.score, undone.original_scores, passed(workspace)) == (0.55, {}, [0] * 4)


def test_scores_without_their_answers_are_not_taken_for_the_same_answer(workspace):
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "model": name, "score": n + 1}
        for n in range(10)
        for name in "ab"
    ]
    evalcore.run(rows)
    workspace.corrections.add(workspace.runs.get("1"), "c0", score=1, **BY)
    assert [run.totals.corrected for run in workspace.runs.all()] == [0, 1]


def test_the_same_correction_twice_is_one_and_a_reason_is_required(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    for _ in range(2):
        result = correct(workspace, "1", "c1", passed=True, **BY)
    assert len(result.corrections) == 1
    with pytest.raises(EvalcoreError, match="needs a reason"):
        correct(workspace, "1", "c2", passed=True, reason=" ", author="Ann")


def test_one_made_while_a_run_is_at_work_reaches_it(workspace):
    evalcore.run(ROWS, scorers=["exact"])

    def model(prompt):
        if "q3" in prompt:
            for case_id in ("c0", "c3"):
                correct(workspace, "1", case_id, passed=True, **BY)
        return "no"

    evalcore.run("dataset", models=[model], scorers=["exact"], concurrency=1)
    assert passed(workspace) == [2, 2]


def test_an_early_stop_bets_on_the_corrected_scores(workspace):
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "expected": "yes", "a": "yes", "b": "no"}
        for n in range(24)
    ]
    options = {"outputs": ["a", "b"], "scorers": ["exact"]}
    assert evalcore.run(rows, stop_early=True, **options).comparison.early_stop.stopped
    evalcore.run(rows, **options)
    for row in rows:
        correct(workspace, "4", row["id"], passed=True, **BY)
    found = evalcore.run(rows, stop_early=True, **options).comparison
    assert (found.winner, found.paired_cases) == (None, 24)
    assert evalcore.compare("1", "2").winner is None
    assert "Run them again to settle it" in evalcore.report("1", "2").render("text")


def holds_reason(workspace):
    rows = workspace._store.database.rows("SELECT reason FROM corrections")
    in_files = any(b"Zanzibar" in file.read_bytes() for file in workspace.home.glob("*.duckdb*"))
    return in_files or (BY["reason"],) in rows


@pytest.mark.parametrize("undo", [False, True])
def test_deleting_its_run_erases_it_unless_another_run_carries_it(undo, workspace):
    evalcore.run(ROWS, scorers=["exact"])
    evalcore.run(ROWS, scorers=["exact"])
    correct(workspace, "1", "c1", passed=True, **BY)
    if undo:
        workspace.corrections.undo(workspace.runs.get("1"), "c1", author="Ann")
    workspace.runs.delete("1")
    assert holds_reason(workspace) != undo
    workspace.runs.delete("2")
    assert not holds_reason(workspace)
    evalcore.run(ROWS, scorers=["exact"])
    assert passed(workspace) == [0]


def test_an_imported_correction_reaches_the_workspaces_own_runs(workspace, tmp_path):
    evalcore.run(ROWS, scorers=["exact"])
    correct(workspace, "1", "c1", passed=True, **BY)
    other = Workspace(tmp_path / "other")
    evalcore.run(ROWS, scorers=["exact"], workspace=other)
    other.reports.import_report(Upload("r.json", evalcore.report("1").to_bytes("json")))
    evalcore.run(ROWS, scorers=["exact"], workspace=other)
    assert passed(other) == [1, 1, 1]
    other.corrections.undo(other.runs.get("1"), "c1", author="Bo")
    assert passed(other) == [0, 0, 0]


def test_it_still_follows_after_renaming_and_reaches_a_resumed_run(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    is_down = True

    def model(prompt):
        if is_down:
            raise ValueError("down")
        return "no"

    evalcore.run("dataset", models=[model], scorers=["exact"])
    correct(workspace, "1", "c1", passed=True, **BY)
    workspace.datasets.rename("dataset", "renamed")
    workspace.datasets.rename_model("renamed", "output", "first")
    is_down = False
    for job in workspace.runs.reopen(["2"], {}, {"model": model}):
        workspace.jobs.execute(job, functions={"model": model})
    evalcore.run("renamed", scorers=["exact"])
    assert passed(workspace) == [1, 1, 1]
