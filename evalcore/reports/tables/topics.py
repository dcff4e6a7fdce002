"""The table of the topics that were found in two runs' inputs."""

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.records.text import UNKNOWN
from evalcore.reports.figures import number
from evalcore.reports.tables.comparisons import slices_table
from evalcore.reports.tables.table import TextTable

_TITLE = "Topics of the inputs"


def topics_table(explanation: Explanation, comparison: Comparison | None) -> TextTable:
    """Tabulate the topics in their order, with the figures of a slice if there is a comparison."""
    topics = explanation.topics
    slices = tuple(topic.as_slice() for topic in topics if topic.difference is not None)
    if comparison is None or not slices:
        rows = [[topic.name, number(topic.cases)] for topic in topics]
        return TextTable(_TITLE, ["Topic", "Cases"], rows)
    tested = slices_table(comparison.replace(slices=slices))
    tested_rows = iter(tested.rows)
    rows = []
    for topic in topics:
        if topic.difference is None:
            figures = [UNKNOWN] * (len(tested.header) - 3)
            rows.append([topic.name, number(topic.paired_cases), *figures, "not tested"])
        else:
            rows.append([topic.name, *next(tested_rows)[1:]])
    return TextTable(_TITLE, ["Topic", *tested.header[1:]], rows)
