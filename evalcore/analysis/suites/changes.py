"""Holding each cell of a suite against the last time, and marking the changes that are real."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from evalcore.analysis.metrics import moments_of
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, judge_may_waver
from evalcore.analysis.refuted_leads import is_refuted, may_have_reviews
from evalcore.analysis.score_values import score_values
from evalcore.analysis.suites.columns import Column
from evalcore.analysis.suites.last_times import LastTimes
from evalcore.analysis.suites.leads import gap_limits
from evalcore.analysis.suites.records import SinceLast, SuiteCell, Untested
from evalcore.analysis.summaries import result_counts
from evalcore.analysis.trend_changes import all_changes, metric_fingerprint
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.stats.intervals import ALPHA, holm
from evalcore.store import Store


class _Test(NamedTuple):
    """A cell against one of its earlier runs."""

    column: Column
    model: str
    earlier: Run
    since_last: SinceLast
    p_value: float | None = None
    survives: bool = False
    """Whether its direction would hold if every missing score went the other way."""

    @property
    def is_tested(self) -> bool:
        return not self.since_last.untested

    @property
    def is_real(self) -> bool:
        """Whether it shows a change. That is known only after the correction."""
        p_adjusted = self.since_last.p_adjusted
        return self.is_tested and p_adjusted is not None and p_adjusted < ALPHA


def mark_changes(
    store: Store,
    columns: Sequence[Column],
    earlier: Mapping[tuple[str, str], LastTimes],
    runs: Mapping[str, Run],
) -> None:
    """Fill in each cell's change. `earlier` goes by dataset and model, and `runs` by id."""
    tests = []
    for column in columns:
        for cell in column.cells.values():
            if times := earlier.get((cell.dataset, cell.model)):
                if times.before_gaps:
                    test = _test(store, column, cell, runs[times.before_gaps])
                    since_last = test.since_last.replace(before_gaps=True)
                    tests.append(test._replace(since_last=since_last))
                tests.append(_test(store, column, cell, runs[times.latest]))
    for test in _corrected(store, tests):
        cells, cell = test.column.cells, test.column.cells[test.model]
        # Of a cell's two tests, the second is shown only if it tells more than the first.
        tells_more = cell.change is None and test.is_real
        if cell.since_last is None or tells_more or (cell.since_last.untested and test.is_tested):
            change = test.since_last.difference if test.is_real else None
            cells[test.model] = cell.replace(since_last=test.since_last, change=change)
    _mark_standing_changes(store, columns, earlier, runs)


def _mark_standing_changes(
    store: Store,
    columns: Sequence[Column],
    earlier: Mapping[tuple[str, str], LastTimes],
    runs: Mapping[str, Run],
) -> None:
    """Hold old answers against those that they replaced, so that a late file hides no change."""
    tests = []
    for column in columns:
        for cell in column.cells.values():
            if cell.since_last and cell.since_last.untested == "old answers":
                for run_id in earlier[cell.dataset, cell.model].other_versions:
                    test = _test(store, column, cell, runs[run_id])
                    if test.since_last.untested != "old answers":
                        tests.append(test)
                        break
    for test in _corrected(store, tests):
        if test.is_real:
            cells = test.column.cells
            cells[test.model] = cells[test.model].replace(standing_change=test.since_last)


def _corrected(store: Store, tests: Sequence[_Test]) -> Iterator[_Test]:
    """Yield each test as it stands after the correction for their number."""
    # A cell that is not tested still counts, so that a look at a running suite is no easier. One
    # with old answers could never have been a test.
    counted = [index for index, test in enumerate(tests) if not test.since_last.unchanged_since]
    adjusted = dict(zip(counted, holm([tests[index].p_value for index in counted]), strict=True))
    for index, test in enumerate(tests):
        since_last, p_adjusted = test.since_last, adjusted.get(index, 1.0)
        if test.p_value is not None:
            since_last = since_last.replace(p_adjusted=p_adjusted)
        if p_adjusted < ALPHA:
            since_last = since_last.replace(untested=_doubt(store, test))
        yield test._replace(since_last=since_last)


def _test(store: Store, column: Column, cell: SuiteCell, earlier: Run) -> _Test:
    since_last = SinceLast(run=earlier.id, time=earlier.created_at, counts=result_counts(earlier))

    def untested(reason: Untested) -> _Test:
        stored_at = earlier.dataset.created_at if reason == "old answers" else None
        outcome = since_last.replace(untested=reason, unchanged_since=stored_at)
        return _Test(column, cell.model, earlier, outcome)

    if cell.absence == "not run":
        return untested("answers lost")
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
