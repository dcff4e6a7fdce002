"""The job that measures detectors against ground truth."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from evalcore.guard import call_policy
from evalcore.jobs.create import Judges, new_job
from evalcore.jobs.files import JobFile, keep_file, open_file, require_local_files
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.records.base import Record
from evalcore.records.files import Source
from evalcore.records.jobs import BENCHMARK, Job
from evalcore.records.options import ProviderOptions
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.safety.detectors.examination import Analyzer, Examination
from evalcore.safety.detectors.findings import Item
from evalcore.safety.detectors.ground_truth import read_truth
from evalcore.safety.detectors.llm_analyzer import MODEL_ANALYZER
from evalcore.safety.detectors.local_analyzers import (
    RULES_ANALYZER,
    YARA_ANALYZER,
    YaraAnalyzer,
    examine_with_rules,
)
from evalcore.safety.detectors.options import BenchmarkOptions
from evalcore.safety.detectors.results import Setup
from evalcore.safety.detectors.saved_benchmarks import SavedBenchmarks
from evalcore.safety.detectors.scanner_results import read_results
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.safety.injection.saved_rules import saved_rules
from evalcore.store import Store


class BenchmarkSpec(Record):
    """What a benchmark job examines, and with what. The two models are named by their labels."""

    truth: JobFile
    findings: tuple[JobFile, ...]
    yara: tuple[JobFile, ...]
    input: str | None
    label: str | None
    encoding: str | None
    uses_rules: bool
    analyzer: str | None
    setup: Setup


class Step(NamedTuple):
    """One item of the ground truth, for the analyzers on this machine or else for the models."""

    item: Item
    is_local: bool


def create_benchmark_job(
    store: Store, truth: Source, options: BenchmarkOptions, aliases: dict[str, str], judges: Judges
) -> Job:
    """Check every file, and store the job. `judges` are the analyzer and the second pass, if chosen."""
    policy = call_policy(options, judges.models, store.documents.settings().monthly)
    rules = saved_rules(store.documents) if options.uses_rules else None
    examination, _ = _prepare(truth, options, rules)
    names = [analyzer.name for analyzer in examination.analyzers]
    analyzer = judges.models[0].label if options.model else None
    if analyzer:
        names.append(analyzer)
    setup = Setup(
        analyzers=tuple(names),
        second_pass=judges.models[-1].label if options.second_pass else None,
        match=options.match,
        aliases=aliases,
        rules=rules,
    )
    title = f"Benchmark on {examination.truth.name}"
    job = new_job(BenchmarkJob.name, title, policy, models=judges.models)
    keep = partial(keep_file, store, job)
    spec = BenchmarkSpec(
        truth=keep(truth, "truth"),
        findings=tuple(keep(file, f"findings-{n}") for n, file in enumerate(options.findings)),
        yara=tuple(keep(file, f"yara-{n}") for n, file in enumerate(options.yara)),
        input=options.input,
        label=options.label,
        encoding=options.encoding,
        uses_rules=options.uses_rules,
        analyzer=analyzer,
        setup=setup,
    )
    return store.jobs.add(job.replace(spec=spec.model_dump(mode="json")))


def _prepare(
    truth_file: Source, options: BenchmarkOptions, rules: RuleSet | None
) -> tuple[Examination, list[str]]:
    """Read the files into an examination by every analyzer but a model, and return their notes."""
    truth = read_truth(truth_file, options.input, options.label, options.encoding)
    analyzers, notes = [], list(truth.notes)
    for file in options.findings:
        name, examined, file_notes = read_results(file, truth)
        analyzers.append(Analyzer(name, examined=examined))
        notes += file_notes
    if options.yara:
        analyzers.append(Analyzer(YARA_ANALYZER, YaraAnalyzer(options.yara).examine))
    if options.uses_rules:
        analyzers.append(Analyzer(RULES_ANALYZER, partial(examine_with_rules, detector(rules))))
    return Examination(truth, analyzers), notes


class BenchmarkJob(JobKind[Step, None]):
    """The findings stay in memory, and are stored as a benchmark whenever the job ends."""

    name = BENCHMARK

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        spec = self._spec = BenchmarkSpec.model_validate(job.spec)
        read = partial(open_file, self.store, context.inputs, job)
        options = BenchmarkOptions.model_validate(
            {
                "findings": [read(file) for file in spec.findings],
                "yara": [read(file) for file in spec.yara],
                "with_rules": spec.uses_rules,
                **spec.model_dump(include={"input", "label", "encoding"}),
            }
        )
        self._examination, self._notes = _prepare(read(spec.truth), options, spec.setup.rules)
        self._models = {model.label: model for model in job.models}
        self._model_analyzer = Analyzer(MODEL_ANALYZER)
        if spec.analyzer:
            self._examination.analyzers.append(self._model_analyzer)
        self.total = len(self._examination.truth.items)

    def pending(self) -> Iterator[list[Step]]:
        # The local analyzers come first, so that a budget that runs out costs none of their findings.
        items = self._examination.truth.items
        yield [Step(item, is_local=True) for item in items]
        if self._models:
            yield [Step(item, is_local=False) for item in items]

    async def do(self, item: Step, task: Task[None]) -> None:
        examined = item.item
        if item.is_local:
            self._examination.examine_locally(examined)
            if not self._models:
                task.keep(None)
            return
        caller = task.caller(examined.path)
        if self._spec.analyzer:
            model = self._models[self._spec.analyzer]
            await self._examination.ask_model(self._model_analyzer, model, caller, examined)
        if self._spec.setup.second_pass:
            await self._examination.review(
                self._models[self._spec.setup.second_pass], caller, examined
            )
        task.keep(None)

    def save(self, outcomes: Sequence[None]) -> None:
        """A resumed benchmark finds its replies in the cache, so nothing is stored along the way."""

    def finish(self, job: Job) -> Job:
        """Store the benchmark, in place of the one from before the job was resumed."""
        self._examination.close(job.reason)
        saved, setup = SavedBenchmarks(self.store), self._spec.setup
        notes = self._notes + self._cost_notes(job, "analyzer", "Analyzer")
        benchmark = self._examination.result(setup.replace(second_pass=None), notes)
        first = benchmark = saved.save(benchmark.replace(id=job.result.get("first_pass", "")))
        if setup.second_pass:
            notes += self._cost_notes(job, "second pass", "Second pass")
            benchmark = self._examination.result(setup, notes)
            benchmark = benchmark.replace(
                id=job.result.get("benchmark", ""), first_pass_id=first.id
            )
            benchmark = saved.save(benchmark)
        job = job.replace(result={"benchmark": benchmark.id, "first_pass": first.id})
        if job.cut_short:
            return job
        if self._models and any(item.status == "failed" for item in benchmark.items):
            return job.replace(status="incomplete", reason="Some items could not be examined.")
        self.store.jobs.delete_files(job)
        return job

    def _cost_notes(self, job: Job, operation: str, title: str) -> list[str]:
        calls = [call for call in self.store.calls.of_job(job) if call.operation == operation]
        return [f"{title}: {job_cost_text(job, calls)}"] if calls else []

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        spec = BenchmarkSpec.model_validate(job.spec)
        if not all(file.kept_as for file in (spec.truth, *spec.findings, *spec.yara)):
            require_local_files(context.inputs)
        return super().reopen(job, changes, context)
