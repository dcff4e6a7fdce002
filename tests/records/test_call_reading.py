"""Tool calls are read in every spelling, and ordinary answers are not taken for them."""

import json

import pytest

from evalcore.records.call_reading import read_calls, read_expected_calls, read_output
from evalcore.records.results import TOOL_CALL, Answer
from evalcore.records.tool_calls import readable_calls, with_calls

ARGUMENTS = {"query": "refunds", "limit": 5}
TEXT = json.dumps(ARGUMENTS)
CALL = {"name": "search", "arguments": ARGUMENTS}
OPENAI = {"id": "call_1", "type": "function", "function": {"name": "search", "arguments": TEXT}}
RESPONSES = {"type": "function_call", "call_id": "c1", "name": "search", "arguments": TEXT}
ANTHROPIC = {"type": "tool_use", "id": "toolu_1", "name": "search", "input": ARGUMENTS}
GEMINI = {"functionCall": {"name": "search", "args": ARGUMENTS}, "thoughtSignature": "abc"}
BEDROCK = {"toolUse": {"toolUseId": "t1", "name": "search", "input": ARGUMENTS}}
LANGCHAIN = {"name": "search", "args": ARGUMENTS, "id": "c1", "type": "tool_call"}


@pytest.mark.parametrize("write", [lambda value: value, json.dumps, repr])
@pytest.mark.parametrize(
    "value",
    [
        CALL,
        [CALL],
        [{"name": "search", "arguments": TEXT}],
        [OPENAI],
        [{"search": TEXT}],
        {"name": "search", "parameters": ARGUMENTS},
        {"tool": "search", "tool_input": ARGUMENTS},
        [{"name": "search", "description": None, "input_parameters": ARGUMENTS, "output": None}],
        [{"id": "c1", "function": "search", "arguments": ARGUMENTS, "type": "function"}],
        {"role": "assistant", "content": None, "function_call": OPENAI["function"]},
        {"choices": [{"message": {"role": "assistant", "content": "Hm", "tool_calls": [OPENAI]}}]},
        {"output": [{"type": "reasoning", "summary": []}, RESPONSES]},
        {"role": "assistant", "content": [{"type": "text", "text": "Hm"}, ANTHROPIC]},
        {"candidates": [{"content": {"role": "model", "parts": [{"text": "Hm"}, GEMINI]}}]},
        {"message": {"role": "assistant", "tool_calls": [{"function": CALL}]}},
        {"output": {"message": {"role": "assistant", "content": [{"text": "Hm"}, BEDROCK]}}},
        {"lc": 1, "kwargs": {"content": "", "type": "ai", "tool_calls": [LANGCHAIN]}},
    ],
)
def test_every_spelling_is_the_same_call(value, write):
    assert read_calls(write(value)) == (CALL,)


@pytest.mark.parametrize(
    "tagged",
    [
        f"<tool_call>\n{json.dumps(CALL)}\n</tool_call>",
        f"<tool_call>{json.dumps(CALL)}",
        f"[TOOL_CALLS] [{json.dumps(CALL)}]",
        f"[TOOL_CALLS]search[ARGS]{TEXT}",
        f"<|python_tag|>{json.dumps(CALL)}<|eom_id|>",
        f"<function=search>{TEXT}</function>",
    ],
)
def test_calls_in_tags_are_taken_out_of_the_words(tagged):
    assert read_output(f"One moment.\n{tagged}") == ("One moment.", (CALL,))
    assert read_calls(tagged + tagged) == (CALL, CALL)


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ann", "age": 3}',
        '{"name": "Ann"}',
        '[{"name": "Ann"}, {"name": "Bo"}]',
        '{"name": "Ann", "input": "hello"}',
        '{"name": "For", "arguments": ["cheap", "fast"]}',
        '{"name": "resnet", "parameters": {"depth": 50}, "accuracy": 0.9}',
        '{"name": "main", "type": "function"}',
        '{"type": "function", "function": {"name": "search", "parameters": {"type": "object"}}}',
        '[{"person": {"pets": ["cat"]}}]',
        '["search"]',
        "print(end='')",
        'Qwen writes `<tool_call>{"name": "a", "arguments": {}}</tool_call>`.',
        "Use the <tool_call> tag.",
        "",
    ],
)
def test_an_ordinary_answer_is_not_a_call(text):
    assert read_calls(text) is None
    assert read_calls(text, tool_names=["lookup"]) is None
    assert read_output(text) == (text, ())


@pytest.mark.parametrize(
    "text",
    [
        'search(query="refunds", limit=5)',
        "[search(query='refunds', limit=5)]",
        "[\"search(query='refunds', limit=5)\"]",
        json.dumps({"search": ARGUMENTS}),
    ],
)
def test_a_doubtful_spelling_is_read_when_the_tool_is_known(text):
    assert read_calls(text) is None
    assert read_calls(text, tool_names=["search"]) == read_calls(text, certain=True) == (CALL,)


def test_an_empty_list_is_no_call():
    assert read_calls("[]") == read_calls({"content": "Hi", "tool_calls": []}) == ()


def test_malformed_arguments_are_kept_as_they_came():
    broken = {"type": "function", "function": {"name": "search", "arguments": '{"query": '}}
    assert readable_calls(read_calls(broken)) == 'search(malformed arguments: {"query": )'
    [call] = read_calls('<tool_call>{"name": "search", "arguments": {"q</tool_call>')
    assert call == {"name": "search", "arguments": '{"name": "search", "arguments": {"q'}


def test_bfcl_lists_the_accepted_values():
    cell = '[{"area": {"base": [10], "sides": [[3, 4]], "unit": ["cm", "m", ""]}}]'
    calls = read_expected_calls(cell, tool_names=["area"])
    assert readable_calls(calls) == 'area(base=10, sides=[3, 4], unit="cm" or "m" or left out)'


def test_readable_calls_show_types_and_hide_a_providers_spelling():
    calls = [{"name": "f", "arguments": {"b": "5", "a": 5.0, "c d": {"z": None, "y": True}}}]
    assert readable_calls(calls) == 'f(a=5, b="5", "c d"={"y": true, "z": null})'


def test_an_answer_gives_its_words_and_its_calls():
    both = Answer(with_calls("One moment.", [CALL]))
    stored_earlier = Answer(json.dumps({"tool_calls": [OPENAI]}), flags=(TOOL_CALL,))
    written_as_text = Answer(json.dumps([CALL]))
    assert (both.words, both.tool_calls) == ("One moment.", (CALL,))
    assert (stored_earlier.words, stored_earlier.tool_calls) == ("", (CALL,))
    assert (written_as_text.words, written_as_text.tool_calls) == (json.dumps([CALL]), (CALL,))
