"""Evalcore's own CSV of votes, which has a row for each vote: writing it, and reading it again."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from evalcore.datasets.choices import read_choice
from evalcore.datasets.table import Table
from evalcore.datasets.writing.safe_csv import ALTERED_BY_SPREADSHEETS, csv_bytes
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip, fold, listing, quoted
from evalcore.records.votes import Choice, Vote

_Value = TypeVar("_Value")
_BASIC_COLUMNS = ("id", "model_a", "model_b", "vote", "rater", "kind", "note")
"""The columns that an export of any version has."""
_FURTHER_COLUMNS = (
    "reversed_note",
    "shown_first",
    "flipped",
    "flagged",
    "could_stop_early",
    "cast_at",
    "texts",
)
_TEXTS = re.compile(
    r"key:([0-9a-f]{24}):([0-9a-f]{24}):([0-9a-f]{24})?(?::([0-9a-f]{24})?:([0-9a-f]{24})?)?"
)
"""The hashes of the input and the answers. The prefix keeps a spreadsheet from seeing a number."""
_OTHER_CHOICES: dict[str, Choice] = {"pass": "pass", "fail": "fail", "unreadable": "unreadable"}
_SIDES: dict[str, Literal["a", "b", ""]] = {"a": "a", "b": "b", "": ""}
_KINDS = {"person": False, "judge": True}
_TRUTHS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False, "": False}


def votes_csv(votes: Sequence[Vote]) -> bytes:
    """Write a CSV with a row for each vote."""
    rows = [
        [
            vote.case_id,
            vote.model_a,
            vote.model_b,
            vote.choice.upper() if vote.choice in ("a", "b") else vote.choice,
            vote.rater,
            "judge" if vote.by_judge else "person",
            vote.note,
            vote.reversed_note,
            vote.shown_first.upper(),
            _yes_or_no(vote.flipped),
            _yes_or_no(vote.flagged),
            _yes_or_no(vote.is_sequential),
            vote.cast_at,
            _texts_cell(vote),
        ]
        for vote in votes
    ]
    return csv_bytes([*_BASIC_COLUMNS, *_FURTHER_COLUMNS], rows, ALTERED_BY_SPREADSHEETS)


def _texts_cell(vote: Vote) -> str:
    keys = [vote.input_key, vote.a_key, vote.b_key]
    if vote.a_context or vote.b_context:
        keys += [vote.a_context, vote.b_context]
    return ":".join(["key", *keys])


def _yes_or_no(is_true: bool) -> str:
    return "yes" if is_true else "no"


def is_votes_export(table: Table) -> bool:
    """Return whether a table is an export of votes, whose columns need no explaining."""
    names = set(map(fold, table.columns))
    if "texts" in names and any(_TEXTS.fullmatch(cell) for cell in table.values("texts")):
        return True
    if not names.issuperset(map(fold, _BASIC_COLUMNS)):
        return False
    if "texts" in names:
        return True
    has_answers = any(re.match(r"output|response|answer", name) for name in names)
    return not has_answers and all(fold(cell) in _KINDS for cell in table.values("kind"))


def read_export(table: Table, source: str) -> list[Vote]:
    """Read an export's votes. Their keys are empty if it is from a version that wrote none.

    Raises an EvalcoreError that names the row, if a cell holds what no export would.
    """
    names = [fold(name) for name in table.columns]
    if missing := [name for name in _BASIC_COLUMNS if fold(name) not in names]:
        raise EvalcoreError(
            f"{table.name} is an export of votes that has lost {listing(missing)}. Import the file "
            "with all of its columns."
        )
    votes = []
    for index, cells in enumerate(table.rows):
        row = dict(zip(names, cells, strict=True))
        if not row["vote"].strip():
            continue
        try:
            votes.append(_vote(row, source))
        except EvalcoreError as error:
            raise EvalcoreError(f"{table.name}, {table.places([index])}: {error}") from None
    return votes


def _vote(row: Mapping[str, str], source: str) -> Vote:
    def one_of(column: str, allowed: Mapping[str, _Value]) -> _Value:
        cell = row.get(fold(column), "")
        if fold(cell) not in allowed:
            raise EvalcoreError(f"{quoted(column)} cannot be {quoted(clip(cell))}.")
        return allowed[fold(cell)]

    rater, model_a, model_b = (row[name].strip() for name in ("rater", "modela", "modelb"))
    if not rater or not model_a:
        raise EvalcoreError("a vote needs the names of its rater and its model.")
    by_judge = one_of("kind", _KINDS)
    input_key, a_key, b_key, a_context, b_context = _keys(row)
    choice = _choice(row["vote"], is_mark=not model_b)
    if a_key and bool(b_key) != bool(model_b):
        raise EvalcoreError("“model_b” does not go with the answers that “texts” stands for.")
    return Vote(
        rater=rater,
        choice=choice,
        input_key=input_key,
        a_key=a_key,
        b_key=b_key,
        a_context=a_context,
        b_context=b_context,
        model_a=model_a,
        model_b=model_b,
        case_id=row["id"].strip(),
        by_judge=by_judge,
        flipped=one_of("flipped", _TRUTHS),
        note=row["note"],
        flagged=one_of("flagged", _TRUTHS),
        source=source,
        shown_first=one_of("shown_first", _SIDES),
        reversed_note=row.get("reversednote", ""),
        # Without the column, a person may have watched the result, and a judge could not stop.
        could_stop_early=(
            one_of("could_stop_early", _TRUTHS) if "couldstopearly" in row else not by_judge
        ),
        cast_at=row.get("castat", "").strip(),
    )


def _keys(row: Mapping[str, str]) -> tuple[str, ...]:
    if "texts" not in row:
        return ("",) * 5
    match = _TEXTS.fullmatch(row["texts"].strip().lower())
    if match is None:
        raise EvalcoreError(
            "“texts” has been changed, so it no longer says which answers the vote is on."
        )
    return match.groups(default="")


def _choice(cell: str, *, is_mark: bool) -> Choice:
    choice = _OTHER_CHOICES.get(fold(cell)) or read_choice(cell) or "unreadable"
    if fold(cell) == "unreadable":
        return choice
    if choice == "unreadable" or is_mark != (choice in ("pass", "fail")):
        allowed = "pass or fail" if is_mark else "A, B, tie or both bad"
        raise EvalcoreError(f"“vote” must be {allowed}, not {quoted(clip(cell))}.")
    return choice
