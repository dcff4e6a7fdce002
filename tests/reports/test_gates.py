"""Gates."""

import io
import json
import shutil
import zipfile

import pytest
import yaml
from junitparser import JUnitXml

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.files import Upload
from evalcore.records.models import Price
from tests.support.server import error, verdict
from tests.support.tools import TICKETS, numbers, wait_for

TOTALS = {"name": "totals", "dataset": "tickets.csv", "output": "output_b", "scorers": ["numeric"]}


@pytest.fixture
def gate(cli, tmp_path):
    shutil.copy(TICKETS, tmp_path)

    def run(*stages, flags=("--format", "json"), **top):
        (tmp_path / "gate.yaml").write_text(
            yaml.safe_dump({"title": "Release checks", **top, "stages": list(stages)})
        )
        return cli("gate", tmp_path / "gate.yaml", *flags)

    return run


@pytest.fixture
def live(server, tmp_path):
    return {
        "name": "live",
        "dataset": numbers(tmp_path, 10).name,
        "model": "compatible:m",
        "base_url": server.url,
        "scorers": ["numeric"],
    }


def test_output_b_passes_at_82_and_fails_at_83_and_later_stages_do_not_run(gate, live, server):
    failed = gate(TOTALS | {"min_pass_rate": 0.83}, live)
    assert (failed.code, server.seen) == (1, [])
    assert [
        failed.json[k] for k in ("passed", "first_failed_stage", "completed_stages", "total_stages")
    ] == [False, "totals", 1, 2]
    passed = gate(TOTALS | {"min_pass_rate": 0.82}, live | {"price": "1,2"})
    assert (passed.code, passed.json["passed"], passed.json["completed_stages"]) == (0, True, 2)
    assert (passed.json["output_tokens"], passed.json["cost_usd"]) == (50, pytest.approx(0.0002))


def test_a_gate_can_go_on_after_a_failure_and_always_generates_afresh(gate, live, server):
    for _ in range(2):
        ended = gate(TOTALS, live, stop_on_first_failure=False, flags=("--format", "junit"))
    (suite,) = JUnitXml.fromstring(ended.out.encode())
    assert (ended.code, [case.is_passed for case in suite], len(server.seen)) == (
        1,
        [False, True],
        20,
    )


@pytest.mark.parametrize(
    ("conditions", "code"),
    [
        ({"min_pass_rate": 0.8}, 1),
        ({"min_pass_rate": 0.7}, 0),
        ({"min_mean_score": 0.8}, 1),
        ({"max_p95_latency_ms": 60_000}, 1),
        ({"min_pass_rate": 0.7, "max_p95_latency_ms": 0}, 1),
        ({"min_pass_rate": 0.7, "max_cost_usd": 0.0001, "price": "1,2"}, 1),
    ],
    ids=str,
)
def test_errors_count_as_not_passed(conditions, code, gate, live, server):
    server.answer = lambda seen: error(400) if seen.prompt < "say 3" else seen.prompt
    assert gate(live | conditions).code == code


def test_a_gate_never_passes_when_nobody_scored(gate, live, server):
    server.answer = lambda seen: "not a verdict"
    assert gate(live | {"judge": "compatible:j", "min_pass_rate": 0}).code == 1


def test_one_budget_covers_all_stages_and_running_out_is_no_decision(gate, live, server):
    paid = live | {"price": "0,1000", "max_tokens": 10}
    ended = gate(paid, paid | {"name": "second"}, budget_usd=0.08)
    assert (
        ended.code,
        len(server.seen),
        ended.json["passed"],
        ended.json["first_failed_stage"],
    ) == (3, 15, False, None)


@pytest.mark.parametrize(
    ("model", "margin", "code"),
    [("output_b", 0.1, 0), ("output_b", 0.05, 1), ("output_a", 0.02, 0)],
)
def test_a_baseline_from_a_report_is_judged_on_the_interval(model, margin, code, gate, tmp_path):
    evalcore.run(
        TICKETS, outputs=["output_a"], scorers=["numeric"], workspace=Workspace(tmp_path / "old")
    ).save(tmp_path / "base.json")
    assert gate(TOTALS | {"output": model, "baseline": "base.json", "margin": margin}).code == code


def test_a_baseline_can_be_a_run_or_the_pinned_one(gate, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    workspace.runs.pin("2")
    assert (gate(TOTALS | {"baseline": 1}).code, gate(TOTALS | {"baseline": "pinned"}).code) == (
        1,
        0,
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"min_pass_rat": 0.5}, "unknown key “stages.2.min_pass_rat”"),
        ({"min_pass_rate": 80}, "min_pass_rate"),
        ({"dataset": "gone.csv"}, "Stage “totals”: There is no file or dataset “gone.csv”"),
        ({"output": ["output_a", "output_b"]}, "one model or output"),
        ({"baseline": "gone.json"}, "neither a report file nor a run"),
        ({"margin": 0.1}, "need a baseline"),
        ({"name": "live"}, "same name"),
    ],
)
def test_the_whole_file_is_checked_before_any_call(change, message, gate, live, server):
    ended = gate(live, TOTALS | change)
    assert (ended.code, message in ended.err, server.seen) == (2, True, []), ended.err


def test_a_key_written_twice_is_an_error(cli, tmp_path):
    (tmp_path / "g.yaml").write_text(
        "stages:\n- {name: a, dataset: d, min_pass_rate: 0.9, min_pass_rate: 0.1}"
    )
    assert "“min_pass_rate” twice" in cli("gate", tmp_path / "g.yaml").err


def test_a_run_becomes_a_gate_that_runs_in_its_own_process_and_in_an_empty_workspace(
    server, tmp_path, cli, monkeypatch
):
    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    workspace = Workspace(local_files=False)
    workspace.models.connect("mine", "compatible", server.url)
    evalcore.run(
        TICKETS,
        models=["mine:m"],
        prompt="{question} {reference}",
        scorers=["numeric"],
        judge="mine:j",
        judge_sample=3,
    )
    text = workspace.gates.with_stage(
        "", "totals", workspace.runs.get("1"), {"min_pass_rate": 1, "baseline": "1"}
    )
    workspace.gates.start(text)
    wait_for(lambda: workspace.gates.outcomes()[0].status != "running")
    assert workspace.gates.outcomes()[0].passed
    zipfile.ZipFile(io.BytesIO(workspace.gates.portable(text))).extractall(tmp_path / "ci")
    assert f"# Set COMPATIBLE_BASE_URL to {server.url}" in (tmp_path / "ci/gate.yaml").read_text()
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "empty"))
    ended = cli("gate", tmp_path / "ci" / "gate.yaml", "--format", "json")
    assert (ended.code, [c["name"] for c in ended.json["stages"][0]["conditions"]]) == (
        0,
        ["min_pass_rate", "baseline"],
    )


@pytest.mark.parametrize("key", ["dataset", "rubric", "baseline", "outputs_file", "scorers"])
def test_a_gate_from_the_dashboard_reads_no_file_and_runs_no_code(key, tmp_path, server):
    workspace = Workspace(local_files=False)
    workspace.datasets.add(evalcore.Workspace().datasets.add(TICKETS))
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    value = f"python:{tmp_path / 'code.py'}:f" if key == "scorers" else str(TICKETS)
    stage = TOTALS | {
        "dataset": "tickets",
        "judge": "compatible:j",
        "base_url": server.url,
        key: value,
    }
    with pytest.raises(
        EvalcoreError, match="There is no|neither a report|only from the command line"
    ):
        workspace.gates.plan_text(yaml.safe_dump({"stages": [stage]}))
    assert not (tmp_path / "ran").exists()


def test_a_baseline_that_lacks_most_of_the_cases_proves_nothing(tmp_path, workspace):
    rows = [{"id": n, "input": f"q{n}", "expected": 1, "output": 1} for n in range(200)]
    evalcore.run(rows, scorers=["numeric"])
    changed = [row | {"input": "new", "output": 0} if row["id"] >= 100 else row for row in rows]
    workspace.datasets.add(Upload("new.json", json.dumps(changed).encode()))
    outcome = evalcore.gate(
        {"stages": [{"name": "s", "dataset": "new", "scorers": "numeric", "baseline": 1}]}
    )
    assert (outcome.passed, "no score for 100 of the 200 cases" in outcome.verdict) == (False, True)


def test_a_sample_that_the_judge_could_not_grade_fails_the_stage(gate, live, server):
    ended = gate(live | {"judge": "compatible:j", "judge_sample": 3}, flags=())
    assert (ended.code, "no readable verdict on 3 results" in ended.out) == (1, True)


def test_a_stage_made_from_a_run_keeps_its_models_name_and_its_cost(server, workspace):
    server.answer = lambda seen: verdict() if seen.model == "j" else "1"
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.save("careful", "lab:m", system="Take care.")
    workspace.models.set_price("lab:m", Price(input=5, output=15))
    first = evalcore.run([{"input": "q"}], models=["careful"], judge="lab:j")
    outcome = evalcore.gate(
        yaml.safe_load(workspace.gates.with_stage("", "s", workspace.runs.get("1"), {}))
    )
    assert (outcome.stages[0].model, outcome.cost_usd) == ("careful", first.usage.cost_usd)


def test_a_scorer_that_the_baseline_lacks_needs_a_bar_of_its_own(gate):
    evalcore.run(TICKETS, outputs=["output_b"], scorers=["numeric"])
    stage = TOTALS | {"scorers": ["numeric", "contains:zzz"], "baseline": 1}
    refused = gate(stage)
    assert (refused.code, "not scored by “contains”" in refused.err) == (2, True)
    assert gate(stage | {"min_pass_rate": 0.5}).code == 1
    assert gate(stage | {"metric": "numeric"}).code == 0


def test_a_stages_own_budget_is_named(gate, live):
    stage = live | {"price": "0,1000", "max_tokens": 10, "budget_usd": 0.02}
    ended = gate(stage, budget_usd=2)
    assert (ended.code, "the run stops at $0.02." in ended.err) == (3, True)
    assert "Stage “live” has a budget of its own" in ended.json["reason"]
