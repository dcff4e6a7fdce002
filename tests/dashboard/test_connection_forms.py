"""The Models page replaces, removes and forgets nothing without asking."""

import pytest

import evalcore
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.errors import NameTakenError
from evalcore.records.models import Connection
from evalcore.store import Store
from tests.support.server import error

COMPATIBLE = "Another server that speaks OpenAI's API"
ONE_CASE = [{"input": "q"}]
GATE = """title: Nightly
stages:
  - {name: one, dataset: cases, model: terse, scorers: [brevity], min_pass_rate: 0.5}
"""


def field(app, label):
    return [each for each in app.test.text_input if each.label == label][-1].value


def key_sent(server, model):
    evalcore.run(ONE_CASE, models=[model], scorers=["brevity"], no_cache=True)
    return server.seen[-1].headers.get("authorization")


def add(app, address, key):
    app.fill("Address", address)
    app.fill("API key", key)
    app.click("Save and test")


def test_a_second_connection_is_offered_a_name_of_its_own(app, server):
    app.open("models")
    app.choose("Provider", COMPATIBLE)
    add(app, server.url, "sk-first-key")
    assert (field(app, "Name"), field(app, "API key")) == ("my-server-2", "")
    add(app, server.url, "sk-second-key")
    assert key_sent(server, "my-server:m") == "Bearer sk-first-key"
    assert key_sent(server, "my-server-2:m") == "Bearer sk-second-key"


def test_a_taken_name_is_replaced_only_after_asking(app, server, workspace):
    workspace.models.connect("mine", "compatible", server.url, "sk-first-key")
    workspace.configure(judge="mine:large")
    app.open("models")
    app.choose("Provider", COMPATIBLE)
    app.fill("Name", "Mine")
    add(app, server.url, "sk-second-key")
    assert "Replacing it deletes its key. It is used by the default judge" in app.text
    assert key_sent(server, "mine:m") == "Bearer sk-first-key"
    app.click("Replace it")
    assert key_sent(server, "mine:m") == "Bearer sk-second-key"


def test_a_refused_form_keeps_what_was_typed_and_never_takes_the_vendors_address(
    app, server, workspace
):
    app.open("models")
    app.fill("Name", "my/gateway")
    add(app, server.url, "sk-gateway-key")
    assert "A connection's name is" in app.text
    assert (field(app, "Address"), field(app, "API key")) == (server.url, "sk-gateway-key")
    assert not app.test.get("form")[0].proto.form.clear_on_submit
    app.fill("Name", "gateway")
    add(app, " ", "sk-gateway-key")
    assert "Give the server's address" in app.text
    assert workspace.models.connections() == {}


def test_python_saves_the_same_thing_twice_and_refuses_a_different_one(server, workspace):
    models = workspace.models
    for _ in range(2):
        models.connect("lab", "compatible", server.url, "sk-first-key")
        models.save("terse", "lab:small", system="One word.")
    for address, limits in ((server.root + "/v2", {}), (server.url, {"requests_per_minute": 5})):
        with pytest.raises(NameTakenError, match="used by the saved model “terse”"):
            models.connect("lab", "compatible", address, **limits)
    with pytest.raises(NameTakenError, match="with other settings"):
        models.save("terse", "lab:small", system="Two words.")
    assert key_sent(server, "terse") == "Bearer sk-first-key"
    assert server.seen[-1].texts[0] == "One word."
    assert models.save("terse", "lab:large", replace=True) == models.saved()["terse"]


def test_a_saved_model_is_replaced_only_after_asking_and_edited_without(app, lab, workspace):
    workspace.models.save("terse", "lab:small", system="Old.")
    app.open("models", tab="saved")
    app.fill("Name for this model and prompt", "terse")
    app.choose("Model", "lab:large")
    app.click("Save model")
    assert workspace.models.saved()["terse"].system == "Old."
    app.click("Save as a new version")
    assert workspace.models.saved()["terse"].model == "lab:large"

    workspace.models.save("terse", "lab:small", top_p=0.5, replace=True)
    app.choose("Change a saved model", "terse")
    app.fill("System prompt", "New.")
    app.click("Save model")
    assert workspace.models.saved()["terse"].chosen() == {"system": "New.", "top_p": 0.5}


@pytest.fixture
def dependents(lab, server, workspace):
    """The saved model "terse" on "lab", with a default, a gate and a stopped job that use it."""
    workspace.models.save("terse", "lab:small")
    server.answer = lambda seen: error(401)
    evalcore.run(ONE_CASE, name="cases", models=["terse"], scorers=["brevity"])
    workspace.gates.save(GATE)
    workspace.configure(judge="terse", model="openai:gpt-6-luna")


def test_removing_a_connection_asks_and_names_what_depends_on_it(app, dependents, workspace):
    app.open("models")
    app.click("Remove")
    assert (
        "- the saved model “terse” - the default judge, “terse” - the gate “Nightly” "
        "- the unfinished job 1, “terse on cases”"
    ) in app.text
    app.click("Keep it")
    assert list(workspace.models.connections()) == ["lab"]
    app.click("Remove")
    app.click("Remove it")
    assert workspace.models.connections() == {}


def test_deleting_a_saved_model_asks_and_names_what_depends_on_it(app, dependents, workspace):
    app.open("models", tab="saved")
    app.choose("Change a saved model", "terse")
    app.click("Delete")
    assert "- the default judge - the gate “Nightly”" in app.text
    assert list(workspace.models.saved()) == ["terse"]
    app.click("Delete it")
    assert workspace.models.saved() == {}


def test_a_bad_variable_is_named_and_blocks_only_its_own_provider(app, server, cli, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "not an address")
    monkeypatch.setenv("GEMINI_API_KEY", "two words")
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url)
    assert cli("models", "compatible").code == 0
    assert "The variable OPENAI_BASE_URL is not valid" in cli("models", "openai").err
    assert "GEMINI_API_KEY holds a space" in cli("models", "gemini").err
    app.open("models")
    assert "OPENAI_BASE_URL is not valid" in app.text
    assert "GEMINI_API_KEY holds a space" in app.text
    assert field(app, "Address") == ""
    add(app, server.url, "sk-gateway-key")
    assert key_sent(server, "openai:m") == "Bearer sk-gateway-key"


@pytest.mark.parametrize("mark", ["\u2060", "\u200b", "\ufeff", "\u200e"])
def test_what_is_pasted_with_an_invisible_character_is_accepted(mark, server, workspace):
    address = server.url.replace(":", f":{mark}") + "\u00a0"
    workspace.models.connect(f"lab{mark}", "compatible", address, f"{mark}sk-first-key")
    assert workspace.models.save("terse", f"lab:{mark}small").model == "lab:small"
    assert key_sent(server, f"lab:{mark}large") == "Bearer sk-first-key"
    assert server.seen[0].model == "large"


def test_a_card_shows_the_address_with_no_invisible_character(app, lab, server):
    app.open("models")
    assert any(f"`{server.url}`" in element.value for element in app.test.markdown)


def test_it_works_is_said_only_when_the_key_was_checked(app, server, workspace):
    workspace.models.connect("mine", "compatible", server.url, "sk-first-key")
    app.open("models")
    app.click("Test")
    assert "The key is not checked" in app.text and "It works" not in app.text
    server.models = lambda request: (
        {"data": []} if "Authorization" in request.headers else error(401)
    )
    app.click("Test")
    assert "It works" in app.text
    server.models = lambda request: error(401)
    app.click("Test")
    assert "refused the API key" in app.text and "It works" not in app.text


def test_an_edit_that_was_abandoned_does_not_come_back(app, lab, server):
    app.open("models")
    app.click("Edit")
    app.fill("Address", "ftp://wrong")
    app.click("Save and test")
    assert field(app, "Address") == "ftp://wrong"
    app.click("Edit")
    assert field(app, "Address") == server.url


def test_ollamas_context_length_is_set_and_cleared(app, server, workspace):
    server.models = lambda request: {"models": []}
    app.open("models")
    app.choose("Provider", "Ollama")
    app.fill("Context length in tokens", 32768)
    add(app, server.root, "")
    assert workspace.models.connections()["ollama"].context_tokens == 32768
    app.click("Edit")
    app.fill("Context length in tokens", None)
    app.click("Save and test")
    assert workspace.models.connections()["ollama"].context_tokens is None


def test_a_connection_in_the_first_releases_spelling_is_the_same_connection(server, workspace):
    old = Connection(name="mine", kind="ollama", base_url=server.url)
    resolver = ModelResolver(Store(workspace.home))
    resolver.saved_connections.put("mine", old)
    resolver.keys.set(old, "sk-first-key")
    assert workspace.models.key_source(workspace.models.connect("mine", "ollama", server.root))
