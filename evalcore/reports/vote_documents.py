"""The records with which the JSON report holds votes, reviewers and agreement."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from evalcore.analysis.placed_votes import PlacedVote
from evalcore.analysis.trust_records import Trust
from evalcore.records.base import Record
from evalcore.records.pairwise import JudgeRecord
from evalcore.records.runs import Run
from evalcore.records.votes import Choice, Vote

_MARKS = ("pass", "fail")
_TIME_OR_EMPTY = r"^([0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{6}\+00:00)?$"
_SHARED_FIELDS = (
    "rater choice flipped note flagged source row shown_first reversed_note could_stop_early cast_at"
).split()
"""The fields that have the same name in a `Vote` and in a `VoteDocument`."""


class VoteDocument(Record):
    """A choice between two runs' first answers to a case, or a mark of one run's.

    A vote is listed once, although it counts wherever the same input has the same answers.

    Attributes:
        rater: The name of the person or the judge.
        kind: Which of the two the rater is.
        case_id: The case's id.
        run_a: The id of the run whose answer is A. Of the two, it comes first in `runs`.
        run_b: The id of the run whose answer is B, or None in a mark.
        model_a: The model of run A.
        model_b: The model of run B, or None in a mark.
        choice: What the rater chose. A judge's failure is "unreadable".
        flipped: Whether the judge changed its mind with the order, which makes a tie.
        note: A person's remark, a judge's reason, or the cause of a judge's failure.
        shown_first: The side that `note` calls "A", or an empty text if that is not known.
        reversed_note: A judge's reason when it saw the answers in the other order.
        flagged: Whether one of the answers addresses its judge.
        could_stop_early: Whether the judge was to stop once the winner was certain.
        cast_at: When it was first stored, or an empty text if that is not known.
        source: The file that it came from, if it was not cast in Evalcore.
        row: Its row in that file.
        in_dataset: Whether that file is the runs' own dataset. An import then reads the vote from
            the cases, and not from this record.
    """

    rater: Annotated[str, Field(pattern=r"\S")]
    kind: Literal["person", "judge"]
    case_id: str
    run_a: str
    run_b: str | None
    model_a: str
    model_b: str | None
    choice: Choice
    flipped: bool = False
    note: str = ""
    shown_first: Literal["a", "b", ""] = ""
    reversed_note: str = ""
    flagged: bool = False
    could_stop_early: bool = False
    cast_at: Annotated[str, Field(pattern=_TIME_OR_EMPTY)] = ""
    source: str = ""
    row: Annotated[int, Field(ge=0, lt=2**31)] = 0
    in_dataset: bool = False

    @model_validator(mode="after")
    def _check_sides(self) -> Self:
        if self.run_b is None and self.choice not in _MARKS:
            raise ValueError("a mark of one answer must be “pass” or “fail”")
        if self.run_b is not None and self.choice in _MARKS:
            raise ValueError("a choice between two answers cannot be “pass” or “fail”")
        if self.run_a == self.run_b:
            raise ValueError("a choice must be between two different runs")
        if self.flipped and self.choice != "tie":
            raise ValueError("a flipped vote must be a tie")
        return self

    def vote(self, input_key: str, a_key: str, b_key: str) -> Vote:
        """Rebuild the vote, from the keys of its input and answers."""
        return Vote(
            input_key=input_key,
            a_key=a_key,
            b_key=b_key,
            model_a=self.model_a,
            model_b=self.model_b or "",
            case_id=self.case_id,
            by_judge=self.kind == "judge",
            **{name: getattr(self, name) for name in _SHARED_FIELDS},
        )


def vote_fields(placed: PlacedVote, runs: Sequence[Run]) -> dict[str, Any]:
    """Return the fields of a `VoteDocument`, without validating them.

    It names the report's own runs and models, wherever the vote was first cast.
    """
    vote = placed.vote
    case_id, a, b = placed.placements[0]
    if b is not None and b < a:
        vote, a, b = vote.turned(), b, a
    fields = {
        "rater": vote.rater,
        "kind": "judge" if vote.by_judge else "person",
        "case_id": case_id,
        "run_a": runs[a].id,
        "run_b": None if b is None else runs[b].id,
        "model_a": runs[a].model,
        "model_b": None if b is None else runs[b].model,
    }
    shared = {name: getattr(vote, name) for name in _SHARED_FIELDS}
    return fields | shared | {"in_dataset": placed.in_dataset}


class Reviewer(Record):
    """A person who has reviewed the report's answers.

    Attributes:
        name: The person's name.
        choices: The number of their choices between two answers.
        marks: The number of their marks of pass or fail.
    """

    name: str
    choices: int
    marks: int


class JudgeDocument(JudgeRecord):
    """A pairwise judge that Evalcore asked, with what it went by.

    Attributes:
        name: The rater's name on its votes.
    """

    name: str

    def record(self) -> JudgeRecord:
        """Return what a workspace keeps under the judge's name."""
        return JudgeRecord(fingerprint=self.fingerprint, criteria=self.criteria)


class RunsAgreement(Trust):
    """How far people agree with each other and with the automatic grading, on one run or two.

    Attributes:
        runs: The ids of the runs.
    """

    runs: tuple[str, ...]
