"""A team's dashboard, behind a real OpenID Connect provider."""

import os

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.browser import click, new_page, settle
from tests.support.dashboard import fresh_dashboard, serving
from tests.support.tools import ROOT, TICKETS, free_port, need, wait_for

pytestmark = [pytest.mark.browser, pytest.mark.live]
TEAM = [f"user{n}@example.com" for n in range(5)]


@pytest.fixture
def team_url(browser, home):
    """The address of a dashboard that admits only the team, with runs 1 and 2 stored."""
    modules = need(
        os.environ.get("EVALCORE_NODE_MODULES"), "EVALCORE_NODE_MODULES lacks oidc-provider"
    )
    evalcore.run(TICKETS, scorers=["numeric"])
    port, provider_port = free_port(), free_port()
    callback = f"http://127.0.0.1:{port}/oauth2callback"
    metadata = f"http://127.0.0.1:{provider_port}/.well-known/openid-configuration"
    (home / "team.toml").write_text(
        f"""allowed_users = {TEAM}
        [auth]
        redirect_uri = "{callback}"
        cookie_secret = "{"s" * 40}"
        client_id = "evalcore"
        client_kwargs = {{ prompt = "login" }}
        client_secret = "secret"
        server_metadata_url = "{metadata}"
        """
    )
    provider = ["node", ROOT / "tests" / "support" / "oidc.cjs", str(provider_port), callback]
    with (
        serving(provider, metadata, env=os.environ | {"NODE_PATH": modules}),
        fresh_dashboard(port=port) as url,
    ):
        yield url


def sign_in(browser, url, email):
    """Open a new tab, see that it shows no data yet, and sign in."""
    page = new_page(browser, own_cookies=True)
    page.route(lambda address: "//127.0.0.1" not in address, lambda route: route.abort())
    page.goto(f"{url}/compare?a=1&b=2")
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert "output_a" not in page.content()
    page.get_by_role("button", name="Sign in").click()
    page.fill("input[name=login]", email)
    page.fill("input[name=password]", "any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    # Only the provider's pages name another host, and checking every request is slow.
    page.unroute_all()
    return page


def test_someone_who_is_not_on_the_list_signs_in_and_sees_no_data(browser, team_url):
    page = sign_in(browser, team_url, "stranger@example.com")
    page.goto(f"{team_url}/compare?a=1&b=2")
    expect(page.get_by_text("not on this workspace's list")).to_be_visible()
    assert "output_a" not in page.content()


def test_five_people_start_runs_and_vote_at_once(browser, team_url, workspace):
    pages = [sign_in(browser, team_url, email) for email in TEAM]
    for page in pages:
        page.goto(f"{team_url}/run")
    for page in pages:
        expect(page.get_by_role("button", name="Start the run")).to_be_visible()
        settle(page)
    for page in pages:
        page.get_by_role("button", name="Start the run").click()
    for page in pages:
        page.wait_for_url("**/compare*")
        page.goto(f"{team_url}/review?a=1&b=2&reviewer=someone-else")
    for done in range(3):
        for page in pages:
            expect(page.get_by_text(f"{done} of 200 reviewed")).to_be_visible()
            click(page, "Tie")
    for page in pages:
        expect(page.get_by_text("3 of 200 reviewed")).to_be_visible()

    trust = workspace.reviews.trust(workspace.runs.get("1"), workspace.runs.get("2"))
    votes = {agreement.raters[0]: agreement.n for agreement in trust.with_judge}
    assert votes == dict.fromkeys(TEAM, 3)
    wait_for(lambda: not any(run.live for run in workspace.runs.all()))
    assert sorted(run.totals.passed for run in workspace.runs.all()) == [164] * 6 + [169] * 6
