"""Making one dataset of several files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evalcore.datasets.builder import Draft, build
from evalcore.datasets.column_roles import Guess, guess_roles
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns


@dataclass(frozen=True)
class ChosenTable:
    """A file's table, with what the user chose about its columns."""

    table: Table
    chosen: Columns = field(default_factory=Columns)


def guess_files(files: Sequence[ChosenTable], match: str | None = None) -> list[Guess]:
    """Guess the roles in each of the files that were given together. A doubt raises no error."""
    return [guess_roles(file.table, file.chosen) for file in files]


def build_files(
    files: Sequence[ChosenTable], name: str | None = None, match: str | None = None
) -> Draft:
    """Make a dataset of the files.

    Raises:
        DoubtError: The user must first say how a file is to be read.
    """
    (file,) = files
    return build(file.table, file.chosen, name)
