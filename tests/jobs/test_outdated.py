"""Runs that an older version of a scorer graded."""

import json
import zipfile

import pytest

import evalcore
from evalcore.records.results import Score
from evalcore.scorers.rules.numeric import Numeric
from tests.store.sample import FORMATS
from tests.support.correcting import correct
from tests.support.server import error, verdict
from tests.support.tools import document, statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = [
    {"input": f"q{n}", "expected": str(n), "output": rf"\boxed{{{n}}} in 999 days"}
    for n in range(80)
]


@pytest.fixture
def run_by_old_rules(monkeypatch):
    """Makes a run with a `numeric` of version 1, which fails everything."""

    def run(**options):
        with monkeypatch.context() as patch:
            patch.setattr(Numeric, "version", 1)
            patch.setattr(Numeric, "compare", lambda *_: Score.of(False, "By the old rule."))
            return evalcore.run(ROWS, scorers=["numeric"], **options)

    return run


@pytest.mark.parametrize("scorers", [["numeric"], []], ids=["the same scorer", "the default"])
def test_a_comparison_a_trend_and_a_gate_score_it_again(scorers, run_by_old_rules, workspace):
    old = run_by_old_rules()
    before = document(old)["runs"]
    new = evalcore.run(ROWS, scorers=scorers).runs[0]
    found = evalcore.compare(old.runs[0], new)
    assert (found.a.id, found.a.value, found.improvements) == ("1", 1, 0)
    assert "Run 1 was scored by older rules" in found.notes[0]
    pair = workspace.analysis.pairs(*map(workspace.runs.get, "12"), [0])[0]
    assert pair.a[0].status == "passed"
    assert statuses(evalcore.report("1", "2"))[0] == ["passed"] * 80

    workspace.runs.pin("1")
    points = workspace.analysis.trend("dataset")
    assert [(p.run_id, p.value, p.changes, p.checked) for p in points] == [
        ("1", 1, (), False),
        ("2", 1, (), True),
    ]
    stage = {"name": "s", "dataset": "dataset", "scorers": scorers, "baseline": "pinned"}
    (condition,) = evalcore.gate({"stages": [stage]}).stages[0].conditions
    assert condition.passed and "is 0.0 points from the baseline" in condition.text

    assert [run.id for run in workspace.runs.all()] == ["3", "2", "1"]
    assert document(evalcore.report("1"))["runs"] == before


def test_a_baseline_from_an_old_report_catches_a_real_drop(run_by_old_rules, tmp_path):
    run_by_old_rules().save(tmp_path / "old.json")
    fresh = evalcore.Workspace(tmp_path / "fresh")
    evalcore.run([row | {"output": "no idea"} for row in ROWS], workspace=fresh)
    stage = {"name": "s", "dataset": "dataset", "baseline": str(tmp_path / "old.json")}
    outcome = evalcore.gate({"stages": [stage]}, workspace=fresh)
    assert not outcome.passed and "−100.0 points from the baseline" in outcome.verdict


def test_the_judges_scores_are_kept_and_nothing_is_asked(run_by_old_rules, server):
    server.answer = lambda seen: verdict(8)
    judged = {"judge": "compatible:j", "base_url": server.url}
    runs = [*run_by_old_rules(**judged).runs, *run_by_old_rules(**judged).runs]
    server.seen.clear()
    found = evalcore.compare(*runs, metric="score")
    assert (found.a.value, found.b.value, server.seen) == (
        pytest.approx(0.9),
        pytest.approx(0.9),
        [],
    )


def test_resuming_scores_all_of_it_by_the_same_rules(run_by_old_rules, server):
    server.answer = lambda seen: error(400) if seen.prompt == "q0" else seen.prompt[1:]
    old = run_by_old_rules(models=["compatible:m"], base_url=server.url).runs[0]
    evalcore.compare(old, evalcore.run(ROWS, scorers=["numeric"]).runs[0])
    server.answer = lambda seen: "0"
    resumed = document(evalcore.resume(old))["runs"][0]
    assert (resumed["summary"]["passed"], len(server.seen)) == (80, 81)
    assert resumed["settings"]["scoring"]["scorers"][0]["version"] == Numeric.version


def test_deleting_a_run_deletes_its_rescoring(run_by_old_rules, workspace):
    evalcore.compare(*run_by_old_rules().runs, *run_by_old_rules().runs)
    for run in workspace.runs.all():
        workspace.runs.delete(run.id)
    for table in ("runs", "results", "answers", "original_scores", "jobs"):
        assert workspace._store.database.rows(f"SELECT * FROM {table}") == []


def test_the_runs_of_format_1_compare_by_todays_rules(home, cli):
    zipfile.ZipFile(FORMATS / "1.zip").extractall(home)
    found = json.loads(cli("compare", "1", "2", "--format", "json").out)
    assert (found["a"]["value"], found["b"]["value"]) == (1, 0.5)
    assert sum("older rules" in note for note in found["notes"]) == 2


def test_corrections_outlast_a_rescoring_and_are_never_dropped_for_another_scorer(
    run_by_old_rules, workspace
):
    run_by_old_rules()
    correct(
        workspace,
        "1",
        workspace.datasets.cases(workspace.datasets.all()[0])[0].id,
        passed=False,
        reason="Wrong.",
        author="a",
    )
    evalcore.run(ROWS, scorers=["numeric"])
    found = evalcore.compare("1", "2")
    assert (found.a.value, found.b.value) == (79 / 80, 79 / 80)
    evalcore.run(ROWS)
    with pytest.raises(evalcore.EvalcoreError, match="share no scorer"):
        evalcore.compare("1", "3")


def test_a_gate_reads_its_baseline_as_it_is_when_the_stage_ends(run_by_old_rules, workspace):
    run_by_old_rules()
    first_case = workspace.datasets.cases(workspace.datasets.all()[0])[0].id

    def model(prompt):
        if prompt == "q0":
            correct(workspace, "1", first_case, passed=False, reason="Wrong.", author="a")
        return prompt[1:]

    stage = {"name": "s", "dataset": "dataset", "model": model, "scorers": ["numeric"]}
    (condition,) = evalcore.gate({"stages": [stage | {"baseline": "1"}]}).stages[0].conditions
    assert "is +1.3 points from the baseline over 80 cases" in condition.text


def test_a_reviewer_decides_what_only_todays_rules_cannot_tell(
    run_by_old_rules, workspace, monkeypatch
):
    monkeypatch.setitem(ROWS[4], "output", "It is either 4 or 5.")
    run_by_old_rules()
    evalcore.run(ROWS)
    session = workspace.reviews.session(workspace.runs.all(), "Ann", "decide")
    session.cast(session.queue().task.vote("fail"))
    found = evalcore.compare("1", "2")
    assert (found.a.value, found.b.value) == (79 / 80, 79 / 80)
    session.undo()
    assert evalcore.compare("1", "2").a.value == 1
