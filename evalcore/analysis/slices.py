"""Finding the groups of cases in which two runs differ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalcore.analysis.comparison_records import Slice
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.units import units_of
from evalcore.stats.intervals import ALPHA, Ints, Mask, holm, p_value_of_difference

INPUT_LENGTH = "input length"
"""The name of the column that groups cases by the length of their input."""
MIN_CASES = 10
BLANK = "(blank)"


class CaseGroup(NamedTuple):
    """The cases that have one value in one column."""

    column: str
    value: str
    cases: Mask


def groups_of(pairing: Pairing, column: str) -> dict[str, Mask]:
    """Return the cases with each value of a metadata column, or in each third by input length."""
    if column == INPUT_LENGTH and column not in pairing.a.dataset.groups:
        return _thirds_by_length(pairing.input_chars)
    numbers, names = group_numbers(pairing, column)
    return {name or BLANK: numbers == number for number, name in enumerate(names)}


def _thirds_by_length(chars: Ints) -> dict[str, Mask]:
    low, high = np.quantile(chars, [1 / 3, 2 / 3], method="lower").astype(int).tolist()
    middle = f"{low + 1:,} to {high:,}" if high > low + 1 else f"{high:,}"
    return {
        f"up to {low:,} characters": chars <= low,
        f"{middle} characters": (chars > low) & (chars <= high),
        f"over {high:,} characters": chars > high,
    }


def group_numbers(pairing: Pairing, column: str) -> tuple[Ints, list[str]]:
    """Return each case's group number in a metadata column, and the name of each group."""
    columns, names = pairing.store.queries.groups(pairing.a, column)
    return columns["group"][pairing.positions_a], names


def case_groups(pairing: Pairing, skip_column: str | None = None) -> list[CaseGroup]:
    """Return the groups by each metadata column, and by the length of the input."""
    groups = []
    for column in dict.fromkeys([*pairing.a.dataset.groups, INPUT_LENGTH]):
        if column == skip_column:
            continue
        for value, cases in groups_of(pairing, column).items():
            groups.append(CaseGroup(column, value, cases))
    return groups


def find_slices(
    values: PairedValues, groups: Sequence[CaseGroup], families: int = 1
) -> tuple[Slice, ...]:
    """Test each group's gap against zero, and against the gap of the other cases.

    A group is tested if it has enough of the used cases, but not all of them. Both tests have Holm's
    correction for the number of groups tested. Where these tests are one of several `families`
    that share the chance of a false finding, the p-values are multiplied by that number too.
    """
    tested = []
    for group in groups:
        cases = group.cases & values.used
        if MIN_CASES <= cases.sum() < values.used_cases:
            tested.append(group._replace(cases=cases))

    estimates = []
    p_values_against_rest = []
    for group in tested:
        estimate = values.estimate(group.cases)
        rest = values.estimate(values.used & ~group.cases)
        estimates.append(estimate)
        p_values_against_rest.append(p_value_of_difference(estimate, rest))
    against_zero = _corrected([estimate.p_value for estimate in estimates], families)
    against_rest = _corrected(p_values_against_rest, families)

    return tuple(
        Slice(
            column=group.column,
            value=group.value,
            paired_cases=int(group.cases.sum()),
            a=float(values.a.values[group.cases].mean()),
            b=float(values.b.values[group.cases].mean()),
            difference=estimates[index].value,
            ci=estimates[index].ci,
            units=units_of(values, group.cases, estimates[index]),
            p_adjusted=against_zero[index],
            flagged=against_zero[index] < ALPHA,
            differs_from_rest=against_rest[index] < ALPHA,
        )
        for index, group in enumerate(tested)
    )


def _corrected(p_values: Sequence[float | None], families: int) -> list[float]:
    return [min(1.0, families * p_value) for p_value in holm(p_values)]
