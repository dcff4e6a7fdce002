"""Checking a request for a pairwise judge, and storing its job."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import judges_named
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.pairwise.early_stop import EarlyStop
from evalcore.jobs.pairwise.pairs import JudgesQueue
from evalcore.jobs.pairwise.raters import JudgeNames, judge_fingerprint
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.requirements import require_context
from evalcore.jobs.resume import mark_starting
from evalcore.records.calls import CallPolicy
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PAIRWISE, Job
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.pairwise import JudgeRecord, Judging, PairwiseSpec
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import valid_unicode
from evalcore.reports.sentences.jobs import pairwise_title
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.store import Store
from evalcore.store.votes import Pair


@dataclass(frozen=True)
class PairwisePlan:
    """A judge's work on two runs, checked, with nothing stored or paid for yet.

    Attributes:
        judge: The model. Its label is the rater's name, under which its votes are stored.
        record: What is remembered of the judge under that name.
        queue: The pairs, and the votes that the judge has already given.
        to_ask: The pairs for which the judge will be called, unless it stops early.
        unfinished: The same judge's unfinished job on these runs, which is to go on.
        functions: The judge by its label, if it is a Python function.
        notes: What the user should know before starting.
    """

    judge: Model
    record: JudgeRecord
    spec: PairwiseSpec
    policy: CallPolicy
    queue: JudgesQueue
    to_ask: list[Pair]
    unfinished: Job | None
    functions: dict[str, Function]
    notes: list[str]

    @property
    def rater(self) -> str:
        """The name under which the votes are stored."""
        return self.judge.label

    @property
    def is_settled(self) -> bool:
        """Whether the judge is to stop once certain, and its earlier votes are certain already."""
        unasked = any(not pair.is_identical for pair in self.queue.pending)
        return unasked and not self.to_ask

    def is_named(self, rater: str) -> bool:
        """Whether a name that a user gave is this judge's, or its model's."""
        return bool(judges_named(rater, [self.rater]))


def resolve_judging(
    inputs: InputResolver,
    dataset: Dataset,
    models: Sequence[Model],
    *,
    criteria: str | None = None,
    rubric: str | Rubric | None = None,
    sample: int | None = None,
    stop_early: bool = False,
) -> Judging:
    """Check how a judge is to be asked about some models' answers to a dataset, and find its rubric."""
    if criteria is not None and not isinstance(criteria, str):
        raise EvalcoreError("The criteria must be one text.")
    chosen: str | Rubric | None = valid_unicode(criteria or "").strip() or None
    if rubric:
        if chosen:
            raise EvalcoreError(
                "The judge can go by your own criteria or by a rubric, not by both."
            )
        chosen = inputs.rubric(rubric)
        rubric_template(chosen, dataset.column_names).require_known(f"The rubric “{chosen.name}”")
        require_context(dataset, chosen, models)
    options = {"criteria": chosen, "sample": sample, "stop_early": stop_early}
    return Judging.parse(options, "An option")


def plan_pairwise(
    pairing: Pairing,
    judge: Model,
    judging: Judging,
    policy: CallPolicy,
    function: Function | None = None,
) -> PairwisePlan:
    """Work out what a judge has still to do on two runs. `function` is the judge, if it is one.

    Its earlier votes stand, unless the policy says to reuse no reply. Those of a function stand only
    in an unfinished job, because nothing tells whether it would still vote the same.
    """
    store, a, b = pairing.store, pairing.a, pairing.b
    _require_answers(pairing)
    warning = self_judging_warning(judge, [a.spec.model, b.spec.model])
    record = JudgeRecord(fingerprint=judge_fingerprint(judge, function), criteria=judging.criteria)
    judge = judge.replace(label=JudgeNames(store).name_for(judge, record))

    unfinished = _unfinished_job(store, a, b, judge)
    last_earlier_vote = None
    votes_afresh = policy.no_cache or function is not None
    if votes_afresh:
        if unfinished:
            last_earlier_vote = unfinished.spec.get("last_earlier_vote")
        if last_earlier_vote is None:
            unfinished, last_earlier_vote = None, store.votes.latest_by_a_judge()
    spec = PairwiseSpec(**dict(judging), last_earlier_vote=last_earlier_vote)

    queue = JudgesQueue(pairing, judge, spec)
    needed = queue.pending
    if queue.may_stop and not votes_afresh:
        needed = EarlyStop(queue).likely_needed
    return PairwisePlan(
        judge=judge,
        record=record,
        spec=spec,
        policy=policy,
        queue=queue,
        to_ask=[pair for pair in needed if not pair.is_identical],
        unfinished=unfinished,
        functions={judge.label: function} if function else {},
        notes=[warning] if warning else [],
    )


def create_pairwise_job(plan: PairwisePlan, parent: Job | None = None) -> Job:
    """Store a plan's job. If the same judge left one unfinished, that goes on, under this plan."""
    pairing = plan.queue.pairing
    store, a, b = pairing.store, pairing.a, pairing.b
    if plan.to_ask:
        require_servers([plan.judge])
    spec = plan.spec.model_dump(mode="json")
    parent_id = parent.id if parent else None
    with store.database.locked():
        for job in pairwise_jobs(store, a, b):
            if job.live and job.models[0].label == plan.rater:
                raise EvalcoreError(f"{plan.rater} is already judging these runs, as job {job.id}.")
        JudgeNames(store).keep(plan.rater, plan.record)
        if plan.unfinished:
            job = store.jobs.update(plan.unfinished.id, spec=spec, parent_id=parent_id)
            return mark_starting(store, job.replace(models=(plan.judge,)), plan.policy)
        job = new_job(
            PAIRWISE,
            pairwise_title(plan.judge, a, b),
            plan.policy,
            spec=spec,
            models=[plan.judge],
            run_ids=[a.id, b.id],
            parent_id=parent_id,
        )
        return store.jobs.add(job)


def pairwise_jobs(store: Store, a: Run, b: Run) -> list[Job]:
    """The pairwise jobs on two runs, in either order, newest first."""
    return [job for job in store.jobs.all(PAIRWISE) if set(job.run_ids) == {a.id, b.id}]


def _require_answers(pairing: Pairing) -> None:
    a, b = pairing.a, pairing.b
    for run in (a, b):
        if not run.has_text:
            raise EvalcoreError(
                f"Run {run.id} has scores and no answers, so a judge has nothing to read."
            )
    if not pairing.pairs:
        raise EvalcoreError(
            f"No case has an answer in both run {a.id} and run {b.id}, so a judge has nothing to read."
        )


def _unfinished_job(store: Store, a: Run, b: Run, judge: Model) -> Job | None:
    for job in pairwise_jobs(store, a, b):
        if job.models[0].label == judge.label and job.status != "completed" and not job.imported:
            return job
    return None
