"""The files of a join: as the user gave them, and as they are while they are being joined."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath

from evalcore.datasets.builder import Part
from evalcore.datasets.joining.names import without_copy_mark
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import file_stem


@dataclass(frozen=True)
class ChosenTable:
    """A file's table, with what the user chose about its columns.

    Attributes:
        table: The table.
        chosen: The user's choices.
        path: Where the file is, if that is known. Its folder can name its model.
        only_outputs: Whether the user said that it holds outputs for the other files' cases.
        is_stored: Whether the table is that of a dataset, which may have been joined before.
    """

    table: Table
    chosen: Columns = field(default_factory=Columns)
    path: PurePath | None = None
    only_outputs: bool = False
    is_stored: bool = False

    @property
    def location(self) -> PurePath:
        """The file's path, or else its name."""
        return self.path or PurePath(self.table.name)

    @property
    def stem(self) -> str:
        """The file's name without its folder and its ending."""
        return file_stem(self.location.name)

    def choosing(self, more: Columns) -> "ChosenTable":
        """The file with more choices laid over the user's."""
        return replace(self, chosen=self.chosen.updated(more))


@dataclass(eq=False)
class ReadFile:
    """A file that has been read into a row for each case, and what the join has found out about it.

    Attributes:
        given: The file as it was given.
        part: Its cases and their answers.
        folder: The folders that set it apart from the other files, if any do.
        cases: For each of its rows, the number of the joined case, or None if it is left out.
        names: Each model's name in the dataset, by its name in `part`.
        default_names: The same, before the user renamed any.
    """

    given: ChosenTable
    part: Part
    folder: str = ""
    cases: list[int | None] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)
    default_names: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What messages call the file."""
        return self.given.table.name

    @property
    def label(self) -> str:
        """The file's name without its ending, after any folder that sets it apart."""
        return "/".join(filter(None, (self.folder, self.given.stem)))

    @property
    def columns(self) -> Columns:
        """The roles of its columns."""
        return self.part.columns

    @cached_property
    def models(self) -> list[str]:
        """The models of which it has answers or scores, under their names in `part`."""
        return list(dict.fromkeys(model for recorded in self.part.outputs for model in recorded))

    @property
    def has_answers(self) -> bool:
        """Whether it has the text of any model's answers."""
        return bool(self.columns.outputs)

    @property
    def names_its_models(self) -> bool:
        """Whether a column says whose each answer is."""
        return bool(self.columns.model) or self.columns.has_pairs

    @property
    def has_only_scores(self) -> bool:
        """Whether it has scores or grades of answers, and not their text."""
        return bool(self.models) and not self.has_answers

    @cached_property
    def case_set(self) -> set[int]:
        """The joined cases for which it has a row. It is read once they have been matched."""
        return {case for case in self.cases if case is not None}

    def row_label(self, row: int) -> str:
        """What a message calls a row: its id, or else its input, or else its line."""
        table = self.part.table
        for column in (self.columns.id, self.columns.input):
            if column and (cell := table.rows[row][table.columns.index(column)].strip()):
                return cell
        return f"line {table.line(row)}"


def share_no_case(files: Sequence[ReadFile]) -> bool:
    """Whether no case is in two of the files."""
    cases = {case for file in files for case in file.case_set}
    return len(cases) == sum(len(file.case_set) for file in files)


def own_folders(files: Sequence[ChosenTable]) -> list[str]:
    """For each file, its folders without those that all the files have at the start or the end."""
    folders = [list(file.location.parent.parts) for file in files]
    for end in (0, -1):
        while all(folders) and len({parts[end] for parts in folders}) == 1:
            for parts in folders:
                del parts[end]
    # Files from far apart have whole paths here, of which only the end says anything.
    last_folders = [parts[-1] if parts else "" for parts in folders]
    if len(set(last_folders)) == len(set(map(tuple, folders))):
        return last_folders
    return ["/".join(parts) for parts in folders]


def told_apart(files: Sequence[ChosenTable]) -> list[ChosenTable]:
    """Give files of one name different names for messages: with their folders, or with numbers."""
    times = Counter(file.table.name for file in files)
    seen: Counter[str] = Counter()
    renamed = []
    for file, folder in zip(files, own_folders(files), strict=True):
        name = file.table.name
        if times[name] > 1 and folder:
            name = f"{folder}/{name}"
        seen[name] += 1
        if seen[name] > 1:
            name += f" ({seen[name]})"
        renamed.append(replace(file, table=replace(file.table, name=name), path=file.location))
    return renamed


def check_for_copies(files: Sequence[ReadFile]) -> list[str]:
    """Refuse a file that was given twice. Return a warning for each that may be a copy of another.

    Two models can give the very same answers, so files with different names are kept.
    """
    warnings = []
    for index, file in enumerate(files):
        for earlier in files[:index]:
            table, other = file.given.table, earlier.given.table
            if table.columns != other.columns or table.rows != other.rows:
                continue
            labels = {without_copy_mark(each.label) for each in (file, earlier)}
            if len(labels) == 1 or not file.has_answers or file.names_its_models:
                raise EvalcoreError(
                    f"The same file is given twice: {file.name} has the very same rows as "
                    f"{earlier.name}. Leave one out."
                )
            warnings.append(f"{file.name} has the very same rows as {earlier.name}. Is it a copy?")
    return warnings
