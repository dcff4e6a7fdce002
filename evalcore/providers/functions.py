"""Calling a user's Python function, from prompt to answer, as if it were a model."""

import asyncio
import inspect
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import partial

from pydantic_core import PydanticSerializationError, to_jsonable_python

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.sent_calls import cleaned_call
from evalcore.records.call_reading import read_calls
from evalcore.records.calls import Reply, Request
from evalcore.records.messages import written_turns
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.text import valid_unicode
from evalcore.records.turn_reading import words_of


class FunctionProvider:
    """A provider whose one model is a Python function.

    A plain function runs in threads, and a coroutine function runs on the run's event loop. After
    the prompt, it may have parameters named `tools` and `messages`, which are then given.
    """

    def __init__(self, function: Function, concurrency: int) -> None:
        self._function = function
        self._parameters = _further_parameters(function)
        self._threads = ThreadPoolExecutor(concurrency)

    async def send(self, model: Model, request: Request) -> Reply:
        call = partial(self._function, _prompt(request), **self._asked_for(request))
        started = time.perf_counter()
        try:
            text = await asyncio.wrap_future(self._threads.submit(call))
            if inspect.isawaitable(text):
                text = await text
        except Exception as error:
            message = f"{model.name} raised {type(error).__name__}: {error}"
            raise ProviderError(valid_unicode(message), Failure.REJECTED) from None
        latency_ms = (time.perf_counter() - started) * 1000
        reply = _read_returned(text)
        if reply is None:
            message = (
                f"{model.name} returned {type(text).__name__}, and must return text or tool calls."
            )
            raise ProviderError(message, Failure.REJECTED)
        reply.latency_ms = latency_ms
        return reply

    def _asked_for(self, request: Request) -> dict[str, object]:
        """Copies of what the function asks for. It keeps a default of its own where there is none."""
        offered = {"tools": request.tools, "messages": request.messages}
        return {
            name: deepcopy(list(offered[name]))
            for name, parameter in self._parameters.items()
            if offered[name] or parameter.default is parameter.empty
        }

    async def list_models(self) -> list[str]:
        return []

    async def check_key(self) -> bool:
        return False

    async def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


def _further_parameters(function: Function) -> dict[str, inspect.Parameter]:
    """The parameters after the prompt by which a function asks for the tools or the turns."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[1:]
    except (TypeError, ValueError):  # Some built-in functions have no signature.
        return {}
    return {
        parameter.name: parameter
        for parameter in parameters
        if parameter.name in ("tools", "messages")
        and parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def _prompt(request: Request) -> str:
    if any("tool_calls" in turn for turn in request.messages):
        return written_turns(request.messages)
    return "\n\n".join(turn["content"] for turn in request.messages)


def _read_returned(value: object) -> Reply | None:
    """Read a text, or calls in any spelling, which may be in a message of a vendor's SDK."""
    if isinstance(value, str):
        return Reply(valid_unicode(value))
    try:
        value = to_jsonable_python(value, exclude_none=True)
    except (PydanticSerializationError, ValueError):
        return None
    calls = read_calls(value)
    words = words_of(value) if isinstance(value, dict) else ""
    if calls is None and not words:
        return None
    return Reply(words, tool_calls=tuple(cleaned_call(call, valid_unicode) for call in calls or ()))
