"""The job that asks for the answers and the verdicts that a trial lacks."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.playground.calls import CellCall, RecordingCaller, cell_call
from evalcore.jobs.runs.answers import generate_answer
from evalcore.records.base import Record
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.records.models import Model
from evalcore.records.playground import TrialCases, TrialReply, Variant
from evalcore.records.results import Answer
from evalcore.records.scoring import Scoring
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.grader import Grader


class MissingCell(Record):
    """A cell that a job is to fill in. `copy_number` and `key` are those of its `CellCall`."""

    column: int
    position: int
    copy_number: int
    key: str


class TrialSpec(Record):
    """What the job of a trial stores: all that was on the page, and the cells to fill in."""

    playground_dataset: int
    """The id of the dataset's version, which stays the same when the dataset is renamed."""
    variants: tuple[Variant, ...]
    models: tuple[Model, ...]
    scoring: Scoring
    cases: TrialCases
    missing: tuple[MissingCell, ...]
    """It is emptied when the job ends."""


@dataclass
class _Cell:
    """A cell that is being filled in. Its verdict waits for its answer."""

    call: CellCall
    answer: Answer | None = None
    is_answered: asyncio.Event = field(default_factory=asyncio.Event)


class _Step(NamedTuple):
    """Getting a cell's answer, or else its verdict."""

    cell: _Cell
    is_verdict: bool


class PlaygroundJob(JobKind[_Step, list[TrialReply]]):
    """An answer and its verdict are separate items, so that a slow judge does not hide the answer.

    Only replies are stored. The scores are worked out from them when the table is read.
    """

    name = PLAYGROUND
    can_resume = False  # Asking again makes a new job of whatever is still missing.

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        spec = TrialSpec.model_validate(job.spec)
        datasets = self.store.datasets
        self._dataset = next(each for each in datasets.all() if each.id == spec.playground_dataset)
        cases = {case.position: case for case in datasets.at(self._dataset, spec.cases.positions)}
        prompts = [PromptBuilder(model, self._dataset) for model in spec.models]
        self._known = self.store.playground.final_replies(self._dataset)
        self._scoring = spec.scoring
        self._steps: list[_Step] = []
        for missing in spec.missing:
            model, case = spec.models[missing.column], cases[missing.position]
            cell = _Cell(cell_call(model, prompts[missing.column], case, missing.copy_number))
            self._steps.append(_Step(cell, is_verdict=False))
            if spec.scoring.judge:
                self._steps.append(_Step(cell, is_verdict=True))
        self._grader: asyncio.Task[Grader] | None = None
        self.total = len(self._steps)
        # A verdict that waits for its answer must not take the place of a call.
        self.items_at_once = max(1, self.total)

    def pending(self) -> Iterator[list[_Step]]:
        yield self._steps

    async def do(self, step: _Step, task: Task[list[TrialReply]]) -> None:
        call = step.cell.call
        position = call.case.position
        plain_caller = task.caller(str(position))
        plain_caller.known_replies = self._known
        caller = RecordingCaller(**vars(plain_caller), position=position)
        try:
            if step.is_verdict:
                await self._judge(step.cell, caller)
            else:
                await self._answer(step.cell, caller)
        except BaseException:
            if caller.received:  # They are paid for, so they are kept although the job stops.
                task.keep(caller.received)
            raise
        task.keep(caller.received)

    async def _answer(self, cell: _Cell, caller: RecordingCaller) -> None:
        assert cell.call.request, "An empty case is never among the missing cells."
        try:
            cell.answer = await generate_answer(caller, cell.call.model, cell.call.request)
        finally:
            cell.is_answered.set()

    async def _judge(self, cell: _Cell, caller: RecordingCaller) -> None:
        # A rule may read the whole dataset to prepare itself, and the answers need not wait for it.
        if self._grader is None:
            self._grader = asyncio.create_task(asyncio.to_thread(self._make_grader))
        grader = await self._grader
        await cell.is_answered.wait()
        if cell.answer:
            answered = AnsweredCase(cell.call.case, cell.answer, model_tools=cell.call.model.tools)
            await grader.grade(caller, answered, cell.call.task, {})

    def _make_grader(self) -> Grader:
        cases = partial(self.store.datasets.cases, self._dataset, outputs=False)
        return Grader(self._scoring, self._dataset, cases, self.functions)

    def save(self, outcomes: Sequence[list[TrialReply]]) -> None:
        replies = [reply for outcome in outcomes for reply in outcome]
        self.store.playground.add(self._dataset, replies)

    def finish(self, job: Job) -> Job:
        # Hundreds of ended trials are read with every list of jobs, so each is kept small.
        self.store.jobs.update(job.id, spec=job.spec | {"missing": []})
        return job
