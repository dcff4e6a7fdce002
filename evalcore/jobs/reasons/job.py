"""The kind of job in which a model proposes themes, and then labels held-out cases with them."""

import asyncio
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from evalcore.guard import CallFailed, Stopped
from evalcore.guard.verdicts import Unreadable, ask_for_verdict
from evalcore.jobs.failed_calls import cause_of, is_too_long
from evalcore.jobs.failure_watch import FailureWatch
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.reasons.examples import Example, read_examples
from evalcore.jobs.reasons.labelling import OPERATION, Labeller
from evalcore.jobs.reasons.names import ModelNames
from evalcore.jobs.reasons.proposing import Proposal, Proposer, proposer_for
from evalcore.jobs.reasons.remarks import Remarks
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import REASONS, Job
from evalcore.records.themes import CaseLabels, Positions
from evalcore.reports.sentences.reasons import (
    failing_labeller_text,
    no_proposal_text,
    unlabelled_text,
)

_FEWEST_SHOWN = 3


class ReasonsJob(JobKind[Example, CaseLabels]):
    """An item is one held-out case. The first to start has the themes proposed, and the rest wait."""

    name = REASONS

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        search = self.store.themes.get(job.run_ids, job.uid)
        if search is None:
            raise EvalcoreError(f"The workspace no longer has the cases of job {job.id}.")
        self._search = search
        self._runs = [self.store.runs.get(run_id) for run_id in search.run_ids]
        (self._model,) = job.models
        self._names = ModelNames(self._runs)
        self._pending = search.unlabelled
        self.total = len(search.held_out)
        self.already_done = self.total - len(self._pending)

        self._proposal = None
        if search.themes is not None:
            self._proposal = Proposal(search.themes, search.unusable)
        self._proposing = asyncio.Lock()
        self._proposal_failure: str | None = None
        self._failures = FailureWatch(
            self._pending, failing_labeller_text, has_succeeded=bool(search.labels)
        )

    def pending(self) -> Iterator[list[Example]]:
        return read_examples(self.store, self._runs, self._pending)

    async def do(self, item: Example, task: Task[CaseLabels]) -> None:
        async with self._proposing:
            if self._proposal is None:
                self._proposal = await self._propose(task)
        if not self._proposal.themes:
            return
        labeller = Labeller(self._model, self._proposal.themes, self._names, len(self._runs))
        try:
            task.keep(await labeller.label(task.caller(str(item.positions[0])), item))
        except (Unreadable, CallFailed) as problem:
            self._failures.note_failure(item.positions, cause_of(problem))
        else:
            self._failures.note_success()

    def save(self, outcomes: Sequence[CaseLabels]) -> None:
        search = self._search.replace(labels=(*self._search.labels, *outcomes))
        if self._proposal is not None:
            search = search.replace(themes=self._proposal.themes, unusable=self._proposal.unusable)
        self.store.themes.put(search)
        self._search = search

    def is_settled(self) -> bool:
        return self._proposal is not None and not self._proposal.themes

    def finish(self, job: Job) -> Job:
        has_result = self.is_settled() or bool(self._search.labels)
        if has_result and not job.cut_short:
            self._search = self._search.replace(ended_at=datetime.now(UTC))
        self.save([])
        if job.status == "incomplete" and self._failures.causes:
            return job.replace(reason=unlabelled_text(list(self._failures.causes.values())))
        return job

    async def _propose(self, task: Task[CaseLabels]) -> Proposal:
        if self._proposal_failure is None:
            try:
                return await self._propose_from(self._search.searched, task)
            except (Unreadable, CallFailed) as problem:
                self._proposal_failure = no_proposal_text(cause_of(problem))
        raise Stopped(self._proposal_failure)

    async def _propose_from(self, cases: tuple[Positions, ...], task: Task[CaseLabels]) -> Proposal:
        """Ask for themes. If the cases are too much for the model's context, show it half."""
        proposer = await asyncio.to_thread(self._proposer, cases)
        try:
            proposal, _ = await ask_for_verdict(
                task.caller("themes"), OPERATION, self._model, proposer.request, proposer.read
            )
        except CallFailed as problem:
            if len(cases) <= _FEWEST_SHOWN or not is_too_long(problem):
                raise
            return await self._propose_from(cases[::2], task)
        self._search = self._search.replace(searched=cases)
        return proposal

    def _proposer(self, cases: Sequence[Positions]) -> Proposer:
        remarks = Remarks(self.store, self._runs)
        return proposer_for(self.store, self._runs, cases, self._model, remarks)
