"""The state of a guess: the roles given so far, the columns still free, and the doubts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.roles.column import Column
from evalcore.datasets.table import Table
from evalcore.records.columns import SINGLE_ROLES, ColumnRole, Columns, Role
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Flag
from evalcore.records.text import fold

_FIRST_ROWS = 100
_LATER_ROWS = 100
_RIGHT_AS_A_SIDE = {"right": "righthand"}
_FLAGS: dict[Role, Flag] = {
    "input": Flag.INPUT,
    "expected": Flag.EXPECTED,
    "output": Flag.OUTPUT,
    "model": Flag.MODEL_COLUMN,
    "instruction": Flag.INSTRUCTION,
    "system": Flag.SYSTEM_COLUMN,
    "context": Flag.CONTEXT,
    "tool calls": Flag.TOOL_CALLS,
    "retrieved ids": Flag.RETRIEVED,
    "score": Flag.SCORE,
    "grade": Flag.HUMAN,
    "choice": Flag.HUMAN,
    "other": Flag.OTHER,
}


class Worksheet:
    """A table whose columns are being given their roles.

    Attributes:
        table: The table.
        chosen: What the user and the file's format have settled, under the columns' exact names.
        columns: The same, with all that has been guessed so far.
        free: The columns that have no role yet, in the file's order.
        doubts: What must be asked.
    """

    def __init__(self, table: Table, chosen: Columns) -> None:
        self.table = table
        self.chosen = table.known.updated(_with_exact_names(table, chosen))
        self.columns = self.chosen
        self.doubts: list[Doubt] = []
        # A file that is sorted by model or by subject shows little of itself in its first rows.
        step = max(1, len(table.rows) // _LATER_ROWS)
        rows = table.rows[:_FIRST_ROWS] + table.rows[_FIRST_ROWS::step]
        self._all = {
            name: Column(name, position, [row[position] for row in rows])
            for position, name in enumerate(table.columns)
        }
        if any(column.says({"left"}) for column in self._all.values()):
            # Beside a "left answer", the "right answer" is a side, and not the one that is right.
            for column in self._all.values():
                column.go_by(" ".join(_RIGHT_AS_A_SIDE.get(word, word) for word in column.words))
        reserved_prefixes = ("__", header_names.RESULT_PREFIX) if _is_ours(table) else ("__",)
        taken = {*self.chosen.named_columns, *header_names.hand_picked(table.columns)}
        taken |= header_names.grades_in_table_of_cases(table.columns)
        self.free = [
            column
            for name, column in self._all.items()
            if name not in taken and not name.startswith(reserved_prefixes)
        ]

    def __getitem__(self, name: str) -> Column:
        return self._all[name]

    def is_open(self, role: Role) -> bool:
        """Whether a further column may be guessed to have a role."""
        if role in self.chosen.complete:
            return False
        if role in SINGLE_ROLES:
            return getattr(self.columns, role) is None
        return role != "output" or self.chosen.outputs != ()

    def give(self, column: Column, role: Role, of: str = "", name: str = "") -> None:
        """Give a column its role."""
        self.columns = self.columns.with_role(column.name, ColumnRole(role=role, of=of, name=name))
        if column in self.free:
            self.free.remove(column)

    def named(self, usual_names: Iterable[str]) -> list[Column]:
        """The free columns that have one of these folded names, in the order of the names."""
        return [column for name in usual_names for column in self.free if column.folded == name]

    def saying(self, words: Collection[str], but_not: Collection[str] = ()) -> list[Column]:
        """The free columns whose headers have one of `words`, and none of `but_not`."""
        return [column for column in self.free if column.says(words) and not column.says(but_not)]

    @property
    def input(self) -> Column | None:
        """The input column, if there is one by now."""
        return self._all.get(self.columns.input or "")

    @property
    def expected(self) -> Column | None:
        """The column of expected answers, if there is one by now."""
        return self._all.get(self.columns.expected or "")

    @property
    def outputs(self) -> list[Column]:
        """The output columns so far, in the file's order."""
        return [
            column for name, column in self._all.items() if name in (self.columns.outputs or ())
        ]

    def case_of_each_row(self) -> list[str]:
        """For all rows, a text that is the same for the rows of one case. It may be empty."""
        column = self.columns.input or self.columns.id
        return self.table.values(column) if column else []

    def varies_within_cases(self, column: Column) -> bool:
        """Whether rows of the same case differ in a column, in more than an odd case."""
        cases = self.case_of_each_row()
        if not cases:
            return False
        distinct_cases = len(set(cases))
        pairs = set(zip(cases, self.table.values(column.name), strict=True))
        return len(pairs) > distinct_cases * 1.1

    def ask(self, question: str, readings: Sequence[Reading]) -> None:
        """Note a doubt. Only the first is kept, because its answer can change all later guesses."""
        if not self.doubts:
            self.doubts.append(Doubt(self.table.name, question, tuple(readings)))

    def is_in_doubt(self, column: Column) -> bool:
        """Whether an answer to the noted doubt gives a column its role."""
        readings = (reading for doubt in self.doubts for reading in doubt.readings)
        return any(column.name in reading.choices.named_columns for reading in readings)

    def add_reading(self, reading: Reading) -> None:
        """Offer one more answer to the noted doubt."""
        doubt = self.doubts[0]
        self.doubts[0] = replace(doubt, readings=(*doubt.readings, reading))

    def reading(
        self, label: str, *roles: tuple[Column, Role], of: Mapping[Column, Column] | None = None
    ) -> Reading:
        """Make an answer to a doubt, which gives some columns their roles and their outputs."""
        choices = Columns()
        if any(role == "output" for _, role in roles):
            # Named outputs are the only ones that a command scores, so the others are named too.
            named = {column for column, _ in roles}
            others = [column for column in self.outputs if column not in named]
            roles = (*each_as("output", others), *roles)
        flags = []
        for column, role in roles:
            owner = of[column].name if of else ""
            choices = choices.with_role(column.name, ColumnRole(role=role, of=owner))
            value = f"{column.name}={owner}" if owner else column.name
            flags.append(_FLAGS[role].set_to(value))
        return Reading(label, choices, " ".join(flags))


def each_as(role: Role, columns: Iterable[Column]) -> list[tuple[Column, Role]]:
    """Pair several columns with one role, for `Worksheet.reading`."""
    return [(column, role) for column in columns]


def no_expected_answers(label: str) -> Reading:
    """Make the answer to a doubt that says that the file has no expected answers."""
    return Reading(label, Columns(expected=""), Flag.EXPECTED.set_to(""))


def _is_ours(table: Table) -> bool:
    """Whether a table is an export of results, whose added columns are not the cases' own."""
    return header_names.RESULT_PREFIX + "status" in table.columns


def _with_exact_names(table: Table, chosen: Columns) -> Columns:
    """Spell the columns that the user named as the table does, and refuse two roles for one."""
    given: list[tuple[str, ColumnRole]] = []
    for role in SINGLE_ROLES:
        if name := getattr(chosen, role):
            given.append((name, ColumnRole(role=role)))
    given += [(name, ColumnRole(role="output")) for name in chosen.outputs or ()]
    given += chosen.roles.items()

    spellings = {fold(name): name for name in table.columns}
    exact = chosen.replace(roles={}, outputs=None if chosen.outputs is None else ())
    seen: dict[str, Role] = {}
    for name, role_of_column in given:
        column = table.find(name)
        earlier = seen.setdefault(column, role_of_column.role)
        if earlier != role_of_column.role:
            raise EvalcoreError(
                f"The column “{column}” is given two roles, “{earlier}” and "
                f"“{role_of_column.role}”. A column has one role."
            )
        owner = role_of_column.of
        if owner and owner not in table.columns:
            owner = spellings.get(fold(owner), owner)
        exact = exact.with_role(column, role_of_column.replace(of=owner))
    return exact
