"""Who can reach the dashboard, however it is started."""

import asyncio
import http.client
import subprocess
import sys

import pytest

from evalcore.workspace.access import Access
from pages.common.auth import LocalOnly
from tests.support.dashboard import serving
from tests.support.tools import COMMAND, ROOT, free_port

STREAMLIT = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]


def status(port, host):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/", headers={"Host": host})
    return connection.getresponse().status


def listening_addresses(server):
    addresses = set()
    for process in (server, *server.children(recursive=True)):
        for connection in process.net_connections():
            if connection.status == "LISTEN":
                addresses.add(connection.laddr.ip)
    return addresses


@pytest.mark.parametrize(
    "command",
    [[*STREAMLIT, "--server.port"], [*COMMAND, "--no-browser", "--port"]],
    ids=["streamlit", "evalcore"],
)
def test_it_listens_on_loopback_and_answers_to_local_names_alone(command):
    port = free_port()
    with serving(
        [*command, str(port)], f"http://127.0.0.1:{port}/_stcore/health", cwd=ROOT
    ) as process:
        assert listening_addresses(process) == {"127.0.0.1"}
        assert (status(port, f"localhost:{port}"), status(port, "rebound.example")) == (200, 400)


@pytest.mark.parametrize(
    "command",
    [[*STREAMLIT, "--server.address=0.0.0.0"], [*COMMAND, "--host", "0.0.0.0"]],
    ids=["streamlit", "evalcore"],
)
def test_listening_further_is_refused_without_sign_in(command):
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, "Set up sign-in" in ended.stderr) == (2, True)


@pytest.mark.parametrize(
    ("kind", "refusal"), [("http", {"status": 403}), ("websocket", {"type": "websocket.close"})]
)
def test_under_another_server_a_visitor_from_elsewhere_is_refused(kind, refusal):
    """No socket is involved: the addresses are only labels on a request."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": kind, "server": ("192.0.2.1", 80), "client": ("192.0.2.2", 1)}
    asyncio.run(LocalOnly(None)(scope, None, send))
    assert sent[0].items() >= refusal.items()


def test_an_unverified_address_is_not_admitted():
    access = Access(allowed_users=("Ann@example.com",))
    assert access.admits({"email": "ann@example.com"}) is True
    assert access.admits({"email": "ann@example.com", "email_verified": False}) is False
    assert access.admits({}) is False
