"""A column of tools is found, read in any vendor's form, and kept through every change."""

import json

import pytest
from openpyxl import Workbook

from evalcore.records.errors import EvalcoreError
from evalcore.records.tool_declarations import read_tools, readable_tools
from tests.support.tools import write_csv

SCHEMA = {
    "type": "object",
    "properties": {"q": {"type": "string"}, "n": {"type": "integer", "default": 5}},
    "required": ["q"],
}
NAMED = {"name": "search", "description": "Find pages."}
SEARCH = NAMED | {"parameters": SCHEMA}
OTHER = {"name": "now", "parameters": {"type": "object", "properties": {}}}


def respelled(**spellings):
    text = json.dumps(SCHEMA)
    for old, new in spellings.items():
        text = text.replace(old, new)
    return NAMED | {"parameters": json.loads(text)}


FORMS = {
    "chat": [{"type": "function", "function": SEARCH}],
    "responses": [{"type": "function", **SEARCH}],
    "legacy": [SEARCH],
    "single": SEARCH,
    "anthropic": [NAMED | {"input_schema": SCHEMA, "cache_control": {"type": "ephemeral"}}],
    "gemini": [{"functionDeclarations": [respelled(object="OBJECT", string="STRING")]}],
    "gemini's sdk": [
        {"function_declarations": [NAMED | {"parameters": None, "parameters_json_schema": SCHEMA}]}
    ],
    "mcp": {"tools": [NAMED | {"inputSchema": SCHEMA}]},
    "bedrock": [{"toolSpec": NAMED | {"inputSchema": {"json": SCHEMA}}}],
    "bfcl": [respelled(object="dict", string="str", integer="int")],
    "xlam": json.dumps(
        [
            NAMED
            | {"parameters": {"q": {"type": "str"}, "n": {"type": "int, optional", "default": 5}}}
        ]
    ),
    "hermes": f"<tools>\n{[{'type': 'function', 'function': SEARCH}]}\n</tools>",
    "texts": [json.dumps(SEARCH)],
    "python": repr([SEARCH]),
    "parameters as text": [NAMED | {"parameters": json.dumps(SCHEMA)}],
}


@pytest.fixture
def added(workspace, tmp_path):
    """Import files, or rows as JSON Lines, and return the dataset and its cases."""

    def added(source, **options):
        if isinstance(source, list) and isinstance(source[0], dict):
            (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, source)))
            source = tmp_path / "cases.jsonl"
        dataset = workspace.datasets.add(source, replace=True, **options)
        return dataset, list(workspace.datasets.cases(dataset))

    return added


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_tool(form, added):
    _, (case,) = added([{"input": "Find it.", "tools": FORMS[form]}])
    assert case.tools == (SEARCH,) == read_tools(case.tools)


@pytest.mark.parametrize("name", ["functions", "function", "Available tools", "tool_definitions"])
def test_it_is_found_under_other_names_and_is_no_slice(name, added):
    rows = [{"input": f"Question {n}?", name: [[OTHER], [], None][n % 3]} for n in range(6)]
    dataset, cases = added(rows)
    assert (dataset.columns.having("tools"), dataset.groups) == ([name], ())
    assert [case.tools for case in cases[:3]] == [(OTHER,), (), ()]


@pytest.mark.parametrize(
    "cell",
    [
        "hammer, saw",
        ["hammer", "saw"],
        [{"name": "hammer", "description": "For nails.", "price": 3}],
        [{"name": "hammer", "parameters": {"weight": "500 g"}}],
        [{"type": "function", "function": {"name": "search", "arguments": '{"q": "x"}'}}],
        [{"type": "web_search"}],
    ],
)
def test_a_column_that_declares_no_functions_is_left_alone(cell, added):
    dataset, _ = added([{"input": "Fix the shelf.", "tools": cell}])
    assert not dataset.columns.having("tools")


@pytest.mark.parametrize(
    ("written", "schema"),
    [
        (
            "List[Tuple[float, float]]",
            {"type": "array", "items": {"type": "array", "items": {"type": "number"}}},
        ),
        ("Union[int, str]", {"type": ["integer", "string"]}),
        ("tuple", {"type": "array", "items": {}}),
        ("HashMap<String, Integer>", {"type": "object"}),
        ("any", {}),
    ],
)
def test_types_of_other_languages_become_json_schema(written, schema):
    (tool,) = read_tools({"name": "f", "parameters": {"type": {"type": written}}})
    assert tool["parameters"] == {
        "type": "object",
        "properties": {"type": schema},
        "required": ["type"],
    }


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (json.dumps([SEARCH])[:-9], "the JSON is broken"),
        (json.dumps([{"parameters": SCHEMA}]), "tool 1 has no name"),
        (json.dumps([respelled(string="strnig")]), "unknown type “strnig”"),
        (json.dumps([respelled(object="array")]), "not “object”"),
        (json.dumps([SEARCH, NAMED]), "two different tools are called “search”"),
        (json.dumps([SEARCH, {"type": "web_search"}]), "only functions can be sent"),
        ("search", "is not the JSON of a tool"),
    ],
)
def test_a_broken_declaration_is_refused_with_its_row(cell, cause, tmp_path, cli, server):
    write_csv(
        tmp_path / "a.csv", ["input", "tools"], [["One?", json.dumps([SEARCH])], ["Two?", cell]]
    )
    command = ("run", tmp_path / "a.csv", "--model", "compatible:m", "--base-url", server.url)
    said = " ".join(cli(*command).err.split())
    assert "row 3" in said and cause in said and not server.seen


def test_a_flag_chooses_the_column_or_none(added):
    rows = [{"input": "Find it.", "kit": [SEARCH], "tools": [OTHER]}]
    assert added(rows, tools_column="kit")[1][0].tools == (SEARCH,)
    assert added(rows, tools_column="")[1][0].tools == ()


def test_one_input_with_other_tools_is_another_question(added):
    _, cases = added([{"input": "Find it.", "tools": tools} for tools in ([SEARCH], [OTHER], [])])
    assert len({case.identity for case in cases}) == 3


def test_it_is_read_from_excel_and_survives_a_join(added, tmp_path):
    book = Workbook()
    for row in (["id", "question", "tools"], ["a", "Find it?", json.dumps(FORMS["chat"])]):
        book.active.append(row)
    book.save(tmp_path / "cases.xlsx")
    write_csv(tmp_path / "old.csv", ["id", "output"], [["a", "I cannot."]])
    _, (case,) = added([tmp_path / "cases.xlsx", tmp_path / "old.csv"])
    assert (case.tools, list(case.outputs.values())) == ((SEARCH,), ["I cannot."])


def test_a_batch_of_requests_keeps_its_tools(added):
    body = {
        "model": "m",
        "messages": [{"role": "user", "content": "Find it."}],
        "tools": FORMS["chat"],
    }
    _, (case,) = added(
        [{"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": body}]
    )
    assert case.tools == (SEARCH,)


def test_it_survives_editing_and_download(added, workspace, tmp_path):
    dataset, _ = added([{"input": "Find it.", "kit": [SEARCH]}], tools_column="kit")
    with pytest.raises(EvalcoreError, match="cannot be read"):
        workspace.datasets.edit(dataset, {0: {"kit": "[{"}})
    edited = workspace.datasets.edit(dataset, {0: {"kit": json.dumps(OTHER)}})
    (tmp_path / "again.csv").write_bytes(workspace.datasets.to_csv(edited))
    assert added(tmp_path / "again.csv")[1][0].tools == (OTHER,)


def test_people_read_every_detail():
    assert readable_tools([SEARCH]).splitlines() == [
        "search(q, n): Find pages.",
        "  q (string; required)",
        "  n (integer; optional; default: 5)",
    ]


def test_a_bare_name_is_a_tool_where_it_is_called(added):
    call = {"name": "search", "arguments": {}}
    _, (case,) = added([{"input": "Find it.", "tools": [NAMED], "expected": call}])
    assert case.tools == (NAMED,)
