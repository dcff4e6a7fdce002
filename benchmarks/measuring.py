"""Measuring the time and the peak memory of a whole command, with the processes that it starts."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

EVALCORE = [sys.executable, "-m", "evalcore"]
_SAMPLE_SECONDS = 0.05
_SAMPLES_BETWEEN_SEARCHES = 10
"""Looking for new child processes is slow enough to disturb what is measured."""


class Measured(NamedTuple):
    """The wall-clock time of a command, and the sampled peak of its processes' resident memory."""

    seconds: float
    megabytes: float


def measure(command: list[str], home: Path, statuses: Collection[int] = (0,)) -> Measured:
    """Run a command on the workspace in `home`. Any other exit status raises `RuntimeError`."""
    environment = {**os.environ, "EVALCORE_HOME": str(home)}
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        sampler = threading.Thread(target=_sample_memory, args=(process.pid, samples, ended))
        sampler.start()
        status = process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        sampler.join()
        if status not in statuses:
            errors.seek(0)
            raise RuntimeError(f"{command} exited with {status}: {errors.read().decode()}")
    return Measured(seconds=seconds, megabytes=max(samples) / 1e6)


def _sample_memory(process_id: int, samples: list[int], ended: threading.Event) -> None:
    """Add the bytes that a process and its children hold together to `samples`, until it ends."""
    family: list[psutil.Process] = []
    while not ended.wait(_SAMPLE_SECONDS):
        with suppress(psutil.Error):  # Any of them may have just ended.
            if len(samples) % _SAMPLES_BETWEEN_SEARCHES == 1:
                process = psutil.Process(process_id)
                family = [process, *process.children(recursive=True)]
        total = 0
        for member in family:
            with suppress(psutil.Error):
                total += member.memory_info().rss
        samples.append(total)


def require(met: bool, target: str) -> bool:
    """Print whether a target is met, and return `met`."""
    outcome = "met" if met else "MISSED"
    print(f"{outcome}: {target}", flush=True)
    return met
