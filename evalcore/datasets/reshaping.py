"""The steps between a file's cells and the guessing of roles, whatever format the file has."""

from evalcore.datasets.metric_rows import spread_metrics
from evalcore.datasets.nesting.model_lists import with_a_row_for_each_model
from evalcore.datasets.nesting.object_columns import spread_objects
from evalcore.datasets.split_calls import with_whole_calls
from evalcore.datasets.table import Table


def reshaped(table: Table) -> Table:
    """Give a column of its own to each thing that can have a role."""
    table = with_whole_calls(with_a_row_for_each_model(table))
    return spread_metrics(spread_objects(table))
