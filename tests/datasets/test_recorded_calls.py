"""Recorded tool calls are kept with their answer in every layout of a file."""

import json

import pyarrow
import pyarrow.parquet
import pytest
from openpyxl import Workbook

import evalcore
from evalcore.datasets import build, read_table
from evalcore.jobs.runs.answers import answer_of_sample
from evalcore.records.call_reading import read_expected_calls
from evalcore.records.doubts import DoubtError
from evalcore.records.results import TOOL_CALL
from evalcore.records.tool_calls import readable_calls, with_calls
from tests.support.calls import (
    ARGUMENTS,
    CALL,
    READABLE,
    anthropic_call,
    openai_call,
    replies,
    two_assistants,
)
from tests.support.records import draft_of
from tests.support.tools import document, statuses, write_csv

WORDS = "One moment."
BOTH, ONLY_CALLS, ONLY_WORDS = (WORDS, READABLE), ("", READABLE), (WORDS, "")


def seen(draft):
    """For each model, the words and the calls of every sample."""
    found = {}
    for case in draft.cases:
        for model in draft.dataset.outputs:
            answers = map(answer_of_sample, case.recorded(model))
            found.setdefault(model, []).extend(
                (answer.words, readable_calls(answer.tool_calls)) for answer in answers
            )
    return found


def asked(*rows):
    return [{"question": f"Question {number}?"} | row for number, row in enumerate(rows)]


def write_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def read(path):
    return build(read_table(path))


@pytest.mark.parametrize("words", [WORDS, ""])
@pytest.mark.parametrize("provider", replies(""))
def test_every_providers_reply_is_the_same_answer(provider, words, tmp_path):
    reply = replies(words)[provider]
    drafts = [draft_of(asked({column: reply, "expected": CALL})) for column in ("output", "gpt-4o")]
    for write in (json.dumps, repr):
        cell = reply if isinstance(reply, str) else write(reply)
        drafts.append(read(write_csv(tmp_path / "a.csv", ["question", "output"], [["Q?", cell]])))
    for draft in drafts:
        [model] = draft.dataset.outputs
        [sample] = draft.cases[0].recorded(model)
        answer = answer_of_sample(sample)
        assert answer.output == with_calls(words, [CALL])
        assert answer.flags == (() if words else (TOOL_CALL,))


@pytest.mark.parametrize("words_column", ["output", "response", "answer", "content"])
@pytest.mark.parametrize("calls_column", ["tool_calls", "Tool calls", "toolCalls", "tools_called"])
def test_a_column_of_calls_goes_with_the_output_beside_it(words_column, calls_column):
    cells = [(WORDS, [openai_call()]), (None, [CALL]), (WORDS, []), (WORDS, None), (WORDS, "")]
    rows = asked(*({words_column: words, calls_column: calls} for words, calls in cells))
    assert seen(draft_of(rows)) == {words_column: [BOTH, ONLY_CALLS, *[ONLY_WORDS] * 3]}


@pytest.mark.parametrize(
    "header",
    [
        ["gpt_output", "gpt_tool_calls", "claude_output", "claude_tool_calls"],
        ["Response A", "Tool calls A", "Response B", "Tool calls B"],
        ["gpt-4o", "gpt-4o tool calls", "gpt-4o-mini", "gpt-4o-mini tool calls"],
        ["output_v1", "tool_calls", "output_v2", "tool_calls.1"],
    ],
)
def test_each_model_in_a_workbook_has_its_own_calls(header, tmp_path):
    book = Workbook()
    book.active.append(["question", *header])
    book.active.append(["Refunds?", WORDS, json.dumps([openai_call()]), WORDS, None])
    book.active.append(["Returns?", WORDS, "[]", None, json.dumps([anthropic_call()])])
    book.save(tmp_path / "wide.xlsx")
    assert seen(read(tmp_path / "wide.xlsx")) == {
        header[0]: [BOTH, ONLY_WORDS],
        header[2]: [ONLY_WORDS, ONLY_CALLS],
    }


def test_a_long_file_keeps_each_models_calls():
    rows = [
        {"question": "Refunds?", "model": "a", "output": WORDS, "tool_calls": [openai_call()]},
        {"question": "Refunds?", "model": "b", "output": WORDS, "tool_calls": []},
    ]
    assert seen(draft_of(rows)) == {"a": [BOTH], "b": [ONLY_WORDS]}
    listed = [{"question": "Refunds?", "results": [row | {"question": None} for row in rows]}]
    for item in listed[0]["results"]:
        del item["question"]
    assert seen(draft_of(listed)) == {"a": [BOTH], "b": [ONLY_WORDS]}


def test_models_nested_under_their_names_keep_their_calls():
    made = {"response": WORDS, "tool_calls": [CALL], "latency": 1.5}
    rows = asked({"gpt-4o": made, "claude": made | {"tool_calls": []}})
    assert list(seen(draft_of(rows)).values()) == [[BOTH], [ONLY_WORDS]]


@pytest.mark.parametrize("words", [{"output": WORDS}, {}])
def test_one_file_for_each_model(words, tmp_path):
    files = [
        write_lines(tmp_path / f"{model}.jsonl", asked(*[words | {"tool_calls": calls}] * 2))
        for model, calls in {"gpt": [openai_call()], "claude": [anthropic_call()], "v2": []}.items()
    ]
    runs = document(evalcore.run(files))["runs"]
    made = with_calls(words.get("output", ""), [CALL])
    assert {run["model"]: run["results"][0]["output"] for run in runs} == {
        "gpt": made,
        "claude": made,
        "v2": words.get("output", "[]"),
    }


def test_a_file_may_have_only_calls_and_a_list_of_them_is_one_answer():
    rows = asked(
        {"expected_tool_calls": [CALL], "gpt_tool_calls": [CALL] * 2, "claude_tool_calls": None},
        {"expected_tool_calls": [], "gpt_tool_calls": [CALL] * 2, "claude_tool_calls": [CALL]},
    )
    draft = draft_of(rows)
    assert draft.dataset.columns.expected == "expected_tool_calls"
    assert seen(draft) == {
        "gpt_tool_calls": [("", f"{READABLE}\n{READABLE}")] * 2,
        "claude_tool_calls": [("[]", ""), ONLY_CALLS],
    }


@pytest.mark.parametrize("call", [CALL, anthropic_call(), {"tool": "search", "args": ARGUMENTS}])
@pytest.mark.parametrize("column", ["outputs", "responses", "gpt-4o"])
def test_a_call_is_never_torn_into_columns_or_samples(call, column):
    for value, count in ((call, 1), ([call], 1), ([call, call], 2)):
        draft = draft_of(asked(*[{"expected": value, column: value}] * 2))
        assert [calls for _, calls in seen(draft)[column]] == ["\n".join([READABLE] * count)] * 2
        assert read_expected_calls(draft.cases[0].expected) == (CALL,) * count
        assert draft.dataset.metadata == ()


def test_it_is_asked_whose_the_calls_are(tmp_path):
    rows = asked({"gpt_output": WORDS, "claude_output": WORDS, "tool_calls": [CALL]})
    with pytest.raises(DoubtError, match="Whose are the tool calls"):
        draft_of(rows)
    runs = document(evalcore.run(rows, tool_calls="tool_calls=claude_output"))["runs"]
    assert [run["results"][0]["output"] for run in runs] == [WORDS, with_calls(WORDS, [CALL])]


def test_a_column_never_replaces_the_calls_in_the_output():
    rows = asked({"output": [openai_call(name="refund")], "tool_calls": [CALL]})
    with pytest.raises(DoubtError, match="The calls that are expected"):
        draft_of(rows)
    same = asked({"output": replies(WORDS)["message"], "tool_calls": [CALL]})
    assert seen(draft_of(same)) == {"output": [BOTH]}


def test_each_sample_has_its_own_calls():
    messages = [replies(WORDS)["message"], {"role": "assistant", "content": WORDS}]
    for row in ({"responses": messages}, {"responses": [WORDS] * 2, "tool_calls": [[CALL], []]}):
        assert seen(draft_of(asked(row))) == {"responses": [BOTH, ONLY_WORDS]}


def test_calls_may_be_listed_by_model():
    row = {"outputs": {"gpt": WORDS, "claude": WORDS}, "tool_calls": {"gpt": [CALL], "claude": []}}
    assert list(seen(draft_of(asked(row, row))).values()) == [[BOTH] * 2, [ONLY_WORDS] * 2]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("tool_name", "tool_arguments"),
        ("predicted_tool", "predicted_args"),
        ("gpt tool", "gpt args"),
    ],
)
def test_a_call_may_be_split_over_two_columns(tool, arguments, tmp_path):
    header = ["question", "expected_tool", "expected_args", tool, arguments]
    made = [("search", json.dumps(ARGUMENTS)), ("search", "{"), ("", "")]
    rows = [[f"Q{n}?", *made[0], *cells] for n, cells in enumerate(made)]
    report = evalcore.run(write_csv(tmp_path / "split.csv", header, rows))
    assert statuses(report) == [["passed", "failed", "failed"]]


def test_a_count_of_calls_and_an_ordinary_object_are_left_alone():
    rows = asked({"output": {"name": "Ann", "age": 3}, "tool_calls": 2, "tools_used": ["saw"]})
    draft = draft_of(rows, complete=("score",))
    assert seen(draft) == {"output": [('{"name": "Ann", "age": 3}', "")]}
    assert draft.dataset.metadata == ("tool_calls", "tools_used")


def test_a_cell_that_was_cut_short_is_kept_as_a_malformed_call():
    rows = asked(*({"output": WORDS, "tool_calls": cell} for cell in ([CALL], '[{"name": "sea')))
    assert seen(draft_of(rows))["output"][1] == (WORDS, '""(malformed arguments: [{"name": "sea)')


def test_it_is_asked_what_a_column_of_unreadable_calls_holds():
    with pytest.raises(DoubtError, match="cannot be read as tool calls"):
        draft_of(asked({"output": WORDS, "tool_calls": [{"step": 1, "took": 2}]}))


def test_objects_that_pandas_has_printed_are_read():
    function = f"Function(arguments={json.dumps(ARGUMENTS)!r}, name='search')"
    calls = f"[ChatCompletionMessageFunctionToolCall(id='c', function={function}, type='function')]"
    message = f"ChatCompletionMessage(content={WORDS!r}, role='assistant', tool_calls={calls})"
    block = f"ToolUseBlock(id='t', input={ARGUMENTS}, name='search', type='tool_use')"
    rows = asked(
        {"output": WORDS, "tool_calls": calls},
        {"output": message},
        {"output": f"[TextBlock(text={WORDS!r}, type='text'), {block}]"},
        {"output": message.replace(calls, "None")},
    )
    assert seen(draft_of(rows)) == {"output": [BOTH, BOTH, BOTH, ONLY_WORDS]}


def test_a_downloaded_dataset_reads_back_with_each_call_once(workspace, tmp_path):
    rows = two_assistants(3)
    [run, _] = evalcore.run(rows, scorers=["none"]).runs
    dataset = workspace.runs.get(run.id).dataset
    (tmp_path / "again.csv").write_bytes(workspace.datasets.to_csv(dataset))
    assert seen(read(tmp_path / "again.csv")) == seen(draft_of(rows))


def test_parquet_adds_no_arguments(tmp_path):
    other = {"name": "refund", "arguments": {"order": {"id": 7}}}
    rows = asked(
        *({"expected": call, "output": "", "tool_calls": [call]} for call in (CALL, other))
    )
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "calls.parquet")
    draft = read(tmp_path / "calls.parquet")
    assert seen(draft) == {"output": [ONLY_CALLS, ("", 'refund(order={"id": 7})')]}
    assert [json.loads(case.expected) for case in draft.cases] == [CALL, other]


def test_a_thinking_tag_in_an_argument_is_no_thinking():
    call = {"name": "write", "arguments": {"text": "a </think> b"}}
    rows = asked({"output": "<think>Hm.</think>Done.", "tool_calls": [call]})
    assert seen(draft_of(rows)) == {"output": [("Done.", 'write(text="a </think> b")')]}


DEEPEVAL_CALL = {"name": "search", "description": None, "inputParameters": ARGUMENTS}
RAGAS_CALL = {"name": "search", "args": ARGUMENTS}
INSPECT_CALL = {"id": "c1", "function": "search", "arguments": ARGUMENTS, "type": "function"}
EXPORTS = {
    "openai batch": {"custom_id": "1", "response": {"body": replies(WORDS)["chat"]}},
    "responses batch": {"custom_id": "1", "response": {"body": replies(WORDS)["responses"]}},
    "anthropic batch": {
        "custom_id": "1",
        "result": {"type": "succeeded", "message": replies(WORDS)["anthropic"]},
    },
    "promptfoo": {
        "success": True,
        "prompt": {"raw": "Refunds?"},
        "provider": {"id": "gpt"},
        "response": {"output": replies(WORDS)["message"]},
    },
    "inspect": {
        "id": 1,
        "epoch": 1,
        "input": "Refunds?",
        "target": "30 days",
        "messages": [
            {"role": "user", "content": "Refunds?"},
            {"role": "assistant", "content": "", "tool_calls": [INSPECT_CALL]},
            {"role": "tool", "content": "30 days"},
            {"role": "assistant", "content": WORDS},
        ],
        "output": {"choices": [{"message": {"role": "assistant", "content": WORDS}}]},
    },
    "deepeval": {
        "input": "Refunds?",
        "success": True,
        "actualOutput": WORDS,
        "toolsCalled": [DEEPEVAL_CALL],
        "expectedTools": [DEEPEVAL_CALL],
    },
    "deepeval cases": {
        "input": "Refunds?",
        "actual_output": WORDS,
        "expected_output": None,
        "tools_called": [{"name": "search", "input_parameters": ARGUMENTS}],
        "expected_tools": [{"name": "search", "input_parameters": ARGUMENTS}],
    },
    "ragas": {
        "user_input": [
            {"content": "Refunds?", "type": "human"},
            {"content": "", "type": "ai", "tool_calls": [RAGAS_CALL]},
            {"content": "30 days", "type": "tool"},
            {"content": WORDS, "type": "ai", "tool_calls": None},
        ],
        "reference_tool_calls": [RAGAS_CALL],
        "tool_call_accuracy": 1.0,
    },
    "langsmith": {
        "id": "1",
        "inputs": {"question": "Refunds?"},
        "outputs": {"messages": replies(WORDS)["agent"]},
        "reference_outputs": {"tool_calls": [CALL]},
    },
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_another_tools_export_keeps_its_calls(tool, tmp_path):
    files = [write_lines(tmp_path / "export.jsonl", [EXPORTS[tool]])]
    if "batch" in tool:
        files.append(write_lines(tmp_path / "questions.jsonl", [{"id": "1", "input": "Refunds?"}]))
    [run] = document(evalcore.run(files))["runs"]
    [result] = run["results"]
    assert result["output"] == with_calls(WORDS, [CALL])
    if tool.startswith(("deepeval", "ragas", "langsmith")):
        assert read_expected_calls(result["expected"]) == (CALL,)


def reply_forms(words, calls):
    """One reply, as the columns of a row in each of several layouts."""
    listed = [openai_call() for _ in calls or ()] if calls is not None else None
    message = {"role": "assistant", "content": words, "tool_calls": listed}
    return {
        "column": {"output": words, "tool_calls": calls},
        "unnamed column": {"output": words, "actions": calls},
        "long": {"model": "bot", "output": words, "tool_calls": calls},
        "message": {"output": message},
        "whole reply": {"output": {"choices": [{"message": message, "finish_reason": "stop"}]}},
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("words", [None, ""])
@pytest.mark.parametrize("form", reply_forms("", []))
def test_an_empty_list_of_calls_needs_no_words(form, words, tmp_path, workspace):
    rows = asked(
        {"expected": [CALL]} | reply_forms(WORDS, [CALL])[form],
        {"expected": [CALL]} | reply_forms(words, [])[form],
        {"expected": []} | reply_forms(words, [])[form],
        {"expected": [CALL]} | reply_forms(None, None)[form],
    )
    evalcore.run(write_lines(tmp_path / "calls.jsonl", rows), workspace=workspace)
    (run,) = workspace.runs.all()
    found = [results[0].status for _, results in workspace.runs.results(run, range(4))]
    assert found == ["passed", "failed", "passed", "error"]


@pytest.mark.parametrize("words", [None, ""])
@pytest.mark.parametrize("form", ["column", "message"])
def test_an_empty_list_of_calls_is_no_answer_where_words_are_expected(form, words, tmp_path):
    rows = asked(
        {"expected": "Paris"} | reply_forms("Paris", [CALL])[form],
        {"expected": "Lima"} | reply_forms(words, [])[form],
    )
    draft = read(write_lines(tmp_path / "words.jsonl", rows))
    (sample,) = draft.cases[1].recorded("output")
    assert (sample.output, sample.error is None) == (words, words is not None)


def test_a_reply_that_was_cut_off_has_not_chosen_to_call_nothing(tmp_path):
    message = {"role": "assistant", "content": None, "tool_calls": []}
    cut_off = {"choices": [{"message": message, "finish_reason": "length"}]}
    rows = asked(
        {"expected": [CALL]} | reply_forms(WORDS, [CALL])["whole reply"],
        {"expected": [], "output": cut_off},
    )
    (sample,) = read(write_lines(tmp_path / "calls.jsonl", rows)).cases[1].recorded("output")
    assert "“length”" in sample.error


def test_an_empty_list_of_calls_in_deepevals_results_needs_no_words(tmp_path):
    tools = [{"name": "search", "inputParameters": ARGUMENTS}]
    case = {"success": True, "metricsData": [], "actualOutput": None, "expectedTools": tools}
    cases = [case | {"input": f"Q{len(made)}?", "toolsCalled": made} for made in (tools, [])]
    (tmp_path / "run.json").write_text(json.dumps({"testCases": cases}))
    assert list(read(tmp_path / "run.json").cases[1].outputs.values()) == ["[]"]
