"""Evalcore compares language models, and gives a verdict that you can defend. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from evalcore.records.version import __version__

if TYPE_CHECKING:
    from evalcore.analysis.comparison_records import Comparison
    from evalcore.analysis.explanation.reasons.records import FailureExplanation
    from evalcore.analysis.explanation.records import Explanation
    from evalcore.analysis.tuning.records import TuningResult
    from evalcore.api import (
        benchmark_detector,
        compare,
        detect_injection,
        explain,
        extend,
        gate,
        judge,
        judge_many,
        leaderboard,
        list_models,
        report,
        resume,
        run,
        scan,
        suite,
        tune,
    )
    from evalcore.records.datasets import Case
    from evalcore.records.endpoints import Endpoint
    from evalcore.records.errors import EvalcoreError, NameTakenError
    from evalcore.records.gates import GateOutcome
    from evalcore.records.playground import Variant
    from evalcore.records.results import Result, Score
    from evalcore.records.rubrics import Criterion, Rubric
    from evalcore.reports.board_report import BoardReport
    from evalcore.reports.report import Report
    from evalcore.safety.detectors.results import Benchmark
    from evalcore.safety.injection.detection import Detection, Scan
    from evalcore.safety.injection.ruleset import Rule, RuleSet
    from evalcore.workspace import Workspace

__all__ = [
    "Benchmark",
    "BoardReport",
    "Case",
    "Comparison",
    "Criterion",
    "Detection",
    "Endpoint",
    "EvalcoreError",
    "Explanation",
    "FailureExplanation",
    "GateOutcome",
    "NameTakenError",
    "Report",
    "Result",
    "Rubric",
    "Rule",
    "RuleSet",
    "Scan",
    "Score",
    "TuningResult",
    "Variant",
    "Workspace",
    "__version__",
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
# The lightest come first: `api` loads everything else.
_MODULES = (
    "records.errors",
    "records.endpoints",
    "records.datasets",
    "records.results",
    "records.rubrics",
    "records.playground",
    "safety.injection.ruleset",
    "api.runs",
    "api.verdicts",
    "api.safety",
    "api.tuning",
    "api.suites",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load a public name on first use, so that commands do not pay for what they never call."""
        if name in __all__:
            for module_name in _MODULES:
                module = import_module(f"evalcore.{module_name}")
                if hasattr(module, name):
                    return getattr(module, name)
        raise AttributeError(f"module 'evalcore' has no attribute {name!r}")
