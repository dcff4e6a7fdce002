"""The queries behind the table of cases: outcomes, sorting, and the starts of texts."""

from collections.abc import Sequence
from typing import Literal

from pydantic_core import to_json

from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.queries import Arrays
from evalcore.store.questions import json_pointer
from evalcore.store.sql import among

CaseText = Literal["case_id", "input", "expected"]
_SORTED_CHARS = 80
"""How much of a text decides its place in an order."""


class TableQueries:
    """Reads one column of the table at a time, for all cases or for a page of them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def _arrays(self, sql: str, parameters: Sequence[object] = ()) -> Arrays:
        with self._database.read() as db:
            return dict(db.execute(sql, parameters).fetchnumpy())

    def outcomes(self, run: Run, scorer: str | None) -> Arrays:
        """Return a row for each `position` with a result, overall or by one scorer or criterion.

        `passed`, `failed`, `error` and `unscored` count its repeats, and `score` is their mean or
        NaN. `shown` is the first repeat that did not pass, or else the first. `shows_error` and
        `chars` describe its answer. `corrected` says whether a person has changed a score.
        """
        of_run = f"run_id = {int(run.results_id)}"
        grades = f"SELECT *, status AS outcome FROM results WHERE {of_run}"
        if scorer:
            grades = f"""SELECT position, repeat, status, output_chars, given.score,
                    coalesce(latest.corrected, 0) AS corrected,
                    CASE WHEN status = 'error' THEN 'error' WHEN passed THEN 'passed'
                        WHEN NOT passed THEN 'failed' ELSE 'unscored' END AS outcome
                FROM (SELECT * FROM results WHERE {of_run})
                LEFT JOIN (SELECT * FROM scores WHERE {of_run} AND name = $1) given
                    USING (position, repeat)
                LEFT JOIN (
                    SELECT position, repeat, 1 AS corrected
                    FROM corrected_scores WHERE {of_run} AND name = $1
                ) latest USING (position, repeat)"""
        turn = "repeat + CASE WHEN status = 'passed' THEN 1000000 ELSE 0 END"
        return self._arrays(
            f"""SELECT position,
                count(*) FILTER (outcome = 'passed') AS passed,
                count(*) FILTER (outcome = 'failed') AS failed,
                count(*) FILTER (outcome = 'error') AS error,
                count(*) FILTER (outcome = 'unscored') AS unscored,
                coalesce(avg(score), 'NaN'::DOUBLE) AS score,
                coalesce(max(corrected), 0) > 0 AS corrected,
                arg_min(repeat, {turn}) AS shown,
                arg_min(status = 'error', {turn}) AS shows_error,
                arg_min(coalesce(output_chars, 0), {turn}) AS chars
            FROM ({grades}) GROUP BY position""",
            [scorer] if scorer else [],
        )

    def answer_starts(
        self, run: Run, positions: Sequence[int], chars: int
    ) -> dict[tuple[int, int], str]:
        """Return the start of each answer, or of its error, by its position and its repeat."""
        query, parameters = _answer_starts(run, among(positions), chars)
        rows = self._database.rows(query, parameters)
        return {(position, repeat): text or "" for position, repeat, text in rows}

    def answer_ranks(self, run: Run) -> Arrays:
        """Return the `rank` of the answer at each `position` and `repeat`."""
        query, parameters = _answer_starts(run, "true", _SORTED_CHARS)
        return self._arrays(_ranked(query), parameters)

    def case_ranks(self, run: Run, column: CaseText) -> Arrays:
        """Return the `rank` of each `position` by its id, its input or its expected answer."""
        cells = f"SELECT position, {column} AS text FROM cases WHERE dataset_id = ?"
        return self._arrays(_ranked(cells), [run.dataset.id])

    def column_ranks(self, run: Run, column: str) -> Arrays:
        """Return the `rank` of each `position` by a metadata column."""
        cells = """SELECT position, json_extract_string(metadata, ?) AS text
            FROM cases WHERE dataset_id = ?"""
        return self._arrays(_ranked(cells), [json_pointer(column), run.dataset.id])

    def in_order(self, texts: Sequence[str]) -> list[str]:
        """Sort a few texts in the way that the table sorts a column. Blank ones are left out."""
        cells = """SELECT unnest(json_transform_strict(?, '["VARCHAR"]')) AS original"""
        ranked = _ranked(f"SELECT original, original AS text FROM ({cells})")
        query = f"SELECT original FROM ({ranked}) ORDER BY rank, original"
        return [text for (text,) in self._database.rows(query, [to_json(texts).decode()])]


def _answer_starts(run: Run, condition: str, chars: int) -> tuple[str, list[object]]:
    """Return a query of `position`, `repeat` and `text`, and its parameters."""
    answers = f"FROM answers WHERE run_id = {int(run.results_id)} AND {condition}"
    query = f"""SELECT position, repeat, left(coalesce(output, error), {chars}) AS text
        {answers} AND NOT in_dataset"""
    if run.spec.model.source != "recorded":
        return query, []
    query += f""" UNION ALL SELECT position, repeat, coalesce(start, error) FROM (
            SELECT position, repeat, left(output, {chars}) AS start FROM recorded
            WHERE dataset_id = ? AND model = ? AND {condition})
        JOIN (SELECT position, repeat, error {answers} AND in_dataset) USING (position, repeat)"""
    return query, [run.dataset.id, run.spec.model.name]


def _ranked(cells: str) -> str:
    """Return a query that replaces the column `text` of another with its `rank`.

    Numbers come first, by their value, also with a currency, a percent sign or separators of
    thousands. Other texts follow without regard to case, and their digits are padded with zeros, so
    that "c2" comes before "c10". Equal texts share a rank, and a blank one has no row.
    """
    return rf"""WITH cells AS MATERIALIZED (
            SELECT * REPLACE (lower(trim(left(text, {_SORTED_CHARS}), E' \t\r\n')) AS text)
            FROM ({cells})),
        sort_keys AS (
            SELECT text,
                CASE WHEN regexp_full_match(text, '[-+−]?[$€£]?[\d.,]+(e[-+]?\d+)? ?%?') THEN
                    TRY_CAST(regexp_replace(replace(text, '−', '-'), '[$€£% ]|,(\d\d\d)', '\1', 'g')
                        AS DOUBLE) END AS number,
                regexp_replace(regexp_replace(text, '\d+', repeat('0', 19) || '\0', 'g'),
                    '0*(\d{{20,}})', '\1', 'g') AS padded
            FROM (SELECT DISTINCT text FROM cells WHERE text != ''))
        SELECT * EXCLUDE (text) FROM cells JOIN (
            SELECT text, row_number() OVER (ORDER BY number NULLS LAST, padded, text) AS rank
            FROM sort_keys) USING (text)"""
