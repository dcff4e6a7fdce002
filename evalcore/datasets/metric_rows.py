"""Giving each metric a column, in a table that has a row for each answer and metric."""

from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.table import Table
from evalcore.records.text import fold

_METRIC_NAMES = "metric metricname criterion criteria dimension aspect scorer scorename".split()
_VALUE_NAMES = "score value metricvalue scorevalue rating grade result".split()
_MOST_METRICS = 50


def spread_metrics(table: Table) -> Table:
    """Merge the rows of each answer. Left apart, different metrics would be averaged as repeats."""
    metric_column = header_names.first_match(table.columns, _METRIC_NAMES)
    value_column = header_names.first_match(table.columns, _VALUE_NAMES)
    if metric_column is None or value_column is None or table.tool:
        return table
    metrics = [cell.strip() for cell in table.values(metric_column)]
    names = list(dict.fromkeys(metrics))
    answers = _rows_of_each_answer(table, metrics)
    if "" in names or len(names) > _MOST_METRICS or len(table.rows) < 1.5 * len(answers):
        return table

    shared: list[int] = []
    of_metric: list[int] = []
    for index, column in enumerate(table.columns):
        if column == metric_column:
            continue
        differs = any(len({table.rows[row][index] for row in rows}) > 1 for rows in answers)
        if differs or column == value_column:
            of_metric.append(index)
        else:
            shared.append(index)
    rows = []
    for of_answer in answers:
        by_metric = {metrics[row]: table.rows[row] for row in of_answer}
        cells = [table.rows[of_answer[0]][index] for index in shared]
        for name in names:
            cells += [by_metric[name][index] if name in by_metric else "" for index in of_metric]
        rows.append(cells)
    columns = [table.columns[index] for index in shared]
    for name in names:
        for index in of_metric:
            ending = "score" if table.columns[index] == value_column else table.columns[index]
            columns.append(f"{name} {ending}")
    return replace(
        table,
        columns=columns,
        rows=rows,
        spread_columns={},
        lines=[table.line(of_answer[0]) for of_answer in answers],
        notes=[*table.notes, f"Each value of “{metric_column}” is a score of its own."],
    )


def _rows_of_each_answer(table: Table, metrics: list[str]) -> list[list[int]]:
    """Group the rows by case, model and output. A metric that comes again starts another answer."""
    usual_names = {
        *header_names.ID,
        *header_names.RARER_ID,
        *header_names.INPUT,
        *header_names.MODEL,
    }
    key_columns = [
        table.values(name)
        for name in table.columns
        if fold(name) in usual_names or header_names.is_output(name)
    ]
    # An id that is different in every row is that of the row.
    key_columns = [cells for cells in key_columns if len(set(cells)) < len(cells)]
    if not key_columns:
        return [[row] for row in range(len(metrics))]
    times_seen: dict[tuple[object, ...], int] = {}
    answers: dict[tuple[object, ...], list[int]] = {}
    for row, key in enumerate(zip(*key_columns, strict=True)):
        times = times_seen[key, metrics[row]] = times_seen.get((key, metrics[row]), 0) + 1
        answers.setdefault((key, times), []).append(row)
    return list(answers.values())
