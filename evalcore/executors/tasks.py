"""What runs in another process, whether that belongs to the local pool or to a cluster.

A task takes bytes and returns bytes, and never raises. So Dask neither searches a batch for keys of
its own, nor writes a user's text into its log beside an error.
"""

import gc
import pickle
import socket
import threading
import time
import traceback
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from evalcore.executors.versions import Versions, installed_versions, mismatch

_IDLE_SECONDS = 10
"""A function can hold a large model. One that has been idle for so long makes way for a new one."""
_functions: dict[str, Callable[[Any], Any]] = {}
_used_at: dict[str, float] = {}
_loading = threading.RLock()


class TaskResult(NamedTuple):
    """What a function returned and how long it took, or else why it did not."""

    value: Any = None
    seconds: float = 0.0
    problem: str = ""


def timed(function: Callable[[Any], Any], argument: object) -> TaskResult:
    """Call a function in this process."""
    started = time.perf_counter()
    value = function(argument)
    return TaskResult(value, time.perf_counter() - started)


def run_task(key: str, function: bytes, argument: bytes, versions: Versions | None) -> bytes:
    """Call a pickled function on a pickled argument, and return the pickled `TaskResult`.

    Args:
        key: Names the function, which is unpickled only the first time.
        function: The function.
        argument: Its argument.
        versions: What this process must have installed. It may have joined a cluster only now.
    """
    who = f"A worker on {socket.gethostname()}"
    try:
        if versions and (problem := mismatch(versions, installed_versions(), who)):
            return pickle.dumps(TaskResult(problem=problem))
        result = timed(_loaded(key, function), pickle.loads(argument))
        with _loading:
            if key in _used_at:
                _used_at[key] = time.monotonic()
        return pickle.dumps(result)
    except Exception as error:
        return pickle.dumps(TaskResult(problem=f"{who} failed with {_description(error)}"))


def loading_problem(function: bytes) -> str:
    """Say why this process cannot unpickle a function. It is empty if it can."""
    try:
        pickle.loads(function)
    except Exception as error:
        return _description(error)
    return ""


def _description(error: Exception) -> str:
    description = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, ModuleNotFoundError):
        description += (
            ". Only a function's own file is sent, so install that module on the workers."
        )
    return description


def preload(key: str, function: bytes) -> None:
    """Unpickle a function, and so import all that it needs, before its first batch comes."""
    _loaded(key, function)


def forget(keys: Collection[str]) -> None:
    """Let go of some functions, and of all that they hold."""
    with _loading:
        known = _functions.keys() & keys
        for key in known:
            del _functions[key], _used_at[key]
    if known:
        gc.collect()  # A function and its module's variables refer to each other.


def _loaded(key: str, function: bytes) -> Callable[[Any], Any]:
    with _loading:
        now = time.monotonic()
        if key not in _functions:
            # A coordinator that was killed could not have its functions forgotten.
            forget([old for old, at in _used_at.items() if now - at > _IDLE_SECONDS])
            _functions[key] = pickle.loads(function)
        _used_at[key] = now
        return _functions[key]
