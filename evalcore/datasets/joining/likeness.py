"""Whether a file with a column such as "answer" is built like a file of a model's answers."""

from collections.abc import Collection

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.table import Table
from evalcore.records.columns import ANSWER_ROLES, Columns
from evalcore.records.hints import Hint
from evalcore.records.text import fold, listing

_SAMPLE_ROWS = 200


def _sampled(table: Table, name: str) -> Column:
    return Column(name, table.columns.index(name), table.values(name, _SAMPLE_ROWS))


def unread_scores(
    table: Table, columns: Columns, words: Collection[str] = vocabulary.SCORE
) -> list[str]:
    """The columns without a role that hold varied scores, under a header with one of `words`."""
    unread = [
        _sampled(table, name)
        for name in table.columns
        if name not in columns.named_columns and not name.startswith("__")
    ]
    return [
        column.name
        for column in unread
        if column.says(words)
        and not column.says(vocabulary.NOT_SCORE)
        and len(column.values) > 1
        and column.holds_scores
    ]


def unread_scores_warning(table: Table, columns: Columns) -> list[str]:
    """Warn about the scores beside answers that are read as the expected ones, if there are any."""
    if not columns.expected or columns.outputs:
        return []
    names = unread_scores(table, columns, {"score", "scores", "rating", "ratings"})
    if not names:
        return []
    return [
        f"No answer is scored by {listing(names)} in {table.name}, because its "
        f"“{columns.expected}” is read as the expected answers ({Hint.EXPECTED})."
    ]


def describes_answers_alike(table: Table, columns: Columns, other: Columns) -> bool:
    """Whether a file has a score, a latency or the like where a model's file has one."""
    if other.having("score", "grade") and unread_scores(table, columns):
        return True
    return not set(map(fold, table.columns)).isdisjoint(map(fold, other.having(*ANSWER_ROLES)))


def are_sentences(table: Table, column: str) -> bool:
    """Whether a column holds varied sentences."""
    return _sampled(table, column).is_prose


def have_same_other_headers(table: Table, column: str, other: Table, other_column: str) -> bool:
    """Whether two tables have the same headers, apart from one column in each."""
    mine = {fold(name) for name in table.columns if name != column}
    theirs = {fold(name) for name in other.columns if name != other_column}
    return mine == theirs
