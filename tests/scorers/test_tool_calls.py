"""What the `tool_calls` scorer passes, and the kind that it gives each failure."""

import json
import random
from itertools import permutations

import pytest

from evalcore import Case
from evalcore.records.results import CALL_AS_TEXT, Answer
from evalcore.records.tool_calls import with_calls
from evalcore.scorers.registry import parse_scorer
from tests.support.tool_runs import call, tool

SEARCH = call("search", query="refunds")
BOOK = call("book", seats=2)


def grade(expected, given, scorer="tool_calls", tools=(), flags=()):
    """Grade a list of calls, or a text."""
    cell = expected if isinstance(expected, str) else json.dumps(expected)
    case = Case("1", "q", cell).with_tools(tools)
    output = given if isinstance(given, str) else with_calls("", given)
    return parse_scorer(scorer).score(case, Answer(output, flags=flags))


def outcome(*arguments, **options):
    score = grade(*arguments, **options)
    return {True: "pass", None: "unscored", False: score.failure_kind}[score.passed]


@pytest.mark.parametrize(
    ("expected", "given", "is_right"),
    [
        (5, 5.0, True),
        (5, "5", False),
        (1, True, False),
        (False, 0, False),
        ("1.5", "15", False),
        ("Oslo", "oslo", False),
        ("é", "e\u0301", True),
        (2**53 + 1, float(2**53), False),
        (None, "", False),
        (0, None, False),
        ([1, 2], [2, 1], False),
        ([1], [True], False),
        ([1], [1, 1], False),
        ([], {}, False),
        ({"a": 1, "b": {"c": [2]}}, {"b": {"c": [2.0]}, "a": 1}, True),
        ({"a": 1}, {"a": 1, "b": 2}, False),
        ({}, {"a": 1}, False),
        ({"$one_of": ["cm", "m"]}, "m", True),
        ({"$one_of": [1, 2]}, True, False),
    ],
)
def test_arguments_are_compared_by_value_and_type(expected, given, is_right):
    found = outcome(call("f", x=expected), [call("f", x=given)])
    assert found == ("pass" if is_right else "wrong argument")


@pytest.mark.parametrize(
    ("expected", "given", "kind"),
    [
        ([SEARCH, BOOK], [BOOK, SEARCH], "pass"),
        ([SEARCH, SEARCH], [SEARCH, SEARCH], "pass"),
        ([], "Hello.", "pass"),
        ([], "[]", "pass"),
        ([], 'Your record is {"name": "Ada"}.', "pass"),
        ([], '["Ada"]', "unscored"),
        ("no call", "Hello.", "pass"),
        (SEARCH, [BOOK], "wrong tool"),
        ([SEARCH, BOOK], [call("search", query="x"), call("pay")], "wrong tool"),
        (SEARCH, [call("search")], "wrong argument"),
        (SEARCH, [call("search", query="refunds", page=2)], "wrong argument"),
        (call("now"), [call("now", zone="UTC")], "wrong argument"),
        (SEARCH, "I would search for refunds.", "missing call"),
        (SEARCH, "", "missing call"),
        ([SEARCH, BOOK], [BOOK], "missing call"),
        ([SEARCH, SEARCH], [SEARCH], "missing call"),
        ([], [SEARCH], "needless call"),
        ([], f"Calling {json.dumps(SEARCH)} now.", "needless call"),
        ([], '{"name": "search", "arguments": {"query": ', "needless call"),
        (SEARCH, [SEARCH, SEARCH], "needless call"),
        (SEARCH, [SEARCH, BOOK], "needless call"),
        (SEARCH, [{"name": "search", "arguments": '{"query": "ref'}], "malformed"),
        (SEARCH, [{"name": "search", "arguments": ["refunds"]}], "malformed"),
        (SEARCH, '{"name": "search", "arguments": {"query": "refunds"', "malformed"),
        ("Paris", "It is Paris.", "pass"),
        ("Paris", "Lyon", "wrong text"),
        ("Paris", [SEARCH], "needless call"),
        ('["Paris", "Lyon"]', '["Paris", "Lyon"]', "pass"),
        ({"name": "search"}, [SEARCH], "pass"),
        ({"name": "search"}, [BOOK], "wrong tool"),
        (["book", "search"], [SEARCH, BOOK], "pass"),
        ("search", [SEARCH], "pass"),
        (call("math.hypot", x=3), [call("math_hypot", x=3)], "pass"),
    ],
)
def test_each_failure_has_its_kind(expected, given, kind):
    assert outcome(expected, given) == kind


@pytest.mark.parametrize(
    "spelling",
    [
        {"name": "search", "arguments": '{"query": "refunds"}'},
        [{"type": "function", "function": {"name": "search", "arguments": '{"query":"refunds"}'}}],
        {"type": "tool_use", "id": "t1", "name": "search", "input": {"query": "refunds"}},
        {"functionCall": {"name": "search", "args": {"query": "refunds"}}},
        {"role": "assistant", "tool_calls": [SEARCH]},
        "{'name': 'search', 'args': {'query': 'refunds'}}",
        'search(query="refunds")',
        f"```json\n{json.dumps(SEARCH)}\n```",
        f"<tool_call>{json.dumps(SEARCH)}</tool_call>",
    ],
)
def test_a_call_is_read_in_any_spelling_on_either_side(spelling):
    written = spelling if isinstance(spelling, str) else json.dumps(spelling)
    assert outcome(written, [SEARCH]) == outcome(SEARCH, written) == "pass"
    assert outcome(written, [call("search", query="x")]) == "wrong argument"


def test_bfcl_lists_accepted_values_and_optional_arguments():
    expected = [{"area": {"base": [10], "unit": ["cm", "m", ""], "of": [{"kind": ["a", "b"]}]}}]
    assert outcome(expected, [call("area", base=10, of={"kind": "b"})]) == "pass"
    assert outcome(expected, [call("area", base=10, unit="m", of={"kind": "a"})]) == "pass"
    assert outcome(expected, [call("area", base=10, unit="", of={"kind": "a"})]) != "pass"
    assert outcome(expected, [call("area", of={"kind": "a"})]) == "wrong argument"


@pytest.mark.parametrize(
    "cell",
    [
        '{"name": "search", "arguments": {"query": ',
        '{"name": "search", "arguments": "{query"}',
        '{"nme": "search", "arguments": {}}',
        '{"name": "search", "argumnets": {"query": "x"}}',
        '[{"name": "search", "arguments": {}}, 5]',
        'search("refunds")',
        "{}",
        "None",
    ],
)
@pytest.mark.parametrize("given", [[SEARCH], "Hello."])
def test_an_unreadable_expected_call_never_fails_the_model(cell, given):
    score = grade(cell, given, tools=[tool("search")])
    assert score.passed is None
    assert "cannot be read" in score.reason


def test_a_blank_is_not_no_call():
    assert parse_scorer("tool_calls").score(Case("1", "q"), Answer("Hello.")).passed is None


@pytest.mark.parametrize(
    ("output", "flag"), [("Let me", "cut off"), ("I cannot.", "refusal"), (" ", "empty")]
)
def test_no_call_does_not_pass_by_luck(output, flag):
    assert grade([], output, flags=(flag,)).undecided
    assert outcome(SEARCH, output, flags=(flag,)) == "missing call"


def test_a_call_written_as_text_passes_only_where_no_tools_were_sent():
    written = json.dumps([SEARCH])
    assert outcome(SEARCH, written) == "pass"
    assert outcome(SEARCH, written, flags=(CALL_AS_TEXT,)) == "malformed"
    assert outcome([], written, flags=(CALL_AS_TEXT,)) == "needless call"


LIMIT = {"type": "integer", "default": 10}
TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("declared", "expected", "given", "is_right"),
    [
        (tool("f", limit=LIMIT), {}, {"limit": 10}, True),
        (tool("f", limit=LIMIT), {"limit": 10}, {}, True),
        (tool("f", limit=LIMIT), {}, {"limit": 11}, False),
        (tool("f", limit=LIMIT), {}, {"limit": "10"}, False),
        (tool("f", limit=LIMIT), {"limit": 5}, {}, False),
        (tool("f", ["limit"], limit=LIMIT), {"limit": 10}, {}, False),
        (tool("f", ["lang"], strict=True, lang=TEXT), {}, {"lang": None}, True),
        (tool("f", ["lang"], strict=True, lang=TEXT), {"lang": "en"}, {"lang": None}, False),
        (tool("f", lang={"type": ["string", "null"]}), {}, {"lang": None}, True),
        (tool("f", lang={"anyOf": [TEXT, {"type": "null"}]}), {"lang": None}, {}, True),
        (tool("f", lang=TEXT), {}, {"lang": None}, False),
        (tool("f", lang=TEXT), {}, {"invented": None}, False),
        (tool("f", of={"properties": {"limit": LIMIT}}), {"of": {}}, {"of": {"limit": 10}}, True),
    ],
)
def test_a_default_or_a_null_is_not_extra(declared, expected, given, is_right):
    assert grade(call("f", **expected), [call("f", **given)], tools=[declared]).passed is is_right


def test_the_options_for_order_and_for_looser_text():
    assert outcome([SEARCH, BOOK], [BOOK, SEARCH], "tool_calls:ordered") == "wrong order"
    assert outcome([SEARCH, BOOK], [SEARCH, BOOK], "tool_calls:ordered") == "pass"
    loose = {"name": "tool_calls", "loose_text": True}
    assert outcome(call("f", x=["New York"]), [call("f", x=[" new  york"])], loose) == "pass"
    assert outcome(call("f", x="1.5"), [call("f", x="15")], loose) == "wrong argument"


def test_a_reason_names_the_tool_the_argument_and_both_values():
    expected = call("book", seats=2, to={"city": "Oslo"}, day="Monday")
    reason = grade(expected, [call("book", seats="2", to={"city": "Rome"})]).reason
    assert reason == (
        'Wrong argument: In “book”, “seats” should be 2, and is "2"; “to.city” should be "Oslo", '
        'and is "Rome"; “day” is missing (expected "Monday").'
    )
    long = grade(call("f", x="a" * 200 + "b"), [call("f", x="a" * 200 + "c")]).reason
    assert 'ab", and is "…' in long


def test_a_reason_can_be_stored_whatever_the_model_named():
    reason = grade(SEARCH, '{"name": "search", "arguments": {"\\ud800": 1}}').reason
    assert "\ufffd".encode() in reason.encode()


def test_the_first_call_that_fits_is_not_simply_taken():
    expected = [{"name": "search"}, SEARCH]
    assert outcome(expected, [SEARCH, call("search", query="other")]) == "pass"


VALUES = [0, 1, 1.0, True, "1", None, [1], {"k": 1}]


def _fits(wanted, given):
    """The oracle's test of one call, by the JSON text of each value."""
    if wanted["name"] != given["name"]:
        return False
    if "arguments" not in wanted:
        return True
    accepted = {
        json.dumps(value).replace("1.0", "1") for value in wanted["arguments"]["x"]["$one_of"]
    }
    return json.dumps(given["arguments"]["x"]).replace("1.0", "1") in accepted


@pytest.mark.parametrize("seed", range(4))
def test_the_matching_agrees_with_trying_every_order(seed):
    rng = random.Random(seed)
    seen = set()
    for _ in range(300):
        given = [call(rng.choice("ffg"), x=rng.choice(VALUES)) for _ in range(rng.randint(1, 5))]
        expected = []
        for each in rng.sample(given, len(given)):
            values = rng.sample(VALUES, 3) + [each["arguments"]["x"]] * (rng.random() < 0.8)
            is_name_alone = rng.random() < 0.2
            wanted = call(each["name"], x={"$one_of": values})
            expected.append({"name": each["name"]} if is_name_alone else wanted)
        if rng.random() < 0.2:
            given.pop()
        if rng.random() < 0.2:
            given.append(call(rng.choice("fg"), x=1))

        names = [sorted(each["name"] for each in calls) for calls in (expected, given)]
        if names[0] == names[1]:
            fits = any(all(map(_fits, expected, order)) for order in permutations(given))
            kind = "pass" if fits else "wrong argument"
        else:
            lacks = any(names[0].count(name) > names[1].count(name) for name in "fg")
            adds = any(names[0].count(name) < names[1].count(name) for name in "fg")
            kind = "wrong tool" if lacks and adds else "missing call" if lacks else "needless call"
        assert outcome(expected, given) == kind, (expected, given)
        if kind == "pass" and not all(map(_fits, expected, given)):
            kind = "wrong order"
        assert outcome(expected, given, "tool_calls:ordered") == kind, (expected, given)
        seen.add(kind)
    assert len(seen) == 6
