"""Answers with columns of their own, runs without scores, and scores that people correct."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.files import Upload
from evalcore.records.results import Answer, CriterionScore, Result, Score, status_and_score
from evalcore.store.results import RunResult
from tests.support.correcting import correct
from tests.support.server import verdict
from tests.support.tools import TICKETS, document, numbers

ROWS = [
    {"id": f"c{n}", "input": f"q{n}", "expected": "yes", "output_a": "no", "output_b": "yes"}
    for n in range(4)
]
BY = {"author": "model-labelled", "reason": "It means yes."}

texts = st.text(max_size=8)
criteria = st.builds(
    CriterionScore, texts, st.integers(0, 1000).map(lambda n: n / 100), st.booleans(), texts
)
scores = st.builds(
    Score,
    score=st.none() | st.floats(0, 1),
    passed=st.none() | st.booleans(),
    reason=texts,
    extracted=st.none() | texts,
    critical_failure=st.booleans(),
    sampled=st.booleans(),
    criteria=st.lists(criteria, max_size=2).map(tuple),
    judge_prompt=st.none() | texts,
    judge_reply=st.none() | texts,
    flags=st.lists(texts, max_size=2).map(tuple),
    labels=st.none() | st.tuples(texts, texts),
    undecided=st.booleans(),
    source=st.sampled_from(["rule", "judge", "function", "file"]),
)
answers = st.builds(
    Answer,
    output=st.none() | texts,
    error=st.none() | texts,
    reasoning=texts,
    flags=st.lists(texts, max_size=2).map(tuple),
    latency_ms=st.none() | st.floats(0, 1e6),
    input_tokens=st.none() | st.integers(0, 10**9),
    cost_usd=st.none() | st.floats(0, 10),
    cached=st.booleans(),
    columns=st.dictionaries(texts, texts, max_size=2),
)


def test_any_result_reads_back_as_it_was_stored(workspace):
    evalcore.run(ROWS, outputs=["output_a"], scorers=["exact"])
    run, store = workspace.runs.get("1"), workspace._store

    @settings(max_examples=15)
    @given(st.lists(st.tuples(answers, st.dictionaries(texts, scores, max_size=3)), min_size=4))
    def check(graded):
        results = [
            Result(0, repeat, "key", answer, own, *status_and_score(answer, own, None), "trace")
            for repeat, (answer, own) in enumerate(graded)
        ]
        store.results.save([RunResult(run, result) for result in results], replace=True)
        read = store.results.at(run, [0])[0][: len(results)]
        assert read == results
        assert [list(result.scores) for result in read] == [list(own) for _, own in graded]

    check()


def test_a_recorded_output_is_stored_once_and_is_still_found(workspace):
    rows = [{"input": "q", "output": "a needle"}, {"input": "r", "output": "<think>hm</think>hay"}]
    report = evalcore.run(rows, scorers=["brevity"])
    assert [r["output"] for r in document(report)["runs"][0]["results"]] == ["a needle", "hay"]
    stored = workspace._store.database.rows("SELECT output FROM answers ORDER BY position")
    assert stored == [(None,), ("hay",)]
    run = workspace.runs.get("1")
    assert [workspace.runs.find(run, search=text) for text in ("NEEDLE", "hay", "hm")] == [
        [0],
        [1],
        [],
    ]


def test_a_correction_changes_the_figures_and_keeps_the_original(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    assert evalcore.compare("1", "2").a.value == 0
    result = correct(workspace, "1", "c2", passed=True, **BY)
    assert (result.status, result.scores["exact"].source) == ("passed", "person")
    assert (result.original_scores["exact"].passed, result.original_scores["exact"].source) == (
        False,
        "rule",
    )
    assert workspace.runs.results(workspace.runs.get("1"), [2])[0][1] == [result]
    summary = evalcore.report("1").runs[0].summary
    assert summary.pass_rate == summary.scorer_breakdown["exact"].pass_rate == 0.25
    assert evalcore.compare("1", "2").a.value == 0.25
    assert evalcore.compare("1", "2", metric="exact").a.value == 0.25
    assert "1 score was corrected" in evalcore.report("1").render("text")
    stored = workspace._store.database.rows("SELECT passed FROM original_scores WHERE run_id = 1")
    assert stored == [(False,)] * 4


def test_withdrawing_a_correction_adds_to_its_history(workspace):
    evalcore.run(ROWS, scorers=["exact"])
    before = workspace.runs.results(workspace.runs.get("1"), [0])[0][1][0]
    correct(workspace, "1", "c0", passed=True, **BY)
    after = correct(workspace, "1", "c0", passed=None, **BY)
    assert (after.scores, after.status, after.original_scores) == (before.scores, "failed", {})
    assert [correction.passed for correction in after.corrections] == [True, None]
    assert evalcore.compare("1", "2", metric="exact").a.value == 0


def test_corrections_travel_in_a_report(workspace, tmp_path):
    evalcore.run(ROWS, scorers=["exact"])
    result = correct(workspace, "1", "c1", passed=True, score=0.8, **BY)
    other = Workspace(tmp_path / "other")
    (run,) = other.reports.import_report(Upload("r.json", evalcore.report("1").to_bytes("json")))
    assert other.runs.results(run, [1])[0][1] == [result]
    assert run.totals == workspace.runs.get("1").totals


def test_a_corrected_score_completes_a_run_and_is_not_asked_for_again(workspace, server, tmp_path):
    server.answer = lambda seen: "unreadable" if seen.model == "j" else seen.prompt
    judged = {"models": ["compatible:m"], "judge": "compatible:j", "base_url": server.url}
    assert not evalcore.run(numbers(tmp_path, 2), scorers=["numeric"], **judged).complete
    with pytest.raises(EvalcoreError, match="Name the score to correct"):
        correct(workspace, "1", "c0", passed=False, **BY)
    correct(workspace, "1", "c0", passed=False, scorer="rubric", **BY)
    server.answer = lambda seen: verdict()
    server.seen.clear()
    resumed = document(evalcore.resume("1"))["runs"][0]
    assert [result["status"] for result in resumed["results"]] == ["failed", "passed"]
    assert (resumed["status"], len(server.seen)) == ("completed", 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"case_id": "c9"}, "no result for the case"),
        ({"repeat": 1}, "no result for the case"),
        ({"scorer": "numeric"}, "among “exact”"),
        ({"passed": "no"}, "True, False"),
        ({"score": "high"}, "from 0 to 1"),
        ({"score": 7}, "from 0 to 1"),
        ({"score": float("nan")}, "from 0 to 1"),
    ],
)
def test_a_correction_of_nothing_is_refused(changes, message, workspace):
    evalcore.run(ROWS, scorers=["exact"])
    with pytest.raises(EvalcoreError, match=message):
        correct(workspace, **{"run_id": "1", "case_id": "c0", "passed": True} | BY | changes)


def test_a_run_may_have_no_scores_and_be_scored_later(cli, tmp_path):
    stored = cli("run", TICKETS, "--scorer", "none", "--format", "json")
    assert (stored.code, [run["status"] for run in stored.json["runs"]]) == (0, ["completed"] * 2)
    assert all(r["output"] and not r["scores"] for r in stored.json["runs"][0]["results"])
    assert stored.json["runs"][0]["summary"]["pass_rate"] is None
    for name in ("summary", "text", "markdown", "html", "csv", "junit", "xlsx"):
        assert cli("report", 1, 2, "--format", name, "--out", tmp_path / name).code == 0
    compared = cli("compare", 1, 2)
    assert (compared.code, "evalcore rescore 1 2" in compared.err) == (2, True)
    scored = cli("rescore", 1, 2, "--scorer", "numeric", "--format", "json")
    assert [run["summary"]["passed"] for run in scored.json["runs"]] == [169, 164]
    assert "cannot be combined" in cli("run", TICKETS, "--scorer", "none", "--scorer", "exact").err


def test_each_answer_of_a_long_file_is_judged_with_its_own_columns(workspace, tmp_path):
    rows = [
        {"id": n, "input": f"q{n}", "model": model, "output": "x", "context": f"{model} found {n}"}
        for n in range(3)
        for model in ("bm25", "dense")
    ]
    criterion = evalcore.Criterion(name="grounded", description="Agrees with {context}", weight=1)
    rubric = evalcore.Rubric(name="grounded", criteria=[criterion])

    def judge(prompt):
        return json.dumps({"scores": {"grounded": 9 if "dense found" in prompt else 1}})

    report = evalcore.run(rows, judge=judge, rubric=rubric)
    assert [run.summary.pass_rate for run in report.runs] == [0, 1]
    assert report.comparison.difference == 1  # The same text, beside another context, is no tie.
    assert document(report)["runs"][1]["results"][2]["columns"] == {"context": "dense found 2"}

    other = Workspace(tmp_path / "other")
    other.reports.import_report(Upload("r.json", report.to_bytes("json")))
    again = evalcore.run("dataset", judge=judge, rubric=rubric, workspace=other)
    assert [run.summary.pass_rate for run in again.runs] == [0, 1]

    download = Upload("again.csv", workspace.datasets.to_csv(workspace.datasets.get("dataset")))
    again = evalcore.run(workspace.datasets.add(download), judge=judge, rubric=rubric)
    assert [run.summary.pass_rate for run in again.runs] == [0, 1]

    with pytest.raises(EvalcoreError, match="only the recorded answers have"):
        evalcore.run("dataset", models=[str.upper], judge=judge, rubric=rubric)


@pytest.mark.parametrize(
    "expected", ["4", "A whole sentence that no rule can compare with an answer."]
)
def test_a_later_report_brings_its_corrections_to_the_same_run(workspace, tmp_path, expected):
    rows = [{"id": "c1", "input": "2 + 2?", "expected": expected, "output": "It is 5."}]
    evalcore.run(rows, scorers=["answer"])
    before = evalcore.report("1").to_bytes("json")
    correct(workspace, "1", "c1", passed=True, **BY)
    after = evalcore.report("1").to_bytes("json")
    other = Workspace(tmp_path / "other")

    def imported(into, report):
        (run,) = into.reports.import_report(Upload("r.json", report))
        return run.id, run.totals.passed

    assert [imported(other, each) for each in (before, after, after, before)] == [
        ("1", 0),
        ("1", 1),
        ("1", 1),
        ("1", 1),
    ]
    correct(other, "1", "c1", passed=None, **BY)
    undone = other.reports.of_runs(["1"]).to_bytes("json")
    assert imported(workspace, undone) == imported(workspace, after) == ("1", 0)


def test_a_killed_import_is_replaced_by_the_next(tmp_path, monkeypatch):
    evalcore.run(ROWS, scorers=["exact"])
    report = Upload("r.json", evalcore.report("1").to_bytes("json"))
    other = Workspace(tmp_path / "other")

    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(other._store.results, "save", die)
        patch.setattr(other._store.runs, "delete", die)  # A killed process cleans nothing up.
        other.reports.import_report(report)
    assert [run.totals.results for run in other.runs.all()] == [0]
    other.reports.import_report(report)
    assert [(run.status, run.totals.results) for run in other.runs.all()] == [("completed", 4)]
