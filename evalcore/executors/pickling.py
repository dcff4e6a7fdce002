"""Pickling a function with its code, so that another process can call it."""

import io
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import cloudpickle

_CachedFunction = type(lru_cache(len))


def pickled(function: Callable[[Any], Any]) -> bytes:
    """The function as bytes. One from a script or a notebook takes its code along."""
    file = io.BytesIO()
    _Pickler(file).dump(function)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It also takes along a script's `functools.cache` functions, each with an empty cache."""

    def reducer_override(self, value: Any) -> Any:
        if type(value) is _CachedFunction and not _can_be_imported(value):
            return _cached_again, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _can_be_imported(function: Any) -> bool:
    module = None if function.__module__ == "__main__" else sys.modules.get(function.__module__)
    return module is not None and "<locals>" not in function.__qualname__


def _cached_again(function: Callable[..., Any], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
