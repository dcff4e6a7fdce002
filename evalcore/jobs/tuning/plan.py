"""Checking a request to teach a judge, and storing its job."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evalcore.analysis.labels.records import Label
from evalcore.analysis.tuning.records import Obstacle, Tuning
from evalcore.guard import call_policy
from evalcore.jobs.create import new_job, require_servers, resolve_judges
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.pairwise.raters import judge_fingerprint
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.resume import mark_starting
from evalcore.jobs.stored_label_verdicts import stored_verdicts
from evalcore.jobs.tuning.case_work import corrected_labels
from evalcore.jobs.tuning.material import Material
from evalcore.jobs.tuning.subject import TuningRequest
from evalcore.providers.registry import require_usable
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.jobs import TUNING, Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import clip, digest
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.reports.sentences.tuning import tuning_title
from evalcore.store import Store
from evalcore.store.documents import Collection

REASON_CHARS = 400
"""How much of a judge's reason is kept for the teacher."""


@dataclass(frozen=True)
class TuningPlan:
    """The teaching of a judge, checked, with nothing stored or paid for yet.

    Attributes:
        material: The runs, the criteria and the labels.
        state: The state in which the job will start, with the verdicts that need no call.
        earlier: The latest job of the very same request. If it is unfinished, it is to go on.
        functions: The judge and the teacher by their labels, if they are Python functions.
    """

    material: Material
    judge: Model
    teacher: Model
    policy: CallPolicy
    state: Tuning
    earlier: Job | None
    functions: dict[str, Function]

    @property
    def obstacle(self) -> Obstacle | None:
        """Why it is known beforehand that no draft would come of it, or None."""
        if self.material.obstacle:
            return self.material.obstacle
        if not self.state.unjudged and not self.state.disagreements:
            return "no disagreements"
        return None

    @property
    def is_done(self) -> bool:
        """Whether an earlier job has done all of this, so that its result stands."""
        return self.earlier is not None and self.earlier.status == "completed"


def tunings(store: Store) -> Collection[Tuning]:
    """Return the stored states, each under the uid of its job, with which it is deleted."""
    return store.documents.collection(TUNING, Tuning)


def tuning_jobs(store: Store, runs: Sequence[Run]) -> list[Job]:
    """Return the jobs that teach a judge on exactly these runs, newest first."""
    run_ids = {run.id for run in runs}
    return [job for job in store.jobs.all(TUNING) if set(job.run_ids) == run_ids]


def plan_tuning(
    store: Store, material: Material, request: TuningRequest, options: ProviderOptions
) -> TuningPlan:
    """Work out what is still to be done.

    The same request as before needs no call, unless the options say to reuse no reply. A function is
    always asked again, because nothing tells whether it would still say the same.
    """
    judge, teacher, functions = _models(store, material, request, options)
    policy = call_policy(options, [judge, teacher], store.documents.settings().monthly)
    subject, labels = material.subject, [*material.tuning, *material.held_out]
    base = subject.rubric.replace(name=subject.draft_name, tuned_on=material.tuned_on)
    fingerprint = digest(
        *(judge_fingerprint(model, functions.get(model.label)) for model in (judge, teacher)),
        base.model_dump_json(exclude={"name"}),
        str(isinstance(subject.criteria, Rubric)),
        repr(labels),
    )
    earlier = _same_request(store, material, fingerprint, policy, has_functions=bool(functions))
    state = tunings(store).get(earlier.uid) if earlier else None
    if state is None:
        known = {}
        if not policy.no_cache and not material.obstacle and judge.source != "function":
            known = stored_verdicts(store, labels, judge, subject.criteria)
        warning = self_judging_warning(judge, [run.spec.model for run in material.runs])
        state = Tuning(
            fingerprint=fingerprint,
            basis=subject.basis,
            criteria=subject.criteria,
            base=base,
            tuning=_without_notes(material.tuning),
            held_out=_without_notes(material.held_out),
            notes=(*material.notes, *filter(None, [warning])),
            before={key: found.verdict for key, found in known.items() if found.verdict},
            reasons={
                label.key: clip(known[label.key].reason, REASON_CHARS)
                for label in material.tuning
                if label.key in known
            },
        )
        if subject.basis == "marks":
            corrected = corrected_labels(store, material.runs, material.labels, material.tuned_on)
            state = state.replace(corrected=corrected)
    return TuningPlan(material, judge, teacher, policy, state, earlier, functions)


def create_tuning_job(store: Store, plan: TuningPlan) -> Job:
    """Store a plan's job. If the same request left one unfinished, that goes on, under this plan."""
    if plan.obstacle or plan.is_done:
        raise EvalcoreError("There is nothing to do: the result of this plan is known already.")
    models = tuple(dict.fromkeys([plan.judge, plan.teacher]))
    require_servers(models)
    with store.database.locked():
        for job in tuning_jobs(store, plan.material.runs):
            if job.live:
                raise EvalcoreError(f"A judge is being taught on these runs, as job {job.id}.")
        if plan.earlier:
            return mark_starting(store, plan.earlier.replace(models=models), plan.policy)
        runs = [store.runs.get(run.id) for run in plan.material.runs]  # One may have been deleted.
        spec: dict[str, object] = {"afresh": plan.policy.no_cache}
        if isinstance(plan.state.criteria, Rubric):
            spec["rubric"] = plan.state.criteria.name  # Renaming and deleting a rubric go by this.
        job = new_job(
            TUNING,
            tuning_title(plan.judge, runs),
            plan.policy,
            spec=spec,
            models=models,
            run_ids=[run.id for run in runs],
        )
        with store.database.write():
            tunings(store).put(job.uid, plan.state)
            return store.jobs.add(job)


def _models(
    store: Store, material: Material, request: TuningRequest, options: ProviderOptions
) -> tuple[Model, Model, dict[str, Function]]:
    """Resolve the judge and the teacher, and list those of them that are functions."""
    own = material.subject.own_judge
    if own and own.connection and request.judge in (None, own.label):
        # The runs' own judge keeps the address and the settings that it had there.
        (judge,) = CurrentModels(store, options).judges([own])
        connection = judge.connection
        assert connection
        require_usable(connection, ModelResolver(store).keys)
        judge = judge.replace(max_tokens=options.judge_max_tokens or judge.max_tokens)
        if request.teacher in (None, judge.label):
            return judge, judge, {}
        if judge.address_given and not options.base_url:
            options = options.replace(base_url=connection.base_url)
        assert request.teacher
        (teacher,), functions = resolve_judges(store, [request.teacher], options)
        return judge, teacher, functions

    name = request.judge or (None if own else store.documents.settings().judge)
    if not name:
        raise EvalcoreError(
            f"These runs have no judge that can be called from here. Name the one to teach ({Hint.JUDGE})."
        )
    (judge, teacher), functions = resolve_judges(store, [name, request.teacher or name], options)
    return judge, teacher, functions


def _same_request(
    store: Store, material: Material, fingerprint: str, policy: CallPolicy, *, has_functions: bool
) -> Job | None:
    """Find the latest job of this request, if it is to go on or its result is to stand."""
    name = material.subject.rubric.name
    for job in tuning_jobs(store, material.runs):
        state = tunings(store).get(job.uid)
        if state and state.fingerprint == fingerprint and job.spec.get("rubric", name) == name:
            if job.status == "completed":
                return None if policy.no_cache or has_functions else job
            return None if policy.no_cache and not job.spec["afresh"] else job
    return None


def _without_notes(labels: Sequence[Label]) -> tuple[Label, ...]:
    """A note stays only where it was written, so that deleting it there erases it."""
    return tuple(replace(label, notes=(), shown_first=(), case_notes=()) for label in labels)
