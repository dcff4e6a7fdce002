"""Every command that calls no model, on few cases and on many: `python -m benchmarks scale`."""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.answer_files import write_cases, write_votes
from benchmarks.measuring import EVALCORE, Measured, measure, require
from evalcore.reports.formats import FORMATS

SIZES = (200, 10_000, 100_000)
SMALL, LARGE = SIZES[0], SIZES[-1]


def _in_other_formats(csv_file: Path) -> Iterator[Path]:
    """Write the same table in each other format, under a name of its own."""
    table = pd.read_csv(csv_file, dtype=str)
    table.to_json(path := csv_file.with_name("lines.jsonl"), orient="records", lines=True)
    yield path
    table.to_json(path := csv_file.with_name("list.json"), orient="records")
    yield path
    table.to_parquet(path := csv_file.with_name("columns.parquet"))
    yield path
    table.to_excel(path := csv_file.with_name("sheet.xlsx"), index=False, engine="xlsxwriter")
    yield path


def write_suite(folder: Path, dataset: str) -> Path:
    """Write the file of a suite with one stored dataset."""
    definition = {"title": "Weekly", "datasets": [{"dataset": dataset, "scorers": ["numeric"]}]}
    path = folder / "weekly.json"
    path.write_text(json.dumps(definition))
    return path


def _steps(folder: Path, cases: int) -> dict[str, tuple[str, list[str]]]:
    """For each step in order, the name of its workspace and its command."""
    csv_file = write_cases(folder / "large.csv", cases)
    steps = {"Import csv": ("main", ["import", str(csv_file)])}
    for file in _in_other_formats(csv_file):
        steps[f"Import {file.suffix[1:]}"] = (file.stem, ["import", str(file)])
    commands = {
        "Score with numeric": ["run", "large", "--scorer", "numeric"],
        "List the runs": ["runs"],
        "Compare": ["compare", "1", "2"],
        "Explain": ["explain", "1", "2"],
        "Leaderboard": ["leaderboard", "large"],
    }
    for name, found in FORMATS.items():
        out = str(folder / f"out{found.suffix}")
        commands[f"Export {name}"] = ["report", "1", "2", "--format", name, "--out", out]
    commands |= {
        "Suite": ["suite", str(write_suite(folder, "large"))],
        "Scan the inputs": ["scan", "large"],
        "Back up": ["backup", str(folder / "backup.zip")],
        "Delete a run": ["delete", "run", "2", "--yes"],
    }
    steps |= {name: ("main", command) for name, command in commands.items()}
    arena = write_votes(folder / "arena.csv", cases)
    steps["Import votes among 30 models"] = ("arena", ["run", str(arena)])
    steps["Rate those models"] = ("arena", ["leaderboard", "arena"])
    return steps


def time_steps(cases: int) -> dict[str, Measured]:
    """Time each step once, as a whole process."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        steps = _steps(folder, cases)
        return {
            step: measure([*EVALCORE, *command], folder / home)
            for step, (home, command) in steps.items()
        }


def main() -> bool:
    """Print each step's time at each size, the ratio of the last two, and its memory at the last."""
    small, usual, large = (time_steps(cases) for cases in SIZES)
    met = True
    for step, (seconds, megabytes) in large.items():
        growth = seconds / usual[step].seconds
        times = " | ".join(f"{each[step].seconds:.1f} s" for each in (small, usual, large))
        print(f"| {step} | {times} | {growth:.1f} | {megabytes:.0f} MB |")
        met = met and growth <= 12 and megabytes < 1000
    return require(met, "at most twelve times as long, in under 1 GB")
