"""What runs in another process, whether that belongs to the local pool or to a cluster.

A task takes bytes and returns bytes, and never raises. So Dask neither searches a batch for keys of
its own, nor writes a user's text into its log beside an error.
"""

import pickle
import socket
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from evalcore.executors.versions import Versions, installed_versions, mismatch

_FUNCTIONS_KEPT = 16
_functions: dict[str, Callable[[Any], Any]] = {}
_loading = threading.Lock()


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
        return pickle.dumps(timed(_loaded(key, function), pickle.loads(argument)))
    except Exception as error:
        description = "".join(traceback.format_exception_only(error)).strip()
        return pickle.dumps(TaskResult(problem=f"{who} failed with {description}"))


def preload(key: str, function: bytes) -> None:
    """Unpickle a function, and so import all that it needs, before its first batch comes."""
    _loaded(key, function)


def _loaded(key: str, function: bytes) -> Callable[[Any], Any]:
    with _loading:
        if key not in _functions:
            if len(_functions) >= _FUNCTIONS_KEPT:
                del _functions[next(iter(_functions))]
            _functions[key] = pickle.loads(function)
        return _functions[key]
