"""Datasets in a workspace."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from evalcore.datasets import Draft, Table, read_table, sheet_names
from evalcore.datasets.column_roles import Guess, guess_roles
from evalcore.datasets.edits import Edits
from evalcore.datasets.joining import ChosenTable, Joined, guess_files, join_files
from evalcore.datasets.overlap import Overlap
from evalcore.datasets.recorded_outputs import recorded_outputs
from evalcore.datasets.writing.download import download_bytes
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case, Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source
from evalcore.records.options import RunOptions
from evalcore.records.results import FILE
from evalcore.records.runs import Run
from evalcore.scorers.checks.scorer import checks_not_run
from evalcore.scorers.proposal import (
    PROPOSAL_CASES,
    expects_sentences,
    has_only_retrieval,
    is_graded_by_file,
    propose,
)
from evalcore.scorers.tool_calls.unrecorded import lacks_recorded_calls
from evalcore.store import Store
from evalcore.workspace.dataset_versions import DatasetVersions


class Datasets:
    """A workspace's datasets, reached as `workspace.datasets`.

    A stored dataset never changes. Each edit or new upload makes the next version of its name.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs
        self._versions = DatasetVersions(store)

    def all(self) -> list[Dataset]:
        """List the stored datasets.

        Returns:
            Every version of every dataset, newest first.
        """
        return self._store.datasets.all()

    def get(self, name: str) -> Dataset:
        """Find a stored dataset.

        Args:
            name: NAME for the latest version, or NAME@VERSION.

        Returns:
            The dataset, without its cases. `cases` reads those.

        Raises:
            EvalcoreError: There is no such dataset or version.
        """
        return self._inputs.stored_dataset(name)

    def read(
        self,
        file: Source,
        encoding: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
    ) -> Table:
        """Read a file's cells as text, without storing anything.

        Args:
            file: A path, or a file that is already in memory.
            encoding: The encoding of a text file. By default it is detected.
            sheet: The sheet of a workbook. By default it is the one with the most usual headers.
            header_row: The row of column names, counted from 1, or 0 if there is none. By default
                it is found.

        Returns:
            A table whose columns have no roles yet.

        Raises:
            EvalcoreError: The file cannot be read, or is over a limit.
        """
        return read_table(file, encoding, sheet, header_row=header_row)

    def sheets(self, file: Source) -> tuple[str, ...]:
        """List a workbook's sheets, even those that cannot be read.

        Args:
            file: A path, or a file that is already in memory.

        Returns:
            The names of the sheets in their order. A file of another kind has none.
        """
        return sheet_names(file)

    def guess(self, table: Table) -> Columns:
        """Guess what each column of a table is for.

        Args:
            table: A table from `read`.

        Returns:
            The roles. If the input column cannot be told, all of them are None.
        """
        try:
            return guess_roles(table, Columns()).columns
        except EvalcoreError:
            return Columns()

    def guess_files(self, files: Sequence[ChosenTable], match: str | None = None) -> list[Guess]:
        """Guess the roles in each of the files that belong together.

        Args:
            files: Tables from `read`, each with what the user has chosen about it.
            match: The column that joins them. By default it is an id, or else the input.

        Returns:
            For each file, its likeliest roles and what must be asked about it.

        Raises:
            EvalcoreError: The choices contradict each other, or name a column that is missing.
        """
        return guess_files(files, match)

    def preview_files(self, files: Sequence[ChosenTable], match: str | None = None) -> Joined:
        """Make the dataset that one file or several would give, without storing it.

        Args:
            files: Tables from `read`, each with what the user has chosen about it.
            match: The column that joins them. By default it is an id, or else the input.

        Returns:
            A draft, which `save` stores, and what each file gave to it.

        Raises:
            DoubtError: The user must first say how a file is to be read.
            EvalcoreError: The files do not make a dataset.
        """
        return join_files(files, match=match)

    def overlap(self, draft: Draft) -> Overlap | None:
        """Compare a draft with the dataset of which it would become the next version.

        Args:
            draft: A draft from `preview_files`.

        Returns:
            What the two share, or None if the name is free or has the same content already.
        """
        return self._versions.overlap(draft)

    def free_name(self, draft: Draft) -> str:
        """Find a name under which a draft would be a dataset of its own.

        Args:
            draft: A draft from `preview_files`.

        Returns:
            Its name with the first number after it that no other content has, as in "data 2".
        """
        return self._versions.free_name(draft)

    def save(self, draft: Draft, *, replace: bool = False) -> Dataset:
        """Store a draft as the next version of its name.

        Args:
            draft: A draft from `preview_files`.
            replace: Whether it may become the next version of an unrelated dataset.

        Returns:
            The new version, or the latest one if that has the same content.

        Raises:
            NameTakenError: A dataset of that name has another input column, and none of the inputs.
        """
        return self._versions.save(draft, replace=replace)

    def add(
        self,
        source: DatasetSource,
        name: str | None = None,
        *,
        replace: bool = False,
        **options: Any,
    ) -> Dataset:
        """Read a file and store it, in one step.

        Args:
            source: A path, a file in memory, a table or a draft. A list of them is joined.
            name: The dataset's name. By default it is the file's.
            replace: Whether it may become the next version of an unrelated dataset.
            **options: The options of a run that say how to read files, such as `input`,
                `outputs`, `match`, `model_names`, `encoding` and `sheet`.

        Returns:
            The stored dataset.

        Raises:
            EvalcoreError: An option is not valid, or the file does not make a dataset.
            NameTakenError: A dataset of that name has another input column, and none of the inputs.
        """
        resolved, outputs = self._inputs.resolve(source, RunOptions.parse(options, "An option"))
        # This refuses an output that is neither a column nor a model.
        recorded_outputs(resolved.dataset if isinstance(resolved, Draft) else resolved, outputs)
        if isinstance(resolved, Dataset):
            return resolved
        if name:
            resolved = resolved.named(name)
        return self.save(resolved, replace=replace)

    def cases(self, dataset: Dataset, start: int = 0, limit: int | None = None) -> list[Case]:
        """Read a dataset's cases.

        Args:
            dataset: A stored dataset.
            start: The position of the first case to read, from 0.
            limit: The most cases to read. By default all the rest are read.

        Returns:
            The cases in order, with their recorded outputs.
        """
        positions = range(dataset.size)[start:][:limit]
        return self._store.datasets.at(dataset, positions)

    def find(self, dataset: Dataset, text: str) -> list[int]:
        """Search all of a dataset's cells and recorded answers, in any letter case.

        Args:
            dataset: A stored dataset.
            text: What a cell must hold.

        Returns:
            The positions of the matching cases, from 0.
        """
        return self._store.datasets.find(dataset, text)

    def at(self, dataset: Dataset, positions: Sequence[int]) -> list[Case]:
        """Read some of a dataset's cases.

        Args:
            dataset: A stored dataset.
            positions: The positions of the cases, from 0.

        Returns:
            The cases in that order, with their recorded outputs.
        """
        return self._store.datasets.at(dataset, positions)

    def warnings(self, found: Dataset | Draft) -> list[str]:
        """List what is suspect in a dataset.

        Args:
            found: A stored dataset or a draft.

        Returns:
            The warnings from reading it, and those about checks that Evalcore does not run.
        """
        cases: Iterable[Case]
        if isinstance(found, Draft):
            dataset, cases = found.dataset, found.cases
        else:
            dataset, cases = found, self._store.datasets.cases(found, outputs=False)
        warnings = list(dataset.warnings)
        if dataset.has_checks:
            warnings.extend(checks_not_run(cases, has_judge=True))
        return warnings

    def proposed_scorer(self, found: Dataset | Draft) -> dict[str, Any] | None:
        """Propose a scorer from a dataset's first cases.

        Args:
            found: A stored dataset or a draft.

        Returns:
            The scorer's name and settings as `scorers` takes them, or None if no scorer fits.
        """
        cases = self._first_cases(found)
        dataset = found.dataset if isinstance(found, Draft) else found
        if is_graded_by_file(dataset, cases):
            return {"name": FILE}
        if has_only_retrieval(dataset, cases):
            return None
        return propose(dataset, cases)

    def expects_sentences(self, found: Dataset | Draft) -> bool:
        """Say whether a dataset needs a judge, because no rule can grade a sentence.

        Args:
            found: A stored dataset or a draft.

        Returns:
            Whether most expected answers among its first cases are sentences.
        """
        dataset = found.dataset if isinstance(found, Draft) else found
        return not dataset.expects_calls and expects_sentences(self._first_cases(found))

    def lacks_recorded_calls(self, dataset: Dataset) -> bool:
        """Say whether a file may have left out its models' tool calls.

        Args:
            dataset: A stored dataset.

        Returns:
            Whether calls are expected, and no recorded answer of any model holds one.
        """
        return lacks_recorded_calls(dataset, lambda: self._store.datasets.cases(dataset))

    def _first_cases(self, source: Dataset | Draft) -> list[Case]:
        if isinstance(source, Draft):
            return source.cases[:PROPOSAL_CASES]
        positions = range(min(source.size, PROPOSAL_CASES))
        return self._store.datasets.at(source, positions, outputs=False)

    def to_csv(self, dataset: Dataset) -> bytes:
        """Export a dataset.

        Args:
            dataset: A stored dataset.

        Returns:
            A CSV file in UTF-8 that reads back as the same cases, answers and roles.
        """
        return download_bytes(dataset, list(self._store.datasets.cases(dataset)))

    def edit(
        self,
        dataset: Dataset,
        changed: Mapping[int, Mapping[str, str]],
        added: Sequence[Mapping[str, str]] = (),
        removed: Iterable[int] = (),
        *,
        replace: bool = False,
    ) -> Dataset:
        """Store an edited copy of a dataset as the next version of its name.

        Cases are named by their positions from 0, and cells as in `Dataset.editable_columns`. If
        there are later versions, the edits are made to the latest, so that its corrections stay.

        Args:
            dataset: The version that the positions refer to.
            changed: For each case to change, the new text of some of its cells.
            added: The cells of each case to add at the end.
            removed: The cases to leave out.
            replace: Whether the edits may undo what a later version did to the same cells.

        Returns:
            The new version, or the latest one if the edits change nothing in it.

        Raises:
            EvalcoreError: A case or a column does not exist, two cases would have the same id, or
                no case would be left.
            NameTakenError: The edits would undo a later change.
        """
        edits = Edits(
            changed={position: dict(cells) for position, cells in changed.items()},
            added=[dict(cells) for cells in added],
            removed=set(removed),
        )
        return self._versions.edit(dataset, edits, replace=replace)

    def fix_expected(self, dataset: Dataset, case_id: str, expected: str) -> Dataset:
        """Store a new version in which one case has another expected answer.

        It is made from the latest version, so that several fixes in a row are all kept.
        `workspace.runs.plan_on_latest_version` then scores stored answers against it.

        Args:
            dataset: The version that `case_id` refers to.
            case_id: The id of the case.
            expected: The right answer, written as the file would write it.

        Returns:
            The new version, or the latest one if it has that answer already.

        Raises:
            EvalcoreError: The answer is empty, or the latest version lacks the case.
        """
        return self._versions.fix_expected(dataset, case_id, expected)

    def latest_case(self, dataset: Dataset, case_id: str) -> tuple[Dataset, Case | None]:
        """Return the latest version of a dataset, and a case as that has it, or None if it is gone."""
        return self._versions.latest_case(dataset, case_id)

    def save_failures(self, run: Run, name: str, *, replace: bool = False) -> Dataset:
        """Store the cases that failed in a run as a dataset of their own.

        Args:
            run: A stored run.
            name: The name of the new dataset.
            replace: Whether they may become the next version of a dataset that has that name.

        Returns:
            The stored dataset.

        Raises:
            EvalcoreError: No case failed, or the name is empty.
            NameTakenError: A dataset with other cases has that name.
        """
        return self._versions.save_failures(run, name, replace=replace)

    def rename(self, name: str, new_name: str) -> Dataset:
        """Rename every version of a dataset, also in its runs, its baseline and the saved gates.

        Returns:
            The latest version.

        Raises:
            EvalcoreError: There is no such dataset, or a job is working on it.
            NameTakenError: Another dataset has the new name.
        """
        from evalcore.workspace.renaming import rename_dataset

        return rename_dataset(self._store, self._inputs, name, new_name)

    def rename_model(self, name: str, model: str, new_name: str) -> Dataset:
        """Rename a model whose outputs a dataset records, also in its runs and the saved gates.

        Returns:
            The dataset's latest version.

        Raises:
            EvalcoreError: There is no such model, or a run's prompt or rubric names its column.
            NameTakenError: Another model or column of the dataset has the new name.
        """
        from evalcore.workspace.renaming import rename_model

        return rename_model(self._store, self._inputs, name, model, new_name)

    def delete(self, name: str, *, dry_run: bool = False) -> Deletion:
        """Delete a dataset with its runs, votes, notes and cached replies, and erase their text.

        Args:
            name: NAME for every version, or NAME@VERSION for one.
            dry_run: Whether only to say what would go, and what depends on it.

        Raises:
            EvalcoreError: There is no such dataset, or a job is working on it.
        """
        from evalcore.workspace import deletion

        find = partial(deletion.of_dataset, self._store, self._inputs, name)
        return deletion.delete(self._store, find, dry_run=dry_run)
