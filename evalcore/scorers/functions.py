"""A user's own Python function, as a scorer."""

import importlib
import inspect
import numbers
import runpy
from pathlib import Path

from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function
from evalcore.records.results import Score
from evalcore.records.text import digest, valid_unicode

PASS_AT = 0.5


def load_function(reference: str) -> Function:
    """The function that "file.py:name" or "module:name" points to. This runs that file."""
    place, _, name = reference.rpartition(":")
    if not place or not name:
        raise EvalcoreError("A Python scorer is python:FILE.py:FUNCTION or python:MODULE:FUNCTION.")
    try:
        names = (
            runpy.run_path(place) if place.endswith(".py") else vars(importlib.import_module(place))
        )
    except Exception as error:
        raise EvalcoreError(f"Cannot load {place}: {type(error).__name__}: {error}") from None
    function: Function | None = names.get(name)
    if not callable(function):
        raise EvalcoreError(f"{Path(place).name} has no function “{name}”.")
    return function


def function_name(function: Function) -> str:
    """What to call a function in a run."""
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def function_version(function: Function) -> str:
    """Changes with the function's source, so that an edited scorer is a new yardstick."""
    try:
        return digest(inspect.getsource(function))
    except (OSError, TypeError):
        return ""


async def score_with(function: Function, case: Case, output: str) -> Score:
    """Call `function(output, case)`: it gives a bool, a number, or either with a reason."""
    try:
        value = function(output, case)
        if inspect.isawaitable(value):
            value = await value
    except Exception as error:
        return Score.unscored(valid_unicode(f"The function raised {type(error).__name__}: {error}"))
    reason = None
    if isinstance(value, tuple) and len(value) == 2:
        value, reason = value
    if isinstance(value, Score):
        if value.score is None or (0 <= value.score <= 1 and value.passed is not None):
            return value
    elif isinstance(value, numbers.Real) or type(value).__name__ == "bool":
        score = float(value)
        if 0 <= score <= 1:
            return Score(
                score, score >= PASS_AT, valid_unicode(str(reason or f"Returned {value}."))
            )
    return Score.unscored(
        f"The function returned {value!r:.60}, not a bool or a number from 0 to 1."
    )
