"""Running Math-Verify in a process that can be stopped.

An output is untrusted. A formula such as 9^{9^{9^9}} keeps SymPy inside one C call for ever, where
no signal or thread can interrupt it, so only ending its process bounds the time.
"""

import atexit
import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, cast

from evalcore.records.errors import EvalcoreError

TIME_LIMIT_SECONDS = 5.0
_START_SECONDS = 120.0
_WORKER = Path(__file__).with_name("formula_worker.py")

Outcome = Literal["equal", "different", "unreadable", "too slow"]


class _Worker:
    """One process, which starts on first use and again after it has been stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def ask(self, expected: str, given: str) -> Outcome:
        """Compare two formulas in LaTeX."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._start()
            try:
                reply = self._exchange(json.dumps([expected, given]), TIME_LIMIT_SECONDS)
            except KeyboardInterrupt:
                self._stop()  # Its late reply would be taken for that of the next question.
                raise
            if not reply:
                self._stop()
            return cast(Outcome, reply or "too slow")

    def _start(self) -> None:
        self._stop()
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(_WORKER), str(TIME_LIMIT_SECONDS)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        if self._exchange(json.dumps(["x + 1", "1 + x"]), _START_SECONDS) != "equal":
            self._stop()
            raise EvalcoreError(
                "Math-Verify, which compares formulas, did not start. Reinstall it."
            )

    def _exchange(self, line: str, seconds: float) -> str:
        """The reply to one line; empty if the process ended or had to be ended."""
        process = self._process
        assert process and process.stdin and process.stdout
        timer = threading.Timer(seconds, process.kill)
        timer.start()
        try:
            print(line, file=process.stdin, flush=True)
            return process.stdout.readline().strip()
        except OSError:
            return ""
        finally:
            timer.cancel()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()


_worker = _Worker()


@lru_cache(maxsize=4096)
def verify(expected: str, given: str) -> Outcome:
    """Whether two formulas in LaTeX are equal. It takes at most `TIME_LIMIT_SECONDS`."""
    return _worker.ask(expected, given)
