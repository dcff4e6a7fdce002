"""Prompt injection: the workspace's rules, and scans with them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evalcore.datasets import Draft, Table
from evalcore.datasets.recorded_outputs import recorded_outputs
from evalcore.jobs.create import resolve_judges
from evalcore.jobs.files import require_permitted
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.scan import ScanJob, create_scan_job, scan_result, take_scan_result
from evalcore.records.base import to_yaml
from evalcore.records.calls import Amount, Limit
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load
from evalcore.records.jobs import Job, OnProgress, Progress
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.reports.sentences.safety import describe_scan
from evalcore.safety.injection.detection import Scan
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import Rule, RuleSet, read_rules
from evalcore.safety.injection.saved_rules import rule_collection, saved_rules
from evalcore.safety.injection.text_tables import (
    read_texts_table,
    texts_in_table,
    with_distinct_ids,
)
from evalcore.safety.injection.texts import INPUT, TextRow, Texts, scan_text
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs

_MOST_TEXTS_UNREPORTED = 200


class Safety:
    """The injection rules of a workspace, and scans with them."""

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs

    def rules(self) -> RuleSet:
        """The user's changes to the built-in rules."""
        return saved_rules(self._store.documents) or RuleSet()

    def rules_in_force(self) -> tuple[Rule, ...]:
        """The rules that scans, the scorer and gates apply."""
        return self.rules().in_force()

    def read_rules(self, file: Source) -> RuleSet:
        """The rules in a YAML or JSON file, checked. They are not stored."""
        rules = read_rules(require_permitted(self._inputs, file))
        detector(rules)  # It refuses a pattern that does not compile.
        return rules

    def save_rules(self, rules: RuleSet) -> None:
        """Use these rules from now on. An empty `RuleSet()` goes back to the built-in rules.

        Raises:
            EvalcoreError: A pattern does not compile.
        """
        detector(rules)
        saved = rule_collection(self._store.documents)
        if rules == RuleSet():
            saved.delete("")
        else:
            saved.put("", rules)

    def export_rules(self, rules: RuleSet) -> str:
        """The rules as YAML that `read_rules` takes."""
        return to_yaml(rules.model_dump(mode="json", exclude_defaults=True))

    def read(self, file: Source, options: RunOptions | None = None) -> Table:
        """A file's rows. If it has no header, they are under “id” and “text”."""
        file = load(require_permitted(self._inputs, file))
        return read_texts_table(file, options or RunOptions())

    def texts_of(self, source: DatasetSource, options: RunOptions | None = None) -> Texts:
        """The inputs of a file or a dataset, or else the `outputs` that the options name.

        Every row of a file is scanned, and every recorded repeat of a dataset's outputs.
        """
        options = options or RunOptions()
        if isinstance(source, str | Path) and (path := self._inputs.file(source)):
            source = load(path)
        if isinstance(source, Upload):
            source = self.read(source, options)
        if isinstance(source, Table) and not options.outputs_file:
            return texts_in_table(source, options)

        found = self._inputs.dataset(source, options)
        cases: Iterable[Case]
        if isinstance(found, Draft):
            dataset, cases = found.dataset, found.cases
        else:
            dataset, cases = found, self._store.datasets.cases(found)
        if outputs := recorded_outputs(dataset, options.outputs):
            rows = with_distinct_ids(
                TextRow(case.id, name, sample.output)
                for case in cases
                for name in outputs
                for sample in case.recorded(name)
                if sample.output is not None
            )
        else:
            column = dataset.columns.input or INPUT
            rows = [TextRow(case.id, column, case.written_input) for case in cases]
        return Texts(rows, dataset.warnings, dataset.cases_fingerprint)

    def scan(
        self,
        texts: Texts,
        *,
        rules: RuleSet | None = None,
        judge: str | Function | None = None,
        options: ProviderOptions | None = None,
        on_progress: OnProgress | None = None,
    ) -> Scan:
        """Scan texts in this process. Once it is complete, none of them stays in the workspace.

        Args:
            texts: From `texts_of`, or from `Texts.numbered`.
            rules: Rules for this scan, in place of the workspace's.
            judge: A model that gives a second opinion on the uncertain texts. The scan is then a
                job, which keeps its texts for as long as it can be resumed.
            options: The judge's budget and limits.
            on_progress: Called now and then.
        """
        rules = rules or self.rules()
        if judge is None:
            return _scan_by_rules(texts, rules, on_progress)
        options = options or ProviderOptions()
        judges = resolve_judges(self._store, [judge], options)
        job = create_scan_job(self._store, texts, rules, judges.models[0], options, keep=False)
        with suppress(KeyboardInterrupt):
            self._jobs.execute(job, functions=judges.functions, on_progress=on_progress)
        job = self._jobs.get(job.id)
        scan = self.take_scan_of(job)
        if scan is None:
            raise EvalcoreError(job.reason)
        return scan

    def start_scan(self, texts: Texts, judge: str, options: ProviderOptions) -> Job:
        """Scan with a second opinion in a process of its own. Its job keeps the findings."""
        (model,) = resolve_judges(self._store, [judge], options).models
        job = create_scan_job(self._store, texts, self.rules(), model, options, keep=True)
        self._jobs.start(job)
        return job

    def scan_jobs(self) -> list[Job]:
        """The scans with a second opinion whose texts are still kept, newest first."""
        return [job for job in self._jobs.all(ScanJob.name) if self._store.jobs.has_files(job)]

    def scan_of(self, job: Job) -> Scan | None:
        """What a scan's job had found when it last ended, if it has stored that."""
        return scan_result(self._store, job)

    def take_scan_of(self, job: Job) -> Scan | None:
        """The same. A complete scan that was not started by `start_scan` then leaves no text."""
        return take_scan_result(self._store, job)


def _scan_by_rules(texts: Texts, rules: RuleSet, on_progress: OnProgress | None) -> Scan:
    rules_detector, total = detector(rules), len(texts.rows)
    step = min(_MOST_TEXTS_UNREPORTED, total // 50 + 1)
    findings = []
    for done, row in enumerate(texts.rows, 1):
        findings.append(scan_text(rules_detector, row))
        if on_progress and (done % step == 0 or done == total):
            on_progress(Progress(done, total, Amount(), Limit()))
    return describe_scan(findings, texts.warnings)
