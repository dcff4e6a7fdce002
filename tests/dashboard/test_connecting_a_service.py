"""The Models page connects a user's own service, from a curl command or by hand."""

import json
from urllib.parse import parse_qs

import pytest
from aiohttp import web

import evalcore
from evalcore.records.files import Upload
from pages.common import drafts
from tests.support.service import events

TOKEN = "tok-7Hq2x9Lm4Zr8Vb1N"
CASES = Upload("cases.csv", b'input,expected\none,1\n"""two""",2\n')
ANSWER = "Field that holds the answer"
QUESTION = "Which value is the question?"


@pytest.fixture
def bot(service, workspace):
    """A saved endpoint with a secret."""
    fields = service.endpoint(headers={"Authorization": f"Bearer {TOKEN}"})
    return workspace.endpoints.save("bot", fields)


def paste(app, command):
    app.open("models", tab="services")
    app.fill("curl command", command)
    app.click("Read the command")


def control(app, label):
    return app._control(label, "selectbox", "multiselect", "text_input", "text_area")


def sent_to_browser(app):
    """All that the page's elements, its address and its drafts hold."""
    elements = [str(node.proto) for node in app._in_view()]
    return f"{elements} {app.query} {list(drafts._by_token.values())}"


def save_as(app, name):
    app.fill("Name for this service", name)
    app.click("Save the service")


def test_a_pasted_command_becomes_a_saved_endpoint_without_showing_its_secret(
    app, service, workspace
):
    service.answer = lambda asked: {
        "message": asked.body["query"],
        "data": {"said": "In Paris.", "seen_key": asked.headers["authorization"], "text": "Paris"},
        "sources": [{"id": "d1", "text": "France."}, {"id": "d2", "text": "Europe."}],
        "usage": {"tokens_in": 3, "tokens_out": 2, "cost_usd": 0.01},
    }
    body = '{"style": "Say {less} please", "query": "Where is it?", "k": 3}'
    paste(app, f"curl {service.root}/ask -H 'Authorization: Bearer {TOKEN}' -d '{body}'")
    assert control(app, QUESTION).value == "query: “Where is it?”"
    app.click("Send a test request")
    assert service.seen[0].body == json.loads(body)
    assert service.seen[0].headers["authorization"] == f"Bearer {TOKEN}"
    assert "message (repeats what was sent): Where is it?" in control(app, ANSWER).options
    assert "The answer that would be scored\nParis" in app.text
    assert TOKEN not in sent_to_browser(app)

    save_as(app, "bot")
    assert workspace.endpoints.all()["bot"].endpoint.paths == {
        "answer": "data.text",
        "context": "sources[*].text",
        "retrieved": "sources[*].id",
        "input_tokens": "usage.tokens_in",
        "output_tokens": "usage.tokens_out",
        "cost": "usage.cost_usd",
    }
    evalcore.run([{"input": 'a "b" {c}\n', "expected": "Paris"}], models=["bot"], scorers=["exact"])
    assert service.seen[-1].body == json.loads(body) | {"query": 'a "b" {c}\n'}
    assert service.seen[-1].headers["authorization"] == f"Bearer {TOKEN}"


def test_an_echo_is_never_proposed_and_is_named_when_it_is_picked(app, service, workspace):
    paste(app, f"""curl {service.root}/ask -d '{{"query": "Where is it?"}}'""")
    app.click("Send a test request")
    assert "No field is plainly the answer. Pick it from the list." in app.lines
    save_as(app, "bot")
    assert not workspace.endpoints.all()
    control(app, ANSWER).set_value("reply.text")
    app.run()
    assert "This only repeats what was sent" in app.text
    app.click("Save the service")
    assert workspace.endpoints.all()["bot"].endpoint.answer == "reply.text"


def test_another_value_can_be_made_the_question(app, service):
    paste(app, f"curl '{service.root}/ask?q=a%20b%26c&topic=tax'")
    assert control(app, "Address of the service").value.endswith("?q={input}&topic=tax")
    app.choose(QUESTION, "topic in the address: “tax”")
    assert control(app, "Address of the service").value.endswith("?q=a%20b%26c&topic={input}")


@pytest.mark.parametrize(
    ("option", "label", "typed", "header"),
    [
        ('-H "Authorization: Bearer $BOT_KEY"', "BOT_KEY", f"Bearer {TOKEN}", f"Bearer {TOKEN}"),
        ("-H 'Authorization: Bearer {{key}}'", "key", TOKEN, f"Bearer {TOKEN}"),
        ("-H 'Authorization: Token <YOUR KEY>'", "YOUR_KEY", TOKEN, f"Token {TOKEN}"),
        ('-u "ann:$BOT_KEY"', "NAME_AND_PASSWORD", "ann:pw", "Basic YW5uOnB3"),
    ],
)
def test_a_variable_is_a_secret_to_paste(app, service, monkeypatch, option, label, typed, header):
    monkeypatch.setenv("BOT_KEY", "from the machine")
    paste(app, f"""curl {service.root}/ask {option} -d '{{"query": "Where?"}}'""")
    app.click("Send a test request")
    assert "Enter the secret for the header “Authorization” first." in app.lines
    assert not service.seen
    app.fill(f"Secret for the header “Authorization” ({label})", typed)
    app.click("Send a test request")
    assert service.seen[0].headers["authorization"] == header
    assert typed not in sent_to_browser(app)


def test_a_reload_keeps_the_form_and_asks_for_its_unsaved_secret(app, service, reloaded):
    app.open("models", tab="services")
    app.fill("Headers", f"X-Api-Key: {TOKEN}")
    assert TOKEN not in str(list(drafts._by_token.values()))
    app.fill("Address of the service", f"{service.root}/ask")
    app.fill("Body", '{"query": {input}}')
    app.fill("Test question", "Hi")
    assert TOKEN not in sent_to_browser(app)
    again = reloaded(app, "models")
    save_as(again, "bot")
    shown = [node.type for node in again._in_view() if node.type in ("error", "button")]
    assert shown[-3:] == ["error", "button", "button"]  # It is above Save and Discard.
    assert "Nothing was saved" in again.test.toast[0].value
    again.fill("Secret for the header “X-Api-Key”", "another")
    again.click("Send a test request")
    assert (service.seen[0].headers["x-api-key"], service.seen[0].body) == (
        "another",
        {"query": "Hi"},
    )


def test_a_saved_secret_does_not_follow_the_address_to_another_server(app, bot, service):
    app.open("models", tab="services", endpoint="bot")
    assert TOKEN not in sent_to_browser(app)
    app.fill("Address of the service", f"http://localhost:{service.port}/ask")
    app.fill("Test question", "Hi")
    app.click("Send a test request")
    assert "Enter the secret for the header “Authorization” first." in app.lines
    assert not service.seen


@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        (lambda: web.Response(text="Paris"), "would be scored\nParis"),
        (lambda: events({"delta": "Pa"}, {"delta": "ris"}, "data: [DONE]"), "be scored\nParis"),
        (lambda: web.json_response({"text": "No entry"}, status=401), "401"),
    ],
)
def test_a_form_is_sent_and_each_kind_of_reply_is_shown(app, service, workspace, reply, shown):
    service.answer = lambda _: reply()
    paste(app, f"curl {service.root}/ask -d 'q=a+b' -d n=1")
    app.click("Send a test request")
    assert parse_qs(service.seen[0].text) == {"q": ["a b"], "n": ["1"]}
    assert shown in app.text
    save_as(app, "bot")
    assert bool(workspace.endpoints.all()) == (shown != "401")


def test_a_case_of_a_dataset_can_be_sent(app, bot, service, workspace):
    dataset = workspace.datasets.add(CASES)
    app.open("models", tab="services", endpoint="bot")
    control(app, "Test it with").set_value(dataset.ref)
    app.run()
    app.fill("Case", 2)
    app.click("Send a test request")
    assert service.seen[0].body == {"query": '"two"'}


def test_editing_duplicating_and_removing(app, bot, service, workspace):
    app.open("models", tab="services")
    app.click("Edit")
    app.fill("Address of the service", f"{service.root}/v2")
    app.click("Save the service")
    assert workspace.endpoints.all()["bot"].version == 2
    app.click("Duplicate")
    save_as(app, "bot two")
    app.click("Remove")
    app.click("Delete it")
    (left,) = workspace.endpoints.all()
    evalcore.run([{"input": "a", "expected": "a"}], models=[left], scorers=["exact"])
    assert (service.seen[0].target, service.seen[0].headers["authorization"]) == (
        "/v2",
        f"Bearer {TOKEN}",
    )


def test_the_downloaded_file_has_no_secret_and_works_with_its_variable(
    app, bot, service, workspace, tmp_path, monkeypatch
):
    file = tmp_path / "bot.yaml"
    file.write_text(workspace.endpoints.to_yaml("bot"))
    assert TOKEN not in file.read_text()
    monkeypatch.setenv("BOT_AUTHORIZATION", "from the machine")
    evalcore.run([{"input": "a", "expected": "a"}], models=[f"endpoint:{file}"], scorers=["exact"])
    assert service.seen[0].headers["authorization"] == "Bearer from the machine"
    app.open("models", tab="services", new="yes")
    app.upload("Endpoint file", file)
    assert control(app, ANSWER).value == "reply.text"
    assert control(app, "Secret for the header “Authorization” (BOT_AUTHORIZATION)").value == ""


def test_an_endpoint_is_offered_to_answer_and_not_to_judge(app, bot, workspace):
    workspace.datasets.add(CASES)
    app.open("models", tab="defaults")
    assert control(app, "Default model").options == ["bot"]
    assert control(app, "Default judge").options == []
    app.open("run", model="bot")
    assert control(app, "Models").value == ["bot"]
    assert "Temperature" not in [field.label for field in app.test.number_input]
    assert "Start the run" in app.buttons


def test_an_endpoint_that_reports_its_tokens_can_be_priced_and_renamed(app, service, workspace):
    service.answer = lambda _: {"reply": {"text": "1"}, "tokens": 1000}
    workspace.endpoints.save("bot", service.endpoint(output_tokens="tokens"))
    app.open("models", tab="prices")
    app.choose("Model to price", "bot")
    app.fill("Dollars per million tokens in", 0.0)
    app.fill("Dollars per million tokens out", 5.0)
    app.click("Save price")
    app.open("models", tab="services")
    app.click("Rename")
    app.fill("New name", "helper")
    app.click("Rename")
    evalcore.run([{"input": "a", "expected": "1"}], models=["helper"], scorers=["exact"])
    assert workspace.models.spent_this_month().usd == pytest.approx(0.005)
    workspace.models.forget("helper")
    assert not workspace.settings.prices


def test_a_taken_name_is_asked_about(app, bot, service, workspace):
    app.open("models", tab="services", copy="bot")
    app.fill("Address of the service", f"{service.root}/v2")
    save_as(app, "bot")
    assert workspace.endpoints.all()["bot"].version == 1
    assert "This would become its version 2" in app.text
    assert "Save as a new version" in app.buttons
