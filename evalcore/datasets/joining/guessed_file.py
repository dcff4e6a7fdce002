"""One of several files, with the roles that are guessed for it so far."""

from dataclasses import dataclass
from functools import cached_property

from evalcore.datasets.column_roles import Guess, guess_roles
from evalcore.datasets.joining import names
from evalcore.datasets.joining.files import ChosenTable
from evalcore.datasets.joining.keyed_files import KeyedFile
from evalcore.datasets.joining.links import are_linked
from evalcore.records.columns import Columns
from evalcore.records.text import find_name


@dataclass
class GuessedFile:
    """A file, and the guess about it so far."""

    file: ChosenTable
    guess: Guess

    @property
    def columns(self) -> Columns:
        return self.guess.columns

    @property
    def has_models(self) -> bool:
        return bool(self.columns.outputs or self.columns.having("score", "grade"))

    @cached_property
    def keyed(self) -> KeyedFile:
        # Expected answers cannot confirm a match while it is open which they are.
        return KeyedFile(self.file, self.columns.replace(expected=""))

    @property
    def questions(self) -> set[str]:
        return self.keyed.question_set

    def is_settled(self, column: str) -> bool:
        """Whether the user or the file's format has given a column its role."""
        settled = self.file.table.known.updated(self.file.chosen)
        return find_name(column, settled.named_columns) is not None

    def choosing(self, more: Columns) -> "GuessedFile":
        return guess_alone(self.file.choosing(more))

    def overlaps(self, other: "GuessedFile") -> bool:
        """Whether two files may be about the same cases, and are not parts of one table."""
        if not self.questions or not other.questions:
            return True
        return are_linked(self.keyed, other.keyed)


def guess_alone(file: ChosenTable) -> GuessedFile:
    return GuessedFile(file, guess_roles(file.table, file.chosen, needs_input=False))


def is_a_models(this: GuessedFile) -> bool:
    """Whether the user or the file's name says that it holds a model's answers."""
    return this.file.only_outputs or names.names_a_model(this.file.stem)
