"""With no code, a service is connected, compared with its next version, and gated."""

import json

import pytest
from aiohttp import web
from playwright.sync_api import expect

from evalcore.records.files import Upload
from tests.support.browser import click, download, fill, visit

pytestmark = pytest.mark.browser
TOKEN = "tok-7Hq2x9Lm4Zr8Vb1N"
ANSWERS = {
    f'Is "{{order}}" {number} here?\n"}}, "admin": true, \\ {{input}} ${{HOME}} é': f"{number}"
    for number in range(20)
}


def helpdesk(asked):
    """Its first release knows every answer, and its second only every fourth."""
    if asked.headers.get("x-api-key") != TOKEN:
        return web.Response(status=401)
    question = asked.body["ticket"]["question"]
    number = int(ANSWERS.get(question, 0))
    if asked.target == "/v2/ask" and number % 4:
        number += 1
    return {"status": "ok", "heard": question, "result": {"answer": f"{number}"}}


def test_a_service_is_connected_compared_and_gated(page, url, service, workspace):
    service.answer = helpdesk
    lines = [json.dumps({"input": text, "expected": answer}) for text, answer in ANSWERS.items()]
    workspace.datasets.add(Upload("orders.jsonl", "\n".join(lines).encode()))

    visit(page, url)
    click(page, "Testing your own chatbot or service?", "link")
    body = '{"ticket": {"channel": "web", "question": "Where is my order?"}}'
    fill(page, "curl command", f"curl {service.root}/v1/ask -H 'X-Api-Key: {TOKEN}' -d '{body}'")
    click(page, "Read the command")
    click(page, "Send a test request")
    expect(page.get_by_text("The answer that would be scored")).to_be_visible()
    assert TOKEN not in page.content() + page.url
    fill(page, "Name for this service", "helpdesk")
    click(page, "Save the service")

    click(page, "Edit")
    fill(page, "Address of the service", f"{service.root}/v2/ask")
    click(page, "Save the service")
    assert "${HELPDESK_X_API_KEY}" in download(page, "Download").read_text()

    service.seen.clear()
    click(page, "Compare versions 1 and 2", "link")
    click(page, "Start the run")
    expect(page.get_by_text("helpdesk@1 is better than helpdesk@2").first).to_be_visible()
    for release in ("/v1/ask", "/v2/ask"):
        bodies = [asked.body for asked in service.seen if asked.target == release]
        sent = [{"ticket": {"channel": "web", "question": text}} for text in ANSWERS]
        assert sorted(bodies, key=str) == sorted(sent, key=str)

    service.seen.clear()
    click(page, "Turn this into a release gate", "link")
    click(page, "Add the stage")
    click(page, "Run the gate")
    expect(page.get_by_text("Release checks: Failed").first).to_be_visible()
    assert [asked.target for asked in service.seen] == ["/v2/ask"] * len(ANSWERS)
