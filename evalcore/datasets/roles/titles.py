"""The scale that a title above the header states, such as "Marks out of 10"."""

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.datasets.scores import names
from evalcore.records.columns import EVERY_SCORE
from evalcore.records.scales import ScaleChoice

_ABOUT_SCORES = vocabulary.SCORE | {"scale", "scored", "marked", "best", "worst", "better"}


def apply_title(sheet: Worksheet) -> None:
    """Give the title's scale to each score in numbers whose own header states none."""
    title = sheet.table.title
    if _ABOUT_SCORES.isdisjoint(vocabulary.split_words(title)):
        return
    low, high = names.stated_range(title) or (None, names.stated_maximum(title))
    stated = ScaleChoice(low=low, high=high, lower_is_better=names.stated_direction(title))
    if stated == ScaleChoice():
        return
    chosen = sheet.chosen.scales
    scales = dict(chosen)
    for header in sheet.columns.having("score", "grade"):
        column, name = sheet[header], sheet.columns.name_of(header)
        if column.is_numeric and not column.is_flag and not column.note:
            users = chosen.get(name) or chosen.get(EVERY_SCORE) or ScaleChoice()
            scales[name] = stated.updated(users)
    sheet.columns = sheet.columns.replace(scales=scales)
