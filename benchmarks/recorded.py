"""Scoring recorded answers beside a pandas script, and exporting them beside DuckDB's `COPY`."""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

import duckdb

from benchmarks.answer_files import write_cases
from benchmarks.measuring import EVALCORE, Measured, measure, require

ROUNDS = 3
RUN_TARGETS = {10_000: {"numeric": 1.5, "answer": 1.5}, 100_000: {"numeric": 1.0, "answer": 1.5}}
"""For each number of cases and each scorer, the most that a run may take over the script."""
EXPORT_TARGET = 5.0
_ANALYSTS_SCRIPT = r"""
import sys
import pandas as pd

table = pd.read_csv(sys.argv[1], dtype=str)
right = table["expected"].astype(float)
for column in table.filter(like="output_"):
    numbers = table[column].str.findall(r"-?\d[\d,]*\.?\d*")
    given = pd.to_numeric(numbers.str.get(-1).str.replace(",", ""), errors="coerce")
    table[f"{column} is right"] = given.eq(right)
table.to_parquet(sys.argv[2])
"""
_COPY_SCRIPT = """
import sys
import duckdb

duckdb.connect(sys.argv[1], read_only=True).execute("COPY results TO ?", [sys.argv[2]])
"""

Round = dict[str, tuple[Measured, Measured]]
"""For each job, its baseline and then Evalcore."""


def _time_runs(folder: Path, cases_file: Path) -> Round:
    """Time the script, and a run with each scorer from the file, each in a new workspace."""
    command = [sys.executable, "-c", _ANALYSTS_SCRIPT, str(cases_file), str(folder / "out.parquet")]
    script = measure(command, folder)
    times = {}
    for scorer, flags in (("numeric", ["--scorer", "numeric"]), ("answer", [])):
        shutil.rmtree(folder / scorer, ignore_errors=True)
        command = [*EVALCORE, "run", str(cases_file), *flags]
        times[scorer] = script, measure(command, folder / scorer, statuses=(0, 3))
    return times


def _export(folder: Path, ending: str) -> Measured:
    command = [*EVALCORE, "report", "1", "2", "--out", str(folder / f"ours.{ending}")]
    return measure(command, folder / "numeric")


def _time_exports(folder: Path) -> Round:
    """Time each report, and DuckDB writing the same results from one table that is ready."""
    database = folder / "baseline.duckdb"
    if not database.exists():
        _export(folder, "parquet")
        with duckdb.connect(database) as db:
            query = "CREATE TABLE results AS FROM read_parquet(?)"
            db.execute(query, [str(folder / "ours.parquet")])
    times = {}
    for ending in ("json", "csv"):
        copy = [sys.executable, "-c", _COPY_SCRIPT, str(database), str(folder / f"copy.{ending}")]
        times[ending] = measure(copy, folder), _export(folder, ending)
    return times


def main() -> bool:
    """Print a row for each job and size. A ratio is the median of the rounds' ratios."""
    met = []
    for cases, run_targets in RUN_TARGETS.items():
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            cases_file = write_cases(folder / "cases.csv", cases)
            print(f"{cases:,} cases, {cases_file.stat().st_size / 1e6:.0f} MB")
            rounds = [_time_runs(folder, cases_file) | _time_exports(folder) for _ in range(ROUNDS)]
        for job in rounds[0]:
            baselines, ours = zip(*(times[job] for times in rounds), strict=True)
            ratio = median(o.seconds / b.seconds for o, b in zip(ours, baselines, strict=True))
            megabytes = max(each.megabytes for each in ours)
            print(
                f"| {job} | {median(each.seconds for each in baselines):.1f} s | "
                f"{median(each.seconds for each in ours):.1f} s | {ratio:.2f} | {megabytes:.0f} MB |"
            )
            most = run_targets.get(job, EXPORT_TARGET)
            met.append(require(ratio <= most and megabytes < 1000, f"{most}×, in under 1 GB"))
    return all(met)
