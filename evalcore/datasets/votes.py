"""Reading votes that were made elsewhere from a table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.choices import is_person_column, read_choice
from evalcore.datasets.dataset_votes import answer_key
from evalcore.datasets.table import Table
from evalcore.datasets.vote_columns import names_a_judge
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import digest, fold, listing
from evalcore.records.votes import Vote, VoteColumns

_MAX_MODEL_NAME_CHARS = 200


def read_votes(table: Table, columns: VoteColumns, source: str | None = None) -> list[Vote]:
    """Make a vote of each cell in a rater's column that is not empty.

    `source` is the name that the votes are listed under. By default it is the file's.
    """
    _require_both_sides(table, columns)
    people, judges = _rater_columns(table, columns)
    models_a = _model_names(table, columns.model_a, columns.output_a)
    models_b = _model_names(table, columns.model_b, columns.output_b)
    # Names that differ only in letter case are one model, under the spelling that comes first.
    spellings: dict[str, str] = {}
    for name in models_a + models_b:
        spellings.setdefault(name.casefold(), name)
    keys_a = _output_keys(table, columns.output_a)
    keys_b = _output_keys(table, columns.output_b)
    input_keys = _input_keys(table, columns.input)
    case_ids = _case_ids(table)

    votes = []
    for column in dict.fromkeys(people + judges):
        raters = _raters(table, column, columns.rater, by_judge=column in judges)
        for row, cell in enumerate(table.values(column)):
            if not cell.strip():
                continue
            rater, by_judge = raters[row]
            choice = read_choice(cell, [models_a[row]], [models_b[row]])
            votes.append(
                Vote(
                    rater=rater,
                    choice=choice or "unreadable",
                    input_key=input_keys[row],
                    a_key=keys_a[row],
                    b_key=keys_b[row],
                    model_a=spellings[models_a[row].casefold()],
                    model_b=spellings[models_b[row].casefold()],
                    case_id=case_ids[row],
                    by_judge=by_judge,
                    source=source or table.name,
                    row=row,
                )
            )
    return votes


def _require_both_sides(table: Table, columns: VoteColumns) -> None:
    one_model_only = bool(columns.model_a) != bool(columns.model_b)
    one_output_only = bool(columns.output_a) != bool(columns.output_b)
    if one_model_only or one_output_only:
        raise EvalcoreError("Name the columns of both sides, A and B.")
    if not columns.model_a and not columns.output_a:
        raise EvalcoreError(
            f"Name the columns of model names ({Hint.VOTE_MODELS}) or of outputs "
            f"({Hint.VOTE_OUTPUTS}). {table.name} has {listing(table.columns)}."
        )


def _rater_columns(table: Table, columns: VoteColumns) -> tuple[list[str], list[str]]:
    """The columns of people's votes and of judges' votes."""
    people = [table.find(name) for name in columns.humans]
    judges = [table.find(name) for name in columns.judges]
    if columns.rater and len(people + judges) > 1:
        raise EvalcoreError(
            f"With a column of raters' names, only one column can hold votes ({Hint.VOTE_RATERS})."
        )
    if not people and not judges:
        raise EvalcoreError(
            f"Name the columns of votes ({Hint.VOTE_RATERS}) among {listing(table.columns)}."
        )
    return people, judges


def _raters(
    table: Table, vote_column: str, rater_column: str | None, *, by_judge: bool
) -> list[tuple[str, bool]]:
    """The name of each row's rater, and whether that is a judge. By default it is the column's."""
    if not rater_column:
        return [(vote_column, by_judge)] * len(table.rows)
    rater_column = table.find(rater_column)
    kind_column = header_names.first_match(table.columns, ["kind", "raterkind", "ratertype"])
    kinds = table.values(kind_column) if kind_column else [""] * len(table.rows)
    raters = []
    for cell, kind in zip(table.values(rater_column), kinds, strict=True):
        if by_judge or fold(kind) in ("judge", "model", "llm", "ai"):
            is_judge = True
        elif is_person_column(vote_column) or fold(kind) in ("person", "human"):
            is_judge = False
        else:
            is_judge = names_a_judge(rater_column, cell)
        raters.append((cell.strip() or vote_column, is_judge))
    return raters


def _model_names(table: Table, names_column: str | None, outputs_column: str | None) -> list[str]:
    """The model on one side of each row. Without a column of names, it is the outputs' header."""
    if not names_column:
        return [table.find(outputs_column or "")] * len(table.rows)
    models = [cell.strip() for cell in table.values(names_column)]
    if "" in models:
        raise EvalcoreError(
            f"{table.name}, line {table.line(models.index(''))}: “{names_column}” names no model."
        )
    if max(map(len, models)) > _MAX_MODEL_NAME_CHARS:
        raise EvalcoreError(
            f"“{names_column}” holds long texts, not names of models. Choose it "
            f"as a column of outputs ({Hint.VOTE_OUTPUTS})."
        )
    return models


def _output_keys(table: Table, column: str | None) -> list[str]:
    """Hash each row's output without its thinking. Without a column, the keys are empty."""
    if not column:
        return [""] * len(table.rows)
    return [answer_key(cell) for cell in table.values(column)]


def _input_keys(table: Table, column: str | None) -> list[str]:
    """Hash each row's input, so that rows with the same input count as one case.

    If no column is named, all the likely ones are hashed together. An "input" column that is often
    blank beside an "instruction" would otherwise make one case of many.
    """
    if column:
        input_columns = [column]
    else:
        input_columns = [name for name in table.columns if fold(name) in header_names.CLEAR_INPUT]
    if not input_columns:
        return [""] * len(table.rows)
    cells_by_column = [table.values(name) for name in input_columns]
    return [digest(*cells) for cells in zip(*cells_by_column, strict=True)]


def _case_ids(table: Table) -> list[str]:
    if id_column := header_names.first_match(table.columns, header_names.ID):
        return table.values(id_column)
    return [str(table.line(row)) for row in range(len(table.rows))]


def lost_votes(stored: Sequence[Vote], new: Sequence[Vote]) -> int:
    """Count the stored votes that the new ones do not repeat, in whichever row."""

    def content(vote: Vote) -> tuple[object, ...]:
        return (*subject_of(vote), vote.a_key, vote.model_a, vote.model_b, vote.choice)

    return (Counter(map(content, stored)) - Counter(map(content, new))).total()


def repeated_votes(votes: Sequence[Vote], others: Sequence[Vote]) -> int:
    """Count the `others` that a rater in `votes` also cast on the same two outputs."""
    subjects = {subject_of(vote) for vote in votes if vote.a_key}
    return sum(subject_of(vote) in subjects for vote in others)


def subject_of(vote: Vote) -> tuple[object, ...]:
    """Who voted on which texts. Of the votes that share this, runs count only the latest."""
    return (vote.voter, vote.input_key, *sorted("".join(side) for side in vote.sides))


def with_one_spelling(votes: Sequence[Vote]) -> list[Vote]:
    """Put each person's votes under their name as it was first written."""
    spellings: dict[tuple[bool, str], str] = {}
    return [replace(vote, rater=spellings.setdefault(vote.voter, vote.rater)) for vote in votes]


def grouped_by_subject(votes: Sequence[Vote], turns: Sequence[str] = ()) -> list[Vote]:
    """Give one `row` and the same sides to different raters' votes on the same answers.

    This is for files with a row for each vote. A rater's second vote on them starts another row.
    `turns` has the turn of the conversation in each of the file's rows, if the file says.
    """
    first_votes: dict[tuple[object, ...], Vote] = {}
    earlier: Counter[tuple[object, ...]] = Counter()
    grouped = []
    for vote in votes:
        sides = frozenset([(vote.model_a, vote.a_key), (vote.model_b, vote.b_key)])
        subject = (vote.input_key or vote.case_id, turns[vote.row] if turns else "", sides)
        earlier[subject, vote.voter] += 1
        numbered = replace(vote, row=len(first_votes))
        first = first_votes.setdefault((subject, earlier[subject, vote.voter]), numbered)
        is_turned = (vote.model_a, vote.a_key) != (first.model_a, first.a_key)
        grouped.append(replace(vote.turned() if is_turned else vote, row=first.row))
    return grouped
