"""The paired values that a rater's votes give."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater
from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.vote_stopping import VoteBettor
from evalcore.records.votes import PREFERENCE, Vote
from evalcore.stats.betting import first_certain_case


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
        texts = (vote.input_key, vote.sides, vote.source, vote.row)
        if texts not in seen:
            seen.add(texts)
            kept[place] = vote
    return kept


def rater_values(votes: PairVotes, rater: Rater) -> PairedValues:
    """Return a rater's votes as paired values. A side's value is its share of a case's wins.

    A tie is a win for neither, so the mean gap is B's share of wins less A's. Several people's votes
    on one case are averaged. Every readable vote has a value, but only the unbroken start of the
    review queue is counted.
    """
    if rater.kind == "judge":
        return _judge_values(votes, rater.name)
    # People are never shown two identical answers, so their queue skips those.
    reviewed = unbroken_start(votes.differing_places, _readable_places(votes.cast_by(ALL_PEOPLE)))
    voters = votes.cast_by(rater)
    # A reviewer who skips what others have reviewed still has a random share of that start.
    own_places = _readable_places(voters)
    counted = [place for place in reviewed if place in own_places]
    values = _shares_of_wins(votes, voters, counted, rater.name)
    # A reviewer sees the result after each vote. Only a whole file of votes had no such looks.
    is_whole_file = len(reviewed) == len(votes.differing_places) and not any_sequential(voters)
    return replace(values, could_stop_early=not is_whole_file)


def file_values(votes: PairVotes, voters: Sequence[Mapping[int, Vote]], rater: str) -> PairedValues:
    """Return a file's choices as paired values.

    They are about all of its pairs, so a pair without one counts as missing.
    """
    places = set(votes.differing_places).union(*voters)
    values = _shares_of_wins(votes, voters, sorted(places), rater)
    return replace(values, could_stop_early=any_sequential(voters))


def _judge_values(votes: PairVotes, judge: str) -> PairedValues:
    by_place = votes.judges.get(judge, {})
    # A judge was asked in its turn, so its unreadable vote is a missing value and no break.
    counted = unbroken_start(range(len(votes.pairs)), by_place)
    if votes.places_to_judge and not votes.verdicts_of(judge):
        # The ties of identical answers would pass off a judge that only failed as an undecided one.
        counted = [place for place in counted if by_place[place].choice not in PREFERENCE]
    could_stop_early = any(by_place[place].could_stop_early for place in counted)
    values = _shares_of_wins(votes, [by_place], counted, judge)
    stopped_early = False
    if could_stop_early and (certain_after := _places_until_certain(votes, values, counted)):
        # Calls that were under way when the winner became certain come after the test has ended.
        stopped_early = certain_after < len(votes.pairs)
        values = _shares_of_wins(votes, [by_place], counted[:certain_after], judge)
    flipped = np.zeros(votes.pairing.size, dtype=bool)
    flipped[votes.index_by_place[[place for place in by_place if by_place[place].flipped]]] = True
    return replace(
        values,
        by_judge=True,
        could_stop_early=could_stop_early,
        stopped_early=stopped_early,
        flipped=flipped,
    )


def _places_until_certain(votes: PairVotes, values: PairedValues, places: list[int]) -> int | None:
    """Return after how many of the queue's first `places` a winner is certain, if it ever is."""
    indexes = votes.index_by_place[places]
    readable = np.flatnonzero(~np.isnan(values.gaps[indexes]))
    gaps = values.gaps[indexes[readable]]
    questions = None if values.questions is None else values.questions[indexes[readable]]
    if values.tuning:
        bettor = VoteBettor(values.tuning)
        for turn, gap in enumerate(gaps.tolist()):
            question = None if questions is None else int(questions[turn])
            if bettor.certain_after(int(indexes[readable[turn]]), gap, question):
                return int(readable[turn]) + 1
        return None
    bets = first_certain_case(gaps, questions)
    return None if bets is None else int(readable[bets - 1]) + 1


def _readable_places(voters: Iterable[Mapping[int, Vote]]) -> set[int]:
    return {
        place
        for by_place in voters
        for place, vote in by_place.items()
        if vote.choice in PREFERENCE
    }


def any_sequential(voters: Iterable[Mapping[int, Vote]]) -> bool:
    """Return whether any of these raters could stop on seeing the result."""
    return any(vote.is_sequential for by_place in voters for vote in by_place.values())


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
        extensions=pairing.extensions,
        rater=rater,
        tuning=pairing.tuning,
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
