"""The pairwise judge: both orders, with a change of mind counted as a tie."""

from typing import NamedTuple

from evalcore.guard import Caller, CallFailed
from evalcore.guard.verdicts import (
    Unreadable,
    ask_for_verdict,
    closed_object,
    fenced,
    final_verdict,
    reasoning_of,
)
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Message
from evalcore.records.models import Model
from evalcore.records.text import fold
from evalcore.records.votes import Choice, mirrored
from evalcore.scorers.judges.rubric import DATA_RULE, case_parts

_INSTRUCTIONS = (
    "You compare two answers to one task, and say which serves it better: first of all by being "
    "right, then by being helpful and clear. Their order and their length must not sway you.\n\n"
    f"{DATA_RULE}\n\nReply with this JSON alone, where A is the answer shown first:\n"
    '{"reasoning": "…", "winner": "A" | "B" | "tie"}'
)
_SCHEMA = closed_object(
    reasoning={"type": "string"}, winner={"type": "string", "enum": ["A", "B", "tie"]}
)
_CHOICES: dict[str, Choice] = {"a": "a", "answera": "a", "b": "b", "answerb": "b", "tie": "tie"}


class Preference(NamedTuple):
    """What the judge made of a pair."""

    choice: Choice
    flipped: bool
    reasoning: str


def read_winner(reply: str, *answers: str) -> tuple[Choice, str]:
    """The choice and its reasoning. Raises `Unreadable`."""
    verdict = final_verdict(reply, "winner", answers)
    winner = verdict["winner"]
    if not isinstance(winner, str) or fold(winner) not in _CHOICES:
        raise Unreadable("its winner is not A, B or tie")
    return _CHOICES[fold(winner)], reasoning_of(verdict)


async def judge_pair(
    caller: Caller, judge: Model, case: Case, task: str, a: str, b: str
) -> Preference:
    """Ask in both orders. The same text twice is a tie that needs no call."""
    if a == b:
        return Preference("tie", False, "The two answers are the same.")

    async def ask(first: str, second: str) -> tuple[Choice, str]:
        data = fenced(case_parts(case, task) | {"answer_A": first, "answer_B": second})
        system = "\n\n".join(filter(None, (judge.system, _INSTRUCTIONS)))
        messages = (Message(role="system", content=system), Message(role="user", content=data))
        verdict, _ = await ask_for_verdict(
            caller,
            "pairwise",
            judge,
            Request(messages, _SCHEMA),
            lambda text: read_winner(text, a, b),
        )
        return verdict

    try:
        (forward, why), (backward, _) = await ask(a, b), await ask(b, a)
    except (CallFailed, Unreadable) as problem:
        return Preference("unreadable", False, f"No verdict: {problem}")
    if forward != mirrored(backward):
        return Preference("tie", True, "The judge changed its mind when the order was reversed.")
    return Preference(forward, False, why)
