"""Finding where two runs differ."""

from collections.abc import Callable, Iterator

import numpy as np

from evalcore.analysis.comparison_records import Slice
from evalcore.analysis.pairing import Mask, Pairing
from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints, holm, p_value_of_difference

LENGTH = "input length"
MIN_CASES = 10
BLANK = "(blank)"


def groups_of(pairing: Pairing, column: str) -> dict[str, Mask]:
    """The cases with each value of a metadata column, or in each third by length of input."""
    if column == LENGTH and column not in pairing.a.dataset.groups:
        chars = pairing.input_chars
        low, high = (int(edge) for edge in np.quantile(chars, [1 / 3, 2 / 3], method="lower"))
        middle = f"{low + 1:,} to {high:,}" if high > low + 1 else f"{high:,}"
        return {
            f"up to {low:,} characters": chars <= low,
            f"{middle} characters": (chars > low) & (chars <= high),
            f"over {high:,} characters": chars > high,
        }
    numbers, names = group_numbers(pairing, column)
    return {name or BLANK: numbers == number for number, name in enumerate(names)}


def group_numbers(pairing: Pairing, column: str) -> tuple[Ints, list[str]]:
    """Each case's group by a metadata column, and the groups' names."""
    found, names = pairing.store.queries.groups(pairing.a, column)
    return found["group"][pairing.in_a], names


def candidates(pairing: Pairing, used: Mask, skip: str | None) -> Iterator[tuple[str, str, Mask]]:
    """The slices to try: by each metadata column but `skip`, and by the length of the input."""
    for column in dict.fromkeys((*pairing.a.dataset.groups, LENGTH)):
        for value, cases in groups_of(pairing, column).items() if column != skip else ():
            if MIN_CASES <= (cases & used).sum() < used.sum():
                yield column, value, cases & used


def scan(
    a: Floats,
    b: Floats,
    used: Mask,
    slices: list[tuple[str, str, Mask]],
    estimate_of: Callable[[Mask], Estimate],
) -> tuple[Slice, ...]:
    """Test each slice against no difference, and against the other cases that are `used`.

    Both tests have Holm's correction for the number of slices tried.
    """
    estimates = [estimate_of(cases) for _, _, cases in slices]
    against_zero = holm([1.0 if e.p_value is None else e.p_value for e in estimates])
    against_rest = holm(
        [
            p_value_of_difference(estimate, estimate_of(used & ~cases))
            for (_, _, cases), estimate in zip(slices, estimates, strict=True)
        ]
    )
    return tuple(
        Slice(
            column=column,
            value=value,
            paired_cases=int(cases.sum()),
            a=float(a[cases].mean()),
            b=float(b[cases].mean()),
            difference=estimate.value,
            ci=estimate.ci,
            p_adjusted=p_zero,
            flagged=p_zero < ALPHA,
            differs_from_rest=p_rest < ALPHA,
        )
        for (column, value, cases), estimate, p_zero, p_rest in zip(
            slices, estimates, against_zero, against_rest, strict=True
        )
    )
