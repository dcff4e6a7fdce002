"""Datasets in a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from evalcore.datasets import Draft, Table, build, read_table
from evalcore.datasets.builder import describe
from evalcore.datasets.column_roles import guess_columns
from evalcore.datasets.export import csv_bytes, to_table
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.records.datasets import Case, Columns, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.scorers.checks.scorer import checks_not_run
from evalcore.scorers.proposal import PROPOSAL_CASES, expects_sentences, propose
from evalcore.store import Store


class Datasets:
    """Reading, storing, editing and exporting datasets. A change always makes a new version."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store, self._inputs = store, inputs

    def all(self) -> list[Dataset]:
        """Every version, newest first."""
        return self._store.datasets.all()

    def get(self, name: str) -> Dataset:
        """NAME for the latest version, or NAME@VERSION."""
        return self._inputs.stored_dataset(name)

    def read(self, file: Source, encoding: str | None = None, sheet: str | None = None) -> Table:
        """A file's cells, before any column has a meaning."""
        return read_table(file, encoding, sheet)

    def guess(self, table: Table) -> Columns:
        """What the columns seem to be for; nothing chosen if the input cannot be told."""
        try:
            return guess_columns(table, Columns())
        except EvalcoreError:
            return Columns()

    def preview(
        self, table: Table, columns: Columns, name: str | None = None, outputs: Table | None = None
    ) -> Draft:
        """The dataset that a table would make."""
        return build(table, columns, name, outputs)

    def save(self, draft: Draft) -> Dataset:
        """Store a draft as the latest version of its name, unless it is that already."""
        return self._store.datasets.add(draft.dataset, draft.cases, latest=True)

    def add(self, source: DatasetSource, name: str | None = None, **options: Any) -> Dataset:
        """Read and store a file. `options` are those of a run that choose columns."""
        found = self._inputs.dataset(source, RunOptions.parse(options, "An option"))
        if isinstance(found, Dataset):
            return found
        return self.save(
            replace(found, dataset=found.dataset.replace(name=name.replace("@", "-")))
            if name
            else found
        )

    def cases(self, dataset: Dataset, start: int = 0, limit: int | None = None) -> list[Case]:
        """Its cases in order: all of them, or a page."""
        return self._store.datasets.at(dataset, range(dataset.size)[start:][:limit])

    def warnings(self, found: Dataset | Draft) -> list[str]:
        """What is suspect in it, with the checks that Evalcore does not run."""
        dataset = found.dataset if isinstance(found, Draft) else found
        cases = (
            found.cases
            if isinstance(found, Draft)
            else self._store.datasets.cases(dataset, outputs=False)
        )
        return [
            *dataset.warnings,
            *(checks_not_run(cases, has_judge=True) if dataset.has_checks else ()),
        ]

    def proposed_scorer(self, found: Dataset | Draft) -> dict[str, Any] | None:
        """A scorer that fits it, with its settings."""
        return propose(self._first_cases(found))

    def expects_sentences(self, found: Dataset | Draft) -> bool:
        """Whether most of its expected answers are sentences, which no rule can grade."""
        return expects_sentences(self._first_cases(found))

    def _first_cases(self, found: Dataset | Draft) -> list[Case]:
        if isinstance(found, Draft):
            return found.cases[:PROPOSAL_CASES]
        return self._store.datasets.at(found, range(min(found.size, PROPOSAL_CASES)), outputs=False)

    def to_csv(self, dataset: Dataset) -> bytes:
        """A CSV that reads back as the same cases."""
        table, _ = to_table(dataset, list(self._store.datasets.cases(dataset)), standard=True)
        return csv_bytes(table.columns, table.rows)

    def edit(
        self,
        dataset: Dataset,
        changed: Mapping[int, Mapping[str, str]],
        added: Sequence[Mapping[str, str]] = (),
        removed: Sequence[int] = (),
    ) -> Dataset:
        """A new version. Cells are named as in `Dataset.editable_columns`, and cases by position."""
        from evalcore.datasets.edits import edited

        cases = edited(dataset, self._store.datasets.cases(dataset), changed, added, set(removed))
        note = (
            f"Version {dataset.version} with {count(len(changed), 'case')} edited, "
            f"{len(added):,} added and {len(removed):,} removed."
        )
        return self.save(
            describe(dataset.name, cases, dataset.columns, [note], [], dataset.outputs)
        )

    def save_failures(self, run: Run, name: str) -> Dataset:
        """The cases that failed in a run, as a dataset of their own."""
        failed = set(self._store.results.positions(run.id, "failed"))
        chosen = [
            case for case in self._store.datasets.cases(run.dataset) if case.position in failed
        ]
        cases = [replace(case, position=at) for at, case in enumerate(chosen)]
        note = f"The failures of {run.model} in run {run.id}."
        return self.save(
            describe(name, cases, run.dataset.columns, [note], [], run.dataset.outputs)
        )
