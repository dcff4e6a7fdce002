"""Guessing the roles in each file in the light of the others.

Alone, a column named "answer" holds the expected answers, and one named "text" the inputs. Beside a
file that has those already, they are a model's answers.
"""

from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.column_roles import Guess, guess_roles
from evalcore.datasets.joining import keys, names
from evalcore.datasets.joining.files import ChosenTable
from evalcore.datasets.joining.guessed_file import GuessedFile, guess_alone, is_a_models
from evalcore.datasets.joining.vague_columns import (
    vague_answers,
)
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.contexts import is_ideal
from evalcore.datasets.roles.retrieval import relevant_columns
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.text import find_name, fold

_NEVER_ANSWERS = vocabulary.REMARK | vocabulary.ABOUT | vocabulary.CONTEXT | vocabulary.ERROR
_SAMPLE_ROWS = 200


def guess_files(files: Sequence[ChosenTable], match: str | None = None) -> list[Guess]:
    """Guess the roles in each of the files that were given together. A doubt raises no error."""
    if len(files) == 1:
        return [guess_roles(files[0].table, files[0].chosen)]
    guessed = [guess_alone(_with_match_set_aside(file, match)) for file in files]
    if not any(each.columns.input for each in guessed):
        guessed = [_with_unnamed_input(each) for each in guessed]
        if any(each.guess.doubts and not each.columns.input for each in guessed):
            return [each.guess for each in guessed]
    for step in (
        _relevant_ids,
        _ideal_context,
        _input_by_content,
        _shared_input,
        _text_as_answers,
        vague_answers,
        _unnamed_answers,
        _grades,
        _shared_retrieval,
    ):
        guessed = [
            step(each, [other for other in guessed if other is not each]) for each in guessed
        ]
    return [each.guess for each in guessed]


def _with_unnamed_input(this: GuessedFile) -> GuessedFile:
    """Look for an input without a usual name, except where the text must be a model's answers."""
    if is_a_models(this) and not this.has_models:
        return this
    guess = guess_roles(this.file.table, this.file.chosen)
    if guess.columns.input:
        return this.choosing(Columns(input=guess.columns.input))
    return GuessedFile(this.file, guess) if guess.doubts else this


def _with_match_set_aside(file: ChosenTable, match: str | None) -> ChosenTable:
    """Keep the column to match on from being guessed to be an output or a score."""
    column = find_name(match or "", file.table.columns)
    if not column or fold(column) in header_names.INPUT or column in file.chosen.named_columns:
        return file
    if column in (guess_alone(file).columns.input, guess_alone(file).columns.id):
        return file
    return file.choosing(Columns(roles={column: ColumnRole(role="other")}))


def _relevant_ids(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """A column such as "gold_ids" holds relevant ids only if some file has retrieved ones."""
    if this.columns.having("relevant ids"):
        return this
    if not any(other.columns.having("retrieved ids") for other in others):
        return this
    relevant = relevant_columns(this.file.table, this.file.chosen)
    roles = dict.fromkeys(relevant, ColumnRole(role="relevant ids"))
    return this.choosing(Columns(roles=roles)) if roles else this


def _ideal_context(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """An ideal context is nobody's own, where another file has the one that a model was given."""
    if all(is_ideal(name) for other in others for name in other.columns.names_of("context")):
        return this
    ideal = [
        name
        for name in this.columns.having("context")
        if is_ideal(this.columns.name_of(name)) and not this.is_settled(name)
    ]
    roles = dict.fromkeys(ideal, ColumnRole(role="other"))
    return this.choosing(Columns(roles=roles)) if roles else this


def _input_by_content(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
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


def _shared_input(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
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


def _input_like(this: GuessedFile) -> list[str]:
    return [
        name
        for name in this.file.table.columns
        if name == this.columns.input
        or (
            (fold(name) in header_names.INPUT and not this.is_settled(name))
            and this.columns.role_of(name).role in ("other", "instruction")
        )
    ]


def _text_as_answers(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """A vaguely named text is a model's answers, if another file clearly holds the questions."""
    column = this.columns.input
    if not column or this.has_models or this.columns.expected or this.is_settled(column):
        return this
    if _clearly_holds_questions(this) or any(this.questions & other.questions for other in others):
        return this
    if is_a_models(this) or any(
        _clearly_holds_questions(each) or each.columns.expected for each in others
    ):
        return this.choosing(Columns(input="", outputs=(column,)))
    return this


def _clearly_holds_questions(this: GuessedFile) -> bool:
    if not this.columns.input:
        return False
    has_clear_name = fold(this.columns.input) in header_names.CLEAR_INPUT
    return has_clear_name or names.names_questions(this.file.stem)


def _unnamed_answers(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """Find the answers in a file that would otherwise add nothing but columns to the cases."""
    if this.has_models or this.file.chosen.outputs is not None:
        return this
    if not is_a_models(this) and not any(other.columns.input for other in others):
        return this
    of_a_model = is_a_models(this)
    if (this.columns.input or this.columns.expected) and not of_a_model:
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
    if not (this.file.only_outputs or (of_a_model and len(free) == 1 and not this.columns.input)):
        expected = {
            keys.cell_key(cell)
            for other in others
            if other.columns.expected
            for cell in other.file.table.values(other.columns.expected)
        }
        free = [name for name in free if _like_answers(table.values(name, _SAMPLE_ROWS), expected)]
    return this.choosing(Columns(outputs=tuple(free))) if free else this


def _grades(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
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


def _shared_retrieval(this: GuessedFile, others: list[GuessedFile]) -> GuessedFile:
    """The retrieved ids in a file of questions are those that all the other files' answers rest on."""
    retrieved = this.columns.having("retrieved ids")
    if len(retrieved) != 1 or this.has_models or this.columns.model or is_a_models(this):
        return this
    if not this.columns.input and not this.columns.having("relevant ids"):
        return this
    if any(other.columns.having("retrieved ids") for other in others):
        return this
    if not any(other.has_models for other in others):
        return this
    shared = ColumnRole(role="retrieved ids", name=retrieved[0])
    return this.choosing(Columns(roles={retrieved[0]: shared}))


def _by_people(this: GuessedFile) -> list[str]:
    """The guessed scores whose names say that people gave them."""
    return [
        name
        for name in this.columns.having("score")
        if not this.is_settled(name)
        and not vocabulary.PERSON.isdisjoint(vocabulary.split_words(name))
    ]


def _is_source(this: GuessedFile) -> bool:
    """Whether a file holds the questions, and is not named after a model."""
    return bool(this.columns.input) and not this.has_models and not is_a_models(this)


def _like_answers(cells: list[str], expected: set[str]) -> bool:
    """Whether cells are often among the expected answers, or else are varied sentences."""
    if 3 * sum(keys.cell_key(cell) in expected for cell in cells if cell.strip()) > len(cells):
        return True
    return 2 * len({cell for cell in cells if len(cell.split()) > 2}) > len(cells)
