"""Telling an endpoint that calls no tool from one whose calls are not being read.

Many services leave out their list of calls when they make none. One such reply looks the same as a
reply whose calls are at another path. So it is scored only once some reply of the run has shown
that calls can be read: at the endpoint's path, even as an empty list, or in the answer's text.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from evalcore.datasets.expected_calls import UnreadableCallError, expected_calls, tool_names
from evalcore.guard import Caller, CallFailed
from evalcore.jobs.runs.answers import answer_of_reply
from evalcore.jobs.runs.batches import MissingResult
from evalcore.records.calls import Request
from evalcore.records.datasets import Case
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.records.text import quoted
from evalcore.records.tool_calls import NO_CALL
from evalcore.scorers.rules.tool_calls import call_scorer
from evalcore.scorers.tool_calls.unrecorded import calls_expected_in
from evalcore.scorers.tool_calls.written_calls import written_calls
from evalcore.store import Store

_MOST_MISSED_CALLS = 100
"""After so many replies that lack an expected call, with no sign of calls, no more are paid for."""

Answered = tuple[MissingResult, Answer]


class _HeldAnswer(NamedTuple):
    missing: MissingResult
    answer: Answer
    unread_path: str
    """Where its reply seems to hold calls that the answer lacks, or ""."""


def needs_endpoint_calls(run: Run) -> bool:
    """Whether a run asks an endpoint, and its answers are incomplete without their calls."""
    if run.spec.model.endpoint is None or run.spec.outputs_from:
        return False
    return bool(run.dataset.expects_calls or call_scorer(run.spec.scoring, run.dataset))


class EndpointCalls:
    """Asks one run's endpoint, and holds its answers back until its calls are known to be read."""

    def __init__(self, store: Store, run: Run, positions: Sequence[int]) -> None:
        """`positions` are those of the cases that the run covers."""
        self._model = run.spec.model
        self._held: list[_HeldAnswer] = []
        self._missed_calls = 0
        self._path_works = False
        self._expects_a_call = False
        self._calls_are_read = False
        for case, results in store.results.with_cases(run, positions):
            if calls_expected_in(case):
                self._expects_a_call = True
                # An answer to such a case is stored only once calls have been read.
                self._calls_are_read = any(each.answer.output is not None for each in results)
                if self._calls_are_read or not run.totals.results:
                    break

    async def ask(self, caller: Caller, missing: MissingResult, request: Request) -> list[Answered]:
        """Ask one case, and return the answers that are ready to be graded.

        That may be none, or this one with others that were held back.
        """
        if not self._calls_are_read and self._missed_calls >= _MOST_MISSED_CALLS:
            return [(missing, Answer(None, self._problem()))]
        case = missing.case.with_tools(request.tools)
        request = replace(request, expects_calls=_needs_no_words(case))
        try:
            reply = await caller.ask("generate", self._model, request)
        except CallFailed as error:
            return [(missing, Answer(None, str(error)))]
        answer = answer_of_reply(self._model, request, reply)
        shows_calls = reply.has_calls_field or _shows_calls(case, answer)
        self._path_works = self._path_works or reply.has_calls_field
        self._calls_are_read = self._calls_are_read or shows_calls
        if not shows_calls and calls_expected_in(case):
            self._missed_calls += 1
        unread_path = "" if shows_calls else reply.unread_calls_path
        self._held.append(_HeldAnswer(missing, answer, unread_path))
        ready = [(held.missing, held.answer) for held in self._held if self._is_ready(held)]
        self._held = [held for held in self._held if not self._is_ready(held)]
        return ready

    def held_as_errors(self) -> list[Answered]:
        """The answers that are still held back, each as an error that says why."""
        problem = self._problem()
        return [
            (held.missing, replace(held.answer, output=None, error=problem, flags=()))
            for held in self._held
        ]

    def _is_ready(self, held: _HeldAnswer) -> bool:
        if held.unread_path:  # If the path works, those are other calls, such as earlier turns'.
            return self._path_works
        return self._calls_are_read or not self._expects_a_call

    def _problem(self) -> str:
        assert self._model.endpoint
        cause = "it has no “tool_calls” path"
        if path := self._model.endpoint.tool_calls:
            cause = f"no reply has anything at its “tool_calls” path {quoted(path)}"
        problem = f"The tool calls of {self._model.label} cannot be read, because {cause}."
        if unread_path := next((held.unread_path for held in self._held if held.unread_path), ""):
            return f"{problem} It seems to send calls at {quoted(unread_path)}. Run it anew with that path."
        or_no_call = f"{path} || `[]`" if path else "`[]`"
        return (
            f"{problem} No answer's text holds a call either. Set the path to where the service lists "
            f"its calls, and run it anew. If it really made none, set the path to “{or_no_call}”."
        )


def _needs_no_words(case: Case) -> bool:
    """Whether a case accepts some calls, or no call, as its whole answer."""
    for cell in case.answers:
        with suppress(UnreadableCallError):
            if expected_calls(cell, tool_names(case)) is not None:
                return True
    return False


def _shows_calls(case: Case, answer: Answer) -> bool:
    """Whether an answer holds a call, or says in its text that it makes none."""
    if answer.tool_calls or answer.words.strip() == NO_CALL:
        return True
    return bool(written_calls(answer.words, case.tools, calls_expected_in(case)).calls)
