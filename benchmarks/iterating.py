"""The commands that a user repeats while improving a prompt or a judge: a sample, and tuning."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.answer_files import write_cases
from benchmarks.measuring import EVALCORE, measure
from benchmarks.throughput import model_server
from evalcore import Workspace

CASES = (1_000, 100_000)
LABELS = (200, 20_000)
IN_FLIGHT = "32"
ROUNDS = 3


def time_samples(folder: Path) -> None:
    """Time a sample of 100 cases beside the whole run, each on a dataset that is already stored."""
    for cases in CASES:
        home = folder / f"sample-{cases}"
        measure([*EVALCORE, "import", str(write_cases(folder / "large.csv", cases, 2))], home)
        run = [*EVALCORE, "run", "large", "--scorer", "numeric"]
        sample, whole = (measure(each, home).seconds for each in ([*run, "--limit", "100"], run))
        print(
            f"{cases:,} cases: all {whole:.2f} s, a sample of 100 {sample:.2f} s, "
            f"ratio {sample / whole:.2f}"
        )


def time_tuning(folder: Path, url: str) -> None:
    """Time a whole `evalcore tune` beside a bare loop that makes as many calls."""
    for labels in LABELS:
        data = folder / "graded.csv"
        rows = [f"Help with ticket {n},Done {n},{('fail', 'pass')[n % 2]}\n" for n in range(labels)]
        data.write_text("input,output,human\n" + "".join(rows))
        tune = [*EVALCORE, "tune", "1", "--judge", "compatible:judge", "--base-url", url]
        tune += ["--teacher", "compatible:teacher", "--concurrency", IN_FLIGHT, "--format", "json"]
        bare, ours = [], []
        for round_ in range(ROUNDS):
            home = folder / f"tune-{labels}-{round_}"
            measure([*EVALCORE, "run", str(data), "--scorer", "none"], home)
            ours.append(measure(tune, home).seconds)
            calls = Workspace(home).jobs.all()[0].total
            # The bare loop makes four calls for each of its cases.
            loop = [sys.executable, "-m", "benchmarks.bare_loop", url, str(calls // 4), IN_FLIGHT]
            bare.append(measure(loop, home).seconds)
        ratio = median(our / loops for our, loops in zip(ours, bare, strict=True))
        print(
            f"{labels:,} labels, {calls:,} calls: bare loop {median(bare):.2f} s, "
            f"Evalcore {median(ours):.2f} s, ratio {ratio:.2f}"
        )


def main() -> None:
    """Print the figures of docs/performance.md."""
    with model_server() as url, tempfile.TemporaryDirectory() as folder:
        time_samples(Path(folder))
        time_tuning(Path(folder), url)
