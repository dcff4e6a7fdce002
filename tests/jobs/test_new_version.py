"""Fixing expected answers, and scoring stored answers on the version that has the fixes."""

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from tests.support.server import verdict

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ROWS = [{"id": f"c{n}", "input": str(n), "expected": str(n if n > 1 else 99)} for n in range(5)]


def score_on_latest(workspace, *run_ids):
    job = workspace.runs.create(workspace.runs.plan_on_latest_version(run_ids))
    workspace.jobs.execute(job)
    return [workspace.runs.get(run_id) for run_id in job.run_ids]


def test_fixes_in_a_row_all_reach_the_newest_version(workspace):
    evalcore.run(ROWS, models=[str.strip])
    first = workspace.runs.get("1").dataset
    for case_id, expected in [("c0", "7"), ("c1", "1"), ("c0", "0"), ("c2", "x"), ("c2", "2")]:
        latest = workspace.datasets.fix_expected(first, case_id, expected)
    assert [case.expected for case in workspace.datasets.cases(latest)] == list("01234")
    assert workspace.datasets.fix_expected(first, "c2", "2") == latest
    assert workspace.datasets.cases(first)[0].expected == "99"
    with pytest.raises(EvalcoreError, match="Give the right expected answer"):
        workspace.datasets.fix_expected(first, "c0", " ")
    workspace.datasets.edit(latest, {}, removed=[0])
    with pytest.raises(EvalcoreError, match="no longer has this question"):
        workspace.datasets.fix_expected(first, "c0", "5")


def test_recorded_answers_are_scored_on_the_fix_and_other_corrections_stay(workspace):
    rows = [{"input": row["input"], "expected": row["expected"], "output": "0"} for row in ROWS]
    evalcore.run(rows, scorers=["exact"])
    run = workspace.runs.get("1")
    cases = workspace.datasets.cases(run.dataset)
    for case in (cases[1], cases[4]):
        workspace.corrections.add(run, case.id, passed=True, reason="Near.", author="Ann")
    workspace.datasets.fix_expected(run.dataset, cases[0].id, "0")
    workspace.datasets.fix_expected(run.dataset, cases[1].id, "1")
    (new,) = score_on_latest(workspace, "1")
    statuses = [results[0].status for _, results in workspace.runs.results(new, range(5))]
    assert statuses == ["passed", "failed", "failed", "failed", "passed"]


def test_only_the_judge_is_called_and_only_for_the_fixed_case(workspace, server):
    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    models = {"models": ["compatible:m"], "judge": "compatible:j", "base_url": server.url}
    evalcore.run(ROWS, scorers=["exact"], **models)
    workspace.datasets.fix_expected(workspace.runs.get("1").dataset, "c0", "0")
    server.seen.clear()
    estimate = workspace.runs.estimate(workspace.runs.plan_on_latest_version(["1"]))
    (new,) = score_on_latest(workspace, "1")
    assert [seen.model for seen in server.seen] == ["j"]
    assert (estimate.calls, new.totals.passed, new.dataset.version) == (1, 4, 2)


def test_an_answer_is_never_scored_against_another_question(workspace):
    evalcore.run(ROWS, models=[lambda prompt: prompt], scorers=["exact"])
    first = workspace.runs.get("1").dataset
    workspace.datasets.edit(first, {3: {"input": "What is 1 + 2?"}}, removed=[0])
    (note,) = workspace.runs.plan_on_latest_version(["1"]).notes
    assert "no answer to 1 case" in note
    (new,) = score_on_latest(workspace, "1")
    outputs = [results[0].answer.output for _, results in workspace.runs.results(new, range(4))]
    assert outputs == ["1", "2", None, "4"]
