"""Every test gets its own workspace, and no key or address from the developer's environment."""

import asyncio
import gc
import json
import os
import signal
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

from evalcore import Workspace
from evalcore.cli import main
from evalcore.executors import local
from tests.support.app import App
from tests.support.browser import find_chromium, launch, new_page
from tests.support.dashboard import SharedDashboard
from tests.support.server import Server
from tests.support.service import Service
from tests.support.tools import need, wait_for
from tests.support.variables import environment_variables

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    """Mark every test that reads the public data, so that `-m "not reference"` leaves all out."""
    if "reference" in getattr(item, "fixturenames", ()):
        item.add_marker("reference")


def pytest_collection_finish():
    """Spare the garbage collector from going through all that was imported, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The folder of this test's workspace, which starts empty."""
    for name in environment_variables():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("evalcore.guard.connection_state.FIRST_BACKOFF", 0.005)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Put `__main__` back after a test. AppTest replaces it, which breaks spawned processes."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def server():
    """A scripted model provider on loopback."""
    running = Server()
    yield running
    running.close()


@pytest.fixture
def service():
    """A scripted HTTP service on loopback, to be called as an endpoint."""
    running = Service()
    yield running
    running.close()


@pytest.fixture
def reference():
    """The folder of public data with known right answers."""
    folder = os.environ.get("EVALCORE_REFERENCE", "")
    need(
        folder and Path(folder).is_dir(), "EVALCORE_REFERENCE names no folder: see CONTRIBUTING.md"
    )
    return Path(folder)


@pytest.fixture
def app(tmp_path_factory, monkeypatch):
    """The dashboard on this test's workspace, without a browser. See `tests.support.app`."""
    return App(tmp_path_factory.mktemp("app"), monkeypatch)


@pytest.fixture(scope="session")
def shared_chromium(tmp_path_factory):
    """One Chromium for all of a worker's tests, and the event loop that Playwright drives it on.

    Playwright leaves its loop marked as running in this thread, where `asyncio.run` would then
    refuse to start. So the loop is marked only while a test uses the browser.
    """
    need(find_chromium(), "there is no Chromium on PATH")
    with sync_playwright() as playwright:
        chromium = launch(playwright, tmp_path_factory.mktemp("chromium"))
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield chromium, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def browser(shared_chromium):
    """Chromium, with no cookies and no tab of the dashboard. Open one with `new_page`."""
    chromium, loop = shared_chromium
    asyncio._set_running_loop(loop)
    try:
        yield chromium
        for tab in chromium.pages[1:]:  # Chromium ends when its first tab is closed.
            tab.close()
        for context in chromium.browser.contexts:
            if context is not chromium:
                context.close()
        chromium.clear_cookies()
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture
def page(browser):
    """A new tab."""
    return new_page(browser)


@pytest.fixture(scope="session")
def shared_dashboard(shared_chromium, tmp_path_factory):
    """One dashboard for all of a worker's tests. It is not started if there is no Chromium."""
    with SharedDashboard.start(tmp_path_factory.mktemp("dashboard")) as dashboard:
        yield dashboard


@pytest.fixture
def url(shared_dashboard, home):
    """The address of a dashboard on this test's workspace."""
    shared_dashboard.switch_to(home)
    return shared_dashboard.url


class Ended(NamedTuple):
    """The exit code of a command, and what it printed."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run a command in this process."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.getsignal(number) for number in numbers}

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evalcore", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        return Ended(ended.value.code or 0, *capfd.readouterr())

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(local, "usable_cores", lambda: 2)


@pytest.fixture
def pooled_batches(monkeypatch, two_cores):
    """Make any job start a pool and wait for it. The list gets an item for each batch sent there."""
    monkeypatch.setattr(local, "_SECONDS_FOR_A_PROCESS", 1e-9)
    expect, unpacked, replies = local.LocalCores.expect, local.unpacked, []

    def expect_and_wait(self, function, seconds):
        expect(self, function, seconds)
        wait_for(lambda: self.workers or not self._pool)

    monkeypatch.setattr(local.LocalCores, "expect", expect_and_wait)
    monkeypatch.setattr(local, "unpacked", lambda reply: replies.append(1) or unpacked(reply))
    return replies
