"""Testing an application: an endpoint and a suite beside a bare loop, and tool calls beside pandas."""

import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.measuring import EVALCORE, measure
from benchmarks.throughput import model_server

CALLS = (240, 4_800)
RECORDED_CASES = (500, 50_000)
IN_FLIGHT = "32"
ROUNDS = 3
_PANDAS_SCRIPT = """
import sys
import pandas as pd
from scipy import stats
cases = pd.read_json(sys.argv[1], lines=True)
a, b = (cases[model] == cases["expected"] for model in ("output_a", "output_b"))
print(a.mean(), b.mean(), stats.ttest_rel(b.astype(int), a.astype(int)).confidence_interval())
"""


def print_ratio(title: str, baseline: list[str], ours: list[str], folder: Path) -> None:
    """Time two commands in turn, ours in a fresh workspace each time."""
    rounds = []
    for _ in range(ROUNDS):
        home = Path(tempfile.mkdtemp(dir=folder))
        rounds.append((measure(baseline, home).seconds, measure(ours, home).seconds))
    theirs, own = (median(times) for times in zip(*rounds, strict=True))
    ratio = median(our / base for base, our in rounds)
    print(f"{title}: baseline {theirs:.1f} s, Evalcore {own:.1f} s, ratio {ratio:.2f}", flush=True)


def write_questions(path: Path, cases: int) -> str:
    """Write questions that the benchmarks' server answers rightly, and return the file's path."""
    rows = (f"The total of ticket {path.stem}-{n} is {n},{n}\n" for n in range(cases))
    path.write_text("input,expected\n" + "".join(rows))
    return str(path)


def time_calls(folder: Path, url: str, calls: int) -> None:
    """Time one endpoint, and a suite of three models on four datasets, that make so many calls."""
    # The bare loop makes four calls for each of its cases.
    loop = [sys.executable, "-m", "benchmarks.bare_loop", url, str(calls // 4), IN_FLIGHT]
    endpoint = {
        "url": f"{url}/chat/completions",
        "body": {"model": "a", "messages": [{"role": "user", "content": "{input}"}]},
        "answer": "choices[0].message.content",
    }
    (folder / "bot.json").write_text(json.dumps(endpoint))
    run = [*EVALCORE, "run", write_questions(folder / "all.csv", calls), "--scorer", "numeric"]
    run += ["--model", f"endpoint:{folder / 'bot.json'}", "--concurrency", IN_FLIGHT]
    print_ratio(f"An endpoint, {calls:,} calls", loop, run, folder)

    files = [write_questions(folder / f"{name}.csv", calls // 12) for name in "wxyz"]
    suite = {
        "models": [f"compatible:{name}" for name in "abc"],
        "base_url": url,
        "datasets": [{"dataset": file, "scorers": ["numeric"]} for file in files],
    }
    (folder / "weekly.yaml").write_text(json.dumps(suite))
    run = [*EVALCORE, "suite", str(folder / "weekly.yaml"), "--concurrency", IN_FLIGHT]
    print_ratio(f"A suite, {calls:,} calls", loop, run, folder)


def time_recorded_calls(folder: Path, cases: int) -> None:
    """Time the verdict on two models' recorded calls, of which a tenth have a wrong argument."""
    chance = random.Random(0)
    path = folder / "calls.jsonl"
    with path.open("w") as file:
        for n in range(cases):
            expected, a, b = (
                [{"name": "find_ticket", "arguments": {"id": n + is_wrong, "fields": ["total"]}}]
                for is_wrong in (False, chance.random() < 0.1, chance.random() < 0.1)
            )
            row = {"input": f"Find ticket {n}", "expected": expected, "output_a": a, "output_b": b}
            file.write(json.dumps(row) + "\n")
    script = [sys.executable, "-c", _PANDAS_SCRIPT, str(path)]
    print_ratio(f"Recorded calls, {cases:,} cases", script, [*EVALCORE, "run", str(path)], folder)


def main() -> None:
    """Print the figures of docs/performance.md."""
    with model_server() as url, tempfile.TemporaryDirectory() as folder:
        for calls in CALLS:
            time_calls(Path(folder), url, calls)
        for cases in RECORDED_CASES:
            time_recorded_calls(Path(folder), cases)
