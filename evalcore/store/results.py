"""Results, written as they arrive and read a few at a time."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from pydantic import TypeAdapter
from pydantic_core import from_json

from evalcore.records.calls import Call
from evalcore.records.results import TOOL_CALL, Result
from evalcore.records.text import digest
from evalcore.store.database import Connection, Database, among, insert

_COLUMNS = {
    "results": "run_id, position, repeat, case_key, status, score, complete, critical, flagged, "
    "cached, latency_ms, cost_usd, output_key, output_chars, undecided, tool_call",
    "result_texts": "run_id, position, repeat, output, body",
    "scores": "run_id, position, repeat, name, score, passed, sampled, expected_label, given_label",
    "calls": "run_id, " + ", ".join(Call._fields),
}
_Rows = dict[str, list[tuple[object, ...]]]


@cache
def _codec() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


class ResultStore:
    """There is at most one result for a run, position and repeat."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, results: Mapping[str, Sequence[Result]], *, replace: bool = False) -> None:
        """Store results by run id, all or none. To `replace` earlier ones costs a search."""
        rows: _Rows = {table: [] for table in _COLUMNS}
        for run_id, batch in results.items():
            for result in batch:
                _add_rows(rows, int(run_id), result)
        with self._database.write() as db:
            for run_id, batch in results.items() if replace else ():
                _delete(db, int(run_id), batch)
            for table, columns in _COLUMNS.items():
                insert(db, table, columns, rows[table])

    def add_calls(self, run_id: str, calls: Sequence[Call]) -> None:
        """Account to a run calls that belong to none of its stored results."""
        with self._database.write() as db:
            insert(db, "calls", _COLUMNS["calls"], [(int(run_id), *call) for call in calls])

    def calls(self, run_id: str) -> list[Call]:
        """Every call accounted to a run."""
        query = f"SELECT {', '.join(Call._fields)} FROM calls WHERE run_id = {int(run_id)}"
        return [Call(*row) for row in self._database.rows(query)]

    def at(self, run_id: str, positions: Sequence[int]) -> dict[int, list[Result]]:
        """The results at these positions, each position's in the order of their repeats."""
        rows = self._database.rows(
            "SELECT position, repeat, output, body FROM result_texts "
            f"WHERE run_id = {int(run_id)} AND {among(positions)}"
        )
        found: dict[int, list[Result]] = {}
        for position, _, output, body in sorted(rows, key=lambda row: row[:2]):
            fields = from_json(body)
            fields["answer"]["output"] = output
            found.setdefault(position, []).append(_codec().validate_python(fields))
        return found

    def positions(self, run_id: str, status: str | None = None) -> list[int]:
        """The positions that have a result, or one of that status."""
        rows = self._database.rows(
            "SELECT DISTINCT position FROM results WHERE run_id = ? "
            "AND status = coalesce(?, status) ORDER BY position",
            [int(run_id), status],
        )
        return [position for (position,) in rows]

    def complete(self, run_id: str) -> dict[tuple[int, int], bool]:
        """For each position and repeat that needs no more work, whether it passed."""
        rows = self._database.rows(
            "SELECT position, repeat, status = 'passed' FROM results WHERE run_id = ? AND complete",
            [int(run_id)],
        )
        return {(position, repeat): passed for position, repeat, passed in rows}


def _add_rows(rows: _Rows, run_id: int, result: Result) -> None:
    place, answer = (run_id, result.position, result.repeat), result.answer
    output = answer.output
    rows["results"].append(
        (
            *(
                *place,
                result.case_key,
                result.status,
                result.score,
                result.status in ("passed", "failed")
                and all(s.score is not None for s in result.scores.values()),
            ),
            any(s.critical_failure and not s.sampled for s in result.scores.values()),
            *(bool(result.flags), answer.cached, answer.latency_ms, answer.cost_usd),
            *((None, None) if output is None else (digest(output), len(output))),
            any(score.undecided for score in result.scores.values()),
            TOOL_CALL in answer.flags,
        )
    )
    body = _codec().dump_json(result, exclude={"answer": {"output"}}, exclude_defaults=True)
    rows["result_texts"].append((*place, output, body.decode()))
    rows["scores"].extend((*place, *row) for row in _score_rows(result))


def _score_rows(result: Result) -> Iterator[tuple[object, ...]]:
    for name, score in result.scores.items():
        yield name, score.score, score.passed, score.sampled, *(score.labels or (None, None))
        for part in score.criteria:
            yield f"{name}.{part.name}", part.score / 10, part.passed, score.sampled, None, None


def _delete(db: Connection, run_id: int, results: Sequence[Result]) -> None:
    for repeat in {result.repeat for result in results}:
        places = among([result.position for result in results if result.repeat == repeat])
        for table in ("results", "result_texts", "scores"):
            db.execute(
                f"DELETE FROM {table} WHERE run_id = {run_id} AND repeat = {repeat} AND {places}"
            )
