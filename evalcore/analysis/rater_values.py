"""The votes that bear on two runs, and the paired values that a rater's votes give."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.records.votes import PREFERENCE, Vote, mirrored
from evalcore.store.votes import Pair

PREFERENCE_METRIC = "preference"
VotesByRater = dict[str, dict[int, Vote]]
"""For each rater's name, their vote at each place in the order of review."""


@dataclass(frozen=True)
class Rater:
    """Whose votes to read: one pairwise judge's, one reviewer's, or all people's together."""

    kind: Literal["judge", "reviewer", "people"]
    name: str


ALL_PEOPLE = Rater("people", "people")


class PairVotes:
    """The votes on the answers of two runs, turned so that "a" always means run A."""

    def __init__(self, pairing: Pairing) -> None:
        votes = pairing.store.votes.on_inputs_of(pairing.a)
        self.pairing = pairing
        # Most comparisons have no votes, and should not pay for reading the order of review.
        self.pairs = pairing.pairs if votes else []
        self.differing_places = pairing.differing_places if votes else []
        self.index_by_place = pairing.index_by_place if votes else np.zeros(0, dtype=np.int64)
        self.people: VotesByRater = defaultdict(dict)
        self.judges: VotesByRater = defaultdict(dict)
        self.marks: tuple[VotesByRater, VotesByRater] = (defaultdict(dict), defaultdict(dict))
        """The marks of pass or fail on A's answers, and those on B's."""
        self.latest_judge: str | None = None
        for vote in votes:
            for pair in pairing.pairs_by_input.get(vote.input_key, ()):
                if vote.b_key:
                    self._add_choice(vote, pair)
                else:
                    self._add_mark(vote, pair)

    def cast_by(self, rater: Rater) -> list[dict[int, Vote]]:
        """Return the votes by place of each judge or person that a rater stands for."""
        if rater.kind == "people":
            return list(self.people.values())
        by_name = self.judges if rater.kind == "judge" else self.people
        return [by_name.get(rater.name, {})]

    def _add_mark(self, vote: Vote, pair: Pair) -> None:
        marks_a, marks_b = self.marks
        if vote.a_key == pair.a_key:
            marks_a[vote.rater][pair.place] = vote
        if vote.a_key == pair.b_key:
            marks_b[vote.rater][pair.place] = vote

    def _add_choice(self, vote: Vote, pair: Pair) -> None:
        if (vote.b_key, vote.a_key) == (pair.a_key, pair.b_key):
            vote = replace(vote, choice=mirrored(vote.choice), a_key=pair.a_key, b_key=pair.b_key)
        elif (vote.a_key, vote.b_key) != (pair.a_key, pair.b_key):
            return
        if vote.by_judge:
            self.judges[vote.rater][pair.place] = vote
            self.latest_judge = vote.rater
        else:
            self.people[vote.rater][pair.place] = vote


def unbroken_start(places: Iterable[int], voted: Container[int]) -> list[int]:
    """Return the places of a review queue up to the first one that has no vote.

    The queue is in random order, so these are a random sample. Votes beyond them are not: they
    were chosen by hand, or carried over from another comparison for the answers that did not change.
    """
    start = []
    for place in places:
        if place not in voted:
            break
        start.append(place)
    return start


def without_duplicates(votes: Mapping[int, Vote]) -> dict[int, Vote]:
    """Keep each vote at its first place only. Duplicate cases repeat one vote at several places."""
    seen = set()
    kept = {}
    for place in sorted(votes):
        vote = votes[place]
        texts = (vote.input_key, vote.a_key, vote.b_key)
        if texts not in seen:
            seen.add(texts)
            kept[place] = vote
    return kept


def rater_values(votes: PairVotes, rater: Rater) -> PairedValues:
    """Return a rater's votes as paired values. A side's value is its share of a case's wins.

    A tie is a win for neither, so the mean gap is B's share of wins less A's. Several people's votes
    on one case are averaged. Every readable vote has a value, but only the unbroken start of the
    review queue is counted. People are never shown two identical answers, so their queue skips those.
    """
    pairing = votes.pairing
    index_by_place = votes.index_by_place.tolist()
    wins_a, wins_b, readable = np.zeros((3, pairing.size))
    voted = set()
    for votes_by_place in votes.cast_by(rater):
        for place, vote in votes_by_place.items():
            if vote.choice in PREFERENCE:
                index = index_by_place[place]
                readable[index] += 1
                if vote.choice == "a":
                    wins_a[index] += 1
                elif vote.choice == "b":
                    wins_b[index] += 1
                voted.add(place)
            elif rater.kind == "judge":
                # The judge was asked in its turn, so this is a missing value and not a break.
                voted.add(place)
    readable[readable == 0] = np.nan

    queue = range(len(votes.pairs)) if rater.kind == "judge" else votes.differing_places
    drawn = np.zeros(pairing.size, dtype=bool)
    drawn[votes.index_by_place[unbroken_start(queue, voted)]] = True
    return PairedValues(
        name=PREFERENCE_METRIC,
        title="share of wins",
        a=CaseValues.of(wins_a / readable),
        b=CaseValues.of(wins_b / readable),
        in_sample=drawn,
        counted=drawn,
        binary=True,
        questions=pairing.questions,
        rater=rater.name,
    )


def win_rate(gap: float) -> float:
    """Convert B's share of wins less A's to B's win rate, in which a tie counts as half."""
    return (gap + 1) / 2


def preferences(values: PairedValues) -> Preferences:
    """Count the wins and ties in a rater's values, and estimate B's win rate."""
    gaps = values.gaps[values.used]
    win_rate_b = ci = None
    if estimate := values.overall:
        win_rate_b = win_rate(estimate.value)
        if estimate.ci:
            ci = (win_rate(estimate.ci[0]), win_rate(estimate.ci[1]))
    return Preferences(
        wins_a=int((gaps < 0).sum()),
        wins_b=int((gaps > 0).sum()),
        ties=int((gaps == 0).sum()),
        win_rate_b=win_rate_b,
        ci=ci,
    )
