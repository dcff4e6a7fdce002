"""Votes as they bear on two runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from evalcore.analysis.comparison_records import Pairwise, Preferences
from evalcore.analysis.pairing import Pairing
from evalcore.records.text import count, percent, percent_range
from evalcore.records.votes import PREFERENCE, Vote, mirrored
from evalcore.stats.intervals import Ints, paired
from evalcore.store.votes import Pair

ByRater = dict[str, dict[int, Vote]]
"""For each rater, the vote at each place in the order of review."""


class PairVotes:
    """The votes on the outputs of two runs, turned so that "a" means run A."""

    def __init__(self, pairing: Pairing) -> None:
        votes = pairing.store.votes.on_inputs_of(pairing.a)
        self.pairs = pairing.pairs if votes else []
        self.people: ByRater = defaultdict(dict)
        self.judges: ByRater = defaultdict(dict)
        self.marks: tuple[ByRater, ByRater] = (defaultdict(dict), defaultdict(dict))
        self.latest_judge: str | None = None
        for vote in votes:
            for pair in pairing.pairs_by_input.get(vote.input_key, ()):
                self._add(vote, pair)

    def drawn_by(self, judge: str) -> int:
        """How many pairs a judge has seen without a break, from the start of the order.

        Votes that carry over from another comparison cover only the outputs that did not change.
        That is no random sample, so none beyond a break enters an estimate.
        """
        cast, total = self.judges[judge], len(self.pairs)
        return next((place for place in range(total) if place not in cast), total)

    def once(self, own: Mapping[int, Vote]) -> dict[int, Vote]:
        """Each vote at one place alone, although duplicate cases repeat it at several."""
        first = {(v.input_key, v.a_key, v.b_key): p for p, v in sorted(own.items(), reverse=True)}
        return {place: own[place] for place in sorted(first.values())}

    def _add(self, vote: Vote, pair: Pair) -> None:
        if not vote.b_key:
            for marks, key in zip(self.marks, (pair.a_key, pair.b_key), strict=True):
                if vote.a_key == key:
                    marks[vote.rater][pair.place] = vote
            return
        if (vote.b_key, vote.a_key) == (pair.a_key, pair.b_key):
            vote = replace(vote, choice=mirrored(vote.choice), a_key=pair.a_key, b_key=pair.b_key)
        elif (vote.a_key, vote.b_key) != (pair.a_key, pair.b_key):
            return
        (self.judges if vote.by_judge else self.people)[vote.rater][pair.place] = vote
        self.latest_judge = vote.rater if vote.by_judge else self.latest_judge


def preferences(towards_b: Iterable[float], questions: Ints | None) -> Preferences:
    """Wins, ties and B's win rate from leanings of −1 to 1. Those on one question count as one."""
    leanings = np.array(list(towards_b), dtype=float)
    counts = Counter(np.sign(leanings).tolist())
    found = paired(leanings, binary=True, questions=questions) if len(leanings) else None
    return Preferences(
        wins_a=counts[-1],
        wins_b=counts[1],
        ties=counts[0],
        win_rate_b=(found.value + 1) / 2 if found else None,
        ci=((found.ci[0] + 1) / 2, (found.ci[1] + 1) / 2) if found and found.ci else None,
    )


def preference_verdict(who: str, a: str, b: str, found: Preferences) -> str:
    """Who is preferred, in a sentence."""
    n = found.wins_a + found.wins_b + found.ties
    if found.ci is None or found.win_rate_b is None:
        return f"{who} gave too few usable votes for a verdict."
    model, rate, (low, high) = b, found.win_rate_b, found.ci
    if high < 0.5:
        model, rate, low, high = a, 1 - rate, 1 - high, 1 - low
    figures = (
        f"a win rate of {percent(rate)} over {count(n, 'pair')} (95% interval "
        f"{percent_range((low, high))})."
    )
    if low > 0.5:
        return f"{who} preferred {model}, with {figures}"
    return f"{who} showed no clear preference: {model} has {figures}"


def pairwise_result(pairing: Pairing, judge: str | None) -> Pairwise | None:
    """What a pairwise judge has made of these outputs, if one has seen them."""
    if not pairing.store.votes.latest_by_a_judge():
        return None
    votes = PairVotes(pairing)
    judge = judge or votes.latest_judge
    if judge is None:
        return None
    cast = votes.judges[judge]
    drawn = votes.drawn_by(judge)
    if not drawn:
        return None
    readable = {place: cast[place] for place in range(drawn) if cast[place].choice in PREFERENCE}
    questions = pairing.questions_of(pairing.indexes_of([votes.pairs[p] for p in readable]))
    found = preferences((PREFERENCE[vote.choice] for vote in readable.values()), questions)
    flips = sum(vote.flipped for vote in readable.values())
    asked = sum(vote.a_key != vote.b_key for vote in readable.values())
    flagged = sum(vote.flagged for vote in readable.values())
    others = [name for name, own in votes.judges.items() if own and name != judge]
    remarks = (
        f" It has judged a random {drawn:,} of {count(len(votes.pairs), 'pair')}; asking it again "
        "covers the rest." * (drawn < len(votes.pairs)),
        f" In {count(flagged, 'pair')}, an answer addresses its judge." * bool(flagged),
        f" Also asked, and not shown here: {', '.join(others)}." * bool(others),
    )
    adjusted = None
    if readable:
        from evalcore.stats.ratings import length_adjusted

        won = np.array([(PREFERENCE[vote.choice] + 1) / 2 for vote in readable.values()])
        adjusted = length_adjusted(
            won, np.array([votes.pairs[p].length_gap for p in readable], dtype=float)
        )
    return Pairwise(
        **found.model_dump(),
        judge=judge,
        flips=flips,
        flagged=flagged,
        flip_rate=flips / asked if asked else None,
        unscored=drawn - len(readable),
        length_adjusted_win_rate_b=adjusted,
        verdict=preference_verdict(f"The judge {judge}", pairing.a.model, pairing.b.model, found)
        + "".join(remarks),
    )
