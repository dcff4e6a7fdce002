"""The box that follows runs, beside the rest of a page."""

import re

import pytest
from playwright.sync_api import expect
from streamlit.testing.v1 import AppTest

import evalcore
from evalcore.records.options import RunOptions
from tests.support.browser import visit
from tests.support.tools import TICKETS, wait_for


def script():
    import streamlit as st

    from pages.parts.runs import resume

    if st.session_state.pop("seen running", False):
        resume.follow(["1"])
    if st.button("Start"):
        st.success("Started")


def test_a_run_that_ends_while_the_page_is_drawn_swallows_no_click():
    evalcore.run(TICKETS, scorers=["numeric"])
    app = AppTest.from_function(script, default_timeout=60).run()
    app.session_state["seen running"] = True
    app.button[0].click().run()
    assert [message.value for message in app.success] == ["Started"]


class Line:
    """The page's socket, which can hold back what the server sends."""

    def __init__(self, page):
        self.held = None
        page.route_web_socket("**/stream", self.connect)

    def connect(self, socket):
        self.socket = socket
        socket.connect_to_server().on_message(
            lambda message: socket.send(message) if self.held is None else self.held.append(message)
        )

    def release(self):
        held, self.held = self.held, None
        for message in held:
            self.socket.send(message)


@pytest.mark.browser
@pytest.mark.parametrize(("path", "button"), [("run", "Start the run"), ("", "Open the demo")])
def test_a_slow_browser_is_not_pulled_back_to_the_page_that_it_left(
    page, url, server, workspace, path, button
):
    server.delay = 3
    evalcore.run(TICKETS, scorers=["numeric"])
    dataset = workspace.runs.get("1").dataset
    slow = RunOptions(
        models=("compatible:m",), base_url=server.url, scorers=("numeric",), concurrency=1
    )
    others = workspace.runs.create(workspace.runs.plan(workspace.datasets.get(dataset.ref), slow))
    workspace.runs.start(others)
    line = Line(page)
    visit(page, f"{url}/{path}")
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    line.held = []
    page.get_by_role("button", name=button).click()
    page.wait_for_timeout(6000)
    workspace.runs.cancel(others[0].id)
    wait_for(lambda: not any(run.live for run in workspace.runs.all()))
    page.wait_for_timeout(3000)
    line.release()
    page.wait_for_timeout(3000)
    expect(page.locator("h1")).to_have_text("Compare")
    expect(page.get_by_text(re.compile(r"over \d+ cases")).first).to_be_visible()
    assert page.url.endswith("/compare?a=4&b=5")


@pytest.mark.browser
def test_a_start_in_a_dialog_leads_to_the_verdict(page, url):
    evalcore.run(TICKETS, scorers=["numeric"])
    visit(page, f"{url}/runs?run=1,2")
    page.get_by_role("button", name="Score again").click()
    page.get_by_role("dialog").get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_text(re.compile(r"over \d+ cases")).first).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("h1")).to_have_text("Compare")
    assert page.url.endswith("/compare?a=3&b=4")
