"""What the user is offered to match files on, where they do not match by themselves."""

from collections.abc import Sequence
from itertools import combinations

from evalcore.datasets import header_names
from evalcore.datasets.joining import keys
from evalcore.datasets.joining.files import ChosenTable
from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import fold, listing

BY_POSITION = "row order"
"""In place of a column to match on, this pairs the first row with the first, and so on."""
_MOST_FILES = 6
_MOST_ROWS = 5_000


class MatchError(EvalcoreError):
    """The files cannot be joined until the user says on what. `choices` are the columns on offer."""

    def __init__(self, problem: str, choices: Sequence[str]) -> None:
        if choices:
            advice = (
                f"If they are about the same cases, choose what to match them on ({Hint.MATCH}): "
                f"{listing(choices)}."
            )
        else:
            advice = "To be joined, the files need a column in common, such as an id or the input."
        super().__init__(f"{problem} {advice}")
        self.choices = tuple(choices)


def match_choices(files: Sequence[ChosenTable]) -> list[str]:
    """The columns whose values another file has too, and `BY_POSITION` if all are equally long."""
    values = [_values_by_column(file.table) for file in files[:_MOST_FILES]]
    choices: dict[str, str] = {}
    for ours, theirs in combinations(values, 2):
        for name, cells in ours.items():
            for other_name, other_cells in theirs.items():
                if _are_alike(name, other_name) and not cells.isdisjoint(other_cells):
                    choices.setdefault(fold(name), name)
    by_position = len(files) > 1 and len({len(file.table.rows) for file in files}) == 1
    return [*choices.values(), *([BY_POSITION] if by_position else [])]


def _values_by_column(table: Table) -> dict[str, set[str]]:
    """The first values of each column that is not about the answers."""
    never = (*header_names.EXPECTED, *header_names.CLEAR_MODEL)
    return {
        name: set(map(keys.match_key, table.values(name, _MOST_ROWS))) - {""}
        for name in table.columns
        if not header_names.is_output(name) and fold(name) not in never
    }


def _are_alike(name: str, other: str) -> bool:
    """Whether two columns have one name, or are both ids or both inputs."""
    names = (name, other)
    return (
        fold(name) == fold(other)
        or all(keys.id_rank(each) is not None for each in names)
        or all(fold(each) in header_names.INPUT for each in names)
    )
