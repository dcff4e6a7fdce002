"""Telling from the other files whether a column such as "answer" is expected, or a model's."""

from dataclasses import replace
from typing import Literal

from evalcore.datasets import header_names
from evalcore.datasets.joining import keys, likeness, names
from evalcore.datasets.joining.guessed_file import GuessedFile, is_a_models
from evalcore.records.columns import Columns
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.hints import Flag
from evalcore.records.text import fold

_VAGUE_ANSWER = [*header_names.PLAIN_ANSWER, "answers", "label", "solution"]
"""The names that are as usual for a model's answers as for the expected ones."""


def vague_column(this: GuessedFile) -> str | None:
    """A file's only column of answers, if its name does not say whose they are."""
    columns = [name for name in (this.columns.expected, *(this.columns.outputs or ())) if name]
    if len(columns) != 1 or fold(columns[0]) not in _VAGUE_ANSWER:
        return None
    return None if this.is_settled(columns[0]) or this.columns.model else columns[0]


def vague_answers(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """Decide whether a column such as "answer" holds the expected answers or a model's, or ask."""
    column = vague_column(this)
    related = [other for other in others if column and this.overlaps(other)]
    if not column or not related:
        return this
    choices = {
        "expected": Columns(expected=column, outputs=()),
        "output": Columns(expected="", outputs=(column,), several_answers=False),
    }
    if role := _role_of_vague_column(this, related):
        return this.choosing(choices[role])
    name = this.file.table.name
    readings = (
        Reading(
            "The expected answers", choices["expected"], Flag.EXPECTED.set_to(f"{name}:{column}")
        ),
        Reading("A model's answers", choices["output"], Flag.OUTPUT.set_to(f"{name}:{column}")),
    )
    doubt = Doubt(name, f"Does “{column}” hold the expected answers, or a model's?", readings)
    return GuessedFile(this.file, replace(this.guess, doubts=(*this.guess.doubts, doubt)))


def _role_of_vague_column(
    this: GuessedFile, related: list[GuessedFile]
) -> Literal["expected", "output"] | None:
    """The role that the files' names and their other columns suggest, or None if they leave it open."""
    has_input = bool(this.columns.input)
    if this.file.only_outputs:
        return "output"
    has_the_only_inputs = has_input and not any(other.columns.input for other in related)
    is_named_as_key = names.names_expected_answers(this.file.stem)
    is_repeated = any(_repeats_expected(other, this) for other in related)
    if this.columns.outputs and this.columns.having("score", "grade"):
        # Nobody grades an answer key, but a question can have a score of its own, as on a forum.
        return None if is_named_as_key or (is_repeated and not is_a_models(this)) else "output"
    if has_the_only_inputs or is_named_as_key or (is_repeated and not is_a_models(this)):
        return "expected"
    of_models = [each for each in related if len(each.columns.outputs or ()) == 1]
    if any(
        likeness.describes_answers_alike(this.file.table, this.columns, each.columns)
        for each in of_models
    ):
        return "output"
    if any(_has_expected_for(other, this) for other in related):
        return "output"
    peers = [
        each for each in related if vague_column(each) and bool(each.columns.input) == has_input
    ]
    if peers:
        # A file that is unlike the others, in its name or its columns, may well be the answer key.
        is_unlike = all(map(is_a_models, peers)) or _has_more_columns(this, peers)
        return None if is_unlike and not is_a_models(this) else "output"
    if has_input and not any(map(holds_only_questions, related)):
        is_confirmed = any(other.columns.expected for other in related)
        may_be_a_models = is_a_models(this) or any(_may_be_twins(this, each) for each in of_models)
        return "expected" if is_confirmed or not may_be_a_models else None
    if is_a_models(this) or not any(other.has_models for other in related):
        return "output"
    return None


def _may_be_twins(this: GuessedFile, other: GuessedFile) -> bool:
    """Whether a file is so like a model's, in its columns or its name, that it may be one too."""
    table = this.file.table
    if likeness.unread_scores(table, this.columns, {"grade", "mark"}):
        return True
    if is_a_models(other) or names.is_generic(other.file.stem):
        return False
    (output,) = other.columns.outputs or ()
    column = vague_column(this) or ""
    theirs = other.file.table
    are_named_alike = names.are_a_pair(this.file.stem, other.file.stem)
    if not are_named_alike and not likeness.have_same_other_headers(table, column, theirs, output):
        return False
    return likeness.are_sentences(table, column) and likeness.are_sentences(theirs, output)


def _has_more_columns(this: GuessedFile, peers: list[GuessedFile]) -> bool:
    """Whether a file alone has a column about the cases, such as their category."""
    theirs = {fold(name) for peer in peers for name in peer.file.table.columns}
    return any(
        fold(name) not in theirs
        and this.columns.role_of(name).role in ("other", "option")
        and keys.id_rank(name) is None
        for name in this.file.table.columns
    )


def holds_only_questions(this: GuessedFile) -> bool:
    return bool(this.columns.input) and not this.columns.expected and not this.has_models


def _has_expected_for(other: GuessedFile, this: GuessedFile) -> bool:
    """Whether another file has a better claim to hold the expected answers."""
    if vague_column(other):
        is_the_questions = bool(other.columns.input) and not this.columns.input
        return is_the_questions or names.names_expected_answers(other.file.stem)
    return bool(other.columns.expected)


def _repeats_expected(other: GuessedFile, this: GuessedFile) -> bool:
    """Whether a model's file has, as its expected answers, the very answers of a file of questions."""
    if not (other.has_models and other.columns.expected and this.columns.input):
        return False
    column = vague_column(this) or ""
    expected = set(map(keys.cell_key, other.file.table.values(other.columns.expected)))
    cells = set(map(keys.cell_key, this.file.table.values(column)))
    # Letters and labels are the same few values whoever chose them, so they prove nothing.
    are_varied = 2 * len(expected) > len(other.file.table.rows)
    return fold(other.columns.expected) == fold(column) or (are_varied and expected <= cells)
