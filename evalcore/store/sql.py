"""Small helpers for the queries of the store."""

from collections.abc import Iterator, Sequence
from typing import Any

import duckdb
from arro3.core import Array, DataType, Table

Connection = duckdb.DuckDBPyConnection
Row = tuple[Any, ...]

ROW_GROUP_ROWS = 4096
"""Detaching rewrites the last row group of each changed table, and attaching lists every row group.

So row groups should be neither large nor very many.
"""

# Rows go in and out as Arrow, which is several times quicker than one by one. It is arro3's Arrow,
# because pyarrow loads pandas for this, which would add a third of a second to every command.
_ARROW_TYPES = {
    "boolean": DataType.bool(),
    "integer": DataType.int64(),
    "bigint": DataType.int64(),
    "double": DataType.float64(),
    "varchar": DataType.large_string(),
}


def one(db: Connection, sql: str, parameters: object = None) -> Any:
    """The single value that a query gives; None if it gives no row."""
    row = db.execute(sql, parameters).fetchone()
    return None if row is None else row[0]


def fetch(db: Connection, sql: str, parameters: object = None) -> Iterator[Row]:
    """The rows of a query that may give thousands, of plain texts, numbers and booleans.

    The query runs at once. The rows are made when they are asked for, which needs no lock.
    """
    return _rows_of(Table.from_arrow(db.sql(sql, params=parameters)))


def _rows_of(table: Table) -> Iterator[Row]:
    yield from zip(*(column.to_pylist() for column in table.columns), strict=True)


def insert(db: Connection, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
    """Append rows. Each value must have the type of its column."""
    if not rows:
        return
    empty = db.sql(f"SELECT {columns} FROM {table}")
    arrays = [
        Array(values, _ARROW_TYPES[column_type.id])
        for values, column_type in zip(zip(*rows, strict=True), empty.types, strict=True)
    ]
    new_rows = Table.from_arrays(arrays, names=empty.columns)
    # DuckDB compresses each chunk on a thread of its own, and keeps the order of the rows.
    db.register("new_rows", new_rows.rechunk(max_chunksize=ROW_GROUP_ROWS))
    db.execute(f"INSERT INTO {table} ({columns}) SELECT * FROM new_rows").fetchall()
    db.unregister("new_rows")


def among(positions: Sequence[int], column: str = "position") -> str:
    """A condition for these positions, with a range that lets DuckDB skip the rest."""
    if not positions:
        return "false"
    low, high = int(min(positions)), int(max(positions))
    between = f"{column} BETWEEN {low} AND {high}"
    if len(set(positions)) == high - low + 1:
        return between
    return f"{between} AND {column} IN ({', '.join(str(int(p)) for p in positions)})"


def skip_ids(db: Connection, table: str, sequence: str, last: int) -> None:
    """Advance a sequence past `last`, so that an old link never comes to name another record."""
    if last > (one(db, f"SELECT max(id) FROM {table}") or 0):
        missing = max(0, last - one(db, f"SELECT nextval('{sequence}')"))
        one(db, f"SELECT max(nextval('{sequence}')) FROM range(?)", [missing])
