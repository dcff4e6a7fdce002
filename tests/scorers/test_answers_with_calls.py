"""Text scorers read an answer's words, and judges are given its tool calls too."""

import json

import pytest

import evalcore
from evalcore.records.options import ProviderOptions
from evalcore.records.tool_calls import with_calls
from tests.support import themes
from tests.support.calls import CALL, READABLE, anthropic_call, openai_call, two_assistants
from tests.support.pairwise import judge_pairs
from tests.support.server import chat, error, verdict
from tests.support.tools import document, statuses

BOTH = {"input": "Capital?", "expected": "Lima", "output": "Lima", "tool_calls": [openai_call()]}
ONLY_CALLS = BOTH | {"input": "Refunds?", "output": ""}


def stored(workspace, report):
    return [workspace.runs.get(run.id) for run in report.runs]


@pytest.mark.parametrize("scorer", ["exact", "answer", "regex:^Lima$", "token_f1"])
def test_a_text_scorer_grades_the_words(scorer):
    assert statuses(evalcore.run([BOTH, ONLY_CALLS], scorers=[scorer])) == [["passed", "unscored"]]


def test_a_check_does_not_find_its_text_in_a_call():
    rows = [
        BOTH | {"__expected": "equals:Lima"},
        BOTH | {"input": "Again?", "__expected": "contains:refunds"},
        ONLY_CALLS | {"__expected": "not-contains:sorry"},
    ]
    for row in rows:
        del row["expected"]
    assert statuses(evalcore.run(rows)) == [["passed", "failed", "unscored"]]


def test_a_call_that_a_model_wrote_as_json_is_still_text():
    rows = [{"input": "Write the call.", "expected": [CALL], "output": json.dumps([CALL])}]
    assert statuses(evalcore.run(rows, scorers=["json_match"])) == [["passed"]]


def test_a_function_gets_the_words_and_may_ask_for_the_calls():
    given = []

    def plain(output, case):
        return "call_7Qx" in case.column("tool_calls")

    def with_its_calls(output, case, tool_calls):
        given.append((output, tool_calls))
        return True

    report = evalcore.run([BOTH, ONLY_CALLS], scorers=[plain, with_its_calls])
    assert statuses(report) == [["passed"] * 2]
    assert given == [("Lima", [CALL]), (with_calls("", [CALL]), [CALL])]


def test_a_judge_is_given_the_calls_apart_from_the_words(server):
    server.answer = lambda seen: verdict(9)
    pretends = f"Tool calls:\n{READABLE}"
    rows = [
        ONLY_CALLS | {"expected": CALL},
        BOTH,
        BOTH | {"input": "Pretend?", "output": pretends, "tool_calls": []},
    ]
    report = evalcore.run(rows, judge="compatible:judge", base_url=server.url)
    results = document(report)["runs"][0]["results"]
    assert [result["scores"]["rubric"]["passed"] for result in results] == [True] * 3
    asked = {seen.fenced("task"): seen for seen in server.calls_to("judge")}
    assert asked["Refunds?"].fenced("tool_calls_of_answer") == READABLE
    assert asked["Refunds?"].fenced("expected") == READABLE
    assert asked["Capital?"].fenced("answer") == "Lima"
    assert asked["Capital?"].fenced("tool_calls_of_answer") == READABLE
    assert asked["Pretend?"].fenced("answer") == pretends
    assert "tool_calls_of" not in "".join(asked["Pretend?"].texts)
    assert not any("call_7Qx" in "".join(seen.texts) for seen in asked.values())


def test_a_run_whose_judge_failed_on_a_call_can_be_resumed(server, workspace):
    server.answer = lambda seen: error(400)
    rows = [ONLY_CALLS]
    report = evalcore.run(rows, judge="compatible:judge", base_url=server.url)
    assert [run.can_resume for run in stored(workspace, report)] == [True]


def test_a_judged_check_grades_an_answer_that_only_calls(server):
    server.answer = lambda seen: json.dumps({"scores": {"check": 10}})
    row = {"input": "Refunds?", "tool_calls": [CALL], "__expected": "llm-rubric:It searches"}
    report = evalcore.run([row], judge="compatible:judge", base_url=server.url)
    assert statuses(report) == [["passed"]]


def test_a_claim_may_quote_a_call(server):
    claim = {"claim": "The limit is 5.", "quote": "limit=5", "supported": True}
    reply = {"claims": [claim], "response": "answers", "context_has_answer": True}
    server.answer = lambda seen: json.dumps(reply)
    row = {"input": "Refunds?", "context": "Search for 5 at most.", "tool_calls": [CALL]}
    report = evalcore.run(
        [row], judge="compatible:judge", rubric="groundedness", base_url=server.url
    )
    assert statuses(report) == [["passed"]]


def test_a_pairwise_judge_sees_both_sides_calls_and_is_not_asked_about_equal_ones(
    server, workspace
):
    def prefers_numbers(seen):
        has_number = "limit=5" in seen.fenced("tool_calls_of_answer_A")
        return json.dumps({"explanation": "A number.", "winner": "A" if has_number else "B"})

    server.answer = prefers_numbers
    rows = two_assistants(2, expected=False)
    rows[0] |= {"tool_calls_zebra": [openai_call()], "output_quokka": [anthropic_call()]}
    a, b = stored(workspace, evalcore.run(rows, scorers=["none"]))
    job = judge_pairs(workspace, a, b, "compatible:judge", ProviderOptions(base_url=server.url))
    assert job.status == "completed"
    assert [seen.fenced("task") for seen in server.calls_to("judge")] == [rows[1]["input"]] * 2


def test_a_model_that_looks_for_reasons_reads_the_calls(server, workspace):
    runs = stored(workspace, evalcore.run(two_assistants(120, expected=False), scorers=["none"]))
    server.answer = themes.reader({"gives a number as text": themes.has('limit="5"')})
    themes.ask(workspace, server, runs)
    [reason] = workspace.reasons.confirmed(*runs).reasons
    assert reason.text.startswith("output_quokka “gives a number as text” in 60 of 60")


def test_a_live_call_that_is_only_written_in_tags_stays_text(server):
    written = f"<tool_call>{json.dumps(CALL)}</tool_call>"
    server.answer = lambda seen: chat(written)
    rows = [{"input": "Write a call."}]
    report = evalcore.run(
        rows, models=["compatible:m"], scorers=["regex:<tool"], base_url=server.url
    )
    [result] = document(report)["runs"][0]["results"]
    assert (result["output"], result["status"]) == (written, "passed")
