"""The kind of job that finds a judge's errors, has a draft made from them, and tests the draft."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from evalcore.analysis.labels.gathering import gather_labels
from evalcore.analysis.labels.records import Label, Verdict
from evalcore.guard import CallFailed, Stopped
from evalcore.guard.verdicts import Unreadable, ask_for_verdict
from evalcore.jobs.failed_calls import cause_of, is_too_long
from evalcore.jobs.failure_watch import FailureWatch
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.label_attempts import attempt_identity, note_attempt
from evalcore.jobs.label_judge import LabelJudge, LabelledCase, read_labelled
from evalcore.jobs.tuning.case_work import with_case_notes
from evalcore.jobs.tuning.lessons import SHOWN_AGREEMENTS, SHOWN_DISAGREEMENTS, lessons_among
from evalcore.jobs.tuning.plan import REASON_CHARS, tunings
from evalcore.jobs.tuning.teacher import OPERATION, Teacher
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import TUNING, Job
from evalcore.records.rubrics import Rubric
from evalcore.records.text import clip, digest
from evalcore.reports.sentences import tuning as sentences

Step = Literal["tuning", "after", "before"]
"""The tuning labels are judged first. Then the held-out ones are, with the draft and without it."""


class Item(NamedTuple):
    """One verdict to get."""

    step: Step
    case: LabelledCase


class TuningJob(JobKind[Item, Step]):
    """The held-out items wait for the tuning items, and the first of them has the draft made.

    Verdicts are added to the state as they come, and `save` stores the state whole.
    """

    name = TUNING

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        state = tunings(self.store).get(job.uid)
        if state is None:
            raise EvalcoreError(f"The workspace no longer has the labels of job {job.id}.")
        self._state = state
        self._judge, self._teacher = job.models[0], job.models[-1]
        self._pending: dict[Step, list[Label]] = {
            "tuning": [] if state.draft else state.unjudged,
            "after": [label for label in state.held_out if label.key not in state.after],
            "before": [label for label in state.held_out if label.key not in state.before],
        }
        self.total = len(state.tuning) + 2 * len(state.held_out)
        self.already_done = self.total - sum(map(len, self._pending.values()))

        self._tuning_items_left = len(self._pending["tuning"])
        self._tuning_has_ended = asyncio.Event()
        if not self._tuning_items_left:
            self._tuning_has_ended.set()
        self._drafting = asyncio.Lock()
        self._reason_to_stop: str | None = None
        has_succeeded = {
            "tuning": len(state.unjudged) < len(state.tuning),
            "after": bool(state.after),
            "before": bool(state.before),
        }
        self._failures = {
            step: FailureWatch(
                [label.key for label in labels],
                sentences.failing_judge_text,
                has_succeeded=has_succeeded[step],
            )
            for step, labels in self._pending.items()
        }

    def pending(self) -> Iterator[list[Item]]:
        for step, labels in self._pending.items():
            for chunk in read_labelled(self.store, labels):
                yield [Item(step, case) for case in chunk]

    async def do(self, item: Item, task: Task[Step]) -> None:
        if item.step == "tuning":
            await self._judge_for_teacher(item, task)
            return
        await self._tuning_has_ended.wait()
        async with self._drafting:
            if self._reason_to_stop:
                raise Stopped(self._reason_to_stop)
            if not self._state.draft and not self._state.dead_end:
                await self._make_draft(task)
        if self._state.draft and await self._ask_judge(item, task):
            task.keep(item.step)

    def save(self, outcomes: Sequence[Step]) -> None:
        tunings(self.store).put(self.job.uid, self._state)

    def is_settled(self) -> bool:
        return self._state.dead_end is not None

    def finish(self, job: Job) -> Job:
        state = self._state
        with self.store.database.write():
            # From here on the user sees figures, so this counts as an attempt on the labels.
            if state.after and not job.cut_short and state.attempt is None:
                verdicts = [
                    (state.before.get(x.key), state.after.get(x.key)) for x in state.held_out
                ]
                identity = attempt_identity(state.held_out, digest(repr(verdicts)), state.draft)
                attempt = note_attempt(self.store, state.held_out, identity)
                self._state = state.replace(attempt=attempt)
            self.save([])
        causes = [
            *self._failures["before"].causes.values(),
            *self._failures["after"].causes.values(),
        ]
        if job.status == "incomplete" and causes:
            return job.replace(reason=sentences.missing_verdicts_text(causes))
        return job

    async def _judge_for_teacher(self, item: Item, task: Task[Step]) -> None:
        """Judge a tuning label. One that gets no verdict counts as done, as the draft can do without."""
        try:
            await self._ask_judge(item, task)
            task.keep(item.step)
        except Exception as stop:
            self._reason_to_stop = self._reason_to_stop or str(stop)
            raise
        finally:
            self._tuning_items_left -= 1
            if not self._tuning_items_left:
                self._tuning_has_ended.set()

    async def _ask_judge(self, item: Item, task: Task[Step]) -> Verdict | None:
        key = item.case.label.key
        criteria = self._state.draft if item.step == "after" else self._state.criteria
        caller = task.caller(f"{item.step} {key}")
        verdict, reason = await LabelJudge(self._judge, criteria).verdict(caller, item.case)
        if verdict is None:
            self._failures[item.step].note_failure(key, reason)
            return None

        self._failures[item.step].note_success()
        state = self._state
        if item.step == "after":
            state = state.replace(after=state.after | {key: verdict})
        else:
            state = state.replace(before=state.before | {key: verdict})
        if item.step == "tuning":
            state = state.replace(reasons=state.reasons | {key: clip(reason, REASON_CHARS)})
        self._state = state
        return verdict

    async def _make_draft(self, task: Task[Step]) -> None:
        if not self._state.disagreements:
            self._stop_if_unjudged()
            self._state = self._state.replace(dead_end="no disagreements")
            return
        disagreements, agreements = await asyncio.to_thread(self._lessons)
        draft = None
        try:
            if disagreements:
                draft = await self._ask_teacher(disagreements, agreements, task)
        except (Unreadable, CallFailed) as problem:
            self._reason_to_stop = sentences.no_guidelines_text(cause_of(problem))
            raise Stopped(self._reason_to_stop) from None
        self._state = self._state.replace(draft=draft, dead_end=None if draft else "no proposal")

    def _stop_if_unjudged(self) -> None:
        """It cannot be said that the judge always agrees, while it has failed on some labels."""
        if causes := list(self._failures["tuning"].causes.values()):
            self._reason_to_stop = sentences.missing_verdicts_text(causes)
            raise Stopped(self._reason_to_stop)

    async def _ask_teacher(
        self, disagreements: list[LabelledCase], agreements: list[LabelledCase], task: Task[Step]
    ) -> Rubric | None:
        """Ask for guidelines. If the cases are too much for the model's context, show it half."""
        teacher = Teacher(self._teacher, self._state, disagreements, agreements)
        try:
            guidelines, _ = await ask_for_verdict(
                task.caller("guidelines"), OPERATION, self._teacher, teacher.request, teacher.read
            )
        except CallFailed as problem:
            if len(disagreements) == 1 or not is_too_long(problem):
                raise
            fewer = disagreements[: len(disagreements) // 2], agreements[: len(agreements) // 2]
            return await self._ask_teacher(*fewer, task)
        shown = tuple(item.label.key for item in (*disagreements, *agreements))
        self._state = self._state.replace(shown=shown)
        return teacher.draft(guidelines)

    def _lessons(self) -> tuple[list[LabelledCase], list[LabelledCase]]:
        """Read the cases for the teacher, with the notes that people have on them now."""
        state = self._state
        runs = [self.store.runs.get(run_id) for run_id in self.job.run_ids]
        now = {label.key: label for label in gather_labels(self.store, runs, state.basis)}

        def read(labels: Sequence[Label], most: int) -> list[LabelledCase]:
            with_notes = [
                replace(label, notes=current.notes, shown_first=current.shown_first)
                if (current := now.get(label.key)) and current.verdict == label.verdict
                else label
                for label in labels
            ]
            return lessons_among(self.store, with_case_notes(self.store, runs, with_notes), most)

        return (
            read(state.disagreements, SHOWN_DISAGREEMENTS),
            read(state.agreements, SHOWN_AGREEMENTS),
        )
