"""Keeping the names of the runs' models from the model that proposes and labels themes."""

import re
from collections.abc import Iterable, Sequence

from evalcore.datasets.joining.names import is_generic, own_words
from evalcore.datasets.roles.vocabulary import names_a_model
from evalcore.records.runs import Run

_MASK = "[model]"
_SIDE = (
    r"(?:answer|output|model|response|assistant|side)(?: ?(?-i:[AB])|_[ab])|(?:first|second) answer"
)
_PIECE = re.compile(r"[^\W\d_]+|\d+")
_SHORTEST_UNMISTAKABLE = 4
"""A shorter name, such as "v1", is also found in answers that are not about the model."""


class ModelNames:
    """The ways in which a text may name the models of some runs.

    A name can be an ordinary word, such as "concise". In an answer it is then left as it is, and in
    a theme it counts as a name only where a name would stand.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        full_names = {name for run in runs for name in (run.model, run.spec.model.name)}
        # A name also comes without its provider, and without a column's word such as "output".
        names = {
            name
            for full_name in full_names
            for name in (full_name, re.split("[:/]", full_name)[-1], " ".join(own_words(full_name)))
            if len(name) > 1 and not name.isdigit() and not is_generic(name)
        }
        # People write "Claude" for "claude-3-opus".
        families = {
            piece
            for name in names
            for piece in _PIECE.findall(name)
            if len(piece) > 2 and names_a_model(piece) and not is_generic(piece)
        }
        not_words = {name for name in names if names_a_model(name) or not name.isalpha()}
        unmistakable = [name for name in not_words if len(name) >= _SHORTEST_UNMISTAKABLE]
        any_name = _any_of(names | families)
        self._in_note = _whole_words(any_name)
        self._in_answer = _whole_words(_any_of(unmistakable))
        self._in_theme = _whole_words(
            f"{_any_of(not_words | families)}|{_SIDE}|(?:{any_name})['’]s"
            f"|(?:than|like|unlike|by|from|model) (?:{any_name}|(?-i:[AB]))"
        )
        self._subject = re.compile(
            rf"^(?:the |model )?(?:{any_name}|{_SIDE}|(?-i:[AB])|{re.escape(_MASK)})"
            r"(?:['’]s answer)?(?:: | (?=(?:often |usually )?\w+s\b))",
            re.IGNORECASE,
        )

    def masked_in_note(self, note: str) -> str:
        """Hide every name in what a person or a judge wrote."""
        return self._in_note.sub(_MASK, note)

    def masked_in_answer(self, answer: str) -> str:
        """Hide the names with which an answer may give away who wrote it."""
        return self._in_answer.sub(_MASK, answer)

    def anonymous_theme(self, theme: str) -> str | None:
        """Drop a model or a side that a theme begins with. Return None if it names one elsewhere."""
        theme = self._subject.sub("", theme)
        if _MASK in theme or self._in_theme.search(theme):
            return None
        return theme


def _any_of(names: Iterable[str]) -> str:
    """Return a pattern for the names, whatever stands between their letters and their digits."""
    spellings = [
        r"[\W_]{0,2}".join(_PIECE.findall(name))
        for name in sorted(names, key=lambda name: (-len(name), name))
        if _PIECE.search(name)
    ]
    return "|".join(spellings) or "(?!)"


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", re.IGNORECASE)
