"""Adding versions to datasets, without pushing aside what the name stood for until then."""

import dataclasses
from collections.abc import Sequence

from evalcore.datasets import Draft
from evalcore.datasets.builder import describe
from evalcore.datasets.dataset_votes import has_votes
from evalcore.datasets.edits import Edits, apply_edits
from evalcore.datasets.merging import merge
from evalcore.datasets.overlap import Overlap, overlap
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.runs import Run
from evalcore.records.text import count, find_name, listing, quoted, valid_unicode
from evalcore.store import Store
from evalcore.store.counterparts import counterparts, position_of

_MAX_CONFLICTS_NAMED = 3


class DatasetVersions:
    """The ways in which a new version is stored. `Datasets` documents them for users."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def overlap(self, draft: Draft) -> Overlap | None:
        """Compare a draft with the latest version of its name, if there is one and it differs."""
        versions = [old for old in self._store.datasets.all() if old.name == draft.dataset.name]
        if not versions or versions[0].fingerprint == draft.dataset.fingerprint:
            return None
        return overlap(draft, versions, self._store.datasets.cases(versions[0], outputs=False))

    def free_name(self, draft: Draft) -> str:
        """Number a draft's name, so that it is free or already holds the same content."""
        latest = self._latest_versions()
        number = 2
        while taken := find_name(f"{draft.dataset.name} {number}", latest):
            if latest[taken].fingerprint == draft.dataset.fingerprint:
                return taken
            number += 1
        return f"{draft.dataset.name} {number}"

    def save(self, draft: Draft, *, replace: bool) -> Dataset:
        """Store a draft as the next version of its name, unless that is an unrelated dataset's."""
        shared = None if replace else self.overlap(draft)
        if shared and shared.is_unrelated:
            raise NameTakenError(
                f"{shared.description} Its input column differs too, so give it another name."
            )
        return self._add(draft)

    def edit(self, dataset: Dataset, edits: Edits, *, replace: bool) -> Dataset:
        """Store the latest version of a dataset, with the edits that were made to any version."""
        _require_cases_and_columns(dataset, edits)
        # Without the lock, two edits at once would start from one version, and one would be lost.
        with self._store.locks.hold("dataset-edits"):
            latest = self.latest(dataset)
            if latest.id != dataset.id:
                dataset, edits = self._carry_over(dataset, latest, edits, replace=replace)
            cases = apply_edits(dataset, self._store.datasets.cases(dataset), edits)
            note = f"Version {dataset.version} with {edits.summary}."
            is_graded = dataset.scores or has_votes(dataset)
            if is_graded and any(
                cells.keys() & dataset.outputs for cells in edits.changed.values()
            ):
                note += (
                    " An edited answer does not keep the scores, grades and choices of the old one."
                )
            return self._add(_derived(dataset, name=dataset.name, cases=cases, note=note))

    def latest(self, dataset: Dataset) -> Dataset:
        """The newest version under a dataset's name."""
        latest = self._latest_versions().get(dataset.name)
        if latest is None:
            raise EvalcoreError(f"There is no dataset “{dataset.name}” any more.")
        return latest

    def latest_case(self, dataset: Dataset, case_id: str) -> tuple[Dataset, Case | None]:
        """The newest version of a dataset, and a case as it has it, unless its question is gone."""
        position = position_of(self._store.database, dataset, case_id)
        if position is None:
            raise EvalcoreError(f"{dataset.ref} has no case {quoted(case_id)}.")
        latest = self.latest(dataset)
        found = counterparts(self._store.database, dataset, [position], latest)
        cases = self._store.datasets.at(latest, list(found.values()), outputs=False)
        return latest, cases[0] if cases else None

    def fix_expected(self, dataset: Dataset, case_id: str, expected: str) -> Dataset:
        """Store the latest version of a dataset with another expected answer in one case."""
        if not expected.strip():
            raise EvalcoreError("Give the right expected answer.")
        latest, case = self.latest_case(dataset, case_id)
        if latest.columns.expected is None:
            raise EvalcoreError(f"{latest.ref} has no column of expected answers.")
        if case is None:
            raise EvalcoreError(f"{latest.ref}, the latest version, no longer has this question.")
        if expected == case.expected:
            return latest
        edits = Edits(changed={case.position: {latest.columns.expected: valid_unicode(expected)}})
        return self.edit(latest, edits, replace=False)

    def _carry_over(
        self, old: Dataset, latest: Dataset, edits: Edits, *, replace: bool
    ) -> tuple[Dataset, Edits]:
        """Return the version to apply the edits of an old version to, and the edits for it."""
        intro = f"These edits were made to version {old.version} of “{old.name}”"
        missing = [name for name in old.editable_columns if name not in latest.editable_columns]
        if missing:
            if replace:
                return old, edits
            raise NameTakenError(
                f"{intro}, and cannot be made to version {latest.version}, which has no column "
                f"{listing(missing)}. Saving them would leave out all that has changed since."
            )
        cases = self._store.datasets.cases
        merged = merge(edits, old, list(cases(old)), latest, list(cases(latest)))
        if merged.conflicts and not replace:
            raise NameTakenError(
                f"{intro}, and would undo {count(len(merged.conflicts), 'later change')} that "
                f"version {latest.version} holds. "
                + " ".join(merged.conflicts[:_MAX_CONFLICTS_NAMED])
            )
        return latest, merged.edits

    def save_failures(self, run: Run, name: str, *, replace: bool) -> Dataset:
        """Store a run's failed cases under a name that no other cases have."""
        positions = self._store.results.positions(run.id, "failed")
        if not positions:
            raise EvalcoreError(f"No case failed in run {run.id}.")
        note = f"The failures of {run.model} in run {run.id}."
        return self.save_some(
            run.dataset, positions, name, noun="failure", note=note, replace=replace
        )

    def save_some(
        self,
        origin: Dataset,
        positions: Sequence[int],
        name: str,
        *,
        noun: str,
        note: str,
        replace: bool,
    ) -> Dataset:
        """Store some of a dataset's cases under a name that no other cases have.

        `noun` is what a message calls one of them, and `note` says where they came from.
        """
        name = name.strip().replace("@", "-")
        if not name:
            raise EvalcoreError(f"The dataset of {noun}s needs a name.")
        cases: list[Case] = []
        for chunk in self._store.datasets.chunks(origin, positions):
            for case in self._store.datasets.at(origin, chunk):
                cases.append(dataclasses.replace(case, position=len(cases)))
        latest = self._latest_versions()
        name = find_name(name, latest) or name
        draft = _derived(origin, name=name, cases=cases, note=note)
        holder = latest.get(name)
        if holder and holder.fingerprint != draft.dataset.fingerprint and not replace:
            raise NameTakenError(
                f"There is already a dataset “{name}”, with {count(holder.size, 'case')}. The "
                f"{count(len(cases), noun)} would become its version {holder.version + 1}, "
                "which new runs and gates would use in its place."
            )
        return self._add(draft)

    def _add(self, draft: Draft) -> Dataset:
        return self._store.datasets.add(draft.dataset, draft.cases, latest=True)

    def _latest_versions(self) -> dict[str, Dataset]:
        oldest_first = sorted(self._store.datasets.all(), key=lambda dataset: dataset.version)
        return {dataset.name: dataset for dataset in oldest_first}


def _derived(origin: Dataset, *, name: str, cases: list[Case], note: str) -> Draft:
    """Describe cases that came from another dataset, with its columns and its order of models."""
    return describe(
        name,
        cases,
        columns=origin.columns,
        notes=[note],
        warnings=[],
        order=origin.outputs,
        tool=origin.tool,
    )


def _require_cases_and_columns(dataset: Dataset, edits: Edits) -> None:
    """Refuse an edit that has nowhere to go, and so would be dropped."""
    for position in edits.changed.keys() | edits.removed:
        if position not in range(dataset.size):
            raise EvalcoreError(f"{dataset.ref} has no case at position {position}.")
    columns = dataset.editable_columns
    for cells in [*edits.changed.values(), *edits.added]:
        if unknown := [name for name in cells if name not in columns]:
            raise EvalcoreError(
                f"{dataset.ref} has no column {listing(unknown)}. It has {listing(columns)}."
            )
