"""Datasets and their cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic_core import from_json, to_json

from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.records.errors import StorageError
from evalcore.records.text import digest
from evalcore.store.database import Database
from evalcore.store.result_rows import json_or_null
from evalcore.store.sql import CHUNK, Connection, among, insert, one

_CHUNK_CHARS = 8_000_000
_COLUMNS = (
    "dataset_id, position, case_id, case_key, input_key, input_chars, input, expected, metadata, "
    "extras"
)
_RECORDED_COLUMNS = "dataset_id, position, model, repeat, output, error, columns"


class DatasetStore:
    """The datasets of a workspace. A stored version never changes."""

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
        try:
            for chunk in _chunks(cases):
                self._add_cases(id_, chunk)
            with self._database.write() as db:
                if same := _same_content(db, dataset, latest):
                    _delete_cases(db, id_)
                    return same
                last = one(db, "SELECT max(version) FROM datasets WHERE name = ?", [dataset.name])
                stored = dataset.replace(id=id_, version=(last or 0) + 1)
                db.execute(
                    "INSERT INTO datasets VALUES (?, ?, ?, ?)",
                    [id_, stored.name, stored.version, stored.model_dump_json()],
                )
        except BaseException:
            with suppress(StorageError), self._database.write() as db:
                _delete_cases(db, id_)
            raise
        return stored

    def _add_cases(self, dataset_id: int, cases: Sequence[Case]) -> None:
        case_rows = [_case_row(dataset_id, case) for case in cases]
        recorded_rows = []
        for case in cases:
            for model in case.outputs | case.samples:
                for repeat, sample in enumerate(case.recorded(model)):
                    place = (dataset_id, case.position, model, repeat)
                    columns = json_or_null(dict(sample.columns))
                    recorded_rows.append((*place, sample.output, sample.error, columns))
        with self._database.write() as db:
            insert(db, "cases", _COLUMNS, case_rows)
            insert(db, "recorded", _RECORDED_COLUMNS, recorded_rows)

    def all(self) -> list[Dataset]:
        """Every version, newest first."""
        rows = self._database.rows("SELECT body FROM datasets ORDER BY id DESC")
        return [Dataset.model_validate_json(body) for (body,) in rows]

    def at(self, dataset: Dataset, positions: Sequence[int], *, outputs: bool = True) -> list[Case]:
        """The cases at these positions, in that order."""
        where = f"WHERE dataset_id = {dataset.id} AND {among(positions)}"
        recorded_rows = []
        with self._database.read() as db:
            case_rows = db.execute(
                f"SELECT position, case_id, input, expected, metadata, extras FROM cases {where}"
            ).fetchall()
            if outputs and dataset.outputs:
                recorded_rows = db.execute(
                    "SELECT position, model, output, error, columns FROM recorded "
                    f"{where} ORDER BY rowid"
                ).fetchall()
        recorded: dict[int, Recorded] = {position: {} for position in positions}
        for position, model, output, error, columns in recorded_rows:
            own_columns = tuple(from_json(columns).items()) if columns else ()
            recorded[position].setdefault(model, []).append(Sample(output, error, own_columns))
        cases = {}
        for position, case_id, text, expected, metadata, extras in case_rows:
            accepted, messages, checks = from_json(extras)
            first_outputs, samples = outputs_and_samples(recorded[position])
            cases[position] = Case(
                id=case_id,
                input=text,
                expected=expected,
                metadata=from_json(metadata),
                outputs=first_outputs,
                accepted=tuple(accepted),
                messages=tuple(messages),
                checks=tuple(checks),
                position=position,
                samples=samples,
            )
        return [cases[position] for position in positions]

    def cases(self, dataset: Dataset, *, outputs: bool = True) -> Iterator[Case]:
        """All cases in order, read a chunk at a time."""
        for start in range(0, dataset.size, CHUNK):
            chunk = range(start, min(start + CHUNK, dataset.size))
            yield from self.at(dataset, chunk, outputs=outputs)

    def sample_counts(self, dataset: Dataset, model: str) -> dict[int, int]:
        """For each position at which a model has several recorded samples, how many."""
        return dict(
            self._database.rows(
                """SELECT position, count(*) FROM recorded WHERE dataset_id = ? AND model = ?
                GROUP BY position HAVING count(*) > 1""",
                [dataset.id, model],
            )
        )

    def shuffled(self, dataset: Dataset, seed: str) -> list[int]:
        """The positions in a random order that depends only on the seed and the cases."""
        rows = self._database.rows(
            "SELECT position FROM cases WHERE dataset_id = ? ORDER BY md5(? || case_key)",
            [dataset.id, seed],
        )
        return [position for (position,) in rows]


def _case_row(dataset_id: int, case: Case) -> tuple[object, ...]:
    return (
        dataset_id,
        case.position,
        case.id,
        case.key,
        digest(case.input),
        len(case.input),
        case.input,
        case.expected,
        to_json(case.metadata).decode(),
        to_json([case.accepted, case.messages, case.checks]).decode(),
    )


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


def _delete_cases(db: Connection, id_: int) -> None:
    for table in ("cases", "recorded"):
        db.execute(f"DELETE FROM {table} WHERE dataset_id = ?", [id_])


def _chunks(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    """The cases in slices of about `_CHUNK_CHARS` characters each."""
    start = size = 0
    for end, case in enumerate(cases, 1):
        texts = (case.input, case.expected or "", *case.outputs.values(), *case.metadata.values())
        size += 200 + sum(map(len, texts))
        for samples in case.samples.values():
            size += sum(len(sample.output or "") for sample in samples)
        if size > _CHUNK_CHARS or end == len(cases):
            yield cases[start:end]
            start, size = end, 0
