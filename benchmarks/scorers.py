"""A whole `evalcore run` of one model's stored answers with each rule."""

import tempfile
from pathlib import Path

from benchmarks.answer_files import write_cases, write_choices
from benchmarks.measuring import EVALCORE, measure
from benchmarks.scale import LARGE, SMALL
from evalcore.records.results import TOOL_CALLS
from evalcore.scorers.registry import SCORERS

_ARGUMENTS = {
    "not_contains": "sorry",
    "keywords": "object,total",
    "regex": r"\d+ dollars",
    "json_schema": '{"type": "object"}',
    "latency": "500",
    "cost": "0.01",
}
_ON_CHOICES = ("choice", "classification", "latency", "cost")


def _time_rules(cases: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sums = write_cases(folder / "sums.csv", cases, models=1)
        for file in (sums, write_choices(folder / "choices.csv", cases)):
            measure([*EVALCORE, "import", str(file)], folder)
        seconds = {}
        for kind in SCORERS:
            if kind == TOOL_CALLS:  # `applications` times it, on answers that hold calls.
                continue
            dataset = "choices" if kind in _ON_CHOICES else "sums"
            scorer = f"{kind}:{_ARGUMENTS[kind]}" if kind in _ARGUMENTS else kind
            command = [*EVALCORE, "run", dataset, "--scorer", scorer]
            seconds[kind] = measure(command, folder, statuses=(0, 3)).seconds
        return seconds


def main() -> None:
    """Print each rule's time on few answers and on many."""
    small, large = _time_rules(SMALL), _time_rules(LARGE)
    for kind, seconds in large.items():
        print(f"| {kind} | {small[kind]:.1f} s | {seconds:.1f} s |")
