"""Sentences about which model a judge or people preferred."""

from evalcore.analysis.comparison_records import Pairwise, Preferences
from evalcore.analysis.pairwise import PairwiseFacts
from evalcore.records.text import count, percent, percent_range


def preference_verdict(subject: str, model_a: str, model_b: str, votes: Preferences) -> str:
    """Say which model was preferred. `subject` opens the sentence, and says by whom."""
    if votes.ci is None or votes.win_rate_b is None:
        return f"{subject} gave too few usable votes for a verdict."
    model, rate = model_b, votes.win_rate_b
    low, high = votes.ci
    if high < 0.5:
        # A is the winner, so its win rate is the one to state.
        model, rate = model_a, 1 - rate
        low, high = 1 - high, 1 - low
    pairs = count(votes.wins_a + votes.wins_b + votes.ties, "pair")
    figures = (
        f"a win rate of {percent(rate)} over {pairs} (95% interval {percent_range((low, high))})"
    )
    if low > 0.5:
        return f"{subject} preferred {model}, with {figures}."
    return f"{subject} showed no clear preference: {model} has {figures}."


def describe_pairwise(facts: PairwiseFacts, model_a: str, model_b: str) -> Pairwise:
    """Return a pairwise judge's figures with their verdict."""
    figures = facts.figures
    verdict = preference_verdict(f"The judge {figures.judge}", model_a, model_b, figures)
    if facts.pairs_judged < facts.pairs_available:
        verdict += (
            f" It has judged a random {facts.pairs_judged:,} of "
            f"{count(facts.pairs_available, 'pair')}; asking it again covers the rest."
        )
    if figures.flagged:
        verdict += f" In {count(figures.flagged, 'pair')}, an answer addresses its judge."
    if facts.other_judges:
        verdict += f" Also asked, and not shown here: {', '.join(facts.other_judges)}."
    return figures.replace(verdict=verdict)
