"""The part of the workspace in which a draft rubric is tried on the answers that people graded."""

from collections.abc import Sequence
from typing import Any

from evalcore.analysis.labels.gathering import gather_labels
from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.rubric_trial.records import TrialResult
from evalcore.guard import call_policy
from evalcore.jobs.create import resolve_judges
from evalcore.jobs.label_judge import LabelledCase, read_labelled
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.rubric_trial.estimate import estimate_trial
from evalcore.jobs.rubric_trial.listing import open_all_to_view
from evalcore.jobs.rubric_trial.passes import TrialSpec
from evalcore.jobs.rubric_trial.plan import (
    DEFAULT_SAMPLE,
    MAX_JUDGES,
    MAX_SAMPLE,
    TrialPlan,
    create_trial_job,
    plan_trial,
    spec_of,
    trial_jobs,
)
from evalcore.jobs.rubric_trial.result import trial_result
from evalcore.jobs.rubric_trial.sources import LabelSource, in_stable_order, label_sources
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import Job
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import find_name
from evalcore.reports.sentences.rubric_trials import NO_LABELS
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.runs import Runs

__all__ = ["DEFAULT_SAMPLE", "MAX_JUDGES", "MAX_SAMPLE", "LabelSource", "RubricTrials", "TrialPlan"]

_LABEL_SETS_KEPT = 64
Judges = str | Function | Sequence[str | Function]


class RubricTrials:
    """Trials of rubrics and judges against people's labels, as `Workspace.rubric_trials`.

    `run` does a whole trial. For an estimate first, or a job of its own, use `plan`, `estimate`,
    `create` and `result`.
    """

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs, runs: Runs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self._runs = runs
        self._label_sets: dict[object, list[Label]] = {}

    def run(
        self,
        draft: Rubric,
        judges: Judges,
        runs: Sequence[Run] | None = None,
        *,
        basis: Basis | None = None,
        sample: int | None = None,
        **options: Any,
    ) -> TrialResult:
        """Try a draft on people's labels. Verdicts that are stored already cost nothing.

        Args:
            draft: The rubric to try. It is compared with the saved rubric of its name, or else with
                what graded the runs.
            judges: One judge, or up to four, each as "PROVIDER:NAME", a saved model's name or a
                function from prompt to text. The first gives the figures before and after.
            runs: The runs whose answers people graded. By default they are the labelled runs of the
                newest dataset that has any.
            basis: "marks" for grades of single answers, or "choices" for choices between two. By
                default it is marks, if there are any.
            sample: The most labels to try, as a random sample. By default it is 200.
            **options: The budget and the limits on calls, such as `budget_usd` or `base_url`. With
                `no_cache`, a judge is asked again where its reply held no verdict.

        Returns:
            The agreement before and after, each judge's figures, and the verdicts on the labels of
            the tuning half. `result` can list the held-out half too.

        Raises:
            EvalcoreError: There are no labels, an option is not valid, no judge can be reached, or
                the budget ran out. Running it again then goes on where it stopped.
        """
        chosen = ProviderOptions.parse(options, "An option")
        plan = self.plan(draft, judges, runs, chosen, basis=basis, sample=sample)
        if plan.is_done and plan.earlier:
            return self.result(plan.earlier)
        (job,) = self._jobs.execute(self.create(plan), functions=plan.judges.functions)
        return self.result(job)

    def sources(self) -> list[LabelSource]:
        """List the datasets that may have labels, newest first, once for marks and once for choices."""
        return label_sources(self._store)

    def labels(self, runs: Sequence[Run], basis: Basis = "marks") -> list[Label]:
        """Return people's labels on the answers of some runs, in a fixed random order."""
        runs = self._as_stored(runs)
        state = (basis, self._store.votes.revision(), *(run.revision for run in runs))
        labels = self._label_sets.get(state)
        if labels is None:
            if len(self._label_sets) >= _LABEL_SETS_KEPT:
                self._label_sets.clear()
            labels = self._label_sets[state] = gather_labels(self._store, runs, basis)
        return list(labels)

    def add_runs(self, source: LabelSource) -> None:
        """Store a file's graded answers as runs without scores, so that a draft can be tried on them.

        No model is called. It does nothing unless the source has `models_without_run`.
        """
        if source.models_without_run:
            options = {"scorers": ["none"], "outputs": source.models_without_run}
            plan = self._runs.plan(source.dataset, RunOptions.parse(options, "An option"))
            if not self._runs.made_by(plan):
                self._jobs.execute(self._runs.create(plan))

    def plan(
        self,
        draft: Rubric,
        judges: Judges,
        runs: Sequence[Run] | None = None,
        options: ProviderOptions | None = None,
        *,
        basis: Basis | None = None,
        sample: int | None = None,
    ) -> TrialPlan:
        """Check a trial without storing or calling anything. The arguments are those of `run`."""
        options = options or ProviderOptions()
        names = [judges] if isinstance(judges, str) or callable(judges) else judges
        resolved = resolve_judges(self._store, names, options)
        runs, basis = self._labelled(runs, basis)
        rubrics = self._inputs.rubrics()
        return plan_trial(
            self._store,
            draft,
            rubrics.get(find_name(draft.name, rubrics) or ""),
            runs=runs,
            basis=basis,
            found=self.labels(runs, basis),
            judges=resolved,
            policy=call_policy(options, resolved.models, self._store.documents.settings().monthly),
            sample=sample,
        )

    def estimate(self, plan: TrialPlan) -> CostEstimate:
        """Estimate the calls and the cost of a plan."""
        return estimate_trial(self._store, plan)

    def create(self, plan: TrialPlan) -> Job:
        """Store a plan's job, for `workspace.jobs.execute` or `start`. This counts as an attempt.

        Raises:
            EvalcoreError: A trial is at work on these runs already, or no judge can be reached.
        """
        return create_trial_job(self._store, plan)

    def jobs(self, runs: Sequence[Run]) -> list[Job]:
        """Return the trials on any of these runs, newest first."""
        return trial_jobs(self._store, runs)

    def spec(self, job: Job) -> TrialSpec:
        """Return what a trial tried: its draft, its labels, and what it was compared with."""
        return spec_of(job)

    def result(self, job: Job | str, *, list_held_out: bool = False) -> TrialResult:
        """Read what a trial has shown. No model is called.

        The labels that the result lists are no evidence for any rubric that is written afterwards.

        Args:
            job: The trial's job, or its id.
            list_held_out: Whether to list the held-out half too. That cannot be undone.

        Raises:
            EvalcoreError: The job is still at work, or was cut short and has to be resumed.
        """
        job = self._jobs.get(job if isinstance(job, str) else job.id)
        spec = spec_of(job)
        labels = self.labels(self._store.runs.of_job(job), spec.basis)
        own = spec.own_labels(labels)
        return trial_result(self._store, self._inputs, job, own, list_held_out=list_held_out)

    def list_held_out(self, runs: Sequence[Run]) -> None:
        """Open all the labels on some runs to view, so that the Trust page lists them.

        They are then no evidence for any rubric that is written afterwards. That cannot be undone.
        """
        labels = [*self.labels(runs, "marks"), *self.labels(runs, "choices")]
        open_all_to_view(self._store, self._inputs, self._as_stored(runs), labels)

    def read(self, labels: Sequence[Label]) -> list[LabelledCase]:
        """Return the case and the answers of each of some labels."""
        return [item for chunk in read_labelled(self._store, labels) for item in chunk]

    def _as_stored(self, runs: Sequence[Run]) -> list[Run]:
        return in_stable_order([self._runs.get(run_id) for run_id in {run.id for run in runs}])

    def _labelled(self, runs: Sequence[Run] | None, basis: Basis | None) -> tuple[list[Run], Basis]:
        """Fill in the runs and the kind of label, with the first that have any labels."""
        bases: list[Basis] = [basis] if basis else ["marks", "choices"]
        if not set(bases) <= {"marks", "choices"}:
            raise EvalcoreError("The basis must be “marks” or “choices”.")
        if runs is None:
            candidates = [(each.runs, each.basis) for each in self.sources() if each.basis in bases]
        else:
            candidates = [(tuple(runs), each) for each in bases]
        for its_runs, its_basis in candidates:
            if self.labels(its_runs, its_basis):
                return self._as_stored(its_runs), its_basis
        if runs is None and any(source.models_without_run for source in self.sources()):
            raise EvalcoreError(
                "The answers that people graded have no run yet. Run their dataset first, which "
                "needs no model."
            )
        raise EvalcoreError(NO_LABELS)
