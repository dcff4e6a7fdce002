"""Getting a run's answer to one case: from its dataset, or from its model."""

from collections.abc import Sequence

from evalcore.datasets.failures import is_failure_text
from evalcore.datasets.samples import NO_OUTPUT
from evalcore.guard import Caller, CallFailed
from evalcore.records.calls import Reply, Request
from evalcore.records.datasets import Case, Sample
from evalcore.records.endpoints import CONTEXT_COLUMN
from evalcore.records.models import Model
from evalcore.records.output_calls import split_reply
from evalcore.records.results import CALL_AS_TEXT, TOOL_CALL, Answer
from evalcore.records.runs import Run
from evalcore.records.thinking import split_thinking
from evalcore.records.tool_calls import ToolCall, with_calls
from evalcore.scorers.tool_calls.written_calls import written_calls

EMPTY_INPUT = Answer(None, "The input is empty, so the model was not asked.")


def existing_answer(run: Run, case: Case, repeat: int) -> Answer | None:
    """The answer of a run that generates nothing. None if the run's model has to be asked."""
    if run.spec.model.source == "recorded":
        return _recorded_answer(case, run.spec.model, repeat)
    if source := run.spec.outputs_from:
        return Answer(None, f"Run {source} had no answer for this case. Resume that run first.")
    return None


def recorded_scores(run: Run, case: Case, repeat: int) -> dict[str, str]:
    """The cell of each score that the file gives one of a run's answers."""
    samples = case.recorded(run.spec.model.name)
    return dict(samples[repeat].scores) if repeat < len(samples) else {}


def is_in_dataset(run: Run, case: Case, repeat: int, answer: Answer) -> bool:
    """Whether the dataset holds this very answer, so that the store need not copy it."""
    if run.spec.model.source != "recorded" or answer.output is None:
        return False
    samples = case.recorded(run.spec.model.name)
    if repeat >= len(samples):
        return False
    return answer.output == samples[repeat].output and answer.columns == dict(
        samples[repeat].columns
    )


async def generate_answer(caller: Caller, model: Model, request: Request) -> Answer:
    """Ask the model. A call that fails for good gives an answer with an error."""
    try:
        reply = await caller.ask("generate", model, request)
    except CallFailed as error:
        return Answer(None, str(error))
    return answer_of_reply(model, request, reply)


def answer_of_reply(model: Model, request: Request, reply: Reply) -> Answer:
    """The answer in a model's reply to a request."""
    words, reasoning = split_thinking(reply.text)
    calls = reply.tool_calls
    is_provider = model.source == "provider" and not model.endpoint
    if not calls and not is_provider:
        # A function or an endpoint may have no other way to give its calls than in its text.
        words, reasoning, calls = split_reply(reply.text)
    output, flags = with_calls(words, calls), _flags(words, calls)
    if reply.flag:
        flags = tuple(dict.fromkeys([reply.flag, *flags]))
    if is_provider and not calls and _wrote_call_as_text(request, words):
        flags = (*flags, CALL_AS_TEXT)
    columns = reply.columns
    if model.returns_context:  # A missing context must not let the dataset's stand in for it.
        columns = {CONTEXT_COLUMN: "", **columns}
    return Answer(
        output,
        reasoning="\n".join(part for part in (reply.reasoning, reasoning) if part),
        flags=flags,
        latency_ms=reply.latency_ms,
        input_tokens=reply.tokens.input if reply.tokens else None,
        output_tokens=reply.tokens.output if reply.tokens else None,
        cost_usd=reply.cost_usd,
        cached=reply.cached,
        columns=columns,
    )


def _wrote_call_as_text(request: Request, words: str) -> bool:
    """Whether a model that was sent tools has written a call among its words."""
    system_texts = (turn["content"] for turn in request.messages if turn["role"] == "system")
    if any("<tool_call>" in text for text in system_texts):
        return False  # The model was told to write its calls so, as Hermes's system text does.
    if not request.tools:
        return False
    written = written_calls(words, request.tools)
    return bool(written.calls or written.unclear)


def _recorded_answer(case: Case, model: Model, repeat: int) -> Answer:
    samples = case.recorded(model.name)
    if not samples:
        return Answer(None, NO_OUTPUT)
    sample = samples[repeat]
    if sample.output is None or is_failure_text(sample.output, case):
        return Answer(None, sample.error or sample.output, columns=dict(sample.columns))
    return answer_of_sample(sample)


def answer_of_sample(sample: Sample) -> Answer:
    """The answer in a recorded sample that has an output."""
    words, reasoning, calls = split_reply(sample.output or "")
    return Answer(
        with_calls(words, calls),
        reasoning=reasoning,
        flags=_flags(words, calls) if sample.has_text else (),
        latency_ms=sample.latency_ms,
        cost_usd=sample.cost_usd,
        input_tokens=sample.input_tokens,
        output_tokens=sample.output_tokens,
        columns=dict(sample.columns),
    )


def _flags(words: str, calls: Sequence[ToolCall]) -> tuple[str, ...]:
    """The flag of an answer that has no words."""
    if words.strip():
        return ()
    return (TOOL_CALL,) if calls else ("empty",)
