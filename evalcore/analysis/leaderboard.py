"""Ranking several runs: on the cases for which all of them have a score, or else by votes."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from evalcore.analysis.leaderboard_records import HeadToHead, Leaderboard, Standing, possible_ranks
from evalcore.analysis.metrics import default_metric, is_preference, is_retrieval, require_scores
from evalcore.analysis.pairing import distinct_names
from evalcore.analysis.refuted_leads import is_refuted, may_have_reviews
from evalcore.analysis.summaries import result_counts
from evalcore.analysis.tuned_cases import tuned_masks
from evalcore.analysis.value_table import ValueTable, value_table
from evalcore.analysis.vote_ranking import rank_by_votes, ratings_of_main_raters
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.stats.intervals import (
    ALPHA,
    Estimate,
    Floats,
    Ints,
    Mask,
    holm,
    mean_interval,
    sums_of,
)
from evalcore.store import Store


def leaderboard(
    store: Store, runs: Sequence[Run], metric_name: str | None = None, rater: str | None = None
) -> Leaderboard:
    """Rank runs by their scores or by votes. Raises an EvalcoreError if they cannot be ranked."""
    if len(runs) < 2:
        raise EvalcoreError("A leaderboard needs at least two runs.")
    if is_preference(metric_name, rater, runs):
        return rank_by_votes(store, runs, rater).replace(sample=sample_of(*runs))
    _require_rankable(runs, metric_name)
    metric_name = metric_name or default_metric(runs)
    board = _rank_by_scores(store, runs, metric_name)
    corrected = sum(run.totals.corrected for run in runs)
    if not corrected:
        return board
    try:
        without = _rank_by_scores(store, [run.uncorrected for run in runs], metric_name).standings
    except EvalcoreError:  # People have decided nearly all the cases that have a score.
        without = ()
    decided = sum(run.totals.decided for run in runs)
    return board.replace(corrected=corrected, decided=decided, uncorrected=without)


def _rank_by_scores(store: Store, runs: Sequence[Run], metric_name: str) -> Leaderboard:
    names = distinct_names(runs)
    read = value_table(store, runs, metric_name)
    unscored = np.isnan(read.values)
    scored_by_all = unscored.sum(axis=0) == 0
    scored_only_by_others = unscored & ~unscored.all(axis=0) & ~read.undrawn
    table, binary = read.values[:, scored_by_all], read.binary
    questions = read.questions(scored_by_all)
    cases = int(scored_by_all.sum())
    distinct_questions = cases if questions is None else len(np.unique(questions))
    if distinct_questions < 2:
        raise EvalcoreError("These runs have too few scored cases in common to be ranked.")

    sample = sample_of(*runs)
    if sample:  # A judge's own sample is not the start of the same order.
        sample = sample.replace(cases=min(sample.cases, int((~read.undrawn).sum())))
    estimates, tunings = {}, []
    for a, b in combinations(range(len(runs)), 2):
        values = read.paired(a, b, scored_by_all)
        estimates[names[a], names[b]] = values.estimate(values.used)
        tunings.append(values.tuning)
    head_to_head = tuple(
        _after_missing_scores(read, names, matchup) for matchup in _head_to_head(estimates)
    )
    if any(may_have_reviews(store, run) for run in {run.dataset.id: run for run in runs}.values()):
        run_by_name = dict(zip(names, runs, strict=True))
        head_to_head = tuple(
            _after_reviews(store, matchup, run_by_name, metric_name) for matchup in head_to_head
        )
    standings = [
        Standing(
            run_id=run.id,
            model=name,
            value=float(run_values.mean()),
            ci=mean_interval(sums_of(run_values, questions), binary=binary),
            ranks=possible_ranks(name, head_to_head, len(runs)),
            cost_per_1000_usd=run.totals.cost_per_1000_usd,
            counts=result_counts(run),
            rescored=bool(run.rescored_as),
            retrieval=run.retrieval,
        )
        for run, name, run_values in zip(runs, names, table, strict=True)
    ]
    untuned_cases = None
    if any(tunings):
        sides = zip(runs, read.positions[:, scored_by_all], strict=True)
        tuned = np.array([tuned_masks(*side)[0] for side in sides])
        untuned_cases = int((~tuned.any(axis=0)).sum())
        standings = _with_untuned_values(standings, table, tuned, binary, questions)
    ratings, unrated = ratings_of_main_raters(store, runs)
    return Leaderboard(
        metric=read.last_pair.name,
        cases=cases,
        distinct_questions=distinct_questions,
        overlap_scorers=read.last_pair.caveats.overlap_scorers,
        left_out=int(scored_only_by_others.any(axis=0).sum()),
        lacking=tuple(name for row, name in enumerate(names) if scored_only_by_others[row].any()),
        standings=tuple(sorted(standings, key=lambda standing: -standing.value)),
        head_to_head=head_to_head,
        ratings=ratings,
        unrated=unrated,
        scale=read.last_pair.written_scale,
        untuned_cases=untuned_cases,
        sample=sample,
        tuned_failures=any(tuning.failures.any() for tuning in tunings if tuning),
    )


def _with_untuned_values(
    standings: Sequence[Standing], table: Floats, tuned: Mask, binary: bool, questions: Ints | None
) -> list[Standing]:
    """Add each run's mean over the cases that no run was tuned on. `tuned` is laid out as `table`."""
    untuned = ~tuned.any(axis=0)
    result = []
    for standing, run_values, run_tuned in zip(standings, table[:, untuned], tuned, strict=True):
        sums = sums_of(run_values, None if questions is None else questions[untuned])
        result.append(
            standing.replace(
                tuned_cases=int(run_tuned.sum()),
                untuned_value=float(run_values.mean()) if untuned.any() else None,
                untuned_ci=mean_interval(sums, binary=binary),
            )
        )
    return result


def _require_rankable(runs: Sequence[Run], metric: str | None) -> None:
    if not is_retrieval(metric, runs):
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


def _head_to_head(gaps: Mapping[tuple[str, str], Estimate]) -> tuple[HeadToHead, ...]:
    """Say which of the gaps between each two models are clear, allowing for their number."""
    p_values = holm([gap.p_value for gap in gaps.values()])
    return tuple(
        HeadToHead(a=a, b=b, difference=gap.value, clear=p_value < ALPHA)
        for ((a, b), gap), p_value in zip(gaps.items(), p_values, strict=True)
    )


def _after_missing_scores(read: ValueTable, names: list[str], matchup: HeadToHead) -> HeadToHead:
    """Take back a clear lead, if it is gone once the leader's errors and unscored answers fail."""
    loser, leader = names.index(matchup.a), names.index(matchup.b)
    if matchup.difference < 0:
        loser, leader = leader, loser
    counts = result_counts(read.runs[leader])
    if not matchup.clear or not (counts.errors or counts.unscored):
        return matchup
    values = read.paired(loser, leader, read.counted & ~read.undrawn).failing_where_missing("b")
    if values.gaps[values.used].mean() > 0:
        return matchup
    return matchup.replace(clear=False, rests_on_missing=True)


def _after_reviews(
    store: Store, matchup: HeadToHead, run_by_name: Mapping[str, Run], metric: str
) -> HeadToHead:
    """Take back a clear lead, if people's reviews contradict it."""
    if matchup.clear and is_refuted(store, run_by_name[matchup.a], run_by_name[matchup.b], metric):
        return matchup.replace(clear=False, refuted=True)
    return matchup
