"""Datasets and their cases."""

from collections.abc import Iterator, Sequence

from pydantic_core import from_json, to_json

from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.records.runs import Run
from evalcore.records.sampling import SAMPLE_SEED
from evalcore.records.text import digest
from evalcore.records.whole_question import part_columns
from evalcore.store.case_search import find_cases
from evalcore.store.chunks import LEAST_CHARS, in_chunks
from evalcore.store.database import Database
from evalcore.store.questions import json_pointer
from evalcore.store.result_rows import json_or_null
from evalcore.store.sql import Connection, among, insert, one

_CHUNKS_IN_WRITE = 12
"""Each write rewrites the last rows of its tables, which is slow if their texts are long."""
_ROW_CHARS = 200
"""What a result counts as beside its text, which matters where a case has many repeats."""
_FEW_POSITIONS = 50
"""A page shows no more cases than this, and they are read without first asking for their sizes."""
_RETIRED_VERSION = "SELECT max(version) FROM documents WHERE kind = 'retired version' AND name = ?"
_COLUMNS = (
    "dataset_id, position, case_id, case_key, input_key, input_chars, input, expected, metadata, "
    "extras, chars"
)
_RECORDED_COLUMNS = "dataset_id, position, model, repeat, output, error, columns, figures"
_FIGURES = Sample._fields[3:]
"""The fields of a sample that are stored together, as one JSON object."""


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
            chunks = list(in_chunks(cases, _stored_chars))
            for start in range(0, len(chunks), _CHUNKS_IN_WRITE):
                self._add_cases(id_, chunks[start : start + _CHUNKS_IN_WRITE])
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

    def _add_cases(self, dataset_id: int, chunks: Sequence[Sequence[Case]]) -> None:
        case_rows = [[_case_row(dataset_id, case) for case in chunk] for chunk in chunks]
        recorded_rows = [_recorded_rows(dataset_id, chunk) for chunk in chunks]
        with self._database.write() as db:
            for rows in case_rows:
                insert(db, "cases", _COLUMNS, rows)
            for rows in recorded_rows:
                insert(db, "recorded", _RECORDED_COLUMNS, rows)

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
                    "SELECT position, model, output, error, columns, figures FROM recorded "
                    f"{where} ORDER BY rowid"
                ).fetchall()
        recorded: dict[int, Recorded] = {position: {} for position in positions}
        for position, model, *stored in recorded_rows:
            recorded[position].setdefault(model, []).append(_sample(*stored))
        cases = {}
        parts = part_columns(dataset.columns, dataset.metadata)
        for position, case_id, text, expected, metadata, extras in case_rows:
            accepted, messages, checks, *shares_input = from_json(extras)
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
                parts=parts,
                shares_input=any(shares_input),
            )
        return [cases[position] for position in positions]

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


def _case_row(dataset_id: int, case: Case) -> tuple[object, ...]:
    identity = case.identity
    return (
        dataset_id,
        case.position,
        case.id,
        case.key,
        digest(identity),
        len(identity),
        case.input,
        case.expected,
        to_json(case.metadata).decode(),
        to_json([case.accepted, case.messages, case.checks, case.shares_input]).decode(),
        _stored_chars(case),
    )


def _recorded_rows(dataset_id: int, cases: Sequence[Case]) -> list[tuple[object, ...]]:
    rows: list[tuple[object, ...]] = []
    for case in cases:
        for model in case.outputs | case.samples:
            for repeat, sample in enumerate(case.recorded(model)):
                place = (dataset_id, case.position, model, repeat)
                columns = json_or_null(dict(sample.columns))
                rows.append((*place, sample.output, sample.error, columns, _figures(sample)))
    return rows


def _figures(sample: Sample) -> str | None:
    figures = {}
    for name in _FIGURES:
        if getattr(sample, name) != Sample._field_defaults[name]:
            figures[name] = getattr(sample, name)
    return json_or_null(figures)


def _sample(
    output: str | None, error: str | None, columns: str | None, figures: str | None
) -> Sample:
    own_columns = tuple(from_json(columns).items()) if columns else ()
    fields = from_json(figures) if figures else {}
    for name in ("scores", "grades"):
        if name in fields:
            fields[name] = tuple(map(tuple, fields[name]))
    return Sample(output, error, own_columns, **fields)


def _stored_chars(case: Case) -> int:
    """About how many characters a case holds, with its recorded outputs."""
    texts = (case.input, case.expected or "", *case.outputs.values(), *case.metadata.values())
    chars = sum(map(len, texts))
    for samples in case.samples.values():
        for sample in samples:
            chars += len(sample.output or "") + sum(len(text) for _, text in sample.columns)
    return chars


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
