"""Which datasets are graded as tool calls by default, and what is said about their cells."""

import json

import pytest

import evalcore
from evalcore import Variant
from tests.support.playground import MODEL, connect
from tests.support.server import chat
from tests.support.tool_runs import call, tool
from tests.support.tools import ROOT, document, statuses, write_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SEARCH = call("search", query="a | b; c")
FAULT_FILE = ROOT / "tests/data/faults/tools.jsonl"


def run_file(tmp_path, rows, **options):
    path = tmp_path / "cases.jsonl"
    lines = [json.dumps({"input": f"Question {n}", **row}) for n, row in enumerate(rows)]
    path.write_text("\n".join(lines))
    return evalcore.run(path, **options)


def scorer_of(report):
    (spec,) = document(report)["runs"][0]["settings"]["scoring"]["scorers"]
    return spec["kind"]


@pytest.mark.parametrize(
    ("cells", "more", "scorer"),
    [
        ([SEARCH], {}, "tool_calls"),
        ([[]] * 600 + [[SEARCH]], {}, "tool_calls"),
        (["Paris"] * 600 + [SEARCH], {}, "tool_calls"),
        ([[], []], {}, "tool_calls"),
        ([{"name": "search"}, []], {}, "tool_calls"),
        ([{"name": "get_weather"}], {}, "tool_calls"),
        ([[{"triangle_area": {"base": [10], "unit": ["cm", ""]}}]], {}, "tool_calls"),
        (["search", "book"], {"tools": [tool("search"), tool("book")]}, "tool_calls"),
        ([[], "Paris"], {"tools": [tool("search")]}, "tool_calls"),
        (["Paris"], {"tools": [tool("search")]}, "answer"),
        ([{"name": "Ada"}, {"name": "Grace"}], {}, "answer"),
        ([{"name": "Ada", "age": 36}], {}, "answer"),
        ([[], [{"name": "Ada"}], []], {}, "answer"),
        ([[], ["new_york", "paris"]], {}, "answer"),
        ([{"line_item": {"sku": 1}}], {}, "answer"),
        ([{"name": "Lamp", "parameters": {"watts": 5}, "price": 9}], {}, "answer"),
        ([{"name": "Lamp", "parameters": {"watts": 5}}], {}, "answer"),
        ([[{"invoice": {"items": ["a", "b"]}}]], {}, "answer"),
        ([{"name": "search"}], {"output": json.dumps(SEARCH)}, "tool_calls"),
        (['{"name": "search", "arguments": {"q": '], {}, "tool_calls"),
        (["sqrt(2)", "f(x=1)"], {}, "answer"),
    ],
)
def test_the_default_scorer(tmp_path, cells, more, scorer):
    rows = [{"expected": cell, "output": "Hello.", **more} for cell in cells]
    rows[-1].setdefault("tool_calls", [])  # The file says that calls would have been recorded.
    assert scorer_of(run_file(tmp_path, rows)) == scorer


@pytest.mark.parametrize("scorers", [[], ["answer"]])
@pytest.mark.parametrize("header", ["expected", "accepted_answers"])
def test_each_case_is_graded_by_its_own_kind(tmp_path, scorers, header):
    both = [SEARCH, call("book")]
    cases = [
        ([], "Hello.", "passed"),
        ([], json.dumps(SEARCH), "failed"),
        ([], "[]", "passed"),
        (SEARCH, json.dumps(SEARCH), "passed"),
        (both, json.dumps(both[::-1]), "passed"),
        (both, json.dumps(SEARCH), "failed"),
        (["search", "book"], json.dumps(SEARCH), "failed"),
        ("42", "It is 42.", "passed"),
        ("42", "It is 41.", "failed"),
        ("", "Hello.", "unscored"),
    ]
    rows = [{header: expected, "output": output} for expected, output, _ in cases]
    assert statuses(run_file(tmp_path, rows, scorers=scorers)) == [[case[2] for case in cases]]


def test_suspect_cells_are_reported_with_their_rows(tmp_path):
    cells = [json.dumps(SEARCH), "[]", "", '{"name": "search", "arg', json.dumps(call("serch"))]
    rows = [[f"q{n}", json.dumps([tool("search")]), cell, "Hi."] for n, cell in enumerate(cells)]
    path = write_csv(tmp_path / "calls.csv", ["input", "tools", "expected", "output"], rows)
    report = evalcore.run(path, scorers=["tool_calls"])
    assert statuses(report) == [["failed", "passed", "unscored", "unscored", "failed"]]
    blank, unreadable, not_offered = report.runs[0].dataset.warnings
    assert "write [] to expect no call" in blank and blank.endswith("row 4.")
    assert "cannot be read" in unreadable and unreadable.endswith("row 5.")
    assert "does not offer" in not_offered and not_offered.endswith("row 6.")


def test_a_tool_and_its_arguments_in_two_columns_are_one_call(tmp_path):
    cells = [("search", '{"n": 5}'), ("search", '{"n": 6}'), ("search", ""), ("none", ""), ("", "")]
    rows = [[f"q{n}", *pair, json.dumps(call("search", n=5))] for n, pair in enumerate(cells)]
    header = ["input", "Expected tool", "Expected arguments", "output"]
    report = evalcore.run(write_csv(tmp_path / "calls.csv", header, rows))
    assert statuses(report) == [["passed", "failed", "passed", "failed", "unscored"]]


def test_a_column_of_tools_names_checks_the_tool_only(tmp_path):
    outputs = [json.dumps(SEARCH), json.dumps(call("book")), "I will search for it."]
    report = run_file(tmp_path, [{"expected_tool": "search", "output": each} for each in outputs])
    scores = [result["scores"]["tool_calls"] for result in document(report)["runs"][0]["results"]]
    assert [score["failure_kind"] for score in scores] == [None, "wrong tool", "missing call"]


def calling(*calls, text=None):
    listed = [
        {"id": f"c{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    return chat(text, "tool_calls", tool_calls=listed)


def query(seen):
    return json.dumps({"query": seen.prompt})


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (lambda seen: calling(("search", query(seen))), None),
        (lambda seen: calling(("search", query(seen)), text="One moment."), None),
        (lambda seen: calling(("lookup", query(seen))), "wrong tool"),
        (lambda seen: calling(("search", '{"query": "cats"}')), "wrong argument"),
        (lambda seen: "It is on our website.", "missing call"),
        (lambda seen: calling(("search", query(seen)), ("search", "{}")), "needless call"),
        (lambda seen: calling(("search", query(seen)[:-2])), "malformed"),
        (lambda seen: json.dumps([call("search", query=seen.prompt)]), "malformed"),
    ],
)
def test_a_live_model_passes_or_fails_by_the_right_kind(cli, server, answer, kind):
    server.answer = answer
    model = ("--model", "compatible:m", "--base-url", server.url)
    ended = cli("run", FAULT_FILE, *model, "--format", "json")
    (run,) = json.loads(ended.out)["runs"]
    counts = {
        each["kind"]: each["count"] for each in run["call_failures"]["kinds"] if each["count"]
    }
    assert (run["summary"]["passed"], counts) == ((0, {kind: 2}) if kind else (2, {}))


def test_the_defaults_of_a_models_own_tools_count(server):
    server.answer = lambda seen: calling(("search", '{"limit": 10}'))
    report = evalcore.run(
        [{"input": "q", "expected": json.dumps(call("search"))}],
        models=["compatible:m"],
        base_url=server.url,
        tools=[tool("search", limit={"type": "integer", "default": 10})],
    )
    assert statuses(report) == [["passed"]]


def test_a_gate_and_the_playground_score_calls_by_default(cli, workspace, server, tmp_path):
    connect(workspace, server, paid=False)
    server.answer = lambda seen: calling(("search", query(seen)))
    stage = {"name": "Calls", "dataset": str(FAULT_FILE), "model": MODEL, "min_pass_rate": 1}
    (tmp_path / "gate.yaml").write_text(json.dumps({"stages": [stage]}))
    ended = cli("gate", tmp_path / "gate.yaml")
    assert ended.code == 0, ended.err
    (run,) = workspace.runs.all()
    trial = workspace.playground.plan(run.dataset.name, [Variant(model=MODEL)])
    (column,) = workspace.playground.ask(trial).columns
    assert [result.scores["tool_calls"].passed for result in column.results] == [True, True]


def test_a_scorer_of_text_is_warned_of(cli, tmp_path):
    rows = [["q", json.dumps(SEARCH), "Hello."]]
    path = write_csv(tmp_path / "calls.csv", ["input", "expected", "output"], rows)
    assert "“exact” can compare only text" in cli("run", path, "--scorer", "exact").err


def test_extracted_json_that_is_like_a_call_is_still_compared_as_json(tmp_path):
    lamp = {"name": "Lamp", "parameters": {"watts": 5}}
    rows = [{"expected": lamp, "output": json.dumps(lamp).lower()}]
    assert statuses(run_file(tmp_path, rows)) == [["passed"]]
