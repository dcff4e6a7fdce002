"""Queries over many results at once, which return columns of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalcore.records.runs import Run
from evalcore.store.case_search import literal_pattern
from evalcore.store.counterparts import position_of
from evalcore.store.database import Database
from evalcore.store.questions import json_pointer
from evalcore.store.sql import among
from evalcore.store.totals import PASSED, result_tables

Arrays = dict[str, Any]
"""Numpy arrays by column name."""


@dataclass(frozen=True)
class Measure:
    """A way to turn each result into a number from 0 to 1."""

    graded: bool = False
    """Whether the number is the score. Otherwise it is 1 for a pass and 0 for a fail."""
    scorers: tuple[str, ...] = ()
    """The scorers to go by. If there are none, the result's own status or score is used."""
    missing_as_zero: bool = False
    """Whether a repeat without a score counts as 0, as it does in a gate."""
    first_repeat: bool = False
    """Whether to use only each case's first answer, which is the one that people review."""

    def per_case(
        self, condition: str, tables: tuple[str, str] = ("results", "scores")
    ) -> tuple[str, list[object]]:
        """Return a query and its parameters, with a row for each case of the runs in `condition`.

        `value` is the mean over the repeats that have one, `scored` is how many those are, and
        `tried` also counts the errors and the unscored. `tables` are as in `result_tables`.
        """
        results, scores = tables
        if self.first_repeat:
            condition += " AND repeat = 0"
        if not self.scorers:
            value = "score" if self.graded else PASSED
            source = f"(SELECT run_id, position, {value} AS value FROM {results} WHERE {condition})"
        else:
            value = "avg(score)" if self.graded else "bool_and(passed)::INTEGER"
            placeholders = ", ".join("?" for _ in self.scorers)
            source = f"""(
                SELECT run_id, position, CASE WHEN count(score) = count(*) THEN {value} END AS value
                FROM {scores} WHERE {condition} AND name IN ({placeholders})
                GROUP BY run_id, position, repeat
                UNION ALL SELECT run_id, position, NULL FROM results
                WHERE {condition} AND status = 'error')"""
        value = "coalesce(value, 0)" if self.missing_as_zero else "value"
        query = f"""SELECT run_id, position, avg({value}) AS value, count({value}) AS scored,
            count(*) AS tried FROM {source} GROUP BY ALL"""
        return query, list(self.scorers)


class GapTotals(NamedTuple):
    """Totals of the gaps in two runs' paired cases. The fields mean what those of `Moments` do."""

    n: int
    total: float
    squares: float
    size_squares: int


def _of_runs(runs: Sequence[Run]) -> str:
    """Return an SQL condition that selects the results of these runs."""
    return among([int(run.results_id) for run in runs], "run_id")


def _answer_keys(runs: Sequence[Run]) -> str:
    """Return a query of `run_id`, `position` and `answers`, a key of all of a case's answers."""
    return f"""SELECT run_id, position, string_agg(coalesce(output_key, ''), ' ' ORDER BY repeat)
        AS answers FROM results WHERE {_of_runs(runs)} GROUP BY ALL"""


class Queries:
    """The joins and totals that analysis needs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _arrays(self, sql: str, parameters: Sequence[object] = ()) -> Arrays:
        with self._database.read() as db:
            return dict(db.execute(sql, parameters).fetchnumpy())

    def shared_cases(self, a: Run, b: Run) -> Arrays:
        """Return each shared case's position in `a` and in `b`, and its input's length in `chars`."""
        return self._arrays(
            """SELECT x.position AS a, y.position AS b, x.input_chars AS chars
            FROM cases x JOIN cases y USING (case_key)
            WHERE x.dataset_id = ? AND y.dataset_id = ? ORDER BY x.position""",
            [a.dataset.id, b.dataset.id],
        )

    def shared_inputs(self, dataset_ids: Sequence[int]) -> dict[tuple[int, int], int]:
        """Count the different questions that each two datasets both ask, if there are any."""
        rows = self._database.rows(
            f"""WITH inputs AS (
                SELECT DISTINCT dataset_id, input_key FROM cases
                WHERE {among(dataset_ids, "dataset_id")})
            SELECT x.dataset_id, y.dataset_id, count(*)
            FROM inputs x JOIN inputs y USING (input_key) GROUP BY ALL"""
        )
        return {(first, second): shared for first, second, shared in rows}

    def count_case_ids(self, a: Run, b: Run) -> int:
        """Count the different case ids in the two runs' datasets together."""
        query = "SELECT count(DISTINCT case_id) FROM cases WHERE dataset_id IN (?, ?)"
        return int(self._database.rows(query, [a.dataset.id, b.dataset.id])[0][0])

    def values(self, run: Run, measure: Measure) -> Arrays:
        """Return the `position`, `value`, `scored` and `tried` of each case that has a value."""
        query, parameters = measure.per_case(_of_runs([run]), result_tables(run))
        return self._arrays(f"SELECT * FROM ({query}) WHERE value IS NOT NULL", parameters)

    def questions(self, run: Run) -> Any:
        """Return an array that gives, for each position, the first that asks the same question.

        Return None if no question is repeated.
        """
        query = f"SELECT position, first_position FROM questions WHERE run_id = {int(run.id)}"
        repeated = self._database.rows(query)
        if not repeated:
            return None
        import numpy as np  # A run without repeated questions starts sooner without it.

        first = np.arange(run.dataset.size)
        positions, first_positions = np.array(repeated).T
        first[positions] = first_positions
        return first

    def copy_numbers(self, run: Run) -> dict[int, int]:
        """Map each position whose question is repeated to the number of earlier cases that ask it."""
        return dict(
            self._database.rows(
                f"""SELECT position,
                    row_number() OVER (PARTITION BY first_position ORDER BY position) - 1
                FROM questions WHERE run_id = {int(run.id)}"""
            )
        )

    def same_answers(self, a: Run, b: Run) -> Arrays:
        """Return the `position`, in `a`, of each case that both runs answered in the same words."""
        return self._arrays(
            f"""SELECT x.position FROM cases x JOIN cases y USING (case_key)
            JOIN ({_answer_keys([a])}) one ON one.position = x.position
            JOIN ({_answer_keys([b])}) other ON other.position = y.position
            WHERE x.dataset_id = ? AND y.dataset_id = ? AND one.answers = other.answers""",
            [a.dataset.id, b.dataset.id],
        )

    def reply_sources(self, replays: Sequence[Run], oldest_first: Sequence[Run]) -> dict[str, str]:
        """Map each of `replays` to the run in which the newest of its replies first appeared.

        A reply is known by its text and its latency, which it keeps when it is used again.
        """
        ages = ", ".join(f"({int(run.results_id)}, {age})" for age, run in enumerate(oldest_first))
        rows = self._database.rows(
            f"""WITH replies AS (
                SELECT run_id, age, min(age) OVER (PARTITION BY output_key, latency_ms) AS first_age
                FROM results JOIN (VALUES {ages}) ages(run_id, age) USING (run_id)
                WHERE output_key IS NOT NULL AND latency_ms IS NOT NULL)
            SELECT age, max(first_age) FROM replies WHERE {_of_runs(replays)} GROUP BY age"""
        )
        return {oldest_first[age].id: oldest_first[first_age].id for age, first_age in rows}

    def groups(self, run: Run, column: str) -> tuple[Arrays, list[str]]:
        """Return the `group` number of each position by a metadata column, and each group's name.

        Values that differ only in letter case, outer space or Unicode form are one group.
        """
        pointer = json_pointer(column)
        cells = f"""WITH cells AS (
            SELECT position, nfc_normalize(trim(json_extract_string(metadata, ?))) AS cell
            FROM cases WHERE dataset_id = {run.dataset.id})"""
        with self._database.read() as db:
            numbers = db.execute(
                f'{cells} SELECT dense_rank() OVER (ORDER BY lower(cell)) - 1 AS "group" '
                "FROM cells ORDER BY position",
                [pointer],
            ).fetchnumpy()
            names = db.execute(
                f"{cells} SELECT mode(cell) FROM cells GROUP BY lower(cell) ORDER BY lower(cell)",
                [pointer],
            ).fetchall()
        return dict(numbers), [name or "" for (name,) in names]

    def critical_failures(self, run: Run, repeats: int) -> Arrays:
        """Return the `position` of each case with a critical failure in its first `repeats`."""
        results, _ = result_tables(run)
        return self._arrays(
            f"""SELECT DISTINCT position FROM {results}
            WHERE {_of_runs([run])} AND critical AND repeat < ?""",
            [repeats],
        )

    def runs_with_cases(self, keys: Sequence[str]) -> set[str]:
        """Return the ids of the runs that have a result for any of some cases."""
        query = "SELECT DISTINCT run_id::TEXT FROM results WHERE list_contains(?, case_key)"
        return {run_id for (run_id,) in self._database.rows(query, [list(keys)])}

    def failed_case_keys(self, runs: Sequence[Run], keys: Sequence[str]) -> dict[str, list[str]]:
        """Return, by run id, the keys of those of some cases in which a result failed."""
        if not runs:
            return {}
        query = f"""SELECT run_id::TEXT, list(DISTINCT case_key) FROM results
            WHERE {_of_runs(runs)} AND status = 'failed' AND list_contains(?, case_key)
            GROUP BY run_id"""
        return dict(self._database.rows(query, [list(keys)]))

    def search(self, runs: Sequence[Run], text: str) -> Arrays:
        """Return the `run_id` and `position` of the outputs that hold the text, in any letter case.

        Cases whose id, input or expected answer holds it count for the first run. The runs are
        searched together, because their rows are stored, and unpacked, together.
        """
        pattern = literal_pattern(text)
        parts = [
            f"""SELECT run_id, position FROM answers
                WHERE {_of_runs(runs)} AND regexp_matches(output, $1, 'i')""",
            f"""SELECT {int(runs[0].results_id)}, position FROM cases
                WHERE dataset_id = {runs[0].dataset.id}
                AND regexp_matches(concat_ws(' ', case_id, input, expected), $1, 'i')""",
        ]
        parameters = [pattern]
        # Most outputs of a recorded model are stored only in its dataset.
        for dataset_id in {run.dataset.id for run in runs if run.spec.model.source == "recorded"}:
            owners = []
            for run in runs:
                if run.dataset.id == dataset_id and run.spec.model.source == "recorded":
                    parameters.append(run.spec.model.name)
                    owners.append(f"({int(run.results_id)}, ${len(parameters)})")
            parts.append(
                f"""SELECT run_id, position FROM (
                    SELECT * FROM recorded
                    WHERE dataset_id = {dataset_id} AND regexp_matches(output, $1, 'i'))
                JOIN (VALUES {", ".join(owners)}) owners(run_id, model) USING (model)
                SEMI JOIN (SELECT * FROM answers WHERE {_of_runs(runs)} AND in_dataset)
                    USING (run_id, position, repeat)"""
            )
        return self._arrays(" UNION ALL ".join(parts), parameters)

    def position_of(self, run: Run, case_id: str) -> int | None:
        """Return the position of the case with this id, or None if the dataset has no such case."""
        return position_of(self._database, run.dataset, case_id)

    def gap_totals(
        self, baseline: Run, runs: Sequence[Run], measure: Measure, *, tie_same_answers: bool
    ) -> dict[str, GapTotals]:
        """Return, by run id, the totals of each run's gaps from the baseline.

        With `tie_same_answers`, a case that both answered in the same words has no gap.
        """
        all_runs = list({run.id: run for run in [baseline, *runs]}.values())
        query, parameters = measure.per_case(_of_runs(all_runs))
        gap = "later.value - base.value"
        if tie_same_answers:
            query = (
                f"SELECT * FROM ({query}) JOIN ({_answer_keys(all_runs)}) USING (run_id, position)"
            )
            gap = f"CASE WHEN later.answers = base.answers THEN 0 ELSE {gap} END"
        # A rescored run keeps its results under another id than its own.
        owners = ", ".join(
            f"({int(run.results_id)}, {int(run.id)}, {run.dataset.id})" for run in all_runs
        )
        rows = self._database.rows(
            f"""WITH shared_cases AS (
                SELECT y.dataset_id, y.position, x.position AS base_position
                FROM cases x JOIN cases y USING (case_key) WHERE x.dataset_id = {baseline.dataset.id}
                    AND {among([run.dataset.id for run in runs], "y.dataset_id")}),
            per_case AS MATERIALIZED ({query}),
            per_question AS (
                SELECT owners.id, count(*) AS size, fsum({gap}) AS total
                FROM per_case later
                JOIN (VALUES {owners}) owners(run_id, id, dataset_id) USING (run_id)
                JOIN shared_cases USING (dataset_id, position)
                JOIN per_case base
                    ON base.run_id = {int(baseline.results_id)} AND base.position = base_position
                LEFT JOIN questions ON questions.run_id = owners.id AND questions.position = later.position
                WHERE later.value IS NOT NULL AND base.value IS NOT NULL AND later.run_id != base.run_id
                GROUP BY owners.id, coalesce(first_position, later.position))
            SELECT id::TEXT, sum(size), fsum(total), fsum(total * total / size), sum(size * size)
            FROM per_question GROUP BY id""",
            parameters,
        )
        return {run_id: GapTotals(*totals) for run_id, *totals in rows}

    def confusion(self, run: Run, scorer: str) -> list[tuple[str, str, float]]:
        """Return each expected and given label with its number of cases. Repeats share a case."""
        return self._database.rows(
            f"""SELECT expected_label, given_label, fsum(share) FROM (
                SELECT *, 1 / count(*) OVER (PARTITION BY position) AS share FROM scores
                WHERE {_of_runs([run])} AND name = ? AND expected_label IS NOT NULL)
            GROUP BY ALL ORDER BY ALL""",
            [scorer],
        )
