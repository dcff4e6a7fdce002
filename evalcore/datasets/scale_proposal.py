"""Working out the scale of one score, from what the user chose, its header and its cells.

A range comes from the user, the header or the cells' own notation, or else it is one of the usual
ranges. It never comes from the lowest and the highest value in the data.
"""

import math
import shlex
from collections import Counter
from dataclasses import dataclass, field

from evalcore.datasets import score_names
from evalcore.datasets.score_cells import (
    Number,
    Vocabulary,
    is_grading_word,
    number_on_scale,
    read_cell,
    vocabulary_of,
)
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import Doubt, DoubtError, Reading
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.scales import Scale, ScaleChoice
from evalcore.records.text import quoted

Range = tuple[float, float]

_USUAL_RANGES: tuple[Range, ...] = ((0, 1), (1, 5), (0, 5), (1, 10), (0, 10), (0, 100), (-1, 1))
_RARER_RANGES = ((0, 2), (0, 3), (0, 4), (1, 3), (1, 7))
_FEWEST_FOR_RARER_RANGE = 50
_ROUNDING = 1e-6
"""How far past its end a value may be, as a share of the range. A cosine can be 1.0000001."""
_FEWEST_TO_SEE_A_STRAY = 6
_LOW_FOR_A_PERCENTAGE = 25


class OutsideScaleError(EvalcoreError):
    """A value is outside the scale that the user chose or the file states."""


@dataclass
class ScoreCells:
    """All the cells of one score, across models and files.

    Attributes:
        file: The name of the dataset.
        name: The score's name.
        headers: The headers of its columns.
        by_model: How often each model has each cell.
        first_case: The id of the first case that has each cell.
    """

    file: str
    name: str
    headers: list[str]
    by_model: dict[str, Counter[str]] = field(default_factory=dict)
    first_case: dict[str, str] = field(default_factory=dict)

    def add(self, case_id: str, model: str, cell: str) -> None:
        """Count one filled cell."""
        if model not in self.by_model:
            self.by_model[model] = Counter()
        self.by_model[model][cell] += 1
        self.first_case.setdefault(cell, case_id)

    def totals(self) -> Counter[str]:
        """How often each cell occurs, over all models."""
        return sum(self.by_model.values(), Counter[str]())

    def numbers(self) -> dict[str, Number]:
        """The number in each cell that holds one."""
        contents = {cell: read_cell(cell) for cell in self.first_case}
        return {cell: number for cell, number in contents.items() if isinstance(number, Number)}

    def words(self) -> dict[str, str]:
        """The word in each cell that holds one."""
        contents = {cell: read_cell(cell) for cell in self.first_case}
        return {cell: word for cell, word in contents.items() if isinstance(word, str)}

    def where(self, cell: str) -> str:
        """The start of a sentence that names a cell and its case."""
        return f"Case {self.first_case[cell]} has {quoted(cell)} for {quoted(self.name)}"


def propose_scale(cells: ScoreCells, choice: ScaleChoice) -> Scale:
    """Complete what the user chose about a score's scale.

    Raises:
        DoubtError: If the range or the direction could be one of several.
        EvalcoreError: If a cell cannot be read, or is outside the range.
    """
    numbers = cells.numbers()
    vocabulary = _vocabulary(cells, choice)
    low, high = vocabulary.limits if vocabulary else _range(cells, choice)
    if low >= high:
        raise EvalcoreError(
            f"The scale of {quoted(cells.name)} must go from a lower number to a higher one, and "
            f"not from {low:g} to {high:g} ({Hint.SCALE})."
        )
    values = {cell: number_on_scale(number, high) for cell, number in numbers.items()}
    if outside := _outside(values, (low, high)):
        raise OutsideScaleError(
            f"{cells.where(outside[0])}, which is outside its scale of {low:g} to {high:g}. "
            f"Correct the cell, or choose another scale ({Hint.SCALE})."
        )
    scale = Scale(
        low=low,
        high=high,
        passing=high,
        lower_is_better=_lower_is_better(cells, choice, vocabulary),
    )
    if vocabulary:
        scale = scale.replace(
            words={word: vocabulary.values[word] for word in cells.words().values()}
        )
    if (low, high) == (0, 1) and set(values.values()) <= {0, 1}:
        scale = scale.replace(unit="verdict")
    elif high == 100 and _is_in_percent(cells):
        scale = scale.replace(unit="percent")
    return scale.replace(passing=_passing(cells, scale, choice))


def _vocabulary(cells: ScoreCells, choice: ScaleChoice) -> Vocabulary | None:
    """The vocabulary of a score that is written in words. Only a verdict can mix with numbers."""
    words = cells.words()
    if not words:
        return None
    vocabulary = vocabulary_of(set(words.values()), choice.high)
    numbers = cells.numbers().values()
    is_verdict = vocabulary is not None and vocabulary.limits == (0, 1)
    if vocabulary and not numbers:
        return vocabulary
    if is_verdict and all(0 <= number.value <= 1 for number in numbers):
        return vocabulary
    unknown = [cell for cell, word in words.items() if not is_grading_word(word)]
    totals = cells.totals()
    odd_cell = unknown[0] if unknown else min(words, key=totals.__getitem__)
    raise EvalcoreError(
        f"{cells.where(odd_cell)}, which cannot be read as a score like the others. Correct the "
        f"cell or empty it, or choose another column of scores ({Hint.SCORE})."
    )


def _range(cells: ScoreCells, choice: ScaleChoice) -> Range:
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
    if len(maximums) > 1 or (_is_in_percent(cells) and only_fractions):
        return 0, 1
    if maximums:
        return _up_to(maximums.pop(), cells)
    if _is_in_percent(cells):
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
    if finding := _models_differ(cells, values, fitting):
        raise _range_doubt(cells, finding, [fitting])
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
    return next((limits for limits in _USUAL_RANGES if not _outside(values, limits)), None)


def _outside(values: dict[str, float], limits: Range) -> list[str]:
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
        outside = _outside(values, limits)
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
        _reading(
            cells,
            f"{low:g} to {high:g}",
            ScaleChoice(low=low, high=high),
            f"--scale={low:g},{high:g}",
        )
        for low, high in ranges
    ]
    return _doubt(cells, f"{finding} What is its scale?", readings)


def _lower_is_better(cells: ScoreCells, choice: ScaleChoice, vocabulary: Vocabulary | None) -> bool:
    if vocabulary and vocabulary.says_what_is_good:
        return False  # A "pass" on toxicity is good, although toxicity is not.
    if choice.lower_is_better is not None:
        return choice.lower_is_better
    from_name = score_names.lower_is_better(cells.name)
    if from_name is not None:
        return from_name
    name = shlex.quote(cells.name)
    higher, lower = (
        ("Yes", "No") if vocabulary and vocabulary.limits == (0, 1) else ("Higher", "Lower")
    )
    readings = [
        _reading(
            cells,
            f"{higher} is better",
            ScaleChoice(lower_is_better=False),
            f"--higher-is-better {name}",
        ),
        _reading(
            cells,
            f"{lower} is better",
            ScaleChoice(lower_is_better=True),
            f"--lower-is-better {name}",
        ),
    ]
    raise _doubt(
        cells, f"Which is better for {quoted(cells.name)}? That decides who wins.", readings
    )


def _reading(cells: ScoreCells, label: str, choice: ScaleChoice, flags: str) -> Reading:
    return Reading(label, Columns(scales={cells.name: choice}), flags)


def _doubt(cells: ScoreCells, question: str, readings: list[Reading]) -> DoubtError:
    """A doubt with these readings, and with the reading that the column is no score at all."""
    columns = Columns()
    flags = []
    for header in cells.headers:
        columns = columns.with_role(header, ColumnRole(role="other"))
        flags.append(f"--other {shlex.quote(header)}")
    no_score = Reading("It is not a score", columns, " ".join(flags))
    return DoubtError([Doubt(cells.file, question, (*readings, no_score))])


def _is_in_percent(cells: ScoreCells) -> bool:
    if any(map(score_names.says_percent, cells.headers)):
        return True
    return any(number.is_percent for number in cells.numbers().values())


def _passing(cells: ScoreCells, scale: Scale, choice: ScaleChoice) -> float:
    """The passing mark: half of a fraction or a percentage, and about 70% of a rating."""
    if choice.passing is not None:
        if not scale.low <= choice.passing <= scale.high:
            raise OutsideScaleError(
                f"The passing mark {choice.passing:g} is outside the scale of {quoted(cells.name)}, "
                f"which is {scale.low:g} to {scale.high:g}. Change the mark or the scale ({Hint.SCALE})."
            )
        return choice.passing
    span = scale.high - scale.low
    if scale.words and span == 1:
        from_worst = span  # A partly right answer does not pass.
    elif scale.high <= 1 or span >= 100:
        from_worst = span / 2
    else:
        from_worst = round(span * 0.7) or span / 2
    return scale.high - from_worst if scale.lower_is_better else scale.low + from_worst
