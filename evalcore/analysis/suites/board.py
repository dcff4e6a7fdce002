"""Putting the table of one round of a suite together."""

from collections.abc import Callable, Mapping, Sequence

from evalcore.analysis.suites.changes import earlier_run_ids, is_whole, mark_changes
from evalcore.analysis.suites.columns import read_column
from evalcore.analysis.suites.overall import choose, dataset_groups, overall_figures
from evalcore.analysis.suites.records import SuiteBoard
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.suites import SuiteRound
from evalcore.store import Store


def suite_board(
    store: Store,
    suite_round: SuiteRound,
    earlier_rounds: Sequence[SuiteRound],
    current: Callable[[Sequence[Run]], list[Run]],
    margin: float | None = None,
) -> SuiteBoard:
    """Work out a round's table, without its sentences.

    Args:
        store: The workspace's records.
        suite_round: The round to show.
        earlier_rounds: The same suite's rounds before it, in any order.
        current: Returns runs as the installed version of each scorer scores them.
        margin: Takes the place of the suite's own margin.
    """
    margin = suite_round.margin if margin is None else margin
    if not 0 <= margin <= 1:
        raise EvalcoreError("The margin is a fraction from 0 to 1, such as 0.05 for 5 points.")
    stored = {run.id: run for run in store.runs.all()}
    earlier_ids = _last_time(suite_round, earlier_rounds, stored)
    ids = {run_id for column in suite_round.columns for run_id in column.runs.values()}
    wanted = [run for run_id, run in stored.items() if run_id in ids | {*earlier_ids.values()}]
    runs = {run.id: run for run in current(wanted)}

    with store.database.read():
        columns = [
            read_column(store, each, suite_round.models, runs) for each in suite_round.columns
        ]
        mark_changes(store, columns, {cell: runs[run_id] for cell, run_id in earlier_ids.items()})
        groups = dataset_groups(store, columns)
    overall = overall_figures(suite_round.models, columns, groups, margin)
    models = tuple(each.model for each in overall)
    return SuiteBoard(
        title=suite_round.title,
        id=suite_round.id,
        created_at=suite_round.created_at,
        status=suite_round.status,
        reason=suite_round.reason,
        models=models,
        datasets=tuple(
            column.heading.replace(shares_questions=groups.count(group) > 1)
            for column, group in zip(columns, groups, strict=True)
        ),
        cells=tuple(column.cells[model] for column in columns for model in suite_round.models),
        overall=tuple(overall),
        choice=choose(overall, margin),
    )


def _last_time(
    suite_round: SuiteRound, earlier_rounds: Sequence[SuiteRound], runs: Mapping[str, Run]
) -> dict[tuple[str, str], str]:
    """Find each cell's latest earlier run. One that broke off is skipped, so that it hides nothing."""
    newest_first = sorted(earlier_rounds, key=lambda each: each.created_at, reverse=True)
    found = {}
    for column in suite_round.columns:
        for model in suite_round.models:
            for run_id in earlier_run_ids(newest_first, column.name, model):
                if run_id in runs and is_whole(runs[run_id]):
                    found[column.name, model] = run_id
                    break
    return found
