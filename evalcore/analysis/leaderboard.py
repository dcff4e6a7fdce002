"""Ranking several runs on the cases for which all of them have a score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from evalcore.analysis.metrics import default_metric, require_scores
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater, pair_votes
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, distinct_names
from evalcore.analysis.rater_values import unbroken_start
from evalcore.analysis.raters import ModelRating, ratings_by_rater
from evalcore.analysis.score_values import score_values
from evalcore.analysis.summaries import ResultCounts, result_counts
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.base import Interval, Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.votes import Vote
from evalcore.stats.intervals import ALPHA, Floats, Ints, holm, mean_interval, sums_of
from evalcore.stats.questions import coarsest
from evalcore.store import Store


class Standing(Record):
    """One run on a leaderboard.

    Attributes:
        run_id: The run's id.
        model: The model's name, followed by the run's id if the model is ranked more than once.
        value: The run's mean over the cases that all the runs have a score for.
        ci: The 95% interval of that mean.
        ranks: The best and the worst rank that the clear differences leave open.
        cost_per_1000_usd: What 1,000 of its answers cost.
        counts: How many results it has, and how many are errors or unscored.
        rescored: Whether an older version of a scorer graded it, so that it was scored again.
        left_out: The errors and unscored results in words, if they are many.
    """

    run_id: str
    model: str
    value: float
    ci: Interval | None
    ranks: tuple[int, int]
    cost_per_1000_usd: float | None
    counts: ResultCounts
    rescored: bool
    left_out: str = ""


class HeadToHead(Record):
    """The gap between two runs on a leaderboard.

    Attributes:
        a: The first model.
        b: The second model.
        difference: B − A.
        clear: Whether the difference holds after correcting for the number of pairs of runs.
    """

    a: str
    b: str
    difference: float
    clear: bool


class Leaderboard(Record):
    """Several runs, ranked on one metric.

    Attributes:
        metric: What they are ranked on.
        cases: The number of cases that all the runs have a score for.
        distinct_questions: How many different questions those cases ask.
        overlap_scorers: The scorers behind the metric that measure shared words, not meaning.
        left_out: The number of cases that only some of the runs have a score for.
        lacking: The models that lack a score for some of those cases.
        standings: The runs, best first.
        head_to_head: The gap between each two runs.
        ratings: Ratings from the votes of all people together, and of each judge.
        unrated: The raters whose votes give no ratings, because some models never meet in them.
        scale: If the metric is a file's own score, the scale that the fractions stand for.
        verdict: Who leads, in words.
        notes: Sentences on anything else that a reader should know.
    """

    metric: str
    cases: int
    distinct_questions: int
    overlap_scorers: tuple[str, ...]
    left_out: int
    lacking: tuple[str, ...]
    standings: tuple[Standing, ...]
    head_to_head: tuple[HeadToHead, ...]
    ratings: tuple[ModelRating, ...]
    unrated: tuple[str, ...]
    scale: Scale | None = None
    verdict: str = ""
    notes: tuple[str, ...] = ()


def leaderboard(store: Store, runs: Sequence[Run], metric_name: str | None = None) -> Leaderboard:
    """Rank runs that were scored alike. Raises an EvalcoreError if they cannot be ranked."""
    _require_rankable(runs)
    names = distinct_names(runs)
    metric_name = metric_name or default_metric(runs)

    # Pairing each run with the first puts all values in one table, by the first run's positions.
    size = runs[0].dataset.size
    table = np.full((len(runs), size), np.nan)
    binary = True
    groupings = []
    for row, run in enumerate(runs):
        pairing = Pairing(store, runs[0], run)
        values = score_values(pairing, metric_name)
        table[row, pairing.positions_a] = values.b.values
        binary = binary and values.binary
        if values.questions is not None:
            # Negative numbers make each case that this run lacks a question of its own.
            grouping = -1 - np.arange(size)
            grouping[pairing.positions_a] = values.questions
            groupings.append(grouping)

    unscored = np.isnan(table)
    scored_by_all = ~unscored.any(axis=0)
    scored_only_by_others = unscored & ~unscored.all(axis=0)
    table = table[:, scored_by_all]
    questions = coarsest(*(grouping[scored_by_all] for grouping in groupings))
    cases = int(scored_by_all.sum())
    distinct_questions = cases if questions is None else len(np.unique(questions))
    if distinct_questions < 2:
        raise EvalcoreError("These runs have too few scored cases in common to be ranked.")

    head_to_head = _head_to_head(names, table, binary=binary, questions=questions)
    standings = [
        Standing(
            run_id=run.id,
            model=name,
            value=float(run_values.mean()),
            ci=mean_interval(sums_of(run_values, questions), binary=binary),
            ranks=_possible_ranks(name, head_to_head, len(runs)),
            cost_per_1000_usd=run.totals.cost_per_1000_usd,
            counts=result_counts(run),
            rescored=bool(run.rescored_as),
        )
        for run, name, run_values in zip(runs, names, table, strict=True)
    ]
    ratings, unrated = ratings_by_rater(_random_votes(store, runs, names))
    return Leaderboard(
        metric=values.name,
        cases=cases,
        distinct_questions=distinct_questions,
        overlap_scorers=values.caveats.overlap_scorers,
        left_out=int(scored_only_by_others.any(axis=0).sum()),
        lacking=tuple(name for row, name in enumerate(names) if scored_only_by_others[row].any()),
        standings=tuple(sorted(standings, key=lambda standing: -standing.value)),
        head_to_head=head_to_head,
        ratings=ratings,
        unrated=unrated,
        scale=values.scale,
    )


def _require_rankable(runs: Sequence[Run]) -> None:
    if len(runs) < 2:
        raise EvalcoreError("A leaderboard needs at least two runs.")
    require_scores(*runs)
    for run in runs:
        if run.spec.scoring.fingerprint != runs[0].spec.scoring.fingerprint:
            raise EvalcoreError(
                f"Runs {runs[0].id} and {run.id} were scored differently, so they cannot be ranked."
            )
        if run.spec.stop_early_seed:
            raise EvalcoreError(
                f"Run {run.id} could stop early, so it can only be compared with one other."
            )


def _head_to_head(
    names: list[str], table: Floats, *, binary: bool, questions: Ints | None
) -> tuple[HeadToHead, ...]:
    """Test each two rows of a table of values against each other."""
    matchups = list(combinations(range(len(names)), 2))
    estimates = []
    for a, b in matchups:
        values = PairedValues.of_arrays(table[a], table[b], binary=binary, questions=questions)
        estimates.append(values.estimate(values.used))
    p_values = holm([estimate.p_value for estimate in estimates])
    return tuple(
        HeadToHead(a=names[a], b=names[b], difference=estimate.value, clear=p_value < ALPHA)
        for (a, b), estimate, p_value in zip(matchups, estimates, p_values, strict=True)
    )


def _possible_ranks(name: str, head_to_head: Sequence[HeadToHead], runs: int) -> tuple[int, int]:
    best, worst = 1, runs
    for matchup in head_to_head:
        if not matchup.clear or name not in (matchup.a, matchup.b):
            continue
        leader = matchup.b if matchup.difference > 0 else matchup.a
        if leader == name:
            worst -= 1
        else:
            best += 1
    return best, worst


def _random_votes(store: Store, runs: Sequence[Run], names: list[str]) -> dict[str, list[Vote]]:
    """Collect the votes from the random start of each two runs' review queue, by rater.

    Ratings need single votes, and not paired values, because each person's vote is one battle.
    """
    run_by_dataset = {run.dataset.id: run for run in runs}
    datasets_with_votes = {
        dataset_id
        for dataset_id, run in run_by_dataset.items()
        if has_choices(run.dataset) or store.votes.on_inputs_of(run)
    }
    by_rater: dict[str, list[Vote]] = {}
    for a, b in combinations(range(len(runs)), 2):
        if runs[a].dataset.id not in datasets_with_votes:
            continue
        votes = pair_votes(Pairing(store, runs[a], runs[b]))
        raters = [Rater("judge", judge) for judge in votes.judges]
        if votes.people:
            raters.insert(0, ALL_PEOPLE)
        for rater in raters:
            by_rater.setdefault(rater.name, []).extend(
                replace(vote, model_a=names[a], model_b=names[b])
                for vote in _votes_on_random_start(votes, rater)
            )
    return by_rater


def _votes_on_random_start(votes: PairVotes, rater: Rater) -> list[Vote]:
    """Return a rater's votes on the unbroken start of the pairs whose answers differ."""
    voters = votes.cast_by(rater)
    voted = {place for votes_by_place in voters for place in votes_by_place}
    start = unbroken_start(votes.differing_places, voted)
    drawn = []
    for votes_by_place in voters:
        drawn += [votes_by_place[place] for place in start if place in votes_by_place]
    return drawn
