"""Where a dataset's cases and answers are in the files that it was made of."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from evalcore.datasets.table import Table


@dataclass(frozen=True)
class Origin:
    """One file of a dataset.

    Attributes:
        table: The file's table, with a row for each of its cases.
        rows: The index in that table of each case that it has, by the case's position.
        models: The name that each of its models has in the file, by its name in the dataset.
    """

    table: Table
    rows: Mapping[int, int]
    models: Mapping[str, str]

    def line(self, position: int, model: str) -> int:
        """The line of a model's answer to a case, or else the case's own line."""
        line = self.table.line(self.rows[position])
        return self.table.answer_lines.get((line, self.models.get(model, "")), line)

    def with_cases(self, positions: Sequence[int]) -> "Origin":
        """The same file, for a dataset that keeps only the cases at these positions."""
        rows = {new: self.rows[old] for new, old in enumerate(positions) if old in self.rows}
        return replace(self, rows=rows)


def places_of(origins: Sequence[Origin], positions: Iterable[int], model: str = "") -> str:
    """Say where cases are, or a model's answers to them, as in "rows 2 and 7 of b.csv".

    The file is named only if there are several. The text is empty if no file has the cases.
    """
    models_file_first = sorted(
        range(len(origins)), key=lambda index: model not in origins[index].models
    )
    lines_by_file = defaultdict(list)
    for position in positions:
        for index in models_file_first:
            if position in origins[index].rows:
                lines_by_file[index].append(origins[index].line(position, model))
                break
    places = []
    for index, lines in lines_by_file.items():
        table = origins[index].table
        place = table.places_of_lines(sorted(lines))
        places.append(f"{place} of {table.name}" if len(origins) > 1 else place)
    return ", and ".join(places)
