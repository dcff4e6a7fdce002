"""Tools reach a model from a column, a file, a saved model or a gate, and judges see them."""

import io
import json
import zipfile
from pathlib import Path

import pytest

import evalcore
from evalcore.analysis.model_differences import changed_parts
from evalcore.jobs.planning.prompts import shared_prompts
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from tests.support.server import chat, verdict
from tests.support.tools import statuses

FAULT = Path(__file__).parents[1] / "data" / "faults" / "tools.jsonl"
SEARCH = {"name": "search", "description": "Mine.", "parameters": {"type": "object"}}
NOW = {"name": "now", "parameters": {"type": "object", "properties": {}}}


def search_for(text):
    return {"function": {"name": "search", "arguments": json.dumps({"query": text})}}


@pytest.fixture
def caller(server):
    """The options of a model that makes the right call if it is offered any tool."""

    def answer(seen):
        if not seen.body.get("tools"):
            return "I cannot search."
        return chat(None, "tool_calls", tool_calls=[search_for(seen.prompt)])

    server.answer = answer
    return {"models": ["compatible:m"], "base_url": server.url}


def offered(server):
    return [tool["function"] for tool in server.seen[-1].body["tools"]]


def test_the_sample_file_passes_with_a_server_that_makes_the_right_call(caller):
    assert statuses(evalcore.run(FAULT, **caller)) == [["passed", "passed"]]


def test_a_call_that_is_only_written_does_not_pass(caller, server):
    server.answer = lambda seen: json.dumps(search_for(seen.prompt)["function"])
    assert statuses(evalcore.run(FAULT, **caller)) == [["failed", "failed"]]


def test_a_models_tools_join_the_cases_and_replace_their_namesakes(caller, server, cli, tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps({"tools": [NOW, SEARCH]}), encoding="utf-16")
    command = ("run", FAULT, "--model", "compatible:m", "--base-url", server.url, "--tools")
    dry_run = cli(*command, tmp_path / "tools.json", "--dry-run")
    assert "search(): Mine." in dry_run.out + dry_run.err
    assert cli(*command, tmp_path / "tools.json").code == 0
    assert offered(server) == [SEARCH, NOW]
    assert "There is no file of tools" in cli(*command, "absent.json").err


def test_a_saved_models_tools_are_a_change_of_it(caller, server, workspace, monkeypatch):
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url)
    first = workspace.models.save("bot", "compatible:m", tools=[NOW])
    in_another_form = [{"type": "function", "function": NOW}]
    assert workspace.models.save("bot", "compatible:m", tools=in_another_form) == first
    second = workspace.models.save("bot", "compatible:m", tools=[SEARCH], replace=True)
    assert (second.version, changed_parts(first, second)) == (2, ("tools",))
    evalcore.run(FAULT, models=["bot@1"])
    assert [tool["name"] for tool in offered(server)] == ["search", "now"]


def test_the_dashboard_reads_no_file_of_tools(caller, tmp_path, workspace):
    (tmp_path / "tools.json").write_text(json.dumps(NOW))
    workspace.datasets.add(FAULT)
    options = RunOptions(**caller, tools=str(tmp_path / "tools.json"))
    with pytest.raises(EvalcoreError, match="no file of tools"):
        evalcore.Workspace(local_files=False).runs.plan("tools", options)


def test_a_gate_and_its_zip_offer_the_stages_tools(caller, server, workspace, cli, tmp_path):
    (tmp_path / "tools.yaml").write_text(
        "- name: now\n  parameters: {type: object, properties: {}}"
    )
    stage = {"name": "s", "dataset": str(FAULT), "tools": "tools.yaml", **caller}
    (tmp_path / "gate.yaml").write_text(json.dumps({"stages": [stage]}))
    workspace.datasets.add(FAULT)
    written_out = stage | {"dataset": "tools", "tools": [NOW]}
    data = workspace.gates.portable(json.dumps({"stages": [written_out]}))
    zipfile.ZipFile(io.BytesIO(data)).extractall(tmp_path / "unpacked")
    for gate in (tmp_path / "gate.yaml", next((tmp_path / "unpacked").rglob("gate.yaml"))):
        server.seen.clear()
        assert cli("gate", gate).code == 0
        assert [tool["name"] for tool in offered(server)] == ["search", "now"]


def test_copilot_is_refused_before_any_call(workspace):
    with pytest.raises(EvalcoreError, match="cannot be given any"):
        evalcore.run(FAULT, models=["copilot:m"])
    with pytest.raises(EvalcoreError, match="Copilot cannot be given tools"):
        evalcore.run([{"input": "q", "expected": "a"}], models=["copilot:m"], tools=[NOW])
    assert not workspace.runs.all()


def test_a_function_gets_what_it_asks_for_and_may_return_calls():
    def asks(prompt, tools, *, messages):
        name = tools[0].pop("name")  # Its copy is its own.
        return [{"name": name, "arguments": {"query": messages[-1]["content"]}}]

    def returns_a_message(prompt):
        return {"role": "assistant", "content": "Wait.", "tool_calls": [search_for(prompt)]}

    for function in (asks, returns_a_message):
        assert statuses(evalcore.run(FAULT, models=[function])) == [["passed", "passed"]]


def test_a_judge_is_shown_the_tools_and_the_results_and_is_offered_none(caller, server):
    server.answer = lambda seen: verdict() if seen.model == "judge" else "In 30 days."
    turns = [
        {"role": "user", "content": "Refunds?"},
        {"role": "assistant", "tool_calls": [search_for("refunds")]},
        {"role": "tool", "content": "30 days"},
    ]
    evalcore.run([{"messages": turns}], tools=[SEARCH], judge="compatible:judge", **caller)
    (judged,) = server.calls_to("judge")
    assert "tools" not in judged.body
    for text in ("search(): Mine.", 'search(query="refunds")', "result of search: 30 days"):
        assert text in judged.fenced("task")


def test_the_estimate_counts_the_tools(caller, workspace):
    def cost(**more):
        options = RunOptions(**caller, price="1,0", **more)
        return workspace.runs.estimate(workspace.runs.plan(FAULT, options)).cost_usd

    assert cost(tools=[NOW | {"description": "word " * 4000}]) > cost() + 2 * 4000 / 1e6


def test_a_call_between_tags_counts_where_the_system_text_asks_for_them(caller, server):
    server.answer = lambda seen: (
        f"<tool_call>{json.dumps(search_for(seen.prompt)['function'])}</tool_call>"
    )
    assert statuses(evalcore.run(FAULT, **caller)) == [["failed", "failed"]]
    system = "Write each call between <tool_call></tool_call> tags."
    assert statuses(evalcore.run(FAULT, system=system, **caller)) == [["passed", "passed"]]


def test_the_user_is_told_if_calls_are_expected_and_no_tools_are_offered(caller, workspace):
    notes = workspace.runs.plan(FAULT, RunOptions(**caller, tools_column="")).notes
    assert any("no tools are offered" in note for note in notes)


def test_datasets_of_format_1_keep_their_keys_and_are_sent_with_their_tools(caller, server, home):
    zipfile.ZipFile(Path(__file__).parents[1] / "store" / "formats" / "1-tools.zip").extractall(
        home
    )
    datasets = evalcore.Workspace().datasets
    for _ in range(2):
        assert statuses(evalcore.run("tools", **caller)) == [["passed", "passed"]]
    evalcore.run("turns", **caller)
    assert [turn["role"] for turn in server.seen[-1].body["messages"]] == [
        "user",
        "assistant",
        "tool",
    ]
    for name in ("tools", "turns"):
        old, new = datasets.get(f"{name}@1"), datasets.get(name)
        assert (new.version, new.cases_fingerprint) == (2, old.cases_fingerprint)


def test_whoever_compares_two_models_sees_the_same_tools_from_either_side(caller, workspace):
    for description in ("Mine.", "Yours."):
        evalcore.run(FAULT, tools=[NOW, SEARCH | {"description": description}], **caller)
    runs = workspace.runs.all()
    models, dataset = [run.spec.model for run in runs], runs[0].dataset
    case = workspace.datasets.cases(dataset)[0]
    (shown,) = {
        shared_prompts(each, dataset).task(case).transcript for each in (models, models[::-1])
    }
    assert "now()" in shown and "search()" in shown
    assert "Mine." not in shown and "Yours." not in shown
