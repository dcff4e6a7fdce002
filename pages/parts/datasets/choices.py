"""What a visitor has decided about the columns of one uploaded file."""

from dataclasses import dataclass, field
from typing import Any

from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import Doubt, Reading

_OPTIONAL_SINGLE_ROLES = ("expected", "id", "model")


@dataclass(frozen=True)
class _Step:
    """One decision: a changed setting, or the answer to a doubt."""

    choices: Columns
    doubt: Doubt | None = None
    reading: Reading | None = None


@dataclass
class FileChoices:
    """A visitor's decisions about a file, in their order. All that they leave open is guessed.

    Attributes:
        columns: The columns of the table that the decisions are about.
        last_guess: The roles that were last guessed. They stay in view while a decision makes
            guessing fail, so that it can be taken back.
        model_names: The new name of each renamed model, by the name that it had by default.
    """

    columns: list[str]
    last_guess: Columns = field(default_factory=Columns)
    model_names: dict[str, str] = field(default_factory=dict)
    _steps: list[_Step] = field(default_factory=list)

    @property
    def chosen(self) -> Columns:
        """All the decisions, with later ones laid over earlier ones."""
        chosen = Columns()
        for step in self._steps:
            chosen = chosen.updated(step.choices)
        return chosen.updated(Columns(model_names=self.model_names))

    @property
    def answers(self) -> list[tuple[Doubt, Reading]]:
        """Each doubt that was answered, with its answer."""
        return [(step.doubt, step.reading) for step in self._steps if step.doubt and step.reading]

    def answer(self, doubt: Doubt, reading: Reading) -> None:
        """Answer a doubt, or change its answer.

        The doubts that were answered after it may have followed from the old answer, so they are
        asked again if they still arise.
        """
        asked = [step.doubt for step in self._steps]
        if doubt in asked:
            position = asked.index(doubt)
            later_changes = [step for step in self._steps[position:] if step.doubt is None]
            self._steps[position:] = later_changes
        self._steps.append(_Step(reading.choices, doubt, reading))

    def set_role(self, column: str, new: ColumnRole, shown: Columns) -> None:
        """Give a column another role than the one that it has in `shown`."""
        old = shown.role_of(column)
        change = Columns().with_role(column, new)
        fields: dict[str, Any] = {}
        if new.role == "score":
            # The first score is the main one, and a change to another must not put that first.
            scores = {name: shown.roles[name] for name in shown.having("score")}
            fields["roles"] = scores | {column: new}
        if old.role in _OPTIONAL_SINGLE_ROLES and not old.of and old.role != new.role:
            fields[old.role] = ""  # No other column is to be guessed in its place.
        if "output" in (old.role, new.role):
            # Where a column names each row's model, a row has only one answer.
            takes_over = new.role == "output" and shown.model
            fields["outputs"] = (
                change if takes_over else shown.with_role(column, new)
            ).outputs or ()
            fields["complete"] = ("output",)
        # An answer that gave this column another role would no longer be true.
        self._steps = [step for step in self._steps if not _contradicts(step, column, new)]
        self._steps.append(_Step(change.replace(**fields)))

    def start_from(self, earlier: Columns) -> None:
        """Begin with the roles that an earlier file with the same columns had."""
        self._steps.insert(0, _Step(earlier))

    def set_several_answers(self, several: bool) -> None:
        """Say whether an expected cell lists several accepted answers."""
        self._steps.append(_Step(Columns(several_answers=several)))

    def rename(self, default_name: str, shown_name: str, new_name: str) -> None:
        """Rename a model. An empty name gives it its default name back."""
        # The default name can have changed since the last renaming, when another file was added.
        self.model_names = {old: new for old, new in self.model_names.items() if new != shown_name}
        if new_name not in ("", default_name):
            self.model_names[default_name] = new_name

    def reset(self) -> None:
        """Take back every decision."""
        self.model_names = {}
        self._steps.clear()


def _contradicts(step: _Step, column: str, new: ColumnRole) -> bool:
    if step.doubt is None or column not in step.choices.named_columns:
        return False
    return step.choices.role_of(column).role != new.role
