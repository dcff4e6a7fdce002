"""A user's own Python function, as a scorer."""

import importlib
import inspect
import numbers
import runpy
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function
from evalcore.records.results import Answer, Score
from evalcore.records.text import digest, valid_unicode
from evalcore.scorers.batch import SCORER_FAULTS, crash_score
from evalcore.scorers.protocol import NOT_YET_GRADED, Judge, Pending
from evalcore.scorers.thread_loop import wait_for

PASS_AT = 0.5
_WAITING = replace(NOT_YET_GRADED, source="function")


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
    """A hash of the function's source, so that runs by an edited scorer count as scored apart."""
    try:
        return digest(inspect.getsource(function))
    except (OSError, TypeError):
        return ""


@dataclass(frozen=True)
class FunctionScorer:
    """Calls a user's `function(output, case)`, which may be `async`.

    `output` is the answer's words, or its calls as JSON if it has no words. A function that has a
    parameter named `tool_calls` is also given the calls.

    Its score is pending, so that the function is called from one thread, and never by an estimate.
    """

    function: Function
    waits: bool = False
    """Whether it calls the function at once and waits for it, as on a cluster's worker."""

    @cached_property
    def _takes_calls(self) -> bool:
        try:
            return "tool_calls" in inspect.signature(self.function).parameters
        except (TypeError, ValueError):
            return False

    def score(self, case: Case, answer: Answer) -> Score | Pending:
        if self.waits:
            return wait_for(self._grade(case, answer))
        return Pending(partial(self._grade, case, answer), meanwhile=_WAITING)

    async def _grade(self, case: Case, answer: Answer, _judge: Judge | None = None) -> Score:
        try:
            return await self._call(case, answer)
        except SCORER_FAULTS as error:
            return replace(_WAITING, reason=crash_score(error).reason)

    async def _call(self, case: Case, answer: Answer) -> Score:
        function: Callable[..., Any] = self.function
        if self._takes_calls:
            function = partial(function, tool_calls=list(answer.tool_calls))
        value = function(answer.words or answer.output or "", case)
        if inspect.isawaitable(value):
            value = await value
        return replace(_as_score(value), source="function")


def _as_score(value: Any) -> Score:
    """Read what a function returned: a bool, a number, either with a reason, or a `Score`."""
    reason = None
    if isinstance(value, tuple) and len(value) == 2:
        value, reason = value
    if isinstance(value, Score):
        if value.score is None or (0 <= value.score <= 1 and value.passed is not None):
            return _checked(value)
    elif isinstance(value, numbers.Real) or type(value).__name__ == "bool":  # numpy's is not Real.
        score = float(value)
        if 0 <= score <= 1:
            reason = valid_unicode(str(reason or f"Returned {value}."))
            return Score(score, score >= PASS_AT, reason)
    return Score.unscored(
        f"The function returned {value!r:.60}, not a bool or a number from 0 to 1."
    )


def _checked(score: Score) -> Score:
    """A user's `Score` with each field of its proper type, such as a bool for a numpy bool.

    A field that cannot be stored must raise here, where it costs one case and not the run.
    """
    fields = asdict(score) | {"reason": valid_unicode(str(score.reason)), "sampled": False}
    fields["passed"] = None if score.score is None else bool(score.passed)
    adapter = _score_adapter()
    return adapter.validate_json(adapter.dump_json(adapter.validate_python(fields)))


@cache
def _score_adapter() -> TypeAdapter[Score]:
    return TypeAdapter(Score)
