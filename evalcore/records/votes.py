"""Votes: a person's or a judge's choice between two outputs, or mark of one."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

from evalcore.records.base import Record

Choice = Literal["a", "b", "tie", "both bad", "pass", "fail", "unreadable"]
PREFERENCE: dict[Choice, int] = {"a": -1, "tie": 0, "both bad": 0, "b": 1}
"""How far each readable choice leans towards B."""
Side = tuple[str, str]
"""The hashes of an answer's text and of its context. The second is empty if it has none."""
FAILURE_PREFIX = "No verdict: "
"""How the note of a judge's failure begins."""


@dataclass(frozen=True, slots=True)
class Vote:
    """One rater's choice between two outputs, or mark of one.

    It belongs to the texts, which its keys are hashes of, and not to runs. So it applies wherever
    the same outputs come up.
    """

    rater: str
    choice: Choice
    input_key: str
    a_key: str
    b_key: str
    """Empty in a mark of a single output."""
    model_a: str
    model_b: str
    case_id: str
    by_judge: bool = False
    flipped: bool = False
    """The judge changed its mind with the order, so the choice is a tie."""
    note: str = ""
    """A person's remark, or a judge's reason. For a judge's failure, it is the cause."""
    flagged: bool = False
    """One of the answers addresses its judge."""
    source: str = ""
    """The file that it was imported from."""
    row: int = 0
    """Its row in that file."""
    shown_first: Literal["a", "b", ""] = ""
    """The side that the writer of `note` saw first, and so calls "A". Empty if it is not known."""
    reversed_note: str = ""
    """A judge's reason when it saw the answers in the other order."""
    could_stop_early: bool = False
    """A judge, or a reviewer in another workspace, could stop once the winner was certain."""
    cast_at: str = field(default="", compare=False)
    """When it was first stored, in ISO form and UTC, which sorts by time. Empty if not known."""
    cast_on: str = field(default="", compare=False)
    """The uids of the runs that a person was reviewing, with a space between. Only Undo reads it."""
    a_context: str = ""
    """In a mark or a judge's choice, a hash of the context that was shown with answer A, if any."""
    b_context: str = ""

    @property
    def sides(self) -> tuple[Side, Side]:
        """What was compared: the keys of each answer's text and of its context."""
        return (self.a_key, self.a_context), (self.b_key, self.b_context)

    @property
    def is_on_identical(self) -> bool:
        """Whether both sides have the same text and context, which a judge ties unasked."""
        return self.sides[0] == self.sides[1]

    def marks(self, answer: Side) -> bool:
        """Whether this mark is on an answer. One that names no context holds under any."""
        key, context = answer
        return self.a_key == key and self.a_context in ("", context)

    def holds_for(self, a: Side, b: Side) -> bool:
        """Whether this is a choice between these two answers, in this order.

        A vote that names no context holds under any, unless only the context tells A from B.
        """
        if self.a_context or self.b_context or (self.by_judge and self.a_key == self.b_key):
            return self.sides == (a, b)
        return (self.a_key, self.b_key) == (a[0], b[0])

    @property
    def voter(self) -> tuple[bool, str]:
        """Who cast it. People's names that differ in letter case or spacing are one person's."""
        return self.by_judge, self.rater if self.by_judge else person_key(self.rater)

    @property
    def is_sequential(self) -> bool:
        """Whether its rater could stop on seeing the result, as anyone who reviews here can."""
        return self.could_stop_early or not (self.by_judge or self.source)

    def turned(self) -> "Vote":
        """Return the same vote with its sides exchanged."""
        other_side: dict[str, Literal["a", "b", ""]] = {"a": "b", "b": "a", "": ""}
        return replace(
            self,
            choice=mirrored(self.choice),
            a_key=self.b_key,
            b_key=self.a_key,
            a_context=self.b_context,
            b_context=self.a_context,
            model_a=self.model_b,
            model_b=self.model_a,
            shown_first=other_side[self.shown_first],
        )


@lru_cache(maxsize=1024)
def person_key(name: str) -> str:
    """Return what the ways of writing one person's name share, whatever their case and spacing."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split())


def failure_cause(note: str | None) -> str:
    """Return the cause that the note of a judge's failure gives."""
    return (note or "").removeprefix(FAILURE_PREFIX)


def mirrored(choice: Choice) -> Choice:
    """The same choice with the sides exchanged."""
    if choice == "a":
        return "b"
    if choice == "b":
        return "a"
    return choice


class VoteColumns(Record):
    """What the columns of a file of votes are for."""

    model_a: str | None = None
    model_b: str | None = None
    output_a: str | None = None
    output_b: str | None = None
    input: str | None = None
    humans: tuple[str, ...] = ()
    judges: tuple[str, ...] = ()
    rater: str | None = None
    """In a file with a row for each vote, the column of the raters' names. Empty for none."""
