"""Why a model that was asked to read some answers gave no usable reply."""

import re

from evalcore.guard import CallFailed
from evalcore.guard.verdicts import Refused, Unreadable

_TOO_LONG = re.compile(r"context|too (long|large|many tokens)|HTTP 413", re.IGNORECASE)


def is_too_long(problem: CallFailed) -> bool:
    """Return whether a call seems to have failed because its prompt was too long for the model."""
    return _TOO_LONG.search(str(problem)) is not None


def cause_of(problem: Unreadable | CallFailed) -> str:
    """Say in a sentence why a model that read some answers gave no usable reply."""
    if isinstance(problem, Refused):
        return "It refused to read the answers."
    if isinstance(problem, Unreadable):
        return f"Its reply could not be read, as {problem}."
    return str(problem)
