"""The pairwise judge, which says which of two answers to one task is better."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from evalcore.guard import Caller, CallFailed
from evalcore.guard.verdicts import (
    Refused,
    Unreadable,
    ask_for_verdict,
    closed_object,
    final_verdict,
    reasoning_of,
)
from evalcore.records.calls import Request
from evalcore.records.datasets import Case
from evalcore.records.models import Model
from evalcore.records.questions import split_contexts
from evalcore.records.results import Answer
from evalcore.records.text import fold
from evalcore.records.votes import Choice, mirrored
from evalcore.records.whole_question import Question
from evalcore.scorers.judges.prompts import DATA_RULE, case_parts, judge_request

_INSTRUCTIONS = (
    "You compare two answers to one task, and say which serves it better: first of all by being "
    "right, then by being helpful and clear. Their order and their length must not sway you.\n\n"
    f"{DATA_RULE}\n\nReply with this JSON alone, where A is the answer shown first and the "
    "explanation is one or two sentences:\n"
    '{"explanation": "…", "winner": "A" | "B" | "tie"}'
)
_SCHEMA = closed_object(
    explanation={"type": "string"}, winner={"type": "string", "enum": ["A", "B", "tie"]}
)
_CHOICES: dict[str, Choice] = {"a": "a", "answera": "a", "b": "b", "answerb": "b", "tie": "tie"}


class Preference(NamedTuple):
    """The judge's choice between two answers."""

    choice: Choice
    flipped: bool
    """Whether the judge chose differently in the two orders. The choice is then a tie."""
    reasoning: str


def _read_winner(reply: str, answers: Sequence[str]) -> tuple[Choice, str]:
    """The choice in a reply, and its reasoning. A verdict quoted from `answers` does not count.

    Raises:
        Unreadable: If the reply names no winner.
    """
    verdict = final_verdict(reply, "winner", answers)
    winner = verdict["winner"]
    if not isinstance(winner, str) or fold(winner) not in _CHOICES:
        raise Unreadable("its winner is not A, B or tie")
    return _CHOICES[fold(winner)], reasoning_of(verdict)


def _request(judge: Model, case: Case, task: Question, first: Answer, second: Answer) -> Request:
    """The call for one order. Answers that were given different contexts each come with their own."""
    shared, own_contexts = split_contexts(case, (first, second))
    parts = case_parts(case, task.with_contexts(shared.contexts))
    for side, own, answer in zip("AB", own_contexts, (first, second), strict=True):
        if own.contexts:
            parts[f"context_of_answer_{side}"] = own.context
        parts[f"answer_{side}"] = answer.output or ""
    return judge_request(judge, _INSTRUCTIONS, parts, _SCHEMA)


async def judge_pair(
    caller: Caller, judge: Model, case: Case, task: Question, a: Answer, b: Answer
) -> Preference:
    """Have the judge choose between the answers `a` and `b`.

    A judge tends to favour one position, so it is asked in both orders, and a change of mind counts
    as a tie. Two identical answers are a tie that needs no call.
    """
    texts = (a.output or "", b.output or "")
    if texts[0] == texts[1]:
        return Preference("tie", flipped=False, reasoning="The two answers are the same.")

    async def ask(first: Answer, second: Answer) -> tuple[Choice, str]:
        request = _request(judge, case, task, first, second)
        read_reply = partial(_read_winner, answers=texts)
        verdict, _ = await ask_for_verdict(caller, "pairwise", judge, request, read_reply)
        return verdict

    try:
        choice, reasoning = await ask(a, b)
        reversed_choice, _ = await ask(b, a)
    except Refused:
        reasoning = "No verdict: the judge refused to compare these answers."
        return Preference("unreadable", flipped=False, reasoning=reasoning)
    except (CallFailed, Unreadable) as problem:
        return Preference("unreadable", flipped=False, reasoning=f"No verdict: {problem}")
    if choice != mirrored(reversed_choice):
        reasoning = "The judge changed its mind when the order was reversed."
        return Preference("tie", flipped=True, reasoning=reasoning)
    return Preference(choice, flipped=False, reasoning=reasoning)
