"""Trying wordings of a prompt on a few cases, side by side."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.tuning_notes import with_tuning_notes
from evalcore.jobs.playground.earlier_runs import EarlierRun, find_earlier_runs, plan_without
from evalcore.jobs.playground.job import TrialSpec
from evalcore.jobs.playground.trial import Trial
from evalcore.records.calls import Amount
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.records.options import RunOptions
from evalcore.records.playground import (
    DEFAULT_CASES,
    TrialCases,
    TrialTable,
)
from evalcore.reports.sentences.playground import unfinished_text
from evalcore.store import Store
from evalcore.workspace import dependents
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.playground.variants import PlaygroundVariants, VariantLike

__all__ = ["EarlierRun", "PastTrial", "Playground", "Trial"]
_ONLY_FOR_RUNS = {"repeats": 1, "stop_early": False, "judge_sample": None, "limit": None}
"""A trial asks each of its cases once and judges them all, whatever the full run is to do."""


class PastTrial(NamedTuple):
    """A trial that was asked: its job, and the variants, scoring and cases that it had."""

    job: Job
    spec: TrialSpec


class Playground(PlaygroundVariants):
    """The playground, reached as `workspace.playground`.

    Every reply is kept until its dataset is deleted, and is found again by what was asked. So only
    a new wording or a new case is paid for. Trials make no runs, but count against the monthly
    budget.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> dataset = workspace.datasets.add("examples/tickets.csv")
        >>> prompts = ["{input}", "Answer with a number only: {input}"]
        >>> variants = [evalcore.Variant(model="ollama:llama3.2", prompt=each) for each in prompts]
        >>> trial = workspace.playground.plan(dataset, variants, cases=10)
        >>> trial.estimate().calls
        20
    """

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        super().__init__(store, inputs)
        self._jobs = jobs

    def plan(
        self,
        dataset: Dataset | str,
        variants: Sequence[VariantLike],
        cases: TrialCases | int = DEFAULT_CASES,
        **options: Any,
    ) -> Trial:
        """Check a trial, without storing or calling anything.

        Args:
            dataset: A stored dataset, or its name.
            variants: One to four. Each is a `Variant`, its fields as a dict, or a model's name.
            cases: What `sample`, `failures` or `tagged` gave, or the size of a random sample.
            **options: The scoring and the limits, as for `evalcore.run`: `scorers`, `judge`,
                `rubric`, `budget_usd`, `base_url` and so on. The budget is that of each `ask`.

        Returns:
            The trial. Its `estimate()` says what asking would cost, and its `table()` holds the
            answers that are already there.

        Raises:
            EvalcoreError: A variant or an option is not valid, or there are no cases.
        """
        dataset = self._stored(dataset)
        if not isinstance(cases, TrialCases):
            cases = self.sample(dataset, cases)
        if cases.dataset_id != dataset.id:
            raise EvalcoreError(f"These cases were chosen from another dataset than {dataset.ref}.")
        if not cases.positions:
            raise EvalcoreError("There are no such cases, so there is nothing to try.")
        chosen = self._variants(variants)
        run_options = RunOptions.parse(options, "An option").replace(**_ONLY_FOR_RUNS)
        return Trial(self._plan(dataset, chosen, run_options), chosen, cases)

    def create(self, trial: Trial) -> Job | None:
        """Store the job that asks for what a trial lacks, for `workspace.jobs` to work on.

        Returns:
            The job, or None if everything has been answered or is being asked by another job.

        Raises:
            EvalcoreError: A server does not answer.
        """
        job = trial.create_job()
        self._models.note_trial(
            trial.dataset,
            trial.cases,
            at_random=trial.choice.is_random,
            failures_of=trial.choice.run_id,
        )
        return job

    def ask(self, trial: Trial) -> TrialTable:
        """Ask for what a trial lacks, try its errors again, and wait for the answers.

        Returns:
            The table of cases and variants.

        Raises:
            EvalcoreError: A server does not answer, or the budget or a provider stopped the work.
                The answers that had arrived are kept.
        """
        if job := self.create(trial):
            (ended,) = self._jobs.execute(job, functions=trial.functions)
            if ended.cut_short:
                raise EvalcoreError(unfinished_text(ended.reason))
        return trial.table()

    def plan_runs(
        self, dataset: Dataset | str, variants: Sequence[VariantLike], **options: Any
    ) -> Plan:
        """Plan a run of each variant on all cases, which reuses the trials' answers and verdicts.

        The arguments are those of `plan`. Give the result to `workspace.runs.estimate`, and to
        `create_runs`. With `no_cache=True`, nothing is reused.
        """
        run_options = RunOptions.parse(options, "An option")
        plan = self._plan(self._stored(dataset), self._variants(variants), run_options)
        plan.specs = [spec.replace(reuses_trials=True) for spec in plan.specs]
        return with_tuning_notes(plan)

    def earlier_runs(self, plan: Plan) -> list[EarlierRun | None]:
        """For each run that `plan_runs` planned, find one that has asked the same before.

        It is on the same version of the dataset, with the same server, model, texts and settings,
        under any name. With `no_cache=True`, none is found.
        """
        return find_earlier_runs(plan)

    def reuse(self, plan: Plan, earlier: Sequence[EarlierRun | None]) -> Plan | None:
        """Leave out of a plan what some earlier runs have done.

        Args:
            plan: What `plan_runs` gave.
            earlier: What `earlier_runs` gave, with None for any variant that is to be asked again.

        Returns:
            The plan without the runs that exist, or None if all do. Where only the scoring differs,
            the new run scores the earlier one's answers.
        """
        return plan_without(plan, earlier)

    def create_runs(self, plan: Plan) -> Job:
        """Store the runs that `plan_runs` planned, and return the job that is to make them.

        Raises:
            EvalcoreError: A trial is still asking for answers that these runs would pay for again.
        """
        models = {spec.model.replace(label="") for spec in plan.specs if not spec.outputs_from}
        for job, spec in self.history(plan.dataset):
            asked = {spec.models[cell.column].replace(label="") for cell in spec.missing}
            if job.live and asked & models:
                raise EvalcoreError(
                    "A trial is still asking for some of these answers. Wait for it or cancel it, "
                    "so that they are not paid for twice."
                )
        return plan.create()

    def history(self, dataset: Dataset | str) -> list[PastTrial]:
        """List the trials that were asked on a version of a dataset, newest first."""
        jobs = self._jobs_on(self._stored(dataset))
        return [PastTrial(job, TrialSpec.model_validate(job.spec)) for job in jobs]

    def spent(self, dataset: Dataset | str) -> tuple[int, Amount]:
        """Return how many calls the trials on a dataset have made, and what those have cost."""
        from evalcore.analysis.usage import budget_of

        jobs = self._jobs_on(self._stored(dataset))
        calls = sum(each.calls - each.cached for each in self._store.calls.totals(jobs=jobs))
        used, _ = budget_of(self._store, jobs=jobs)
        return calls, used

    def clear(self, dataset: Dataset | str) -> None:
        """Erase the trials on a version of a dataset, with their answers, for every visitor.

        Use it when a model has changed behind its name. What was spent still counts for the month,
        and the cases still count as tried.

        Raises:
            EvalcoreError: A trial is at work on the dataset.
        """
        dataset = self._stored(dataset)
        with self._store.deleting():
            jobs = self._jobs_on(dataset)
            dependents.require_ended(self._store, jobs)
            self._store.playground.delete(dataset)
            for job in jobs:
                self._store.jobs.delete(job)

    def _jobs_on(self, dataset: Dataset) -> list[Job]:
        jobs = self._store.jobs.all(PLAYGROUND)
        return [job for job in jobs if job.spec["playground_dataset"] == dataset.id]
