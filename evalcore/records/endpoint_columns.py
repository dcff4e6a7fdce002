"""What each placeholder in an endpoint's request means for a dataset."""

from enum import Enum
from typing import NamedTuple

from evalcore.records.datasets import Dataset
from evalcore.records.endpoint_templates import AS_JSON, placeholders
from evalcore.records.endpoints import Endpoint
from evalcore.records.text import find_name
from evalcore.records.whole_question import part_columns


class QuestionPart(Enum):
    """A placeholder that stands for a part of the question, and not for one cell."""

    INPUT = "input"
    MESSAGES = "messages"
    HISTORY = "history"
    SYSTEM = "system"
    TOOLS = "tools"


class Meanings(NamedTuple):
    """The placeholders of a request, each under its name as it is written."""

    known: dict[str, QuestionPart | str]
    """The part of the question, or else the name that a prompt would use for the same text."""
    unknown: list[str]

    @property
    def columns(self) -> list[str]:
        """The names that are no `QuestionPart`."""
        return [meaning for meaning in self.known.values() if isinstance(meaning, str)]

    def has(self, *parts: QuestionPart) -> bool:
        """Whether the request names any of these parts."""
        return any(part in self.known.values() for part in parts)


def meanings_for(endpoint: Endpoint, dataset: Dataset, names: list[str]) -> Meanings:
    """Look an endpoint's placeholders up among the `names` that a prompt for the dataset can use."""
    meanings = Meanings({}, [])
    for written in placeholders(endpoint, names):
        name = written if written in names else written.removesuffix(AS_JSON).strip()
        meaning = _meaning(name, find_name(name, names), dataset)
        if meaning is None:
            meanings.unknown.append(name)
        else:
            meanings.known[written] = meaning
    return meanings


def _meaning(name: str, column: str | None, dataset: Dataset) -> QuestionPart | str | None:
    """A column comes before a part of the same name, unless it holds that very part."""
    parts = part_columns(dataset.columns, dataset.metadata)
    if column in parts.tools:
        return QuestionPart.TOOLS
    if column in dataset.metadata and not (column in parts.system and len(parts.system) == 1):
        return column
    own_name = find_name(name, [part.value for part in QuestionPart])
    if own_name and column not in dataset.outputs:
        return QuestionPart(own_name)
    if column in parts.system:
        return QuestionPart.SYSTEM
    if column is not None and column == dataset.columns.input:
        return QuestionPart.INPUT
    return column
