"""How many results a second one coordinator can take from a cluster, and how many workers that is.

The coordinator, the scheduler and the workers share this machine, so the wall clock would show
only its cores. The ceiling is therefore worked out from each side's processor time.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

import evalcore
from benchmarks.answer_files import write_cases
from benchmarks.throughput import free_port

_WORKERS = 2
_ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def slow_scorer(output: str, case: evalcore.Case) -> bool:
    """Take 10 ms of processor time, as a small local model might."""
    done_at = time.thread_time() + 0.01
    while time.thread_time() < done_at:
        pass
    return str(case.expected) in output


def echo(prompt: str) -> str:
    """Stand in for a local model that takes no time, so that only the sending is measured."""
    return prompt


@contextmanager
def _dask(folder: Path) -> Iterator[tuple[str, psutil.Process, list[psutil.Process]]]:
    """Run a scheduler and its workers, and give the address and the processes."""
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    worker = ["worker", address, "--nthreads", "1", "--no-nanny", "--local-directory", str(folder)]
    with ExitStack() as running:
        processes = []
        for arguments in (["scheduler", "--port", str(port)], *[worker] * _WORKERS):
            command = [sys.executable, "-m", "dask", *arguments, *_ON_LOOPBACK]
            process = running.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            running.callback(process.kill)
            processes.append(psutil.Process(process.pid))
        yield address, processes[0], processes[1:]


def _processor_seconds(processes: Sequence[psutil.Process]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def main() -> None:
    """Print, for each kind of work, the results a second of each part for a core of its own."""
    jobs: dict[str, tuple[int, dict[str, Any]]] = {
        "numeric": (100_000, {"scorers": ["numeric"]}),
        "answer": (50_000, {"scorers": ["answer"]}),
        "A function of 10 ms as the scorer": (2000, {"scorers": [slow_scorer]}),
        "A function as the model": (2000, {"models": [echo], "scorers": ["numeric"]}),
    }
    with tempfile.TemporaryDirectory() as name, _dask(Path(name)) as (address, scheduler, workers):
        workspace = evalcore.Workspace(Path(name, "workspace"))
        warm_up = write_cases(Path(name, "warm.csv"), 200)
        evalcore.run(warm_up, scorers=["answer"], cluster=address, workspace=workspace)
        parts = ([psutil.Process()], [scheduler], workers)
        for number, (job, (cases, options)) in enumerate(jobs.items()):
            file = write_cases(Path(name, f"cases{number}.csv"), cases)
            dataset = workspace.datasets.add(file)
            before = [_processor_seconds(part) for part in parts]
            report = evalcore.run(dataset, cluster=address, workspace=workspace, **options)
            results = sum(run.summary.cases for run in report.runs)
            coordinator, scheduling, worker = (
                results / (_processor_seconds(part) - seconds)
                for part, seconds in zip(parts, before, strict=True)
            )
            fed = min(coordinator, scheduling) / worker
            print(f"| {job} | {coordinator:,.0f} | {scheduling:,.0f} | {worker:,.0f} | {fed:.1f} |")
