"""Starting the dashboard, and driving it in Chromium."""

import contextlib
import re
import shutil
import subprocess
import tempfile
import urllib.request

import psutil
from playwright.sync_api import expect

from tests.support.tools import COMMAND, free_port, wait_for

expect.set_options(timeout=60_000)
CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def answers(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url, timeout=2):
        return True


@contextlib.contextmanager
def serving(command, url, **options):
    """Run a server until the block ends."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_for(lambda: answers(url) or process.poll() is not None)
            log.seek(0)
            assert process.poll() is None, log.read().decode()
            yield psutil.Process(process.pid)
        finally:
            process.kill()
            process.wait()


@contextlib.contextmanager
def dashboard(*flags, port=None, command=COMMAND, **options):
    """A freshly started dashboard's address."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    with serving(
        [*command, "--no-browser", "--port", str(port), *flags], f"{url}/_stcore/health", **options
    ):
        yield url


def settle(page):
    """Wait until the page's script has run and everything is drawn."""
    page.wait_for_timeout(250)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    expect(page.locator('[data-testid="stSkeleton"]')).to_have_count(0)
    assert "ran into a fault" not in page.inner_text("body")


def visit(page, url):
    page.goto(url)
    page.wait_for_selector("h1")
    settle(page)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settle(page)


def fill(page, label, text):
    field = page.get_by_label(label, exact=True).and_(page.locator("input, textarea")).first
    field.fill(text)
    field.blur()
    settle(page)


def choose(page, label, option):
    """Pick, or type, an option in a select box."""
    box = page.get_by_role(
        "combobox", name=re.compile(rf"^(Selected .*\. )?{re.escape(label)}")
    ).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    box.blur()
    settle(page)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return started.value.path()
