"""Sentences about which model a judge or people preferred."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison, Pairwise, Preferences
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.pairwise import PairwiseFacts
from evalcore.analysis.raters import ModelRating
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


def compared_preference(comparison: Comparison) -> str:
    """Say which model a comparison's rater preferred, without the closing full stop."""
    subject = "People" if comparison.rater == ALL_PEOPLE.name else f"The judge {comparison.rater}"
    votes = Preferences(
        wins_a=comparison.regressions,
        wins_b=comparison.improvements,
        ties=comparison.both_passed + comparison.both_failed,
        win_rate_b=comparison.win_rate_b,
        ci=comparison.win_rate_ci,
    )
    verdict = preference_verdict(subject, comparison.a.model, comparison.b.model, votes)
    return verdict.removesuffix(".")


def wins_text(comparison: Comparison) -> str:
    """Say how many pairs each model won, in a comparison on preference."""
    ties = comparison.both_passed + comparison.both_failed
    return (
        f"{comparison.a.model} won {count(comparison.regressions, 'pair')} and "
        f"{comparison.b.model} won {comparison.improvements:,}, with {count(ties, 'tie')}."
    )


def ranking_verdict(ratings: Sequence[ModelRating]) -> str:
    """Say which of several models one rater's choices rank first, and whether that is clear."""
    best = ratings[0]
    subject = (
        "People's choices" if best.rater == ALL_PEOPLE.name else f"The choices of {best.rater}"
    )
    rating = f"a rating of {best.rating:.0f} (95% interval {best.ci[0]:.0f} to {best.ci[1]:.0f})"
    rivals = [other.model for other in ratings[1:] if other.ranks[0] == 1]
    if not rivals and best.ranks == (1, 1):
        return f"{subject} rank {best.model} first of {len(ratings)} models, with {rating}."
    return (
        f"{subject} show no clear leader among {len(ratings)} models: {best.model} is ahead with "
        f"{rating}, but {' or '.join(rivals) or ratings[1].model} could be first as well."
    )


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
