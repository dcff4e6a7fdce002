"""Cutting batches by how long their cases take, which only scoring some of them can show."""

from collections import deque
from collections.abc import Iterator

from evalcore.jobs.runs.batches import Batch

_GROWTH = 8
_TIMINGS_KEPT = 3


class BatchSizes:
    """Starts with one case, and grows towards the number that takes `target_seconds`."""

    def __init__(self, target_seconds: float) -> None:
        self._target_seconds = target_seconds
        self._cases = 1
        self._seconds_per_result: deque[float] = deque(maxlen=_TIMINGS_KEPT)

    def cut(self, chunk: Batch) -> Iterator[Batch]:
        """The cases of a chunk in batches, each of the size that seems best when it is asked for."""
        start = 0
        while start < chunk.case_count:
            stop = start + self._cases
            yield chunk.part(start, stop)
            start = stop

    def note(self, batch: Batch, seconds: float) -> None:
        """Learn from how long a batch took."""
        seconds = max(seconds, 1e-6)
        self._seconds_per_result.append(seconds / batch.result_count)
        fitting = int(batch.case_count * self._target_seconds / seconds)
        self._cases = max(1, min(fitting, _GROWTH * max(batch.case_count, self._cases // _GROWTH)))

    def seconds_for(self, results: int) -> float:
        """How long so many results would take on one core, or 0 while that is not known.

        It goes by the quickest of the latest batches, since a library that loads slows only one.
        """
        if len(self._seconds_per_result) < _TIMINGS_KEPT:
            return 0.0
        return results * min(self._seconds_per_result)
