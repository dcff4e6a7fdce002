"""Finding the datasets and rubrics that users name: in the workspace, or as files."""

from pathlib import Path

from evalcore.datasets import Draft, Table, build, read_table
from evalcore.datasets.export import to_table
from evalcore.datasets.snapshot import is_snapshot, read_snapshot
from evalcore.records.base import parse_yaml
from evalcore.records.columns import Columns
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, load
from evalcore.records.options import RunOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.text import find_name, listing
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.safety.injection.saved_rules import saved_rules
from evalcore.scorers.judges.presets import PRESETS
from evalcore.store import Store

DatasetSource = str | Path | Upload | Table | Draft | Dataset
_MAX_RUBRIC_BYTES = 1_000_000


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
        return PRESETS | self.saved_rubrics.all()

    def rubric_versions(self, name: str) -> list[Rubric]:
        """The versions of a rubric, oldest first. A preset is its own first version."""
        versions = list(self.saved_rubrics.versions(name))
        if name in PRESETS:
            versions.insert(0, PRESETS[name])
        return versions

    def rubric(self, reference: str | Rubric) -> Rubric:
        """Find the rubric that is written as NAME, NAME@VERSION or a file's path."""
        if isinstance(reference, Rubric):
            return reference
        name, _, version = reference.strip().partition("@")
        if exact_name := find_name(name, self.rubrics()):
            for rubric in reversed(self.rubric_versions(exact_name)):
                if version in ("", str(rubric.version)):
                    return rubric
        if path := self.file(reference):
            return parse_rubric(load(path, _MAX_RUBRIC_BYTES))
        raise EvalcoreError(
            f"There is no rubric or file “{reference}”. Use {listing(self.rubrics())}."
        )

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

    def dataset(self, source: DatasetSource, options: RunOptions) -> Dataset | Draft:
        """Find or read a dataset. A name is tried as a file first, and then as a stored dataset.

        The result is a draft if a file was read, or if `options` give a stored dataset's columns
        other roles.
        """
        if isinstance(source, str | Path):
            path = self.file(source)
            source = load(path) if path else self.stored_dataset(str(source))
        if isinstance(source, Upload) and not is_snapshot(source):
            source = read_table(source, options.encoding, options.sheet)
        if isinstance(source, Table):
            return self._draft(source, options, options.columns.replace(outputs=None))
        if isinstance(source, Draft):
            return source

        found = read_snapshot(load(source)) if isinstance(source, Upload) else source
        dataset = found.dataset if isinstance(found, Draft) else found
        if not _changes_roles(dataset, options):
            return found
        cases = found.cases if isinstance(found, Draft) else list(self._store.datasets.cases(found))
        table, columns = to_table(dataset, cases, standard=False)
        table.name += ".csv"  # `build` drops an ending, which would cut a name with a dot in it.
        roles = options.columns.model_dump(include={"input", "expected", "id"}, exclude_none=True)
        return self._draft(table, options, columns.replace(**roles))

    def _draft(self, table: Table, options: RunOptions, chosen: Columns) -> Draft:
        named_outputs = []
        for name in options.outputs:
            if column := find_name(name, table.columns):
                named_outputs.append(column)
        if named_outputs:
            chosen = chosen.replace(
                outputs=tuple(dict.fromkeys([*(chosen.outputs or ()), *named_outputs]))
            )
        outputs_table = None
        if options.outputs_file:
            path = self.file(options.outputs_file)
            if path is None:
                raise EvalcoreError(f"There is no file “{options.outputs_file}”.")
            outputs_table = read_table(path, options.encoding)
        return build(table, chosen, outputs_table=outputs_table)


def _changes_roles(dataset: Dataset, options: RunOptions) -> bool:
    """Whether the options add outputs to a stored dataset, or give its columns other roles."""
    stored = dataset.columns
    return (
        bool(options.outputs_file)
        or _names_another_column(options.input, stored.input)
        or _names_another_column(options.expected, stored.expected)
        or _names_another_column(options.id, stored.id)
        or any(find_name(name, dataset.metadata) for name in options.outputs)
    )


def _names_another_column(given: str | None, stored: str | None) -> bool:
    if given is None or given == stored:
        return False
    return not find_name(given, [stored or ""])
