"""Working out the scale of one score, from what the user chose, its header and its cells."""

from evalcore.datasets.scores import names as score_names
from evalcore.datasets.scores.cells import (
    Vocabulary,
    is_grading_word,
    number_on_scale,
    vocabulary_of,
)
from evalcore.datasets.scores.columns import ScoreCells, scale_doubt, scale_reading
from evalcore.datasets.scores.ranges import cells_outside, is_in_percent, range_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Flag, Hint
from evalcore.records.scales import Scale, ScaleChoice
from evalcore.records.text import quoted


class OutsideScaleError(EvalcoreError):
    """A value is outside the scale that the user chose or the file states."""


def propose_scale(cells: ScoreCells, choice: ScaleChoice) -> Scale:
    """Complete what the user chose about a score's scale.

    Raises:
        DoubtError: If the range or the direction could be one of several.
        EvalcoreError: If a cell cannot be read, or is outside the range.
    """
    numbers = cells.numbers()
    vocabulary = _vocabulary(cells, choice)
    low, high = vocabulary.limits if vocabulary else range_of(cells, choice)
    if low >= high:
        raise EvalcoreError(
            f"The scale of {quoted(cells.name)} must go from a lower number to a higher one, and "
            f"not from {low:g} to {high:g} ({Hint.SCALE})."
        )
    values = {cell: number_on_scale(number, high) for cell, number in numbers.items()}
    if outside := cells_outside(values, (low, high)):
        raise OutsideScaleError(
            f"{cells.where(outside[0])}, which is outside its scale of {low:g} to {high:g}. "
            f"Correct the cell, or choose another scale ({Hint.SCALE})."
        )
    is_verdict = (low, high) == (0, 1) and set(values.values()) <= {0, 1}
    scale = Scale(
        low=low,
        high=high,
        passing=high,
        lower_is_better=_lower_is_better(cells, choice, vocabulary, is_verdict=is_verdict),
    )
    if vocabulary:
        scale = scale.replace(
            words={word: vocabulary.values[word] for word in cells.words().values()}
        )
    if is_verdict:
        scale = scale.replace(unit="verdict")
    elif high == 100 and is_in_percent(cells):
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


def _lower_is_better(
    cells: ScoreCells, choice: ScaleChoice, vocabulary: Vocabulary | None, *, is_verdict: bool
) -> bool:
    if vocabulary and vocabulary.says_what_is_good:
        return False  # A "pass" on toxicity is good, although toxicity is not.
    if choice.lower_is_better is not None:
        return choice.lower_is_better
    from_name = score_names.lower_is_better(cells.name)
    is_only_a_guess = (
        from_name is False
        and is_verdict
        and not cells.yes_is_usually_good
        and not score_names.yes_is_known_to_be_good(cells.name)
    )
    if from_name is not None and not is_only_a_guess:
        return from_name
    higher, lower = (
        ("Yes", "No") if vocabulary and vocabulary.limits == (0, 1) else ("Higher", "Lower")
    )
    readings = [
        scale_reading(
            cells,
            f"{higher} is better",
            ScaleChoice(lower_is_better=False),
            Flag.HIGHER_IS_BETTER.set_to(cells.name),
        ),
        scale_reading(
            cells,
            f"{lower} is better",
            ScaleChoice(lower_is_better=True),
            Flag.LOWER_IS_BETTER.set_to(cells.name),
        ),
    ]
    raise scale_doubt(
        cells, f"Which is better for {quoted(cells.name)}? That decides who wins.", readings
    )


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
