"""One dataset of a suite: each model's cell, the gaps between the models, and the best of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from evalcore.analysis.metrics import (
    PASS_RATE,
    default_metric,
    has_scores,
    is_retrieval,
    moments_of,
    scale_of,
)
from evalcore.analysis.refuted_leads import is_refuted, may_have_reviews
from evalcore.analysis.suites.leads import Lead, leads_of
from evalcore.analysis.suites.records import MOST_LACKING, DatasetColumn, SuiteCell
from evalcore.analysis.summaries import interval_of, result_counts, untuned_rates
from evalcore.analysis.value_table import ValueTable, value_table
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.suites import SuiteColumn
from evalcore.stats.intervals import ALPHA, holm
from evalcore.store import Store


@dataclass
class Column:
    """A dataset's part of the table, with what the overall figures need of it."""

    heading: DatasetColumn
    cells: dict[str, SuiteCell]
    runs: dict[str, Run] = field(default_factory=dict)
    """The runs behind the cells that have a value."""
    leads: dict[tuple[str, str], Lead] = field(default_factory=dict)
    """The lead of the first model over the second. One that people contradict is left out."""


def read_column(
    store: Store, column: SuiteColumn, models: Sequence[str], runs: Mapping[str, Run]
) -> Column:
    """Work out one dataset's cells. `runs` has every run that still exists, by its id."""
    found = {model: runs[run_id] for model, run_id in column.runs.items() if run_id in runs}
    ended = {model: run for model, run in found.items() if not run.live}
    scored = {
        model: run
        for model, run in ended.items()
        if run.totals.scores.n or (not has_scores(run) and is_retrieval(column.metric, [run]))
    }
    cells = {
        model: _empty_cell(column, model, found.get(model), was_run=model in column.runs)
        for model in models
    }
    result = Column(DatasetColumn(name=column.name, metric=column.metric or PASS_RATE), cells)
    if not scored:
        return result

    # The run with the most cases goes first, because the others are paired with it.
    order = sorted(scored, key=lambda model: -scored[model].cases)
    ordered_runs = [scored[model] for model in order]
    try:
        table = value_table(store, ordered_runs, column.metric or default_metric(ordered_runs))
    except EvalcoreError as error:
        result.heading = result.heading.replace(problem=str(error))
        return result
    metric = table.last_pair.name
    result.heading = DatasetColumn(
        name=column.name,
        metric=metric,
        scale=scale_of(ordered_runs[0], metric),
        sample=sample_of(*ordered_runs),
        overlap_scorers=table.last_pair.caveats.overlap_scorers,
    )
    scorable = _scorable_cases(table)
    for row, (model, run) in enumerate(zip(order, ordered_runs, strict=True)):
        covered = float(table.coverage[row, table.counted].sum())
        if covered:
            is_partial = covered < (1 - MOST_LACKING) * scorable
            cells[model] = _with_value(cells[model], run, metric).replace(partial=is_partial)
            result.runs[model] = run
    _compare_models(store, result, table, order)
    return result


def _empty_cell(column: SuiteColumn, model: str, run: Run | None, *, was_run: bool) -> SuiteCell:
    cell = SuiteCell(dataset=column.name, model=model)
    if run is None:
        return cell.replace(absence="deleted" if was_run else "not run")
    cell = cell.replace(run=run.id, counts=result_counts(run), unfinished=run.can_resume)
    if run.live:
        return cell.replace(absence="running")
    if not run.totals.results:
        return cell.replace(absence="stopped")
    has_answers = run.totals.results > run.totals.errors
    return cell.replace(absence="no scores" if has_answers else "no answers")


def _with_value(cell: SuiteCell, run: Run, metric: str) -> SuiteCell:
    moments, untuned = moments_of(run, metric), untuned_rates(run)
    return cell.replace(
        absence=None,
        value=moments.mean,
        ci=interval_of(moments),
        cases=moments.n,
        cost_per_1000_usd=run.totals.cost_per_1000_usd,
        latency_ms=run.totals.mean_latency_ms,
        tuned_cases=untuned.tuned_cases if untuned else 0,
        corrected=run.totals.corrected,
    )


def _scorable_cases(table: ValueTable) -> float:
    """Count the cases, without those that no model can get a score for, as with no expected answer."""
    shares = [
        max(0, run.totals.unscored - run.totals.undecided) / run.totals.results
        for run in table.runs
        if has_scores(run) and not (run.can_resume and run.spec.scoring.judge)
    ]
    return float(table.counted.sum()) * (1 - min(shares, default=0))


def _compare_models(store: Store, column: Column, table: ValueTable, order: list[str]) -> None:
    """Fill in the leads, and mark the model that is clearly ahead of each of the others."""
    matchups = list(combinations(range(len(order)), 2))
    p_values = []
    for a, b in matchups:
        values = table.paired(a, b, table.counted)
        p_values.append(values.overall.p_value if values.overall else None)
        if values.overall:
            column.leads[order[a], order[b]], column.leads[order[b], order[a]] = leads_of(values)

    has_reviews = may_have_reviews(store, table.runs[0])
    for (a, b), p_value in zip(matchups, holm(p_values), strict=True):
        if p_value >= ALPHA:
            continue
        is_b_ahead = column.leads[order[b], order[a]].estimate.value > 0
        winner, loser = (order[b], order[a]) if is_b_ahead else (order[a], order[b])
        if has_reviews and is_refuted(store, table.runs[a], table.runs[b], column.heading.metric):
            del column.leads[winner, loser], column.leads[loser, winner]
            refuted = (*column.heading.refuted, (winner, loser))
            column.heading = column.heading.replace(refuted=refuted)
        elif column.leads[winner, loser].at_worst > 0:
            cell, lead = column.cells[loser], column.leads[winner, loser].estimate.value
            column.cells[loser] = cell.replace(behind=cell.behind | {winner: lead})

    wins = Counter(winner for cell in column.cells.values() for winner in cell.behind)
    leader = max(order, key=lambda model: wins[model])
    # A model that is yet to be scored on this dataset could be better still.
    is_awaited = any(cell.value is None and cell.is_awaited for cell in column.cells.values())
    if 0 < wins[leader] == len(order) - 1 and not (is_awaited or column.cells[leader].partial):
        column.cells[leader] = column.cells[leader].replace(best=True)
        column.heading = column.heading.replace(best=leader)
