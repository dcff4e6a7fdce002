"""The whole question of a case, which models, judges and reviewers are all shown."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from evalcore.records.cell_values import listed_texts, message_text
from evalcore.records.columns import Columns, ExpectedAs, Role
from evalcore.records.option_cells import Options, holds_labels

if TYPE_CHECKING:
    from evalcore.records.datasets import Message

LEAST_QUOTED_CHARS = 20
"""A shorter text can be in the input by chance."""


class PartColumns(NamedTuple):
    """The columns that hold the parts of a question other than its input, as cases name them."""

    instruction: tuple[str, ...] = ()
    system: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    expected_as: ExpectedAs | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of all the parts."""
        return (*self.instruction, *self.system, *self.context, *self.options)


NO_PARTS = PartColumns()


def part_columns(columns: Columns, metadata: Collection[str]) -> PartColumns:
    """Find the parts among a dataset's roles. `metadata` is the names of its other columns."""

    def names(role: Role) -> tuple[str, ...]:
        return tuple(
            name if name in metadata else name.removeprefix("__metadata:")
            for name in columns.names_of(role)
        )

    options = names("option")
    if len(options) == 1:
        # ARC keeps the options' labels in `choices.label`, beside `choices.text`.
        parent = options[0].rpartition(".")[0]
        siblings = [name for name in metadata if parent and name.startswith(f"{parent}.")]
        options += tuple(name for name in siblings if holds_labels(name) and name not in options)
    return PartColumns(
        instruction=names("instruction"),
        system=names("system"),
        context=names("context"),
        options=options,
        expected_as=columns.expected_as if options else None,
    )


@dataclass(frozen=True, slots=True)
class Question:
    """All that is asked in one case. A part that the input already holds is empty here.

    Attributes:
        text: The input, or the last turn of a conversation.
        instruction: What to do with the input.
        contexts: The column and the text of each passage that the answer should rest on.
        options: A line for each option, with its letter.
        system: The case's own system text.
        earlier: The turns of a conversation before its last.
        role: Who speaks the last turn.
    """

    text: str
    instruction: str = ""
    contexts: tuple[tuple[str, str], ...] = ()
    options: str = ""
    system: str = ""
    earlier: tuple["Message", ...] = ()
    role: str = "user"

    @property
    def is_blank(self) -> bool:
        """Whether nothing is asked. An instruction needs no input to be a question."""
        return not (self.text.strip() or self.instruction or self.earlier)

    def with_contexts(self, contexts: Iterable[tuple[str, str]]) -> "Question":
        """The question with other contexts. One that a template has put into its text is left out."""
        missing = [(name, text) for name, text in contexts if not _is_in(text, self.text)]
        return replace(self, contexts=tuple(missing))

    @property
    def context(self) -> str:
        """The passages as one text. Where there are several columns, each is under its name."""
        if len(self.contexts) == 1:
            return self.contexts[0][1]
        return "\n\n".join(f"{name}:\n{text}" for name, text in self.contexts)

    @property
    def prompt(self) -> str:
        """The last turn: the instruction, the context, the input, and then the options."""
        context, text = self.context, self.text
        if len(self.contexts) == 1:
            context = f"Context:\n{context}"
        if context and text.strip():
            text = f"{'Input' if self.instruction else 'Question'}:\n{text}"
        parts = (self.instruction, context, text, self.options)
        return "\n\n".join(part for part in parts if part.strip()) or self.text

    def messages(self, model_system: str = "") -> tuple["Message", ...]:
        """The turns to send. A model's own system text comes before the case's, in one turn."""
        system = "\n\n".join(filter(None, (model_system, self.system)))
        opening: list[Message] = [{"role": "system", "content": system}] if system else []
        return (*opening, *self.earlier, {"role": self.role, "content": self.prompt})

    @property
    def transcript(self) -> str:
        """The turns as one text. Each starts with its role, unless there is only one."""
        turns = self.messages()
        if len(turns) == 1:
            return turns[0]["content"]
        return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in turns)

    @property
    def background(self) -> list[tuple[str, str]]:
        """The system text and the contexts with their titles, which a page sets apart."""
        system = [("System text", self.system)] if self.system else []
        return [*system, *self.contexts]

    @property
    def foreground(self) -> str:
        """The transcript without the `background`."""
        return replace(self, system="", contexts=()).transcript


def whole_question(
    turns: tuple["Message", ...], cells: Mapping[str, str], parts: PartColumns, options: Options
) -> Question:
    """Put a question together from a case's turns, its other cells and its options."""
    *earlier, last = turns
    written = "\n\n".join(turn["content"] for turn in turns)
    if parts.system:
        cells = {**cells, **{name: message_text(cells.get(name, "")) for name in parts.system}}

    def missing_texts(columns: tuple[str, ...]) -> list[tuple[str, str]]:
        return [
            (name, "\n\n".join(texts))
            for name in columns
            if (
                texts := [
                    text for text in passages(cells.get(name, "")) if not _is_in(text, written)
                ]
            )
        ]

    return Question(
        text=last["content"],
        instruction="\n\n".join(text for _, text in missing_texts(parts.instruction)),
        contexts=tuple(missing_texts(parts.context)),
        options="" if options.in_input else options.lettered,
        system="\n\n".join(text for _, text in missing_texts(parts.system)),
        earlier=tuple(earlier),
        role=last["role"],
    )


def passages(cell: str) -> list[str]:
    """The texts in a cell, which holds one or a list of them. A list of numbers is one text."""
    items = listed_texts(cell)
    if items is None or (items and not any(map(str.isalpha, "".join(items)))):
        items = [cell]
    return [item.strip() for item in items if item.strip()]


def _is_in(part: str, written: str) -> bool:
    if len(part) < LEAST_QUOTED_CHARS:
        return part == written.strip()
    return part in written
