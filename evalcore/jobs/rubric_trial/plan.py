"""Checking a request for a trial, and storing its job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.labels.seen import places_of, seen_questions
from evalcore.jobs.create import Judges, new_job, require_servers
from evalcore.jobs.label_attempts import attempt_identity, attempt_number, note_attempt
from evalcore.jobs.label_judge import require_hidden_labels
from evalcore.jobs.pairwise.raters import judge_fingerprint
from evalcore.jobs.planning.requirements import require_context
from evalcore.jobs.resume import mark_starting
from evalcore.jobs.rubric_trial.passes import Pass, TrialSpec, passes_of
from evalcore.jobs.stored_label_verdicts import (
    Grading,
    judge_identity,
    present_grading,
    stored_verdicts,
)
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import RUBRIC_TRIAL, Job
from evalcore.records.models import Model
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.sentences import rubric_trials as sentences
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.store import Store

DEFAULT_SAMPLE = 200
MAX_SAMPLE = 2000
MAX_JUDGES = 4


@dataclass(frozen=True)
class TrialPlan:
    """A trial that has been checked, with nothing stored or paid for yet.

    Attributes:
        spec: What its job will do.
        runs: The labelled runs.
        judges: The judges. The first gives the figures before and after.
        policy: The budget and the limits on calls.
        labels: The labels to try.
        passes: Each judge's work, with the verdicts that are stored already.
        earlier: The latest job of this very trial, if there is one.
        summary: Which labels are tried, and what "before" is, in sentences.
        warnings: What the user should know before starting.
    """

    spec: TrialSpec
    runs: Sequence[Run]
    judges: Judges
    policy: CallPolicy
    labels: list[Label]
    passes: list[Pass]
    earlier: Job | None
    summary: list[str]
    warnings: list[str]

    @property
    def is_done(self) -> bool:
        """Whether this very trial has reached its end, and has nothing left to ask."""
        if self.earlier is None or self.earlier.live or self.earlier.cut_short:
            return False
        return not any(each.pending(retry=self.policy.no_cache) for each in self.passes)

    @property
    def unfinished(self) -> Job | None:
        """The earlier job of this trial, if it left something undone and so is to go on."""
        if self.earlier is None or self.earlier.status == "completed" or self.is_done:
            return None
        return self.earlier

    def pending(self, one_pass: Pass) -> list[Label]:
        """Return the labels that one of the passes will ask about."""
        return one_pass.pending(retry=self.policy.no_cache or self.unfinished is not None)


def plan_trial(
    store: Store,
    draft: Rubric,
    saved: Rubric | None,
    *,
    runs: Sequence[Run],
    basis: Basis,
    found: Sequence[Label],
    judges: Judges,
    policy: CallPolicy,
    sample: int | None,
) -> TrialPlan:
    """Work out a trial on the labels that were `found`. `saved` has the draft's name, if any has."""
    size = _checked_size(sample)
    fingerprints = _checked_fingerprints(judges)
    first_judge = judges.models[0]
    is_edit = saved is not None and saved.fingerprint != draft.fingerprint
    compared = saved if is_edit else None
    for run in runs:
        _require_fit(draft, run)
        if compared and not _fits(compared, run):
            compared = None

    if not found:
        raise EvalcoreError(sentences.NO_LABELS)
    labels = _sample(found, size)
    grading = Grading({}, [], [])
    # An unchanged rubric is not compared with the verdicts that it gave itself.
    if not compared and not stored_verdicts(store, labels, first_judge, draft):
        grading = present_grading(store, labels)
    seen = _seen_by(store, [draft, saved, *_rubrics_behind(store, grading)], labels)

    identity = _attempt_identity(labels, judges, draft)
    spec = TrialSpec(
        rubric=draft.name,
        draft=draft,
        before="saved" if compared else "grading" if grading.verdicts else "nothing",
        saved=compared,
        basis=basis,
        sample=size,
        label_keys=tuple(label.key for label in labels),
        seen=tuple(sorted(seen)),
        judges=fingerprints,
        attempt=attempt_number(store, labels, identity),
    )
    # Measuring a saved rubric by itself is no attempt at a gain.
    if spec.before == "nothing" and saved and not is_edit:
        spec = spec.replace(attempt=0)
    before = sentences.before_name(compared, first_judge.label, grading.runs, grading.judges)
    graded_models = [run.spec.model for run in runs]
    warnings = [self_judging_warning(model, graded_models) for model in judges.models]
    same = [job for job in trial_jobs(store, runs) if spec_of(job).fingerprint == spec.fingerprint]
    return TrialPlan(
        spec=spec,
        runs=runs,
        judges=judges,
        policy=policy,
        labels=labels,
        passes=passes_of(store, spec, judges.models, labels),
        earlier=same[0] if same else None,
        summary=[
            *sentences.selection_notes(
                len(found), len(labels), sum(label.question in seen for label in labels)
            ),
            sentences.comparison_text(before),
        ],
        warnings=[warning for warning in warnings if warning],
    )


def create_trial_job(store: Store, plan: TrialPlan) -> Job:
    """Count a plan's attempt, and store its job. An unfinished job of the same trial goes on."""
    _require_any_server([each.model for each in plan.passes if plan.pending(each)])
    with store.database.locked():
        for job in trial_jobs(store, plan.runs):
            if job.live:
                raise EvalcoreError(
                    f"A draft is already being tried on these labels, as job {job.id}. Wait for "
                    "it, or cancel it."
                )
        if plan.unfinished:
            job = plan.unfinished.replace(models=tuple(plan.judges.models))
            return mark_starting(store, job, plan.policy)
        run_ids = [store.runs.get(run.id).id for run in plan.runs]  # One may have been deleted.
        spec = plan.spec
        with store.database.write():
            if spec.attempt:
                identity = _attempt_identity(plan.labels, plan.judges, spec.draft)
                spec = spec.replace(attempt=note_attempt(store, plan.labels, identity))
            job = new_job(
                RUBRIC_TRIAL,
                f"Trying a draft rubric on {count(len(plan.labels), 'label')}",
                plan.policy,
                spec=spec.model_dump(mode="json"),
                models=plan.judges.models,
                run_ids=run_ids,
            )
            return store.jobs.add(job)


def trial_jobs(store: Store, runs: Sequence[Run]) -> list[Job]:
    """Return the trials on any of these runs, newest first."""
    run_ids = {run.id for run in runs}
    jobs = store.jobs.all(RUBRIC_TRIAL)
    return [job for job in jobs if not job.imported and not run_ids.isdisjoint(job.run_ids)]


def spec_of(job: Job) -> TrialSpec:
    """Read what a trial's job does."""
    if job.kind != RUBRIC_TRIAL:
        raise EvalcoreError(f"Job {job.id} is not a trial of a rubric.")
    return TrialSpec.model_validate(job.spec)


def _require_any_server(models: Sequence[Model]) -> None:
    """Refuse judges of which none can be reached. One that is down must not hold up the others."""
    errors = []
    for model in models:
        try:
            require_servers([model])
        except EvalcoreError as error:
            errors.append(error)
    if errors and len(errors) == len(models):
        raise errors[0]


def _attempt_identity(labels: Sequence[Label], judges: Judges, draft: Rubric) -> str:
    """Only the first judge can show a gain, so adding others makes no new attempt."""
    first = judges.models[0]
    fingerprint = judge_fingerprint(first, judges.functions.get(first.label))
    return attempt_identity(labels, fingerprint, draft)


def _sample(labels: Sequence[Label], size: int) -> list[Label]:
    """Draw labels by their keys, which are hashes, so that they spread over many questions."""
    keys = set(sorted(label.key for label in labels)[:size])
    return [label for label in labels if label.key in keys]


def _checked_size(sample: int | None) -> int:
    if sample is None:
        return DEFAULT_SAMPLE
    if isinstance(sample, bool) or not isinstance(sample, int) or not 0 < sample <= MAX_SAMPLE:
        raise EvalcoreError(f"The sample must be a whole number from 1 to {MAX_SAMPLE:,}.")
    return sample


def _checked_fingerprints(judges: Judges) -> tuple[str, ...]:
    if not 0 < len(judges.models) <= MAX_JUDGES:
        raise EvalcoreError(f"Name at least one judge, and at most {MAX_JUDGES}.")
    labels: dict[str, str] = {}
    for model in judges.models:
        fingerprint = judge_identity(model, judges.functions.get(model.label))
        if fingerprint in labels:
            raise EvalcoreError(
                f"“{labels[fingerprint]}” and “{model.label}” are the same judge. Name it once."
            )
        labels[fingerprint] = model.label
    return tuple(labels)


def _require_fit(rubric: Rubric, run: Run) -> None:
    """Refuse a rubric that needs a column or a context which a run's dataset lacks, or that reads labels."""
    rubric_template(rubric, run.dataset.column_names).require_known("The rubric")
    require_hidden_labels(rubric, [run])
    require_context(run.dataset, rubric, [run.spec.model])


def _fits(rubric: Rubric, run: Run) -> bool:
    try:
        _require_fit(rubric, run)
    except EvalcoreError:
        return False
    return True


def _seen_by(
    store: Store, rubrics: Iterable[str | Rubric | None], labels: Sequence[Label]
) -> set[str]:
    """Return the questions of these labels that any of the rubrics has seen."""
    keys: set[str] = set()
    different = {
        (each.fingerprint, *each.tuned_on): each for each in rubrics if isinstance(each, Rubric)
    }
    for rubric in different.values():
        keys |= seen_questions(store, rubric, places_of(labels))
    return keys & {label.question for label in labels}


def _rubrics_behind(store: Store, grading: Grading) -> list[str | Rubric | None]:
    records = [store.judges.get(name) for name in grading.judges]
    of_judges = [record.criteria for record in records if record]
    return [*of_judges, *(run.spec.scoring.rubric for run in grading.runs)]
