"""Benchmarks of detectors in a workspace."""

from collections.abc import Iterable, Mapping
from functools import partial

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import OnProgress
from evalcore.records.files import Source
from evalcore.records.hints import Hint
from evalcore.safety.detectors.changes import Changes, accept, compare
from evalcore.safety.detectors.examination import Examination, Found, unreviewed
from evalcore.safety.detectors.findings import USUAL_ALIASES, Aliases, Examined
from evalcore.safety.detectors.ground_truth import read_truth
from evalcore.safety.detectors.llm_analyzer import MODEL
from evalcore.safety.detectors.local_analyzers import RULES, YARA, Yara, by_rules
from evalcore.safety.detectors.options import BenchmarkOptions
from evalcore.safety.detectors.results import Benchmark, Setup, Summary
from evalcore.safety.detectors.scanner_results import read_results
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.saved_rules import saved_rules
from evalcore.store import Store
from evalcore.workspace.safety import Asker, permitted, ticker


class _LastId(Record):
    """Kept apart, so that a deleted benchmark's id is never given again."""

    number: int = 0


class Detectors:
    """Every benchmark is stored under a number."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store, self._inputs = store, inputs
        self._aliases = store.documents.collection("category aliases", Aliases)
        self._results = store.documents.collection("benchmark", Benchmark)
        self._summaries = store.documents.collection("benchmark summary", Summary)
        self._last = store.documents.collection("last benchmark", _LastId)

    def aliases(self) -> dict[str, str]:
        """Which categories count as another."""
        saved = self._aliases.get("")
        return dict(USUAL_ALIASES if saved is None else saved.table)

    def save_aliases(self, aliases: Mapping[str, str]) -> None:
        """Replace the table. Stored benchmarks keep the one that they used."""
        self._aliases.put("", Aliases.of(aliases))

    def benchmark(
        self,
        truth: Source,
        options: BenchmarkOptions | None = None,
        on_progress: OnProgress | None = None,
    ) -> Benchmark:
        """Measure the chosen analyzers against a folder, a zip or a table, and store the result."""
        options = options or BenchmarkOptions()
        for source in (truth, *options.findings, *options.yara):
            permitted(self._inputs, source)
        if not (options.uses_rules or options.findings or options.yara or options.model):
            raise EvalcoreError(
                "Choose an analyzer: our rules, YARA, a model or a scanner's results."
            )
        aliases = Aliases.of({**self.aliases(), **options.aliases})
        asker = Asker(self._store, options, options.model, options.second_pass)
        work = Examination(read_truth(truth, options.input, options.label, options.encoding))
        items, notes = work.truth.items, list(work.truth.notes)
        for source in options.findings:
            name, found, more = read_results(source, work.truth)
            work.sources.append((name, found))
            notes += more
        if options.yara:
            work.add(YARA, Yara(options.yara).examine, ticker(on_progress, len(items)))
        rules = saved_rules(self._store.documents) if options.uses_rules else None
        if options.uses_rules:
            work.add(RULES, partial(by_rules, detector(rules)), ticker(on_progress, len(items)))
        names = [name for name, _ in work.sources]
        analyzer, reviewer = asker.models
        stopped = None
        if analyzer:
            asked: Found = {}
            batch = asker.each(items, partial(work.analyze, analyzer, asked), on_progress)
            stopped = batch.stopped
            unasked = Examined(problems=(f"{analyzer.label} did not get to it. {stopped}",))
            work.sources.append((MODEL, {i.path: asked.get(i.path, unasked) for i in items}))
            names.append(analyzer.label)
            notes += [f"Analyzer: {batch.sentence}"] * bool(batch.calls)
        setup = Setup(
            analyzers=tuple(names), match=options.match, aliases=aliases.table, rules=rules
        )
        first = self._save(work.result(setup, notes))
        if reviewer is None:
            return first
        if not stopped:
            batch = asker.each(items, partial(work.review, reviewer), on_progress)
            stopped = batch.stopped
            notes += [f"Second pass: {batch.sentence}"] * bool(batch.calls)
        for item in (item for item in items if item.path not in work.reviewed):
            before = work.together(item)
            work.reviewed[item.path] = (
                unreviewed(before, stopped or "") if before.findings else before
            )
        second = work.result(setup.replace(second_pass=reviewer.label), notes)
        return self._save(second.replace(first_pass_id=first.id))

    def _save(self, result: Benchmark) -> Benchmark:
        with self._store.database.locked():
            number = (self._last.get("") or _LastId()).number + 1
            result = result.replace(id=str(number))
            self._last.put("", _LastId(number=number))
            self._results.put(result.id, result)
            self._summaries.put(
                result.id, Summary(**{n: getattr(result, n) for n in Summary.model_fields})
            )
        return result

    def all(self) -> list[Summary]:
        """Newest first."""
        return sorted(self._summaries.all().values(), key=lambda summary: -int(summary.id))

    def get(self, benchmark_id: str) -> Benchmark:
        """A stored benchmark with its items."""
        found = self._results.get(str(benchmark_id).strip())
        if found is None:
            raise EvalcoreError(
                f"There is no benchmark “{benchmark_id}”. Choose one from the list ({Hint.LIST_BENCHMARKS})."
            )
        return found

    def delete(self, benchmark_id: str) -> None:
        """Forget a benchmark."""
        self._summaries.delete(benchmark_id)
        self._results.delete(benchmark_id)

    def compare(self, a: Benchmark, b: Benchmark) -> Changes:
        """B against A, item by item: noise removed, threats lost."""
        return compare(a, b)

    def accept(self, benchmark: Benchmark, path: str, numbers: Iterable[int]) -> str:
        """An item's `_expected.json` with some of its findings, counted from 1, added."""
        return accept(benchmark.item(path), numbers)
