"""Timing a whole process, with its peak memory."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

EVALCORE = [sys.executable, "-m", "evalcore"]


class Measured(NamedTuple):
    """Wall-clock time, and the most resident memory seen."""

    seconds: float
    megabytes: float


def measure(command: list[str], home: Path, expect: int = 0) -> Measured:
    """Run a command on a workspace. It must exit with `expect`."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command,
        env={**os.environ, "EVALCORE_HOME": str(home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    seconds, (_, said) = time.perf_counter() - started, process.communicate()
    if process.returncode != expect:
        raise RuntimeError(f"{command} exited with {process.returncode}: {said.decode()}")
    return Measured(seconds, peak / 1e6)


def require(met: bool, target: str) -> bool:
    """Say whether a target is met."""
    print(f"{'met' if met else 'MISSED'}: {target}")
    return met
