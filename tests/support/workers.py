"""Datasets, functions and a real Dask cluster, for the tests of scoring in other processes."""

import os
import random
import subprocess
import sys

from tests.support.tools import PATIENCE, ROOT, document, free_port, write_csv

SLOW_SCORER = '''
import os
import time
from pathlib import Path


def slow(output, case):
    """Leaves a file for each process that it runs in, and waits while a file named "hold" exists."""
    folder = Path(FOLDER)
    (folder / f"{os.getpid()}.pid").touch()
    while case.position >= 150 and (folder / "hold").exists():
        (folder / f"{os.getpid()}.held").touch()
        time.sleep(0.02)
    time.sleep(0.004)
    return output.endswith(f" {case.expected}.")
'''


def slow_scorer(folder):
    """Write `SLOW_SCORER`, and return the name by which a command uses it."""
    (folder / "slow.py").write_text(SLOW_SCORER.replace("FOLDER", repr(str(folder))))
    return f"python:{folder / 'slow.py'}:slow"


def marked_pids(folder, ending):
    """The processes that `SLOW_SCORER` has run in, with "pid", or waits in, with "held"."""
    return {int(file.stem) for file in folder.glob(f"*.{ending}")}


def sums(folder, cases):
    """Two models' answers to sums: right, wrong, doubtful, missing and with thinking."""
    chance = random.Random(cases)

    def output(total):
        return chance.choice(
            [
                f"The answer is {total}.",
                f"So it comes to {total + 1}.",
                f"<think>Perhaps {total + 2}?</think>Naïvely, “it” is {total}.",
                f"It is either {total} or {total + 3}.",
                "Error code: 500 - the server failed",
            ]
        )

    rows = [
        (f"c{n}", f"What is {n} + 7?", n + 7, output(n + 7), output(n + 7)) for n in range(cases)
    ]
    return write_csv(folder / "sums.csv", ["id", "input", "expected", "output_a", "output_b"], rows)


def outcomes(report):
    """All that a report says of each result and each run's figures, apart from what is by chance."""
    runs = document(report)["runs"]
    for run in runs:
        for result in run["results"]:
            del result["trace_id"], result["latency_ms"]
    return [(run["status"], run["summary"]["pass_rate"], run["results"]) for run in runs]


class DaskCluster:
    """A scheduler and workers on loopback, each a process that Dask's own command starts."""

    def __init__(self, folder):
        self._folder = folder
        self._log = (folder / "dask.log").open("ab")
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.workers = []
        self.scheduler = self._start(
            "scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0"
        )

    def add_workers(self, count, *arguments):
        """Start workers, and wait until the scheduler knows them."""
        from distributed import Client

        options = ["--nthreads", "1", "--no-nanny", "--death-timeout", "30", *arguments]
        options += ["--dashboard-address", "127.0.0.1:0"]
        self.workers += [self._start("worker", self.address, *options) for _ in range(count)]
        with Client(self.address, timeout=PATIENCE, set_as_default=False) as client:
            living = sum(worker.poll() is None for worker in self.workers)
            client.wait_for_workers(living, timeout=PATIENCE)

    @property
    def pids(self):
        return {worker.pid for worker in self.workers}

    def _start(self, *arguments):
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "DASK_TEMPORARY_DIRECTORY": "."}
        environment["EVALCORE_HOME"] = str(self._folder / "never made")
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"],
            cwd=self._folder,
            env=environment,
            stdout=self._log,
            stderr=self._log,
        )

    def close(self):
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
        self._log.close()
        assert not (self._folder / "never made").exists(), "No worker may open a workspace."
