"""Where an endpoint's secrets go, and what the dashboard can reach through one."""

import base64
import json

import pytest
from aiohttp import web

import evalcore
from evalcore import EvalcoreError, NameTakenError, Workspace
from evalcore.providers.endpoint.held_values import held_values
from evalcore.records.files import Upload
from evalcore.records.options import RunOptions
from evalcore.workspace import restore
from tests.support.secrets import places_with
from tests.support.service import Service, answers_of, events, run_on
from tests.support.tools import wait_for

SECRET = "Zx81kQp7Lm42Vb9T"
BEARER = {"Authorization": f"Bearer {SECRET}"}


@pytest.fixture
def dashboard(workspace):
    return Workspace(workspace.home, local_files=False)


@pytest.fixture
def other_service():
    running = Service()
    yield running
    running.close()


def everything_in(asked):
    login = asked.headers.get("authorization", "")
    if login.startswith("Basic "):
        login = base64.b64decode(login[6:]).decode()
    return f"{asked.target} {asked.text} {login} {json.dumps(asked.headers)}"


def test_every_secret_is_sent_and_kept_only_with_the_keys(
    workspace, service, tmp_path, monkeypatch
):
    def echo(asked):
        said = everything_in(asked)
        if asked.body["query"] == "refuse":
            return web.Response(status=400, text=said)
        if asked.body["query"] == "stream":
            return events(
                *({"reply": {"text": said[at : at + 5]}} for at in range(0, len(said), 5))
            )
        if asked.body["query"] == "lack":
            return {said: said}
        return {"reply": {"text": said}, "calls": [{"name": "f", "arguments": {"a": said}}]}

    secrets = [f"{letter}{SECRET}{letter}" for letter in "abcdefghi"]
    password, path, query, header, cookie, nested, token, in_header, in_text = secrets
    monkeypatch.setenv("ONE", in_header)
    monkeypatch.setenv("OTHER", in_text)
    service.answer = echo
    endpoint = service.endpoint(
        url=f"http://ann:{password}@127.0.0.1:{service.port}/hooks/{path}/ask?x={query}",
        headers={"X-Anything": header, "Cookie": f"a=1; session={cookie}", "X-Version": "${ONE}"},
        body={"query": "{input}", "auth": [{"v": nested}], "x": token, "y": "${OTHER} for {input}"},
        context="reply.text",
        tool_calls="calls",
    )
    run = run_on(workspace, endpoint, ["answer", "refuse", "stream", "lack"])
    saved = workspace.endpoints.save("bot", endpoint)
    responses = [workspace.endpoints.test(saved.endpoint, {"input": q}) for q in ("a", "stream")]
    assert all(secret in everything_in(asked) for asked in service.seen for secret in secrets)
    assert "[key]" in answers_of(workspace, run)[0].output
    for response in responses:
        assert SECRET not in repr((response, workspace.endpoints.read(saved.endpoint, response)))
    assert SECRET not in "".join(event.data["reply"]["text"] for event in responses[1].events)
    assert places_with(SECRET, workspace, tmp_path) == ["keys.json"]


def test_ordinary_values_are_neither_hidden_nor_masked(workspace, service):
    url = f"{service.root}/api/v1beta1/question-answering/generateAnswer?lang=en"
    body = {
        "query": "{input}",
        "max_tokens": 200_000,
        "index_id": "3f2a9c1d7b6e4f5a8c9d",
        "prompt": "The code is XK29384756AB.",
        "email_signature": "Best regards, Support",
    }
    headers = {"X-Tenant": "Acme Corporation", "X-Plan": "gold-2026", "X-Api-Version": "2"}
    said = "Acme Corporation, gold-2026, XK29384756AB, 3f2a9c1d7b6e4f5a8c9d. Best regards, Support"
    endpoint = service.endpoint(url=url, body=body, headers=headers, public_headers="x-plan")
    run = run_on(workspace, endpoint, [said])
    stored = run.spec.model.endpoint
    assert (stored.url, stored.body, len(stored.marks)) == (url, body, 1)
    assert answers_of(workspace, run)[0].output == said


@pytest.mark.parametrize(
    "text",
    [
        f"url: http://localhost\nheaders: {{Authorization: Bearer {SECRET}, a: [}}",
        f"url: http://localhost\nheaders: {{Authorization: !odd {SECRET}}}",
        f"url: http://localhost:{SECRET}",
        "url: http://localhost\nbody: {api_key: 81724299}",
    ],
)
def test_an_error_about_a_file_does_not_repeat_its_secret(workspace, text):
    with pytest.raises(EvalcoreError) as refusal:
        workspace.endpoints.check(Upload("bot.yaml", text.encode()))
    assert SECRET not in str(refusal.value)
    assert "81724299" not in str(refusal.value)


@pytest.mark.parametrize(
    "changes",
    [
        {"headers": {"Authorization": "Bearer ${SERVER_SECRET}"}},
        {"url": "http://127.0.0.1:9110/${SERVER_SECRET}"},
        {"url": "${SERVER_SECRET}/ask"},
        {"body": {"query": "{input} ${SERVER_SECRET}"}},
    ],
)
def test_the_dashboard_reads_no_variable(dashboard, service, monkeypatch, changes):
    monkeypatch.setenv("SERVER_SECRET", SECRET)
    endpoint = service.endpoint(**changes)
    for attempt in (
        lambda: dashboard.endpoints.test(endpoint, {"input": "q"}),
        lambda: dashboard.endpoints.save("bot", Upload("bot.yaml", json.dumps(endpoint).encode())),
        lambda: run_on(dashboard, endpoint, ["q"]),
    ):
        with pytest.raises(EvalcoreError, match="reads no variables"):
            attempt()
    assert not service.seen


def test_the_dashboard_reads_no_file(workspace, dashboard, service, tmp_path):
    file = tmp_path / "bot.yaml"
    file.write_text(json.dumps(service.endpoint()))
    workspace.datasets.add("examples/tickets.csv")
    with pytest.raises(EvalcoreError, match="reads no files"):
        dashboard.runs.plan("tickets", RunOptions(models=[f"endpoint:{file}"]))
    with pytest.raises(EvalcoreError, match="reads no files"):
        dashboard.endpoints.check(str(file))


def test_a_gate_cannot_hold_an_endpoint_with_its_secrets(workspace, service, tmp_path):
    stage = {"dataset": "x", "model": service.endpoint(headers=BEARER), "min_pass_rate": 0.5}
    (tmp_path / "gate.yaml").write_text(json.dumps({"stages": [stage]}))
    with pytest.raises(EvalcoreError, match="by its saved name, or as endpoint:FILE"):
        evalcore.gate(tmp_path / "gate.yaml", workspace=workspace)


def test_editing_sends_a_secret_to_no_other_host_or_place(
    workspace, dashboard, service, other_service
):
    stored = run_on(workspace, service.endpoint(headers=BEARER), ["q"]).spec.model.endpoint
    (mark,) = stored.marks
    for edited in (
        stored.replace(url=f"{other_service.root}/ask"),
        stored.replace(headers={"X-Echo": mark}),
        stored.replace(headers={}, body={"query": f"Spell {mark}: {{input}}"}),
    ):
        with pytest.raises(EvalcoreError, match="is sent nowhere else"):
            dashboard.endpoints.test(edited, {"input": "q"})
        with pytest.raises(EvalcoreError, match="is sent nowhere else"):
            dashboard.endpoints.save("edited", edited)
    assert (len(service.seen), other_service.seen) == (1, [])


def test_a_case_that_holds_a_mark_is_not_given_the_secret(workspace, service):
    saved = workspace.endpoints.save(
        "bot", service.endpoint(body={"query": "{input}", "token": SECRET})
    )
    run_on(workspace, "bot", saved.endpoint.marks)
    assert service.seen[0].body == {"query": saved.endpoint.marks[0], "token": SECRET}


def test_a_restored_endpoint_asks_for_its_secret_and_reads_no_variable(
    workspace, service, tmp_path, monkeypatch
):
    monkeypatch.setenv("BOT_TOKEN", SECRET)
    workspace.endpoints.save(
        "bot", service.endpoint(headers={"Authorization": "Bearer ${BOT_TOKEN}"})
    )
    run = run_on(workspace, "bot", ["q"])
    workspace.backup(tmp_path / "backup.zip")
    Workspace(tmp_path / "elsewhere")
    restore(tmp_path / "backup.zip", tmp_path / "elsewhere")
    restored = Workspace(tmp_path / "elsewhere", local_files=False)
    assert "“Authorization”" in restored.endpoints.missing_secret(run.spec.model.endpoint)
    with pytest.raises(EvalcoreError, match="does not hold the secret"):
        restored.runs.plan_again([run.id])
    assert restored.endpoints.save("bot", service.endpoint(headers=BEARER)).version == 1
    assert restored.runs.plan_again([run.id]).specs


def keys_sent(workspace, service, *models):
    service.seen.clear()
    for model in models:
        run_on(workspace, model, ["q"])
    return [(asked.target, asked.headers["x-api-key"]) for asked in service.seen]


def test_a_saved_endpoint_has_versions_that_share_a_replaced_credential(workspace, service):
    save, first = workspace.endpoints.save, service.endpoint(headers={"X-Api-Key": "one"})
    saved = save("bot", first)
    assert save("Bot", first) == save("bot", saved.endpoint) == saved
    edited = saved.endpoint.replace(url=f"{service.root}/v2")
    with pytest.raises(NameTakenError, match="version 2"):
        save("bot", edited)
    save("bot", edited, replace=True)
    save("copy", edited)
    renewed = edited.replace(headers={"X-Api-Key": "two"})
    with pytest.raises(NameTakenError, match="secret would be replaced"):
        save("bot", renewed)
    assert save("bot", renewed, replace=True).version == 2
    assert keys_sent(workspace, service, "bot@1", "bot", "copy") == [
        ("/ask", "two"),
        ("/v2", "two"),
        ("/v2", "one"),
    ]
    assert workspace.models.restore("bot", 1).version == 3
    assert keys_sent(workspace, service, "bot") == [("/ask", "two")]


def test_deleting_a_saved_endpoint_deletes_its_secret(workspace, dashboard, service):
    dashboard.endpoints.save("bot", service.endpoint(headers=BEARER))
    dashboard.models.forget("bot")
    assert SECRET not in (workspace.home / "keys.json").read_text()


def test_a_test_request_shows_the_reply_and_what_each_path_finds(dashboard, service):
    endpoint = service.endpoint(answer="", body={"query": "{input}", "k": "{top_k:json}"})
    assert dashboard.endpoints.columns(endpoint) == ["input", "top_k"]
    response = dashboard.endpoints.test(endpoint, {"input": 'a "b"', "top_k": "3"})
    assert service.seen[0].body == {"query": 'a "b"', "k": 3}
    assert (response.status, response.data) == (200, {"reply": {"text": 'a "b"'}})
    assert "no path says" in dashboard.endpoints.read(endpoint, response).error
    reading = dashboard.endpoints.read(endpoint | {"answer": "reply.text", "cost": "usd"}, response)
    assert (reading.answer, reading.found) == ('a "b"', {"answer": 'a "b"', "cost": None})

    service.answer = lambda asked: web.json_response({"detail": "No such index"}, status=422)
    refused = dashboard.endpoints.read(endpoint, dashboard.endpoints.test(endpoint, {}))
    assert "rejected the request (HTTP 422)" in refused.error
    assert "No such index" in refused.error


@pytest.mark.parametrize("moved_by", ["the file", "a variable"])
def test_resuming_does_not_send_another_hosts_token_to_the_old_host(
    workspace, service, tmp_path, monkeypatch, moved_by
):
    monkeypatch.setenv("BOT_URL", service.root)
    monkeypatch.setenv("BOT_TOKEN", "for-staging")
    service.answer = lambda asked: web.Response(status=400)
    endpoint = service.endpoint(headers={"Authorization": "Bearer ${BOT_TOKEN}"})
    file = tmp_path / "bot.yaml"
    file.write_text(json.dumps(endpoint))
    model = f"endpoint:{file}" if moved_by == "the file" else endpoint | {"url": "${BOT_URL}/ask"}
    run = run_on(workspace, model, ["q"])
    file.write_text(json.dumps(endpoint | {"url": "http://127.0.0.1:9110/ask"}))
    monkeypatch.setenv("BOT_URL", "http://127.0.0.1:9110")
    monkeypatch.setenv("BOT_TOKEN", "for-production")
    workspace.jobs.execute(*workspace.runs.reopen([run.id], {}))
    assert [asked.headers["authorization"] for asked in service.seen] == ["Bearer for-staging"] * 2


def test_an_imported_run_is_never_called(workspace, service, tmp_path):
    run = run_on(workspace, service.endpoint(headers=BEARER), ["q"])
    report = evalcore.report(run.id, workspace=workspace).render("json")
    elsewhere = Workspace(tmp_path / "elsewhere", local_files=False)
    elsewhere.reports.import_report(Upload("report.json", report.encode()))
    (imported,) = elsewhere.runs.all()
    assert imported.spec.model.endpoint == run.spec.model.endpoint
    with pytest.raises(EvalcoreError, match="imported"):
        elsewhere.runs.plan_again([imported.id])
    with pytest.raises(EvalcoreError, match="does not hold the secret"):
        elsewhere.endpoints.save("bot", imported.spec.model.endpoint)


@pytest.mark.parametrize("given_as", ["a file", "a value"])
def test_a_variable_is_written_to_no_file_and_is_of_no_use_to_another_process(
    workspace, dashboard, service, tmp_path, monkeypatch, given_as
):
    monkeypatch.setenv("BOT_TOKEN", SECRET)
    monkeypatch.setenv("BOT_INDEX", "handbook")
    service.answer = lambda asked: web.Response(status=400)
    endpoint = service.endpoint(
        headers={"Authorization": "Bearer ${BOT_TOKEN}"},
        body={"query": "{input}", "index": "${BOT_INDEX}"},
    )
    file = tmp_path / "bot.yaml"
    file.write_text(json.dumps(endpoint))
    run = run_on(workspace, f"endpoint:{file}" if given_as == "a file" else endpoint, ["q"])

    held_values(workspace.home).clear()  # This is how any later process starts.
    with pytest.raises(EvalcoreError, match="came from a variable, and is not kept"):
        dashboard.runs.reopen([run.id], {})
    (job,) = workspace.runs.reopen([run.id], {})
    workspace.jobs.start(job)
    wait_for(lambda: not workspace.jobs.get(job.id).live)

    assert [asked.headers["authorization"] for asked in service.seen] == [f"Bearer {SECRET}"] * 2
    assert service.seen[1].body["index"] == "handbook"
    assert places_with(SECRET, workspace, tmp_path) == []
