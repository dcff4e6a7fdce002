"""Recording which cases of a run ask the same question."""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from evalcore.records.datasets import Dataset
from evalcore.records.models import Model
from evalcore.records.questions import prompt_columns
from evalcore.records.runs import Run
from evalcore.store.chunks import CHUNK_CHARS
from evalcore.store.sql import among

_WHITE_SPACE_SQL = "' ' || chr(9) || chr(10) || chr(13)"


def store_questions(db: DuckDBPyConnection, runs: Sequence[Run]) -> bool:
    """Record each run's repeated questions, and return whether there are any.

    Two cases ask the same question when their full prompts differ at most in letter case and in
    the white space around a cell. A case with no input repeats no other. Each case whose question
    is repeated gets a row, with the position of the first case that asks that question.
    """
    by_prompt: dict[tuple[object, ...], list[Run]] = {}
    for run in runs:
        prompt = (run.dataset.id, *prompt_columns(run.spec.model, run.dataset))
        by_prompt.setdefault(prompt, []).append(run)
    inserted_rows = 0
    for alike in by_prompt.values():
        _hash_questions(db, alike[0].spec.model, alike[0].dataset)
        inserted_rows += db.execute(
            f"""INSERT INTO questions SELECT unnest({[int(run.id) for run in alike]}), * FROM (
                SELECT position, min(position) OVER same FROM hashes
                WINDOW same AS (PARTITION BY question) QUALIFY count(*) OVER same > 1)"""
        ).fetchall()[0][0]
        db.execute("DROP TABLE hashes")
    return bool(inserted_rows)


def copy_numbers_at(
    db: DuckDBPyConnection, model: Model, dataset: Dataset, positions: Sequence[int]
) -> dict[int, int]:
    """For some positions, how many earlier cases would ask the same question in a run of a model."""
    _hash_questions(db, model, dataset)
    rows = db.execute(
        f"""SELECT position, row_number() OVER (PARTITION BY question ORDER BY position) - 1
        FROM hashes WHERE question IN (SELECT question FROM hashes WHERE {among(positions)})
        QUALIFY {among(positions)}"""
    ).fetchall()
    db.execute("DROP TABLE hashes")
    return dict(rows)


def _hash_questions(db: DuckDBPyConnection, model: Model, dataset: Dataset) -> None:
    """Fill the temporary table `hashes` with the position and the question's hash of each case."""
    normalised_cells = []
    parameters = []
    for column in prompt_columns(model, dataset):
        cell_sql, cell_parameters = _cell_sql(dataset, column)
        normalised_cells.append(f"lower(trim(coalesce({cell_sql}, ''), {_WHITE_SPACE_SQL}))")
        parameters.extend(cell_parameters)
    # The unit separator between the cells keeps "a" and "bc" apart from "ab" and "c".
    prompt_sql = f"concat_ws(chr(31), {', '.join(normalised_cells)})"
    db.execute("CREATE OR REPLACE TEMP TABLE hashes (position INTEGER, question UHUGEINT)")
    for first, last in _position_ranges(db, dataset):
        db.execute(
            f"""INSERT INTO hashes SELECT position, md5_number({prompt_sql}) FROM cases
            WHERE dataset_id = {dataset.id} AND position BETWEEN {first} AND {last}
                AND input_chars > 0""",
            parameters,
        )


def _position_ranges(db: DuckDBPyConnection, dataset: Dataset) -> list[tuple[int, int]]:
    """The first and the last position of each chunk. DuckDB itself would take 2,048 rows at once."""
    return db.execute(
        f"""SELECT min(position), max(position) FROM (
            SELECT position, sum(chars) OVER (ORDER BY position) // {4 * CHUNK_CHARS} AS chunk
            FROM cases WHERE dataset_id = {dataset.id})
        GROUP BY chunk"""
    ).fetchall()


def json_pointer(column: str) -> str:
    """The JSON Pointer to a metadata column in a case's stored JSON."""
    return "/" + column.replace("~", "~0").replace("/", "~1")


def _cell_sql(dataset: Dataset, column: str) -> tuple[str, list[str]]:
    """The SQL expression for the text that `Dataset.cell` returns, and its parameters."""
    if column in dataset.metadata:
        return "json_extract_string(metadata, ?)", [json_pointer(column)]
    if column in dataset.outputs:
        query = """(SELECT first(output) FROM recorded WHERE recorded.dataset_id = cases.dataset_id
            AND recorded.position = cases.position AND model = ?)"""
        return query, [column]
    if column in (dataset.columns.input, "input"):
        return "input", []
    if column in (dataset.columns.expected, "expected"):
        return "expected", []
    return "case_id", []
