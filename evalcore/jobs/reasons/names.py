"""Keeping the names of the runs' models from the model that proposes and labels themes."""

import re
from collections.abc import Iterable, Sequence

from evalcore.datasets.joining.names import is_generic, names_a_model
from evalcore.records.runs import Run

_MASK = "[model]"
_SIDE = r"(?:answer|model|response|assistant|side)[ _]?(?-i:[AB])|(?:first|second) answer"
_PIECE = re.compile(r"[^\W\d_]+|\d+")


class ModelNames:
    """The ways in which a text may name the models of some runs."""

    def __init__(self, runs: Sequence[Run]) -> None:
        full_names = {name for run in runs for name in (run.model, run.spec.model.name)}
        names = {
            name
            for full_name in full_names
            for name in (full_name, re.split("[:/]", full_name)[-1])
            if len(name) > 1 and not name.isdigit() and not is_generic(name)
        }
        # People write "Claude" for "claude-3-opus".
        families = {
            piece
            for name in names
            for piece in _PIECE.findall(name)
            if len(piece) > 2 and names_a_model(piece) and not is_generic(piece)
        }
        unmistakable = [name for name in names if names_a_model(name) or not name.isalpha()]
        any_name = _any_of(names | families)
        self._any_name = _whole_words(any_name)
        self._unmistakable_name = _whole_words(_any_of(unmistakable))
        self._name_or_side = _whole_words(f"{any_name}|{_SIDE}")
        self._subject = re.compile(
            rf"^(?:the )?(?:{any_name}|{_SIDE}|(?-i:[AB])(?= \w+s\b))(?:['’]s answer)?:? ",
            re.IGNORECASE,
        )

    def masked_in_note(self, note: str) -> str:
        """Hide every name in what a person or a judge wrote."""
        return self._any_name.sub(_MASK, note)

    def masked_in_answer(self, answer: str) -> str:
        """Hide the names in an answer, apart from those that are ordinary words, such as "short"."""
        return self._unmistakable_name.sub(_MASK, answer)

    def anonymous_theme(self, theme: str) -> str | None:
        """Drop a model or a side that a theme begins with. Return None if it names one elsewhere."""
        theme = self._subject.sub("", theme.removeprefix(f"{_MASK} "))
        if _MASK in theme or self._name_or_side.search(theme):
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
