"""Running a suite from Python."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalcore.analysis.suites.records import SuiteBoard
from evalcore.records.suites import Suite
from evalcore.reports.board_report import BoardReport
from evalcore.workspace import Workspace


def suite(
    definition: str | Path | Mapping[str, Any],
    *,
    resume: bool = False,
    cluster: object = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> BoardReport[SuiteBoard]:
    """Run every model of a suite on every dataset, and mark what changed since the last time.

    Args:
        definition: A suite's file, a saved suite's title, or the same as a file in a dict, in which
            models, judges and scorers may be functions.
        resume: Finish the suite's last round instead of starting one. Nothing is paid for twice.
        cluster: A Dask cluster, as for `run`.
        workspace: Where the runs and the round are stored.
        **options: They take the place of those at the top of the suite, such as `budget_usd` or
            `margin`. With `resume`, they are new limits, and a budget counts from here on.

    Returns:
        The table, which can be printed, saved in any format, or read as a DataFrame. Its figures
        are in `board`. A suite that is cut short raises nothing: `board.status` then says so.

    Raises:
        EvalcoreError: A dataset or a model is not valid. Nothing has been stored or paid for.

    Example:
        >>> import evalcore
        >>> tickets = {"dataset": "examples/tickets.csv", "scorers": ["numeric"]}
        >>> board = evalcore.suite({"title": "Weekly", "datasets": [tickets]}).board
        >>> board.status, [(cell.dataset, cell.model) for cell in board.cells]
        ('completed', [('tickets', 'output_a'), ('tickets', 'output_b')])
    """
    workspace = workspace or Workspace()
    suites = workspace.suites
    margin = options.get("margin")
    limits = {name: value for name, value in options.items() if name != "margin"}
    if resume and not isinstance(definition, Mapping):
        with workspace.jobs.executor(cluster) as executor:
            suite_round = suites.resume(suites.last_round(definition), executor=executor, **limits)
        return workspace.reports.of_suite(suites.board(suite_round, margin))

    if isinstance(definition, Mapping):
        found, file, is_saved = Suite.parse(definition, "The suite"), None, False
    else:
        found, file = suites.find(definition)
        is_saved = file is None
    with workspace.jobs.executor(cluster) as executor:
        if resume:
            plan = suites.plan(found)
            suite_round = suites.resume(suites.last_round(plan), plan, executor=executor, **limits)
        else:
            plan = suites.plan(found.with_options(options), file, local_files=not is_saved)
            for note in plan.notes:
                warnings.warn(note, stacklevel=2)
            suite_round = suites.run(plan, executor=executor)
    return workspace.reports.of_suite(suites.board(suite_round, margin))
