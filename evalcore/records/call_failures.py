"""The ways in which an answer can fail where tool calls are graded."""

from enum import StrEnum


class CallFailure(StrEnum):
    """The kind of a failure. A failed answer has exactly one."""

    WRONG_TOOL = "wrong tool"
    WRONG_ARGUMENT = "wrong argument"
    MISSING_CALL = "missing call"
    NEEDLESS_CALL = "needless call"
    MALFORMED = "malformed"
    WRONG_ORDER = "wrong order"
    WRONG_TEXT = "wrong text"
    """The case expects an answer in words, and the words are wrong."""
    OTHER = "other"
    """A person or a judge failed an answer that the rule had not failed."""


MAIN_FAILURES = tuple(CallFailure)[:5]
"""The kinds that are listed even where no answer has them."""
