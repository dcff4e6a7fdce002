"""Turning cases back into a table."""

import json
from collections.abc import Iterable, Iterator, Sequence

from evalcore.datasets import header_names
from evalcore.datasets.dataset_votes import has_choices, self_contained_choice
from evalcore.datasets.expected_answers import ExpectedReader
from evalcore.datasets.samples import NO_OUTPUT, NO_TEXT
from evalcore.datasets.table import Table
from evalcore.datasets.writing.answer_cells import AnswerColumn, answer_columns
from evalcore.records.columns import ANSWER_ROLES, ID_ROLES, ROLES, ColumnRole, Columns, Role
from evalcore.records.datasets import Case, Dataset, Sample
from evalcore.records.text import fold, free_name

CASE_ROLES: tuple[Role, ...] = (
    "instruction",
    "system",
    "context",
    "tools",
    "option",
    "choice",
    *ID_ROLES,
)
"""The roles of the columns that a case keeps among its metadata."""


class CaseColumns:
    """The columns under which a dataset's cases, without their outputs, read back the same.

    Attributes:
        header: The names of the columns.
        columns: The roles under which to read them back.
    """

    def __init__(self, dataset: Dataset, cases: Iterable[Case], *, standard: bool) -> None:
        """With `standard`, use names whose roles are guessed right. Without, keep the file's."""
        self._dataset = dataset
        self._metadata = dataset.metadata
        self._choice_columns = dataset.columns.having("choice")
        self._most_checks = 0
        self._several_answers = False
        answers_by_cell: dict[str, tuple[str, ...]] = {}
        for case in cases:
            answers_by_cell[case.expected or ""] = case.answers
            self._most_checks = max(self._most_checks, len(case.checks))
            if case.accepted:
                self._several_answers = True
        self.columns = self._roles(dataset.columns, standard=standard)
        needs_lists = self._several_answers and not _read_back(self.columns, answers_by_cell)
        self._lists_replace_expected = needs_lists and standard
        self._lists_follow_expected = needs_lists and not standard

        role_names = [
            name for name in (self.columns.id, self.columns.input, self.columns.expected) if name
        ]
        self.header = list(role_names)
        if self._lists_follow_expected:
            self.header.append(free_name("accepted", [*role_names, *self._metadata]))
            self.columns = self.columns.with_role(self.header[-1], ColumnRole(role="accepted"))
            self.columns = self.columns.replace(several_answers=False)
        roles = {
            dataset.columns.name_of(name): given.role
            for name, given in dataset.columns.roles.items()
            if given.role in CASE_ROLES
        }
        for name in self._metadata:
            column = name
            if name in role_names or (standard and _suggests_a_role(name)):
                column = header_names.METADATA_PREFIX + name
            self.header.append(column)
            self.columns = self.columns.with_role(column, ColumnRole(role=roles.get(name, "other")))
        self.header.extend(f"__expected{index + 1}" for index in range(self._most_checks))

    def _roles(self, original: Columns, *, standard: bool) -> Columns:
        expected = original.expected
        if standard:
            id_column, input_column = "id", "input"
            if expected:
                expected = "accepted_answers" if self._several_answers else "expected"
        else:
            taken = [*self._metadata, *self._dataset.outputs, *original.named_columns]
            id_column = original.id or free_name("id", taken)
            input_column = original.input or free_name("input", taken)
        return Columns(
            id=id_column,
            input=input_column,
            expected=expected,
            several_answers=self._several_answers,
            expected_as=original.expected_as,
            model="",
        )

    def row(self, case: Case) -> list[str]:
        """The cells of a case, in the order of `header`."""
        cells = [case.id, case.input]
        if self.columns.expected:
            expected = case.expected or ""
            cells.append(_as_list(case.answers) if self._lists_replace_expected else expected)
        if self._lists_follow_expected:
            cells.append(_as_list(case.accepted))
        metadata = dict(case.metadata)
        for column in self._choice_columns:
            name = self._dataset.columns.name_of(column)
            metadata[name] = self_contained_choice(self._dataset, case, column)
        cells.extend(metadata[name] for name in self._metadata)
        cells.extend(case.checks)
        cells.extend([""] * (self._most_checks - len(case.checks)))
        return cells


def _as_list(answers: tuple[str, ...]) -> str:
    return json.dumps(answers, ensure_ascii=False) if answers else ""


def _read_back(columns: Columns, answers_by_cell: dict[str, tuple[str, ...]]) -> bool:
    """Whether cells of accepted answers would be split as they were in their own file."""
    table = Table("", [columns.expected or ""], [[str(cell)] for cell in answers_by_cell])
    reader = ExpectedReader(table, columns)
    # A cell from a workbook knows its other spellings, which `str` leaves behind as a file would.
    return [reader.read(row)[1] for row in table.rows] == list(answers_by_cell.values())


def _suggests_a_role(name: str) -> bool:
    """Whether a metadata column of this name could be read back as something else."""
    return (
        fold(name) in header_names.EXPECTED
        or fold(name) in header_names.MODEL
        or header_names.is_output(name)
        or name.startswith(header_names.RESULT_PREFIX)
        or name == header_names.ESCAPED
    )


def to_table(dataset: Dataset, cases: Sequence[Case], *, standard: bool) -> tuple[Table, Columns]:
    """Make a table of a dataset, and give the roles under which it reads back the same.

    A file of pairs stays one. Any other table is wide, unless that would lose a missing output or a
    repeat. `standard` is as for `CaseColumns`. The roles are also the table's `known` ones.
    """
    layout = CaseColumns(dataset, cases, standard=standard)
    table = Table(
        dataset.name,
        columns=list(layout.header),
        rows=[],
        known=layout.columns.replace(outputs=(), scales=dataset.columns.scales, complete=ROLES),
        tool=dataset.tool,
        verbatim=True,
    )
    models = dataset.outputs
    names_read_back = not standard or all(map(header_names.is_output, models))
    names_are_free = set(models).isdisjoint(layout.header)
    if dataset.columns.has_pairs and all(len(_sides(case)) == 2 for case in cases):
        table.rows = [layout.row(case) for case in cases]
        sides = [_sides(case) for case in cases]
        for index, letter in enumerate("ab"):
            output = free_name(f"output_{letter}", table.columns)
            names = [pair[index][0] for pair in sides]
            _add_column(table, f"model_{letter}", ColumnRole(role="model", of=output), names)
            answers = [(case, pair[index][1]) for case, pair in zip(cases, sides, strict=True)]
            _add_answers(table, dataset, answers, output, is_wide=True)
    elif names_read_back and names_are_free and all(_fits_one_row(case, models) for case in cases):
        table.rows = [layout.row(case) for case in cases]
        for model in models:
            answers = [(case, case.recorded(model)[0]) for case in cases]
            _add_answers(table, dataset, answers, model, is_wide=True)
    else:
        rows = list(_long_rows(dataset, cases))
        table.rows = [layout.row(case) for case, _, _ in rows]
        _add_column(table, "model", ColumnRole(role="model"), [model for _, model, _ in rows])
        answers = [(case, sample) for case, _, sample in rows]
        _add_answers(table, dataset, answers, free_name("output", table.columns), is_wide=False)
    return table, table.known


def _sides(case: Case) -> list[tuple[str, Sample]]:
    """Each sample of a case with its model, in the order of the file's columns."""
    return [
        (model, sample) for model in case.outputs | case.samples for sample in case.recorded(model)
    ]


def _fits_one_row(case: Case, models: tuple[str, ...]) -> bool:
    if any(len(case.recorded(model)) != 1 for model in models):
        return False
    return list(case.outputs) == [model for model in models if model in case.outputs]


def _long_rows(dataset: Dataset, cases: Sequence[Case]) -> Iterator[tuple[Case, str, Sample]]:
    """Yield each sample with its case and model. Every case gets at least one row."""
    order_read_back = dict.fromkeys(
        model for case in cases for model in case.outputs | case.samples
    )
    # The order of the first rows says which model is A, but must not turn a choice's sides round.
    must_set_order = tuple(order_read_back) != dataset.outputs and not has_choices(dataset)
    for case in cases:
        models = list(case.outputs | case.samples) or [dataset.outputs[0]]
        if must_set_order and case is cases[0]:
            models = list(dataset.outputs)
        for model in models:
            for sample in case.recorded(model) or [Sample(None, NO_OUTPUT)]:
                yield case, model, sample


def _add_answers(
    table: Table,
    dataset: Dataset,
    answers: Sequence[tuple[Case, Sample]],
    output_column: str,
    *,
    is_wide: bool,
) -> None:
    """Add the column of one answer in each row, and those that describe that answer."""
    samples = [sample for _, sample in answers]
    # Where there are scores and no text at all, the columns of scores stand for the answers.
    if not dataset.scores or set(dataset.outputs) != set(dataset.without_text):
        texts = [(sample.output or "") if sample.has_text else NO_TEXT for sample in samples]
        _add_column(table, output_column, ColumnRole(role="output"), texts)
    for column in answer_columns(dataset, samples):
        needs_owner = is_wide or column.role not in ANSWER_ROLES
        name = _name_in_file(dataset, column, output_column) if is_wide else column.name
        cells = [column.cell(case, sample) for case, sample in answers]
        role = column.of(output_column if needs_owner else "")
        _add_column(table, free_name(name, [*table.columns, *dataset.outputs]), role, cells)


def _name_in_file(dataset: Dataset, column: AnswerColumn, model: str) -> str:
    """The header that a model's column had, so that a user can give it another role by that name."""
    columns = dataset.columns
    for header in columns.having(column.role):
        owner = columns.roles[header].of
        if (
            columns.name_of(header) == column.name
            and columns.model_names.get(owner, owner) == model
        ):
            return header
    return column.name if len(dataset.outputs) == 1 else f"{column.name} of {model}"


def _add_column(table: Table, name: str, role: ColumnRole, cells: Sequence[str]) -> None:
    name = free_name(name, table.columns)
    table.columns.append(name)
    table.known = table.known.with_role(name, role)
    for row, cell in zip(table.rows, cells, strict=True):
        row.append(cell)
