"""Holding each cell of a suite against the last time, and marking the changes that are real."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evalcore.analysis.metrics import moments_of
from evalcore.analysis.pairing import Pairing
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
    # A cell that is not tested still counts, so that a look at a running suite is no easier.
    for test, p_adjusted in zip(tests, holm([test.p_value for test in tests]), strict=True):
        since_last, change = test.since_last, None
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
        return _Test(column, cell.model, earlier, since_last.replace(untested=reason))

    if cell.value is None or cell.partial:
        return untested("incomplete")
    run, metric = column.runs[cell.model], column.heading.metric
    since_last = since_last.replace(differs_in=all_changes(earlier, run, metric))
    if metric_fingerprint(earlier, metric) != metric_fingerprint(run, metric):
        return untested("scored differently")
    since_last = since_last.replace(value=moments_of(earlier, metric).mean)
    try:
        values = score_values(Pairing(store, earlier, run), metric)
    except EvalcoreError:
        return untested("other cases")
    gap = values.overall
    if gap is None or gap.ci is None:
        return untested("other cases")
    since_last = since_last.replace(difference=gap.value, ci=gap.ci, cases=values.used_cases)
    lowest, highest = gap_limits(values)
    survives = lowest > 0 if gap.value > 0 else highest < 0
    return _Test(column, cell.model, earlier, since_last, gap.p_value, survives)


def _doubt(store: Store, test: _Test) -> Untested | None:
    """Return why a change that has passed its test is not to be marked, if there is a reason."""
    if not test.survives:
        return "incomplete"
    run, metric = test.column.runs[test.model], test.column.heading.metric
    if may_have_reviews(store, run) and is_refuted(store, test.earlier, run, metric):
        return "refuted"
    return None
