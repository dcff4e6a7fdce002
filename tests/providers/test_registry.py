"""Adding a provider takes one definition and one entry, and a missing one breaks only its calls."""

import subprocess
import sys

import pytest
from streamlit.testing.v1 import AppTest

import evalcore
from evalcore import EvalcoreError
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import Dialect, ModelPage
from evalcore.providers.registry import PROVIDERS
from evalcore.records.calls import Reply, Tokens
from evalcore.records.files import Upload
from tests.support.server import error
from tests.support.tools import document
from tests.support.variables import environment_variables

KEY = "acme-0123456789"
ROWS = [{"input": "paris", "expected": "PARIS"}, {"input": "rome", "expected": "ROME"}]


class AcmeDialect(Dialect):
    models_path = "/engines"

    def headers(self, key):
        return {"x-acme-token": key}

    def request(self, model, request):
        return f"/engines/{model.name}/ask", {"question": request.messages[-1]["content"]}

    def reply(self, body):
        return Reply(body["said"], tokens=Tokens(body["read"], body["wrote"]))

    def models(self, body):
        return ModelPage(body["engines"])


class Acme(HttpProviderDefinition):
    name = "acme"
    title = "Acme AI"
    url_variable = "ACME_URL"
    key_variables = ("ACME_TOKEN",)
    needs_key = True
    unsupported_settings = ("seed",)
    dialect = AcmeDialect


@pytest.fixture
def acme(server, monkeypatch):
    """The made-up provider in the registry, and its server."""
    monkeypatch.setitem(PROVIDERS, "acme", Acme())
    monkeypatch.setenv("ACME_URL", server.root)
    monkeypatch.setenv("ACME_TOKEN", KEY)
    server.answer = lambda seen: {"said": seen.body["question"].upper(), "read": 3, "wrote": 2}
    server.models = lambda request: {"engines": ["loud"]}
    return server


def connections_page():
    from pages.common.shell import workspace
    from pages.parts.models import connections

    for connection in workspace().models.connections().values():
        connections.connection_card(connection)
    connections.add_connection(expanded=True)


def test_a_provider_with_its_own_wire_format_needs_one_entry(acme):
    report = evalcore.run(ROWS, models=["acme:loud"], scorers=["exact"], price="10,0")
    assert report.runs[0].summary.passed == 2
    assert (report.usage.output_tokens, report.usage.cost_usd) == (4, pytest.approx(60e-6))
    requests = {(seen.path, seen.headers["x-acme-token"]) for seen in acme.seen}
    assert requests == {("/engines/loud/ask", KEY)}
    assert evalcore.list_models("acme") == ["loud"]
    assert {"ACME_URL", "ACME_TOKEN"} <= set(environment_variables())


def test_messages_follow_a_providers_definition(acme, monkeypatch):
    with pytest.raises(EvalcoreError, match="Acme AI takes no seed."):
        evalcore.run(ROWS, models=["acme:loud"], scorers=["exact"], seed=1)
    acme.answer = lambda seen: error(401)
    report = evalcore.run(ROWS, models=["acme:loud"], scorers=["exact"])
    assert "refused the API key in ACME_TOKEN" in report.runs[0].reason
    monkeypatch.delenv("ACME_TOKEN")
    with pytest.raises(EvalcoreError, match="no API key for acme .* or set ACME_TOKEN."):
        evalcore.run(ROWS, models=["acme:loud"], scorers=["exact"])


def test_the_models_page_offers_every_registered_provider(acme):
    page = AppTest.from_function(connections_page, default_timeout=60).run()
    assert not page.exception
    assert page.selectbox[0].options == [definition.title for definition in PROVIDERS.values()]
    assert "Acme AI" in page.selectbox[0].options


def test_a_connection_to_an_unknown_provider_is_refused(workspace):
    with pytest.raises(EvalcoreError, match="no provider “acme”. Its providers are “openai”"):
        workspace.models.connect("mine", "acme", "http://127.0.0.1/v1")


def test_a_run_of_an_unknown_provider_opens_and_only_calling_it_is_refused(
    acme, workspace, monkeypatch, tmp_path
):
    workspace.models.connect("mine", "acme")
    exported = evalcore.run(ROWS, models=["mine:loud"], scorers=["exact"]).to_bytes("json")
    monkeypatch.delitem(PROVIDERS, "acme")

    (stored,) = document(evalcore.report("1"))["runs"]
    assert stored["settings"]["model"]["connection"]["kind"] == "acme"
    other = evalcore.Workspace(tmp_path / "other")
    (imported,) = other.reports.import_report(Upload("report.json", exported))
    assert imported.spec.model.connection.kind == "acme"
    assert workspace.models.price("mine:loud") is None
    assert not AppTest.from_function(connections_page, default_timeout=60).run().exception

    with pytest.raises(EvalcoreError, match="no provider “acme”"):
        evalcore.run(ROWS, models=["mine:loud"], scorers=["exact"])
    with pytest.raises(EvalcoreError, match="no provider “acme”"):
        workspace.runs.plan_again(["1"])
    with pytest.raises(EvalcoreError, match="no provider “acme”"):
        evalcore.list_models("mine")
    workspace.models.disconnect("mine")
    assert workspace.models.connections() == {}


def test_the_registries_load_no_client_or_file_library():
    script = (
        "import sys, evalcore.providers.registry, evalcore.datasets.registry;"
        "print(sorted({'httpx', 'aiohttp', 'copilot', 'genai_prices', 'openpyxl', 'pyarrow'}"
        " & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
