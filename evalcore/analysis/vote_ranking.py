"""Ranking several runs by the votes between them, whether cast here or read from their file."""

from collections.abc import Iterable, Mapping, Sequence

from evalcore.analysis.battles import Battle, ModelRating, rate_models
from evalcore.analysis.leader import Matchup, certain_wins
from evalcore.analysis.leaderboard_records import HeadToHead, Leaderboard, Standing, possible_ranks
from evalcore.analysis.matchups import (
    main_raters,
    raters_among,
    values_by,
    votes_among,
)
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import distinct_names
from evalcore.analysis.preference import find_rater, no_votes_message, preference_values
from evalcore.analysis.rater_values import preferences, win_rate
from evalcore.analysis.summaries import result_counts
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.runs import Run
from evalcore.stats.intervals import ALPHA, holm
from evalcore.store import Store


def rank_by_votes(store: Store, runs: Sequence[Run], rater_name: str | None = None) -> Leaderboard:
    """Rank runs by one rater's votes. Models that those do not link with the most others are left out.

    By default the rater is people, with a judge's help as in a comparison, unless a judge's votes
    link more of the models.

    Raises a NoVotesError if nobody has voted, and an EvalcoreError if none of the rater's votes count.
    """
    names = distinct_names(runs)
    votes = votes_among(store, runs)
    raters = raters_among(votes.values())
    if not raters:
        raise NoVotesError(no_votes_message(runs))
    candidates = [find_rater(rater_name, raters)] if rater_name else main_raters(raters)
    by_rater = {rater: values_by(rater, votes) for rater in candidates}
    rater = max(candidates, key=lambda each: len(_largest_group(by_rater[each])))
    values = by_rater[rater]
    if not values:
        raise EvalcoreError(_no_usable_votes_message(votes.values()))
    if rater == ALL_PEOPLE and not rater_name:
        for matchup in values:
            if votes[matchup].judges:
                values[matchup] = preference_values(votes[matchup].pairing)

    any_look = any(each.could_stop_early for each in values.values())
    head_to_head = _head_to_head(names, values, any_look=any_look)
    linked = _largest_group(values)
    among_linked = {matchup: each for matchup, each in values.items() if matchup[0] in linked}
    ratings = _ratings(rater, names, among_linked, votes)
    tuned_cases = _tuned_cases(names, among_linked)
    if any_look or tuned_cases:
        # Resampled ranks hold only for a number of votes that was fixed beforehand, and know
        # nothing of tuning.
        ranks = {name: possible_ranks(name, head_to_head, len(ratings)) for name in names}
    else:
        ranks = {rating.model: _widened_ranks(rating, head_to_head) for rating in ratings}
    ratings = [rating.replace(ranks=ranks[rating.model]) for rating in ratings]
    ratings.sort(key=lambda rating: rating.ranks != (1, 1))

    run_by_name = dict(zip(names, runs, strict=True))
    pairs = sum(each.used_cases for each in among_linked.values())
    return Leaderboard(
        metric=PREFERENCE_METRIC,
        cases=pairs,
        distinct_questions=sum(each.distinct_questions for each in among_linked.values()),
        overlap_scorers=(),
        left_out=sum(int(each.missing.sum()) for each in among_linked.values()),
        lacking=(),
        standings=tuple(
            _standing(run_by_name[rating.model], rating, tuned_cases.get(rating.model, 0))
            for rating in ratings
        ),
        head_to_head=head_to_head,
        ratings=tuple(ratings),
        unrated=(),
        rater=rater.name,
        rater_kind=rater.kind,
        raters=tuple(dict.fromkeys(each.name for each in raters)),
        assisting_judges=tuple(
            dict.fromkeys(each.assistance.judge for each in values.values() if each.assistance)
        ),
        unranked=tuple(name for number, name in enumerate(names) if number not in linked),
    )


def ratings_of_main_raters(
    store: Store, runs: Sequence[Run]
) -> tuple[tuple[ModelRating, ...], tuple[str, ...]]:
    """Return the ratings by all people and by each judge, and the raters whose votes give none."""
    names = distinct_names(runs)
    votes = votes_among(store, runs)
    ratings: list[ModelRating] = []
    unrated = []
    for rater in main_raters(raters_among(votes.values())):
        values = values_by(rater, votes)
        if len(_largest_group(values)) < len(set().union(*values)):
            unrated.append(rater.name)
        elif _tuned_cases(names, values):
            any_look = any(each.could_stop_early for each in values.values())
            head_to_head = _head_to_head(names, values, any_look=any_look)
            rated = _ratings(rater, names, values, votes)
            for rating in rated:
                ranks = possible_ranks(rating.model, head_to_head, len(rated))
                ratings.append(rating.replace(ranks=ranks))
        elif values:
            ratings += _ratings(rater, names, values, votes)
    return tuple(ratings), tuple(unrated)


def _largest_group(matchups: Iterable[Matchup]) -> set[int]:
    """Return the most runs that meet each other, directly or through others."""
    groups: list[set[int]] = []
    for matchup in matchups:
        touched = [group for group in groups if not group.isdisjoint(matchup)]
        groups = [group for group in groups if group.isdisjoint(matchup)]
        groups.append(set(matchup).union(*touched))
    return max(groups, key=len, default=set())


def _ratings(
    rater: Rater,
    names: Sequence[str],
    values: Mapping[Matchup, PairedValues],
    votes: Mapping[Matchup, PairVotes],
) -> list[ModelRating]:
    """Rate runs that all meet, best first. Each pair of answers is one battle."""
    battles = []
    for (a, b), each in values.items():
        used, gaps = each.used.tolist(), each.gaps.tolist()
        for pair, index in zip(votes[a, b].pairs, votes[a, b].index_by_place.tolist(), strict=True):
            if used[index]:
                input_key = pair.input_key or pair.case_id
                battles.append(Battle(names[a], names[b], win_rate(gaps[index]), input_key))
    ratings = rate_models(rater.name, battles)
    assert ratings
    return ratings


def _head_to_head(
    names: Sequence[str], values: Mapping[Matchup, PairedValues], *, any_look: bool
) -> tuple[HeadToHead, ...]:
    """Test each two runs that have met. With `any_look`, by the rule that ends a review."""
    estimates = {matchup: each.overall for matchup, each in values.items() if each.overall}
    if any_look:
        clear = {tuple(sorted(win)) for win in certain_wins(estimates, len(names))}
    else:
        p_values = holm([estimate.p_value for estimate in estimates.values()])
        clear = {matchup for matchup, p in zip(estimates, p_values, strict=True) if p < ALPHA}
    return tuple(
        HeadToHead(
            a=names[a],
            b=names[b],
            difference=estimate.value,
            clear=(a, b) in clear,
            votes=preferences(values[a, b]),
        )
        for (a, b), estimate in estimates.items()
    )


def _widened_ranks(rating: ModelRating, head_to_head: Sequence[HeadToHead]) -> tuple[int, int]:
    """Return a rating's ranks. A model that another clearly beats is never certain to be first."""
    best, worst = rating.ranks
    is_beaten = possible_ranks(rating.model, head_to_head, worst)[0] > 1
    return (best, max(worst, 2)) if is_beaten else (best, worst)


def _tuned_cases(names: Sequence[str], values: Mapping[Matchup, PairedValues]) -> dict[str, int]:
    """Return, for each tuned run, the most cases that it was tuned on in any of its matchups."""
    counts: dict[str, int] = {}
    for matchup, each in values.items():
        if each.tuning is None:
            continue
        for number, side in zip(matchup, (each.tuning.a, each.tuning.b), strict=True):
            if cases := int((side.tuned & each.used).sum()):
                counts[names[number]] = max(cases, counts.get(names[number], 0))
    return counts


def _standing(run: Run, rating: ModelRating, tuned_cases: int) -> Standing:
    low, high = rating.ci
    return Standing(
        run_id=run.id,
        model=rating.model,
        value=_win_rate_against_average(rating.rating),
        ci=(_win_rate_against_average(low), _win_rate_against_average(high)),
        ranks=rating.ranks,
        cost_per_1000_usd=run.totals.cost_per_1000_usd,
        counts=result_counts(run).replace(unscored=0),
        rescored=False,
        tuned_cases=tuned_cases,
    )


def _win_rate_against_average(rating: float) -> float:
    return float(1 / (1 + 10 ** ((1000 - rating) / 400)))


def _no_usable_votes_message(matchups: Iterable[PairVotes]) -> str:
    for votes in matchups:
        for judge, by_place in votes.judges.items():
            for vote in by_place.values():
                if vote.choice == "unreadable" and vote.note:
                    return f"The judge {judge} has given no usable vote. {vote.note}"
    return (
        "No vote on these runs counts yet. Votes count only in the random order of review, up to "
        "the first pair that has none."
    )
