"""Starting the dashboard's server, for one test or for many."""

import contextlib
import os
import subprocess
import tempfile
import urllib.request

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.support.tools import COMMAND, PATIENCE, free_port, wait_for
from tests.support.variables import environment_variables


def responds(url):
    """Whether a server answers at this address."""
    try:
        with urllib.request.urlopen(url, timeout=PATIENCE):
            return True
    except OSError:
        return False


@contextlib.contextmanager
def serving(command, url, **options):
    """Run a server until the block ends. The block starts once `url` answers."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, **options)
        try:
            wait_for(lambda: responds(url) or process.poll() is not None)
            log.seek(0)
            assert process.poll() is None, log.read().decode()
            yield psutil.Process(process.pid)
        finally:
            process.kill()
            process.wait()


@contextlib.contextmanager
def fresh_dashboard(*, port=None, command=COMMAND, **options):
    """Start a dashboard, and give its address. The options are those of `subprocess.Popen`."""
    port = port or free_port()
    url = f"http://127.0.0.1:{port}"
    command = [*command, "--no-browser", "--port", str(port)]
    with serving(command, f"{url}/_stcore/health", **options):
        yield url


class SharedDashboard:
    """A dashboard that serves one test's workspace after another.

    Its `EVALCORE_HOME` is a symbolic link. Its environment and its sign-in rules are fixed when it
    starts, so a test that changes those needs `fresh_dashboard`.
    """

    def __init__(self, url, link):
        self.url = url
        self._link = link

    @classmethod
    @contextlib.contextmanager
    def start(cls, folder):
        """Run the dashboard until the block ends, with its link in `folder`."""
        link = folder / "home"
        (folder / "unused").mkdir()
        link.symlink_to(folder / "unused", target_is_directory=True)
        environment = {**os.environ, "EVALCORE_HOME": str(link)}
        for name in environment_variables():
            environment.pop(name, None)
        with fresh_dashboard(env=environment) as url:
            yield cls(url, link)

    def switch_to(self, home):
        """Serve this workspace, and forget all that was cached of the last one."""
        home.mkdir(exist_ok=True)
        new_link = self._link.with_name("next home")
        new_link.symlink_to(home, target_is_directory=True)
        new_link.replace(self._link)
        self._clear_caches()

    def _clear_caches(self):
        """Send what Streamlit's own "Clear cache" menu item sends.

        It gets no reply. But messages are handled in order, so the reply to a heartbeat that
        follows it shows that it is done.
        """
        address = f"{self.url.replace('http', 'ws', 1)}/_stcore/stream"
        with connect(address, proxy=None, open_timeout=PATIENCE) as socket:
            socket.send(BackMsg(clear_cache=True).SerializeToString())
            socket.send(BackMsg(app_heartbeat=True).SerializeToString())
            while not ForwardMsg.FromString(socket.recv(PATIENCE)).heartbeat_ack:
                pass
