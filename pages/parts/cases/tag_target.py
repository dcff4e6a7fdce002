"""What a tag or a note in the panel is put on."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.records.runs import Run
from evalcore.workspace.tags import On
from pages.common.shell import workspace


@dataclass(frozen=True)
class Target:
    """The open case as a whole, or one answer to it.

    Attributes:
        title: What the page calls it, after "Tags on".
        key: A name for its widgets.
        case_id: The id of the case.
        runs: The run that gave the answer. For the case, a run on each dataset that has it.
        repeat: Which attempt the answer is, or None for the case.
    """

    title: str
    key: str
    case_id: str
    runs: Sequence[Run]
    repeat: int | None = None

    @property
    def on(self) -> On:
        """Whether it is the case or an answer."""
        return "case" if self.repeat is None else "answer"

    @property
    def place(self) -> tuple[str | None, int | None]:
        """The `run_id` and the `repeat` of its tags and notes."""
        return (None, None) if self.repeat is None else (self.runs[0].id, self.repeat)

    @property
    def error_key(self) -> str:
        """The session's key for an error in saving, which the next drawing shows."""
        return f"tagging error {self.key}"

    def add_tag(self, name: str) -> None:
        """Put a tag on it."""
        workspace().tags.add(name, self.runs[0], self.case_id, on=self.on, repeat=self.repeat)

    def remove_tag(self, name: str) -> None:
        """Take a tag off it."""
        for run in self.runs:
            workspace().tags.remove(name, run, self.case_id, on=self.on, repeat=self.repeat)

    def add_note(self, text: str) -> str:
        """Write a note on it, and return the note's id."""
        return workspace().tags.add_note(
            text, self.runs[0], self.case_id, on=self.on, repeat=self.repeat or 0
        )
