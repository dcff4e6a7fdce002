"""Questions about a file that only its user can answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError


@dataclass(frozen=True)
class Reading:
    """One answer to a doubt.

    Attributes:
        label: The answer in plain words, as a page offers it.
        choices: What it means. `Columns.updated` lays it over the earlier choices.
        flags: How to give this answer on the command line.
    """

    label: str
    choices: Columns
    flags: str


@dataclass(frozen=True)
class Doubt:
    """A question about a file, with the ways in which it can be answered.

    Attributes:
        file: The name of the table that it is about.
        question: A whole question, which names no flag and no control.
        readings: The answers.
    """

    file: str
    question: str
    readings: tuple[Reading, ...]

    @property
    def message(self) -> str:
        """The question and its answers, as the command line shows them."""
        lines = [f"{self.file}: {self.question}"]
        lines += [f"  {reading.label}: {reading.flags}" for reading in self.readings]
        return "\n".join(lines)


class DoubtError(EvalcoreError):
    """A file can be read in more than one way. A page asks, and a command lists the choices."""

    def __init__(self, doubts: Sequence[Doubt]) -> None:
        super().__init__("\n".join(doubt.message for doubt in doubts))
        self.doubts = tuple(doubts)
