"""The steps between a file's cells and the guessing of roles, whatever format the file has."""

from evalcore.datasets.metric_rows import spread_metrics
from evalcore.datasets.nesting.model_lists import with_a_row_for_each_model
from evalcore.datasets.nesting.object_columns import spread_objects
from evalcore.datasets.table import Table


def reshaped(table: Table) -> Table:
    """Give a column of its own to each thing that can have a role."""
    return spread_metrics(spread_objects(with_a_row_for_each_model(table)))
