"""Setting up a process of the local pool. It imports little, so that it is soon deaf to Ctrl-C."""

import gc
import os
import signal
import threading
from contextlib import suppress
from multiprocessing.connection import Connection


def join_pool(lifeline: Connection) -> None:
    """Leave Ctrl-C to the job's process, and end with that process however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(100_000)  # A batch makes many objects, and no cycles.
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()


def _exit_when_closed(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(0)
