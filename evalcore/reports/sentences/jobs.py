"""What a job is, how far it has come, and what its calls cost."""

from collections import Counter
from collections.abc import Sequence

from evalcore.records.calls import Call
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.runs import Run
from evalcore.records.text import count, dollars


def runs_title(runs: Sequence[Run]) -> str:
    """The title of the job that makes these runs."""
    models: dict[str, list[str]] = {}
    for run in runs:
        models.setdefault(run.dataset.name, []).append(run.model)
    return "; ".join(f"{', '.join(names)} on {dataset}" for dataset, names in models.items())


def pairwise_title(judge: Model, a: Run, b: Run) -> str:
    """The title of the job in which a judge compares two runs."""
    return f"{judge.label} judging {a.model} against {b.model} on {_datasets([a, b])}"


def reasons_title(model: Model, runs: Sequence[Run]) -> str:
    """The title of the job in which a model looks for themes in one run or two."""
    if len(runs) == 1:
        return f"{model.label} finding the kinds of failure of {runs[0].model} on {_datasets(runs)}"
    models = f"{runs[0].model} and {runs[1].model}"
    return f"{model.label} finding why {models} differ on {_datasets(runs)}"


def _datasets(runs: Sequence[Run]) -> str:
    return " and ".join(dict.fromkeys(run.dataset.name for run in runs))


def job_progress_text(job: Job) -> str:
    """A job's title, and how much of it is done."""
    if not job.total:
        return f"{job.title}: starting" if job.live else job.title
    return f"{job.title}: {job.done:,} of {job.total:,}"


def run_progress_text(run: Run) -> str:
    """A live run's model and dataset, and how many of its results are there."""
    text = f"{run.model} on {run.dataset.name}: {run.totals.results:,} of {run.planned:,}"
    problems = run.totals.errors
    if not run.spec.scoring.is_empty:
        problems += run.totals.unscored
    if problems:
        text += f", {count(problems, 'result')} with an error or no score"
    return text


def calls_text(calls: Sequence[Call]) -> str:
    """How many calls there were, and what they cost."""
    costs = [call.cost_usd for call in calls if call.ok or call.cost_usd]
    total = None if None in costs else sum(cost or 0 for cost in costs)
    cached = sum(call.cached for call in calls)
    return (
        f"{count(len(calls), 'call')}, {cached:,} of them from the cache. Cost: {dollars(total)}."
    )


def job_cost_text(job: Job, calls: Sequence[Call]) -> str:
    """What a job's calls cost, and what its killed processes may have spent beside that."""
    return jobs_cost_text([job], calls)


def resumed_cost_text(job: Job, earlier: Sequence[Call], calls: Sequence[Call]) -> str:
    """What a job has cost since it was resumed with the `earlier` calls, and then in all."""
    added = list((Counter(calls) - Counter(earlier)).elements())
    return f"This time: {calls_text(added)} In all: {job_cost_text(job, calls)}"


def jobs_cost_text(jobs: Sequence[Job], calls: Sequence[Call]) -> str:
    """The same for several jobs together."""
    text = calls_text(calls)
    if len(jobs) > 1:
        text += f" That is the total of {len(jobs):,} jobs."
    elif any(job.resumed for job in jobs):
        text += (
            " That is the total since the job first started, under every budget that it has had."
        )
    if lost := sum(usd for job in jobs for usd in job.lost_usd.values()):
        text += f" Calls in flight when a process was killed, or could not write, may add {dollars(lost)}."
    return text
