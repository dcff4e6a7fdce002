"""`evalcore explain --judge`, and the same from Python."""

import pytest

import evalcore
from tests.support.server import error
from tests.support.themes import (
    EXAMPLE,
    MODEL,
    SLIP,
    at_random,
    failing_run,
    has,
    reader,
    reply_to,
    two_runs,
)

THEMES = {EXAMPLE: has("For example"), "is warm": at_random(1), SLIP: has("carry")}


@pytest.fixture
def judge(server):
    server.answer = reader(THEMES)
    return ("--judge", MODEL, "--base-url", server.url, "--price", "1,1")


def test_reasons_are_estimated_paid_for_once_and_then_stored(cli, workspace, server, judge):
    two_runs(workspace, 60)
    dry_run = cli("explain", 1, 2, *judge, "--dry-run", "--format", "json")
    assert dry_run.json["estimate"]["calls"] == 61
    assert not server.seen
    assert not workspace.jobs.all("reasons")

    asked = cli("explain", 1, 2, *judge, "--format", "json")
    assert asked.code == 0
    assert "61 calls, 0 of them from the cache. Cost: $" in asked.err
    assert [reason["name"] for reason in asked.json["reasons"]] == [EXAMPLE]
    assert EXAMPLE in asked.json["summary"][2]

    assert cli("explain", 1, 2, "--format", "json").json == asked.json
    assert "no call is needed" in cli("explain", 2, 1, *judge).err
    assert len(server.seen) == 61


def test_a_budget_that_runs_out_exits_3_and_the_same_command_goes_on(cli, workspace, server, judge):
    two_runs(workspace, 60)
    stopped = cli("explain", 1, 2, *judge, "--budget-tokens", 200, "--judge-max-tokens", 100)
    assert stopped.code == 3
    assert "run this command again" in stopped.err
    assert EXAMPLE not in stopped.out
    finished = cli("explain", 1, 2, *judge)
    assert (finished.code, len(server.seen)) == (0, 61)
    assert EXAMPLE in finished.out


def test_a_failed_proposal_exits_3_with_the_cause_and_the_rest(cli, workspace, server, judge):
    two_runs(workspace, 60)
    server.answer = lambda seen: error(400, "no such thing")
    ended = cli("explain", 1, 2, *judge, "--format", "json")
    assert (ended.code, ended.json["reasons"]) == (3, [])
    assert "failed to propose themes" in ended.err
    assert "no such thing" in ended.err


@pytest.mark.parametrize(
    "arguments",
    [(2, "--metric", "none such"), (2, "--judge-sample", 3), (1,), ("--rater", "Ann"), ()],
)
def test_bad_input_is_refused_before_any_call(cli, workspace, server, judge, arguments):
    two_runs(workspace, 60)
    assert cli("explain", 1, *arguments, *judge).code == 2
    assert not server.seen


def test_one_run_gets_its_kinds_of_failure(cli, workspace, judge):
    failing_run(workspace, 30, 30)
    assert "ask a model (--judge" in cli("explain", 1).out
    document = cli("explain", 1, *judge, "--format", "json").json
    assert document.keys() >= {"summary", "identified", "traits", "topics", "reasons"}
    assert [(kind["name"], kind["b"]) for kind in document["reasons"]] == [(SLIP, 0)]
    assert f"The answer {SLIP}" in cli("explain", 1).out
    assert f"The answer {SLIP}" in cli("report", 1, "--format", "markdown").out


def test_a_python_function_can_be_the_model_and_its_themes_stay_text(workspace, tmp_path):
    a, b = two_runs(workspace, 60)
    theme = "has <img src=x> and [a link](http://x)"

    def model(prompt):
        return reply_to(prompt, {theme: has("For example")})

    explanation = evalcore.explain(a.id, b.id, judge=model, judge_sample=25, workspace=workspace)
    assert [(reason.name, reason.pairs) for reason in explanation.reasons] == [(theme, 25)]
    for name in ("report.html", "report.md"):
        workspace.reports.of_runs([a.id, b.id]).save(tmp_path / name)
        text = (tmp_path / name).read_text()
        assert "&lt;img" in text
        assert "<img src=x" not in text
