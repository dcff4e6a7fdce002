"""Rewording the hints in a message for a reader who has no command line."""

import re
from collections.abc import Callable

from evalcore.records.hints import Hint

_FORMAT_1_WORDINGS = {
    "To change that: --input, or name both in --prompt.": (
        f"To change that, choose the column ({Hint.INPUT}), or name both in the prompt "
        f"({Hint.PROMPT})."
    ),
    "To change that: --expected.": f"To change that, choose the column ({Hint.EXPECTED}).",
    "(--price IN,OUT, or the Models page)": f"({Hint.PRICE})",
    "(--judge)": f"({Hint.JUDGE})",
    "(`evalcore rescore`, or “Score again” on its page)": f"({Hint.RESCORE})",
    "Give one with --base-url, ": f"Give one ({Hint.BASE_URL}), or use ",
    f"decimal mark, as in {Hint.DECIMAL_MARK}.": f"decimal mark ({Hint.DECIMAL_MARK}).",
}
"""The advice that messages stored in format 1 can hold, and the same advice with hints."""

# Messages quote what a user or a model wrote. A quotation is matched too, so that it is passed over.
_QUOTATION = "“[^“”]*”"
_ANY_HINT = "|".join(re.escape(hint) for hint in Hint)
_ANY_FORMAT_1_WORDING = "|".join(re.escape(wording) for wording in _FORMAT_1_WORDINGS)
_QUOTATION_OR_HINT = re.compile(rf"{_QUOTATION}| \((?P<hint>{_ANY_HINT})\)")
_QUOTATION_OR_FORMAT_1_WORDING = re.compile(f"{_QUOTATION}|{_ANY_FORMAT_1_WORDING}")


def replace_hints(message: str, wording: Callable[[Hint], str | None]) -> str:
    """Put `wording(hint)` in each hint's parentheses, or drop them where that is None."""
    if "--" not in message and "evalcore " not in message:
        return message  # A report can have a million messages, and hardly any has a hint.

    def reword(match: re.Match[str]) -> str:
        if match["hint"] is None:
            return match[0]
        words = wording(Hint(match["hint"]))
        return "" if words is None else f" ({words})"

    message = _QUOTATION_OR_FORMAT_1_WORDING.sub(
        lambda match: _FORMAT_1_WORDINGS.get(match[0], match[0]), message
    )
    return _QUOTATION_OR_HINT.sub(reword, message)


def without_hints(message: str) -> str:
    """Leave the hints out of a message, for a reader who can change no setting."""
    return replace_hints(message, lambda hint: None)
