"""The answers that no rule could score, whether or not a person has decided them since."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.records.runs import Run
from evalcore.store.database import Database


class Undecided(NamedTuple):
    """One result that waits, or waited, for a person."""

    run_index: int
    """Which of the runs that were asked about it belongs to."""
    position: int
    repeat: int
    case_id: str
    input_key: str
    output_key: str
    decided_by: str | None
    decided_at: str | None
    """In ISO form and UTC, which sorts by time. None while it waits."""


def undecided_results(database: Database, runs: Sequence[Run]) -> list[Undecided]:
    """Return those results in a random order, which does not tell the runs apart."""
    of_each_run = " UNION ALL ".join(
        f"""SELECT {index} AS run_index, position, repeat, case_id, input_key, output_key,
            author, created_at
        FROM (SELECT position, repeat, output_key, undecided, status FROM results
            WHERE run_id = {int(run.results_id)})
        JOIN (SELECT position, case_id, input_key FROM cases WHERE dataset_id = {run.dataset.id})
            USING (position)
        LEFT JOIN ({_decisions(run)}) USING (position, repeat)
        WHERE author IS NOT NULL OR (undecided AND status = 'unscored')"""
        for index, run in enumerate(runs)
    )
    rows = database.rows(
        f"""SELECT * FROM ({of_each_run})
        ORDER BY md5(case_id || input_key || output_key), run_index, repeat"""
    )
    return [Undecided(*row) for row in rows]


def _decisions(run: Run) -> str:
    """The query for the corrections that stand where the scorer gave no score, one to a result."""
    of_run = f"run_id = {int(run.results_id)}"
    return f"""SELECT position, repeat, arg_max(author, ordinal) AS author,
            arg_max(created_at, ordinal) AS created_at
        FROM (SELECT * FROM corrections WHERE {of_run}
            QUALIFY ordinal = max(ordinal) OVER (PARTITION BY position, repeat, name))
        SEMI JOIN (SELECT position, repeat, name FROM original_scores
            WHERE {of_run} AND score IS NULL) USING (position, repeat, name)
        WHERE score IS NOT NULL GROUP BY position, repeat"""
