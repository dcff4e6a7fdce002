"""What a kind of job must say: what is pending, how to do one item, and how to save the outcomes.

The worker does the rest for every kind alike: the status, progress, budget, cache, Cancel, and
resuming. This whole kind has a model write a title for each case. `workspace/job_kinds.py` would
list it:

    from collections.abc import Iterator, Sequence

    from evalcore.guard import CallFailed
    from evalcore.jobs.kind import JobContext, JobKind, Task
    from evalcore.records.base import Record
    from evalcore.records.calls import Request
    from evalcore.records.datasets import Case
    from evalcore.records.messages import Message
    from evalcore.records.jobs import Job

    class Title(Record):
        text: str

    class TitleJob(JobKind[Case, tuple[str, str]]):
        name = "titles"

        def __init__(self, job: Job, context: JobContext) -> None:
            super().__init__(job, context)
            self._dataset = context.inputs.stored_dataset(job.spec["dataset"])
            self._titles = self.store.documents.collection("title", Title)
            self.total = self._dataset.size

        def pending(self) -> Iterator[list[Case]]:
            yield list(self.store.datasets.cases(self._dataset))

        async def do(self, case: Case, task: Task[tuple[str, str]]) -> None:
            request = Request((Message(role="user", content=f"A title for: {case.input}"),))
            try:
                reply = await task.caller(case.id).ask("title", self.job.models[0], request)
            except CallFailed:
                return  # Without its outcome, the job ends as "incomplete", and can be resumed.
            task.keep((case.id, reply.text))

        def save(self, outcomes: Sequence[tuple[str, str]]) -> None:
            for case_id, text in outcomes:
                self._titles.put(f"{self.job.uid} {case_id}", Title(text=text))

A kind that reads runs finds them with `self.store.runs.of_job(job)`, and each case with its results,
one for each repeat, with `self.store.results.with_cases(run)`.

To start one, store it with `workspace.jobs.create("titles", title, spec, models=["openai:NAME"])`.
Then `workspace.jobs.execute(job)` works on it here, and `workspace.jobs.start(job)` in a process of
its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from evalcore.executors.base import Executor
from evalcore.executors.local import LocalCores
from evalcore.guard import Caller, Guard, Interrupts
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.resume import reopen_job
from evalcore.records.jobs import Job, JobCall, OnProgress
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.store import Store

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class JobContext:
    """What the process that works on a job provides, and the store cannot."""

    store: Store
    inputs: InputResolver
    """Finds datasets and rubrics by name, and says whether this process may read local files."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    """The user's Python functions that serve as models or scorers, by name."""
    on_progress: OnProgress | None = None
    interrupts: Interrupts = field(default_factory=Interrupts)
    """The presses of Ctrl-C, which a job and its children all heed."""
    executor: Executor = field(default_factory=LocalCores)
    """Where answers are scored. A job and its children share it."""


class Task(Generic[Outcome]):
    """The doing of one item. It collects the item's calls and its outcomes."""

    def __init__(self, job: Job, guard: Guard) -> None:
        self._job = job
        self.guard = guard
        self.calls: list[JobCall] = []
        self.outcomes: list[Outcome] = []

    def caller(self, key: str, run: Run | None = None) -> Caller:
        """The way to call models. `key` must name this item the same each time the job starts.

        The calls and their cached replies belong to the job. If the job is making the `run` that
        is given, they also belong to that run, which reports their cost and is deleted with them.
        """
        owner_uid, run_id = self._job.uid, None
        if run and run.job_id == self._job.id:
            owner_uid, run_id = run.uid, run.id
        return Caller(
            self.guard,
            slot=f"{owner_uid}:{key}",
            calls=self.calls,
            run_id=run_id,
            earlier_caps=self._job.earlier_caps,
            earlier_connections=self._job.earlier_connections,
        )

    def keep(self, outcome: Outcome) -> None:
        """Have an outcome saved, even if the item is stopped later."""
        self.outcomes.append(outcome)


class JobKind(ABC, Generic[Item, Outcome]):
    """One kind of work. An instance is made from the stored job each time that it starts or resumes.

    A resumed job may simply do every item again: each reply that it has paid for comes from the
    cache, and is not counted twice. `pending` can leave out what is saved, to spare the time.
    """

    name: ClassVar[str]
    """It is stored with each job, so it must never change."""
    can_resume: ClassVar[bool] = True
    """False for a kind whose input is not stored."""
    outlasts_failing_models: ClassVar[bool] = False
    """True for a kind whose `do` catches `ModelUnavailable`, so that its other models go on."""

    def __init__(self, job: Job, context: JobContext) -> None:
        self.job = job
        self.store = context.store
        self.functions = context.functions
        self.total = 0
        """How many outcomes the whole job has. If it ends with fewer, it is "incomplete"."""
        self.already_done = 0
        """How many of them `pending` leaves out, because they are saved."""
        self.items_at_once = 2 * job.policy.concurrency
        """Twice the calls in flight, so that an item that waits to retry leaves no call idle.

        A kind may change it while it works.
        """
        self.parts: Sequence[Job] = ()
        """Its children that are stored already, and wait for its items to call `execute_part`."""
        self.done_by_parts = 0
        """How many of its `total` outcomes those have saved, which counts in its progress."""

    @abstractmethod
    def pending(self) -> Iterator[Sequence[Item]]:
        """The items to do, in chunks that fit in memory. They are started in this order.

        It runs in a thread, so reading the store does not hold up the calls in flight.
        """

    @abstractmethod
    async def do(self, item: Item, task: Task[Outcome]) -> None:
        """Do one item, and pass each outcome to `task.keep`.

        Let `Stopped` through: it ends the job, which can then be resumed. Any other exception is a
        fault that stops the job too, so catch what concerns this item alone, such as `CallFailed`.
        """

    @abstractmethod
    def save(self, outcomes: Sequence[Outcome]) -> None:
        """Store some outcomes. It runs in a thread, in one transaction with their calls."""

    def count_of(self, outcome: Outcome) -> int:
        """How much an outcome counts in the progress. It is more than one for a whole batch."""
        return 1

    def size_of(self, outcome: Outcome) -> int:
        """About how many characters an outcome holds, if that can be many. It bounds the memory."""
        return 0

    def is_settled(self) -> bool:
        """Whether the remaining items are not needed, so that the job completes without them."""
        return False

    def finish(self, job: Job) -> Job:
        """Store any overall result, whenever the job ends and its process lives.

        `job` has the status that it is about to be stored with. Return it, with any change to its
        `status`, `reason` or `result`.
        """
        return job

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        """Check that an ended job can go on with these changes, and mark it as starting."""
        return reopen_job(context.store, job, changes, context.functions)
