"""Datasets and their cases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic_core import from_json, to_json

from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.records.errors import StorageError
from evalcore.records.text import digest
from evalcore.store.database import Connection, Database, among, insert, one

CHUNK = 2000
_CHUNK_CHARS = 8_000_000
_COLUMNS = (
    "dataset_id, position, case_id, case_key, input_key, input_chars, input, expected, metadata, "
    "extras"
)


class DatasetStore:
    """Versions are only ever added."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset: Dataset, cases: Sequence[Case], *, latest: bool = False) -> Dataset:
        """Store the next version of its name, unless the very same content is there already.

        With `latest`, an older version with that content does not count.
        """
        with self._database.read() as db:
            if twin := _twin(db, dataset, latest):
                return twin
        with self._database.write() as db:
            id_ = int(one(db, "SELECT nextval('dataset_ids')"))
        try:
            for chunk in _chunks(cases):
                self._add_cases(id_, chunk)
            with self._database.write() as db:
                if twin := _twin(db, dataset, latest):
                    _delete_cases(db, id_)
                    return twin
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

    def _add_cases(self, id_: int, cases: Sequence[Case]) -> None:
        rows = [
            (
                *(id_, c.position, c.id, c.key, digest(c.input), len(c.input), c.input, c.expected),
                to_json(c.metadata).decode(),
                to_json([c.accepted, c.messages, c.checks]).decode(),
            )
            for c in cases
        ]
        outputs = [
            (id_, case.position, model, *sample)
            for case in cases
            for model in case.outputs | case.samples
            for sample in case.recorded(model)
        ]
        with self._database.write() as db:
            insert(db, "cases", _COLUMNS, rows)
            insert(db, "recorded", "dataset_id, position, model, output, error", outputs)

    def all(self) -> list[Dataset]:
        """Every version, newest first."""
        rows = self._database.rows("SELECT body FROM datasets ORDER BY id DESC")
        return [Dataset.model_validate_json(body) for (body,) in rows]

    def at(self, dataset: Dataset, positions: Sequence[int], *, outputs: bool = True) -> list[Case]:
        """The cases at these positions, in that order."""
        where = f"WHERE dataset_id = {dataset.id} AND {among(positions)}"
        recorded: dict[int, Recorded] = {position: {} for position in positions}
        with self._database.read() as db:
            rows = db.execute(
                f"SELECT position, case_id, input, expected, metadata, extras FROM cases {where}"
            ).fetchall()
            if outputs and dataset.outputs:
                query = (
                    f"SELECT position, model, output, error FROM recorded {where} ORDER BY rowid"
                )
                for position, model, output, error in db.execute(query).fetchall():
                    recorded[position].setdefault(model, []).append(Sample(output, error))
        cases = {}
        for at, id_, text, expected, metadata, extras in rows:
            accepted, messages, checks = map(tuple, from_json(extras))
            cells = from_json(metadata)
            first, samples = outputs_and_samples(recorded[at])
            cases[at] = Case(
                id_, text, expected, cells, first, accepted, messages, checks, at, samples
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


def _twin(db: Connection, dataset: Dataset, latest: bool) -> Dataset | None:
    query = "SELECT body FROM datasets WHERE name = ? ORDER BY version DESC"
    rows = db.execute(query, [dataset.name]).fetchall()
    versions = (Dataset.model_validate_json(body) for (body,) in rows[: 1 if latest else None])
    return next((found for found in versions if found.fingerprint == dataset.fingerprint), None)


def _delete_cases(db: Connection, id_: int) -> None:
    for table in ("cases", "recorded"):
        db.execute(f"DELETE FROM {table} WHERE dataset_id = ?", [id_])


def _chunks(cases: Sequence[Case]) -> Iterator[Sequence[Case]]:
    start = size = 0
    for end, case in enumerate(cases, 1):
        texts = (case.input, case.expected or "", *case.outputs.values(), *case.metadata.values())
        size += 200 + sum(map(len, texts))
        for samples in case.samples.values():
            size += sum(len(sample.output or "") for sample in samples)
        if size > _CHUNK_CHARS or end == len(cases):
            yield cases[start:end]
            start, size = end, 0
