"""Results, which are written as they arrive and read a few at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pydantic_core import from_json

from evalcore.records.corrections import corrected
from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Result
from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.datasets import DatasetStore
from evalcore.store.result_rows import (
    ANSWER_COLUMNS,
    CORRECTION_COLUMNS,
    RESULT_TABLES,
    SCORE_COLUMNS,
    SUMMARY_TABLES,
    ResultRows,
    correction_from_row,
    scores_from_rows,
)
from evalcore.store.sql import Connection, Row, among, fetch

Place = tuple[int, int]
"""The position of a case, and the number of a repeat."""
_SUMMARY_COLUMNS = "case_key, status, score, cached, latency_ms, cost_usd"


class RunResult(NamedTuple):
    """A result on its way into the store."""

    run: Run
    result: Result


class ResultStore:
    """The results of runs. There is at most one for a run, a position and a repeat."""

    def __init__(self, database: Database, datasets: DatasetStore) -> None:
        self._database = database
        self._datasets = datasets

    def save(self, results: Sequence[RunResult], *, replace: bool = False) -> None:
        """Store all of the results or none. To `replace` earlier ones costs a search."""
        rows = ResultRows()
        for run, result in results:
            rows.add(run, result)
        self.save_rows(rows, replace=replace)

    def save_rows(self, rows: ResultRows, *, replace: bool = False) -> None:
        """Do the same for results that have been turned into rows."""
        with self._database.write() as db:
            if replace:
                _delete(db, rows, RESULT_TABLES)
            rows.insert(db)

    def save_corrections(self, run: Run, result: Result) -> None:
        """Store a result's corrections and the status that follows. No score or answer is touched."""
        rows = ResultRows()
        rows.add_summary(run, result)
        with self._database.write() as db:
            _delete(db, rows, SUMMARY_TABLES)
            rows.insert(db)

    def at(self, run: Run, positions: Sequence[int]) -> dict[int, list[Result]]:
        """The results at these positions. Each position's are in the order of their repeats."""
        where = f"WHERE run_id = {int(run.results_id)} AND {among(positions)}"
        with self._database.read() as db:
            answers = list(
                fetch(db, f"SELECT position, repeat, {ANSWER_COLUMNS} FROM answers {where}")
            )
            summaries = fetch(
                db, f"SELECT position, repeat, {_SUMMARY_COLUMNS} FROM results {where}"
            )
            recorded_rows: Iterable[Row] = ()
            if any(row[2] for row in answers):  # That is `in_dataset`.
                recorded_rows = _recorded(db, run, positions)
            score_rows = _in_order(db, "original_scores", SCORE_COLUMNS, where)
            correction_rows = _in_order(db, "corrections", CORRECTION_COLUMNS, where)
        answer_at = {row[:2]: row[2:] for row in answers}
        recorded = {row[:2]: row[2:] for row in recorded_rows}
        scores, corrections = _by_place(score_rows), _by_place(correction_rows)
        results: dict[int, list[Result]] = {}
        for summary in sorted(summaries):
            place = summary[:2]
            result = _result(summary, answer_at[place], recorded.get(place), scores[place])
            if place in corrections:
                made = [correction_from_row(each) for each in corrections[place]]
                result = corrected(
                    result, () if run.ignores_corrections else made, run.spec.scoring
                )
            results.setdefault(result.position, []).append(result)
        return results

    def with_cases(
        self, run: Run, positions: Sequence[int] | None = None, *, outputs: bool = False
    ) -> Iterator[tuple[Case, list[Result]]]:
        """Each case with its results, which may be none. They are read a chunk at a time.

        Without `positions`, that is every case of the dataset. Recorded `outputs` are optional.
        """
        if positions is None:
            positions = range(run.dataset.size)
        for chunk in self._datasets.chunks(run.dataset, positions, [run]):
            yield from self.chunk_with_cases(run, chunk, outputs=outputs)

    def chunk_with_cases(
        self, run: Run, positions: Sequence[int], *, outputs: bool = False
    ) -> list[tuple[Case, list[Result]]]:
        """The same for positions that are known to fit in memory together."""
        results = self.at(run, positions)
        cases = self._datasets.at(run.dataset, positions, outputs=outputs)
        return [(case, results.get(case.position, [])) for case in cases]

    def positions(self, run_id: str, status: str | None = None) -> list[int]:
        """The positions that have a result, or that have one of this status."""
        rows = self._database.rows(
            "SELECT DISTINCT position FROM results WHERE run_id = ? "
            "AND status = coalesce(?, status) ORDER BY position",
            [int(run_id), status],
        )
        return [position for (position,) in rows]

    def commonest_error(self, run_id: str) -> str:
        """The error that most results have, or "". Those that differ only in an id count as one."""
        rows = self._database.rows(
            "SELECT arg_min(error, position) FROM answers WHERE run_id = ? AND error IS NOT NULL "
            r"GROUP BY regexp_replace(error, '[\w-]*\d[\w-]{5,}', '', 'g') "
            "ORDER BY count(*) DESC, min(position), 1 LIMIT 1",
            [int(run_id)],
        )
        return str(rows[0][0]) if rows else ""

    def complete(self, run_id: str) -> dict[Place, bool]:
        """For each position and repeat that needs no more work, whether it passed."""
        rows = self._database.rows(
            "SELECT position, repeat, status = 'passed' FROM results WHERE run_id = ? AND complete",
            [int(run_id)],
        )
        return {(position, repeat): passed for position, repeat, passed in rows}


def delete_results(db: Connection, results_id: int) -> None:
    """Remove every result that is stored under an id."""
    for table in RESULT_TABLES:
        db.execute(f"DELETE FROM {table} WHERE run_id = ?", [results_id])


def _delete(db: Connection, rows: ResultRows, tables: Sequence[str]) -> None:
    positions: dict[tuple[int, int], list[int]] = defaultdict(list)
    for place in rows.places():
        positions[place.results_id, place.repeat].append(place.position)
    for (run_id, repeat), wanted in positions.items():
        for table in tables:
            db.execute(
                f"DELETE FROM {table} WHERE run_id = {run_id} AND repeat = {repeat} "
                f"AND {among(wanted)}"
            )


def _recorded(db: Connection, run: Run, positions: Sequence[int]) -> Iterator[Row]:
    """The place, the output and the columns of what the dataset holds for the run's model."""
    return fetch(
        db,
        "SELECT position, repeat, output, columns FROM recorded "
        f"WHERE dataset_id = {run.dataset.id} AND model = ? AND {among(positions)}",
        [run.spec.model.name],
    )


def _in_order(db: Connection, table: str, columns: str, where: str) -> Iterator[Row]:
    return fetch(db, f"SELECT position, repeat, {columns} FROM {table} {where} ORDER BY ordinal")


def _by_place(rows: Iterable[Row]) -> dict[Place, list[Row]]:
    by_place: dict[Place, list[Row]] = defaultdict(list)
    for row in rows:
        by_place[row[:2]].append(row[2:])
    return by_place


def _result(summary: Row, answer_row: Row, recorded: Row | None, score_rows: list[Row]) -> Result:
    position, repeat, case_key, status, score, cached, latency_ms, cost_usd = summary
    in_dataset, output, columns, error, reasoning, flags, tokens_in, tokens_out, trace_id = (
        answer_row
    )
    if in_dataset and recorded:
        output, columns = recorded
    answer = Answer(
        output=output,
        error=error,
        reasoning=reasoning,
        flags=tuple(from_json(flags)) if flags else (),
        latency_ms=latency_ms,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        cost_usd=cost_usd,
        cached=cached,
        columns=from_json(columns) if columns else {},
    )
    return Result(
        position=position,
        repeat=repeat,
        case_key=case_key,
        answer=answer,
        scores=scores_from_rows(score_rows),
        status=status,
        score=score,
        trace_id=trace_id,
    )
