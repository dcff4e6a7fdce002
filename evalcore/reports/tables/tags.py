"""Tags, counted by model."""

from collections.abc import Mapping, Sequence

from evalcore.records.tags import TagCount
from evalcore.reports.figures import number
from evalcore.reports.tables.table import TextTable

HAND_PICKED = (
    "People chose these cases by hand, so the counts prove nothing about the models. They show "
    "what was noticed in the cases that were read, and are never tested."
)


def tags_table(counts: Sequence[TagCount], names: Mapping[str, str]) -> TextTable:
    """Count each tag's cases. `names` has the name of each run by its id."""
    header = ["Tag", "Anywhere", "Whole case", *(f"Answer of {name}" for name in names.values())]
    rows = []
    for tag in counts:
        figures = [tag.cases, tag.whole_cases, *(tag.answers[run_id] for run_id in names)]
        rows.append([tag.name, *map(number, figures)])
    return TextTable("Cases with each tag, by model", header, rows)
