"""Extending runs on a random sample to more cases of their dataset."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.guard import call_policy
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.cost_estimate import (
    SAMPLED_CASES,
    CallCounter,
    SampledRequests,
    count_with_trials,
)
from evalcore.jobs.planning.plan import Plan, called_models
from evalcore.jobs.planning.tuning_notes import tuning_notes
from evalcore.jobs.resume import with_token_budget
from evalcore.jobs.runs.resume import (
    policy_on_resuming,
    reopen_jobs,
    with_partners,
)
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import Job
from evalcore.records.options import ExtensionOptions
from evalcore.records.run_names import dataset_labels, with_dataset
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.sentences.costs import estimate_text
from evalcore.store import Store
from evalcore.store.cache import ReplyCache
from evalcore.store.samples import drawn_positions, judged_positions


@dataclass
class Extension:
    """A checked plan to give some runs more cases.

    Attributes:
        runs: The runs that grow or go on, as they will be. It is empty if none has work left.
        options: The new number of cases, and any new limits on the calls.
        notes: What the user should know before starting.
        limits_before: By id, the limit that each of the runs had when this was planned.
    """

    runs: list[Run]
    options: ExtensionOptions
    notes: list[str]
    limits_before: dict[str, int | None]


def plan_extension(store: Store, runs: Sequence[Run], options: ExtensionOptions) -> Extension:
    """Plan to extend some runs, together with the runs that they cannot grow without."""
    notes = []
    grown: dict[str, Run] = {}
    limits_before = {}
    waiting = with_partners(store, runs)
    datasets = dataset_labels(waiting)
    while waiting:
        run = waiting.pop()
        if run.id in grown:
            continue
        if not _has_work(store, run, options.limit):
            notes.append(with_dataset(_unchanged_note(run), run, datasets))
            continue
        if obstacle := obstacle_to_extending(store, run):
            raise EvalcoreError(with_dataset(obstacle, run, datasets))
        limits_before[run.id] = run.spec.limit
        grown[run.id] = _grown(run, options.limit) if _would_grow(run, options.limit) else run
        if run.spec.model.source == "recorded" or not run.spec.outputs_from:
            continue
        source = store.runs.find(run.spec.outputs_from)
        is_alike = source is not None and source.dataset.id == run.dataset.id
        if source and is_alike and _has_work(store, source, options.limit):
            waiting += with_partners(store, [source])
            notes.append(f"Run {run.id} scores the answers of run {source.id}, which grows too.")
        elif _would_grow(run, options.limit) and (
            source is None or (not is_alike and source.spec.limit)
        ):
            # No other run can supply the new answers, so this one asks the model itself.
            spec = grown[run.id].spec.replace(outputs_from=None)
            grown[run.id] = grown[run.id].replace(spec=spec)
    ordered = sorted(grown.values(), key=lambda run: int(run.id))
    changed = CurrentModels(store, options).notes_on_specs([run.spec for run in ordered])
    few = [note for run in ordered for note in tuning_notes(Plan(store, run.dataset, None), [run])]
    notes = [*dict.fromkeys(reversed(notes)), *changed, *few]
    return Extension(ordered, options, notes, limits_before)


def obstacle_to_extending(store: Store, run: Run) -> str | None:
    """Say why a run on a sample cannot be given more cases, or return None if it can."""
    if run.imported:
        return f"Run {run.id} was imported from a report. Start a new run instead."
    if run.live:
        return f"Run {run.id} is running. Extend it once it has ended."
    if store.jobs.get(run.job_id).parent_id:
        if any(run.id in each.run_ids for each in store.suite_rounds.all().values()):
            return (
                f"A suite's table rests on run {run.id}. Raise the dataset's limit, and run the "
                "suite again."
            )
        return (
            f"A gate's outcome rests on run {run.id}. Raise the stage's limit, and run the gate "
            "again."
        )
    if run.spec.stop_early_seed and run.status == "completed" and run.totals.results < run.planned:
        return f"Run {run.id} stopped early with a certain winner, so it needs no more cases."
    return None


def _has_work(store: Store, run: Run, limit: int | None) -> bool:
    """Whether a run is to get more cases, or to go on with those that it was given earlier."""
    if _would_grow(run, limit):
        return True
    is_within_limit = limit is None or limit >= run.cases
    return is_within_limit and run.can_resume and obstacle_to_extending(store, run) is None


def _unchanged_note(run: Run) -> str:
    cases = count(run.cases, "case")
    if run.live:
        return f"Run {run.id} is already at work on {cases}."
    if run.can_resume:
        return f"Run {run.id} was already given {cases}, and is not finished. Resume it to go on."
    return f"Run {run.id} already has {cases}."


def _would_grow(run: Run, limit: int | None) -> bool:
    return run.spec.limit is not None and (limit is None or limit > run.spec.limit)


def _grown(run: Run, limit: int | None) -> Run:
    if limit is not None and limit >= run.dataset.size:
        limit = None
    spec = run.spec.replace(limit=limit, earlier_limits=(*run.spec.earlier_limits, run.spec.limit))
    return run.replace(spec=spec, cases=limit or run.dataset.size, planned_results=None)


def start_extension(extension: Extension, context: JobContext) -> list[Job]:
    """Give the runs their new cases, and return the jobs that are to answer those, oldest first."""
    for run in extension.runs:
        stored = context.store.runs.get(run.id)
        if stored.spec.limit != extension.limits_before[run.id] or stored.dataset != run.dataset:
            raise EvalcoreError(f"Run {run.id} has changed since this was planned. Try again.")
    estimate = estimate_extension(context.store, extension)
    if not estimate.can_start:  # Starting would only turn finished runs into stopped ones.
        raise EvalcoreError(f"Nothing was extended. {estimate_text(estimate)}")
    return reopen_jobs(extension.runs, extension.options, context)


def estimate_extension(store: Store, extension: Extension) -> CostEstimate:
    """Estimate the calls for the cases that the runs have no answer to yet."""
    current = CurrentModels(store, extension.options)
    runs = [run.replace(spec=current.spec(run.spec)) for run in extension.runs]
    models = called_models(run.spec for run in runs)
    policy = with_token_budget(_policy_with_budget_left(store, extension), models)

    # Runs that lack the same cases are counted together, because they share a judge's verdicts.
    alike: dict[tuple[str, tuple[int, ...]], list[Run]] = defaultdict(list)
    for run in runs:
        alike[run.job_id, _unanswered(store, run)].append(run)
    most_cases = max(len(positions) for _, positions in alike) if alike else 0
    is_exhaustive = most_cases <= SAMPLED_CASES and all(run.spec.repeats == 1 for run in runs)
    with ReplyCache(store.home) as cache:
        counter = CallCounter(store, cache, policy, is_exhaustive=is_exhaustive)
        for (_, positions), group in alike.items():
            plan = Plan(store, group[0].dataset, None, [run.spec for run in group])
            judged = judged_positions(store.datasets, group[0])
            if group[0].spec.reuses_trials:
                count_with_trials(plan, counter, positions, judged)
                continue
            judged_cases = len(positions if judged is None else judged.intersection(positions))
            SampledRequests(plan, counter, positions, awaits_answers=True).add_up(judged_cases)
    return counter.estimate(models, cases=most_cases, labels=[run.model for run in runs])


def _unanswered(store: Store, run: Run) -> tuple[int, ...]:
    answered = set(store.results.positions(run.id))
    if run.spec.model.source != "recorded":
        answered -= set(store.results.positions(run.id, "error"))
    return tuple(sorted(set(drawn_positions(store.datasets, run)) - answered))


def _policy_with_budget_left(store: Store, extension: Extension) -> CallPolicy:
    """The policy of the first job, with a budget that is what the extension may spend under it."""
    if not extension.runs:
        return call_policy(extension.options, [], store.documents.settings().monthly)
    first = [run for run in extension.runs if run.job_id == extension.runs[0].job_id]
    # Any new account turns each limit that is not given anew into what is left of it.
    return policy_on_resuming(store, first, extension.options, account="estimate")
