"""Datasets and their cases."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import itemgetter

from evalcore.records.datasets import Case, Dataset
from evalcore.records.runs import Run
from evalcore.records.sampling import SAMPLE_SEED
from evalcore.records.text import digest
from evalcore.records.whole_question import part_columns
from evalcore.store.case_rows import (
    CASE_COLUMNS,
    READ_CASE_COLUMNS,
    READ_RECORDED_COLUMNS,
    RECORDED_COLUMNS,
    StoredCases,
    case_row,
    recorded_rows,
    stored_chars,
)
from evalcore.store.case_search import find_cases
from evalcore.store.chunks import LEAST_CHARS, in_chunks
from evalcore.store.database import Database
from evalcore.store.questions import json_pointer
from evalcore.store.sql import Connection, Row, among, fetch, insert, one

_CHUNKS_IN_WRITE = 4
"""Each write rewrites the last rows of its tables, which is slow if their texts are long."""
_ROW_CHARS = 200
"""What a result counts as beside its text, which matters where a case has many repeats."""
_FEW_POSITIONS = 50
"""A page shows no more cases than this, and they are read without first asking for their sizes."""
_RETIRED_VERSION = "SELECT max(version) FROM documents WHERE kind = 'retired version' AND name = ?"


class DatasetStore:
    """The datasets of a workspace. The cases of a stored version never change."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset: Dataset, cases: Sequence[Case], *, latest: bool = False) -> Dataset:
        """Store the next version of its name, unless the very same content is there already.

        With `latest`, an older version with that content does not count.
        """
        with self._database.read() as db:
            if same := _same_content(db, dataset, latest):
                return same
        with self._database.write() as db:
            id_ = int(one(db, "SELECT nextval('dataset_ids')"))
        # Until its row in `datasets` exists, only this lock keeps a clean-up from taking the cases.
        with self._database.locks.unfinished(import_lock(id_)):
            self._add_cases(id_, cases)
            with self._database.write() as db:
                if same := _same_content(db, dataset, latest):
                    delete_cases(db, id_)
                    return same
                last = one(db, "SELECT max(version) FROM datasets WHERE name = ?", [dataset.name])
                retired = one(db, _RETIRED_VERSION, [digest(dataset.name)])
                stored = dataset.replace(id=id_, version=max(last or 0, retired or 0) + 1)
                db.execute(
                    "INSERT INTO datasets VALUES (?, ?, ?, ?)",
                    [id_, stored.name, stored.version, stored.model_dump_json()],
                )
        return stored

    def delete(self, dataset: Dataset) -> None:
        """Remove one version with its cases."""
        with self._database.write() as db:
            db.execute("DELETE FROM datasets WHERE id = ?", [dataset.id])
            delete_cases(db, dataset.id)

    def retire_version(self, dataset: Dataset) -> None:
        """Keep a deleted version's number from being given to other cases of the same name."""
        with self._database.write() as db:
            row = [digest(dataset.name), dataset.version]  # The name itself may be a secret.
            db.execute("INSERT INTO documents VALUES ('retired version', ?, ?, '{}')", row)

    def update(self, dataset: Dataset) -> None:
        """Store a version under new names: its own, or those of its recorded models."""
        with self._database.write() as db:
            db.execute(
                "UPDATE datasets SET name = ?, body = ? WHERE id = ?",
                [dataset.name, dataset.model_dump_json(), dataset.id],
            )

    def rename_model(self, dataset: Dataset, old: str, new: str) -> None:
        """Put a model's recorded outputs under another name."""
        with self._database.write() as db:
            query = "UPDATE recorded SET model = ? WHERE dataset_id = ? AND model = ?"
            db.execute(query, [new, dataset.id, old])

    def find(self, dataset: Dataset, text: str) -> list[int]:
        """The positions of the cases that hold a text, in a cell or in a recorded answer."""
        return find_cases(self._database, dataset, text)

    def values_of(self, dataset: Dataset, column: str) -> list[str]:
        """The different texts in a metadata column."""
        query = "SELECT DISTINCT json_extract_string(metadata, ?) FROM cases WHERE dataset_id = ?"
        rows = self._database.rows(query, [json_pointer(column), dataset.id])
        return [text for (text,) in rows if text]

    def lists_answers(self, dataset: Dataset) -> bool:
        """Whether any case has a list of accepted answers, which is the first of its `extras`."""
        query = (
            "SELECT 1 FROM cases WHERE dataset_id = ? AND NOT starts_with(extras, '[[],') LIMIT 1"
        )
        return bool(self._database.rows(query, [dataset.id]))

    def sharing_inputs(self, datasets: Sequence[Dataset]) -> list[Dataset]:
        """The other versions that have an input of one of these."""
        theirs = among([dataset.id for dataset in datasets], "dataset_id")
        rows = self._database.rows(
            f"""SELECT body FROM datasets WHERE id IN (
                SELECT dataset_id FROM cases WHERE NOT ({theirs}) AND input_key IN (
                    SELECT input_key FROM cases WHERE {theirs} AND input_chars > 0))
            ORDER BY id"""
        )
        return [Dataset.model_validate_json(body) for (body,) in rows]

    def _add_cases(self, dataset_id: int, cases: Sequence[Case]) -> None:
        """Store cases a lot at a time. DuckDB writes one while the rows of the next are made."""
        sized = ((case, stored_chars(case)) for case in cases)
        with ThreadPoolExecutor(1) as writer:
            writing = None
            for lot in in_chunks(sized, itemgetter(1), _CHUNKS_IN_WRITE):
                case_rows = [case_row(dataset_id, case, chars) for case, chars in lot]
                sample_rows = recorded_rows(dataset_id, [case for case, _ in lot])
                if writing:
                    writing.result()
                writing = writer.submit(self._insert_rows, case_rows, sample_rows)
            if writing:
                writing.result()

    def _insert_rows(self, case_rows: list[Row], sample_rows: list[Row]) -> None:
        with self._database.write() as db:
            insert(db, "cases", CASE_COLUMNS, case_rows)
            insert(db, "recorded", RECORDED_COLUMNS, sample_rows)

    def all(self) -> list[Dataset]:
        """Every version, newest first."""
        rows = self._database.rows("SELECT body FROM datasets ORDER BY id DESC")
        return [Dataset.model_validate_json(body) for (body,) in rows]

    def at(self, dataset: Dataset, positions: Sequence[int], *, outputs: bool = True) -> list[Case]:
        """The cases at these positions, in that order."""
        return self.read(dataset, positions, outputs=outputs).cases()

    def read(
        self, dataset: Dataset, positions: Sequence[int], *, outputs: bool = True
    ) -> StoredCases:
        """The rows from which `at` builds its cases."""
        where = f"WHERE dataset_id = {dataset.id} AND {among(positions)}"
        sample_rows: Iterable[Row] = ()
        with self._database.read() as db:
            case_rows = fetch(db, f"SELECT {READ_CASE_COLUMNS} FROM cases {where}")
            if outputs and dataset.outputs:
                query = f"SELECT {READ_RECORDED_COLUMNS}, rowid FROM recorded {where}"
                sample_rows = fetch(db, query)
        by_position: dict[int, tuple[Row, list[Row]]] = {row[0]: (row, []) for row in case_rows}
        for row in sorted(sample_rows, key=itemgetter(-1)):  # DuckDB would copy every text.
            by_position[row[0]][1].append(row[:-1])
        rows = [by_position[position] for position in positions]
        return StoredCases(rows, part_columns(dataset.columns, dataset.metadata))

    def cases(self, dataset: Dataset, *, outputs: bool = True) -> Iterator[Case]:
        """All cases in order, read a chunk at a time."""
        for chunk in self.chunks(dataset, range(dataset.size)):
            yield from self.at(dataset, chunk, outputs=outputs)

    def chunks(
        self, dataset: Dataset, positions: Sequence[int], runs: Sequence[Run] = ()
    ) -> Iterator[list[int]]:
        """The positions in order, in lots whose cases and results in `runs` fit in memory."""
        chars = self.long_cases(dataset, runs) if len(positions) > _FEW_POSITIONS else {}
        return in_chunks(positions, lambda position: chars.get(position, 0))

    def long_cases(self, dataset: Dataset, runs: Sequence[Run]) -> dict[int, int]:
        """By position, the characters in each case that is long with its results in `runs`."""
        of_runs = among([int(run.results_id) for run in runs], "run_id")
        return dict(
            self._database.rows(
                f"""SELECT position, sum(chars) FROM (
                    SELECT position, chars FROM cases WHERE dataset_id = {dataset.id}
                    UNION ALL SELECT position, chars + {_ROW_CHARS} FROM results WHERE {of_runs})
                GROUP BY position HAVING sum(chars) > {LEAST_CHARS}"""
            )
        )

    def sample_counts(self, dataset: Dataset, model: str) -> dict[int, int]:
        """For each position at which a model has recorded samples, how many."""
        return dict(
            self._database.rows(
                """SELECT position, count(*) FROM recorded WHERE dataset_id = ? AND model = ?
                GROUP BY position""",
                [dataset.id, model],
            )
        )

    def sample_order(self, dataset: Dataset) -> list[int]:
        """The positions in the seeded order. A random sample of N cases is the first N of them."""
        return self.shuffled(dataset, SAMPLE_SEED)

    def shuffled(self, dataset: Dataset, seed: str) -> list[int]:
        """The positions in a random order that depends only on the seed and the cases."""
        rows = self._database.rows(
            "SELECT position FROM cases WHERE dataset_id = ? ORDER BY md5(? || case_key)",
            [dataset.id, seed],
        )
        return [position for (position,) in rows]


def _same_content(db: Connection, dataset: Dataset, latest_only: bool) -> Dataset | None:
    """A stored version of the same name that has the very same content."""
    query = "SELECT body FROM datasets WHERE name = ? ORDER BY version DESC"
    rows = db.execute(query, [dataset.name]).fetchall()
    if latest_only:
        rows = rows[:1]
    for (body,) in rows:
        version = Dataset.model_validate_json(body)
        if version.fingerprint == dataset.fingerprint:
            return version
    return None


def import_lock(dataset_id: int) -> str:
    """The name of the lock that is held while a dataset's cases are being stored."""
    return f"dataset-{dataset_id}"


def delete_cases(db: Connection, dataset_id: int) -> None:
    """Remove the cases of a dataset, with their recorded outputs."""
    for table in ("cases", "recorded"):
        db.execute(f"DELETE FROM {table} WHERE dataset_id = ?", [dataset_id])
