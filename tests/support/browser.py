"""Driving the dashboard in Chromium.

Each action returns once the page has been drawn again, so that the next one does not land on a
widget that is about to be replaced. For the result of a job, use Playwright's `expect`, which waits.
"""

import re
import shutil
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support.tools import PATIENCE, wait_for

expect.set_options(timeout=PATIENCE * 1000)

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-gpu",  # Emulating a graphics card costs more than drawing without one.
]
_WINDOW = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"}
_BROWSER_IS_IDLE = """() => new Promise(resolve =>
    requestAnimationFrame(() => requestIdleCallback(resolve)))"""
_PAGE_IS_DRAWN = """() =>
    document.querySelector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stSkeleton"]')"""


def find_chromium():
    """The path of a Chromium on PATH, or None."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    return None


def launch(playwright, profile):
    """Start Chromium with a profile folder, in which it keeps the dashboard's scripts compiled."""
    return playwright.chromium.launch_persistent_context(
        profile, executable_path=find_chromium(), args=_FLAGS, **_WINDOW
    )


class _ScriptRuns:
    """A listener on a page's socket that knows whether a run of the script is still to finish.

    The page itself cannot tell: it says "not running" until the server has begun.
    """

    def __init__(self, page):
        self.pending = False
        page.on("websocket", self._listen)

    def _listen(self, socket):
        socket.on("framesent", self._on_sent)
        socket.on("framereceived", self._on_received)

    def _on_sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self.pending = True

    def _on_received(self, frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("script_finished"):
            self.pending = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


_script_runs = WeakKeyDictionary()


def new_page(browser, *, own_cookies=False):
    """A tab with a session of its own, which the functions below can drive.

    With `own_cookies` it stands for another person, and is slower to load.
    """
    page = browser.browser.new_page(**_WINDOW) if own_cookies else browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    _script_runs[page] = _ScriptRuns(page)
    return page


def wait_in_browser(page, condition):
    """Wait for a condition. Unlike `wait_for`, this lets Playwright deliver its events meanwhile."""

    def is_met():
        page.evaluate(_BROWSER_IS_IDLE)
        return condition()

    wait_for(is_met, interval=0.05)


def settle(page):
    """Wait until the script has run for all that was done, and the page is drawn without a fault."""
    wait_in_browser(page, lambda: not _script_runs[page].pending)
    page.evaluate(_BROWSER_IS_IDLE)
    page.wait_for_function(_PAGE_IS_DRAWN)
    assert "ran into a fault" not in page.inner_text("body")


def visit(page, url):
    """Open a page by a direct link."""
    page.goto(url)
    page.wait_for_function("() => document.querySelector('h1')")
    settle(page)


def click(page, name, role="button"):
    """Click the first button, or element of another role, whose name holds `name`."""
    page.get_by_role(role, name=name).first.click()
    settle(page)


def click_point(page, point):
    """Click a point of a chart. A layer above the chart takes the click, so this goes by position."""
    box = point.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=100)


def fill(page, label, text):
    """Type in a field, and leave it."""
    field = page.get_by_label(label, exact=True).and_(page.locator("input, textarea")).first
    field.fill(text)
    field.blur()
    settle(page)


def choose(page, label, option):
    """Pick, or type, an option in a select box."""
    name = re.compile(rf"^(Selected .*\. )?{re.escape(label)}")
    box = page.get_by_role("combobox", name=name).first
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    box.blur()
    settle(page)


def upload(page, label, *paths):
    """Give files to the uploader whose label holds `label`, all at once."""
    uploader = page.get_by_test_id("stFileUploader").filter(has_text=label)
    with page.expect_response(re.compile("/upload_file/")):
        uploader.locator("input").set_input_files(paths)
    for path in paths:
        # A long name is shortened in the page, and its title holds all of it.
        expect(uploader.get_by_title(path.name).first).to_be_visible()
    settle(page)


def download(page, name):
    """Click a download button, and return the file's path."""
    with page.expect_download() as started:
        page.get_by_role("button", name=name).first.click()
    return started.value.path()


def record_requests(page):
    """A list that is given the address of every request that the page makes from here on."""
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    return addresses
