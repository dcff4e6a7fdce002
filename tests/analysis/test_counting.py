"""A verdict counts what was really measured: distinct questions, and no error as an answer."""

import itertools
import json
import random

import pytest

import evalcore
from evalcore.records.files import Upload
from tests.support.server import chat, error, verdict
from tests.support.tools import FAULTS, document, statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def pasted(questions, copies, **columns):
    """B alone is right. `columns` are functions of the question's number and the copy's."""
    return [
        {"input": f"Q{n}", "expected": "1", "output_a": "0", "output_b": "1"}
        | {name: cell(n, copy) for name, cell in columns.items()}
        for n in range(questions)
        for copy in range(copies)
    ]


def test_five_questions_pasted_ten_times_are_five_questions():
    found = evalcore.run(FAULTS / "duplicates.csv").comparison
    assert (found.winner, found.paired_cases, found.distinct_questions) == (None, 50, 5)
    assert "50 rows, 5 distinct questions" in found.verdict


def test_several_samples_in_a_long_file_are_repeats():
    report = evalcore.run(FAULTS / "samples_long.csv")
    assert (report.comparison.winner, report.comparison.paired_cases) == (None, 5)
    assert [(run.summary.cases, run.summary.repeats) for run in report.runs] == [(5, 10)] * 2


def test_models_may_have_different_numbers_of_samples(workspace, tmp_path):
    text = "id,input,expected,model,output\n1,x,1,a,1\n1,x,1,a,0\n1,x,1,b,1\n2,y,1,a,1\n2,y,1,b,0\n"
    report = evalcore.run(workspace.datasets.add(Upload("long.csv", text.encode())))
    assert report.complete and not report.comparison.could_be_overturned
    assert [(run.summary.pass_rate, run.summary.missing) for run in report.runs] == [
        (0.75, 0),
        (0.5, 0),
    ]
    report.save(tmp_path / "report.json")
    other = evalcore.Workspace(tmp_path / "other")
    imported = other.reports.import_report(tmp_path / "report.json")
    assert evalcore.compare(*(run.id for run in imported), workspace=other) == report.comparison
    dataset = workspace.datasets.get("long")
    again = workspace.datasets.add(Upload("again.csv", workspace.datasets.to_csv(dataset)))
    assert workspace.datasets.cases(again) == workspace.datasets.cases(dataset)


def test_copies_give_every_interval_of_one_copy(workspace):
    def third(n, copy):
        return str(n % 3)

    def figures(copies):
        name = f"copies {copies}"
        report = evalcore.run(pasted(12, copies, output_c=third), name=name)
        runs = [workspace.runs.get(run.id) for run in report.runs]
        board = workspace.analysis.leaderboard(runs)
        stage = {"name": "s", "dataset": name, "output": "output_c", "baseline": runs[0].id}
        (condition,) = evalcore.gate({"stages": [stage]}).stages[0].conditions
        return [
            *report.runs[2].summary.pass_rate_ci,
            *report.runs[2].summary.scorer_breakdown["answer"].avg_score_ci,
            *evalcore.compare(report.runs[0], report.runs[2]).ci,
            *board.standings[1].ci,
            *(float(duel.clear) for duel in board.head_to_head),
            *workspace.analysis.trend(name)[2].ci,
            condition.value,
        ]

    assert figures(10) == pytest.approx(figures(1))


def test_copies_make_no_drop_in_a_trend_and_no_early_stop(workspace):
    rows = pasted(3, 30)
    first = evalcore.run(rows, outputs=["output_b"]).runs[0]
    evalcore.run(rows, outputs=["output_a"])
    workspace.runs.pin(first.id)
    assert [(p.checked, p.drop) for p in workspace.analysis.trend("dataset")] == [
        (False, False),
        (True, False),
    ]
    assert evalcore.run(rows, stop_early=True).comparison.winner is None


def test_an_early_stop_takes_whole_questions():
    report = evalcore.run(pasted(300, 3), stop_early=True)
    found = report.comparison
    assert (found.winner, found.early_stop.stopped) == ("b", True)
    assert found.paired_cases == 3 * found.distinct_questions
    assert f"after {found.paired_cases} cases" in report.runs[0].reason


def test_a_pairwise_judge_sees_each_question_once(server):
    server.answer = lambda seen: json.dumps(
        {"winner": "A" if seen.fenced("answer_A") == "1" else "B"}
    )
    runs = evalcore.run(pasted(3, 20)).runs
    found = evalcore.compare(*runs, judge="compatible:j", base_url=server.url).pairwise
    assert (len(server.seen), found.wins_b) == (6, 60)
    assert "no clear preference" in found.verdict


@pytest.mark.parametrize(
    ("columns", "distinct"),
    [
        ({"context": lambda n, copy: f"passage {copy}"}, 20),
        ({"trace": lambda n, copy: f"{n}-{copy}"}, 5),
        ({"input": lambda n, copy: [f"Q{n}", f"q{n} "][copy % 2]}, 5),
    ],
)
def test_a_question_is_its_full_prompt(columns, distinct):
    assert evalcore.run(pasted(5, 4, **columns)).comparison.distinct_questions == distinct


def test_a_live_models_question_is_what_its_prompt_names():
    rows = pasted(5, 4, topic=lambda n, copy: str(copy))
    for prompt, distinct in ((None, 5), ("{topic}: {input}", 20), ("{topic}", 4)):
        report = evalcore.run(rows, models=[str.upper], prompt=prompt)
        assert report.runs[0].summary.distinct_questions == distinct


def test_duplicates_never_share_a_cached_reply(server):
    serial = itertools.count()
    server.answer = lambda seen: str(next(serial) % 2)
    options = {"models": ["compatible:coin"], "base_url": server.url, "price": "1,1"}
    first, second = (evalcore.run(pasted(1, 20), **options) for _ in range(2))
    assert statuses(first) == statuses(second) and len(server.seen) == 20
    assert (second.runs[0].summary.pass_rate, second.runs[0].summary.cached) == (0.5, 20)


def test_a_free_model_is_asked_again_since_its_weights_may_have_changed(server):
    for answer, rate in (("1", 1), ("0", 0)):
        server.answer = lambda seen, answer=answer: answer
        report = evalcore.run(pasted(3, 1), models=["compatible:local"], base_url=server.url)
        assert (report.runs[0].summary.pass_rate, report.runs[0].summary.cached) == (rate, 0)


def noisy_judge(server):
    luck = random.Random(0)
    server.answer = lambda seen: verdict(luck.choice([3, 9]))
    return {"judge": "compatible:j", "base_url": server.url}


def test_identical_answers_are_judged_once(server):
    rows = [{"input": f"q{n}", "output_a": "same", "output_b": "same"} for n in range(40)]
    report = evalcore.run(rows, **noisy_judge(server))
    assert (len(server.seen), report.comparison.regressions) == (40, 0)
    assert statuses(report)[0] == statuses(report)[1] and 0 < report.runs[0].summary.passed < 40


def test_identical_answers_that_were_judged_apart_are_no_difference(server, workspace):
    rows = [{"input": f"q{n}", "output": "same"} for n in range(40)]
    runs = []
    for grade in (9, 3):
        server.answer = lambda seen, grade=grade: verdict(grade)
        runs += evalcore.run(rows, judge="compatible:j", base_url=server.url).runs
    found = evalcore.compare(*runs)
    assert (found.regressions, found.winner) == (0, None)
    assert "In 40 cases the judge graded the same answer differently" in found.notes[0]
    workspace.runs.pin(runs[0].id)
    assert [point.drop for point in workspace.analysis.trend("dataset")] == [False, False]


def test_a_recorded_error_is_no_wrong_answer(cli):
    ended = cli("run", FAULTS / "recorded_errors.jsonl", "--format", "json")
    b = ended.json["runs"][1]
    assert (ended.code, b["summary"]["errors"], b["summary"]["failed"]) == (3, 10, 0)
    assert (ended.json["comparison"]["winner"], b["results"][0]["error"]) == (
        None,
        "429 rate limit",
    )
    assert "resume" not in ended.err


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"output_a": None, "output_b": ""}, ["error", "failed"]),
        ({"output_a": "#N/A", "output_b": "Error code: 429 - {'error': {}}"}, ["error", "error"]),
        ({"output_a": "N/A", "output_b": "TypeError: bad operand"}, ["failed", "failed"]),
        ({"output_a": "null", "output_b": "Request timed out."}, ["error", "error"]),
        ({"output_a": "502 Bad Gateway", "output_b": "[ERROR] reset"}, ["error", "error"]),
        ({"output_a": '{"error": {"code": 429}}', "output_b": "ERROR"}, ["error", "error"]),
        ({"input": "Which log level?", "output_a": "ERROR", "output_b": "NaN"}, ["failed"] * 2),
        ({"output_a": "The timeout is 1.", "output_b": "None"}, ["passed", "failed"]),
        ({"output_b": "1"}, ["error", "passed"]),
        ({"output_a": "1", "output_b": "0", "error_b": "timeout"}, ["passed", "error"]),
        ({"output_a": "1", "output_b": "0", "Output A error": "500"}, ["error", "failed"]),
        ({"output_a": "1", "output_b": "", "error": "timeout"}, ["passed", "error"]),
        ({"output_a": "1", "output_b": "0", "Error message": "timeout"}, ["error", "error"]),
        ({"output_a": "1", "output_b": "0", "error": "None"}, ["passed", "failed"]),
        ({"output_a": "1", "output_b": "0", "error": "0.25"}, ["passed", "failed"]),
    ],
)
def test_nulls_and_error_columns_in_a_wide_file(cells, expected):
    fine = {"input": "fine", "expected": "1", "output_a": "1", "output_b": "1"}
    report = evalcore.run([fine, {"input": "q", "expected": "1", **cells}])
    assert [run[1] for run in statuses(report)] == expected


def test_an_error_that_every_question_is_about_is_no_failed_call():
    rows = [{"input": "Why?", "error": e, "expected": "1", "output": "1"} for e in ("E1", "E2")]
    assert statuses(evalcore.run(rows)) == [["passed", "passed"]]


def test_missing_repeats_count_in_the_check_and_wherever_the_rate_is_shown(server, workspace):
    turns = {model: itertools.count() for model in ("flaky", "steady")}

    def answer(seen):
        if next(turns[seen.model]) % 2:
            return "1"
        return error(400) if seen.model == "flaky" else "0"

    server.answer = answer
    models = ["compatible:steady", "compatible:flaky"]
    report = evalcore.run(
        pasted(30, 1), models=models, base_url=server.url, repeats=2, concurrency=1
    )
    found, left_out = report.comparison, "60 results"
    assert (found.b.value, found.paired_cases, found.could_be_overturned) == (1, 30, True)
    assert evalcore.compare(*report.runs, metric="answer").could_be_overturned
    runs = workspace.runs.all()
    for text in (
        found.verdict,
        evalcore.report(report.runs[1]).render().split("\n")[2],
        workspace.analysis.leaderboard(runs).verdict,
        workspace.analysis.trend("dataset")[1].remarks,
    ):
        assert f"eaves out 30 errors among {left_out}" in text


def test_a_gate_forgives_only_the_missing_repeats_that_its_baseline_lacks_too():
    def samples(failing):
        return [
            {"id": n, "input": f"q{n}", "expected": 1, "model": "m"}
            | {"output": None if n < failing and repeat == 0 else "1"}
            for n in range(100)
            for repeat in range(2)
        ]

    baseline = evalcore.run(samples(30)).runs[0]
    for failing, passes in ((30, True), (0, True), (60, False)):
        evalcore.run(samples(failing), name=f"failing {failing}")
        stage = {"name": "s", "dataset": f"failing {failing}", "baseline": baseline.id}
        assert evalcore.gate({"stages": [stage]}).passed is passes


def test_a_slice_is_named_only_if_it_differs_from_the_rest():
    def comparison(wins_in):
        rows = [
            {"input": f"q{topic}{n:02}", "topic": topic, "expected": "1", "output_a": "0"}
            | {"output_b": str(int(n < wins))}
            for topic, wins in wins_in.items()
            for n in range(50)
        ]
        return evalcore.run(rows).comparison

    alike, unlike = comparison({"x": 25, "y": 28, "z": 31}), comparison({"x": 15, "y": 15, "z": 45})
    assert all(s.flagged and not s.differs_from_rest for s in alike.slices)
    assert "where" not in alike.verdict
    assert "the lead is largest where topic is “z”" in unlike.verdict


def test_graded_scores_get_a_second_look_when_both_pass_nearly_everything(server):
    server.answer = lambda seen: verdict(int(seen.fenced("answer")))

    def comparison(b_scores):
        rows = [{"input": f"q{n}", "output_a": "7", "output_b": b} for n, b in enumerate(b_scores)]
        return evalcore.run(rows, judge="compatible:j", base_url=server.url).comparison

    clear = comparison("9" * 60)
    assert (clear.winner, clear.second_look.difference) == (None, pytest.approx(0.2))
    assert "output_b clearly has the higher mean score, 90.0% against 70.0%" in clear.verdict
    borderline = comparison("9" * 12)
    assert borderline.second_look is None and "second look" not in borderline.verdict


def test_a_verdict_on_word_overlap_says_what_it_measures():
    report = evalcore.run(FAULTS / "paraphrase.csv", scorers=["token_f1"])
    assert "“token_f1” measures shared words, not meaning" in report.comparison.verdict
    assert "shared words, not meaning" in evalcore.report(report.runs[0]).render()


CALL = {"name": "search", "arguments": {"query": "refunds"}}
AS_TEXT = {"name": "search", "arguments": '{"query": "refunds"}'}
TOOL_REPLIES = {
    "openai:gpt-x": chat(
        None, "tool_calls", tool_calls=[{"type": "function", "function": AS_TEXT}]
    ),
    "openai:gpt-x-pro": {"output": [{"type": "function_call", **AS_TEXT}]},
    "anthropic:x": {
        "content": [{"type": "tool_use", "name": "search", "input": CALL["arguments"]}]
    },
    "gemini:x": {
        "candidates": [
            {
                "content": {
                    "parts": [{"functionCall": {"name": "search", "args": CALL["arguments"]}}]
                }
            }
        ]
    },
}


@pytest.mark.parametrize("model", TOOL_REPLIES)
def test_a_reply_of_tool_calls_alone_is_kept_and_unscored(model, server, workspace):
    kind, name = model.split(":")
    workspace.models.connect("lab", kind, server.url if kind == "openai" else server.root, "a-key")
    server.answer = lambda seen: TOOL_REPLIES[model]
    report = evalcore.run(pasted(1, 1), models=[f"lab:{name}"])
    (result,) = document(report)["runs"][0]["results"]
    assert (result["status"], result["flags"]) == ("unscored", ["tool call"])
    assert json.loads(result["output"]) == [CALL]
    assert [(run.undecided, run.can_resume) for run in workspace.runs.all()] == [(0, False)]


def test_recorded_tool_calls_are_unscored_unless_a_function_grades_them():
    rows = [
        {"input": "a", "expected": "1", "output": {"content": None, "tool_calls": [CALL]}},
        {"input": "b", "expected": "1", "output": None, "tool_calls": [CALL]},
    ]
    assert statuses(evalcore.run(rows)) == [["unscored"] * 2]
    graded = evalcore.run(rows, scorers=[lambda output, case: "search" in output])
    assert statuses(graded) == [["passed"] * 2]
