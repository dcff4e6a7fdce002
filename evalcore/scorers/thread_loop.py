"""Waiting for a user's `async` function in a thread of a cluster's worker, which has no event loop."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")
_own = threading.local()


def wait_for(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on this thread's loop. The loop is kept, since a client may be bound to it."""
    if not hasattr(_own, "runner"):
        _own.runner = asyncio.Runner()
    runner: asyncio.Runner = _own.runner
    return runner.run(coroutine)
