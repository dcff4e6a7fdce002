"""Finding the range of a score.

A range comes from the user, the header or the cells' own notation, or else it is one of the usual
ranges. It never comes from the lowest and the highest value in the data.
"""

import math

from evalcore.datasets.scores import names as score_names
from evalcore.datasets.scores.columns import ScoreCells, scale_doubt, scale_reading
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Flag, Hint
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import quoted

Range = tuple[float, float]

_USUAL_RANGES: tuple[Range, ...] = ((0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100), (-1, 1))
_RARER_RANGES = ((0, 2), (0, 3), (0, 4), (1, 3), (1, 7))
_FEWEST_FOR_RARER_RANGE = 50
_ROUNDING = 1e-6
"""How far past its end a value may be, as a share of the range. A cosine can be 1.0000001."""
_FEWEST_TO_SEE_A_STRAY = 6
_LOW_FOR_A_PERCENTAGE = 25


def range_of(cells: ScoreCells, choice: ScaleChoice) -> Range:
    """The lowest and the highest possible value of a score that is written in numbers."""
    if choice.low is not None and choice.high is not None:
        return choice.low, choice.high
    if choice.high is not None:
        return _up_to(choice.high, cells)
    low, high = _range_in_file(cells) or _usual_range(cells)
    return (low if choice.low is None else choice.low), high


def _range_in_file(cells: ScoreCells) -> Range | None:
    """The range that the headers state, or that follows from cells such as "4/5" and "85%"."""
    stated = set()
    for header in cells.headers:
        if limits := score_names.stated_range(header):
            stated.add(limits)
        elif maximum := score_names.stated_maximum(header):
            stated.add(_up_to(maximum, cells))
    if len(stated) > 1:
        ranges = " and ".join(f"{low:g} to {high:g}" for low, high in sorted(stated))
        raise EvalcoreError(
            f"The columns of {quoted(cells.name)} have different scales, {ranges}, so their "
            "numbers cannot be compared. Put them on one scale in the file."
        )
    if stated:
        return stated.pop()
    numbers = cells.numbers().values()
    maximums = {number.out_of for number in numbers if number.out_of}
    plain = [number.value for number in numbers if not number.out_of]
    only_fractions = bool(plain) and max(plain) <= 1 and any(0 < value < 1 for value in plain)
    if len(maximums) > 1 or (is_in_percent(cells) and only_fractions):
        return 0, 1
    if maximums:
        return _up_to(maximums.pop(), cells)
    if is_in_percent(cells):
        return 0, 100
    suggested = score_names.suggested_range(cells.name)
    if suggested and suggested[0] <= min(plain) and max(plain) <= suggested[1]:
        return suggested
    is_rank = score_names.is_rank(cells.name)
    if is_rank and min(plain) >= 1 and 1 < max(plain) <= len(cells.by_model):
        return 1, len(cells.by_model)
    return None


def _up_to(high: float, cells: ScoreCells) -> Range:
    """A range of which only the end is stated. A rating starts at 1, unless a cell is below it."""
    has_no_zero = all(number.value >= 1 for number in cells.numbers().values())
    return (1 if has_no_zero and 1 < high <= 10 else 0), high


def _usual_range(cells: ScoreCells) -> Range:
    """The narrowest usual range that holds every value, unless there is reason to doubt it."""
    values = {cell: number.value for cell, number in cells.numbers().items()}
    fitting = _narrowest(values)
    if fitting and score_names.is_open_ended(cells.name):
        return 0 if fitting[0] > 0 else fitting[0], fitting[1]
    lowest, highest = min(values.values()), max(values.values())
    spread = f"The values of {quoted(cells.name)} go from {lowest:g} to {highest:g}"
    if steps := _rarer_steps(cells, values):
        return steps
    if stray := _stray_value(cells, values, fitting):
        cell, (low, high) = stray
        finding = f"{cells.where(cell)}, while nearly all others are from {low:g} to {high:g}."
        if fitting is None:
            raise EvalcoreError(f"{finding} Correct the cell, or choose a scale ({Hint.SCALE}).")
        raise _range_doubt(cells, f"{finding} If that is a slip, correct the file.", [fitting])
    if fitting is None:
        finding = f"{spread}, which fits no usual scale."
        raise _range_doubt(cells, finding, _round_ranges(lowest, highest))
    if difference := _models_differ(cells, values, fitting):
        raise _range_doubt(cells, difference, [fitting])
    if fitting == (0, 100) and highest <= _LOW_FOR_A_PERCENTAGE:
        raise _range_doubt(cells, f"{spread}.", [(0, 20 if highest <= 20 else 25), fitting])
    return fitting


def _rarer_steps(cells: ScoreCells, values: dict[str, float]) -> Range | None:
    """A less usual range such as 0 to 4, if many cells use each of its steps and nothing else."""
    totals = cells.totals()
    total = sum(totals[cell] for cell in values)
    if total < _FEWEST_FOR_RARER_RANGE:
        return None
    for low, high in _RARER_RANGES:
        at_top = sum(totals[cell] for cell, value in values.items() if value == high)
        if set(values.values()) == set(range(low, high + 1)) and at_top >= total / 10:
            return low, high
    return None


def _narrowest(values: dict[str, float]) -> Range | None:
    return next((limits for limits in _USUAL_RANGES if not cells_outside(values, limits)), None)


def cells_outside(values: dict[str, float], limits: Range) -> list[str]:
    """The cells whose values are outside a range."""
    low, high = limits
    margin = (high - low) * _ROUNDING
    return [cell for cell, value in values.items() if not low - margin <= value <= high + margin]


def _stray_value(
    cells: ScoreCells, values: dict[str, float], fitting: Range | None
) -> tuple[str, Range] | None:
    """Find a cell that is nearly alone outside a narrower range, such as a 44 among 4s and 5s."""
    totals = cells.totals()
    total = sum(totals[cell] for cell in values)
    if total < _FEWEST_TO_SEE_A_STRAY:
        return None
    for limits in _USUAL_RANGES:
        if fitting and limits[1] >= fitting[1]:
            continue
        outside = cells_outside(values, limits)
        if outside and sum(totals[cell] for cell in outside) <= max(1, total // 20):
            return outside[0], limits
    return None


def _models_differ(cells: ScoreCells, values: dict[str, float], fitting: Range) -> str | None:
    """Say so if one model seems to be scored on a narrower range than the others."""
    for model, counts in cells.by_model.items():
        own = {cell: values[cell] for cell in counts if cell in values}
        limits = _narrowest(own)
        if not own or limits is None or limits[1] == fitting[1]:
            continue
        # A weak model can stay in the lower half for a while, but hardly in the lowest tenth.
        enough = 3 if limits[1] * 10 <= fitting[1] else 20
        if sum(counts[cell] for cell in own) >= enough and len(own) > 1:
            return (
                f"{quoted(model)} never has more than {max(own.values()):g} for "
                f"{quoted(cells.name)}, while another model has {max(values.values()):g}. If they "
                "were scored on different scales, correct the file."
            )
    return None


def _round_ranges(lowest: float, highest: float) -> list[Range]:
    """Two ranges with round ends that hold these values, for the user to choose from."""
    largest = max(abs(lowest), abs(highest))
    power = 10 ** math.floor(math.log10(largest))
    ends = [power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= largest][:2]
    return [(-end if lowest < 0 else 0, end if highest > 0 else 0) for end in ends]


def _range_doubt(cells: ScoreCells, finding: str, ranges: list[Range]) -> DoubtError:
    readings = [
        scale_reading(
            cells,
            f"{low:g} to {high:g}",
            ScaleChoice(low=low, high=high),
            Flag.SCALE.set_to(f"{low:g},{high:g}"),
        )
        for low, high in ranges
    ]
    return scale_doubt(cells, f"{finding} What is its scale?", readings)


def is_in_percent(cells: ScoreCells) -> bool:
    """Whether a header or a cell says that the numbers are percentages."""
    if any(map(score_names.says_percent, cells.headers)):
        return True
    return any(number.is_percent for number in cells.numbers().values())
