"""Seeded simulations of a reviewer of three or more models, who looks after every vote."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from evalcore.analysis.leader import Matchup, certain_leader, certain_wins, priorities
from evalcore.stats.betting import betting_estimate
from evalcore.stats.intervals import Estimate, Floats

CASES = 200
LEAD = 0.77
"""A model that is this much stronger than another wins 70% of their pairs, a tie being half."""
_TIE = 0.36
"""Answers this close in quality tie, which is a fifth of them between equal models."""


class Reviews(NamedTuple):
    """The outcomes of reviews that stop once a leader is certain, or when no pair is left."""

    right_leader: float
    false_leader: float
    median_votes: float


def reviews(strengths: Sequence[float], samples: int, cases: int = CASES) -> Reviews:
    """Simulate reviews of some models. A leader is false unless it is stronger than all others."""
    random = np.random.default_rng(len(strengths))
    outcomes = [
        _review(random.normal(strengths, 1, (cases, len(strengths)))) for _ in range(samples)
    ]
    leaders = [leader for leader, _ in outcomes if leader is not None]
    second_best = sorted(strengths)[-2]
    right = sum(strengths[leader] > second_best for leader in leaders)
    return Reviews(
        right_leader=right / samples,
        false_leader=(len(leaders) - right) / samples,
        median_votes=float(np.median([votes for _, votes in outcomes])),
    )


def _review(qualities: Floats) -> tuple[int | None, int]:
    """Return the leader and the number of votes. `qualities` has a row for each case."""
    cases, models = qualities.shape
    gaps: dict[Matchup, Estimate | None] = dict.fromkeys(combinations(range(models), 2))
    leads = {(a, b): (qualities[:, b] - qualities[:, a]).tolist() for a, b in gaps}
    votes = dict.fromkeys(gaps, 0)
    wins = {matchup: [0, 0] for matchup in gaps}
    ranks = priorities(gaps, models)
    turns = {matchup: (ranks[matchup], 0) for matchup in gaps}
    while turns:
        matchup = min(turns, key=turns.__getitem__)
        lead = leads[matchup][votes[matchup]]
        votes[matchup] += 1
        if abs(lead) > _TIE:
            wins[matchup][lead > 0] += 1
        before = certain_wins({matchup: gaps[matchup]}, models)
        gaps[matchup] = _estimate(*wins[matchup])
        if certain_wins({matchup: gaps[matchup]}, models) != before:
            if (leader := certain_leader(gaps, models)) is not None:
                return leader, sum(votes.values())
            ranks = priorities(gaps, models)
            turns = {each: (ranks[each], votes[each]) for each in turns}
        turns[matchup] = (ranks[matchup], votes[matchup])
        if votes[matchup] == cases:
            del turns[matchup]
    return None, sum(votes.values())


@cache
def _estimate(wins_a: int, wins_b: int) -> Estimate:
    """Return an estimate with the sign and the p-value of these wins, which ties do not change."""
    return betting_estimate(np.repeat([-1.0, 0.0, 1.0], [wins_a, 1, wins_b]))


def main() -> None:
    """Print the table on three or more models in docs/statistics.md."""
    print("Models; false leaders if all are equal, and if two share the lead; then, for one model")
    print(
        f"that wins 70% against each other, how often it is found in {CASES} cases, and the votes"
    )
    for models, samples in ((3, 2000), (5, 1000), (10, 300)):
        equal = reviews([0.0] * models, samples)
        shared = reviews([LEAD, LEAD] + [0.0] * (models - 2), samples)
        alone = reviews([LEAD] + [0.0] * (models - 1), samples)
        print(
            f"| {models} | {equal.false_leader:.1%} | {shared.false_leader:.1%} "
            f"| {alone.right_leader:.1%} | {alone.median_votes:.0f} |",
            flush=True,
        )
