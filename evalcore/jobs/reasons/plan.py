"""Checking a request for themes, and storing its job."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.analysis.clusters import cluster_numbers, column_to_group_by
from evalcore.analysis.explanation.reasons.confirming import attempts_among
from evalcore.analysis.explanation.reasons.samples import (
    DEFAULT_SAMPLE,
    MAX_SAMPLE,
    Sample,
    sample_of_failures,
    sample_of_pairs,
)
from evalcore.analysis.pairing import Pairing
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.pairwise.raters import judge_fingerprint
from evalcore.jobs.reasons.proposing import SHOWN_CASES
from evalcore.jobs.reasons.remarks import Remarks
from evalcore.jobs.resume import mark_starting
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import REASONS, Job
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.records.themes import ThemeSearch
from evalcore.reports.sentences.jobs import reasons_title
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.store import Store


@dataclass(frozen=True)
class ReasonsPlan:
    """A model's search for themes, checked, with nothing stored or paid for yet.

    Attributes:
        runs: The run, or the two runs with the older first, so that the order of asking is no matter.
        search: The search as it will start, which may be where an unfinished job left it.
        attempt: Its number among the searches on these runs that test themes.
        unfinished: The unfinished job of the same request, which is to go on.
        is_done: Whether the latest search on these runs is this very one, and is complete.
        functions: The model by its label, if it is a Python function.
        notes: What the user should know before starting.
    """

    runs: Sequence[Run]
    model: Model
    policy: CallPolicy
    search: ThemeSearch
    remarks: Remarks
    attempt: int
    unfinished: Job | None
    is_done: bool
    functions: dict[str, Function]
    notes: list[str]


def draw_sample(
    pairing: Pairing, size: int | None, cluster_by: str | None, attempt: int = 1
) -> Sample:
    """Choose the cases of two runs, or of one run that is paired with itself.

    Raises:
        EvalcoreError: If no theme could be confirmed on these runs, or with a sample of this size.
    """
    if size is None:
        size = DEFAULT_SAMPLE
    if isinstance(size, bool) or not isinstance(size, int) or not 0 < size <= MAX_SAMPLE:
        raise EvalcoreError(f"The sample must be a whole number from 1 to {MAX_SAMPLE:,}.")
    for run in (pairing.a, pairing.b):
        if not run.has_text:
            raise EvalcoreError(
                f"Run {run.id} has scores and no answers, so a model has nothing to read."
            )
        if run.live:
            raise EvalcoreError(f"Run {run.id} is still running. Wait until it has ended.")
    if pairing.is_one_run:
        return sample_of_failures(pairing.store, pairing.a, size, attempt)
    clusters = cluster_numbers(pairing, cluster_by) if cluster_by else None
    return sample_of_pairs(pairing, clusters, size, attempt)


def plan_reasons(
    pairing: Pairing,
    model: Model,
    policy: CallPolicy,
    *,
    size: int | None,
    cluster_by: str | None,
    function: Function | None,
) -> ReasonsPlan:
    """Work out what a model has still to do. `function` is the model, if it is one.

    The same request as last time needs no call, unless the policy says to reuse no reply. A
    function is always asked again, because nothing tells whether it would still say the same.
    """
    store = pairing.store
    runs = [pairing.a] if pairing.is_one_run else [pairing.a, pairing.b]
    if cluster_by:
        cluster_by = column_to_group_by(pairing.a.dataset, cluster_by)
    ended = store.themes.ended([run.id for run in runs])
    sample = draw_sample(pairing, size, cluster_by)
    remarks = Remarks(store, runs, pairing)
    search = ThemeSearch(
        uid="",
        run_ids=tuple(run.id for run in runs),
        model=model.label,
        fingerprint=digest(judge_fingerprint(model, function), cluster_by, repr(sample.held_out)),
        cluster_by=cluster_by,
        searched=tuple(remarks.most_remarked_on(sample.searched, SHOWN_CASES)),
        held_out=tuple(sample.held_out),
    )

    unfinished, is_done = None, False
    if resumable := _resumable(store, runs, search, policy):
        unfinished, search = resumable
    elif ended and ended[-1].fingerprint == search.fingerprint:
        is_complete = not (ended[-1].themes and ended[-1].unlabelled)
        is_done = is_complete and not policy.no_cache and function is None
    attempt = 1 + attempts_among([each for each in ended if each.uid != search.uid])
    if attempt > 1 and not is_done:
        draw_sample(pairing, size, cluster_by, attempt)  # A later attempt needs more cases.
    warning = self_judging_warning(model, [run.spec.model for run in runs])
    return ReasonsPlan(
        runs=runs,
        model=model,
        policy=policy,
        search=search,
        remarks=remarks,
        attempt=attempt,
        unfinished=unfinished,
        is_done=is_done,
        functions={model.label: function} if function else {},
        notes=[warning] if warning and len(runs) == 2 else [],
    )


def create_reasons_job(store: Store, plan: ReasonsPlan) -> Job:
    """Store a plan's job. If the same request left one unfinished, that goes on, under this plan."""
    if plan.is_done:
        raise EvalcoreError(f"{plan.model.label} has done this already, and its themes are stored.")
    require_servers([plan.model])
    with store.database.locked():
        for job in reasons_jobs(store, plan.runs):
            if job.live:
                raise EvalcoreError(
                    f"{job.models[0].label} is already reading these answers, as job {job.id}."
                )
        if plan.unfinished:
            return mark_starting(store, plan.unfinished.replace(models=(plan.model,)), plan.policy)
        runs = [store.runs.get(run.id) for run in plan.runs]  # One may have been deleted since.
        job = new_job(
            REASONS,
            reasons_title(plan.model, runs),
            plan.policy,
            spec={"afresh": plan.policy.no_cache},
            models=[plan.model],
            run_ids=plan.search.run_ids,
        )
        with store.database.write():
            store.themes.put(plan.search.replace(uid=job.uid))
            return store.jobs.add(job)


def reasons_jobs(store: Store, runs: Sequence[Run]) -> list[Job]:
    """Return the jobs that look for themes in exactly these runs, in any order, newest first."""
    run_ids = {run.id for run in runs}
    return [job for job in store.jobs.all(REASONS) if set(job.run_ids) == run_ids]


def _resumable(
    store: Store, runs: Sequence[Run], wanted: ThemeSearch, policy: CallPolicy
) -> tuple[Job, ThemeSearch] | None:
    """Find the latest job of the same request, with its search, unless that job completed."""
    for job in reasons_jobs(store, runs):
        search = store.themes.get(job.run_ids, job.uid)
        if search and search.fingerprint == wanted.fingerprint:
            must_start_anew = policy.no_cache and not job.spec.get("afresh")
            if job.status == "completed" or job.imported or must_start_anew:
                return None
            return job, search
    return None
