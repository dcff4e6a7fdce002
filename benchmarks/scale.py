"""Ten times the cases, and the pages on a workspace of a million results."""

import csv
import random
import tempfile
from pathlib import Path

import evalcore
from benchmarks import page_times
from benchmarks.measuring import EVALCORE, Measured, measure, require
from evalcore.reports.formats import FORMATS

USUAL, LARGE = 10_000, 100_000
OTHER_RUNS, OTHER_CASES = 198, 3536


def write_cases(path: Path, cases: int, models: int) -> Path:
    """Outputs of about 1 kB, of which four in five end in the right number."""
    chance = random.Random(cases)
    words = [
        "".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 9))) for _ in range(5000)
    ]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["id", "category", "input", "expected", *(f"output_{m}" for m in range(models))]
        )
        for n in range(cases):
            question = " ".join(chance.choices(words, k=chance.randint(5, 30)))
            outputs = (
                f"{' '.join(chance.choices(words, k=155))} {n + (chance.random() < 0.2)}"
                for _ in range(models)
            )
            writer.writerow([f"c{n}", f"topic {n % 12}", question, n, *outputs])
    return path


def pipeline(folder: Path, cases: int) -> dict[str, Measured]:
    """Each step as a whole process, on a workspace of its own."""
    steps = {
        "import": ["import", str(write_cases(folder / "large.csv", cases, 2))],
        "score": ["run", "large", "--scorer", "numeric"],
        "compare": ["compare", "1", "2", "--format", "json"],
        "explain": ["explain", "1", "2", "--format", "json"],
        "default scorer": ["run", "large"],
    }
    for name, found in FORMATS.items():
        steps[name] = [
            "report",
            "1",
            "2",
            "--format",
            name,
            "--out",
            str(folder / f"out{found.suffix}"),
        ]
    steps["backup"] = ["backup", str(folder / f"backup-{cases}.zip")]
    steps["delete a run"] = ["delete", "run", "4", "--yes"]
    return {name: measure([*EVALCORE, *step], folder / str(cases)) for name, step in steps.items()}


def fill(folder: Path, home: Path) -> None:
    """Add runs until the workspace holds about 200, and a million results."""
    workspace = evalcore.Workspace(home)
    dataset = workspace.datasets.add(write_cases(folder / "nightly.csv", OTHER_CASES, 6))
    for _ in range(OTHER_RUNS // 6):
        evalcore.run(dataset, scorers=["numeric"], workspace=workspace)
    workspace.runs.pin("5")
    runs = workspace.runs.all()
    print(f"{len(runs)} runs, {sum(run.totals.results for run in runs):,} results")


def main() -> bool:
    """Print the tables of docs/performance.md."""
    page_times.chromium()  # Before the ten minutes that come first.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        usual, large = pipeline(folder, USUAL), pipeline(folder, LARGE)
        for step, (seconds, megabytes) in large.items():
            print(
                f"| {step} | {usual[step].seconds:.1f} s | {seconds:.1f} s | "
                f"{seconds / usual[step].seconds:.1f} | {megabytes:.0f} MB |"
            )
        linear = all(
            m.seconds <= 12 * usual[step].seconds and m.megabytes < 1000
            for step, m in large.items()
        )
        met = require(linear, "at most twelve times as long, in under 1 GB")
        fill(folder, folder / str(LARGE))
        return page_times.main(folder / str(LARGE)) and met
