"""Going through every result of large runs, on all the cores, for the formats that list them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from evalcore.executors.base import SharedFunction
from evalcore.executors.local import LocalCores
from evalcore.records.datasets import Case
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.store import Store

Value = TypeVar("Value")
CaseResults = Sequence[tuple[Case, list[Result]]]
"""Some cases in the dataset's order, each with its results."""


class ResultReader:
    """Reads results a chunk at a time. Close it, since it starts a pool if that takes long."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cores = LocalCores()

    def map(
        self, run: Run, convert: Callable[[CaseResults], Value], *, outputs: bool
    ) -> Iterator[Value]:
        """Yield what `convert` makes of each chunk of the cases that have a result, in order.

        Args:
            run: The run.
            convert: A function that can be pickled, as can what it returns.
            outputs: Whether the cases need their recorded outputs.
        """
        positions = self._store.results.positions(run.results_id)
        chunks = list(self._store.datasets.chunks(run.dataset, positions, [run]))
        work = _ChunkConverter(self._store, run, convert, outputs)
        return self._cores.map(SharedFunction(work), chunks)

    def close(self) -> None:
        """Let the pool go."""
        self._cores.close()


class _ChunkConverter(Generic[Value]):
    """Reads and converts a chunk. In a process of the pool, it opens the store for itself."""

    def __init__(
        self, store: Store, run: Run, convert: Callable[[CaseResults], Value], outputs: bool
    ) -> None:
        self._store = store
        self._run = run
        self._convert = convert
        self._outputs = outputs

    def __call__(self, positions: list[int]) -> Value:
        found = self._store.results.chunk_with_cases(self._run, positions, outputs=self._outputs)
        return self._convert(found)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self._store.home, self._run, self._convert, self._outputs)


def _reopened(home: Path, *arguments: Any) -> _ChunkConverter[Any]:
    return _ChunkConverter(_store_in(home), *arguments)


@cache
def _store_in(home: Path) -> Store:
    return Store(home)
