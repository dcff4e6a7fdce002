"""Where a workspace keeps its benchmarks of detectors."""

from evalcore.records.base import Record
from evalcore.safety.detectors.results import Benchmark, Summary
from evalcore.store import Store


class _LastId(Record):
    """The id that was given last. It is kept apart, so that a deleted one is never given again."""

    number: int = 0


class SavedBenchmarks:
    """Each benchmark is stored twice: whole, and as a summary that lists can read quickly."""

    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._whole = store.documents.collection("benchmark", Benchmark)
        self._summaries = store.documents.collection("benchmark summary", Summary)
        self._last_id = store.documents.collection("last benchmark", _LastId)

    def save(self, benchmark: Benchmark) -> Benchmark:
        """Store a benchmark under its id, or under the next one if it has none."""
        with self._database.write():
            if not benchmark.id:
                number = (self._last_id.get("") or _LastId()).number + 1
                self._last_id.put("", _LastId(number=number))
                benchmark = benchmark.replace(id=str(number))
            self._whole.put(benchmark.id, benchmark)
            summary = Summary(**{name: getattr(benchmark, name) for name in Summary.model_fields})
            self._summaries.put(benchmark.id, summary)
        return benchmark

    def summaries(self) -> list[Summary]:
        """Every benchmark without its items, newest first."""
        return sorted(self._summaries.all().values(), key=lambda summary: -int(summary.id))

    def get(self, benchmark_id: str) -> Benchmark | None:
        """A benchmark with its items."""
        return self._whole.get(benchmark_id)

    def delete(self, benchmark_id: str) -> None:
        """Remove a benchmark."""
        self._summaries.delete(benchmark_id)
        self._whole.delete(benchmark_id)
