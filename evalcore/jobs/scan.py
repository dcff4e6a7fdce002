"""The job that scans texts for prompt injection, with a model's opinion on the uncertain ones."""

from collections.abc import Iterator, Sequence

from evalcore.guard import call_policy
from evalcore.jobs.create import new_job
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.records.calls import CallOptions
from evalcore.records.jobs import SCAN, Job
from evalcore.records.models import Model
from evalcore.records.text import count
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.reports.sentences.safety import describe_scan
from evalcore.safety.injection.detection import CaseDetection, Scan
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.safety.injection.second_opinion import second_opinion
from evalcore.safety.injection.texts import Texts, scan_text
from evalcore.store import Store

_TEXTS_FILE = "texts.json"
_RESULT_FILE = "scan.json"


def create_scan_job(
    store: Store, texts: Texts, rules: RuleSet, judge: Model, options: CallOptions, *, keep: bool
) -> Job:
    """Store the job with its texts. With `keep`, they stay after its findings have been read."""
    detector(rules)  # It refuses a pattern that does not compile.
    policy = call_policy(options, [judge], store.documents.settings().monthly)
    title = f"Scan of {count(len(texts.rows), 'text')}, with a second opinion by {judge.label}"
    spec = {"rules": rules.model_dump(mode="json", exclude_defaults=True), "keep": keep}
    if texts.cases_fingerprint:
        spec["cases_fingerprint"] = texts.cases_fingerprint
    job = new_job(ScanJob.name, title, policy, spec=spec, models=[judge])
    store.jobs.write_file(job, _TEXTS_FILE, texts.to_json())
    return store.jobs.add(job, texts=(row.text for row in texts.rows))


def scan_result(store: Store, job: Job) -> Scan | None:
    """What a scan had found when it last ended. None if that was never stored, or is not kept."""
    if not job.result or not store.jobs.has_files(job):
        return None
    return Scan.model_validate_json(store.jobs.read_file(job, _RESULT_FILE))


def take_scan_result(store: Store, job: Job) -> Scan | None:
    """The same, for the last time if the scan is complete and its texts were not to be kept."""
    scan = scan_result(store, job)
    cannot_resume = any(model.source == "function" for model in job.models)
    if not job.spec["keep"] and (job.status == "completed" or cannot_resume):
        store.jobs.delete_files(job)
    return scan


class ScanJob(JobKind[int, None]):
    """An item is the number of one text. The findings are stored together, when the job ends."""

    name = SCAN

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        (self._judge,) = job.models
        self._texts = Texts.from_json(self.store.jobs.read_file(job, _TEXTS_FILE))
        self._detector = detector(RuleSet.model_validate(job.spec["rules"]))
        self._findings: dict[int, CaseDetection] = {}
        self.total = len(self._texts.rows)

    def pending(self) -> Iterator[range]:
        yield range(self.total)

    async def do(self, item: int, task: Task[None]) -> None:
        finding = scan_text(self._detector, self._texts.rows[item])
        if finding.uncertain:
            caller = task.caller(str(item))
            finding = await second_opinion(caller, self._judge, finding.text, finding)
        self._findings[item] = finding
        task.keep(None)

    def save(self, outcomes: Sequence[None]) -> None:
        """A resumed scan finds its opinions in the cache, so nothing is stored along the way."""

    def finish(self, job: Job) -> Job:
        findings = []
        for number, row in enumerate(self._texts.rows):
            finding = self._findings.get(number)
            if finding is None:  # The job was cut short, so the rules' finding stands.
                finding = scan_text(self._detector, row)
                if finding.uncertain:
                    finding = finding.replace(llm_error=job.reason)
            findings.append(finding)
        notes = list(self._texts.warnings)
        if calls := self.store.calls.of_job(job):
            notes.append(job_cost_text(job, calls))
        scan = describe_scan(findings, notes)
        self.store.jobs.write_file(job, _RESULT_FILE, scan.model_dump_json().encode())
        job = job.replace(result={"verdict": scan.verdict})
        if scan.incomplete and not job.cut_short:
            return job.replace(status="incomplete", reason=scan.incomplete)
        return job
