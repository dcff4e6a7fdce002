"""How sure people's verdict is while they vote. Nothing here tells which side leads."""

import math
from typing import Literal

from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_results import votes_needed
from evalcore.records.base import Record
from evalcore.stats.betting import bets_needed
from evalcore.stats.intervals import ALPHA, SMALLEST_GAP, Estimate

VOTES_BEFORE_A_FORECAST = 30
"""With fewer votes, the gap is too uncertain to say how many more it needs."""
_MORE_VOTES_THAN_ANYONE_CASTS = 1000


class Certainty(Record):
    """How far people's votes on two runs are from a winner.

    Attributes:
        state: "certain" once there is a winner. "too close" if no pair is left, or if even a
            gap somewhat wider than the present one could not be settled. Otherwise "open".
        votes: The number of pairs whose votes count.
        pairs_left: The number of pairs that could still be voted on.
        confidence: The highest level, from 0 to 1, at which the interval leaves out a draw.
        progress: The share of the evidence for a winner that has been gathered, from 0 to 1.
        margin: Half the width of the 95% interval of the win rate, or None without votes.
        votes_needed: About how many more votes the gap so far needs, once that can be told.
        assisting_judge: The judge whose votes help, if any does.
        text: All of this in words.
    """

    state: Literal["open", "certain", "too close"]
    votes: int
    pairs_left: int
    confidence: float = 0.0
    progress: float = 0.0
    margin: float | None = None
    votes_needed: int | None = None
    assisting_judge: str | None = None
    text: str = ""


def certainty_of(pairing: Pairing, values: PairedValues | None) -> Certainty:
    """Say how sure the verdict from `people_values` is."""
    pairs = len(pairing.differing_places)
    if values is None or values.overall is None:
        return Certainty(state="open", votes=0, pairs_left=pairs)
    estimate = values.overall
    pairs_left = max(0, pairs - values.used_cases)
    needed = None
    if values.used_cases >= VOTES_BEFORE_A_FORECAST or not pairs_left:
        needed = votes_needed(values)
    state: Literal["open", "certain", "too close"] = "open"
    if estimate.sign:
        state = "certain"
    elif not pairs_left or (needed and _is_out_of_reach(values, estimate, pairs_left)):
        state = "too close"
    p_value = 1.0 if estimate.p_value is None else max(estimate.p_value, 1e-300)
    return Certainty(
        state=state,
        votes=values.used_cases,
        pairs_left=pairs_left,
        confidence=1 - p_value,
        progress=min(1.0, abs(math.log(p_value) / math.log(ALPHA))),
        margin=(estimate.ci[1] - estimate.ci[0]) / 4 if estimate.ci else None,
        votes_needed=needed,
        assisting_judge=values.assistance.judge if values.assistance else None,
    )


def _is_out_of_reach(values: PairedValues, estimate: Estimate, pairs_left: int) -> bool:
    """Return whether a gap that is one standard error wider would still need too many votes.

    The gap so far is small by chance in many reviews that do go on to find a winner.
    """
    hoped_for = max(SMALLEST_GAP, abs(estimate.value) + (estimate.standard_error or 0))
    needed = bets_needed(estimate, values.distinct_questions, hoped_for)
    return needed > min(pairs_left, _MORE_VOTES_THAN_ANYONE_CASTS)
