"""Offered tools do not hide a question, and an answer with only calls is shown as a normal one."""

import json

import pytest

import evalcore
from evalcore.records.whole_question import Question, split_transcript
from tests.support.tool_runs import call, tool

TOOLS = [tool(f"tool_{number}", secret_setting={"type": "integer"}) for number in range(17)]
HEADING = "Tools offered: " + ", ".join(f"tool_{number}" for number in range(8)) + " and 9 more"


def made_call(value):
    calls = [call("tool_0", days=value)]
    return json.dumps({"role": "assistant", "content": None, "tool_calls": calls})


@pytest.fixture
def runs(workspace):
    rows = [
        {
            "input": f"Weather for {days} days?",
            "tools": json.dumps(TOOLS),
            "expected": json.dumps(call("tool_0", days=days)),
            "right": made_call(days),
            "wrong": made_call(f"<b>({days}"),
        }
        for days in range(3)
    ]
    return evalcore.run(rows, outputs=["right", "wrong"], scorers=["tool_calls"]).runs


def test_the_question_comes_before_the_tools_and_the_table_says_what_is_wrong(app, runs):
    app.open("compare", a=1, b=2, tab="cases")
    assert "“days” should be 1, and is" in app.text
    assert "<b>(1" in app.text
    app.open_case()
    (card,) = [card.value for card in app.cards if HEADING in card.value]
    assert card.index("Weather for") < card.index(HEADING) < card.index("secret_setting")


def test_the_playground_shows_the_question_before_the_tools(app, runs):
    app.open("run", tab="playground")
    card = next(card.value for card in app.cards if "As sent for case" in card.value)
    assert card.index("Weather for") < card.index(f">{HEADING}</summary>")


def test_reports_name_the_tools_and_flag_no_answer_for_having_only_calls(workspace, cli, runs):
    assert [workspace.runs.get(run.id).totals.flagged for run in runs] == [0, 0]
    printed = cli("compare", 1, 2, "--format", "html").out
    assert HEADING in printed
    assert "secret_setting" not in printed and "flagged answer" not in printed


def test_an_answer_with_only_calls_is_flagged_where_words_are_wanted(workspace):
    rows = [{"input": "Capital of France?", "expected": "Paris", "output": made_call(1)}]
    (run,) = evalcore.run(rows, outputs=["output"], scorers=["exact"]).runs
    assert workspace.runs.get(run.id).totals.flagged == 1


def test_a_taught_example_is_split_into_its_turns_and_its_tools():
    turns, tools = split_transcript(Question("Rain?\n\nOr sun?", tools=tuple(TOOLS)).transcript)
    assert turns.endswith("Rain?\n\nOr sun?") and "tool_" not in turns
    assert tools.startswith("tool_0(") and "\ntool_16(" in tools
    assert split_transcript("Rain?") == ("Rain?", "")
