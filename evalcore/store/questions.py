"""Which cases of a run ask the same question."""

from duckdb import DuckDBPyConnection

from evalcore.records.questions import prompt_columns
from evalcore.records.runs import Run


def store_questions(db: DuckDBPyConnection, run: Run) -> bool:
    """Record the run's repeated questions, and say whether there are any.

    Two cases ask the same question when their full prompts differ at most in letter case and in
    the spaces around a cell. A case with no input repeats none.
    """
    cells, parameters = [], []
    for column in prompt_columns(run.spec.model, run.dataset):
        cell, values = _cell(run, column)
        cells.append(f"lower(trim(coalesce({cell}, ''), ' ' || chr(9) || chr(10) || chr(13)))")
        parameters += values
    (count,) = db.execute(
        f"""INSERT INTO questions
        SELECT {int(run.id)}, position, min(position) OVER same FROM (
            SELECT position, md5_number(concat_ws(chr(31), {", ".join(cells)})) AS question
            FROM cases WHERE dataset_id = {run.dataset.id} AND input_chars > 0)
        WINDOW same AS (PARTITION BY question) QUALIFY count(*) OVER same > 1""",
        parameters,
    ).fetchall()[0]
    return bool(count)


def json_pointer(column: str) -> str:
    """The path of a metadata column in a case's stored JSON."""
    return "/" + column.replace("~", "~0").replace("/", "~1")


def _cell(run: Run, column: str) -> tuple[str, list[str]]:
    """The SQL for what `Dataset.cell` gives, with its parameters."""
    dataset = run.dataset
    if column in dataset.metadata:
        return "json_extract_string(metadata, ?)", [json_pointer(column)]
    if column in dataset.outputs:
        query = """(SELECT first(output) FROM recorded WHERE recorded.dataset_id = cases.dataset_id
            AND recorded.position = cases.position AND model = ?)"""
        return query, [column]
    if column in (dataset.columns.input, "input"):
        return "input", []
    return "expected" if column in (dataset.columns.expected, "expected") else "case_id", []
