"""Reading votes that were made elsewhere from a table, and writing our own as CSV."""

from collections import Counter
from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.choices import read_choice
from evalcore.datasets.dataset_votes import answer_key
from evalcore.datasets.table import Table
from evalcore.datasets.writing.safe_csv import csv_bytes
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import digest, fold, listing
from evalcore.records.votes import Vote, VoteColumns

_USUAL_VOTE_COLUMNS = ("human", "vote", "winner", "preference", "label", "choice")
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
    for rater in dict.fromkeys(people + judges):
        for row, cell in enumerate(table.values(rater)):
            if not cell.strip():
                continue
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
                    by_judge=rater in judges,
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
    """The columns of people's votes and of judges' votes. If none is named, people's are guessed."""
    people = [table.find(name) for name in columns.humans]
    judges = [table.find(name) for name in columns.judges]
    if not people and not judges:
        people = [name for name in table.columns if fold(name) in _USUAL_VOTE_COLUMNS]
    if not people and not judges:
        raise EvalcoreError(
            f"Name the columns of votes ({Hint.VOTE_RATERS}) among {listing(table.columns)}."
        )
    return people, judges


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
        return (*_subject(vote), vote.a_key, vote.model_a, vote.model_b, vote.choice)

    return (Counter(map(content, stored)) - Counter(map(content, new))).total()


def repeated_votes(votes: Sequence[Vote], others: Sequence[Vote]) -> int:
    """Count the `others` that a rater in `votes` also cast on the same two outputs."""
    subjects = {_subject(vote) for vote in votes if vote.a_key}
    return sum(_subject(vote) in subjects for vote in others)


def _subject(vote: Vote) -> tuple[object, ...]:
    """Who voted on which texts. Of the votes that share this, runs count only the latest."""
    return (vote.rater, vote.by_judge, vote.input_key, *sorted([vote.a_key, vote.b_key]))


def votes_csv(votes: Sequence[Vote]) -> bytes:
    """Write a CSV with a row for each vote."""
    header = ["id", "model_a", "model_b", "vote", "rater", "kind", "note"]
    rows = []
    for vote in votes:
        label = vote.choice.upper() if vote.choice in ("a", "b") else vote.choice
        kind = "judge" if vote.by_judge else "person"
        rows.append([vote.case_id, vote.model_a, vote.model_b, label, vote.rater, kind, vote.note])
    return csv_bytes(header, rows)
