"""Holding each cell of a suite against the last time, and marking the changes that are real."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evalcore.analysis.metrics import moments_of
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, judge_may_waver
from evalcore.analysis.refuted_leads import is_refuted, may_have_reviews
from evalcore.analysis.score_values import score_values
from evalcore.analysis.suites.columns import Column
from evalcore.analysis.suites.leads import gap_limits
from evalcore.analysis.suites.records import MOST_LACKING, SinceLast, SuiteCell, Untested
from evalcore.analysis.summaries import result_counts
from evalcore.analysis.trend_changes import all_changes, metric_fingerprint
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.suites import SuiteRound
from evalcore.stats.intervals import ALPHA, holm
from evalcore.store import Store


class _Test(NamedTuple):
    """A cell against its earlier run, before the correction for the number of cells."""

    column: Column
    model: str
    earlier: Run
    since_last: SinceLast
    p_value: float | None = None
    survives: bool = False
    """Whether its direction would hold if every missing score went the other way."""


def earlier_run_ids(rounds: Sequence[SuiteRound], dataset: str, model: str) -> Iterator[str]:
    """Yield a cell's runs in some rounds, in the order of those."""
    for each in rounds:
        for column in each.columns:
            if column.name == dataset and model in column.runs:
                yield column.runs[model]


def is_whole(run: Run) -> bool:
    """Whether a run has ended with nearly all its answers, so that a later one can be held to it."""
    answers = run.totals.results - run.totals.errors
    is_graded = run.totals.scores.n or run.retrieval
    return bool(is_graded) and not run.live and answers >= (1 - MOST_LACKING) * run.planned


def mark_changes(
    store: Store, columns: Sequence[Column], earlier: Mapping[tuple[str, str], Run]
) -> None:
    """Fill in each cell's change. `earlier` has the last time's run, by dataset and model."""
    tests = [
        _test(store, column, cell, earlier[cell.dataset, cell.model])
        for column in columns
        for cell in column.cells.values()
        if (cell.dataset, cell.model) in earlier
    ]
    # A cell that is not tested still counts, so that a look at a running suite is no easier. One
    # with old answers could never have been a test.
    counted = [index for index, test in enumerate(tests) if not test.since_last.unchanged_since]
    adjusted = dict(zip(counted, holm([tests[index].p_value for index in counted]), strict=True))
    for index, test in enumerate(tests):
        since_last, change, p_adjusted = test.since_last, None, adjusted.get(index, 1.0)
        if test.p_value is not None:
            since_last = since_last.replace(p_adjusted=p_adjusted)
        if p_adjusted < ALPHA:
            if doubt := _doubt(store, test):
                since_last = since_last.replace(untested=doubt)
            else:
                change = since_last.difference
        cells = test.column.cells
        cells[test.model] = cells[test.model].replace(since_last=since_last, change=change)


def _test(store: Store, column: Column, cell: SuiteCell, earlier: Run) -> _Test:
    since_last = SinceLast(run=earlier.id, time=earlier.created_at, counts=result_counts(earlier))

    def untested(reason: Untested) -> _Test:
        stored_at = earlier.dataset.created_at if reason == "old answers" else None
        outcome = since_last.replace(untested=reason, unchanged_since=stored_at)
        return _Test(column, cell.model, earlier, outcome)

    if cell.value is None or cell.partial:
        return untested("incomplete")
    run, metric = column.runs[cell.model], column.heading.metric
    since_last = since_last.replace(differs_in=all_changes(earlier, run, metric))
    is_recorded = run.spec.model.source == earlier.spec.model.source == "recorded"
    if is_recorded and run.dataset.fingerprint == earlier.dataset.fingerprint:
        return untested("old answers")
    if metric_fingerprint(earlier, metric) != metric_fingerprint(run, metric):
        return untested("scored differently")
    since_last = since_last.replace(value=moments_of(earlier, metric).mean)
    try:
        pairing = Pairing(store, earlier, run)
        values = score_values(pairing, metric)
    except EvalcoreError:
        return untested("other cases")
    gap = values.overall
    if gap is None or gap.ci is None:
        return untested("other cases")
    since_last = since_last.replace(judged_apart=values.caveats.judged_apart)
    if is_recorded and _are_answers_repeated(pairing, values):
        return untested("old answers" if values.used_cases == cell.cases else "new only elsewhere")
    since_last = since_last.replace(difference=gap.value, ci=gap.ci, cases=values.used_cases)
    lowest, highest = gap_limits(values)
    survives = lowest > 0 if gap.value > 0 else highest < 0
    return _Test(column, cell.model, earlier, since_last, gap.p_value, survives)


def _are_answers_repeated(pairing: Pairing, values: PairedValues) -> bool:
    """Whether the compared cases hold the same answers, and nothing new that bears on their scores.

    A file can give the same words another score or another context, and that is new evidence.
    """
    is_scored_alike = not values.gaps[values.used].any()
    if not pairing.a.has_text or not pairing.b.has_text:
        return is_scored_alike
    is_same_text = bool(pairing.same_answers[values.used].all())
    return is_same_text and (is_scored_alike or judge_may_waver(pairing.a, pairing.b))


def _doubt(store: Store, test: _Test) -> Untested | None:
    """Return why a change that has passed its test is not to be marked, if there is a reason."""
    if not test.survives:
        return "incomplete"
    run, metric = test.column.runs[test.model], test.column.heading.metric
    if may_have_reviews(store, run) and is_refuted(store, test.earlier, run, metric):
        return "refuted"
    return None
