"""Settling numbered columns such as "context_1", whose numbers can count passages or models."""

import re
from collections import defaultdict
from itertools import combinations

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.owners import Ownership, owners
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.records.columns import Role
from evalcore.records.text import listing
from evalcore.records.whole_question import passages

_NUMBER = re.compile(r"\d+|[a-h]")
_NAMES_NO_MODEL = vocabulary.CONTEXT | frozenset(
    "doc chunk retrieval source text content top id idx no number".split()
)
_WHOLE_CONTEXT = frozenset("context contexts passages documents docs chunks".split())


def owners_or_shared(
    sheet: Worksheet, columns: list[Column], role: Role
) -> dict[Column, Ownership]:
    """Find the output that each column belongs to, where a number alone does not prove it."""
    outputs = sheet.outputs
    if len(outputs) < 2:
        return {}
    owned = owners(columns, outputs)
    for name, series in _numbered_series(columns).items():
        if any(sheet.chosen.role_of(column.name).of for column in series):
            continue
        if _take_turns(series, outputs):
            for column, output in zip(series, outputs, strict=True):
                owned[column] = Ownership(output.name, name)
        elif any(column in owned for column in series) and _are_shared(sheet, series, owned, role):
            for column in series:
                owned.pop(column, None)
    return owned


def _numbered_series(columns: list[Column]) -> dict[str, list[Column]]:
    """Group the columns whose headers differ only by a number, and name no model."""
    by_name: dict[str, list[Column]] = defaultdict(list)
    for column in columns:
        words = [word for word in column.words if not _NUMBER.fullmatch(word)]
        if words and len(column.words) - len(words) <= 1 and _NAMES_NO_MODEL.issuperset(words):
            by_name[(" " if " " in column.name else "_").join(words)].append(column)
    return by_name


def _take_turns(series: list[Column], outputs: list[Column]) -> bool:
    """Whether one column of the series stands before each output, or one after each."""
    in_order = sorted([*series, *outputs], key=lambda column: column.position)
    return len(series) == len(outputs) and series in (in_order[::2], in_order[1::2])


def _are_shared(
    sheet: Worksheet, series: list[Column], owned: dict[Column, Ownership], role: Role
) -> bool:
    """Whether a series lists the passages of all the models. If that is unclear, it is asked."""
    if len(series) > 1 and not all(column in owned for column in series):
        return True
    starts_a_list = series[0].says({"0", "1", "a"})
    if len(series) > 1 and starts_a_list and len(series) != len(sheet.outputs):
        return True
    if _are_whole_contexts(series):
        return False
    if not all(column.name in sheet.chosen.roles for column in series):
        _ask_whose(sheet, series, owned, role)
    return True


def _are_whole_contexts(series: list[Column]) -> bool:
    """Whether the columns cannot be the single passages of one list."""
    # Passages are numbered, and it is the two sides of a comparison that have letters.
    if all(column.says(_WHOLE_CONTEXT) and column.says(set("abcdefgh")) for column in series):
        return True
    if all(any(len(passages(cell)) > 1 for cell in column.filled) for column in series):
        return True
    # Two retrievers often find the same passage, and one list does not hold it twice.
    return any(one.share_equal(other) > 0.1 for one, other in combinations(series, 2))


def _ask_whose(
    sheet: Worksheet, series: list[Column], owned: dict[Column, Ownership], role: Role
) -> None:
    outputs = {column: sheet[owned[column].of] for column in series}
    example = f"“{series[0].name}” is that of “{outputs[series[0]].name}”"
    sheet.ask(
        f"Was every model given {listing(column.name for column in series)}, or did each have its "
        "own?",
        [
            sheet.reading("Every model was given the same", *each_as(role, series)),
            sheet.reading(f"Each had its own: {example}", *each_as(role, series), of=outputs),
        ],
    )
