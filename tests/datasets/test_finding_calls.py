"""Columns of calls and of arguments are found by their cells, and other JSON is left alone."""

import json

import pytest

import evalcore
from evalcore.records.doubts import DoubtError
from tests.support.tool_runs import call, tool
from tests.support.tools import document, statuses, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
TOOLS = [tool("get_weather", city={"type": "string"}), tool("send_email", to={"type": "string"})]
PARIS, BERN = {"city": "Paris"}, {"city": "Bern"}
RIGHT, WRONG = [call("get_weather", **PARIS)], [call("get_weather", **BERN)]
EMAIL = call("send_email", to="a@b.c")
TWO_MODELS = {"output_a": json.dumps(RIGHT), "output_b": json.dumps(WRONG)}
FIRST_IS_RIGHT = [["passed"] * 3, ["failed"] * 3]


@pytest.fixture(params=["csv", "jsonl"])
def file_of(request, tmp_path):
    """Write a file that has these rows for each of three questions."""

    def write(*rows):
        rows = [{"input": f"Question {n}?", **row} for n in range(3) for row in rows]
        path = tmp_path / f"cases.{request.param}"
        if request.param == "jsonl":
            path.write_text("\n".join(map(json.dumps, rows)))
            return path
        cells = [[v if isinstance(v, str) else json.dumps(v) for v in row.values()] for row in rows]
        return write_csv(path, list(rows[0]), cells)

    return write


def first_results(report):
    return [run["results"][0] for run in document(report)["runs"]]


@pytest.mark.parametrize("declared", [{"tools": TOOLS}, {}])
@pytest.mark.parametrize(
    ("names", "arguments"),
    [
        ("expected_tool", "arguments"),
        ("expected_tool", "expected_tool_input"),
        ("expected_tool", "tool_input"),
        ("expected_tool", "parameters"),
        ("expected_tool", "slots"),
        ("Correct function", "Correct payload"),
        ("ground_truth_tool", "gold_kwargs"),
        ("expected_action", "expected_action_input"),
        ("expected", "expected_args"),
    ],
)
def test_expected_arguments_are_checked_under_any_header(file_of, names, arguments, declared):
    path = file_of({**declared, names: "get_weather", arguments: PARIS, **TWO_MODELS})
    assert statuses(evalcore.run(path)) == FIRST_IS_RIGHT


@pytest.mark.parametrize("header", ["parameters", "settings", "metadata"])
def test_other_objects_are_not_taken_for_arguments(file_of, header):
    row = {"tools": TOOLS, "expected_tool": "get_weather", header: {"temperature": 0}}
    assert statuses(evalcore.run(file_of(row | TWO_MODELS))) == [["passed"] * 3] * 2


def test_each_of_several_tools_gets_its_own_arguments(file_of):
    row = {
        "expected_tools": ["get_weather", "send_email"],
        "expected_args": [PARIS, EMAIL["arguments"]],
        "output_a": json.dumps([*RIGHT, EMAIL]),
        "output_b": json.dumps([*WRONG, EMAIL]),
    }
    assert statuses(evalcore.run(file_of(row))) == FIRST_IS_RIGHT


def test_any_models_call_may_be_in_two_columns(file_of):
    row = {"tools": TOOLS}
    for owner, arguments in [("expected", PARIS), ("alpha", PARIS), ("beta", BERN)]:
        row |= {f"{owner}_tool": "get_weather", f"{owner}_args": arguments}
    assert statuses(evalcore.run(file_of(row))) == FIRST_IS_RIGHT


@pytest.mark.parametrize(
    ("words", "calls"),
    [("reference", "reference_tool_calls"), ("gold_answer", "expected_actions")],
)
def test_expected_words_beside_expected_calls_are_asked_about(file_of, words, calls):
    row = {words: "sunny", calls: RIGHT}
    for model, made in [("a", RIGHT), ("b", WRONG)]:
        row |= {f"{model}_response": "sunny", f"{model}_tool_calls": made}
    path = file_of(row)
    with pytest.raises(DoubtError, match="A run grades one of the two"):
        evalcore.run(path)
    assert statuses(evalcore.run(path, expected=calls)) == FIRST_IS_RIGHT
    assert statuses(evalcore.run(path, expected=words)) == [["passed"] * 3] * 2


@pytest.mark.parametrize("second", [WRONG, []])
@pytest.mark.parametrize("words", ["_answer", ""])
@pytest.mark.parametrize("header", ["tools", "actions", "did"])
def test_calls_beside_each_answer_belong_to_it(file_of, header, words, second):
    row = {"tools": TOOLS, "expected": RIGHT}
    for model, made in [("gpt", RIGHT), ("claude", second)]:
        row |= {model + words: "Done", f"{model}_{header}": made}
    assert statuses(evalcore.run(file_of(row))) == FIRST_IS_RIGHT


@pytest.mark.parametrize("words", [{"output": "Done"}, {}])
def test_a_long_file_has_its_calls_under_any_header(file_of, words):
    rows = [
        {"expected": RIGHT, "model": model, **words, "actions": made}
        for model, made in [("alpha", RIGHT), ("beta", WRONG)]
    ]
    assert statuses(evalcore.run(file_of(*rows))) == FIRST_IS_RIGHT


def test_a_model_that_calls_is_not_merged_with_one_that_only_talks(file_of):
    path = file_of({"expected": RIGHT, "gpt-4-mini": json.dumps(RIGHT), "gpt-4": "It is sunny."})
    assert statuses(evalcore.run(path)) == FIRST_IS_RIGHT


def test_calls_that_could_be_expected_or_made_are_asked_about(file_of):
    with pytest.raises(DoubtError, match="Whose are the tool calls in “actions”"):
        evalcore.run(file_of({"output": "Done", "actions": RIGHT}))


def test_answers_without_any_call_get_no_rate_unless_the_user_insists(file_of, cli):
    path = file_of({"expected": RIGHT, "output_a": "Done", "output_b": "All done"})
    ended = cli("run", path)
    assert ended.code == 3
    assert "no recorded answer of any model holds one" in ended.err
    assert "0.0%" not in ended.out
    assert statuses(evalcore.run(path, scorers=["tool_calls"])) == [["failed"] * 3] * 2


def test_the_pages_say_that_no_call_is_recorded(file_of, app, workspace):
    path = file_of({"expected": RIGHT, "output": "Done"})
    app.open("home")
    app.upload("A CSV, Excel, JSON or Parquet file, or several together", path)
    assert "no recorded answer of any model holds one" in app.text
    dataset = workspace.datasets.add(path)
    app.open("run", dataset=dataset.name)
    assert "no recorded answer of any model holds one" in app.text


@pytest.mark.parametrize("field", ["price", "status", "id"])
@pytest.mark.parametrize("more", [{"parameters": {"volts": 18}}, {}])
def test_an_extracted_record_is_graded_in_every_field(file_of, field, more):
    record = {"name": "drill_0", **more, field: 3}
    outputs = {"output_a": json.dumps(record), "output_b": json.dumps(record | {field: 4})}
    assert statuses(evalcore.run(file_of({"expected": record, **outputs}))) == FIRST_IS_RIGHT


def test_tools_that_nothing_declares_or_calls_are_words(file_of):
    row = {"expected_tools": ["hammer", "drill"], "output_a": "hammer, drill", "output_b": "saw"}
    assert statuses(evalcore.run(file_of(row))) == FIRST_IS_RIGHT


@pytest.mark.parametrize("declared", [{"tools": TOOLS}, {}])
@pytest.mark.parametrize("cell", ["get_weather, send_email", "get_weather;send_email"])
def test_expected_tools_may_be_listed_with_separators(file_of, cell, declared):
    outputs = {"output_a": json.dumps([*RIGHT, EMAIL]), "output_b": json.dumps(RIGHT)}
    path = file_of({**declared, "expected_tools": cell, **outputs})
    assert statuses(evalcore.run(path)) == FIRST_IS_RIGHT


@pytest.mark.parametrize(
    "reply",
    [
        {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]},
        {"candidates": [{"content": {"role": "model"}, "finish_reason": "UNEXPECTED_TOOL_CALL"}]},
        {"role": "assistant", "content": [], "stop_reason": "schema_enforcement_failed"},
    ],
)
def test_a_recorded_unsound_call_is_the_models_failure(file_of, reply):
    [result] = first_results(evalcore.run(file_of({"expected": RIGHT, "output": reply})))
    assert result["scores"]["tool_calls"]["failure_kind"] == "malformed"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ({"error": {"message": "Rate limit reached", "code": "429"}}, "Rate limit reached"),
        ({"type": "error", "error": {"type": "x", "message": "Overloaded"}}, "Overloaded"),
        ({"candidates": [{"finishReason": "SAFETY"}]}, "SAFETY"),
    ],
)
def test_a_recorded_error_keeps_its_reason(file_of, reply, reason):
    path = file_of({"expected": "4", "output_a": json.dumps(reply), "output_b": "4"})
    assert reason in first_results(evalcore.run(path))[0]["error"]


@pytest.mark.parametrize(
    ("declared", "listed", "given", "status"),
    [
        ("array", ["a", "b"], ["a", "b"], "passed"),
        ("array", ["a", "b"], "a", "failed"),
        ("array", ["a"], ["a"], "passed"),
        ("array", [["a", "b"], ["c"]], ["c"], "passed"),
        ("string", ["a", "b"], "b", "passed"),
        ("string", ["a", "b"], ["a", "b"], "failed"),
        (None, ["a", "b"], ["a", "b"], "passed"),
        (None, ["a", "b"], "a", "passed"),
        (None, ["a", "b"], ["a"], "failed"),
    ],
)
def test_a_list_may_be_the_argument_itself(file_of, declared, listed, given, status):
    row = {"expected": [{"tag": {"labels": listed}}]}
    row["output"] = json.dumps([call("tag", labels=given)])
    if declared:
        row["tools"] = [tool("tag", labels={"type": declared})]
    assert statuses(evalcore.run(file_of(row))) == [[status] * 3]
