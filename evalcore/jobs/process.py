"""Starting jobs in a process of their own, which outlives the page and the dashboard."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from evalcore.providers.endpoint.held_values import environment_for_worker
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.store.jobs import LOG_FILE


def start_process(home: Path, jobs: Sequence[Job]) -> None:
    """Start the hidden `work` command, detached from this terminal, with its output in the log."""
    creation_flags = 0
    if sys.platform == "win32":
        creation_flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    with (home / LOG_FILE).open("ab") as log:
        process = subprocess.Popen(
            # -P keeps the current folder off the path, where a stray file could shadow a module.
            [sys.executable, "-P", "-m", "evalcore", "work", *(job.id for job in jobs)],
            env={**os.environ, **environment_for_worker(home), "EVALCORE_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=creation_flags,
        )
    # Someone must wait for the process, or it would stay in the process table once it ends.
    threading.Thread(target=process.wait, daemon=True).start()


def become_background_process(jobs: Sequence[Job]) -> None:
    """In such a process, log each job's start and end, and let the pages have the processor first.

    A trial of the playground keeps its priority, because it is small and somebody is watching it.
    """
    logging.basicConfig(format="%(asctime)s [%(process)d] %(levelname)s %(message)s")
    logging.getLogger("evalcore").setLevel(logging.INFO)
    if hasattr(os, "nice") and any(job.kind != PLAYGROUND for job in jobs):
        os.nice(10)
