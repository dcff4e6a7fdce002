"""What a reviewer of three or more runs is told of the result. No sentence says which leads."""

import math

from evalcore.analysis.certainty import Certainty
from evalcore.records.text import count


def describe_leader_certainty(certainty: Certainty) -> Certainty:
    """Return the figures with their text."""
    return certainty.replace(text=_text(certainty))


def _text(certainty: Certainty) -> str:
    so_far = f"votes on {count(certainty.votes, 'pair')}"
    if certainty.state == "certain":
        return f"The best model is certain after {so_far}. You can stop."
    if certainty.state == "too close":
        text = f"The best models are too close to settle after {so_far}."
        if certainty.votes_needed:
            text += (
                f" Telling them apart would take about {certainty.votes_needed:,} more votes, "
                "which is more than their cases allow."
            )
        return text
    if not certainty.votes:
        return "Vote until the best model is certain. It has to beat each of the others."
    share = math.floor(100 * certainty.progress)
    if not share:
        return f"After {so_far}, there is no sign yet that one model beats all the others."
    return f"After {so_far}, you have {share}% of the evidence that one model beats all the others."
