"""Against real programs: a model server, and Copilot's runtime. `.ci/run` sets both up."""

import json
import os

import pytest
from aiohttp import web

import evalcore
from tests.support.server import chat
from tests.support.tools import document, need

pytestmark = pytest.mark.live
MODEL = "compatible:HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def url():
    return need(os.environ.get("EVALCORE_LIVE_URL"), "EVALCORE_LIVE_URL names no model server")


def test_a_real_model_answers(url):
    rows = [
        {"input": f"What is the capital of {land}?", "expected": city}
        for land, city in (("France", "Paris"), ("Japan", "Tokyo"))
    ]
    report = evalcore.run(
        rows,
        models=[MODEL],
        base_url=url,
        scorers=["contains"],
        max_tokens=24,
        temperature=0,
        concurrency=1,
    )
    assert (report.runs[0].summary.passed, report.complete) == (2, True)
    assert 0 < report.usage.output_tokens <= 48 and report.usage.cost_usd == 0


def test_a_real_model_too_small_to_judge_leaves_the_case_unscored(url):
    result = evalcore.judge("What is 2 + 2?", "4", judge=MODEL, base_url=url, judge_max_tokens=16)
    assert (result.status, result.score) == ("unscored", None)
    assert result.scores["rubric"].judge_reply


def test_copilot_answers_with_its_tools_off(server, workspace, monkeypatch):
    need(os.environ.get("COPILOT_CLI_PATH"), "COPILOT_CLI_PATH names no Copilot runtime")
    settings = {
        "OFFLINE": "true",
        "SKIP_CLI_DOWNLOAD": "1",
        "GITHUB_TELEMETRY_DISABLED": "true",
        "MODEL": "m",
        "PROVIDER_BASE_URL": server.url,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"COPILOT_{name}", value)
    monkeypatch.setenv("GITHUB_TOKEN", "ghp_not-for-this-server")

    def answer(seen):
        body = chat("Paris") | {"id": "1", "model": "m"}
        if not seen.body.get("stream"):
            return body
        chunk = body | {
            "choices": [
                {"index": 0, "delta": body["choices"][0]["message"], "finish_reason": "stop"}
            ]
        }
        return web.Response(
            text=f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", content_type="text/event-stream"
        )

    server.answer = answer
    rows = [{"input": "Capital of France?", "expected": "Paris"}]
    report = evalcore.run(
        rows, models=["copilot:m"], system="Be brief.", scorers=["exact"], max_tokens=77
    )
    (result,) = document(report)["runs"][0]["results"]
    assert (result["status"], result["input_tokens"], result["output_tokens"]) == ("passed", 10, 5)
    (seen,) = server.seen
    assert not seen.body.get("tools") and "ghp_" not in json.dumps(seen.headers)
    assert seen.texts[0].strip() == "Be brief." and "Capital of France?" in seen.prompt
    assert 77 in (seen.body.get("max_tokens"), seen.body.get("max_completion_tokens"))
