"""Finding the datasets and rubrics that users name: in the workspace, or as files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evalcore.datasets import Draft, Table, read_table, sheet_names
from evalcore.datasets.joining import ChosenTable, join_files, told_apart
from evalcore.datasets.overlap import overlap
from evalcore.datasets.writing.export import to_table
from evalcore.datasets.writing.snapshot import is_snapshot, read_snapshot
from evalcore.jobs.planning.file_choices import models_meant, require_renamed, with_choices
from evalcore.jobs.planning.named_models import with_models_only_chosen
from evalcore.records.base import parse_yaml
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.file_options import FileOptions
from evalcore.records.files import Upload, load
from evalcore.records.hints import Hint
from evalcore.records.rubrics import Rubric, with_inherited_tuning
from evalcore.records.text import find_name, listing
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.safety.injection.saved_rules import saved_rules
from evalcore.scorers.judges.presets import PRESETS
from evalcore.store import Store

OneSource = str | Path | Upload | Table | Draft | Dataset
DatasetSource = OneSource | Sequence[OneSource]
"""A file or a dataset, or a list of them to join."""
_MAX_RUBRIC_BYTES = 1_000_000


class Resolved(NamedTuple):
    """A dataset, and the recorded models that the user chose, under their names in it."""

    dataset: Dataset | Draft
    outputs: tuple[str, ...]


def parse_rubric(file: Upload) -> Rubric:
    """Read a rubric from YAML or JSON. If it has no name, it is named after its file."""
    subject = f"The rubric {file.name}"
    data = parse_yaml(load(file, _MAX_RUBRIC_BYTES).data, subject)
    if not isinstance(data, dict):
        raise EvalcoreError(
            f"{subject} must hold “criteria” and may hold “name” and “passing_score”."
        )
    return Rubric.parse({"name": Path(file.name).stem, **data}, subject)


class InputResolver:
    """A look-up of the datasets, rubrics and files that users name.

    Paths are relative to `folder`. Without a folder, no name is ever taken for a path.
    """

    def __init__(self, store: Store, folder: Path | None) -> None:
        self._store = store
        self.folder = folder
        self.saved_rubrics = store.documents.collection("rubric", Rubric)

    def file(self, name: str | Path) -> Path | None:
        """Find the file of that name, if there is one and files may be read."""
        if self.folder is None:
            return None
        try:
            path = self.folder / Path(name).expanduser()
            # `is_file` would turn away a pipe, such as /dev/stdin.
            return path if path.exists() and not path.is_dir() else None
        except (OSError, ValueError, RuntimeError):
            return None

    def rubrics(self) -> dict[str, Rubric]:
        """The latest version of each rubric, by name."""
        return self.presets() | self.saved_rubrics.all()

    def presets(self) -> dict[str, Rubric]:
        """The built-in rubrics, without any whose name a user's rubric had before it existed."""
        presets = dict(PRESETS)
        for name in self.saved_rubrics.all():
            preset = find_name(name, presets)
            # The saved versions of a preset start at 2.
            if preset and self.saved_rubrics.versions(name)[0].version == 1:
                del presets[preset]
        return presets

    def rubric_versions(self, name: str) -> list[Rubric]:
        """The versions of a rubric, oldest first. A preset is its own first version."""
        versions = list(self.saved_rubrics.versions(name))
        if preset := self.presets().get(name):
            versions.insert(0, preset)
        return versions

    def rubric(self, reference: str | Rubric) -> Rubric:
        """Find the rubric that is written as NAME, NAME@VERSION or a file's path."""
        if isinstance(reference, Rubric):
            return self.with_known_tuning(reference)
        name, _, version = reference.strip().partition("@")
        if exact_name := find_name(name, self.rubrics()):
            for rubric in reversed(self.rubric_versions(exact_name)):
                if version in ("", str(rubric.version)):
                    return rubric
        if path := self.file(reference):
            return self.with_known_tuning(parse_rubric(load(path, _MAX_RUBRIC_BYTES)))
        raise EvalcoreError(
            f"There is no rubric or file “{reference}”. Use {listing(self.rubrics())}."
        )

    def with_known_tuning(self, rubric: Rubric) -> Rubric:
        """Add to a rubric's `tuned_on` that of the saved versions from which it takes anything."""
        saved = self.saved_rubrics
        names = list(saved.all()) if rubric.guidelines or rubric.examples else [rubric.name]
        versions = [version for name in names for version in saved.versions(name)]
        return with_inherited_tuning(rubric, versions)

    def case_rubric(self, reference: str) -> Rubric | None:
        """Find the rubric that a case names, or None if the workspace has none of that name."""
        if not find_name(reference.partition("@")[0], self.rubrics()):
            return None
        return self.rubric(reference)

    def injection_rules(self) -> RuleSet | None:
        """The user's own rules against prompt injection, if there are any."""
        return saved_rules(self._store.documents)

    def stored_dataset(self, reference: str) -> Dataset:
        """Find the stored dataset that is written as NAME or NAME@VERSION."""
        name, _, version = reference.partition("@")
        datasets = self._store.datasets.all()
        names = list(dict.fromkeys(dataset.name for dataset in datasets))
        exact_name = find_name(name, names)
        for dataset in datasets:
            if dataset.name == exact_name and version in ("", str(dataset.version)):
                return dataset
        searched = "dataset" if self.folder is None else "file or dataset"
        message = f"There is no {searched} “{reference}”."
        if names:
            message += f" The datasets are {listing(names)}."
        raise EvalcoreError(message)

    def dataset(self, source: DatasetSource, options: FileOptions) -> Dataset | Draft:
        """Find or read a dataset. A name is tried as a file first, and then as a stored dataset.

        The result is a draft if files were read, or if `options` give a stored dataset's columns
        other roles.
        """
        return self.resolve(source, options).dataset

    def resolve(
        self, source: DatasetSource, options: FileOptions, *, keep_unanswered: bool = False
    ) -> Resolved:
        """Do the same as `dataset`, and say which models the options' `outputs` mean.

        `keep_unanswered` is as for `join_files`.
        """
        sources = [source] if isinstance(source, OneSource) else list(source)
        if options.outputs_file and self.file(options.outputs_file) is None:
            raise EvalcoreError(f"There is no file “{options.outputs_file}”.")
        outputs = tuple(filter(None, options.outputs))
        is_alone = len(sources) == 1 and not options.outputs_file
        found = [self._read(each, options, is_alone=is_alone) for each in sources]
        if is_alone:
            (only,) = found
            if options.match:
                raise EvalcoreError(f"There is only one file, so nothing to match ({Hint.MATCH}).")
            if not isinstance(only, ChosenTable) and not _changes_roles(only, options):
                return Resolved(only, outputs)

        files = [self._as_file(each) for each in found]
        if options.outputs_file:
            extra = self._as_file(self._read(options.outputs_file, options, is_alone=False))
            files.append(replace(extra, only_outputs=True))
        _require_sheet(files, options.sheet)
        files = with_choices(told_apart(files), options.columns)
        files = with_models_only_chosen(files, outputs, options.match)
        keep_unanswered = keep_unanswered or bool(options.outputs_file)
        joined = join_files(files, match=options.match, keep_unanswered=keep_unanswered)
        require_renamed(joined, options.model_names)
        draft = self.with_free_name(joined.draft) if len(sources) > 1 else joined.draft
        return Resolved(draft, tuple(models_meant(files, joined, outputs)))

    def with_free_name(self, draft: Draft) -> Draft:
        """Number the name of a joined dataset, if one with other questions has that name."""
        stored = self._store.datasets.all()
        name, number = draft.dataset.name, 1
        while versions := [dataset for dataset in stored if dataset.name == name]:
            if any(each.cases_fingerprint == draft.dataset.cases_fingerprint for each in versions):
                break
            cases = self._store.datasets.cases(versions[0], outputs=False)
            if overlap(draft, versions, cases).is_revision:
                break
            number += 1
            name = f"{draft.dataset.name} {number}"
        return replace(draft, dataset=draft.dataset.replace(name=name))

    def _read(
        self, source: OneSource, options: FileOptions, *, is_alone: bool
    ) -> ChosenTable | Dataset | Draft:
        """Read a file, or find a stored dataset. Among several, a sheet is of those that have it."""
        path = None
        if isinstance(source, str | Path):
            path = self.file(source)
            source = load(path) if path else self.stored_dataset(str(source))
        if isinstance(source, Upload):
            if is_snapshot(source):
                return read_snapshot(source)
            sheet = options.sheet
            if sheet and not is_alone:
                sheet = find_name(sheet, sheet_names(source))
            source = read_table(source, options.encoding, sheet, header_row=options.header_row)
        if isinstance(source, Table):
            return ChosenTable(source, path=path.parent.resolve() / path.name if path else None)
        return source

    def _as_file(self, found: ChosenTable | Dataset | Draft) -> ChosenTable:
        """Turn a dataset back into a table, in which its columns have their roles."""
        if isinstance(found, ChosenTable):
            return found
        if isinstance(found, Draft):
            dataset, cases = found.dataset, found.cases
        else:
            dataset, cases = found, list(self._store.datasets.cases(found))
        table, _ = to_table(dataset, cases, standard=False)
        table.name += ".csv"  # An ending is dropped, which would cut a name with a dot in it.
        former_names = dataset.columns.model_names.items()
        still_free = {old: new for old, new in former_names if old not in dataset.outputs}
        table.known = table.known.replace(model_names=still_free)
        return ChosenTable(table, is_stored=True)


def _require_sheet(files: Sequence[ChosenTable], sheet: str | None) -> None:
    """Refuse a sheet that none of the workbooks has."""
    sheets = dict.fromkeys(name for file in files for name in file.table.sheets)
    if sheet and sheets and len(files) > 1 and not any(find_name(sheet, [name]) for name in sheets):
        raise EvalcoreError(
            f"None of the files has a sheet “{sheet}”. They have {listing(sheets)}."
        )


def _changes_roles(found: Dataset | Draft, options: FileOptions) -> bool:
    """Whether the options give a dataset's columns other roles, or its models or scales a change."""
    dataset = found.dataset if isinstance(found, Draft) else found
    stored, chosen = dataset.columns, options.columns
    for name, given in chosen.roles.items():
        column = find_name(name, stored.roles)
        if column is None or stored.roles[column].role != given.role:
            return True
    return (
        bool(chosen.model_names or chosen.scales)
        or chosen.expected_as not in (None, stored.expected_as)
        or any(len(stored.having(role)) != len(chosen.having(role)) for role in chosen.complete)
        or _names_another_column(chosen.input, stored.input)
        or _names_another_column(chosen.expected, stored.expected)
        or _names_another_column(chosen.id, stored.id)
        or _names_another_column(chosen.model, stored.model)
        or any(
            find_name(name, dataset.metadata) and not find_name(name, dataset.outputs)
            for name in options.outputs
        )
    )


def _names_another_column(given: str | None, stored: str | None) -> bool:
    if given is None or given == stored:
        return False
    return not find_name(given, [stored or ""])
