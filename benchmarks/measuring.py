"""Measuring the time and the peak memory of a whole process."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

EVALCORE = [sys.executable, "-m", "evalcore"]
_SAMPLE_SECONDS = 0.02


class Measured(NamedTuple):
    """The wall-clock time that a process took, and its peak resident memory as sampled."""

    seconds: float
    megabytes: float


def measure(command: list[str], home: Path) -> Measured:
    """Run a command on the workspace in `home`. Raises `RuntimeError` if the command fails."""
    started = time.perf_counter()
    process = psutil.Popen(
        command,
        env={**os.environ, "EVALCORE_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    peak_bytes = 0
    while process.poll() is None:
        with suppress(psutil.Error):  # The process may have ended since it was polled.
            peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(_SAMPLE_SECONDS)
    seconds = time.perf_counter() - started

    _, stderr = process.communicate()
    if process.returncode != 0:
        raise RuntimeError(f"{command} exited with {process.returncode}: {stderr.decode()}")
    return Measured(seconds=seconds, megabytes=peak_bytes / 1e6)


def require(met: bool, target: str) -> bool:
    """Print whether a target is met, and return `met`."""
    outcome = "met" if met else "MISSED"
    print(f"{outcome}: {target}")
    return met
