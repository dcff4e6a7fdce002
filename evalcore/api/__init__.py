"""Evalcore from Python. Every function also works inside a running event loop.

Each takes a `workspace`. Left out, it is the one in `EVALCORE_HOME`, which the dashboard shows.
Their `options` are those of the command line, with underscores. What a command would point out
comes as a warning.
"""

from evalcore.api.runs import extend, judge, judge_many, list_models, resume, run
from evalcore.api.safety import benchmark_detector, detect_injection, scan
from evalcore.api.suites import suite
from evalcore.api.tuning import tune
from evalcore.api.verdicts import compare, explain, gate, leaderboard, report

__all__ = [
    "benchmark_detector",
    "compare",
    "detect_injection",
    "explain",
    "extend",
    "gate",
    "judge",
    "judge_many",
    "leaderboard",
    "list_models",
    "report",
    "resume",
    "run",
    "scan",
    "suite",
    "tune",
]
