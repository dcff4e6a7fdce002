"""The kind of job in which judges apply a draft rubric to the answers that people have graded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evalcore.analysis.labels.gathering import gather_labels
from evalcore.analysis.labels.records import Label
from evalcore.analysis.rubric_trial.records import ReplyUsage, TrialVerdict
from evalcore.guard import Caller, CallFailed
from evalcore.guard.errors import ModelUnavailable
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.label_judge import LabelJudge, LabelledCase, read_labelled
from evalcore.jobs.rubric_trial.passes import passes_of
from evalcore.jobs.rubric_trial.plan import spec_of
from evalcore.jobs.rubric_trial.verdict_sheets import VerdictSheets
from evalcore.records.calls import Reply, Request
from evalcore.records.jobs import RUBRIC_TRIAL, Job
from evalcore.records.models import Model
from evalcore.reports.sentences.rubric_trials import gaps_text


class _Item(NamedTuple):
    pass_number: int
    labelled: LabelledCase


class _Outcome(NamedTuple):
    pass_number: int
    label: Label
    verdict: TrialVerdict


@dataclass
class _MeasuringCaller(Caller):
    """A caller that notes what each reply took when it was made. A job's account has only what it paid."""

    replies: list[ReplyUsage] = field(default_factory=list)
    has_failed: bool = False

    async def ask(
        self,
        operation: str,
        model: Model,
        request: Request,
        usable: Callable[[Reply], bool] | None = None,
    ) -> Reply:
        try:
            reply = await super().ask(operation, model, request, usable)
        except CallFailed:
            self.has_failed = True
            raise
        self.replies.append(
            ReplyUsage(tokens=reply.tokens, cost_usd=reply.cost_usd, latency_ms=reply.latency_ms)
        )
        return reply


class RubricTrialJob(JobKind[_Item, _Outcome]):
    """An item is one label in one pass. A judge that fails is left behind, and the others go on."""

    name = RUBRIC_TRIAL
    outlasts_failing_models = True

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        spec = spec_of(job)
        runs = self.store.runs.of_job(job)
        self._labels = spec.own_labels(gather_labels(self.store, runs, spec.basis))
        self._passes = passes_of(self.store, spec, job.models, self._labels)
        self._judges = [LabelJudge(each.model, each.rubric) for each in self._passes]
        retry = job.resumed or job.policy.no_cache
        self._pending = [
            {label.key for label in each.pending(retry=retry)} for each in self._passes
        ]
        for each, keys in zip(self._passes, self._pending, strict=True):
            each.given = {key: given for key, given in each.given.items() if key not in keys}
        self._unavailable: dict[str, str] = {}
        self.total = len(self._labels) * len(self._passes)
        self.already_done = self.total - sum(map(len, self._pending))

    def pending(self) -> Iterator[list[_Item]]:
        wanted = set().union(*self._pending)
        labels = [label for label in self._labels if label.key in wanted]
        for chunk in read_labelled(self.store, labels):
            yield [
                _Item(number, labelled)
                for labelled in chunk
                for number, keys in enumerate(self._pending)
                if labelled.label.key in keys
            ]

    async def do(self, item: _Item, task: Task[_Outcome]) -> None:
        its_pass, label = self._passes[item.pass_number], item.labelled.label
        if its_pass.model.label in self._unavailable:
            verdict = _unanswered(self._unavailable[its_pass.model.label])
        elif its_pass.always_fails(its_pass.given):
            verdict = _unanswered("The judge was not asked, because its first replies all failed.")
        else:
            verdict = await self._ask(item, task)
        its_pass.given[label.key] = verdict
        task.keep(_Outcome(item.pass_number, label, verdict))

    def save(self, outcomes: Sequence[_Outcome]) -> None:
        for number, each in enumerate(self._passes):
            own = [(one.label, one.verdict) for one in outcomes if one.pass_number == number]
            VerdictSheets(self.store).add(own, each.fingerprint, each.rubric)

    def finish(self, job: Job) -> Job:
        if job.cut_short:
            return job
        causes: dict[str, list[str]] = {}
        for each in self._passes:
            for label in self._labels:
                given = each.given.get(label.key)
                if given and given.verdict is None:
                    causes.setdefault(each.model.label, []).append(given.reason)
        return job.replace(status="incomplete", reason=gaps_text(causes)) if causes else job

    async def _ask(self, item: _Item, task: Task[_Outcome]) -> TrialVerdict:
        model = self._passes[item.pass_number].model
        caller = _MeasuringCaller(**vars(task.caller(item.labelled.label.key)))
        try:
            verdict, reason = await self._judges[item.pass_number].verdict(caller, item.labelled)
        except ModelUnavailable as problem:
            self._unavailable[model.label] = str(problem)
            return _unanswered(str(problem))
        return TrialVerdict(
            verdict=verdict,
            reason=reason,
            has_replied=not caller.has_failed,
            max_tokens=model.max_tokens,
            replies=tuple(caller.replies),
        )


def _unanswered(cause: str) -> TrialVerdict:
    return TrialVerdict(verdict=None, reason=cause, has_replied=False)
