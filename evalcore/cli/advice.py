"""What to do next about work that is incomplete."""

import json
import shlex
from collections.abc import Sequence

from evalcore.records.datasets import Dataset
from evalcore.records.hints import Hint
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.scorers.judges.presets import GROUNDEDNESS
from evalcore.scorers.proposal import suits_groundedness
from evalcore.scorers.rules.tool_calls import call_scorer


def resume_advice(run_ids: Sequence[str]) -> str:
    """The command that finishes these runs."""
    return f"To finish the rest: evalcore resume {' '.join(run_ids)}"


def extend_advice(run_ids: Sequence[str]) -> str:
    """The command that gives runs on a sample the rest of their dataset."""
    return f"To add the other cases: evalcore extend {' '.join(run_ids)}"


def resume_job_advice(job: Job) -> str:
    """The command that finishes a job."""
    command = f"evalcore jobs {job.id} --resume"
    for hint in (Hint.BUDGET_USD, Hint.BUDGET_TOKENS, Hint.BUDGET_CALLS):
        if f"({hint})" in job.reason:
            return f"To go on: {command} {hint} AMOUNT"
    return f"To finish the rest: {command}"


def ways_forward(runs: Sequence[Run]) -> list[str]:
    """Resuming where it would add something, and a judge or a review where a rule cannot tell."""
    lines = []
    if resumable := [run.id for run in runs if run.can_resume]:
        lines.append(resume_advice(resumable))
    if undecided := sum(run.undecided for run in runs):
        command = ["evalcore", "rescore", *(run.id for run in runs), *scoring_options(runs[0])]
        lines += [
            f"No rule can tell whether {count(undecided, 'answer')} should pass. Review the "
            "unscored cases in the dashboard, or have a judge decide them by the “correctness” rubric:",
            f"  {shlex.join(command)} --judge PROVIDER:NAME --judge-unscored",
        ]
    ungraded = [run for run in runs if not call_scorer(run.spec.scoring, run.dataset)]
    if tool_calls := sum(run.totals.tool_calls for run in ungraded if run.totals.unscored):
        lines.append(
            f"Tool calls alone make up {count(tool_calls, 'answer')}, which a scorer of text cannot "
            "grade. Compare them with expected calls (--scorer tool_calls), or have a judge grade "
            "them (--judge PROVIDER:NAME)."
        )
    return lines


def ways_to_a_verdict(run_ids: Sequence[str], dataset: Dataset) -> list[str]:
    """The ways to a verdict on answers that are stored without scores."""
    if len(run_ids) > 1:
        return [*ways_to_choose(run_ids[0], run_ids[1]), *ways_to_score(run_ids, dataset)]
    return ["  Review them yourself, with no key: evalcore app", *ways_to_score(run_ids, dataset)]


def ways_to_choose(a: str, b: str) -> list[str]:
    """The ways to get votes on the answers of two runs."""
    return [
        f"  Have a judge choose between them: evalcore compare {a} {b} --judge PROVIDER:NAME",
        "  Review them yourself, with no key: evalcore app, and then Blind review",
    ]


def ways_to_score(run_ids: Sequence[str], dataset: Dataset) -> list[str]:
    """The ways to score stored answers that have no expected one."""
    rescore = f"evalcore rescore {' '.join(run_ids)}"
    ways = []
    if suits_groundedness(dataset):
        ways.append(
            f"  Have a judge check each answer against its context: {rescore} "
            f"--judge PROVIDER:NAME --rubric {GROUNDEDNESS}"
        )
    return [
        *ways,
        f"  Have a judge grade each answer by a rubric: {rescore} --judge PROVIDER:NAME",
        f"  Use a scorer that needs no expected answer: {rescore} --scorer NAME",
    ]


def scoring_options(run: Run) -> list[str]:
    """The options that give another command a run's rules and its threshold."""
    options = []
    for spec in run.spec.scoring.rules:
        settings = f":{json.dumps(spec.options)}" if spec.options else ""
        options += ["--scorer", spec.kind + settings]
    if run.spec.scoring.threshold is not None:
        options += ["--threshold", str(run.spec.scoring.threshold)]
    return options
