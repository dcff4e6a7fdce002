"""Trying wordings of a prompt on a few cases, side by side."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompt_checks import placed_answer_key
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.tuning_notes import with_tuning_notes
from evalcore.jobs.playground.cases import first_cases, runs_with_tags
from evalcore.jobs.playground.job import TrialSpec
from evalcore.jobs.playground.trial import Trial
from evalcore.jobs.playground.variants import plan_variants, spelled_out, variant_of, with_names
from evalcore.records.calls import Amount
from evalcore.records.datasets import Case, Dataset, Message
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.records.models import Model, SavedModel, Settings
from evalcore.records.options import RunOptions
from evalcore.records.playground import (
    DEFAULT_CASES,
    MAX_VARIANTS,
    TrialCases,
    TrialTable,
    Variant,
)
from evalcore.records.runs import Run
from evalcore.reports.sentences.playground import unfinished_text
from evalcore.store import Store
from evalcore.workspace import dependents
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.models import Models
from evalcore.workspace.saved_addresses import at_saved_address
from evalcore.workspace.tags import Tags

__all__ = ["PastTrial", "Playground", "Trial"]
VariantLike = Variant | Mapping[str, Any] | str
_ONLY_FOR_RUNS = {"repeats": 1, "stop_early": False, "judge_sample": None, "limit": None}
"""A trial asks each of its cases once and judges them all, whatever the full run is to do."""


class PastTrial(NamedTuple):
    """A trial that was asked: its job, and the variants, scoring and cases that it had."""

    job: Job
    spec: TrialSpec


class Playground:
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
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self._models = Models(store)
        self._tags = Tags(store)

    def sample(self, dataset: Dataset | str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose a seeded random sample of cases. A larger one starts with the same cases.

        Args:
            dataset: A stored dataset, or its name.
            size: How many cases, from 5 to 50. There are fewer if the dataset has fewer.

        Raises:
            EvalcoreError: There is no such dataset, or the size is out of range.
        """
        return first_cases(self._store, self._stored(dataset), size)

    def failures(self, run: Run | str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose some of the cases that a run, or the run with an id, failed. See `sample`."""
        run = self._store.runs.get(run.id if isinstance(run, Run) else run)
        failed = self._store.results.positions(run.id, "failed")
        return first_cases(self._store, run.dataset, size, failed).replace(run_id=run.id)

    def tagged(self, dataset: Dataset | str, tag: str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose some of the cases that have a tag, on the case or on an answer. See `sample`."""
        dataset = self._stored(dataset)
        tagged = self._tags.positions(runs_with_tags(self._store, dataset), tag)
        return first_cases(self._store, dataset, size, tagged).replace(tag=tag)

    def tag_names(self, dataset: Dataset | str) -> list[str]:
        """List the tags that `tagged` can be given for a dataset."""
        runs = runs_with_tags(self._store, self._stored(dataset))
        return self._tags.names(runs) if runs else []

    def messages(self, dataset: Dataset, settings: Settings, case: Case) -> tuple[Message, ...]:
        """Fill in a variant's prompt for one case, exactly as it would be sent.

        Raises:
            EvalcoreError: The prompt names no column, or one that the dataset lacks.
        """
        model = Model(label="", source="provider", name="").replace(**settings.chosen())
        return PromptBuilder(model, dataset).request(case, repeat=0).messages

    def check(self, dataset: Dataset, variant: Variant, **options: Any) -> None:
        """Check one variant by itself, more quickly than `plan` does with the same options.

        Raises:
            EvalcoreError: Its model cannot be called with its settings, or its prompt is faulty.
        """
        model = ModelResolver(self._store).model(variant.model, variant, options.get("base_url"))
        if placed_answer_key(model, dataset):  # Whether that is a fault depends on the scoring.
            self.plan_runs(dataset, [variant], **options)

    def cases(self, dataset: Dataset, positions: Sequence[int]) -> list[Case]:
        """Read the cases at some positions."""
        return self._store.datasets.at(dataset, positions)

    def variant_of(self, run: Run) -> Variant | None:
        """Return a run's model and wording as a variant, or None if it called no provider here."""
        if run.spec.model.connection is None or run.imported:
            return None
        variant = variant_of(run.spec.model)
        return variant if run.model == variant.model else variant.replace(name=run.model[:100])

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
        plan = plan_variants(self._store, self._inputs, dataset, with_names(chosen), run_options)
        return Trial(plan, chosen, cases)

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

    def keep(
        self,
        dataset: Dataset | str,
        variant: VariantLike,
        name: str,
        *,
        replace: bool = False,
        base_url: str | None = None,
    ) -> SavedModel:
        """Save a variant as a model. Its runs count as tuned on the cases that were tried.

        Args:
            dataset: The dataset on which it was tried.
            variant: The variant.
            name: The saved model's name.
            replace: Whether it may become the next version of a different model of that name.
            base_url: The address at which a compatible:NAME was tried. A saved model has no address
                of its own, so this is saved as a connection unless one already has it.

        Raises:
            NameTakenError: A different model is saved under that name.
        """
        self._stored(dataset)  # It refuses a dataset that does not exist.
        (chosen,) = self._variants([variant])
        model = at_saved_address(self._store, self._models, chosen.model, base_url)
        return self._models.save(name, model, replace=replace, **chosen.chosen())

    def plan_runs(
        self, dataset: Dataset | str, variants: Sequence[VariantLike], **options: Any
    ) -> Plan:
        """Plan a run of each variant on all cases, which reuses the trials' answers and verdicts.

        The arguments are those of `plan`. Give the result to `workspace.runs.estimate`, and to
        `create_runs`. With `no_cache=True`, nothing is reused.
        """
        named = with_names(self._variants(variants))
        run_options = RunOptions.parse(options, "An option")
        plan = plan_variants(self._store, self._inputs, self._stored(dataset), named, run_options)
        plan.specs = [spec.replace(reuses_trials=True) for spec in plan.specs]
        return with_tuning_notes(plan)

    def create_runs(self, plan: Plan) -> Job:
        """Store the runs that `plan_runs` planned, and return the job that is to make them.

        Raises:
            EvalcoreError: A trial is still asking for answers that these runs would pay for again.
        """
        models = {spec.model.replace(label="") for spec in plan.specs}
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

    def _stored(self, dataset: Dataset | str) -> Dataset:
        return dataset if isinstance(dataset, Dataset) else self._inputs.stored_dataset(dataset)

    def _variants(self, variants: Sequence[VariantLike]) -> list[Variant]:
        if isinstance(variants, str | Mapping | Variant):
            variants = [variants]
        if not 1 <= len(variants) <= MAX_VARIANTS:
            raise EvalcoreError(
                f"The playground takes from 1 to {MAX_VARIANTS} variants, and not {len(variants)}."
            )
        parsed = []
        for variant in variants:
            fields = {"model": variant} if isinstance(variant, str) else variant
            parsed.append(spelled_out(self._store, Variant.parse(fields, "A variant")))
        return parsed
