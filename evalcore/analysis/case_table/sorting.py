"""The orders in which a table can list its cases."""

import numpy as np

from evalcore.analysis.case_table.filters import outcomes_of_run, require_one_of
from evalcore.analysis.case_table.outcomes import RunOutcomes, spread
from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import CaseView
from evalcore.analysis.metrics import SCORE, has_scores
from evalcore.analysis.score_values import score_values_or_blank
from evalcore.stats.intervals import Floats, Ints
from evalcore.store.queries import Arrays
from evalcore.store.table_queries import CaseText

_CASE_TEXTS: dict[str, CaseText] = {"id": "case_id", "input": "input", "expected": "expected"}


def orders_of(table: CaseTable) -> list[str]:
    """List the orders that mean something for a table, apart from those by a finding."""
    dataset = table.runs[0].dataset
    orders = ["dataset"]
    if table.has_gaps:
        orders += ["worst first", "best first"]
    orders += ["id", "input", "input length"]
    if dataset.columns.expected:
        orders.append("expected")
    for run in table.runs:
        orders.append(f"outcome:{run.id}")
        if has_scores(run):
            orders.append(f"score:{run.id}")
        if run.has_text:
            orders += [f"answer:{run.id}", f"length:{run.id}"]
    return [*orders, *(f"column:{name}" for name in dataset.metadata), "tags"]


def in_order(keys: Floats, *, descending: bool) -> Ints:
    """Return the indexes of the cases by their keys. Ties keep their order, and NaN comes last."""
    return np.argsort(-keys if descending else keys, kind="stable")


def sort_keys(table: CaseTable, view: CaseView) -> Floats:
    """Return a number for each case that puts it in the view's order, or NaN if it has no value."""
    require_one_of(view.order, orders_of(table), "order")
    if view.order == "tags":
        return _first_tags(table)
    return table.remember(("order", view.order, view.scorer), lambda: _read_keys(table, view))


def _read_keys(table: CaseTable, view: CaseView) -> Floats:
    kind, _, subject = view.order.partition(":")
    first, queries = table.runs[0], table.store.table
    if kind == "dataset":
        return np.arange(table.pairing.size, dtype=float)
    if kind == "worst first":
        return _gains(table, view)
    if kind == "best first":
        return -_gains(table, view)
    if kind == "input length":
        return table.pairing.input_chars.astype(float)
    if kind in _CASE_TEXTS:
        return _ranks_at(queries.case_ranks(first, _CASE_TEXTS[kind]), table.positions[0])
    if kind == "column":
        return _ranks_at(queries.column_ranks(first, subject), table.positions[0])
    return _keys_of_run(table, outcomes_of_run(table, view, subject), kind)


def _first_tags(table: CaseTable) -> Floats:
    """Return the rank of each case's first tag in alphabetical order."""
    tags = table.store.tags.find(table.runs, None, "tag")
    names = table.store.table.in_order(list({tag.key for tag in tags}))
    ranks = {name: rank for rank, name in enumerate(names)}
    by_position = np.full(table.runs[0].dataset.size, np.nan)
    for tag in sorted(tags, key=lambda tag: ranks[tag.key], reverse=True):
        by_position[tag.position] = ranks[tag.key]
    return by_position[table.positions[0]]


def _gains(table: CaseTable, view: CaseView) -> Floats:
    """Return by how much B did better than A in each case."""
    if view.scorer and not table.is_by_votes:
        a, b = table.outcomes(view.scorer)[:2]
        if a.scale and a.scale.lower_is_better:
            return a.scores - b.scores
        return b.scores - a.scores
    return (table.values or score_values_or_blank(table.pairing, SCORE)).gaps


def _keys_of_run(table: CaseTable, outcomes: RunOutcomes, kind: str) -> Floats:
    if kind == "score":
        return outcomes.scores
    if kind == "answer":
        return _answer_ranks(table, outcomes)
    if kind == "length":
        keys = outcomes.chars.astype(float)
    else:
        # Errors come first, then the unscored, and then the graded from failed to passed.
        ungraded = np.where(outcomes.having("error"), -2.0, -1.0)
        keys = np.where(np.isnan(outcomes.share_passed), ungraded, outcomes.share_passed)
    return np.where(outcomes.having("not run"), np.nan, keys)


def _answer_ranks(table: CaseTable, outcomes: RunOutcomes) -> Floats:
    ranks = table.store.table.answer_ranks(outcomes.run)
    shown = spread(outcomes.shown_repeat, outcomes.positions, ranks["position"], 0)
    is_shown = ranks["repeat"] == shown
    return _ranks_at({name: column[is_shown] for name, column in ranks.items()}, outcomes.positions)


def _ranks_at(ranks: Arrays, positions: Ints) -> Floats:
    return spread(ranks["rank"].astype(float), ranks["position"], positions, np.nan)
