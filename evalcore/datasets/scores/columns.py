"""The cells of one score in all its columns, and the questions that can be asked about them."""

from collections import Counter
from dataclasses import dataclass, field

from evalcore.datasets.scores.cells import (
    Number,
    read_cell,
)
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import Doubt, DoubtError, Reading
from evalcore.records.hints import Flag
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import quoted


@dataclass
class ScoreCells:
    """All the cells of one score, across models and files.

    Attributes:
        file: The name of the dataset.
        name: The score's name.
        headers: The headers of its columns.
        by_model: How often each model has each cell.
        first_case: The id of the first case that has each cell.
        yes_is_usually_good: Whether a 1 is good unless the name says otherwise, as it is for a
            tool's scores and for people's grades.
    """

    file: str
    name: str
    headers: list[str]
    by_model: dict[str, Counter[str]] = field(default_factory=dict)
    first_case: dict[str, str] = field(default_factory=dict)
    yes_is_usually_good: bool = False

    def add(self, case_id: str, model: str, cell: str) -> None:
        """Count one filled cell."""
        if model not in self.by_model:
            self.by_model[model] = Counter()
        self.by_model[model][cell] += 1
        self.first_case.setdefault(cell, case_id)

    def remove(self, cell: str) -> None:
        """Count a cell as missing."""
        del self.first_case[cell]
        for counts in self.by_model.values():
            del counts[cell]

    def totals(self) -> Counter[str]:
        """How often each cell occurs, over all models."""
        return sum(self.by_model.values(), Counter[str]())

    def numbers(self) -> dict[str, Number]:
        """The number in each cell that holds one."""
        contents = {cell: read_cell(cell) for cell in self.first_case}
        return {cell: number for cell, number in contents.items() if isinstance(number, Number)}

    def words(self) -> dict[str, str]:
        """The word in each cell that holds one."""
        contents = {cell: read_cell(cell) for cell in self.first_case}
        return {cell: word for cell, word in contents.items() if isinstance(word, str)}

    def where(self, cell: str) -> str:
        """The start of a sentence that names a cell and its case."""
        return f"Case {self.first_case[cell]} has {quoted(cell)} for {quoted(self.name)}"


def scale_reading(cells: ScoreCells, label: str, choice: ScaleChoice, flags: str) -> Reading:
    """An answer that makes a choice about a score's scale."""
    return Reading(label, Columns(scales={cells.name: choice}), flags)


def scale_doubt(cells: ScoreCells, question: str, readings: list[Reading]) -> DoubtError:
    """A doubt with these readings, and with the reading that the column is no score at all."""
    columns = Columns()
    flags = []
    for header in cells.headers:
        columns = columns.with_role(header, ColumnRole(role="other"))
        flags.append(Flag.OTHER.set_to(header))
    no_score = Reading("It is not a score", columns, " ".join(flags))
    return DoubtError([Doubt(cells.file, question, (*readings, no_score))])
