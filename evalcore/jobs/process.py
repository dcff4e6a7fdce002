"""Starting work in a process of its own, which outlives the dashboard."""

import os
import subprocess
import sys
import threading
from pathlib import Path


def start_worker(home: Path, kind: str, ids: list[str]) -> None:
    """Start `evalcore work KIND ID…`, detached from this terminal. It logs to `worker.log`."""
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) | getattr(
        subprocess, "CREATE_NO_WINDOW", 0
    )
    with (home / "worker.log").open("ab") as log:
        process = subprocess.Popen(
            # -P keeps the current folder off the path, where a stray file could shadow a module.
            [sys.executable, "-P", "-m", "evalcore", "work", kind, *ids],
            env={**os.environ, "EVALCORE_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=process.wait, daemon=True).start()
