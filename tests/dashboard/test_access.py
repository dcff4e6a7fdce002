"""Who can reach the dashboard, however it is started."""

import asyncio
import http.client
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.workspace.access import Access
from pages.common.auth import LocalOnly
from tests.support.browser import click, dashboard, serving, settle
from tests.support.tools import COMMAND, ROOT, TICKETS, free_port, need, wait_for

STREAMLIT = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true"]


def status(port, host):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/", headers={"Host": host})
    return connection.getresponse().status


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
        family = [process, *process.children(recursive=True)]
        assert {
            c.laddr.ip for each in family for c in each.net_connections() if c.status == "LISTEN"
        } == {"127.0.0.1"}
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
    assert [
        access.admits(user)
        for user in (
            {"email": "ann@example.com"},
            {"email": "ann@example.com", "email_verified": False},
            {},
        )
    ] == [True, False, False]


@pytest.mark.browser
@pytest.mark.live
def test_a_team_signs_in_and_five_vote_and_start_runs_at_once(browser, home, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    modules = need(
        os.environ.get("EVALCORE_NODE_MODULES"), "EVALCORE_NODE_MODULES lacks oidc-provider"
    )
    people = [f"user{n}@example.com" for n in range(5)]
    port, provider = free_port(), free_port()
    metadata = f"http://127.0.0.1:{provider}/.well-known/openid-configuration"
    (home / "team.toml").write_text(
        f"""allowed_users = {people}
        [auth]
        redirect_uri = "http://127.0.0.1:{port}/oauth2callback"
        cookie_secret = "{"s" * 40}"
        client_id = "evalcore"
        client_kwargs = {{ prompt = "login" }}
        client_secret = "secret"
        server_metadata_url = "{metadata}"
        """
    )

    callback = f"http://127.0.0.1:{port}/oauth2callback"
    node = ["node", ROOT / "tests" / "support" / "oidc.cjs", str(provider), callback]

    def sign_in(email):
        page = browser.new_page()
        page.route(lambda address: "//127.0.0.1" not in address, lambda route: route.abort())
        page.set_default_timeout(90_000)
        page.goto(f"{url}/compare?a=1&b=2")
        expect(page.get_by_role("button", name="Sign in")).to_be_visible()
        assert "output_a" not in page.content()
        page.get_by_role("button", name="Sign in").click()
        page.fill("input[name=login]", email)
        page.fill("input[name=password]", "any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    with (
        serving(node, metadata, env=os.environ | {"NODE_PATH": modules}),
        dashboard(port=port) as url,
    ):
        stranger = sign_in("stranger@example.com")
        stranger.goto(f"{url}/compare?a=1&b=2")
        expect(stranger.get_by_text("not on this workspace's list")).to_be_visible()
        assert "output_a" not in stranger.content()
        stranger.close()
        pages = [sign_in(email) for email in people]
        for page in pages:
            page.goto(f"{url}/run")
        for page in pages:
            expect(page.get_by_role("button", name="Start the run")).to_be_visible()
            settle(page)
        for page in pages:
            page.get_by_role("button", name="Start the run").click()
        for page in pages:
            page.wait_for_url("**/compare*")
            page.goto(f"{url}/review?a=1&b=2&reviewer=someone-else")
        for done in range(3):
            for page in pages:
                expect(page.get_by_text(f"{done} of 200 reviewed")).to_be_visible()
                click(page, "Tie")
        for page in pages:
            expect(page.get_by_text("3 of 200 reviewed")).to_be_visible()
    found = workspace.reviews.trust(workspace.runs.get("1"), workspace.runs.get("2"))
    assert {a.raters[0]: a.n for a in found.with_judge} == dict.fromkeys(people, 3)
    wait_for(lambda: not any(run.live for run in workspace.runs.all()))
    assert sorted(run.totals.passed for run in workspace.runs.all()) == [164] * 6 + [169] * 6
