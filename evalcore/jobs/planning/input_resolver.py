"""Finding the datasets and rubrics that users name: in the workspace, or as files."""

from dataclasses import replace
from pathlib import Path

from evalcore.datasets import Draft, Table, build, read_table
from evalcore.datasets.column_roles import doubts, guess_columns
from evalcore.datasets.export import to_table
from evalcore.records.base import parse_yaml
from evalcore.records.datasets import Columns, Dataset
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
_SMALL_FILE = 1_000_000


def parse_rubric(file: Upload) -> Rubric:
    """A rubric from YAML or JSON, named after its file if it has no name."""
    what = f"The rubric {file.name}"
    data = parse_yaml(load(file, _SMALL_FILE).data, what)
    if not isinstance(data, dict):
        raise EvalcoreError(f"{what} must hold “criteria” and may hold “name” and “passing_score”.")
    return Rubric.parse({"name": Path(file.name).stem, **data}, what)


class InputResolver:
    """Looks names up. Paths are relative to `folder`; without one, no file is ever opened."""

    def __init__(self, store: Store, folder: Path | None) -> None:
        self._store, self.folder = store, folder
        self.saved_rubrics = store.documents.collection("rubric", Rubric)

    def file(self, name: str | Path) -> Path | None:
        """The file of that name, if there is one and files may be read."""
        try:
            path = None if self.folder is None else self.folder / Path(name).expanduser()
            return path if path and path.exists() and not path.is_dir() else None
        except (OSError, ValueError, RuntimeError):
            return None

    def rubrics(self) -> dict[str, Rubric]:
        """The latest version of each rubric."""
        return PRESETS | self.saved_rubrics.all()

    def rubric_versions(self, name: str) -> list[Rubric]:
        """Oldest first. A preset is its own first version."""
        return [*([PRESETS[name]] if name in PRESETS else []), *self.saved_rubrics.versions(name)]

    def rubric(self, written: str | Rubric) -> Rubric:
        """The rubric for NAME, NAME@VERSION or a file."""
        if isinstance(written, Rubric):
            return written
        name, _, version = written.strip().partition("@")
        found = find_name(name, self.rubrics())
        for rubric in reversed(self.rubric_versions(found) if found else []):
            if version in ("", str(rubric.version)):
                return rubric
        if path := self.file(written):
            return parse_rubric(load(path, _SMALL_FILE))
        raise EvalcoreError(
            f"There is no rubric or file “{written}”. Use {listing(self.rubrics())}."
        )

    def injection_rules(self) -> RuleSet | None:
        """The user's own rules against prompt injection, if there are any."""
        return saved_rules(self._store.documents)

    def stored_dataset(self, written: str) -> Dataset:
        """The dataset for NAME or NAME@VERSION."""
        name, _, version = written.partition("@")
        datasets = self._store.datasets.all()
        names = list(dict.fromkeys(dataset.name for dataset in datasets))
        found = find_name(name, names)
        for dataset in datasets:
            if dataset.name == found and version in ("", str(dataset.version)):
                return dataset
        kinds = "dataset" if self.folder is None else "file or dataset"
        hint = f" The datasets are {listing(names)}." if names else ""
        raise EvalcoreError(f"There is no {kinds} “{written}”.{hint}")

    def dataset(self, source: DatasetSource, options: RunOptions) -> Dataset | Draft:
        """The dataset as stored, or a draft where a file is read or its columns are chosen anew."""
        if isinstance(source, str | Path):
            path = self.file(source)
            if path is None:
                return self.dataset(self.stored_dataset(str(source)), options)
            source = read_table(path, options.encoding, options.sheet)
        elif isinstance(source, Upload):
            source = read_table(source, options.encoding, options.sheet)
        if isinstance(source, Table):
            return self._draft(source, options, options.columns.replace(outputs=None))
        if isinstance(source, Draft) or not _remaps(source, options):
            return source
        table, columns = to_table(source, list(self._store.datasets.cases(source)), standard=False)
        table.name += ".csv"
        named = options.columns.model_dump(include={"input", "expected", "id"}, exclude_none=True)
        return self._draft(table, options, columns.replace(**named))

    def _draft(self, table: Table, options: RunOptions, chosen: Columns) -> Draft:
        named = [found for name in options.outputs if (found := find_name(name, table.columns))]
        if named:
            roles = guess_columns(table, chosen.replace(outputs=tuple(named)))
            others = (
                ()
                if roles.model
                else guess_columns(table, roles.replace(outputs=chosen.outputs)).outputs
            )
            outputs = tuple(c for c in table.columns if c in (*named, *(others or ())))
            chosen, guesses = roles.replace(outputs=outputs), chosen.replace(outputs=tuple(named))
            table = replace(table, warnings=[*table.warnings, *doubts(table, guesses, roles)])
        second = None
        if options.outputs_file:
            path = self.file(options.outputs_file)
            if path is None:
                raise EvalcoreError(f"There is no file “{options.outputs_file}”.")
            second = read_table(path, options.encoding)
        return build(table, chosen, outputs_table=second)


def _remaps(dataset: Dataset, options: RunOptions) -> bool:
    own = dataset.columns
    roles = ((options.input, own.input), (options.expected, own.expected), (options.id, own.id))
    return (
        bool(options.outputs_file)
        or any(
            new not in (None, old) and not find_name(new or "", [old or ""]) for new, old in roles
        )
        or any(find_name(name, dataset.metadata) for name in options.outputs)
    )
