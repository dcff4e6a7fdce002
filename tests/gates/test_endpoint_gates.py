"""A gate can hold an endpoint to its conditions, in its workspace and from its zip."""

import io
import json
import zipfile

import pytest
import yaml
from aiohttp import web

from evalcore import EvalcoreError, Workspace
from tests.support.service import run_on

ROWS = [{"input": f'say "{n}"', "expected": f'say "{n}"'} for n in range(4)]
TOKEN = "tok-9f8e7d6c5b4a39281706"


def gate_on(workspace, endpoint, text="", name="echo", **conditions):
    run = run_on(workspace, endpoint, ROWS, scorers=["exact"])
    return workspace.gates.with_stage(text, name, run, conditions or {"min_pass_rate": 1})


def outcome_of(workspace, text):
    return workspace.gates.run(workspace.gates.plan_text(text))


def unzip(workspace, text, folder):
    with zipfile.ZipFile(io.BytesIO(workspace.gates.portable(text))) as archive:
        archive.extractall(folder)
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_a_stage_keeps_the_version_that_its_run_had(workspace, service):
    workspace.endpoints.save("bot", service.endpoint())
    text = gate_on(workspace, "bot")
    workspace.endpoints.save("bot", service.endpoint(answer="nothing"), replace=True)
    assert yaml.safe_load(text)["stages"][0]["model"] == "bot@1"
    assert outcome_of(workspace, text).passed


def test_an_unsaved_endpoint_is_saved_once_and_replaces_nothing(workspace, service):
    workspace.endpoints.save("bot", service.endpoint(answer="nothing"))
    endpoint = service.endpoint(name="bot", headers={"X-Api-Key": TOKEN})
    text = gate_on(workspace, endpoint)
    assert gate_on(workspace, endpoint, text) == text
    assert sorted(workspace.endpoints.all()) == ["bot", "bot-2"]
    assert TOKEN not in text
    assert outcome_of(workspace, text).passed
    assert service.seen[-1].headers["x-api-key"] == TOKEN


def test_a_variable_is_not_kept_for_a_stage(workspace, service, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", TOKEN)
    with pytest.raises(EvalcoreError, match="came from a variable"):
        gate_on(workspace, service.endpoint(headers={"X-Key": "${BOT_TOKEN}"}))
    assert not workspace.endpoints.all()


def test_a_renamed_endpoint_stays_in_its_gate(workspace, service):
    workspace.endpoints.save("bot", service.endpoint())
    title = workspace.gates.save(gate_on(workspace, "bot")).title
    workspace.models.rename("bot", "helper")
    assert outcome_of(workspace, workspace.gates.saved()[title]).passed


def test_the_zip_passes_and_fails_in_an_empty_workspace(
    workspace, service, cli, tmp_path, monkeypatch
):
    headers = {"Authorization": f"Bearer {TOKEN}"}
    workspace.endpoints.save("bot", service.endpoint(headers=headers))
    text = gate_on(workspace, "bot", min_pass_rate=1, baseline="1", margin=1)
    files = unzip(workspace, text, tmp_path / "evals")
    assert not any(TOKEN in content or "keys" in name for name, content in files.items())
    assert "Bearer ${BOT_AUTHORIZATION}" in files["stage-1/bot.yaml"]
    assert "Set BOT_AUTHORIZATION" in files["README.md"]
    steps = yaml.safe_load(files["workflow.yml"])["jobs"]["gate"]["steps"]
    assert steps[-1]["env"] == {"BOT_AUTHORIZATION": "${{ secrets.BOT_AUTHORIZATION }}"}

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "ci"))
    command = steps[-1]["run"].partition(">>")[0].split()[1:]
    assert "BOT_AUTHORIZATION, which is not set" in cli(*command).err
    monkeypatch.setenv("BOT_AUTHORIZATION", "tok-for-ci-0123456789")
    assert cli(*command).code == 0
    assert service.seen[-1].headers["authorization"] == "Bearer tok-for-ci-0123456789"
    service.answer = lambda asked: {"reply": {"text": "wrong"}}
    assert cli(*command).code == 1
    assert len(Workspace(tmp_path / "ci").gates.outcomes()) == 2


def test_two_secrets_never_share_a_variable(workspace, service, tmp_path):
    workspace.endpoints.save("bot", service.endpoint(headers={"X-Key": TOKEN}))
    text = gate_on(workspace, "bot", gate_on(workspace, "bot"), name="again")
    changed = service.endpoint(url=f"{service.root}/v2", headers={"X-Key": TOKEN + "0"})
    workspace.endpoints.save("bot", changed, replace=True)
    files = unzip(workspace, gate_on(workspace, "bot", text, name="new"), tmp_path / "evals")
    steps = yaml.safe_load(files["workflow.yml"])["jobs"]["gate"]["steps"]
    assert list(steps[-1]["env"]) == ["BOT_X_KEY", "BOT_2_X_KEY"]


def test_latency_is_held_and_an_unknown_cost_is_refused(workspace, service):
    workspace.endpoints.save("bot", service.endpoint())
    assert outcome_of(workspace, gate_on(workspace, "bot", max_p95_latency_ms=60_000)).passed
    assert not outcome_of(workspace, gate_on(workspace, "bot", max_p95_latency_ms=0)).passed
    with pytest.raises(EvalcoreError, match="reports no cost"):
        workspace.gates.plan_text(gate_on(workspace, "bot", max_cost_usd=1))


@pytest.mark.parametrize(
    ("costs", "passes"), [([0.1] * 4, True), ([0.2] * 4, False), ([0.1, None, None, None], False)]
)
def test_a_reported_cost_is_held(workspace, service, costs, passes):
    def answer(asked):
        query = asked.body["query"]
        return {"reply": {"text": query}, "usd": costs[int(query[-2])]}

    service.answer = answer
    workspace.endpoints.save("bot", service.endpoint(cost="usd"))
    assert outcome_of(workspace, gate_on(workspace, "bot", max_cost_usd=0.5)).passed is passes


def test_one_limit_on_calls_covers_all_stages(workspace, service, cli, tmp_path):
    workspace.endpoints.save("bot", service.endpoint())
    file = tmp_path / "gate.yaml"
    file.write_text(gate_on(workspace, "bot", gate_on(workspace, "bot"), name="again"))
    service.seen.clear()
    cli("gate", file, "--budget-calls", "6")
    (outcome,) = workspace.gates.outcomes()
    assert (outcome.status, len(service.seen)) == ("stopped", 6)
    cli("jobs", workspace.gates.job_of(outcome).id, "--resume", "--budget-calls", "2")
    assert workspace.gates.outcomes()[0].passed
    assert len(service.seen) == 8


def gate_summary(cli, tmp_path, service):
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    (tmp_path / "bot.yaml").write_text(yaml.safe_dump(service.endpoint()))
    stage = {"name": "echo", "dataset": "cases.jsonl", "model": "endpoint:bot.yaml"}
    (tmp_path / "gate.yaml").write_text(yaml.safe_dump({"stages": [stage]}))
    return " ".join(cli("gate", tmp_path / "gate.yaml").out.split())


def test_the_two_pass_rates_of_a_gate_with_errors_have_two_names(
    cli, tmp_path, service, monkeypatch
):
    monkeypatch.setenv("COLUMNS", "200")
    replies = {row["input"]: {"reply": {"text": row["expected"]}} for row in ROWS[:2]}
    service.answer = lambda asked: replies.get(asked.body["query"], {})
    summary = gate_summary(cli, tmp_path, service)
    assert "Pass rate 50.0% is below" in summary
    assert "Model Pass rate (scored only)" in summary


def test_a_refused_secret_is_reported_once_and_its_cost_is_unknown(cli, tmp_path, service):
    service.answer = lambda asked: web.json_response({"error": "no"}, status=401)
    summary = gate_summary(cli, tmp_path, service)
    assert summary.count("HTTP 401") == 1
    assert "Cost: unknown" in summary
    assert "$0.00" not in summary
