"""A case in, a result out. Nothing here touches the store."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace

from evalcore.datasets.cells import holds_only_tool_calls
from evalcore.datasets.samples import NO_OUTPUT, is_failure_text
from evalcore.guard import Caller, CallFailed, Guard
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.calls import Call
from evalcore.records.datasets import Case, Sample
from evalcore.records.results import TOOL_CALL, Answer, Result, Score, status_and_score
from evalcore.records.runs import Run
from evalcore.records.thinking import split_thinking
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.grader import Grader

Sink = Callable[[Run, Result | None, list[Call]], None]
"""Takes a result; or, when stopped before there was one, the calls that were made for it."""
_random = random.Random()


@dataclass(frozen=True, slots=True)
class Job:
    """One repeat of one case, with what an earlier try left of it."""

    case: Case
    repeat: int
    earlier: Result | None = None
    copy: int = 0
    """How many earlier cases ask the same question."""


class Engine:
    """Answers and grades for one run."""

    def __init__(self, run: Run, grader: Grader, guard: Guard, sink: Sink) -> None:
        self.run, self._grader, self._guard, self._sink = run, grader, guard, sink
        self._prompter = PromptBuilder(run.spec.model, run.dataset)

    async def work(self, job: Job) -> None:
        """Pass a result to the sink. An answer that was paid for gets there even on a stop."""
        case, earlier = job.case, job.earlier
        caller = Caller(self._guard, f"{self.run.uid}:{case.position}:{job.repeat}")
        answer = earlier.answer if earlier and earlier.answer.output is not None else None
        scores: dict[str, Score] = dict(earlier.scores) if earlier else {}
        try:
            answer = answer or await self._answer(caller, job)
            if answer.output is not None:
                answered = AnsweredCase(case, answer, dict(scores))
                await self._grader.grade(caller, answered, self._prompter.task(case), scores)
        finally:
            result = self._result(job, answer, scores, caller.calls) if answer else None
            self._sink(self.run, result, caller.calls)

    async def _answer(self, caller: Caller, job: Job) -> Answer:
        model = self.run.spec.model
        if model.source == "recorded":
            samples = job.case.recorded(model.name)
            sample = samples[job.repeat] if samples else Sample(None, NO_OUTPUT)
            if sample.output is None or is_failure_text(sample.output, job.case):
                return Answer(None, sample.error or sample.output)
            return _read(sample.output)
        if self.run.spec.outputs_from:
            source = self.run.spec.outputs_from
            return Answer(None, f"Run {source} had no answer for this case. Resume that run first.")
        if not self._prompter.has_question(job.case):
            return Answer(None, "The input is empty, so the model was not asked.")
        try:
            reply = await caller.ask(
                "generate", model, self._prompter.request(job.case, job.repeat, job.copy)
            )
        except CallFailed as error:
            return Answer(None, str(error))
        read = _read(reply.text)
        return replace(
            read,
            reasoning="\n".join(filter(None, (reply.reasoning, read.reasoning))),
            flags=tuple(dict.fromkeys(filter(None, [reply.flag, *read.flags]))),
            latency_ms=reply.latency_ms,
            input_tokens=reply.tokens.input if reply.tokens else None,
            output_tokens=reply.tokens.output if reply.tokens else None,
            cost_usd=reply.cost_usd,
            cached=reply.cached,
        )

    def _result(
        self, job: Job, answer: Answer, scores: dict[str, Score], calls: list[Call]
    ) -> Result:
        status, score = status_and_score(answer, scores, self.run.spec.scoring.threshold)
        return Result(
            position=job.case.position,
            repeat=job.repeat,
            case_key=job.case.key,
            answer=answer,
            scores=scores,
            status="error" if answer.output is None else status,
            score=score,
            trace_id=job.earlier.trace_id if job.earlier else f"{_random.getrandbits(128):032x}",
        )


def _read(text: str) -> Answer:
    output, reasoning = split_thinking(text)
    if holds_only_tool_calls(output):
        return Answer(output, reasoning=reasoning, flags=(TOOL_CALL,))
    return Answer(output, reasoning=reasoning, flags=() if output.strip() else ("empty",))
