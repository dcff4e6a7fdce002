"""An endpoint's calls under the guard: failures, the cache, budgets and resuming."""

import json
import subprocess
import sys

import pytest
from aiohttp import web

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.analysis.model_differences import changed_parts
from evalcore.records.options import RunOptions
from tests.support.service import answers_of, run_on

INPUTS = [f"question {number}" for number in range(8)]


def asked(service):
    return sorted(each.body["query"] for each in service.seen)


def failing_for(question, status=500):
    def answer(request):
        if request.body["query"] == question:
            return web.Response(status=status, text="broken")
        return {"reply": {"text": "ok"}, "usd": 0.1}

    return answer


def write(path, endpoint):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(endpoint))
    return f"endpoint:{path}"


@pytest.mark.parametrize(("status", "attempts"), [(500, 5), (403, 1), (404, 1)])
def test_one_failing_case_stops_nothing_and_alone_is_asked_again(
    workspace, service, status, attempts
):
    service.answer = failing_for(INPUTS[0], status)
    run = run_on(workspace, service.endpoint(), INPUTS, concurrency=1)
    assert [answer.output for answer in answers_of(workspace, run)] == [None] + ["ok"] * 7
    assert asked(service).count(INPUTS[0]) == attempts
    service.answer, service.seen = failing_for(None), []
    evalcore.resume(run.id, workspace=workspace)
    assert asked(service) == [INPUTS[0]]


def test_a_limited_call_is_tried_again(workspace, service):
    replies = [web.Response(status=429, headers={"Retry-After": "0"}), {"reply": {"text": "ok"}}]
    service.answer = lambda request: replies.pop(0)
    assert answers_of(workspace, run_on(workspace, service.endpoint(), ["q"]))[0].output == "ok"


def test_a_silent_service_times_out(workspace, service):
    service.hold()
    run = run_on(workspace, service.endpoint(), ["q"], timeout=0.05)
    assert "no answer in 0.05 seconds" in answers_of(workspace, run)[0].error


@pytest.mark.parametrize(("paths", "cost"), [({}, None), ({"cost": "usd"}, 0.1)])
def test_it_is_never_served_from_the_cache_or_taken_to_be_free(workspace, service, paths, cost):
    service.answer = failing_for(None)
    for _ in range(2):
        run = run_on(workspace, service.endpoint(**paths), ["q"])
    (answer,) = answers_of(workspace, run)
    assert (len(service.seen), answer.cached, answer.cost_usd) == (2, False, cost)


def test_a_reported_cost_counts_against_the_budget(workspace, service):
    service.answer = failing_for(None)
    run = run_on(workspace, service.endpoint(cost="usd"), INPUTS, budget_usd=0.35)
    assert len(service.seen) == 3
    assert "Stopped at the budget of $0.35" in run.reason
    assert workspace.models.spent_this_month().usd == pytest.approx(0.3)
    report = evalcore.resume(run.id, budget_usd=1, workspace=workspace)
    assert asked(service) == INPUTS
    assert report.usage.cost_usd == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("paths", "price"),
    [({"cost": "usage.usd"}, None), ({"input_tokens": "no", "output_tokens": "such"}, "1,2")],
)
def test_a_path_that_finds_no_cost_stops_the_run_before_it_outspends_its_budget(
    workspace, service, paths, price
):
    service.answer = failing_for(None)
    run = run_on(workspace, service.endpoint(**paths), INPUTS, budget_usd=0.35, price=price)
    assert (len(service.seen), run.status) == (3, "stopped")
    assert "nothing at the path of their cost" in run.reason


def test_a_price_applies_to_reported_tokens(workspace, service):
    service.answer = lambda request: {"reply": {"text": "ok"}, "in": 1000, "out": 500}
    endpoint = service.endpoint(input_tokens="in", output_tokens="out")
    run = run_on(workspace, endpoint, ["q"], price="1,2")
    assert answers_of(workspace, run)[0].cost_usd == pytest.approx(0.002)


def test_resuming_takes_a_new_secret_and_nothing_else_from_an_edited_file(
    workspace, service, tmp_path
):
    def answer(request):
        if request.headers["x-api-key"] != "new-key-456" and len(service.seen) > 3:
            return web.Response(status=401)
        return {"reply": {"text": "ok"}}

    service.answer = answer
    file = tmp_path / "bot.yaml"
    model = write(file, service.endpoint(headers={"X-Api-Key": "old-key-123"}))
    run = run_on(workspace, model, INPUTS, concurrency=1)
    assert "refused the request's secret" in run.reason
    edited = service.endpoint(url=f"{service.root}/v2", headers={"X-Api-Key": "new-key-456"})
    write(file, edited)
    with pytest.warns(UserWarning, match="The file of “bot” has changed"):
        evalcore.resume(run.id, workspace=workspace)
    assert asked(service) == sorted([*INPUTS, INPUTS[3]])
    assert {each.target for each in service.seen} == {"/ask"}


def test_resuming_reads_a_variable_again(workspace, service, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "old-token-123")
    service.answer = failing_for("q", 401)
    run = run_on(
        workspace, service.endpoint(headers={"Authorization": "Bearer ${BOT_TOKEN}"}), ["q"]
    )
    monkeypatch.setenv("BOT_TOKEN", "new-token-456")
    evalcore.resume(run.id, workspace=workspace)
    assert service.seen[-1].headers["authorization"] == "Bearer new-token-456"


def test_the_dashboard_resumes_in_its_own_process_without_the_file(workspace, service, tmp_path):
    service.answer = failing_for(INPUTS[2], 400)
    file = tmp_path / "bot.yaml"
    endpoint = service.endpoint(headers={"Authorization": "Bearer given-token-123"})
    run = run_on(workspace, write(file, endpoint), INPUTS)
    file.unlink()
    service.answer, service.seen = failing_for(None), []
    dashboard = Workspace(workspace.home, local_files=False)
    (job,) = dashboard.runs.reopen([run.id], {})
    subprocess.run([sys.executable, "-m", "evalcore", "work", job.id], check=True)
    assert dashboard.runs.get(run.id).status == "completed"
    (only,) = service.seen
    assert only.headers["authorization"] == "Bearer given-token-123"


def test_two_files_have_their_own_labels_and_secrets(workspace, service, tmp_path):
    service.answer = lambda request: {"reply": {"text": request.headers["x-api-key"][-1]}}
    models = [
        write(
            tmp_path / version / "bot.yaml", service.endpoint(headers={"X-Api-Key": f"k-{version}"})
        )
        for version in ("v1", "v2")
    ]
    evalcore.run([{"input": "q"}], models=models, scorers=["none"], workspace=workspace)
    outputs = {
        run.spec.model.label: answers_of(workspace, run)[0].output for run in workspace.runs.all()
    }
    assert outputs == {"v1/bot": "1", "v2/bot": "2"}


@pytest.mark.parametrize(
    ("changes", "is_same"),
    [
        ({"headers": {"Authorization": "Bearer other-123456", "X-Variant": "a"}}, True),
        ({"headers": {"Authorization": "Bearer first-123456", "X-Variant": "b"}}, False),
        ({"body": {"query": "{input}", "top_k": 3}}, False),
        ({"answer": "reply"}, False),
    ],
)
def test_an_edit_makes_another_model_and_a_new_credential_does_not(
    workspace, service, tmp_path, changes, is_same
):
    first = service.endpoint(headers={"Authorization": "Bearer first-123456", "X-Variant": "a"})
    before = run_on(workspace, write(tmp_path / "bot.yaml", first), ["q"]).spec.model
    after = run_on(workspace, write(tmp_path / "bot.yaml", first | changes), ["q"]).spec.model
    assert before.is_served_like(after) == is_same
    assert changed_parts(before, after) == (() if is_same else ("endpoint",))


def test_the_first_request_is_shown_before_any_call(workspace, service):
    endpoint = service.endpoint(url=f"{service.root}/ask?token=abc123456789")
    workspace.datasets.add("examples/tickets.csv")
    (prompt,) = workspace.runs.plan("tickets", RunOptions(models=[endpoint])).first_prompts()
    shown = prompt.messages[0]["content"]
    assert shown.startswith(f"POST {service.root}/ask?token=secret~")
    assert '"query": "' in shown
    assert not service.seen


def test_it_is_refused_as_a_judge(workspace, service, tmp_path):
    workspace.endpoints.save("bot", service.endpoint())
    rows = [{"input": "q", "output": "a"}]
    for judge in ("bot", "bot@1", write(tmp_path / "bot.yaml", service.endpoint())):
        with pytest.raises(
            EvalcoreError, match="is an endpoint, which can answer cases but cannot"
        ):
            evalcore.run(rows, judge=judge, workspace=workspace)
    assert not service.seen


def test_a_connection_that_is_called_endpoint_still_works(workspace, server):
    workspace.models.connect("endpoint", "compatible", server.url)
    assert answers_of(workspace, run_on(workspace, "endpoint:small", ["hi"]))[0].output == "hi"
    with pytest.raises(EvalcoreError, match="no connection"):
        workspace.models.connect("bot", "endpoint", server.url)
