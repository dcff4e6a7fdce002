"""The paired values that a rater's votes give."""

from collections.abc import Container, Iterable, Mapping

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater, voted_places
from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.records.errors import EvalcoreError
from evalcore.records.votes import PREFERENCE, Vote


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
        texts = (vote.input_key, vote.a_key, vote.b_key, vote.source, vote.row)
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
    voters = votes.cast_by(rater)
    voted = set()
    for votes_by_place in voters:
        for place, vote in votes_by_place.items():
            # A judge was asked in its turn, so its unreadable vote is a missing value and no break.
            if vote.choice in PREFERENCE or rater.kind == "judge":
                voted.add(place)
    queue = range(len(votes.pairs)) if rater.kind == "judge" else votes.differing_places
    return _shares_of_wins(votes, voters, unbroken_start(queue, voted), rater.name)


def preference_values(pairing: Pairing) -> PairedValues:
    """Return the values that a verdict on preference rests on: people's, or else a judge's.

    A file's choices are about all of its pairs, so a pair without one counts as missing.

    Raises an EvalcoreError if nobody has chosen between the answers of these runs.
    """
    votes = PairVotes(pairing)
    if votes.in_file.choices:
        voters = dict(votes.in_file.choices)
        for rater, votes_by_place in votes.sampled.choices.items():
            voters[rater] = voters.get(rater, {}) | votes_by_place
        places = sorted(voted_places(voters).union(votes.differing_places))
        return _shares_of_wins(votes, voters.values(), places, ALL_PEOPLE.name)
    raters = [ALL_PEOPLE]
    if votes.latest_judge:
        raters.append(Rater("judge", votes.latest_judge))
    for candidate in raters:
        values = rater_values(votes, candidate)
        if values.used_cases:
            return values
    raise EvalcoreError(
        f"Nobody has chosen between the answers of runs {pairing.a.id} and {pairing.b.id} yet, so "
        "they cannot be compared on preference."
    )


def _shares_of_wins(
    votes: PairVotes, voters: Iterable[Mapping[int, Vote]], counted: list[int], rater: str
) -> PairedValues:
    """Average some raters' votes on each pair. `counted` holds the places that a verdict is about."""
    pairing = votes.pairing
    index_by_place = votes.index_by_place.tolist()
    wins_a, wins_b, readable = np.zeros((3, pairing.size))
    for votes_by_place in voters:
        for place, vote in votes_by_place.items():
            if vote.choice in PREFERENCE:
                index = index_by_place[place]
                readable[index] += 1
                if vote.choice == "a":
                    wins_a[index] += 1
                elif vote.choice == "b":
                    wins_b[index] += 1
    readable[readable == 0] = np.nan

    drawn = np.zeros(pairing.size, dtype=bool)
    drawn[votes.index_by_place[counted]] = True
    return PairedValues(
        name=PREFERENCE_METRIC,
        title="share of wins",
        a=CaseValues.of(wins_a / readable),
        b=CaseValues.of(wins_b / readable),
        in_sample=drawn,
        counted=drawn,
        binary=True,
        questions=pairing.questions,
        rater=rater,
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
