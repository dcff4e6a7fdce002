"""The same work through Python, in a process that has made its imports already."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import evalcore
from benchmarks.answer_files import write_cases
from benchmarks.scale import LARGE, SMALL, write_suite


def _time_calls(cases: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        workspace = evalcore.Workspace(folder / "workspace")
        file = write_cases(folder / "large.csv", cases)
        report = partial(evalcore.report, "1", "2", workspace=workspace)
        calls: dict[str, Callable[[], object]] = {
            "datasets.add": partial(workspace.datasets.add, file),
            "run": partial(evalcore.run, "large", scorers=["numeric"], workspace=workspace),
            "compare": partial(evalcore.compare, "1", "2", workspace=workspace),
            "explain": partial(evalcore.explain, "1", "2", workspace=workspace),
            "leaderboard": partial(evalcore.leaderboard, "large", workspace=workspace),
            "to_dataframe": lambda: report().to_dataframe(),
            "save, as JSON": lambda: report().save(folder / "out.json"),
            "suite": partial(evalcore.suite, write_suite(folder, "large"), workspace=workspace),
            "scan": partial(evalcore.scan, "large", workspace=workspace),
            "runs.delete": partial(workspace.runs.delete, "2"),
        }
        seconds = {}
        for call_name, call in calls.items():
            started = time.perf_counter()
            call()
            seconds[call_name] = time.perf_counter() - started
        return seconds


def main() -> None:
    """Print each call's time on few cases and on many."""
    _time_calls(SMALL)  # This loads the libraries, as the first cell of a notebook does.
    small, large = _time_calls(SMALL), _time_calls(LARGE)
    for name, seconds in large.items():
        print(f"| {name} | {small[name]:.2f} s | {seconds:.1f} s |")
