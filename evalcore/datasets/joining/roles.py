"""Guessing the roles in each file in the light of the others.

Alone, a column named "answer" holds the expected answers, and one named "text" the inputs. Beside a
file that has those already, they are a model's answers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from evalcore.datasets import header_names
from evalcore.datasets.column_roles import Guess, guess_roles
from evalcore.datasets.joining import keys, likeness, names
from evalcore.datasets.joining.files import ChosenTable
from evalcore.datasets.joining.keyed_files import KeyedFile
from evalcore.datasets.joining.links import are_linked
from evalcore.datasets.roles import vocabulary
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.hints import Flag
from evalcore.records.text import find_name, fold

_VAGUE_ANSWER = [*header_names.PLAIN_ANSWER, "answers", "label", "solution"]
"""The names that are as usual for a model's answers as for the expected ones."""
_NEVER_ANSWERS = vocabulary.REMARK | vocabulary.ABOUT | vocabulary.CONTEXT | vocabulary.ERROR
_SAMPLE_ROWS = 200


@dataclass
class _Guessed:
    """A file, and the guess about it so far."""

    file: ChosenTable
    guess: Guess

    @property
    def columns(self) -> Columns:
        return self.guess.columns

    @property
    def has_models(self) -> bool:
        return bool(self.columns.outputs or self.columns.having("score", "grade"))

    @cached_property
    def keyed(self) -> KeyedFile:
        # Expected answers cannot confirm a match while it is open which they are.
        return KeyedFile(self.file, self.columns.replace(expected=""))

    @property
    def questions(self) -> set[str]:
        return self.keyed.question_set

    def is_settled(self, column: str) -> bool:
        """Whether the user or the file's format has given a column its role."""
        settled = self.file.table.known.updated(self.file.chosen)
        return find_name(column, settled.named_columns) is not None

    def choosing(self, more: Columns) -> "_Guessed":
        return _guess(self.file.choosing(more))

    def overlaps(self, other: "_Guessed") -> bool:
        """Whether two files may be about the same cases, and are not parts of one table."""
        if not self.questions or not other.questions:
            return True
        return are_linked(self.keyed, other.keyed)


def guess_files(files: Sequence[ChosenTable], match: str | None = None) -> list[Guess]:
    """Guess the roles in each of the files that were given together. A doubt raises no error."""
    if len(files) == 1:
        return [guess_roles(files[0].table, files[0].chosen)]
    guessed = [_guess(_with_match_set_aside(file, match)) for file in files]
    if not any(each.columns.input for each in guessed):
        guessed = [_with_unnamed_input(each) for each in guessed]
        if any(each.guess.doubts and not each.columns.input for each in guessed):
            return [each.guess for each in guessed]
    for step in (
        _input_by_content,
        _shared_input,
        _text_as_answers,
        _vague_answers,
        _unnamed_answers,
        _grades,
    ):
        guessed = [
            step(each, [other for other in guessed if other is not each]) for each in guessed
        ]
    return [each.guess for each in guessed]


def _guess(file: ChosenTable) -> _Guessed:
    return _Guessed(file, guess_roles(file.table, file.chosen, needs_input=False))


def _with_unnamed_input(this: _Guessed) -> _Guessed:
    """Look for an input without a usual name, except where the text must be a model's answers."""
    if _is_a_models(this) and not this.has_models:
        return this
    guess = guess_roles(this.file.table, this.file.chosen)
    if guess.columns.input:
        return this.choosing(Columns(input=guess.columns.input))
    return _Guessed(this.file, guess) if guess.doubts else this


def _is_a_models(this: _Guessed) -> bool:
    """Whether the user or the file's name says that it holds a model's answers."""
    return this.file.only_outputs or names.names_a_model(this.file.stem)


def _with_match_set_aside(file: ChosenTable, match: str | None) -> ChosenTable:
    """Keep the column to match on from being guessed to be an output or a score."""
    column = find_name(match or "", file.table.columns)
    if not column or fold(column) in header_names.INPUT or column in file.chosen.named_columns:
        return file
    if column in (_guess(file).columns.input, _guess(file).columns.id):
        return file
    return file.choosing(Columns(roles={column: ColumnRole(role="other")}))


def _input_by_content(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """A column with another file's questions is the input, whatever its name."""
    table = this.file.table
    if this.columns.input or table.known.updated(this.file.chosen).input is not None:
        return this
    for name in table.columns:
        if this.is_settled(name) or name == this.columns.id or header_names.is_output(name):
            continue
        cells = set(map(keys.text_key, table.values(name, _SAMPLE_ROWS))) - {""}
        if any(2 * len(cells & other.questions) > len(cells) for other in others):
            return this.choosing(Columns(input=name))
    return this


def _shared_input(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """Of a question and a prompt that was made from it, the input is the one that the files share."""
    current = this.columns.input
    rivals = [name for name in _input_like(this) if name != current]
    if not current or not rivals or this.is_settled(current):
        return this
    elsewhere = {
        keys.text_key(cell)
        for other in others
        for name in _input_like(other)
        for cell in other.file.table.values(name)
    }

    def shared(column: str) -> int:
        return len(elsewhere.intersection(map(keys.text_key, this.file.table.values(column))))

    counts = {name: shared(name) for name in (current, *rivals)}
    best = max(counts, key=lambda name: counts[name])
    unshared = [name for name, n in counts.items() if 2 * n < counts[best]]
    is_in_two_parts = any(name in counts for name in this.columns.having("instruction"))
    if not unshared or is_in_two_parts:
        return this
    return this.choosing(
        Columns(input=best, roles={name: ColumnRole(role="other") for name in unshared})
    )


def _input_like(this: _Guessed) -> list[str]:
    return [
        name
        for name in this.file.table.columns
        if name == this.columns.input
        or (
            (fold(name) in header_names.INPUT and not this.is_settled(name))
            and this.columns.role_of(name).role in ("other", "instruction")
        )
    ]


def _text_as_answers(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """A vaguely named text is a model's answers, if another file clearly holds the questions."""
    column = this.columns.input
    if not column or this.has_models or this.columns.expected or this.is_settled(column):
        return this
    if _clearly_holds_questions(this) or any(this.questions & other.questions for other in others):
        return this
    if _is_a_models(this) or any(
        _clearly_holds_questions(each) or each.columns.expected for each in others
    ):
        return this.choosing(Columns(input="", outputs=(column,)))
    return this


def _clearly_holds_questions(this: _Guessed) -> bool:
    if not this.columns.input:
        return False
    has_clear_name = fold(this.columns.input) in header_names.CLEAR_INPUT
    return has_clear_name or names.names_questions(this.file.stem)


def _vague_column(this: _Guessed) -> str | None:
    """A file's only column of answers, if its name does not say whose they are."""
    columns = [name for name in (this.columns.expected, *(this.columns.outputs or ())) if name]
    if len(columns) != 1 or fold(columns[0]) not in _VAGUE_ANSWER:
        return None
    return None if this.is_settled(columns[0]) or this.columns.model else columns[0]


def _vague_answers(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """Decide whether a column such as "answer" holds the expected answers or a model's, or ask."""
    column = _vague_column(this)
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
    return _Guessed(this.file, replace(this.guess, doubts=(*this.guess.doubts, doubt)))


def _role_of_vague_column(
    this: _Guessed, related: list[_Guessed]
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
        return None if is_named_as_key or (is_repeated and not _is_a_models(this)) else "output"
    if has_the_only_inputs or is_named_as_key or (is_repeated and not _is_a_models(this)):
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
        each for each in related if _vague_column(each) and bool(each.columns.input) == has_input
    ]
    if peers:
        # A file that is unlike the others, in its name or its columns, may well be the answer key.
        is_unlike = all(map(_is_a_models, peers)) or _has_more_columns(this, peers)
        return None if is_unlike and not _is_a_models(this) else "output"
    if has_input and not any(map(_holds_only_questions, related)):
        is_confirmed = any(other.columns.expected for other in related)
        may_be_a_models = _is_a_models(this) or any(_may_be_twins(this, each) for each in of_models)
        return "expected" if is_confirmed or not may_be_a_models else None
    if _is_a_models(this) or not any(other.has_models for other in related):
        return "output"
    return None


def _may_be_twins(this: _Guessed, other: _Guessed) -> bool:
    """Whether nothing but the header of its answers sets a file apart from a model's."""
    table = this.file.table
    if likeness.unread_scores(table, this.columns, {"grade", "mark"}):
        return True
    if _is_a_models(other) or names.is_generic(other.file.stem):
        return False
    (output,) = other.columns.outputs or ()
    column = _vague_column(this) or ""
    return likeness.differs_only_in_answers(table, column, other.file.table, output)


def _has_more_columns(this: _Guessed, peers: list[_Guessed]) -> bool:
    """Whether a file alone has a column about the cases, such as their category."""
    theirs = {fold(name) for peer in peers for name in peer.file.table.columns}
    return any(
        fold(name) not in theirs
        and this.columns.role_of(name).role in ("other", "option")
        and keys.id_rank(name) is None
        for name in this.file.table.columns
    )


def _holds_only_questions(this: _Guessed) -> bool:
    return bool(this.columns.input) and not this.columns.expected and not this.has_models


def _has_expected_for(other: _Guessed, this: _Guessed) -> bool:
    """Whether another file has a better claim to hold the expected answers."""
    if _vague_column(other):
        is_the_questions = bool(other.columns.input) and not this.columns.input
        return is_the_questions or names.names_expected_answers(other.file.stem)
    return bool(other.columns.expected)


def _repeats_expected(other: _Guessed, this: _Guessed) -> bool:
    """Whether a model's file has, as its expected answers, the very answers of a file of questions."""
    if not (other.has_models and other.columns.expected and this.columns.input):
        return False
    column = _vague_column(this) or ""
    expected = set(map(keys.cell_key, other.file.table.values(other.columns.expected)))
    cells = set(map(keys.cell_key, this.file.table.values(column)))
    # Letters and labels are the same few values whoever chose them, so they prove nothing.
    are_varied = 2 * len(expected) > len(other.file.table.rows)
    return fold(other.columns.expected) == fold(column) or (are_varied and expected <= cells)


def _unnamed_answers(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """Find the answers in a file that would otherwise add nothing but columns to the cases."""
    if this.has_models or this.file.chosen.outputs is not None:
        return this
    if not _is_a_models(this) and not any(other.columns.input for other in others):
        return this
    is_a_models = _is_a_models(this)
    if (this.columns.input or this.columns.expected) and not is_a_models:
        return this
    table = this.file.table
    of_questions = {
        fold(name) for other in others if _is_source(other) for name in other.file.table.columns
    }
    free = [
        name
        for name in table.columns
        if this.columns.role_of(name).role == "other"
        and not this.is_settled(name)
        and keys.id_rank(name) is None
        and fold(name) not in (*header_names.MODEL, *of_questions)
        and _NEVER_ANSWERS.isdisjoint(vocabulary.split_words(name))
    ]
    if not (this.file.only_outputs or (is_a_models and len(free) == 1 and not this.columns.input)):
        expected = {
            keys.cell_key(cell)
            for other in others
            if other.columns.expected
            for cell in other.file.table.values(other.columns.expected)
        }
        free = [name for name in free if _like_answers(table.values(name, _SAMPLE_ROWS), expected)]
    return this.choosing(Columns(outputs=tuple(free))) if free else this


def _grades(this: _Guessed, others: list[_Guessed]) -> _Guessed:
    """People's grades are scores only where nothing else can score, also in the other files."""
    can_score = any(
        other.columns.expected or set(other.columns.having("score")) - set(_by_people(other))
        for other in others
    )
    by_people = _by_people(this)
    if not by_people or not can_score or not any(each.columns.outputs for each in (this, *others)):
        return this
    roles = {name: this.columns.roles[name].replace(role="grade") for name in by_people}
    return this.choosing(Columns(roles=roles))


def _by_people(this: _Guessed) -> list[str]:
    """The guessed scores whose names say that people gave them."""
    return [
        name
        for name in this.columns.having("score")
        if not this.is_settled(name)
        and not vocabulary.PERSON.isdisjoint(vocabulary.split_words(name))
    ]


def _is_source(this: _Guessed) -> bool:
    """Whether a file holds the questions, and is not named after a model."""
    return bool(this.columns.input) and not this.has_models and not _is_a_models(this)


def _like_answers(cells: list[str], expected: set[str]) -> bool:
    """Whether cells are often among the expected answers, or else are varied sentences."""
    if 3 * sum(keys.cell_key(cell) in expected for cell in cells if cell.strip()) > len(cells):
        return True
    return 2 * len({cell for cell in cells if len(cell.split()) > 2}) > len(cells)
