"""Datasets and their cases."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.columns import Columns
from evalcore.records.endpoints import CONTEXT_COLUMN
from evalcore.records.messages import Message
from evalcore.records.models import Model
from evalcore.records.option_answers import right_letters
from evalcore.records.option_cells import Options, read_options
from evalcore.records.output_calls import readable_expected
from evalcore.records.retrieval import Retrieval
from evalcore.records.scales import Scale
from evalcore.records.text import digest, find_name
from evalcore.records.tool_calls import Tool
from evalcore.records.whole_question import (
    NO_PARTS,
    PartColumns,
    Question,
    tools_heading,
    tools_in,
    whole_question,
)

CONTEXT = "context"
"""The name by which a criterion can always name the context that an endpoint returns."""
_BETWEEN_PARTS = "\x1f"
_MODEL_TOOLS = "tools of the model"


class Sample(NamedTuple):
    """One recorded attempt at a case: its output, or else the error that took its place."""

    output: str | None
    error: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    """The name and text of each column that belongs to this attempt, such as its context."""
    scores: tuple[tuple[str, str], ...] = ()
    """The name and the cell of each score that the file gives it. A blank score is left out."""
    grades: tuple[tuple[str, str], ...] = ()
    """The same for people's grades."""
    latency_ms: float | None = None
    cost_usd: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    has_text: bool = True
    """False if the file has only scores. The output is then empty."""


_ONLY_OUTPUT = Sample("")[1:]
"""What follows the output in a sample that has nothing else."""


@dataclass(frozen=True, slots=True)
class Case:
    """One row of a dataset.

    Attributes:
        id: The case's id, from the file or else from its row.
        input: What the model is asked.
        expected: The expected answer as the file writes it, if there is one.
        metadata: The other columns, by name.
        outputs: The recorded output of each model, or its first if it has several.
        accepted: The answers that `expected` lists, when it lists several.
        messages: The turns that `input` holds, when it is a conversation.
        checks: Checks on this case alone, as written in promptfoo's `__expected` columns.
        position: Its place in the dataset, counted from 0.
        samples: Every attempt of each model that has an error, several attempts, or anything
            else beside its output.
        parts: The columns in `metadata` that hold its instruction, system text, context, options
            and tools.
        shares_input: Whether another case differs from it only in its context, system text or tools.

    Example:
        A scorer of your own is given the case with each output.

        >>> from evalcore import Case
        >>> case = Case("q1", "Capital of Peru?", "Lima", metadata={"Topic": "geography"})
        >>> case.answers, case.column("topic")
        (('Lima',), 'geography')
    """

    id: str
    input: str
    expected: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    accepted: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    checks: tuple[str, ...] = ()
    position: int = 0
    samples: dict[str, tuple[Sample, ...]] = field(default_factory=dict)
    parts: PartColumns = field(default=NO_PARTS, repr=False)
    shares_input: bool = field(default=False, repr=False)

    def recorded(self, model: str) -> tuple[Sample, ...]:
        """Every recorded attempt of a model at this case."""
        if model in self.samples:
            return self.samples[model]
        if model in self.outputs:
            return (Sample(self.outputs[model]),)
        return ()

    @property
    def question(self) -> Question:
        """All that is asked: the input with its instruction, context, options, system text and tools."""
        turns = self.messages or (Message(role="user", content=self.input),)
        return whole_question(turns, self.metadata, self.parts, self.options)

    @property
    def tools(self) -> tuple[Tool, ...]:
        """The tools that the case offers a model."""
        return tools_in(self.metadata, self.parts)

    @property
    def options(self) -> Options:
        """The options of a multiple-choice question, with their letters."""
        if not self.parts.options:
            return Options()
        cells = tuple((name, self.metadata.get(name, "")) for name in self.parts.options)
        added = self.answers[0] if self.parts.expected_as == "added" and self.answers else ""
        return read_options(
            cells, self.messages[-1]["content"] if self.messages else self.input, added
        )

    @property
    def right_letters(self) -> tuple[str, ...]:
        """The accepted answers as the letters of options. It is empty if they name none."""
        return right_letters(self.answers, self.options.listed, self.parts.expected_as, self.input)

    @property
    def identity(self) -> str:
        """The text that makes two cases the same question. Without other parts, it is the input.

        The context, the system text and the tools count only where they tell two cases of a dataset
        apart. Otherwise two systems that retrieved different passages would have no case in common.
        """
        if not self.shares_input:
            return self.identity_without_background
        background = [text for _, text in self.question.background]
        return _BETWEEN_PARTS.join([self.identity_without_background, *background])

    @property
    def identity_without_background(self) -> str:
        """The instruction, the input and the options, as one text."""
        if not (self.parts.instruction or self.parts.options):
            return self.input
        question = self.question
        before = [question.instruction] if question.instruction else []
        after = [question.options] if question.options else []
        return _BETWEEN_PARTS.join([*before, self.input, *after])

    @property
    def key(self) -> str:
        """A hash of the id, identity and expected answer. Two results are paired if it is equal."""
        return digest(self.id, self.identity, self.expected)

    @property
    def answers(self) -> tuple[str, ...]:
        """Every answer that counts as right."""
        if self.accepted or self.expected is None:
            return self.accepted
        return (self.expected,)

    @property
    def readable_answers(self) -> tuple[str, ...]:
        """The accepted answers as a person or a judge reads them, as in "B. Jupiter"."""
        texts = {option.letter: option.text for option in self.options.listed}
        offered = [tool["name"] for tool in self.tools]
        return tuple(
            " and ".join(f"{letter}. {texts[letter]}" for letter in letters.split(", "))
            for letters in self.right_letters
        ) or tuple(readable_expected(answer, offered) for answer in self.answers)

    @property
    def readable_input(self) -> str:
        """The whole question for a table, where the background and the tools' names come last."""
        question = self.question
        background = [f"{title}: {text}" for title, text in question.background_without_tools]
        if question.tools:
            background.append(tools_heading(question.tools))
        return "\n\n".join([question.foreground, *background])

    @property
    def written_input(self) -> str:
        """The instruction and the input, without the roles of turns, which a scan would flag."""
        text = "\n\n".join(m["content"] for m in self.messages) or self.input
        if self.parts.instruction:
            return f"{self.question.instruction}\n\n{text}".strip()
        return text

    def with_columns(self, columns: Mapping[str, str]) -> "Case":
        """The case with an answer's own columns in place of its columns of the same name.

        A context that an endpoint returned takes the place of every context that the case has.
        """
        if not columns:
            return self
        if CONTEXT_COLUMN not in columns:
            return replace(self, metadata={**self.metadata, **columns})
        names = (*self.parts.context, CONTEXT)
        metadata = {**self.metadata, **columns, **dict.fromkeys(names, columns[CONTEXT_COLUMN])}
        return replace(self, metadata=metadata, parts=self.parts._replace(context=names[:1]))

    @property
    def lacks_returned_context(self) -> bool:
        """Whether it has the columns of an endpoint's answer that came without its context."""
        return self.metadata.get(CONTEXT_COLUMN) == ""

    def with_tools(self, tools: Sequence[Tool]) -> "Case":
        """The case with more tools, which take the place of its own of the same names."""
        parts = self.parts._replace(tools=(*self.parts.tools, _MODEL_TOOLS))
        return replace(self.with_columns({_MODEL_TOOLS: json.dumps(tools)}), parts=parts)

    def column(self, name: str) -> str:
        """The text in one of the other columns; empty when there is no such column."""
        cells = self.outputs | self.metadata
        found = find_name(name, cells)
        return "" if found is None else cells[found]


Recorded = dict[str, list[Sample]]
"""The attempts of each model at one case."""


def outputs_and_samples(
    recorded: Recorded,
) -> tuple[dict[str, str], dict[str, tuple[Sample, ...]]]:
    """Split the attempts of each model into a case's `outputs` and `samples`."""
    outputs, samples = {}, {}
    for model, attempts in recorded.items():
        for attempt in attempts:
            if attempt.output is not None:
                outputs[model] = attempt.output
                break
        is_plain = len(attempts) == 1 and model in outputs and attempts[0][1:] == _ONLY_OUTPUT
        if attempts and not is_plain:
            samples[model] = tuple(attempts)
    return outputs, samples


class Dataset(Record):
    """One immutable version of a dataset, without its cases."""

    id: int = 0
    name: str
    version: int = 1
    created_at: datetime
    size: int
    columns: Columns
    metadata: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    """The models whose outputs are recorded in it."""
    answer_columns: tuple[str, ...] = ()
    """The columns of which each recorded answer has its own text, such as a retrieved context."""
    scores: dict[str, Scale] = Field(default_factory=dict)
    """The scale of each score that the file gave its answers. The first is the main one."""
    grades: dict[str, Scale] = Field(default_factory=dict)
    """The scale of each column of people's grades."""
    without_text: tuple[str, ...] = ()
    """The models of which the file has scores, and no answers."""
    retrieval: dict[str, Retrieval] = Field(default_factory=dict)
    """What each model retrieved, if the file has the ids of retrieved and relevant documents."""
    tool: str = ""
    """The tool whose export this is, if it was recognised as one."""
    repeats: dict[str, int] = Field(default_factory=dict)
    """For each model with several samples of a case, the most that any case has."""
    groups: tuple[str, ...] = ()
    """The metadata columns with few enough values to slice by."""
    has_checks: bool = False
    expects_calls: bool | None = None
    """Whether its expected answers are tool calls. None if it was stored without knowing."""
    reading: tuple[str, ...] = ()
    """How the file was read, a sentence each."""
    warnings: tuple[str, ...] = ()
    """What looked wrong in the file, a sentence each."""
    fingerprint: str
    """A hash of the cases and their recorded outputs."""
    cases_fingerprint: str
    """A hash of the cases alone. It stays the same when only recorded outputs change."""

    @property
    def ref(self) -> str:
        """The name by which commands find this very version."""
        return f"{self.name}@{self.version}"

    @property
    def column_names(self) -> list[str]:
        """The names that a criterion can use: the cases' columns and the recorded answers'."""
        return list(dict.fromkeys([*self.case_column_names, *self.answer_columns]))

    @property
    def case_column_names(self) -> list[str]:
        """The names that a prompt can use."""
        names = []
        if self.columns.input:
            names += ["input", self.columns.input]
        if self.columns.expected:
            names += ["expected", self.columns.expected]
        names += ["id", self.columns.id or "id", *self.metadata, *self.outputs]
        return list(dict.fromkeys(names))

    @property
    def editable_columns(self) -> list[str]:
        """The columns under the names that the file gave them."""
        roles = (self.columns.id, self.columns.input, self.columns.expected)
        names = [name for name in roles if name]
        return list(dict.fromkeys([*names, *self.metadata, *self.outputs]))

    def retriever_of(self, model: Model) -> str | None:
        """The name in `retrieval` of the system that found a model's documents, if one is known.

        A model that is asked now is sent the cases' own context. If the file has only the ids of
        one retriever and no answers, that context is what this retriever found.
        """
        if model.source == "recorded":
            return model.name if model.name in self.retrieval else None
        if model.endpoint:  # It retrieves for itself.
            return None
        is_sent = not set(self.columns.names_of("context")).isdisjoint(self.metadata)
        if is_sent and len(self.outputs) == 1 and self.outputs == self.without_text:
            return next(iter(self.retrieval), None)
        return None

    def score_named(self, wanted: str) -> str | None:
        """The score that a user means by its own name, or by the name of one of its columns."""
        column = find_name(wanted, self.columns.having("score"))
        return find_name(self.columns.name_of(column) if column else wanted, self.scores)

    def cell(self, case: Case, name: str) -> str:
        """The text of `case` under one of `column_names`. The file's own names come first."""
        if name in case.metadata or name in case.outputs:
            return case.column(name)
        if name == self.columns.input:
            return case.input
        if name == self.columns.id:
            return case.id
        if name in (self.columns.expected, "expected"):
            return case.expected or ""
        if name == "input":
            return case.input
        if name == "id":
            return case.id
        return ""
