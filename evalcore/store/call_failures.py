"""Reading which kind of failure each of a run's answers has, where tool calls are graded."""

from evalcore.records.call_failures import CallFailure
from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.queries import Arrays
from evalcore.store.totals import result_tables

PASSED = -1


def graded_answers(database: Database, run: Run, scorer: str) -> Arrays:
    """Return the `position` and the `kind` of each answer that a scorer has graded.

    The kind is an index into `CallFailure`, or `PASSED`. People's corrections decide whether an
    answer failed, and the scorer's own finding says how.
    """
    _, scores = result_tables(run)
    kinds = [kind.value for kind in CallFailure]
    query = f"""SELECT position, CASE WHEN standing.passed THEN {PASSED} ELSE list_position(
            $kinds, coalesce(json_extract_string(original.details, '$.failure_kind'), $other)) - 1
        END AS kind
        FROM {scores} standing JOIN original_scores original USING (run_id, position, repeat, name)
        WHERE run_id = {int(run.results_id)} AND name = $scorer AND standing.passed IS NOT NULL"""
    with database.read() as db:
        parameters = {"kinds": kinds, "other": CallFailure.OTHER.value, "scorer": scorer}
        return dict(db.execute(query, parameters).fetchnumpy())
