"""The queries that say which case, and which answer, a stored tag or note is on.

A row of `annotations` names its case by the dataset's name, the hash of the question and the
case's id. The expected answer is no part of that, so a tag stays when it is fixed. The id may
differ too, provided that only one case asks the question, both then and now: a file without ids
gets new ones when its expected answers change.

A row names its answer by the hash of the text, so it is found in every run that gave that text.
"""

from collections.abc import Sequence

from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run


def name_of(dataset: Dataset) -> str:
    """The SQL for a dataset's present name. The record in hand may be older than a renaming."""
    return f"(SELECT name FROM datasets WHERE id = {dataset.id})"


def cases_of(dataset: Dataset, condition: str = "true") -> str:
    """The query for how rows name a version's cases. `condition` may only test the `input_key`."""
    return f"""SELECT position, case_id, input_key,
            count(*) OVER (PARTITION BY input_key) = 1 AS is_only_case
        FROM cases WHERE dataset_id = {dataset.id} AND {condition}"""


def answers_of(run: Run) -> str:
    """The query for how rows name a run's answers.

    An error, or an answer of which a file has only scores, has no text. It is known by its run.
    """
    uid = f"(SELECT uid FROM runs WHERE id = {int(run.id)})"
    return f"""SELECT position, repeat, coalesce(output_key, {uid} || ' ' || repeat) AS answer_key
        FROM results WHERE run_id = {int(run.id)}"""


def on_cases(dataset: Dataset, condition: str = "true") -> str:
    """The query for the rows that meet a condition, each with the case of a version that it is on.

    It adds `row_id`, `position` and `present_id`, which is the id that the case has in the version.
    """
    # One join on either of the two conditions would take quadratic time with repeated questions.
    return f"""WITH stored AS MATERIALIZED (
            SELECT rowid AS row_id, * FROM annotations
            WHERE dataset = {name_of(dataset)} AND {condition}),
        here AS MATERIALIZED ({cases_of(dataset, "input_key IN (SELECT input_key FROM stored)")})
        SELECT stored.*, position, here.case_id AS present_id
        FROM stored JOIN here USING (input_key) WHERE stored.is_only_case AND here.is_only_case
        UNION ALL
        SELECT stored.*, position, here.case_id AS present_id
        FROM stored JOIN here USING (input_key, case_id)
        WHERE NOT (stored.is_only_case AND here.is_only_case)"""


def on_runs(runs: Sequence[Run], condition: str = "true") -> str:
    """The same query for the cases and the answers of some runs.

    It also adds `dataset_id`, and the `run_id` and `repeat` of an answer, which are null on a case.
    """
    datasets = {run.dataset.id: run.dataset for run in runs}
    tables = []
    parts = []
    for id_, dataset in datasets.items():
        tables.append(f"placed_{id_} AS MATERIALIZED ({on_cases(dataset, condition)})")
        parts.append(
            f"""SELECT *, {id_} AS dataset_id, NULL::INTEGER AS run_id, NULL::INTEGER AS repeat
            FROM placed_{id_} WHERE answer_key = ''"""
        )
    for run in runs:
        parts.append(
            f"""SELECT placed.*, {run.dataset.id}, {int(run.id)}, repeat
            FROM (FROM placed_{run.dataset.id} WHERE answer_key != '') placed
            JOIN ({answers_of(run)}) USING (position, answer_key)"""
        )
    return f"WITH {', '.join(tables)} {' UNION ALL '.join(parts)}"


def on_cases_of_first(runs: Sequence[Run], condition: str = "true") -> str:
    """The query of `on_runs`, in which every `position` is one in the first run's dataset."""
    first = runs[0].dataset
    if all(run.dataset.id == first.id for run in runs):
        return on_runs(runs, condition)
    return f"""SELECT * EXCLUDE (position, first_position), first_position AS position
        FROM ({on_runs(runs, condition)})
        JOIN (SELECT position AS first_position, case_id AS present_id, input_key FROM cases
            WHERE dataset_id = {first.id}) USING (present_id, input_key)"""


def asked_at(dataset: Dataset, at_positions: str) -> str:
    """The condition that an `input_key` is that of a case whose position meets `at_positions`."""
    return f"""input_key IN (
        SELECT input_key FROM cases WHERE dataset_id = {dataset.id} AND {at_positions})"""


def with_owner(dataset: Dataset, runs: Sequence[Run]) -> str:
    """The query for the ids of the rows that are on a version, its recorded answers or its runs."""
    # This is `digest` in SQL.
    recorded_key = "left(sha256(replace(output, chr(13) || chr(10), chr(10))), 24)"
    answers = [
        f"""SELECT position, {recorded_key} AS answer_key FROM recorded
        WHERE dataset_id = {dataset.id}
            AND position IN (SELECT position FROM placed WHERE answer_key != '')"""
    ]
    answers += [f"SELECT position, answer_key FROM ({answers_of(run)})" for run in runs]
    return f"""WITH placed AS MATERIALIZED ({on_cases(dataset)})
        SELECT row_id FROM placed WHERE answer_key = ''
        UNION ALL
        SELECT row_id FROM placed
        SEMI JOIN ({" UNION ALL ".join(answers)}) USING (position, answer_key)"""
