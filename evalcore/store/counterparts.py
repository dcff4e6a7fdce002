"""Finding a case by its id, and the same cases in another version of its dataset."""

from collections.abc import Sequence

from evalcore.records.datasets import Dataset
from evalcore.store.database import Database
from evalcore.store.sql import among


def position_of(database: Database, dataset: Dataset, case_id: str) -> int | None:
    """Return the position of the case with this id, or None if the dataset has no such case."""
    query = "SELECT position FROM cases WHERE dataset_id = ? AND case_id = ?"
    rows = database.rows(query, [dataset.id, case_id])
    return int(rows[0][0]) if rows else None


def counterparts(
    database: Database, dataset: Dataset, positions: Sequence[int], other: Dataset
) -> dict[int, int]:
    """Map positions in one version to those of the same cases in another, where it has them.

    That is the case with the same input and the same id. A file without ids gives a case another
    id when its expected answer changes, so the only case with that input and a new id counts too.
    """
    rows = database.rows(
        f"""SELECT own.position, list(theirs.position) FILTER (own.case_id = theirs.case_id),
            list(theirs.position) FILTER (theirs.case_id NOT IN (
                SELECT case_id FROM cases WHERE dataset_id = {dataset.id}))
        FROM (SELECT position, case_id, input_key FROM cases
            WHERE dataset_id = {dataset.id} AND {among(positions)}) own
        JOIN (SELECT position, case_id, input_key FROM cases WHERE dataset_id = {other.id}) theirs
            USING (input_key)
        GROUP BY own.position"""
    )
    found = {}
    for position, with_same_id, with_new_id in rows:
        matches = with_same_id or with_new_id or []
        if len(matches) == 1:
            found[position] = matches[0]
    return found
