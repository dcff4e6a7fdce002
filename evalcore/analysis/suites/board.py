"""Putting the table of one round of a suite together."""

from collections.abc import Callable, Sequence

from evalcore.analysis.suites.changes import mark_changes
from evalcore.analysis.suites.choice import with_choice
from evalcore.analysis.suites.columns import read_column
from evalcore.analysis.suites.last_times import last_times
from evalcore.analysis.suites.overall import dataset_groups, overall_figures
from evalcore.analysis.suites.records import Choice, SuiteBoard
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
    rounds = [suite_round, *earlier_rounds]
    run_ids = {run_id for each in rounds for run_id in each.run_ids}
    stored = {run.id: run for run in store.runs.among(list(run_ids))}
    earlier = last_times(suite_round, earlier_rounds, stored)
    earlier_ids = [run_id for each in earlier.values() for run_id in each.run_ids]
    wanted = stored.keys() & {*suite_round.run_ids, *earlier_ids}
    runs = {run.id: run for run in current([stored[run_id] for run_id in sorted(wanted, key=int)])}

    with store.database.read():
        columns = [
            read_column(store, each, suite_round.models, runs) for each in suite_round.columns
        ]
        mark_changes(store, columns, earlier, runs)
        groups = dataset_groups(store, columns)
    overall = overall_figures(suite_round.models, columns, groups)
    models = tuple(each.model for each in overall)
    board = SuiteBoard(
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
        choice=Choice(margin=suite_round.margin),
    )
    return with_choice(board, suite_round.margin if margin is None else margin)
