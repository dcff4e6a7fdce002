"""A whole `evalcore compare --judge` beside a bare httpx loop that makes as many calls."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import EVALCORE, measure
from benchmarks.throughput import model_server

JOBS = ((1000, 32), (4000, 256))
"""Pairs of answers, and calls in flight."""
ROUNDS = 3


def main() -> None:
    """Each round has a fresh workspace with the answers stored, a priced judge and the cache on."""
    with model_server() as url, tempfile.TemporaryDirectory() as folder:
        for pairs, in_flight in JOBS:
            data = Path(folder, "answers.csv")
            rows = [f"Help with ticket {n},Done {n},I gladly did {n}\n" for n in range(pairs)]
            data.write_text("input,output_a,output_b\n" + "".join(rows))
            # The bare loop makes four calls for each of its cases, and the judge two for each pair.
            loop = [sys.executable, "-m", "benchmarks.bare_loop", url, str(pairs // 2)]
            judging = [*EVALCORE, "compare", "1", "2", "--judge", "compatible:chooser"]
            judging += ["--base-url", url, "--price", "0.1,0.5", "--format", "json"]
            bare, ours = [], []
            for round_ in range(ROUNDS):
                home = Path(folder, f"{pairs}-{round_}")
                measure([*EVALCORE, "run", str(data), "--scorer", "none"], home)
                bare.append(measure([*loop, str(in_flight)], home).seconds)
                ours.append(measure([*judging, "--concurrency", str(in_flight)], home).seconds)
            ratio = median(our / loops for our, loops in zip(ours, bare, strict=True))
            print(
                f"{pairs:,} pairs, {in_flight} in flight: bare loop {median(bare):.2f} s, "
                f"Evalcore {median(ours):.2f} s, ratio {ratio:.2f}"
            )
