"""A whole `evalcore run` of one model's stored answers with each rule."""

import tempfile
from pathlib import Path

from benchmarks.answer_files import write_cases
from benchmarks.measuring import EVALCORE, measure
from benchmarks.scale import LARGE, SMALL
from evalcore.scorers.registry import SCORERS

_ARGUMENTS = {"regex": r"\d+ dollars", "json_schema": '{"type": "object"}', "not_contains": "sorry"}
_NEEDS_OTHER_CASES = ("choice", "classification", "tool_calls", "latency", "cost")


def _time_rules(cases: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure([*EVALCORE, "import", str(write_cases(folder / "large.csv", cases, 1))], folder)
        seconds = {}
        for kind in SCORERS:
            if kind not in _NEEDS_OTHER_CASES:
                scorer = f"{kind}:{_ARGUMENTS[kind]}" if kind in _ARGUMENTS else kind
                command = [*EVALCORE, "run", "large", "--scorer", scorer]
                seconds[kind] = measure(command, folder, statuses=(0, 3)).seconds
        return seconds


def main() -> None:
    """Print each rule's time on few answers and on many."""
    small, large = _time_rules(SMALL), _time_rules(LARGE)
    for kind, seconds in large.items():
        print(f"| {kind} | {small[kind]:.1f} s | {seconds:.1f} s |")
