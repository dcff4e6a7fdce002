"""Each model over all the datasets of a suite."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from evalcore.analysis.suites.columns import Column
from evalcore.analysis.suites.leads import UNKNOWN_LEAD, is_best, shortfall_of
from evalcore.analysis.suites.records import Overall
from evalcore.analysis.summaries import ResultCounts
from evalcore.stats.intervals import Estimate
from evalcore.stats.pooling import equal_weight_mean
from evalcore.store import Store

_MANY_SHARED = 0.05
"""Two datasets are not independent if this share of the smaller one's questions are in both."""


def overall_figures(
    models: Sequence[str], columns: Sequence[Column], groups: Sequence[int]
) -> list[Overall]:
    """Return each model's overall figures, the highest first. Those without a value come last."""
    figures = [_figures(model, columns, groups) for model in models]
    ranked = [each.model for each in figures if each.value is not None]
    is_awaited = any(cell.is_awaited for column in columns for cell in column.cells.values())
    result = []
    for each in figures:
        if each.value is not None and len(ranked) > 1:
            leads = [
                [column.leads.get((each.model, rival), UNKNOWN_LEAD) for column in columns]
                for rival in ranked
                if rival != each.model
            ]
            shortfall = shortfall_of(leads, groups)
            partial_leads = _leads_over(each.model, set(models) - set(ranked), columns)
            may_be_behind = is_awaited or any(lead > 0 for lead in partial_leads.values())
            each = each.replace(
                best=not may_be_behind and is_best(leads, groups),
                shortfall=shortfall.at_most,
                least_shortfall=shortfall.at_least,
                partial_leads=partial_leads,
            )
        result.append(each)
    return sorted(result, key=lambda each: (each.value is None, -(each.value or 0)))


def dataset_groups(store: Store, columns: Sequence[Column]) -> list[int]:
    """Number the columns so that those which ask the same questions share a number."""
    from scipy.sparse.csgraph import connected_components

    ids = [next((run.dataset.id for run in column.runs.values()), 0) for column in columns]
    shared = store.queries.shared_inputs(ids)
    counts = np.array([[shared.get((first, second), 0) for second in ids] for first in ids])
    sizes = counts.diagonal()
    linked = counts > _MANY_SHARED * np.minimum.outer(sizes, sizes)
    return [int(group) for group in connected_components(linked, directed=False)[1]]


def _figures(model: str, columns: Sequence[Column], groups: Sequence[int]) -> Overall:
    cells = [column.cells[model] for column in columns]
    estimates = [Estimate(cell.value, cell.ci) for cell in cells if cell.value is not None]
    lacking = tuple(cell.dataset for cell in cells if cell.value is None or cell.partial)
    answered = [cell for cell in cells if cell.value is not None]
    counts = [cell.counts for cell in answered if cell.counts]
    figures = Overall(
        model=model,
        lacking=lacking,
        counts=ResultCounts(
            results=sum(each.results for each in counts),
            errors=sum(each.errors for each in counts),
            unscored=sum(each.unscored for each in counts),
        ),
    )
    if len(answered) == len(cells):
        figures = figures.replace(
            cost_per_1000_usd=_mean_if_known([cell.cost_per_1000_usd for cell in cells]),
            latency_ms=_mean_if_known([cell.latency_ms for cell in cells]),
        )
    if lacking:
        return figures
    value, ci, *_ = equal_weight_mean(estimates, groups)
    return figures.replace(value=value, ci=(max(0.0, ci[0]), min(1.0, ci[1])) if ci else None)


def _leads_over(model: str, unranked: set[str], columns: Sequence[Column]) -> dict[str, float]:
    """Return the mean lead over a model of each rival, with a tie where the rival has no result."""
    found = {}
    for rival in sorted(unranked):
        leads = [column.leads.get((rival, model)) for column in columns]
        if any(leads):
            found[rival] = fmean(lead.estimate.value if lead else 0 for lead in leads)
    return found


def _mean_if_known(numbers: Sequence[float | None]) -> float | None:
    known = [number for number in numbers if number is not None]
    return fmean(known) if len(known) == len(numbers) else None
