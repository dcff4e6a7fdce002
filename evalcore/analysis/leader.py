"""When one of several models is certain to be the best, by a rule that is valid at any look.

A model leads once it has beaten each other model at the level 5% / (models − 1). A false leader
must have won a pair that it does not truly win. A two-sided test gives such a win in one given
direction about half as often as its level, so all the models together stay below 5%. With two
models this is the ordinary verdict.
"""

from collections.abc import Mapping

from evalcore.stats.intervals import ALPHA, Estimate

Matchup = tuple[int, int]
"""The indexes of two models, as A and B."""
Gaps = Mapping[Matchup, Estimate | None]
"""The estimate of B − A for each two models, or None where nobody has voted."""


def level(models: int) -> float:
    """Return the p-value at which one of so many models has beaten another."""
    return ALPHA / max(1, models - 1)


def certain_wins(gaps: Gaps, models: int) -> set[tuple[int, int]]:
    """Return the winner and the loser of each matchup that is settled."""
    wins = set()
    for (a, b), gap in gaps.items():
        if gap and gap.sign and gap.p_value is not None and gap.p_value <= level(models):
            wins.add((b, a) if gap.sign > 0 else (a, b))
    return wins


def certain_leader(gaps: Gaps, models: int) -> int | None:
    """Return the model that has beaten each of the others, if there is one."""
    winners = [winner for winner, _ in certain_wins(gaps, models)]
    return next((model for model in winners if winners.count(model) == models - 1), None)


def priorities(gaps: Gaps, models: int) -> dict[Matchup, int]:
    """Rank the matchups by how much a vote on them helps to find the leader. The lowest is first.

    An open matchup ranks by how many of its two models are already beaten. A settled one is last.
    """
    wins = certain_wins(gaps, models)
    beaten = {loser for _, loser in wins}
    ranks = {}
    for a, b in gaps:
        is_settled = (a, b) in wins or (b, a) in wins
        ranks[a, b] = 3 if is_settled else len(beaten & {a, b})
    return ranks
