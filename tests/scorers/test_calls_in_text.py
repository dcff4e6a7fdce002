"""A call in an answer's text is read, or else left for a judge. It is never taken for no call."""

import json

import pytest

from evalcore.records.datasets import Case
from evalcore.records.results import CALL_AS_TEXT, Answer
from evalcore.scorers.registry import parse_scorer


def tool(name, **types):
    properties = {parameter: {"type": kind} for parameter, kind in types.items()}
    return {"name": name, "parameters": {"type": "object", "properties": properties}}


TOOLS = [tool("get_weather", city="string", days="integer"), tool("search", query="string")]
ARGUMENTS = '{"city": "Paris", "days": 1}'
WEATHER = f'[{{"name": "get_weather", "arguments": {ARGUMENTS}}}]'


def outcome(expected, text, tools=TOOLS, flags=()):
    case = Case("1", "q", expected).with_tools(tools)
    score = parse_scorer("tool_calls").score(case, Answer(text, flags=flags))
    if score.undecided:
        return "undecided"
    return {True: "pass", None: "unscored", False: score.failure_kind}[score.passed]


@pytest.mark.parametrize(
    "text",
    [
        f"Thought: I should use get_weather.\nAction: get_weather\nAction Input: {ARGUMENTS}",
        f"**Action:** `get_weather`\n**Action Input:**\n```json\n{ARGUMENTS}\n```",
        f"Tool: get_weather\nArguments: {ARGUMENTS}",
        f'Action:\n```\n{{"action": "get_weather", "action_input": {ARGUMENTS}}}\n```',
        f"get_weather({ARGUMENTS})",
        f"functions.get_weather({ARGUMENTS})",
        "get_weather('Paris', 1)",
        "[get_weather('Paris', days=1)]",
        "I don't know yet.\n```python\nresult = get_weather('Paris', 1)\n```",
        '```tool_code\nprint(default_api.get_weather(city="Paris", days=1))\n```',
        'I will call get_weather(city="Paris", days=1) now.',
        "I will call get_weather('Paris', 1):\n```\nget_weather('Paris', 1)\n```",
        "Calling {'name': 'get_weather', 'arguments': {'city': 'Paris', 'days': 1}} now.",
        '<|python_tag|>get_weather.call(city="Paris", days=1)',
        "<tool_call>get_weather('Paris', 1)</tool_call>",
        f'<tool_call>{{"action": "get_weather", "action_input": {ARGUMENTS}}}</tool_call>',
        f"[TOOL_CALLS]get_weather[ARGS]{ARGUMENTS}",
        f"<function=get_weather>{ARGUMENTS}</function>",
        '<invoke name="get_weather">\n<parameter name="city">Paris</parameter>\n'
        '<parameter name="days">1</parameter>\n</invoke>',
        "<get_weather><city>Paris</city><days>1</days></get_weather>",
    ],
)
def test_a_common_spelling_is_graded_as_a_call(text):
    assert outcome(WEATHER, text) == "pass"
    assert outcome(WEATHER, text.replace("Paris", "Bern")) == "wrong argument"
    assert outcome("[]", text) == "needless call"
    assert outcome("Paris", text) == "needless call"
    assert outcome(WEATHER, text, flags=(CALL_AS_TEXT,)) == "malformed"


@pytest.mark.parametrize(
    "text",
    [
        "get_weather city=Paris days=1",
        "get_weather Paris 1",
        "CALL get_weather WITH Paris, 1",
        "/get_weather Paris",
        "get_weather(Paris, 1)",
        "get_weather('Paris', 1, 'c')",
        "get_weather('Paris', 1",
        "getWeather({city: 'Paris', days: 1})",
        "tool: get_weather\nargs:\n  city: Paris",
        "I will use get_weather with city: Paris and days: 1.",
        "Action: get_weather\nAction Input: Paris",
        "Action: Search[Paris]",
        'search "weather in Paris"',
        "<search>weather in Paris</search>",
        '<get_weather city="Paris" days="1"/>',
        "<function=get_weather><city>Paris</city></function>",
        "<tool_call>get_weather\n<arg_key>city</arg_key><arg_value>Paris</arg_value></tool_call>",
        f"<|channel|>commentary to=functions.get_weather <|message|>{ARGUMENTS}",
        f"<｜tool▁sep｜>get_weather\n```json\n{ARGUMENTS}\n```",
        f'{{"fn": "get_weather", "with": {ARGUMENTS}}}',
        f'<tool_call>{{"fn": "get_weather", "with": {ARGUMENTS}}}</tool_call>',
        '{"name": "get_weather", "city": "Paris", "days": 1}',
        "Which city? I can then run get_weather('Paris', 1).",
        "get_weather('Paris', 1)\nsearch query=Paris",
        "[get_weather('Paris', 1), send_email('x')]",
    ],
)
def test_an_attempt_that_cannot_be_read_neither_passes_nor_fails(text):
    assert outcome(WEATHER, text) == outcome("[]", text) == "undecided"
    assert outcome("Paris", text) in ("undecided", "needless call")
    assert outcome(WEATHER, text, flags=(CALL_AS_TEXT,)) == "malformed"


@pytest.mark.parametrize(
    "text",
    [
        "It is sunny in Paris.",
        "I could use get_weather, but which city do you mean?",
        "I have no access to the `get_weather` tool (sorry).",
        'The "get_weather" tool is not needed.',
        "get_weather is not needed here.",
        "My tools are:\n- get_weather: gives the weather\n- search: finds pages",
        "Search for it online, or try a search (any engine will do).",
        "Thought: no tool is needed.\nAction: None\nFinal Answer: You are welcome.",
        "Use this:\n```python\nre.compile('x')\nprint(len(items))\n```",
    ],
)
def test_words_are_no_call(text):
    assert outcome(WEATHER, text) == "missing call"
    assert outcome("[]", text) == "pass"


def test_without_declarations_only_named_arguments_are_read():
    assert outcome(WEATHER, f"get_weather({ARGUMENTS})", tools=[]) == "pass"
    assert outcome(WEATHER, "get_weather('Paris', 1)", tools=[]) == "undecided"
    assert outcome("[]", 'send_email(to="x")', tools=[]) == "undecided"
    assert outcome("[]", 'Action: mail\nAction Input: {"to": "x"}', tools=[]) == "needless call"


def test_a_value_in_xml_has_its_declared_type():
    expected = json.dumps({"name": "search", "arguments": {"query": "1984"}})
    assert outcome(expected, "<search><query>1984</query></search>") == "pass"


def test_a_call_inside_an_argument_is_only_text():
    expected = json.dumps({"name": "search", "arguments": {"query": "get_weather('a)')"}})
    assert outcome(expected, """search("get_weather('a)')")""") == "pass"
    assert outcome(expected, f"Here it is: {expected}") == "pass"


def test_a_tag_for_each_argument_takes_its_type_from_the_declaration():
    expected = '{"name": "get_weather", "arguments": {"city": "75001", "days": 1}}'
    written = (
        "<tool_call>\n<function=get_weather>\n<parameter=city>\n75001\n</parameter>\n"
        "<parameter=days>\n{days}\n</parameter>\n</function>\n</tool_call>"
    )

    assert outcome(expected, written.format(days=1)) == "pass"
    assert outcome(expected, written.format(days=2)) == "wrong argument"
    assert outcome("[]", written.format(days=1)) == "needless call"
