"""What differs between two models: their wording word by word, and their other settings."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from evalcore.records.base import to_yaml
from evalcore.records.endpoints import ENDPOINT, Endpoint
from evalcore.records.models import Model, SavedModel, Settings
from evalcore.records.tool_declarations import readable_tools

TEXT_TITLES = {
    "endpoint": "Endpoint",
    "system": "System prompt",
    "prompt": "Prompt",
    "tools": "Tools",
}
_SETTING_TITLES = {
    "model": "Model",
    "temperature": "Temperature",
    "top_p": "Top p",
    "seed": "Seed",
    "effort": "Reasoning effort",
    "max_tokens": "Token cap",
}
# Chinese and Japanese have no spaces between words, so each of their characters stands alone.
_WORD = re.compile(r"\{\w+\}|[^\W\u3040-\u9fff]+|\s+|.", re.DOTALL)
_MAX_WORDS = 6_000
"""Beyond this many words and spaces, matching word by word takes too long, and lines are matched."""


class Piece(NamedTuple):
    """A stretch of text that both wordings have, or only the earlier one, or only the later one."""

    kind: Literal["same", "removed", "added"]
    text: str


class ChangedSetting(NamedTuple):
    """A setting with its two values. None means that it was not set."""

    title: str
    before: object
    after: object


class ModelDifferences(NamedTuple):
    """The texts that differ, by their titles, and the other settings that do."""

    texts: dict[str, list[Piece]]
    settings: list[ChangedSetting]

    @property
    def is_empty(self) -> bool:
        """Whether nothing differs."""
        return not self.texts and not self.settings


def model_differences(before: Settings, after: Settings) -> ModelDifferences:
    """Compare two saved models, two runs' models, or plain settings, which name no model."""
    old, new = _both_values(before, after)
    texts = {}
    for name, title in TEXT_TITLES.items():
        if old.get(name) != new.get(name):
            texts[title] = word_differences(str(old.get(name, "")), str(new.get(name, "")))
    settings = [
        ChangedSetting(title, old.get(name), new.get(name))
        for name, title in _SETTING_TITLES.items()
        if old.get(name) != new.get(name)
    ]
    return ModelDifferences(texts, settings)


def changed_parts(before: Settings, after: Settings) -> tuple[str, ...]:
    """Name what differs between two models, as in ("prompt", "temperature")."""
    old, new = _both_values(before, after)
    titles = TEXT_TITLES | _SETTING_TITLES
    return tuple(title.lower() for name, title in titles.items() if old.get(name) != new.get(name))


def word_differences(before: str, after: str) -> list[Piece]:
    """Split two texts into what stayed, what was removed and what was added, in reading order."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    if max(len(old), len(new)) <= _MAX_WORDS:
        return _pieces(old, new)
    pieces: list[Piece] = []
    for piece in _pieces(before.splitlines(keepends=True), after.splitlines(keepends=True)):
        if piece.kind == "added" and pieces and pieces[-1].kind == "removed":
            old, new = _WORD.findall(pieces[-1].text), _WORD.findall(piece.text)
            if max(len(old), len(new)) <= _MAX_WORDS:
                pieces[-1:] = _pieces(old, new)
                continue
        pieces.append(piece)
    return pieces


def _pieces(old: list[str], new: list[str]) -> list[Piece]:
    # A match never starts at a space, so a rewritten phrase is one change and not one for each word.
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=False)
    pieces = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if operation == "equal":
            pieces.append(Piece("same", removed))
            continue
        if removed:
            pieces.append(Piece("removed", removed))
        if added:
            pieces.append(Piece("added", added))
    return pieces


def _both_values(before: Settings, after: Settings) -> tuple[dict[str, object], dict[str, object]]:
    """The values of both. One model that is reached through two connections does not differ."""
    old, new = _values(before), _values(after)
    if isinstance(before, Model) and isinstance(after, Model) and before.is_served_like(after):
        new["model"] = old["model"]
    first, second = _endpoint_of(before), _endpoint_of(after)
    if first and second:  # The two definitions say all that differs, whatever they are called.
        new["model"] = old["model"]
        if not first.answers_like(second):
            old["endpoint"], new["endpoint"] = (
                to_yaml(first.comparable()),
                to_yaml(second.comparable()),
            )
    return old, new


def _endpoint_of(settings: Settings) -> Endpoint | None:
    return settings.endpoint if isinstance(settings, Model | SavedModel) else None


def _values(settings: Settings) -> dict[str, object]:
    """The settings that the user chose, with the model as PROVIDER:NAME where it is known."""
    values = settings.chosen()
    if settings.tools:
        values["tools"] = readable_tools(settings.tools)
    if isinstance(settings, SavedModel):
        values["model"] = settings.model
    elif isinstance(settings, Model):
        connection = settings.connection
        values["model"] = f"{connection.name}:{settings.name}" if connection else settings.label
        if settings.endpoint:
            values["model"] = f"{ENDPOINT}:{settings.name}"
        if settings.has_default_cap:
            del values["max_tokens"]
    return values
