"""A trial: some variants on some cases, with what has been answered and what is still to ask."""

import threading
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from evalcore.guard import run_async
from evalcore.guard.caller import trial_key
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.planning.cost_estimate import CallCounter, filler_for
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.playground.calls import NOT_ASKED, CellCall, ReplayingCaller, cell_call
from evalcore.jobs.playground.job import MissingCell, TrialSpec
from evalcore.jobs.runs.answers import EMPTY_INPUT, generate_answer
from evalcore.records.calls import Request
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.records.playground import (
    TrialCases,
    TrialCell,
    TrialColumn,
    TrialReply,
    TrialTable,
    Variant,
)
from evalcore.records.questions import prompt_columns
from evalcore.records.results import Answer, Result, Score, status_and_score
from evalcore.records.text import count
from evalcore.records.thinking import split_thinking
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.grader import Grader
from evalcore.store.cache import ReplyCache

_NOT_JUDGED = Score.unscored("The judge has not graded this answer yet.")


class _CellState(NamedTuple):
    """What the stored replies give for one cell."""

    result: Result | None
    lacks_answer: bool = False
    lacking_verdicts: Mapping[str, Request] = {}

    @property
    def needs_call(self) -> bool:
        return self.lacks_answer or bool(self.lacking_verdicts)


class Trial:
    """Variants and cases that have been checked. Making one stores nothing and calls nobody.

    A reply is found by what was asked. So no name, order or earlier trial decides what is asked
    again, and any scoring can be applied to the answers that are there.

    Attributes:
        dataset: The version of the dataset.
        variants: The variant in each column.
        cases: The case in each row.
        choice: How the cases were chosen.
        functions: The user's Python scorers, by name.
        scoring: How the answers are graded.
        notes: What the user should know before asking.
    """

    def __init__(self, plan: Plan, variants: Sequence[Variant], cases: TrialCases) -> None:
        self._plan = plan
        self._store = plan.store
        self.dataset = plan.dataset
        self.variants = list(variants)
        self.cases = self._store.datasets.at(plan.dataset, cases.positions)
        self.choice = cases
        self.functions = plan.functions
        self.scoring = plan.specs[0].scoring
        self.notes = plan.notes
        self._calls = self._calls_by_column()
        self._settled: dict[tuple[str, int], tuple[TrialReply, _CellState]] = {}
        """The cells that lack nothing, each with the reply that was graded."""
        self._grading = threading.Lock()

    def _calls_by_column(self) -> list[list[CellCall]]:
        positions = [case.position for case in self.cases]
        copies_by_columns: dict[frozenset[str], dict[int, int]] = {}
        columns = []
        for spec in self._plan.specs:
            model, prompts = spec.model, PromptBuilder(spec.model, self.dataset)
            asked = frozenset(prompt_columns(model, self.dataset))
            if asked not in copies_by_columns:
                copies = self._store.playground.copy_numbers(model, self.dataset, positions)
                copies_by_columns[asked] = copies
            copies = copies_by_columns[asked]
            columns.append(
                [cell_call(model, prompts, c, copies.get(c.position, 0)) for c in self.cases]
            )
        return columns

    @cached_property
    def _grader(self) -> Grader:
        return Grader(self.scoring, self.dataset, self._plan.cases, self._plan.functions)

    def table(self) -> TrialTable:
        """The answers and scores that there are now."""
        # The jobs are read first, so that a cell whose job is just ending does not look unasked.
        job_ids = self._job_ids_by_key()
        columns = []
        live_ids = []
        for variant, calls, states in zip(self.variants, self._calls, self._states(), strict=True):
            cells = []
            for call, state in zip(calls, states, strict=True):
                is_under_way = state.needs_call and call.key in job_ids
                cells.append(TrialCell(state.result, is_under_way, state.needs_call))
                if call.key in job_ids:
                    live_ids.append(job_ids[call.key])
            columns.append(TrialColumn(variant, cells))
        return TrialTable(self.cases, columns, list(dict.fromkeys(live_ids)))

    def estimate(self) -> CostEstimate:
        """The calls that asking would make now, and their cost."""
        judge = self.scoring.judge
        verdicts: dict[str, Request] = {}
        with ReplyCache(self._store.home) as cache:
            counter = CallCounter(self._store, cache, self._plan.specs[0].calls, is_exhaustive=True)
            for _, call, state in self._missing():
                verdicts |= state.lacking_verdicts
                if not state.lacks_answer or call.request is None:
                    continue
                cached = counter.count("generate", call.model, call.request, weight=1)
                if judge:
                    output = None if cached is None else split_thinking(cached)[0]
                    unseen = (call.model.max_tokens or 0) if output is None else 0
                    filler = filler_for(call.model)
                    for each in self._grader.judge_requests(call.case, call.task, output, filler):
                        counter.count("judge", judge, each, weight=1, unseen_tokens=unseen)
            if judge:
                for request in verdicts.values():
                    counter.count("judge", judge, request, weight=1)
        labels = [spec.model.label for spec in self._plan.specs]
        return counter.estimate(self._plan.models, cases=len(self.cases), labels=labels)

    def create_job(self) -> Job | None:
        """Store a job for the missing cells, or return None if no job needs to be started."""
        missing = self._missing()
        if not missing:
            return None
        models = [call.model for _, call, state in missing if state.lacks_answer]
        if self.scoring.judge:
            models.append(self.scoring.judge)
        require_servers(models)
        policy = self._plan.specs[0].calls.replace(account=uuid.uuid4().hex)
        # Under the lock, two clicks or two visitors cannot both take up the same cell.
        with self._store.database.locked():
            taken = self._job_ids_by_key()
            cells = [
                MissingCell(
                    column=column,
                    position=call.case.position,
                    copy_number=call.copy_number,
                    key=call.key,
                )
                for column, call, _ in missing
                if call.key not in taken
            ]
            if not cells:
                return None
            spec = TrialSpec(
                playground_dataset=self.dataset.id,
                variants=tuple(self.variants),
                models=tuple(each.model for each in self._plan.specs),
                scoring=self.scoring,
                cases=self.choice,
                missing=tuple(cells),
            )
            variants = count(len({cell.column for cell in cells}), "variant")
            title = f"Trying {variants} in the playground"
            job = new_job(
                PLAYGROUND, title, policy, spec=spec.model_dump(mode="json"), models=models
            )
            return self._store.jobs.add(job)

    def would_repeat(self, job: Job, spec: TrialSpec) -> bool:
        """Whether an earlier job's models, judge and budget are all still a part of this trial."""
        models = {each.model.replace(label="") for each in self._plan.specs}
        if any(model.replace(label="") not in models for model in spec.models):
            return False
        has_same_budget = job.policy.budget == self._plan.specs[0].calls.budget
        return has_same_budget and spec.scoring.judge == self.scoring.judge

    def _missing(self) -> list[tuple[int, CellCall, _CellState]]:
        """Row by row, each cell that needs a call that no job is making, with its column."""
        taken = set(self._job_ids_by_key())
        states = self._states()
        missing = []
        for row in range(len(self.cases)):
            for column, calls in enumerate(self._calls):
                call, state = calls[row], states[column][row]
                if state.needs_call and call.key not in taken:
                    taken.add(call.key)  # Two variants that ask the same share their answers.
                    missing.append((column, call, state))
        return missing

    def _job_ids_by_key(self) -> dict[str, str]:
        """For the key of each cell that a live job has taken up, the id of that job."""
        job_ids = {}
        for job in self._store.jobs.unfinished():
            if job.live and job.spec.get("playground_dataset") == self.dataset.id:
                for cell in TrialSpec.model_validate(job.spec).missing:
                    job_ids[cell.key] = job.id
        return job_ids

    def _states(self) -> list[list[_CellState]]:
        calls = [call for column in self._calls for call in column]
        replies = self._store.playground.find(self.dataset, [call.key for call in calls])
        with self._grading:
            return run_async(self._replay(replies))

    async def _replay(self, replies: dict[str, TrialReply]) -> list[list[_CellState]]:
        """Read each cell's answer from the stored replies, and grade it with the stored verdicts."""
        states: dict[tuple[str, int], _CellState] = {}
        to_grade = []
        for call in (call for column in self._calls for call in column):
            place = (call.key, call.case.position)
            stored = replies.get(call.key)
            if call.request is None:
                states[place] = _CellState(self._result(call, EMPTY_INPUT, {}))
            elif stored is None:
                states[place] = _CellState(None, lacks_answer=True)
            elif place in self._settled and self._settled[place][0] == stored:
                states[place] = self._settled[place][1]
            else:
                answer = await generate_answer(ReplayingCaller(replies), call.model, call.request)
                to_grade.append((call, answer))

        verdicts = self._stored_verdicts(to_grade)
        for call, answer in to_grade:
            place = (call.key, call.case.position)
            states[place] = await self._graded(call, answer, verdicts)
            if not states[place].needs_call:
                self._settled[place] = (replies[call.key], states[place])
        return [[states[call.key, call.case.position] for call in column] for column in self._calls]

    def _stored_verdicts(self, answers: Sequence[tuple[CellCall, Answer]]) -> dict[str, TrialReply]:
        keys = []
        for call, answer in answers:
            if self.scoring.judge and answer.output is not None:
                requests = self._grader.judge_requests(call.case, call.task, answer.output, "")
                keys += [trial_key(self.scoring.judge, request) for request in requests]
        return self._store.playground.find(self.dataset, keys)

    async def _graded(
        self, call: CellCall, answer: Answer, verdicts: Mapping[str, TrialReply]
    ) -> _CellState:
        if answer.output is None:
            return _CellState(self._result(call, answer, {}), lacks_answer=True)
        caller = ReplayingCaller(verdicts)
        scores: dict[str, Score] = {}
        answered = AnsweredCase(call.case, answer, model_tools=call.model.tools)
        await self._grader.grade(caller, answered, call.task, scores)
        for name, score in scores.items():
            if score.score is None and NOT_ASKED in score.reason:
                scores[name] = replace(_NOT_JUDGED, source=score.source)
        return _CellState(self._result(call, answer, scores), lacking_verdicts=caller.lacking)

    def _result(self, call: CellCall, answer: Answer, scores: dict[str, Score]) -> Result:
        status, score = status_and_score(answer, scores, self.scoring.threshold)
        return Result(
            position=call.case.position,
            repeat=0,
            case_key=call.case.key,
            answer=answer,
            scores=scores,
            status=status,
            score=score,
            trace_id=call.key,
        )
