"""A workspace of about 200 runs and a million results, on which the pages are timed."""

from pathlib import Path

import evalcore
from benchmarks.answer_files import write_cases

_LARGE_CASES = 100_000
_NIGHTS, _NIGHTLY_MODELS, _NIGHTLY_CASES = 32, 6, 3100


def fill(home: Path) -> None:
    """Make runs 1 and 2 of 100,000 cases, many smaller runs, and a suite of both datasets."""
    workspace = evalcore.Workspace(home)
    files = (
        write_cases(home / "large.csv", _LARGE_CASES),
        write_cases(home / "nightly.csv", _NIGHTLY_CASES, _NIGHTLY_MODELS),
    )
    large, nightly = (workspace.datasets.add(file) for file in files)
    for dataset in (large, *[nightly] * _NIGHTS):
        evalcore.run(dataset, scorers=["numeric"], workspace=workspace)
    workspace.runs.pin("3")
    entries = [{"dataset": name, "scorers": ["numeric"]} for name in ("large", "nightly")]
    evalcore.suite({"title": "Weekly", "datasets": entries}, workspace=workspace)
    runs = workspace.runs.all()
    print(f"{len(runs)} runs, {sum(run.totals.results for run in runs):,} results", flush=True)
