"""Running a coroutine from synchronous code, even where an event loop is already running."""

import asyncio
import sys
from collections.abc import Coroutine
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

T = TypeVar("T")


def run_async(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine to its end, and return its result.

    A `KeyboardInterrupt` cancels the coroutine, waits for it to clean up, and is raised again.
    """
    if _loop_is_running():
        # A notebook has a loop of its own, and a thread cannot run two.
        return _run_in_new_thread(coroutine)
    return _run_in_new_loop(coroutine)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run_in_new_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":  # uvloop is faster, but does not support Windows.
        return asyncio.run(coroutine)
    import uvloop

    return uvloop.run(coroutine)


def _run_in_new_thread(coroutine: Coroutine[Any, Any, T]) -> T:
    # An interrupt arrives in the calling thread, which needs the task in order to cancel it.
    started_task: Future[asyncio.Task[T]] = Future()

    async def run_as_task() -> T:
        task = asyncio.create_task(coroutine)
        started_task.set_result(task)
        return await task

    with ThreadPoolExecutor(max_workers=1) as executor:
        outcome = executor.submit(_run_in_new_loop, run_as_task())
        try:
            while not outcome.done():
                wait([outcome], timeout=0.2)  # Windows cannot interrupt a wait, so each is short.
        except KeyboardInterrupt:
            task = started_task.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise
        return outcome.result()
