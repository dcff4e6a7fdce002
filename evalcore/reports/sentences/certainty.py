"""What a reviewer is told of the result so far. No sentence here says which side leads."""

import math

from evalcore.analysis.certainty import Certainty
from evalcore.records.text import count


def describe_certainty(certainty: Certainty) -> Certainty:
    """Return the figures with their text."""
    return certainty.replace(text=_text(certainty))


def _text(certainty: Certainty) -> str:
    if not certainty.votes:
        return "Vote until the winner is certain. A clear gap takes about 20 to 70 votes."
    so_far = f"votes on {count(certainty.votes, 'pair')}"
    if certainty.assisting_judge:
        so_far += ", with the judge's help"
    if certainty.state == "certain":
        return f"The winner is certain after {so_far}. You can stop."
    if certainty.state == "too close":
        return _too_close_text(certainty, so_far)
    # Rounding down keeps an unsettled result from reading as 95%.
    sure = math.floor(100 * certainty.confidence)
    text = f"After {so_far}, it is {sure}% sure that one model is better. A winner needs 95%."
    if not sure:
        text = f"After {so_far}, there is no sign yet that one model is better."
    if (certainty.votes_needed or 0) > certainty.pairs_left:
        text += (
            f" The gap so far is too small to settle, and would take about "
            f"{certainty.votes_needed:,} more votes. It may still turn out wider."
        )
    elif certainty.votes_needed:
        text += f" If the gap holds, it takes about {certainty.votes_needed:,} more votes."
    return text


def _too_close_text(certainty: Certainty, so_far: str) -> str:
    text = f"The gap is too small to settle after {so_far}."
    if certainty.votes_needed:
        left = f"{count(certainty.pairs_left, 'pair')}" if certainty.pairs_left else "no pair"
        text += (
            f" At this size it would take about {certainty.votes_needed:,} more votes, with {left} "
            "left."
        )
    if certainty.margin is not None:
        text += f" The win rate is known to within {100 * certainty.margin:.0f} points."
    return text
