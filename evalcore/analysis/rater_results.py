"""What each rater made of two runs' answers."""

from collections import Counter
from dataclasses import replace

import numpy as np

from evalcore.analysis.comparison_records import RaterResult
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues, winner_of
from evalcore.analysis.preference import raters_of, values_of
from evalcore.analysis.rater_values import preferences, win_rate
from evalcore.analysis.tuning_effect import tuning_effect
from evalcore.records.votes import PREFERENCE
from evalcore.stats.betting import bets_needed
from evalcore.stats.intervals import SMALLEST_GAP, Estimate, Ints, cases_needed, roughly


def rater_results(votes: PairVotes, clusters: Ints | None = None) -> tuple[RaterResult, ...]:
    """Return the result of all people, of each reviewer if there are several, and of each judge.

    `clusters` has a number for each case, which related cases share.
    """
    return tuple(
        rater_result(votes, replace(values_of(votes, rater), clusters=clusters))
        for rater in raters_of(votes)
        if rater.kind != "reviewer" or len(votes.people) > 1
    )


def rater_result(votes: PairVotes, values: PairedValues) -> RaterResult:
    """Return the figures of one rater's values."""
    rater = _rater_of(values)
    is_judge = rater.kind == "judge"
    voters = votes.judges if is_judge else votes.people
    if rater.kind != "people":
        voters = {rater.name: voters[rater.name]}
    is_counted = values.counted[votes.index_by_place].tolist()
    counted = [
        vote
        for by_place in voters.values()
        for place, vote in by_place.items()
        if is_counted[place]
    ]
    readable = [vote for vote in counted if vote.choice in PREFERENCE]
    failures = [vote.note for vote in counted if vote.choice not in PREFERENCE]
    flips = sum(vote.flipped for vote in readable)
    # Identical answers tie without a call, so they had no chance to flip.
    # Nor had a file's judge, of which one verdict is known.
    could_flip = sum(
        is_judge and not vote.is_on_identical and (not vote.source or bool(vote.shown_first))
        for vote in readable
    )
    identical = 0
    if not is_judge:
        identical = len(votes.pairs) - len(
            set(votes.differing_places).union(_places(votes, values))
        )
    beyond = sum(len(by_place) for by_place in voters.values()) - len(counted)
    voters_by_place = Counter(place for by_place in voters.values() for place in by_place)
    shared = sum(is_counted[place] for place, n in voters_by_place.items() if n > 1)
    at_equal_length = _win_rate_at_equal_length(votes, values)
    return RaterResult(
        **preferences(values).model_dump(),
        rater=rater.name,
        kind=rater.kind,
        winner=winner_of(values.overall),
        assisting_judge=values.assistance.judge if values.assistance else None,
        reviewers=() if is_judge else tuple(dict.fromkeys(vote.rater for vote in readable)),
        flips=flips,
        flip_rate=flips / could_flip if could_flip else None,
        flagged=sum(vote.flagged for vote in readable),
        unscored=int(values.missing.sum()),
        length_adjusted_win_rate_b=at_equal_length.value if at_equal_length else None,
        length_adjusted_ci=at_equal_length.ci if at_equal_length else None,
        shared=shared,
        opposed=int((values.used & (values.a.values > 0) & (values.b.values > 0)).sum()),
        distinct_questions=values.distinct_questions,
        pairs_available=len(votes.pairs) - identical,
        identical=identical,
        set_aside=0 if values.stopped_early else beyond,
        failure=next((note for note in failures if note), None) if is_judge else None,
        stopped_early=values.stopped_early,
        votes_needed=votes_needed(values),
        tuned=tuning_effect(values),
        verdict="",
    )


def votes_needed(values: PairedValues) -> int | None:
    """With no winner, return about how many more votes would settle the gap seen so far."""
    overall = values.overall
    if overall is None or overall.ci is None or overall.sign or values.clusters is not None:
        return None
    gap = max(abs(overall.value), SMALLEST_GAP)
    if values.could_stop_early:
        return bets_needed(overall, values.distinct_questions, gap)
    more = cases_needed(values.sums(), gap) - values.distinct_questions
    return roughly(more) if more > 0 else None


def _rater_of(values: PairedValues) -> Rater:
    name = values.rater or ALL_PEOPLE.name
    if values.by_judge:
        return Rater("judge", name)
    return ALL_PEOPLE if name == ALL_PEOPLE.name else Rater("reviewer", name)


def _places(votes: PairVotes, values: PairedValues) -> list[int]:
    """Return the places, in the order of review, of the pairs that an estimate is made from."""
    return list(np.flatnonzero(values.used[votes.index_by_place]).tolist())


def _win_rate_at_equal_length(votes: PairVotes, values: PairedValues) -> Estimate | None:
    places = _places(votes, values)
    # Identical answers tie whatever the rater thinks of length, so they stay out of the fit.
    differing = sorted(set(places).intersection(votes.places_to_judge))
    if not differing:
        return None
    # This module loads scipy.sparse, which a comparison without votes should not wait for.
    from evalcore.stats.ratings import length_adjusted

    indexes = votes.index_by_place[differing]
    b_won = np.array([win_rate(gap) for gap in values.gaps[indexes].tolist()])
    length_gaps = np.array([votes.pairs[place].length_gap for place in differing], dtype=float)
    questions = indexes if values.questions is None else np.unique(values.questions[indexes])
    estimate = length_adjusted(b_won, length_gaps, len(questions))
    if estimate is None or estimate.ci is None:
        return None

    def with_identical(rate: float) -> float:
        return 0.5 + (rate - 0.5) * len(differing) / len(places)

    low, high = estimate.ci
    return Estimate(with_identical(estimate.value), (with_identical(low), with_identical(high)))
