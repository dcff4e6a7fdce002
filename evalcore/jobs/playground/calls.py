"""The call behind each cell of a trial, and the callers that record its replies or read them back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evalcore.guard import Caller, CallFailed
from evalcore.guard.caller import trial_key, with_price
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.calls import Reply, Request
from evalcore.records.datasets import Case
from evalcore.records.models import Model
from evalcore.records.playground import TrialReply
from evalcore.records.whole_question import Question

NOT_ASKED = "It has not been asked yet."
Usable = Callable[[Reply], bool]


class CellCall(NamedTuple):
    """What one variant is sent for one case. A run of that variant would send the very same.

    Attributes:
        model: The variant's model, with its settings.
        case: The case.
        copy_number: How many earlier cases of the dataset ask the same question.
        task: The question as a judge is shown it.
        request: The messages, or None if the case is empty and so is not asked.
        key: The key under which the reply is stored.
    """

    model: Model
    case: Case
    copy_number: int
    task: Question
    request: Request | None
    key: str


def cell_call(model: Model, prompts: PromptBuilder, case: Case, copy: int) -> CellCall:
    """Fill in a variant's prompt for one case."""
    request = prompts.request(case, repeat=0, copy=copy) if prompts.has_question(case) else None
    key = trial_key(model, request) if request else ""
    return CellCall(model, case, copy, prompts.task(case), request, key)


@dataclass
class RecordingCaller(Caller):
    """Makes calls as any caller does, and notes in `received` how each one ended."""

    position: int = 0
    received: list[TrialReply] = field(default_factory=list)

    async def ask(
        self, operation: str, model: Model, request: Request, usable: Usable | None = None
    ) -> Reply:
        key = trial_key(model, request)
        try:
            reply = await super().ask(operation, model, request, usable)
        except CallFailed as error:
            self.received.append(TrialReply(key, self.position, reply=None, error=str(error)))
            raise
        is_final = usable is None or usable(reply)
        as_made = replace(reply, cached=False)
        self.received.append(TrialReply(key, self.position, as_made, is_final=is_final))
        return reply


class ReplayingCaller(Caller):
    """Gives each request the reply or the failure that a trial has stored, and calls nobody.

    Attributes:
        lacking: By key, the requests that it was given and that have no final reply.
    """

    def __init__(self, replies: Mapping[str, TrialReply]) -> None:
        self._replies = replies
        self.lacking: dict[str, Request] = {}

    async def ask(
        self, operation: str, model: Model, request: Request, usable: Usable | None = None
    ) -> Reply:
        key = trial_key(model, request)
        stored = self._replies.get(key)
        if stored is None or not stored.is_final:
            self.lacking[key] = request
        if stored is None:
            raise CallFailed(NOT_ASKED)
        if stored.reply is None:
            raise CallFailed(stored.error)
        return with_price(stored.reply, model)
