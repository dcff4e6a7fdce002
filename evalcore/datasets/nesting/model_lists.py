"""Records that list the answers of several models, as in [{"model": …, "response": …}, …]."""

from itertools import islice

from evalcore.datasets import header_names
from evalcore.datasets.nesting.paths import decode_cell
from evalcore.datasets.nesting.provider_replies import ANSWER_KEYS
from evalcore.datasets.recorded_calls import names_calls
from evalcore.datasets.structured import NumberedRecords, from_records
from evalcore.datasets.table import Table, check_size
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.text import fold

_SAMPLE_ROWS = 200


def with_a_row_for_each_model(table: Table) -> Table:
    """Give each item of such a list a row, with a column for each of its keys."""
    if table.known != Columns():
        return table
    for index, column in enumerate(table.columns):
        if keys := _model_and_answer_keys(table, index):
            _split_rows(table, index)
            model, answer = (f"{column}.{key}" for key in keys)
            table.known = Columns(model=model).with_role(answer, ColumnRole(role="output"))
            table.notes.append(f"Each item of “{column}” is the answer of one model.")
            break
    return table


def _model_and_answer_keys(table: Table, index: int) -> tuple[str, str] | None:
    """The keys of the model and of its answer, if the column's lists name several models."""
    items = []
    for row in islice(table.rows, _SAMPLE_ROWS):
        value = decode_cell(row[index]) if row[index].strip() else []
        if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
            return None
        items += value
    if not items or any(item.get("role") == "user" for item in items):
        return None
    keys = list(map(str, items[0]))
    model = header_names.first_match(keys, [*header_names.CLEAR_MODEL, "generator", "system"])
    answers = [key for key in keys if fold(key) in ANSWER_KEYS]
    answers = answers or list(filter(names_calls, keys))
    if not model or len(answers) != 1 or len({str(item.get(model)) for item in items}) < 2:
        return None
    return model, answers[0]


def _split_rows(table: Table, index: int) -> None:
    column = table.columns[index]
    owners: list[int] = []

    def items() -> NumberedRecords:
        for number, row in enumerate(table.rows):
            for item in filter(None, decode_cell(row[index]) or []):
                owners.append(number)
                # The number keeps an item whose values are all empty from being left out.
                yield table.line(number), {"": number} | _prefixed(column, item)

    parts = from_records(table.name, items())
    names = parts.columns[1:]
    table.columns[index : index + 1] = names
    check_size(table.name, line=1, cells=table.columns, rows_so_far=len(owners) - 1)
    table.rows = [
        [*table.rows[owner][:index], *cells[1:], *table.rows[owner][index + 1 :]]
        for owner, cells in zip(owners, parts.rows, strict=True)
    ]
    table.lines = parts.lines
    table.list_columns |= parts.list_columns
    table.object_columns |= parts.object_columns


def _prefixed(column: str, item: object) -> dict[str, object]:
    values = item if isinstance(item, dict) else {}
    return {f"{column}.{key}": value for key, value in values.items()}
