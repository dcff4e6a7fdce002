"""Which of some traits or themes go with winning, once the others that do are held equal.

A refusal is short, so a model's refusals make long answers look like winners. And a long answer has
more bold text, so a taste for length makes bold look like one. Each is told from the other by taking
the clearest first, and testing the rest with it held equal.
"""

from collections.abc import Sequence

import numpy as np

from evalcore.analysis.explanation.records import Association
from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints
from evalcore.stats.questions import question_means
from evalcore.stats.slopes import slope


def associations(
    gaps: Floats,
    differences: Sequence[Floats],
    lengths: Floats,
    groups: Ints | None,
    length_trait: int | None = None,
) -> list[Association | None]:
    """Say how each of some traits goes with winning, or None where there is too little to tell.

    The overall gap is held equal too. So a habit of the better model does not go with winning,
    unless that model also does better where it shows the habit than where it does not.

    Args:
        gaps: B's result less A's, for each pair.
        differences: For each trait, how much more of it B's answer has than A's, in each pair.
        lengths: The logarithm of the ratio of B's length to A's, in each pair.
        groups: A number for each pair, shared by related ones.
        length_trait: The index of the trait that is length itself, if one is.
    """
    outcome = question_means(gaps, groups)
    columns = [[question_means(np.sign(difference), groups)] for difference in differences]
    if length_trait is None:  # Length may matter although neither model writes more.
        length_trait = len(columns)
        columns.append([question_means(np.sign(lengths), groups)])
    columns[length_trait].append(question_means(lengths, groups))

    chosen = _clearest_in_turn(outcome, columns)
    found: list[Association | None] = []
    for index, difference in enumerate(differences):
        estimate = _slope_beside(outcome, columns, index, chosen)
        if estimate is None or estimate.ci is None or estimate.p_value is None:
            found.append(None)
            continue
        association = Association(
            goes_with=None,
            effect=estimate.value,
            ci=estimate.ci,
            p_adjusted=min(1.0, estimate.p_value * len(columns)),
            pairs=len(difference),
        )
        if association.p_adjusted < ALPHA:
            association = association.replace(
                goes_with="winning" if estimate.value > 0 else "losing"
            )
        found.append(association)
    return found


def _clearest_in_turn(outcome: Floats, columns: list[list[Floats]]) -> list[int]:
    """Choose traits one at a time, for as long as one adds to what the earlier ones explain.

    The test is lenient, because a trait that may well matter should be held equal for the others.
    """
    chosen: list[int] = []
    while True:
        best, best_gain = None, 0.0
        for index in range(len(columns)):
            estimate = None if index in chosen else _slope_beside(outcome, columns, index, chosen)
            if estimate and estimate.sign:
                gain = _explained(
                    outcome, [*(columns[each] for each in chosen), columns[index][:1]]
                )
                if gain > best_gain:
                    best, best_gain = index, gain
        if best is None:
            return chosen
        chosen.append(best)


def _explained(outcome: Floats, traits: Sequence[list[Floats]]) -> float:
    """Return the variance of the outcome that some traits account for together."""
    design = np.column_stack([np.ones(len(outcome)), *(each for trait in traits for each in trait)])
    return float(np.var(design @ np.linalg.lstsq(design, outcome)[0]))


def _slope_beside(
    outcome: Floats, columns: list[list[Floats]], index: int, chosen: list[int]
) -> Estimate | None:
    """Estimate one trait's slope, with the other chosen traits held equal."""
    controls = [column for other in chosen if other != index for column in columns[other]]
    return slope(outcome, columns[index][0], controls)
