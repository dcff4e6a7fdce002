"""The kind of job in which a model drafts a rubric."""

from collections.abc import Iterator, Sequence
from functools import partial

from evalcore.guard import CallFailed, Stopped
from evalcore.guard.verdicts import Refused, Unreadable, ask_for_verdict
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.rubric_drafting.prompt import drafting_request
from evalcore.jobs.rubric_drafting.reading import DraftedRubric, read_draft
from evalcore.records.jobs import RUBRIC_DRAFT, Job

OPERATION = "draft rubric"
"""The purpose under which the call's cost is recorded."""


class RubricDraftJob(JobKind[str, DraftedRubric]):
    """Its one item is the user's description. The draft is kept in the job's `result`."""

    name = RUBRIC_DRAFT

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        self.total = 1
        self._drafted: DraftedRubric | None = None

    def pending(self) -> Iterator[list[str]]:
        yield [self.job.spec["description"]]

    async def do(self, item: str, task: Task[DraftedRubric]) -> None:
        (model,), columns = self.job.models, self.job.spec["columns"]
        request = drafting_request(model, item, columns)
        read_reply = partial(read_draft, columns=columns)
        try:
            drafted, _ = await ask_for_verdict(
                task.caller("draft"), OPERATION, model, request, read_reply
            )
        except CallFailed as problem:
            raise Stopped(f"The model gave no draft. {problem}") from None
        except Refused:
            raise Stopped("The model refused to draft this rubric. Try other words.") from None
        except Unreadable as problem:
            raise Stopped(f"The model's draft could not be used, as {problem}.") from None
        task.keep(drafted)

    def save(self, outcomes: Sequence[DraftedRubric]) -> None:
        if outcomes:
            self._drafted = outcomes[0]

    def finish(self, job: Job) -> Job:
        if self._drafted is None:
            return job
        return job.replace(result={"draft": self._drafted.model_dump_json()})
