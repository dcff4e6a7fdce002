"""The part of the workspace that teaches a judge from people's labels."""

from collections.abc import Sequence
from pathlib import Path

from evalcore.analysis.labels.records import AgreementChange
from evalcore.analysis.preference import judges_named
from evalcore.analysis.tuning.records import Tuning, TuningResult
from evalcore.jobs.label_attempts import attempt_number
from evalcore.jobs.pairwise.plan import pairwise_jobs
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.tuning.estimate import estimate_tuning
from evalcore.jobs.tuning.material import Material, gather_material
from evalcore.jobs.tuning.plan import (
    TuningPlan,
    create_tuning_job,
    plan_tuning,
    tuning_jobs,
    tunings,
)
from evalcore.jobs.tuning.results import change_of, lacking_labels, result_of
from evalcore.jobs.tuning.subject import TuningRequest
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.files import write_whole
from evalcore.records.jobs import TUNING, Job
from evalcore.records.options import ProviderOptions, RunOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.reports.sentences import tuning as sentences
from evalcore.store import Store
from evalcore.workspace.rubrics import Rubrics

__all__ = ["JudgeTuning", "Material", "TuningPlan", "TuningRequest"]


class JudgeTuning:
    """Drafts of better rubrics, made from a judge's disagreements, as `Workspace.tuning`.

    `material` finds the labels, `plan` checks the request, `estimate` says what it would cost, and
    `create` stores its job. Once that has ended, `result` reads the draft and its test at no cost.
    Only `save` stores a draft as a rubric.
    """

    def __init__(self, store: Store, inputs: InputResolver, rubrics: Rubrics) -> None:
        self._store = store
        self._inputs = inputs
        self._rubrics = rubrics

    def material(self, runs: Sequence[Run], request: TuningRequest | None = None) -> Material:
        """Find people's labels on some runs, and split them into a tuning and a held-out part.

        Args:
            runs: The runs whose answers people have labelled.
            request: The rubric and the kind of label. What it leaves open is the runs' own.

        Raises:
            EvalcoreError: A run has no answers, or the rubric is unclear or does not fit the runs.
        """
        return gather_material(self._store, self._inputs, runs, request or TuningRequest())

    def plan(
        self, material: Material, request: TuningRequest, options: ProviderOptions
    ) -> TuningPlan:
        """Work out what teaching a judge has to do. Nothing is stored or paid for.

        Args:
            material: The labels.
            request: The judge and the teacher.
            options: The budget and the limits on calls. With `no_cache`, all is asked afresh.

        Raises:
            EvalcoreError: There is no judge, or a model or an option is not valid.
        """
        return plan_tuning(self._store, material, request, options)

    def notes(self, plan: TuningPlan) -> list[str]:
        """Return what the user should know before starting a plan."""
        return [*plan.material.notes, *self._version_notes(plan.material.subject.criteria)]

    def estimate(self, plan: TuningPlan) -> CostEstimate:
        """Estimate the calls and the cost of a plan."""
        return estimate_tuning(self._store, plan)

    def estimate_text(self, plan: TuningPlan, estimate: CostEstimate) -> str:
        """Put the estimate of a plan into sentences."""
        if result := self.without_test(plan):
            return f"{result.verdict} No call is made."
        attempt = attempt_number(self._store, plan.state.held_out)
        return sentences.tuning_estimate_text(plan.state, estimate, attempt)

    def create(self, plan: TuningPlan) -> Job:
        """Store a plan's job. If the same request left one unfinished, that is made ready again.

        Raises:
            EvalcoreError: The plan has an `obstacle` or `is_done`, a judge is being taught on these
                runs already, or a model's server does not answer.
        """
        return create_tuning_job(self._store, plan)

    def jobs(self, runs: Sequence[Run]) -> list[Job]:
        """Return the jobs that teach a judge on exactly these runs, newest first."""
        return tuning_jobs(self._store, runs)

    def lacking_labels(self, material: Material) -> TuningResult | None:
        """Say why these labels could not test any draft, or return None if they could."""
        return lacking_labels(self._store, material)

    def without_test(self, plan: TuningPlan) -> TuningResult | None:
        """Return the result of a plan that has an `obstacle`, or None for any other."""
        names = {"judge": plan.judge.label, "teacher": plan.teacher.label}
        if result := self.lacking_labels(plan.material):
            return result.replace(**names)
        if plan.obstacle is None:
            return None
        run_ids = [run.id for run in plan.material.runs]
        return result_of(plan.state.replace(dead_end="no disagreements"), run_ids, None, **names)

    def state(self, job: Job) -> Tuning:
        """Return what a job works from and has found, with its rubric under its present name.

        Raises:
            EvalcoreError: The job does not teach a judge, or has been deleted.
        """
        state = tunings(self._store).get(job.uid) if job.kind == TUNING else None
        if state is None:
            raise EvalcoreError(f"Job {job.id} has no draft of a rubric.")
        if not isinstance(state.criteria, Rubric):
            return state
        name = self._store.jobs.get(job.id).spec["rubric"]
        criteria = state.criteria.replace(name=name)
        if state.base.name != state.criteria.name:  # The draft has a name of its own.
            return state.replace(criteria=criteria)
        return state.replace(
            criteria=criteria,
            base=state.base.replace(name=name),
            draft=state.draft.replace(name=name) if state.draft else None,
        )

    def change(self, job: Job) -> AgreementChange | None:
        """Return the change in agreement on a job's held-out labels, once its test has ended."""
        return change_of(self.state(job), self._store.jobs.get(job.id))

    def result(self, job: Job) -> TuningResult:
        """Read a job's draft, and how it did on the held-out labels. No model is called.

        Raises:
            EvalcoreError: The job does not teach a judge, or has been deleted.
        """
        state = self.state(job)
        names = {"judge": job.models[0].label, "teacher": job.models[-1].label}
        result = result_of(state, job.run_ids, self.change(job), **names)
        notes = result.notes
        if not self.saved_version(job):
            notes += tuple(self._version_notes(state.criteria))
        return result.replace(job_id=job.id, notes=notes)

    def save(self, job: Job, *, replace: bool = False) -> Rubric:
        """Store a job's draft as the next version of its rubric.

        The draft of a built-in rubric is stored under a name of its own.

        Args:
            job: The job.
            replace: Whether it may take the place of a later version, or of another rubric.

        Returns:
            The new version, or the one that is the draft already.

        Raises:
            EvalcoreError: The job has no draft, or its draft did worse or has not been tested.
            NameTakenError: The rubric has changed since the job began, or its name is another's.
        """
        state = self.state(job)
        if state.draft is None:
            raise EvalcoreError(f"Job {job.id} has no draft of a rubric.")
        if reason := self.reason_not_to_save(job):
            raise EvalcoreError(reason)
        saved = self.saved_version(job)
        if saved and saved.fingerprint == state.draft.fingerprint and not replace:
            return saved
        if original := self.original(job):
            return self._rubrics.revise(original, state.draft, replace=replace)
        return self._rubrics.create(state.draft, replace=replace)

    def reason_not_to_save(self, job: Job) -> str | None:
        """Say why `save` refuses a job's draft, or return None if its test allows it."""
        change = self.change(job)
        if change is None or change.outcome in ("too few", "one-sided"):
            return sentences.UNTESTED_NOT_SAVED
        return sentences.WORSE_NOT_SAVED if change.outcome == "worse" else None

    def original(self, job: Job) -> Rubric | None:
        """Return the saved version that a job's draft revises, or None if it is a new rubric."""
        state = self.state(job)
        start = self._stored_version(state.criteria)
        return start if start and start.name == state.base.name else None

    def note_saved(self, job_id: str, saved: Rubric) -> None:
        """Record that a rubric was saved from a job's draft, which may have been edited first."""
        with self._store.database.write():
            for job in self._store.jobs.all(TUNING):
                if job.id == job_id and (state := tunings(self._store).get(job.uid)):
                    tunings(self._store).put(job.uid, state.replace(saved_as=saved.fingerprint))

    def saved_version(self, job: Job) -> Rubric | None:
        """Return the version that was saved from a job's draft in the editor, or that equals it."""
        state = self.state(job)
        if state.draft is None:
            return None
        names = sorted(self._rubrics.all(), key=lambda name: name != state.base.name)
        versions = [each for name in names for each in reversed(self._rubrics.versions(name))]
        for fingerprint in (state.saved_as, state.draft.fingerprint):
            for version in versions:
                knows_tuning = set(version.tuned_on).issuperset(state.draft.tuned_on)
                if version.fingerprint == fingerprint and knows_tuning:
                    return version
        return None

    def grading_options(self, job: Job, rubric: Rubric) -> RunOptions:
        """Return the options with which a job's judge grades its runs again, by another rubric.

        Any rules that stood beside the runs' rubric stay. For `workspace.runs.plan_rescore`.
        """
        judge = job.models[0]
        options = RunOptions(judge=judge.label, rubric=rubric)
        if judge.connection and judge.address_given:
            options = options.replace(base_url=judge.connection.base_url)
        if judge.price_given:
            options = options.replace(judge_price=judge.price)
        if not judge.cap_is_default:
            options = options.replace(judge_max_tokens=judge.max_tokens)
        scoring = self._store.runs.get(job.run_ids[-1]).spec.scoring
        if scoring.rubric is None:
            return options
        return options.replace(
            scorers=tuple({"name": spec.kind, **spec.options} for spec in scoring.rules),
            threshold=scoring.threshold,
            judge_unscored=scoring.judge_unscored,
        )

    def graded_again(self, job: Job) -> list[Run]:
        """Return the newest run that a job's saved draft has graded, for each of the job's runs.

        The list is empty unless there is one for each.
        """
        saved = self.saved_version(job)
        if saved is None:
            return []
        newest = {}
        for run in sorted(self._store.runs.all(), key=lambda run: int(run.id)):
            rubric = run.spec.scoring.rubric
            if rubric and rubric.fingerprint == saved.fingerprint:
                newest[run.dataset.id, run.model] = run
        wanted = [(run.dataset.id, run.model) for run in map(self._store.runs.get, job.run_ids)]
        if len(set(wanted)) < len(wanted) or not newest.keys() >= set(wanted):
            return []
        return [newest[key] for key in wanted]

    def taught_judge(self, job: Job) -> str | None:
        """Return the name under which a job's judge votes by its saved draft, once it has begun."""
        saved = self.saved_version(job)
        if saved is None:
            return None
        a, b = map(self._store.runs.get, job.run_ids[:2])
        for judging in pairwise_jobs(self._store, a, b):
            name = judging.models[0].label
            record = self._store.judges.get(name)
            if record is None or not isinstance(record.criteria, Rubric):
                continue
            is_same_model = bool(judges_named(job.models[0].label, [name]))
            if is_same_model and record.criteria.fingerprint == saved.fingerprint:
                return name
        return None

    def check_file(self, path: Path) -> None:
        """Raise `EvalcoreError` if a draft could not be written to this path."""
        if path.suffix.lower() not in (".yaml", ".yml", ".json"):
            raise EvalcoreError(f"Cannot write {path}: a rubric's file ends in .yaml or .json.")
        if path.is_dir():
            raise EvalcoreError(f"Cannot write {path}: it is a folder.")
        if not path.parent.is_dir():
            raise EvalcoreError(f"Cannot write {path}: there is no such folder.")
        if self._store.is_own_file(path):
            raise EvalcoreError(f"Cannot write {path}: the workspace needs that file.")

    def write(self, draft: Rubric, path: Path) -> None:
        """Write a draft to a YAML or JSON file, whole or not at all."""
        self.check_file(path)
        with write_whole(path) as file:
            file.write(self._rubrics.export(draft, as_json=path.suffix.lower() == ".json").encode())

    def _stored_version(self, criteria: str | Rubric | None) -> Rubric | None:
        if not isinstance(criteria, Rubric):
            return None
        versions = reversed(self._rubrics.versions(criteria.name))
        return next((each for each in versions if each.fingerprint == criteria.fingerprint), None)

    def _version_notes(self, criteria: str | Rubric | None) -> list[str]:
        start = self._stored_version(criteria)
        if start and (latest := self._rubrics.versions(start.name)[-1]).version > start.version:
            return [sentences.later_version_note(start, latest)]
        return []
