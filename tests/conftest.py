"""Every test gets its own workspace, and no key or address from the developer's environment."""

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
from evalcore.providers.registry import environment_variables
from tests.support.browser import CHROMIUM, QUIET, dashboard
from tests.support.server import Server
from tests.support.tools import need

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in environment_variables():
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("evalcore.guard.connection_state.FIRST_BACKOFF", 0.005)
    return tmp_path / "home"


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def server():
    running = Server()
    yield running
    running.close()


@pytest.fixture
def reference():
    return Path(need(os.environ.get("EVALCORE_REFERENCE"), "EVALCORE_REFERENCE names no folder"))


@pytest.fixture
def browser():
    need(CHROMIUM, "there is no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(60_000)
    return page


@pytest.fixture
def url(browser):
    with dashboard() as address:
        yield address


class Ended(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} in JSON"))


@pytest.fixture
def cli(capfd, monkeypatch):
    """Run a command in this process."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["evalcore", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        sys.stdout.flush()
        return Ended(ended.value.code or 0, *capfd.readouterr())

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
