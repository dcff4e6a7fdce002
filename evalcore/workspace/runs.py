"""Planning, starting, reading and keeping runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from evalcore.datasets import Draft
from evalcore.jobs.grading import grade_without_run
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.cost_estimate import estimate
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.planner import plan_rescoring, plan_runs
from evalcore.jobs.planning.tuning_notes import with_tuning_notes
from evalcore.jobs.runs.again import plan_again, plan_with_own_judge
from evalcore.jobs.runs.answers import answer_of_sample
from evalcore.jobs.runs.extension import (
    Extension,
    estimate_extension,
    obstacle_to_extending,
    plan_extension,
    start_extension,
)
from evalcore.jobs.runs.new_version import plan_on_version
from evalcore.jobs.runs.rescoring import all_current
from evalcore.jobs.runs.resume import reopen_runs, resume_notes
from evalcore.records.base import to_yaml
from evalcore.records.datasets import Case, Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import Job
from evalcore.records.options import ExtensionOptions, Function, ProviderOptions, RunOptions
from evalcore.records.periods import When, parse_period
from evalcore.records.results import Answer, Result
from evalcore.records.run_filter import filter_runs
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import find_name
from evalcore.scorers.batch import AnsweredCase
from evalcore.store import Store
from evalcore.workspace.dataset_versions import DatasetVersions
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.repeated_runs import repeated_runs

__all__ = ["Extension", "Plan", "Runs"]


class Runs:
    """The runs of a workspace.

    Runs are first checked by `plan`, and then stored with their job by `create`. `workspace.jobs`
    works on that job. `evalcore.run` does all three.
    """

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs

    def all(
        self,
        *,
        since: When = None,
        until: When = None,
        dataset: str | None = None,
        model: str | None = None,
        search: str = "",
    ) -> list[Run]:
        """List every run, or those that pass some filters, newest first.

        Args:
            since: The first day on which a run may have started, in this machine's time zone. It
                is a date, a datetime, or a text such as "2026-03-31", "yesterday" or "7d".
            until: The last such day, which is included.
            dataset: NAME for any version of a dataset, or NAME@VERSION for one.
            model: A model's name as lists show it. A saved model's name covers all its versions.
            search: Words that must all be in the run's id, model, dataset, status, tags or notes.

        Returns:
            The runs.

        Raises:
            EvalcoreError: A date cannot be read or has two readings, the range is reversed, or there
                is no such dataset or model.
        """
        if dataset:
            found = self._inputs.stored_dataset(dataset)
            dataset = found.ref if "@" in dataset else found.name
        return filter_runs(
            self._store.runs.all(),
            period=parse_period(since, until),
            dataset=dataset,
            model=model,
            search=search,
        )

    def get(self, run_id: str) -> Run:
        """One run, as it is now. Raises `EvalcoreError` if there is none with that id."""
        return self._store.runs.get(run_id)

    def plan(self, dataset: DatasetSource, options: RunOptions) -> Plan:
        """Check a command without storing or calling anything. Raises `EvalcoreError` if it is bad."""
        return with_tuning_notes(plan_runs(self._store, self._inputs, dataset, options))

    def plan_rescore(
        self, run_ids: Sequence[str], options: RunOptions, *, judge_of: str | None = None
    ) -> Plan:
        """Plan new runs that score the stored outputs of these another way, generating nothing.

        `judge_of` names a run whose judge, with its settings, is used in place of `options.judge`.
        """
        runs = [self.get(run_id) for run_id in run_ids]
        if judge_of:
            return plan_with_own_judge(self._store, self._inputs, runs, options, self.get(judge_of))
        return plan_rescoring(self._store, self._inputs, runs, options)

    def plan_judging_unscored(self, run_ids: Sequence[str], options: RunOptions) -> Plan:
        """Plan new runs with the same scorers, in which a judge decides what a rule cannot tell."""
        scoring = self.get(run_ids[0]).spec.scoring
        scorers = tuple({"name": spec.kind, **spec.options} for spec in scoring.rules)
        chosen = options.replace(scorers=scorers, threshold=scoring.threshold, judge_unscored=True)
        return self.plan_rescore(run_ids, chosen)

    def plan_again(self, run_ids: Sequence[str], **changes: object) -> Plan:
        """Plan the same runs once more, with nothing from the cache.

        They use each connection's present address and price, and the plan's notes say where those
        have changed. `changes` are new limits, such as `budget_usd`.
        """
        runs = [self.get(run_id) for run_id in run_ids]
        options = ProviderOptions.parse(changes, "An option")
        return with_tuning_notes(plan_again(runs, options, JobContext(self._store, self._inputs)))

    def plan_on_latest_version(
        self,
        run_ids: Sequence[str],
        functions: Mapping[str, Function] | None = None,
        **changes: object,
    ) -> Plan:
        """Plan new runs that score these runs' answers on the latest version of their dataset.

        Use it after `workspace.datasets.fix_expected`. Each run keeps its scorers and its judge.
        No model is asked again, and the judge only about the cases that have changed.

        Args:
            run_ids: Runs on any versions of one dataset.
            functions: The user's scorers and judge that the runs used, by name.
            **changes: New limits, such as `budget_usd`.

        Raises:
            EvalcoreError: A run is at work or is on another dataset, or a judge's key is missing.
        """
        runs = [self.get(run_id) for run_id in run_ids]
        if not runs:
            raise EvalcoreError("Name the runs to score.")
        latest = DatasetVersions(self._store).latest(runs[0].dataset)
        options = ProviderOptions.parse(changes, "An option")
        context = JobContext(self._store, self._inputs, functions or {})
        return plan_on_version(all_current(self._store, runs), latest, options, context)

    def can_extend(self, run: Run) -> bool:
        """Whether a run is on a random sample that can be given more cases."""
        return run.spec.limit is not None and obstacle_to_extending(self._store, run) is None

    def plan_extension(self, run_ids: Sequence[str], **options: object) -> Extension:
        """Plan to give runs on a random sample more cases. Nothing is stored or called.

        Args:
            run_ids: The runs. Those that already have enough cases are left as they are, and
                those that stopped short of that many go on.
            **options: `limit` is the new number of cases, which by default is all. The others are
                new limits, such as `budget_usd`, which then counts from here on.

        Raises:
            EvalcoreError: An option is not valid, or a run is at work, was imported, belongs to a
                gate or has stopped early.
        """
        runs = [self.get(run_id) for run_id in run_ids]
        return plan_extension(self._store, runs, ExtensionOptions.parse(options, "An option"))

    def extend(
        self, extension: Extension, functions: Mapping[str, Function] | None = None
    ) -> list[Job]:
        """Give the runs of a `plan_extension` their new cases, and return the jobs that answer those.

        The runs keep their ids, results, corrections, tags and votes.

        Args:
            extension: The plan.
            functions: The user's models and scorers that the runs used, by name.

        Raises:
            EvalcoreError: A run has changed since, the budget allows no call, or a key, a server
                or a function is missing.
        """
        return start_extension(extension, JobContext(self._store, self._inputs, functions or {}))

    def estimate(self, plan: Plan | Extension) -> CostEstimate:
        """The calls that a plan would make, and their cost."""
        if isinstance(plan, Extension):
            return estimate_extension(self._store, plan)
        return estimate(plan)

    def create(self, plan: Plan) -> Job:
        """Store a plan's dataset and runs, and return the job that is to make them."""
        return plan.create()

    def made_by(self, plan: Plan) -> list[Run]:
        """The runs that a plan of recorded answers would only repeat, or none unless all exist.

        They may still be at work. Runs that were cut short do not count.
        """
        return repeated_runs(plan, self.all())

    def resume_notes(self, run_ids: Sequence[str], changes: Mapping[str, object]) -> list[str]:
        """Say which addresses and prices `reopen` would change, given the same arguments."""
        runs = [self.get(run_id) for run_id in run_ids]
        return resume_notes(
            self._store, self._inputs, runs, ProviderOptions.parse(changes, "An option")
        )

    def reopen(
        self,
        run_ids: Sequence[str],
        changes: Mapping[str, object],
        functions: Mapping[str, Function] | None = None,
    ) -> list[Job]:
        """Make ready the jobs of those runs that have missing, errored or unscored cases.

        Args:
            run_ids: The runs. Those that are complete are left as they are.
            changes: New limits, such as `budget_usd`, which then counts from here on.
            functions: The user's models and scorers that the runs used, by name.

        Raises:
            EvalcoreError: A run is still at work or was imported, or a key, a server or a function
                is missing.
        """
        runs = [self.get(run_id) for run_id in run_ids]
        options = ProviderOptions.parse(changes, "An option")
        return reopen_runs(runs, options, JobContext(self._store, self._inputs, functions or {}))

    def try_out(
        self, dataset: Dataset | Draft, answers: Sequence[tuple[Case, Answer]], options: RunOptions
    ) -> list[Result]:
        """Grade a few answers to a dataset's cases, without making a run."""
        answered = [AnsweredCase(case, answer) for case, answer in answers]
        grade = partial(grade_without_run, self._store, self._inputs)
        if isinstance(dataset, Draft):
            return grade(dataset.dataset, lambda: dataset.cases, answered, options)
        cases = partial(self._store.datasets.cases, dataset, outputs=False)
        return grade(dataset, cases, answered, options)

    def sample_answers(self, dataset: Dataset, limit: int = 5) -> list[tuple[Case, Answer]]:
        """The first few recorded answers of a dataset, or else those of its latest run."""
        cases = self._store.datasets.at(dataset, range(min(dataset.size, 10 * limit)))
        answers = []
        for case in cases:
            samples = [sample for model in case.outputs for sample in case.recorded(model)]
            answered = [sample for sample in samples if sample.output is not None]
            if answered:
                answers.append((case, answer_of_sample(answered[0])))
        for run in self.all():
            if answers:
                break
            if run.dataset.id == dataset.id:
                positions = self._store.results.positions(run.id)[: len(cases)]
                for case, results in self.results(run, positions):
                    if results and results[0].answer.output is not None:
                        answers.append((case, results[0].answer))
        return answers[:limit]

    def results(self, run: Run, positions: Sequence[int]) -> list[tuple[Case, list[Result]]]:
        """The cases at some positions, each with its results, one for each repeat."""
        return list(self._store.results.with_cases(run, positions))

    def find(self, run: Run, status: str | None = None, search: str = "") -> list[int]:
        """The positions of the cases that have a result of this status, and that hold this text."""
        positions = self._store.results.positions(run.id, status)
        if not search:
            return positions
        matching = self._store.queries.search([run], search)["position"].tolist()
        return sorted(set(matching) & set(positions))

    def settings_text(self, run: Run) -> str:
        """All that defined a run, as YAML to read."""
        left_out = {"carried_sample"}
        if not run.spec.earlier_limits:
            left_out.add("earlier_limits")
        return to_yaml(run.spec.model_dump(mode="json", exclude_none=True, exclude=left_out))

    def annotate(self, run_id: str, tags: Iterable[str], notes: str) -> None:
        """Set a run's tags and notes."""
        kept = tuple(dict.fromkeys(tag.strip() for tag in tags if tag.strip()))
        self._store.runs.update(run_id, tags=kept, notes=notes)

    def pin(self, run_id: str, *, pinned: bool = True) -> None:
        """Make a run the baseline of its dataset, or with `pinned=False`, no longer.

        Trends compare every later run with the baseline, and a gate can name it as "pinned".
        """
        run = self.get(run_id)

        def change(settings: WorkspaceSettings) -> WorkspaceSettings:
            baselines = {name: id_ for name, id_ in settings.baselines.items() if id_ != run.id}
            if pinned:
                baselines[run.dataset.name] = run.id
            return settings.replace(baselines=baselines)

        self._store.documents.change_settings(change)

    def find_by_name(self, name: str) -> Run:
        """The run with this id, or else the only run of the model with this name."""
        if run := self._store.runs.find(name):
            return run
        named = [
            run
            for run in self.all()
            if find_name(name, {run.model, run.spec.model.versioned_label})
        ]
        if len(named) > 1:
            labels = dataset_labels(named)
            ids = ", ".join(
                f"{run.id} (on {labels[run.id]})" if labels else run.id for run in reversed(named)
            )
            raise EvalcoreError(f"Several runs are named “{name}”. Give one of their ids: {ids}.")
        return named[0] if named else self.get(name)

    def rename(self, run_id: str, name: str) -> Run:
        """Change what a run is called in pages and reports. The model that it calls stays the same.

        Raises:
            EvalcoreError: The name is empty or too long, or a job is working on the run.
        """
        from evalcore.workspace.renaming import rename_run

        return rename_run(self._store, self.get(run_id), name)

    def delete(self, *run_ids: str, dry_run: bool = False) -> Deletion:
        """Delete runs, and erase their text from every file of the workspace.

        Their results, notes, cached replies and jobs go too, and so do the votes on answers that
        the workspace then no longer has. Several runs at once take no longer than one.

        Args:
            *run_ids: The runs.
            dry_run: Whether only to say what would go, and what depends on it.

        Raises:
            EvalcoreError: There is no such run, or a job is working on one.
        """
        from evalcore.workspace import deletion

        find = partial(deletion.of_runs, self._store, run_ids)
        return deletion.delete(self._store, find, dry_run=dry_run)
