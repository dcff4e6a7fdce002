"""The whole question of a case, which models, judges and reviewers are all shown."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent, indent
from typing import NamedTuple

from evalcore.records.cell_values import listed_texts, message_text
from evalcore.records.columns import Columns, ExpectedAs, Role
from evalcore.records.conversations import conversation
from evalcore.records.messages import Message, written_turns
from evalcore.records.option_cells import Options, holds_labels
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import combined_tools, readable_tools, tools_in_cell

LEAST_QUOTED_CHARS = 20
"""A shorter text can be in the input by chance."""
TOOLS_TITLE = "Tools offered"
_TOOLS_IN_TRANSCRIPT = re.compile(rf"{TOOLS_TITLE}:\n(.*?)\n\n(?=\S)", re.DOTALL)
_MAX_NAMED_TOOLS = 8


class PartColumns(NamedTuple):
    """The columns that hold the parts of a question other than its input, as cases name them."""

    instruction: tuple[str, ...] = ()
    system: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    expected_as: ExpectedAs | None = None
    tools: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of all the parts."""
        return (*self.instruction, *self.system, *self.context, *self.options, *self.tools)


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
        tools=names("tools"),
    )


@dataclass(frozen=True, slots=True)
class Question:
    """All that is asked in one case. A part that the input already holds is empty here.

    Attributes:
        text: The input, or the last turn of a conversation that is no call or result of a tool.
        instruction: What to do with the input.
        contexts: The column and the text of each passage that the answer should rest on.
        options: A line for each option, with its letter.
        system: The case's own system text.
        earlier: The turns of a conversation before that one.
        role: Who speaks that turn.
        later: The calls of tools that have followed it, and their results.
        tools: The tools that the model may call.
        history: The turns in a context that is a conversation with calls. They are sent first.
    """

    text: str
    instruction: str = ""
    contexts: tuple[tuple[str, str], ...] = ()
    options: str = ""
    system: str = ""
    earlier: tuple[Message, ...] = ()
    role: str = "user"
    later: tuple[Message, ...] = ()
    tools: tuple[Tool, ...] = ()
    history: tuple[Message, ...] = ()

    @property
    def is_blank(self) -> bool:
        """Whether nothing is asked. An instruction needs no input to be a question."""
        return not (self.text.strip() or self.instruction or self.earlier or self.later)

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

    def messages(self, model_system: str = "") -> tuple[Message, ...]:
        """The turns to send. A model's own system text comes before the case's, in one turn."""
        system = "\n\n".join(filter(None, (model_system, self.system)))
        opening: list[Message] = [{"role": "system", "content": system}] if system else []
        opening += self.history
        asked = Message(role=self.role, content=self.prompt)
        if self.later and not asked["content"]:
            return (*opening, *self.earlier, *self.later)
        return (*opening, *self.earlier, asked, *self.later)

    @property
    def transcript(self) -> str:
        """The tools and the turns as one text. A turn starts with its role, unless it stands alone."""
        turns = self.messages()
        if len(turns) == 1 and not self.tools and not self.later:
            return turns[0]["content"]
        blocks = [written_turns(turns)]
        if self.tools:
            blocks.insert(0, f"{TOOLS_TITLE}:\n{indent(readable_tools(self.tools), '  ')}")
        return "\n\n".join(blocks)

    @property
    def background(self) -> list[tuple[str, str]]:
        """The system text, history, contexts and tools with their titles, which a page sets apart."""
        tools = [(TOOLS_TITLE, readable_tools(self.tools))] if self.tools else []
        return [*self.background_without_tools, *tools]

    @property
    def background_without_tools(self) -> list[tuple[str, str]]:
        """The system text, history and contexts with their titles."""
        system = [("System text", self.system)] if self.system else []
        history = [("Earlier turns", written_turns(self.history))] if self.history else []
        return [*system, *history, *self.contexts]

    @property
    def foreground(self) -> str:
        """The transcript without the `background`."""
        return replace(self, system="", contexts=(), tools=(), history=()).transcript


def tools_heading(tools: Sequence[Tool]) -> str:
    """Name the first tools on a line, which stands for their declarations."""
    names = [tool["name"] for tool in tools]
    heading = f"{TOOLS_TITLE}: {', '.join(names[:_MAX_NAMED_TOOLS])}"
    if len(names) > _MAX_NAMED_TOOLS:
        heading += f" and {len(names) - _MAX_NAMED_TOOLS:,} more"
    return heading


def split_transcript(transcript: str) -> tuple[str, str]:
    """Split a `Question.transcript` into its turns and its tools, which may be empty."""
    tools = _TOOLS_IN_TRANSCRIPT.match(transcript)
    if tools is None:
        return transcript, ""
    return transcript[tools.end() :], dedent(tools[1])


def whole_question(
    turns: tuple[Message, ...], cells: Mapping[str, str], parts: PartColumns, options: Options
) -> Question:
    """Put a question together from a case's turns, its other cells and its options."""
    earlier, last, later = _around_the_question(turns)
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

    history: tuple[Message, ...] = ()
    context_columns = []
    for name in parts.context:
        if not history and (history := _turns_with_calls(cells.get(name, ""))):
            continue
        context_columns.append(name)
    return Question(
        text=last["content"],
        instruction="\n\n".join(text for _, text in missing_texts(parts.instruction)),
        contexts=tuple(missing_texts(tuple(context_columns))),
        options="" if options.in_input else options.lettered,
        system="\n\n".join(text for _, text in missing_texts(parts.system)),
        earlier=earlier,
        role=last["role"],
        later=later,
        tools=tools_in(cells, parts),
        history=history,
    )


def _turns_with_calls(cell: str) -> tuple[Message, ...]:
    """The turns of a cell that is a conversation with calls. Any other is better sent as a text."""
    if "tool" not in cell and "function" not in cell:
        return ()
    turns = conversation(cell)
    return turns if any("tool_calls" in turn for turn in turns) else ()


def _around_the_question(
    turns: tuple[Message, ...],
) -> tuple[tuple[Message, ...], Message, tuple[Message, ...]]:
    """Split turns at the one that asks. Where they end in a tool's result, it is the user's last."""
    last = turns[-1]
    if last["role"] != "tool" and "tool_calls" not in last:
        return turns[:-1], last, ()
    for place in reversed(range(len(turns))):
        if turns[place]["role"] == "user":
            return turns[:place], turns[place], turns[place + 1 :]
    return (), Message(role="user", content=""), turns


def tools_in(cells: Mapping[str, str], parts: PartColumns) -> tuple[Tool, ...]:
    """The tools that a case's cells declare. They were checked when its dataset was made."""
    tools: tuple[Tool, ...] = ()
    for column in parts.tools:
        tools = combined_tools(tools, tools_in_cell(cells.get(column, "")))
    return tools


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
