"""Which of some traits or themes go with winning, once the others that do are held equal.

A refusal is short, so a model's refusals make long answers look like winners. And a long answer has
more bold text, so a taste for length makes bold look like one. Each is told from the other by taking
the strongest first, and testing the rest with it held equal.
"""

from collections.abc import Collection, Sequence

import numpy as np

from evalcore.analysis.explanation.records import Association
from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints
from evalcore.stats.questions import question_means
from evalcore.stats.slopes import slope

_FITS_THE_GAP = 1.25
"""Of two nearly equal traits, this favours the one that would account for the overall gap."""


def associations(
    gaps: Floats,
    differences: Sequence[Floats],
    lengths: Floats,
    groups: Ints | None,
    *,
    length_trait: int | None = None,
    defects: Collection[int] = (),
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
        defects: The indexes of traits such as refusals. These decide an answer's length and style,
            so they come first, and only other defects are held equal for them.
    """
    columns = [[question_means(np.sign(difference), groups)] for difference in differences]
    if length_trait is None:  # Length may matter although neither model writes more.
        length_trait = len(columns)
        columns.append([question_means(np.sign(lengths), groups)])
    columns[length_trait].append(question_means(lengths, groups))
    regression = _Regression(question_means(gaps, groups), columns)
    chosen_defects = regression.strongest_in_turn(list(defects), [])
    others = [index for index in range(len(columns)) if index not in defects]
    chosen = regression.strongest_in_turn(others, chosen_defects)

    found: list[Association | None] = []
    for index in range(len(differences)):
        alone = regression.slope_of(index, [])
        estimate = regression.slope_of(index, chosen_defects if index in defects else chosen)
        if alone is None or estimate is None or estimate.ci is None or estimate.p_value is None:
            found.append(None)
            continue
        association = Association(
            goes_with=None,
            effect=estimate.value,
            ci=estimate.ci,
            p_adjusted=min(1.0, estimate.p_value * len(columns)),
            pairs=len(gaps),
        )
        # A reader who counts the cases must see the same, so it has to show with nothing held equal.
        if association.p_adjusted < ALPHA and alone.sign == estimate.sign:
            association = association.replace(goes_with="winning" if alone.sign > 0 else "losing")
        found.append(association)
    return found


class _Regression:
    """The gaps of some pairs, and for each trait the columns that hold it equal. The first is tested."""

    def __init__(self, gaps: Floats, columns: list[list[Floats]]) -> None:
        self._gaps = gaps
        self._columns = columns

    def slope_of(self, index: int, held_equal: Sequence[int]) -> Estimate | None:
        """Estimate one trait's slope, with some of the others held equal."""
        controls = self._columns_of([other for other in held_equal if other != index])
        return slope(self._gaps, self._columns[index][0], controls)

    def strongest_in_turn(self, candidates: Sequence[int], earlier: Sequence[int]) -> list[int]:
        """Add candidates to the earlier traits one at a time, for as long as one explains more.

        The test is lenient, because a trait that may well matter should be held equal for the rest.
        """
        chosen = list(earlier)
        while True:
            gains = {
                index: self._gain(index, chosen) for index in candidates if index not in chosen
            }
            if not any(gains.values()):
                return chosen
            chosen.append(max(gains, key=gains.__getitem__))

    def _gain(self, index: int, chosen: list[int]) -> float:
        """Return how much more of the gaps a trait explains, or 0 if its slope is not clear."""
        estimate = self.slope_of(index, chosen)
        if estimate is None or not estimate.sign:
            return 0.0
        tested = self._columns[index][0]
        known = self._columns_of(chosen)
        gain = self._explained([*known, tested]) - self._explained(known)
        fits_the_gap = estimate.value * tested.mean() * self._gaps.mean() > 0
        return gain * _FITS_THE_GAP if fits_the_gap else gain

    def _explained(self, columns: list[Floats]) -> float:
        design = np.column_stack([np.ones(len(self._gaps)), *columns])
        return float(np.var(design @ np.linalg.lstsq(design, self._gaps)[0]))

    def _columns_of(self, indexes: Sequence[int]) -> list[Floats]:
        return [column for index in indexes for column in self._columns[index]]
