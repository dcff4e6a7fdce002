"""Benchmarks of detectors in a workspace."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from evalcore.jobs.benchmark import BenchmarkJob, create_benchmark_job
from evalcore.jobs.create import Judges, resolve_judges
from evalcore.jobs.files import require_permitted
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload
from evalcore.records.hints import Hint
from evalcore.records.jobs import Job, OnProgress
from evalcore.reports.sentences.safety import describe_benchmark, describe_changes
from evalcore.safety.detectors.changes import Changes, accept, compare
from evalcore.safety.detectors.findings import USUAL_ALIASES, Aliases
from evalcore.safety.detectors.options import BenchmarkOptions
from evalcore.safety.detectors.results import Benchmark, Summary
from evalcore.safety.detectors.saved_benchmarks import SavedBenchmarks
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs


class Detectors:
    """The benchmarks of a workspace. Each is stored under a number."""

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self._aliases = store.documents.collection("category aliases", Aliases)
        self._saved = SavedBenchmarks(store)

    def aliases(self) -> dict[str, str]:
        """For each category that counts as another, that other."""
        saved = self._aliases.get("")
        return dict(USUAL_ALIASES if saved is None else saved.table)

    def save_aliases(self, aliases: Mapping[str, str]) -> None:
        """Replace the aliases. Stored benchmarks keep those that they used."""
        self._aliases.put("", Aliases.of(aliases))

    def benchmark(
        self,
        truth: Source,
        options: BenchmarkOptions | None = None,
        on_progress: OnProgress | None = None,
    ) -> Benchmark:
        """Measure the chosen analyzers against a folder, a zip or a table, and store the result.

        If a budget or Ctrl-C stops it, the items that it did not reach count as unexamined.
        """
        job, judges = self._create_job(truth, options or BenchmarkOptions())
        with suppress(KeyboardInterrupt):
            self._jobs.execute(job, functions=judges.functions, on_progress=on_progress)
        job = self._jobs.get(job.id)
        if not job.result:
            raise EvalcoreError(job.reason)
        return self.get(job.result["benchmark"])

    def start_benchmark(self, truth: Upload, options: BenchmarkOptions) -> Job:
        """Benchmark uploads in a process of its own. The job's `result` then names the benchmark."""
        job, _ = self._create_job(truth, options)
        self._jobs.start(job)
        return job

    def _create_job(self, truth: Source, options: BenchmarkOptions) -> tuple[Job, Judges]:
        for source in (truth, *options.findings, *options.yara):
            require_permitted(self._inputs, source)
        if not (options.uses_rules or options.findings or options.yara or options.model):
            raise EvalcoreError(
                "Choose an analyzer: our rules, YARA, a model or a scanner's results."
            )
        aliases = Aliases.of({**self.aliases(), **options.aliases})
        names = [name for name in (options.model, options.second_pass) if name]
        judges = resolve_judges(self._store, names, options)
        return create_benchmark_job(self._store, truth, options, aliases.table, judges), judges

    def unfinished_jobs(self) -> list[Job]:
        """The benchmarks that are at work or that did not complete, newest first."""
        return [job for job in self._jobs.unfinished() if job.kind == BenchmarkJob.name]

    def all(self) -> list[Summary]:
        """Every benchmark without its items, newest first."""
        return [describe_benchmark(summary) for summary in self._saved.summaries()]

    def get(self, benchmark_id: str) -> Benchmark:
        """A stored benchmark with its items. Raises `EvalcoreError` if there is none with that id."""
        benchmark = self._saved.get(str(benchmark_id).strip())
        if benchmark is None:
            raise EvalcoreError(
                f"There is no benchmark “{benchmark_id}”. Choose one from the list "
                f"({Hint.LIST_BENCHMARKS})."
            )
        return describe_benchmark(benchmark)

    def delete(self, benchmark_id: str) -> None:
        """Remove a benchmark."""
        self._saved.delete(benchmark_id)

    def compare(self, a: Benchmark, b: Benchmark) -> Changes:
        """B against A, item by item: the noise that it removes, and the threats that it loses."""
        return describe_changes(compare(a, b))

    def accept(self, benchmark: Benchmark, path: str, numbers: Iterable[int]) -> str:
        """An item's `_expected.json` with some of its findings, counted from 1, added."""
        return accept(benchmark.item(path), numbers)
