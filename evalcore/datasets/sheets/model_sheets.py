"""Reading a workbook that has a sheet for each model as one table with a row for each answer."""

from collections.abc import Mapping
from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.column_roles import guess_roles
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.samples import answers_in_a_row
from evalcore.datasets.sheets.totals import without_totals
from evalcore.datasets.table import Table, check_size
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import fold

MODEL_SHEETS = "All sheets: one for each model"
"""What is chosen in place of a sheet. No sheet has this name, because Excel allows no colon."""


def sheets_of_models(tables: Mapping[str, Table], title: str) -> dict[str, Table]:
    """Among sheets with the same headers, find those that are models like the sheet `title`.

    They ask mostly the same questions, and differ in their answers or, without any, their scores.
    Nothing is found unless there are two.
    """
    first = tables[title]
    try:
        columns = guess_roles(first, Columns()).columns
    except EvalcoreError:
        return {}
    key = columns.input or columns.id
    answers = list(columns.outputs or columns.having("score", "grade", "retrieved ids"))
    is_plain_answer = fold(columns.expected or "") in header_names.PLAIN_ANSWER
    if not answers and is_plain_answer and any(map(vocabulary.names_a_model, tables)):
        answers = [columns.expected or ""]
    if not key or not answers or columns.model or len(answers_in_a_row(columns)) > 1:
        return {}

    def by_question(table: Table) -> dict[str, list[str]]:
        rows = zip(table.values(key), *map(table.values, answers), strict=True)
        return {" ".join(question.casefold().split()): cells for question, *cells in rows}

    own = by_question(first)
    found, differs = {}, False
    for name, table in tables.items():
        other = by_question(table)
        shared = own.keys() & other.keys()
        is_a_persons = not vocabulary.PERSON.isdisjoint(vocabulary.split_words(name))
        if 2 * len(shared) > min(len(own), len(other)) and (columns.outputs or not is_a_persons):
            found[name] = without_totals(table, columns)
            differs = differs or any(own[question] != other[question] for question in shared)
    return found if differs and len(found) > 1 else {}


def as_long_table(tables: Mapping[str, Table]) -> Table:
    """Put the rows of sheets with the same headers in one table, each with its sheet's name."""
    first = next(iter(tables.values()))
    model_column = "model"
    while fold(model_column) in map(fold, first.columns):
        model_column += " (sheet)"
    rows: list[list[str]] = []
    lines = []
    for title, table in tables.items():
        indexes = [table.columns.index(table.find(name)) for name in first.columns]
        for number, row in enumerate(table.rows):
            check_size(first.name, line=table.line(number), cells=row, rows_so_far=len(rows))
            rows.append([*(row[index] for index in indexes), title])
            lines.append(table.line(number))
    return replace(
        first,
        columns=[*first.columns, model_column],
        rows=rows,
        lines=lines,
        notes=list(dict.fromkeys(note for table in tables.values() for note in table.notes)),
        warnings=[
            f"Sheet “{title}”: {text}" for title, table in tables.items() for text in table.warnings
        ],
        known=Columns(model=model_column),
    )
