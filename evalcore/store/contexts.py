"""Hashes of the contexts that answers were given, which tell two answers of the same text apart."""

from evalcore.records.endpoints import CONTEXT_COLUMN
from evalcore.records.runs import Run
from evalcore.records.whole_question import part_columns
from evalcore.store.database import Database
from evalcore.store.questions import json_pointer


def context_keys(database: Database, run: Run) -> dict[int, list[str]]:
    """By position, a hash of the context of each of a run's answers, in the order of the repeats.

    It is empty if the run's dataset has no context, and its model returns none.
    """
    columns = part_columns(run.dataset.columns, run.dataset.metadata).context
    if run.spec.model.returns_context:
        columns = (CONTEXT_COLUMN,)
    if not columns:
        return {}
    cells = ", ".join(
        f"""trim(coalesce(json_extract_string(coalesce(given.columns, in_file.columns), ${number}),
            json_extract_string(metadata, ${number}), ''))"""
        for number in range(2, len(columns) + 2)
    )
    rows = database.rows(
        f"""SELECT position, list(left(md5(concat_ws(chr(31), {cells})), 24) ORDER BY repeat)
        FROM (SELECT position, repeat, columns FROM answers
            WHERE run_id = {int(run.results_id)}) given
        LEFT JOIN (SELECT position, repeat, columns FROM recorded
            WHERE dataset_id = {run.dataset.id} AND model = $1) in_file USING (position, repeat)
        JOIN (SELECT position, metadata FROM cases WHERE dataset_id = {run.dataset.id})
            USING (position)
        GROUP BY position""",
        [
            run.spec.model.name if run.spec.model.source == "recorded" else None,
            *map(json_pointer, columns),
        ],
    )
    return dict(rows)


def first_context_keys(database: Database, run: Run) -> dict[int, str]:
    """By position, the hash of the context of a run's first answer, which votes are cast on."""
    return {position: keys[0] for position, keys in context_keys(database, run).items()}
