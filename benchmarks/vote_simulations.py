"""Seeded simulations of a reviewer who looks at the verdict after every vote."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalcore.stats.assisted import assisted_wager
from evalcore.stats.betting import Wager, wager_on
from evalcore.stats.intervals import ALPHA, Floats

Random = np.random.Generator
Judge = Callable[[Random, Floats], Floats]
"""Gives a judge's votes from people's. A vote is −1 for A, 0 for a tie, or 1 for B."""


def like_gpt4(random: Random, people: Floats) -> Floats:
    """Vote as GPT-4 did in both orders on LLMBar's 200 pairs from MT-Bench.

    It agreed with people on 149, flipped on 26, and opposed them on 25. Those labels have no ties,
    so where people tie, this judge takes either side at random.
    """
    side = np.where(people == 0, random.choice([-1.0, 1.0], len(people)), people)
    votes: Floats = side * random.choice([1.0, 0.0, -1.0], len(people), p=[0.745, 0.13, 0.125])
    return votes


def biased(random: Random, people: Floats) -> Floats:
    """Vote like GPT-4, but give B 60% of the pairs outright. Between equals, B then wins 80%."""
    return np.where(random.random(len(people)) < 0.6, 1.0, like_gpt4(random, people))


def leaning(random: Random, people: Floats) -> Floats:
    """Vote like GPT-4, but give B 30% of the pairs outright. Between equals, B then leads by 30."""
    return np.where(random.random(len(people)) < 0.3, 1.0, like_gpt4(random, people))


def perfect(random: Random, people: Floats) -> Floats:
    """Vote exactly as people do."""
    return people


def useless(random: Random, people: Floats) -> Floats:
    """Vote at random."""
    return random.choice([-1.0, 1.0], len(people))


JUDGES: dict[str, Judge | None] = {
    "None": None,
    "As good as GPT-4": like_gpt4,
    "Gives B a lead of 30 points": leaning,
    "Gives B a win rate of 80%": biased,
    "Always agrees with people": perfect,
    "Votes at random": useless,
}


class Review(NamedTuple):
    """The outcomes of reviews that stop once a winner is certain, or when no pair is left."""

    a_wins: float
    b_wins: float
    median_votes: float
    covered: float
    """The share of reviews whose last interval holds the true gap."""


def review(win_rate: float, ties: float, judge: Judge | None, pairs: int, samples: int) -> Review:
    """Simulate reviews of some pairs, of which people truly give B this win rate."""
    random = np.random.default_rng(pairs)
    chances = [1 - win_rate - ties / 2, ties, win_rate - ties / 2]
    signs, votes, covered = [], [], []
    for _ in range(samples):
        people = random.choice([-1.0, 0.0, 1.0], pairs, p=chances)
        wager = _first_certain(people, judge(random, people) if judge else None)
        signs.append(np.sign(wager.values.mean()) if wager.p_value() <= ALPHA else 0)
        votes.append(len(wager.values))
        covered.append(wager.p_value(2 * win_rate - 1) > ALPHA)
    return Review(
        a_wins=signs.count(-1) / samples,
        b_wins=signs.count(1) / samples,
        median_votes=float(np.median(votes)),
        covered=float(np.mean(covered)),
    )


def _first_certain(people: Floats, judge: Floats | None) -> Wager:
    """Look after every vote. Once people have seen every pair, the judge has nothing to add."""
    for votes in range(1, len(people)):
        so_far = people[:votes]
        wager = wager_on(so_far) if judge is None else assisted_wager(so_far, judge)
        if wager.p_value() <= ALPHA:
            return wager
    return wager_on(people)


def main() -> None:
    """Print the tables of the section on votes in docs/statistics.md."""
    print("False winners between equals with a fifth ties, on 40, 100 and 500 pairs")
    for name, judge in JUDGES.items():
        reviews = [review(0.5, 0.2, judge, pairs, 2000) for pairs in (40, 100, 500)]
        print(f"| {name} | " + " | ".join(f"{r.a_wins + r.b_wins:.1%}" for r in reviews) + " |")
    for ties in (0.2, 0.0):
        print(f"Median votes on 500 pairs with {ties:.0%} ties, at 60%, 65%, 70% and 80%")
        for name, judge in JUDGES.items():
            reviews = [review(rate, ties, judge, 500, 1000) for rate in (0.6, 0.65, 0.7, 0.8)]
            medians = " | ".join(f"{r.median_votes:.0f}" for r in reviews)
            print(f"| {name} | {medians} | covered at least {min(r.covered for r in reviews):.1%}")
