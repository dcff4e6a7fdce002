"""Votes in a file: those made elsewhere, and our own on their way out."""

from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.export import csv_bytes
from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import digest, fold, listing
from evalcore.records.thinking import split_thinking
from evalcore.records.votes import Choice, Vote, VoteColumns

_LABELS: dict[str, Choice] = {
    **dict.fromkeys(("a", "1", "1.0"), "a"),
    **dict.fromkeys(("b", "2", "2.0"), "b"),
    **dict.fromkeys(("tie", "0", "0.0"), "tie"),
    "both bad": "both bad",
}


def read_votes(table: Table, columns: VoteColumns) -> list[Vote]:
    """A vote for each rater's cell that is not empty."""
    if bool(columns.model_a) != bool(columns.model_b) or bool(columns.output_a) != bool(
        columns.output_b
    ):
        raise EvalcoreError("Name the columns of both sides, A and B.")
    if not columns.model_a and not columns.output_a:
        raise EvalcoreError(
            f"Name the columns of model names ({Hint.VOTE_MODELS}) or of outputs "
            f"({Hint.VOTE_OUTPUTS}). {table.name} has {listing(table.columns)}."
        )
    people, judges = (
        [table.find(name) for name in given] for given in (columns.humans, columns.judges)
    )
    if not people and not judges:
        usual = ("human", "vote", "winner", "preference", "label", "choice")
        people = [name for name in table.columns if fold(name) in usual]
    if not people and not judges:
        raise EvalcoreError(
            f"Name the columns of votes ({Hint.VOTE_RATERS}) among {listing(table.columns)}."
        )
    models = [
        _models(table, *side)
        for side in ((columns.model_a, columns.output_a), (columns.model_b, columns.output_b))
    ]
    spellings: dict[str, str] = {}
    models = [[spellings.setdefault(name.casefold(), name) for name in side] for side in models]
    keys = [_keys(table, name, of_output=True) for name in (columns.output_a, columns.output_b)]
    inputs = _input_keys(table, columns.input)
    id_column = header_names.first_match(table.columns, header_names.ID)
    ids = (
        table.values(id_column)
        if id_column
        else [str(table.line(row)) for row in range(len(table.rows))]
    )
    return [
        Vote(
            *(rater, _LABELS.get(label.strip().lower(), "unreadable")),
            *(inputs[row], keys[0][row], keys[1][row], models[0][row], models[1][row], ids[row]),
            by_judge=rater in judges,
            source=table.name,
            row=row,
        )
        for rater in dict.fromkeys((*people, *judges))
        for row, label in enumerate(table.values(rater))
        if label.strip()
    ]


def _models(table: Table, names_column: str | None, outputs_column: str | None) -> list[str]:
    if not names_column:
        return [table.find(outputs_column or "")] * len(table.rows)
    models = [cell.strip() for cell in table.values(names_column)]
    if "" in models:
        raise EvalcoreError(
            f"{table.name}, line {table.line(models.index(''))}: “{names_column}” names no model."
        )
    if max(map(len, models)) > 200:
        raise EvalcoreError(
            f"“{names_column}” holds long texts, not names of models. Choose it "
            f"as a column of outputs ({Hint.VOTE_OUTPUTS})."
        )
    return models


def _keys(table: Table, column: str | None, *, of_output: bool) -> list[str]:
    if not column:
        return [""] * len(table.rows)
    return [digest(split_thinking(cell)[0] if of_output else cell) for cell in table.values(column)]


def _input_keys(table: Table, column: str | None) -> list[str]:
    """Rows with one input are one case. A blank "input" beside an "instruction" is not one input."""
    found = [column] if column else [c for c in table.columns if fold(c) in header_names.INPUT[:5]]
    if len(found) < 2:
        return _keys(table, next(iter(found), None), of_output=False)
    return [digest(*cells) for cells in zip(*map(table.values, found), strict=True)]


def votes_csv(votes: Sequence[Vote]) -> bytes:
    """A row for each vote."""
    header = ["id", "model_a", "model_b", "vote", "rater", "kind", "note"]
    rows = [
        [
            v.case_id,
            v.model_a,
            v.model_b,
            v.choice.upper() if len(v.choice) == 1 else v.choice,
            v.rater,
            "judge" if v.by_judge else "person",
            v.note,
        ]
        for v in votes
    ]
    return csv_bytes(header, rows)
