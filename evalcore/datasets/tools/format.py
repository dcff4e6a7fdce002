"""What must be said about another tool's file so that it can be recognised and read."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.nesting.provider_replies import open_envelope
from evalcore.datasets.recorded_calls import add_calls, calls_in_cell
from evalcore.datasets.structured import JsonNumber, cell_text
from evalcore.records.columns import Role
from evalcore.records.scales import ScaleChoice

Record = dict[str, Any]
"""One record of a file. Its numbers are texts, as the file wrote them."""
Source = str | Callable[[Record], Any]
"""Where a value is in a record: a JMESPath, or a function for what a path cannot say."""

FILE = "_file"
"""The key that gives each record the file's `stem` and `folder`, and the format's `header`."""
UNIT_SCALE = ScaleChoice(low=0, high=1)


@dataclass(frozen=True, kw_only=True)
class ToolFormat:
    """The definition of one kind of file that a tool writes.

    Attributes:
        name: What the file is called in messages, such as "Inspect log".
        tool: The tool's name. It is empty for a file of questions, which holds no results.
        keys: The keys that the first record must have.
        condition: What else must be true of that record.
        lists: Where the records are, if the file is one object that holds them.
        header: The keys of that object which paths can reach under `FILE`.
        split: A function that makes a record for each answer, where a record holds several.
        fields: The source of each role.
        variant: What tells apart two entrants that have the same model, such as their prompts.
        scores: Sources that each give an object of scores by name. The first score is the tool's
            own verdict.
        scales: A source that gives the `ScaleChoice` of scores by name. A score without one is
            from 0 to 1 if all its values are.
        merge_on: What the records of one answer have in common, if its scores are spread over
            several. Otherwise, several records of a model for one id are repeats.
        mean_score: The name of a verdict that is the mean of the other scores.
        metadata: Sources that each give an object of further columns.
        guessed: The roles that those columns may be guessed to have.
        note: A sentence about how the file is read, if the user should know more than its name.
    """

    name: str
    tool: str = ""
    keys: tuple[str, ...]
    condition: Source = "@"
    lists: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    split: Callable[[Record], Iterable[Record]] | None = None
    fields: Mapping[Role, Source]
    variant: Source | None = None
    scores: tuple[Source, ...] = ()
    scales: Source | None = None
    merge_on: Source | None = None
    mean_score: str = ""
    metadata: tuple[Source, ...] = ()
    guessed: tuple[Role, ...] = ()
    note: str = ""

    def recognises(self, record: object) -> bool:
        """Whether a file's first record is in this format."""
        if not isinstance(record, dict) or not all(key in record for key in self.keys):
            return False
        return bool(read(self.condition, record))


def read(source: Source, record: Record) -> Any:
    """The value that a source gives for a record, or None."""
    return search(source, record) if isinstance(source, str) else source(record)


def as_object(value: object) -> Record:
    """The value if it is an object, and otherwise an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    """The value if it is a list, and otherwise an empty one."""
    return value if isinstance(value, list) else []


def as_number(value: object) -> float | None:
    """The finite number that a value is or spells, with 1 for true and 0 for false."""
    try:
        number = float(value) if isinstance(value, str | int | float) else math.nan
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def is_score(value: object) -> bool:
    """Whether a value of a JSON record is a number, true or false."""
    return isinstance(value, JsonNumber | int | float)


def text_at(path: str) -> Callable[[Record], str | None]:
    """The text of the message or response at a path. Any other value there is written as JSON."""

    def text(record: Record) -> str | None:
        value = search(path, record)
        if answers := open_envelope(value):
            return answers[0]
        return None if value is None else cell_text("An output", value)

    return text


def text_and_calls(words: Source, calls: Source) -> Source:
    """An output whose words and tool calls are in two places of a record."""

    def output(record: Record) -> object:
        text = read(words, record)
        made = calls_in_cell(cell_text("A list of calls", read(calls, record)))
        if not made:
            return text
        return add_calls(cell_text("An output", text), made)

    return output


def unwrapped(path: str) -> Source:
    """The value at a path, without any object of one key around it."""
    return lambda record: unwrap(search(path, record))


def unwrap(value: Any) -> Any:
    """Remove the objects of one key around a value, as in {"question": "Why?"}."""
    while isinstance(value, dict) and len(value) == 1:
        (value,) = value.values()
    return None if value == {} else value


def prompt_at(path: str) -> Source:
    """The conversation at a path, or just its text if it is one message from the user."""

    def prompt(record: Record) -> Any:
        value = search(path, record)
        if len(as_list(value)) == 1 and search("[0].role", value) == "user":
            content = value[0].get("content")
            return content if isinstance(content, str) else value
        return value

    return prompt


def total(*paths: str) -> Source:
    """The sum of the whole numbers at some paths, or None if there are none."""

    def add(record: Record) -> int | None:
        numbers = [as_number(search(path, record)) for path in paths]
        found = [number for number in numbers if number is not None]
        return round(sum(found)) if found else None

    return add


def keys_like(pattern: str) -> Callable[[Record], Record]:
    """The values whose keys match a pattern, each named by the pattern's group."""
    expression = re.compile(pattern)

    def matching(record: Record) -> Record:
        matches = (expression.fullmatch(key) for key in record)
        return {match[1]: record[match[0]] for match in matches if match}

    return matching


def keys_except(*keys: str) -> Source:
    """The record without some of its keys."""
    return lambda record: {key: record[key] for key in record if key not in (*keys, FILE)}


def by_name(path: str, value_path: str = "score") -> Source:
    """An object made of the list at a path, whose items each have a name and a value."""

    def named(record: Record) -> Record:
        items = map(as_object, as_list(search(path, record)))
        return {str(item["name"]): search(value_path, item) for item in items if item.get("name")}

    return named
