"""Merging the columns of the files into one table of cases.

A column is one column in all the files that have it, however they spell it. If its cells differ
between the files of a case, each answer keeps its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evalcore.datasets.document_ids import id_key, read_ids
from evalcore.datasets.joining import keys
from evalcore.datasets.joining.files import ReadFile, share_no_case
from evalcore.records.columns import ID_ROLES, ColumnRole, Columns, Role
from evalcore.records.doubts import Doubt, DoubtError, Reading
from evalcore.records.hints import Flag
from evalcore.records.text import count, fold, listing

OWN_PROMPT = "own prompt"
OWN_ID = "own id"
_ONE_PER_CASE: tuple[Role, ...] = ("id", "input", "expected")
_SENT_WITH_INPUT: tuple[Role, ...] = ("context", "system", "instruction", "tools")
_KNOWN_BY_ROLE: tuple[Role, ...] = (*_SENT_WITH_INPUT, *ID_ROLES)
"""Each file's only column with one of these roles is the same column, whatever its name."""
_FEW_CASES = 0.1
"""A column that differs in less than this part of the cases can still be sliced by."""


@dataclass
class MergedColumn:
    """One column of the joined table.

    Attributes:
        name: Its name in the first file that has it.
        role: Its role.
        holders: Its name in each file in which it describes the cases.
        own_holders: Its name in each file in which the answers have their own already.
        cells: Its cell in each case, or None where no file has one.
        differing: The cases for which the files have different cells.
        stays_with_cases: Whether the cases have it.
        goes_with_answers: Whether each answer has its own.
    """

    name: str
    role: Role
    holders: dict[ReadFile, str] = field(default_factory=dict)
    own_holders: dict[ReadFile, str] = field(default_factory=dict)
    cells: list[str | None] = field(default_factory=list)
    differing: set[int] = field(default_factory=set)
    stays_with_cases: bool = True
    goes_with_answers: bool = False

    @property
    def name_in_answers(self) -> str:
        """The name under which an answer keeps its own cell."""
        return {"input": OWN_PROMPT, "id": OWN_ID}.get(self.role, self.name)


def merge_columns(files: Sequence[ReadFile], case_count: int) -> list[MergedColumn]:
    """Merge the columns of the files, which are in the order in which they are joined."""
    merged: dict[object, MergedColumn] = {}
    for file in files:
        for name in dict.fromkeys([*file.part.table.columns, *_own_columns(file)]):
            role = _role_of(file, name)
            key = _identity(file, name, role)
            if key in merged and (file in merged[key].holders or file in merged[key].own_holders):
                key = (key, name)
            if key not in merged:
                taken = {column.name for column in merged.values()}
                free_name = f"{name} ({file.label})" if name in taken else name
                merged[key] = MergedColumn(free_name, role)
            column = merged[key]
            if column.role == "other":
                column.role = role
            holders = column.holders if name in file.part.table.columns else column.own_holders
            holders[file] = name
    columns = list(merged.values())
    _keep_one_set_of_options(columns)
    for column in columns:
        _fill(column, case_count)
        _place(column, files, case_count)
    return columns


def _own_columns(file: ReadFile) -> Iterator[str]:
    """The names of the columns that a file's answers have already."""
    layouts = {
        tuple(name for name, _ in sample.columns): None
        for recorded in file.part.outputs
        for samples in recorded.values()
        for sample in samples
        if sample.columns
    }
    for layout in layouts:
        yield from layout


def _role_of(file: ReadFile, name: str) -> Role:
    for role in _KNOWN_BY_ROLE:
        if name in file.columns.names_of(role):
            return role
    role = file.columns.role_of(name).role
    return role if role in (*_ONE_PER_CASE, "accepted", "option", "choice") else "other"


def _identity(file: ReadFile, name: str, role: Role) -> object:
    """What is equal for the columns of different files that are one column."""
    is_the_only_one = role in _KNOWN_BY_ROLE and len(file.columns.names_of(role)) == 1
    if role in _ONE_PER_CASE or is_the_only_one:
        return ("role", role)
    return fold(name) or name


def _keep_one_set_of_options(columns: list[MergedColumn]) -> None:
    """Files may write the same options as a list and as columns. Only the first way is sent."""
    options = [column for column in columns if column.role == "option"]
    for column in options:
        if options[0].holders.keys().isdisjoint(column.holders):
            first_cases = {case for file in options[0].holders for case in file.case_set}
            if any(file.case_set & first_cases for file in column.holders):
                column.role = "other"


def _fill(column: MergedColumn, case_count: int) -> None:
    """Take each case's cell from the first file that has one, and note where the others differ."""
    cells: list[str | None] = [None] * case_count
    blank_differs = column.role in _SENT_WITH_INPUT
    for file in sorted(column.holders, key=lambda file: not _is_chosen(column, file)):
        for case, cell in zip(
            file.cases, file.part.table.values(column.holders[file]), strict=True
        ):
            if case is None:
                continue
            first = cells[case]
            if first is None or not (first.strip() or blank_differs):
                cells[case] = cell
            elif cell == first or not (cell.strip() or blank_differs):
                continue
            elif keys.cell_key(cell) != keys.cell_key(first):
                column.differing.add(case)
    column.cells = cells


def _is_chosen(column: MergedColumn, file: ReadFile) -> bool:
    """Whether the user named a file's column as the expected answers."""
    return column.role == "expected" and bool(file.given.chosen.expected)


def _place(column: MergedColumn, files: Sequence[ReadFile], case_count: int) -> None:
    """Decide whether a column describes the cases, the answers, or both."""
    if column.role in ("expected", "relevant ids"):
        return
    if column.role == "retrieved ids" and any(file.models for file in column.holders):
        # Another file's models must not be credited with what these retrieved.
        column.goes_with_answers, column.stays_with_cases = True, False
        return
    column.goes_with_answers = bool(
        column.differing or column.own_holders or _is_one_models_context(column, files)
    )
    if not column.goes_with_answers or column.role in (*_ONE_PER_CASE, "option", "instruction"):
        return
    is_in_questions = any(not file.models for file in column.holders)
    mostly_agrees = 0 < len(column.differing) < _FEW_CASES * case_count and not column.own_holders
    column.stays_with_cases = is_in_questions or (mostly_agrees and column.role == "other")


def _is_one_models_context(column: MergedColumn, files: Sequence[ReadFile]) -> bool:
    """Whether a context came with some models' answers, and other models answered without it."""
    if column.role != "context" or not all(file.has_answers for file in column.holders):
        return False
    cases = {case for file in column.holders for case in file.case_set}
    lacking = [
        file
        for file in files
        if file.has_answers and file not in column.holders and file.case_set & cases
    ]
    # A file with the questions and their contexts is what a file of bare answers refers to.
    is_with_questions = all(file.columns.input for file in column.holders)
    if is_with_questions and "retriev" not in fold(column.name):
        return any(file.columns.input for file in lacking)
    return bool(lacking)


def check_relevant_ids(columns: Sequence[MergedColumn], labels: Sequence[str]) -> list[str]:
    """Name the cases whose relevant ids differ between files. `labels` name the cases."""
    differing: set[int] = set()
    for column in columns:
        if column.role != "relevant ids" or not column.differing:
            continue
        for file, name in column.holders.items():
            for case, cell in zip(file.cases, file.part.table.values(name), strict=True):
                ids = set(map(id_key, read_ids(cell)))
                if case is None or not ids:
                    continue
                if ids != set(map(id_key, read_ids(column.cells[case] or ""))):
                    differing.add(case)
    if not differing:
        return []
    cases = listing((labels[case] for case in sorted(differing)), 5)
    return [
        f"The files have different relevant ids for {count(len(differing), 'case')} ({cases}). "
        "Every model is measured against those of the first file that has them."
    ]


def check_expected(columns: Sequence[MergedColumn], labels: Sequence[str]) -> list[str]:
    """Name the cases whose expected answers differ between files. `labels` name the cases.

    Raises:
        DoubtError: No file has a better claim to be right than the others.
    """
    column = next((each for each in columns if each.role == "expected"), None)
    if column is None or not column.differing:
        return []
    holders = [file for file in column.holders if not file.case_set.isdisjoint(column.differing)]
    differing = [labels[case] for case in sorted(column.differing)]
    cases = f"{count(len(differing), 'case')} ({listing(differing, 5)})"
    chosen = [file for file in holders if _is_chosen(column, file)]
    preferred = chosen or holders
    if len(preferred) > 1:
        preferred = [file for file in preferred if not file.models]
    if preferred and share_no_case(preferred):
        used = listing(file.name for file in preferred)
        return [f"The files have different expected answers for {cases}. Those of {used} are used."]

    file = (chosen or holders)[-1]
    name, other = column.holders[file], (chosen or holders)[0]
    if other is file:
        other = next((each for each in holders if each is not file), file)
    readings = (
        Reading(
            f"Those of {other.name}",
            Columns(expected="", roles={name: ColumnRole(role="other")}),
            Flag.EXPECTED.set_to(f"{other.name}:{column.holders[other]}"),
        ),
        Reading(
            f"Those of {file.name}",
            Columns(expected=name),
            Flag.EXPECTED.set_to(f"{file.name}:{name}"),
        ),
    )
    question = f"The files have different expected answers for {cases}. Which are right?"
    raise DoubtError([Doubt(file.name, question, readings)])
