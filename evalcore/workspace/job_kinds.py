"""The kinds of job. A new one is a subclass of `JobKind` (see `jobs/kind.py`) and a line here."""

from typing import Any

from evalcore.gates.job import GateJob
from evalcore.jobs.benchmark import BenchmarkJob
from evalcore.jobs.grading import GradingJob
from evalcore.jobs.kind import JobKind
from evalcore.jobs.pairwise.job import PairwiseJob
from evalcore.jobs.playground.job import PlaygroundJob
from evalcore.jobs.reasons.job import ReasonsJob
from evalcore.jobs.rubric_drafting.job import RubricDraftJob
from evalcore.jobs.rubric_trial.job import RubricTrialJob
from evalcore.jobs.runs.job import RunsJob
from evalcore.jobs.scan import ScanJob
from evalcore.jobs.tournament import TournamentJob
from evalcore.jobs.tuning.job import TuningJob
from evalcore.suites.job import SuiteJob

JOB_KINDS: list[type[JobKind[Any, Any]]] = [
    RunsJob,
    PlaygroundJob,
    GateJob,
    SuiteJob,
    PairwiseJob,
    TournamentJob,
    RubricDraftJob,
    ScanJob,
    BenchmarkJob,
    GradingJob,
    ReasonsJob,
    RubricTrialJob,
    TuningJob,
]
