"""A service that fails is named with its commonest error, and each of its failures is stored."""

import json

import pytest
from aiohttp import web

from tests.support.service import answers_of, run_on
from tests.support.tools import write_csv

CAUSE = "down gave no answer in 6 of 6 results. Its commonest error: down has nothing at this"


def run_command(cli, service, tmp_path, names):
    flags = []
    for name in names:
        path = tmp_path / f"{name}.yaml"
        path.write_text(json.dumps(service.endpoint(url=f"{service.root}/{name}")))
        flags += ["--model", f"endpoint:{path}"]
    cases = write_csv(tmp_path / "cases.csv", ["input", "expected"], [(n, n) for n in range(6)])
    return cli("run", cases, *flags, "--scorer", "numeric")


def fail_on(service, failing):
    """Have "down" fail on these inputs: 0 and 1 with one error, and others with a request's id."""

    def answer(asked):
        number = asked.body["query"]
        if asked.target != "/down" or int(number) not in failing:
            return {"reply": {"text": number}}
        if int(number) < 2:
            return web.Response(status=400, text="Too short.")
        return web.Response(status=404, text=f"No route (request req_8f3a91c{number}).")

    service.answer = answer


def test_no_verdict_names_the_model_that_failed_and_why(cli, app, service, tmp_path):
    fail_on(service, range(6))
    assert CAUSE in " ".join(run_command(cli, service, tmp_path, ["up", "down"]).out.split())
    assert CAUSE in " ".join(cli("compare", "1", "2").out.split())
    app.open("compare", a="1", b="2")
    assert f"no case has a score in both runs. {CAUSE}" in app.text


def test_a_verdict_with_many_errors_notes_their_cause(cli, app, service, tmp_path):
    fail_on(service, [4, 5])
    run_command(cli, service, tmp_path, ["up", "down"])
    app.open("compare", a="1", b="2")
    assert "down gave no answer in 2 of 6 results. Its commonest error" in app.text
    assert "up gave no answer" not in app.text


@pytest.mark.parametrize(("status", "calls"), [(400, 100), (401, 1)])
def test_the_failure_that_stops_a_run_is_stored_and_asked_again(
    cli, workspace, service, status, calls
):
    echo, service.answer = service.answer, lambda asked: web.Response(status=status)
    inputs = [f"q{number}" for number in range(100)]
    run = run_on(workspace, service.endpoint(), inputs, concurrency=1)
    assert (run.status, run.totals.errors, len(service.seen)) == ("stopped", calls, calls)
    assert len({answer.error for answer in answers_of(workspace, run)}) == 1

    service.answer = echo
    cli("resume", run.id)
    assert [answer.output for answer in answers_of(workspace, run)] == inputs
    assert len(service.seen) == calls + 100


def test_a_comparison_says_once_what_errors_leave_out(workspace, service, cli):
    rows = [{"input": f"q{number}", "expected": f"q{number}"} for number in range(40)]
    whole = run_on(workspace, service.endpoint(), rows, scorers=["exact"])
    replies = {row["input"]: {"reply": {"text": row["input"]}} for row in rows[:20]}
    service.answer = lambda asked: replies.get(asked.body["query"], {})
    half = run_on(workspace, service.endpoint(name="half"), rows, scorers=["exact"])
    report = " ".join(cli("compare", whole.id, half.id).out.split())
    assert report.count("20 errors") == report.count("has nothing at") == 1
    assert "Left out 20 cases" not in report
    assert "Counting the results with an error or no score, the gap could be larger." in report
