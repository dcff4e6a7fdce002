"""Suites in a workspace."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from evalcore.analysis.suites.board import suite_board
from evalcore.analysis.suites.choice import with_choice
from evalcore.analysis.suites.records import SuiteBoard
from evalcore.datasets import Draft
from evalcore.executors.base import Executor
from evalcore.executors.local import LocalCores
from evalcore.jobs.files import require_permitted
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.worker import execute
from evalcore.records.base import to_yaml
from evalcore.records.columns import Columns
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.estimates import CostEstimate
from evalcore.records.files import Source
from evalcore.records.jobs import SUITE, Job, OnProgress
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.records.suites import SavedSuite, Suite, SuiteRound
from evalcore.records.text import listing, quoted
from evalcore.reports.sentences.suites import describe_suite
from evalcore.store import Store
from evalcore.suites import history, new_files
from evalcore.suites.files import definition_of, read_suite
from evalcore.suites.job import SuiteJob
from evalcore.suites.new_files import FileMatch, NewerDataset
from evalcore.suites.plan import SuitePlan, estimate_columns, plan_suite, total_estimate
from evalcore.suites.rounds import (
    FunctionsByColumn,
    create_round,
    reopen_round,
    round_of,
    with_status,
)
from evalcore.workspace import deletion, saved_suites
from evalcore.workspace.dataset_versions import DatasetVersions
from evalcore.workspace.jobs import Jobs


class Suites:
    """The suites of a workspace and their rounds, reached as `workspace.suites`.

    A suite is `read` from a file or kept by `save`, checked by `plan`, and then `run` in this
    process. `start` does the same in a process of its own. Each time is a round, and `board` gives
    a round's table.
    """

    def __init__(
        self,
        store: Store,
        inputs: InputResolver,
        jobs: Jobs,
        current: Callable[[Sequence[Run]], list[Run]],
    ) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self._current = current

    def read(self, file: Source) -> Suite:
        """Read a suite's file, given as a path or an upload.

        Raises:
            EvalcoreError: It is not YAML, or a key or a value is not valid.
        """
        return read_suite(require_permitted(self._inputs, file))

    def to_yaml(self, suite: Suite) -> str:
        """Write a suite as the text of a file, with any token in an address hidden."""
        return to_yaml(definition_of(self._store, suite))

    def find(self, name: str | Path) -> tuple[Suite, Path | None]:
        """Look up a suite's file, or else a saved suite's title.

        Returns:
            The suite, and its file if it has one.

        Raises:
            EvalcoreError: There is neither, or the file is not valid.
        """
        if file := self._inputs.file(name):
            return self.read(file), file
        if self._inputs.folder and not history.same_name(str(name), self.titles()):
            raise self._unknown(str(name), "file or suite")
        return self.get(str(name)), None

    def titles(self) -> list[str]:
        """List the suites that have been run, the latest first, and then the other saved ones."""
        return history.known_titles(self._store)

    def title_of(self, name: str | Path) -> str:
        """Look up the title under which the rounds of a file, or of a named suite, are kept.

        Raises:
            EvalcoreError: There is no such file or suite.
        """
        if file := self._inputs.file(name):
            return history.title_of(self._store, self.read(file), file)
        return self._exact_title(str(name))

    def all(self) -> dict[str, Suite]:
        """List the saved suites, by title. One that has only been run from a file is not saved."""
        saved = self._store.saved_suites.all()
        return {title: Suite.parse(each.definition, "The suite") for title, each in saved.items()}

    def get(self, title: str) -> Suite:
        """Look up a saved suite.

        Raises:
            EvalcoreError: No suite is saved under that title.
        """
        title = self._exact_title(title)
        saved = self._store.saved_suites.get(title)
        if saved is None:
            file = history.stored_rounds(self._store, title)[0].file
            place = f"its file, {quoted(file)}" if file else "Python"
            raise EvalcoreError(
                f"The suite {quoted(title)} is not saved. Run it again from {place}."
            )
        return Suite.parse(saved.definition, "The suite")

    def save(self, suite: Suite, *, replace: bool = False) -> Suite:
        """Check a suite, and keep it under its title. Saving the same one again changes nothing.

        Args:
            suite: It can name only what the workspace holds, and no file or code.
            replace: Whether it may take the place of a different suite, and go on with its rounds.

        Returns:
            The suite as it was saved.

        Raises:
            NameTakenError: A different suite has that title, and `replace` is false.
            EvalcoreError: The suite could not be run.
        """
        suite = suite.replace(title=suite.title)
        title = self.plan(suite, local_files=False).title
        definition = definition_of(self._store, suite.replace(title=title))
        with self._store.database.locked():
            earlier = self._store.saved_suites.get(title)
            is_same = earlier is not None and earlier.definition == definition
            if title in self.titles() and not is_same and not replace:
                raise NameTakenError(
                    f"There is already a suite {quoted(title)}. This one would take its place, and "
                    "be held against its earlier rounds. To keep both, give this one another title."
                )
            self._store.saved_suites.put(title, SavedSuite(definition=definition))
        return self.get(title)

    def rename(self, old: str, new: str) -> str:
        """Give a suite and its rounds another title, and return it as it was stored.

        Raises:
            NameTakenError: Another suite has that title.
            EvalcoreError: There is no such suite, or the title is not valid.
        """
        with self._store.database.write():
            return saved_suites.rename_suite(self._store, self._exact_title(old), new)

    def delete(self, title: str, *, dry_run: bool = False) -> Deletion:
        """Delete a suite with the tables of its rounds. Their runs and datasets stay.

        Args:
            title: A saved suite, or one that has been run from a file.
            dry_run: Only say what would go.

        Raises:
            EvalcoreError: There is no such suite, or it is running.
        """
        return deletion.delete(
            self._store,
            lambda: deletion.of_suite(self._store, self._exact_title(title)),
            dry_run=dry_run,
        )

    def datasets_of(self, title: str) -> list[Dataset]:
        """List the datasets of which a saved suite takes the latest version, in that version."""
        return new_files.followed_datasets(self._store, self.get(title))

    def earlier_roles(self, title: str, header: Sequence[str]) -> Columns | None:
        """The roles that a suite's datasets gave these very columns, if they all gave the same."""
        datasets = new_files.with_same_columns(self._store, self.get(title), header)
        roles = [dataset.columns for dataset in datasets]
        return roles[0] if roles and all(each == roles[0] for each in roles) else None

    def match_file(self, draft: Draft, title: str | None = None) -> FileMatch | None:
        """Find the dataset of a saved suite that has most of a file's questions, or else its name.

        Args:
            draft: A draft from `workspace.datasets.preview_files`.
            title: The suite that the file is meant for. The numbers in a name then do not matter.
        """
        suites = [self.get(title)] if title else list(self.all().values())
        return new_files.match_file(self._store, draft, suites, ignore_numbers=bool(title))

    def add_files(self, title: str, files: Sequence[Source]) -> list[Dataset]:
        """Store each file as the next version of the saved suite's dataset that it matches.

        Returns:
            The stored version for each file.

        Raises:
            EvalcoreError: A file matches no dataset, or lacks a part of it. Nothing has been stored.
        """
        drafts: dict[str, Draft] = {}
        for file in files:
            source = require_permitted(self._inputs, file)
            draft = new_files.read_file(self._store, self._inputs, source, self.get(title))
            name = new_files.require_match(draft, self.match_file(draft, title)).name
            if name in drafts:
                raise EvalcoreError(f"Two of the files are for {quoted(name)}. Give only one.")
            drafts[name] = draft.named(name)
        return [DatasetVersions(self._store).save(each, replace=True) for each in drafts.values()]

    def newer_datasets(self, title: str) -> list[NewerDataset]:
        """List the newer datasets that have the questions of a saved suite's, and are not in it."""
        return new_files.newer_datasets(self._store, self.datasets_of(title))

    def use_newer(self, title: str, change: NewerDataset) -> Suite:
        """Have a saved suite use one of its `newer_datasets`, which is held against the older one.

        Raises:
            EvalcoreError: The suite could not be run with it.
        """
        return self.save(new_files.with_newer(self.get(title), change), replace=True)

    def plan(
        self, suite: Suite, file: Path | None = None, *, local_files: bool = True
    ) -> SuitePlan:
        """Check every dataset and model. Nothing is called or stored.

        Args:
            suite: The suite.
            file: Its file, to whose folder its paths are relative.
            local_files: With False, no name is taken for a path or for code, as in a saved suite.

        Raises:
            EvalcoreError: It could not be run. The message names the dataset.
        """
        folder = self._inputs.folder if local_files else None
        if file and folder:
            folder = file.parent
        return plan_suite(self._store, InputResolver(self._store, folder), suite, file)

    def estimates(self, plan: SuitePlan) -> tuple[CostEstimate, dict[str, CostEstimate]]:
        """Estimate the calls and the cost of the whole suite, and of each dataset by its name."""
        by_dataset = estimate_columns(plan)
        return total_estimate(list(by_dataset.values())), by_dataset

    def estimate(self, plan: SuitePlan) -> CostEstimate:
        """Estimate the calls and the cost of the whole suite."""
        return self.estimates(plan)[0]

    def run(
        self,
        plan: SuitePlan,
        on_progress: OnProgress | None = None,
        executor: Executor | None = None,
    ) -> SuiteRound:
        """Run a suite in this process, until it ends or the budget or Ctrl-C stops it.

        Raises:
            EvalcoreError: None of its models can be reached. Nothing has been stored.
        """
        return self._execute(create_round(self._store, plan), plan.functions, on_progress, executor)

    def start(self, suite: Suite) -> Job:
        """Run a suite in a process that outlives this one, and that reads no files.

        Raises:
            EvalcoreError: It could not be run, or it is running already.
        """
        definition_of(self._store, suite)  # No other process could be given a Python function.
        plan = self.plan(suite, local_files=False)
        job = create_round(self._store, plan, only_if_idle=True)
        self._jobs.start(job)
        return job

    def resume(
        self,
        suite_round: SuiteRound,
        plan: SuitePlan | None = None,
        on_progress: OnProgress | None = None,
        executor: Executor | None = None,
        **changes: Any,
    ) -> SuiteRound:
        """Finish a round in this process. Nothing is paid for twice.

        Args:
            suite_round: The round.
            plan: The suite's plan. It is needed only for the Python functions that it holds.
            on_progress: Is told how many answers are there.
            executor: Where answers are scored, if not on this machine.
            **changes: New limits. A budget in dollars, tokens or calls counts from here on.

        Raises:
            EvalcoreError: It is running or has nothing left to do, or it lacks a key or a function.
        """
        job = self.job_of(suite_round)
        if job is None:
            raise EvalcoreError("This round's job has been deleted. Run the suite anew.")
        options = ProviderOptions.parse(changes, "An option")
        functions = plan.functions if plan else None
        job = reopen_round(job, options, JobContext(self._store, self._inputs), functions)
        return self._execute(job, functions, on_progress, executor)

    def rounds(self, title: str | None = None) -> list[SuiteRound]:
        """List the times that one suite, or any, has been run, newest first."""
        with self._store.database.locked():
            if title is not None:
                title = history.same_name(title, self.titles()) or title
            jobs = {job.id: job for job in self._store.jobs.all(SUITE)}
            stored = history.stored_rounds(self._store, title)
            return [with_status(self._store, each, jobs.get(each.job_id)) for each in stored]

    def last_round(self, suite: str | Path | SuitePlan) -> SuiteRound:
        """Look up the latest round of a suite, given as its file, its title or its plan.

        Raises:
            EvalcoreError: There is no such suite, or it has not been run.
        """
        title = suite.title if isinstance(suite, SuitePlan) else self.title_of(suite)
        for suite_round in self.rounds(title):
            return suite_round
        raise EvalcoreError(f"The suite {quoted(title)} has not been run yet.")

    def round_of(self, job: Job) -> SuiteRound:
        """Look up the round that a suite's job makes, as it is now."""
        with self._store.database.locked():
            stored = round_of(self._store, job)
            return with_status(self._store, stored, self._store.jobs.get(job.id))

    def job_of(self, suite_round: SuiteRound) -> Job | None:
        """Look up the job of a round, unless that has been deleted."""
        return next((job for job in self._jobs.all(SUITE) if job.id == suite_round.job_id), None)

    def runs_of(self, *rounds: SuiteRound) -> list[Run]:
        """List the runs of some rounds, without those that have been deleted."""
        return self._store.runs.among([run_id for each in rounds for run_id in each.run_ids])

    def board(self, suite_round: SuiteRound, margin: float | None = None) -> SuiteBoard:
        """Work out a round's table, with each cell held against the same one the last time.

        Args:
            suite_round: The round.
            margin: How much worse than the best a model may be, if not what the suite says.
        """
        earlier = history.earlier_rounds(self._store, suite_round)
        return describe_suite(suite_board(self._store, suite_round, earlier, self._current, margin))

    def with_margin(self, board: SuiteBoard, margin: float) -> SuiteBoard:
        """Answer "which should we use?" for another margin, without reading any result again.

        Args:
            board: A round's table.
            margin: How much worse than the best a model may be, as a fraction.
        """
        return describe_suite(with_choice(board, margin))

    def _execute(
        self,
        job: Job,
        functions: FunctionsByColumn | None,
        on_progress: OnProgress | None,
        executor: Executor | None,
    ) -> SuiteRound:
        context = JobContext(
            self._store, self._inputs, on_progress=on_progress, executor=executor or LocalCores()
        )
        with suppress(KeyboardInterrupt):
            execute([job], partial(SuiteJob, functions=functions), context)
        return self.round_of(job)

    def _exact_title(self, title: str) -> str:
        if found := history.same_name(title, self.titles()):
            return found
        raise self._unknown(title, "suite")

    def _unknown(self, name: str, searched: str) -> EvalcoreError:
        message = f"There is no {searched} “{name}”."
        if titles := self.titles():
            message += f" The suites are {listing(titles)}."
        return EvalcoreError(message)
