"""How far people's choices among two or more runs have come."""

import math
from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from evalcore.analysis.certainty import Certainty, certainty_of
from evalcore.analysis.leader import Matchup, certain_leader, certain_wins, level
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import people_values
from evalcore.stats.intervals import Estimate


class PairProgress(NamedTuple):
    """What people's choices between two runs amount to."""

    reviewed: dict[str, set[int]]
    """For each reviewer, the places in the order of review at which they have voted."""
    gap: Estimate | None
    """The estimate of B − A. It tells which side leads, so no reviewer may be shown it."""
    certainty: Certainty


_known: WeakKeyDictionary[Pairing, tuple[object, PairProgress]] = WeakKeyDictionary()
"""The progress of each pairing that is still in use, after the votes that it was worked out from."""


def progress_among(pairings: Mapping[Matchup, Pairing]) -> dict[Matchup, PairProgress]:
    """Return the progress of each pairing, working out again only those whose votes have changed.

    Ten models make 45 pairings, and a vote seldom bears on more than one.
    """
    first = next(iter(pairings.values()))
    store = first.store
    progress = {}
    with store.database.read():
        other_votes = store.votes.revision_without_reviews()
        reviews = store.votes.reviews_on([pairing.a for pairing in pairings.values()])
        choices = [vote for vote in reviews if vote.b_key]
        for matchup, pairing in pairings.items():
            votes = (other_votes, [vote for vote in choices if pairing.pairs_under(vote)])
            known = _known.get(pairing)
            if known is None or known[0] != votes:
                known = _known[pairing] = (votes, _progress(pairing))
            progress[matchup] = known[1]
    return progress


def _progress(pairing: Pairing) -> PairProgress:
    votes = pair_votes(pairing)
    choices = votes.sampled.choices
    values = people_values(votes)
    return PairProgress(
        reviewed={name: set(by_place) for name, by_place in choices.items()},
        gap=values.overall if values else None,
        certainty=certainty_of(pairing, values),
    )


def leader_certainty(progress: Mapping[Matchup, PairProgress], models: int) -> Certainty:
    """Say how sure it is that one of three or more models is the best, but not which one.

    It is "too close" once each model has lost to another, or has a gap that cannot be settled.
    """
    gaps = {matchup: each.gap for matchup, each in progress.items()}
    wins = certain_wins(gaps, models)
    unbeaten = set(range(models)) - {loser for _, loser in wins}
    figures = Certainty(
        state="open",
        votes=sum(each.certainty.votes for each in progress.values()),
        pairs_left=sum(each.certainty.pairs_left for each in progress.values()),
        progress=max((_evidence(model, progress, models) for model in unbeaten), default=0.0),
    )
    if certain_leader(gaps, models) is not None:
        return figures.replace(state="certain")

    obstacles: list[Certainty] = []
    for model in unbeaten:
        stuck = [
            each.certainty
            for matchup, each in progress.items()
            if model in matchup
            and wins.isdisjoint([matchup, matchup[::-1]])
            and (each.certainty.state == "too close" or not each.certainty.pairs_left)
        ]
        if not stuck:
            return figures
        obstacles += stuck
    needed = min((each.votes_needed for each in obstacles if each.votes_needed), default=None)
    return figures.replace(state="too close", votes_needed=needed)


def _evidence(model: int, progress: Mapping[Matchup, PairProgress], models: int) -> float:
    """Return the share of the evidence that a model needs to lead which it has, from 0 to 1."""
    gathered = 0.0
    for (a, b), each in progress.items():
        gap = each.gap
        if gap is None or gap.p_value is None or model != (b if gap.value > 0 else a):
            continue
        needed = level(models)
        gathered += abs(math.log(max(gap.p_value, needed)) / math.log(needed))
    return min(1.0, gathered / (models - 1))
