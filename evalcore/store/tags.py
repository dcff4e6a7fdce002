"""Tags and notes. `tag_queries.py` says how they find their cases and answers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import to_json

from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.records.tags import Annotation, AnnotationKind, TagCount
from evalcore.store import tag_queries as queries
from evalcore.store.database import Database
from evalcore.store.sql import among

_IS_TAG = "kind = 'tag'"
_IS_NAMED_TAG = "kind = 'tag' AND key = $key"
_LISTED_NUMBERS = """SELECT unnest(json_transform_strict($numbers, '["BIGINT"]'))"""
"""The numbers in a parameter, which is one text because DuckDB is slow to take a long list."""
_AT_LISTED_POSITIONS = f"position IN ({_LISTED_NUMBERS})"


class Targets(NamedTuple):
    """Some cases of a run's dataset as wholes, or the run's answers to them."""

    run: Run
    positions: Sequence[int]
    on_answers: bool = False
    repeat: int | None = None
    """The one attempt that is meant. By default all are."""


class Content(NamedTuple):
    """What a tag or a note says, apart from where it is."""

    kind: AnnotationKind
    key: str
    text: str
    created_at: datetime
    updated_at: datetime


class TagStore:
    """The tags and notes of a workspace. Each is a row of its own, so writers never collide."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, targets: Targets, content: Content) -> int:
        """Put a tag or a note on those targets that lack it, and return how many they were."""
        dataset = targets.run.dataset
        asked = queries.asked_at(dataset, _AT_LISTED_POSITIONS)
        present = queries.on_cases(dataset, f"kind = $kind AND key = $key AND {asked}")
        with self._database.write() as db:
            ((added,),) = db.execute(
                f"""INSERT INTO annotations
                SELECT {queries.name_of(dataset)}, input_key, case_id, is_only_case, answer_key,
                    $kind, $key, $text, $created_at, $updated_at
                FROM ({_target_keys(targets)})
                JOIN ({queries.cases_of(dataset, asked)}) USING (position)
                ANTI JOIN ({present}) USING (position, answer_key)""",
                {
                    "numbers": _numbers(targets.positions),
                    "kind": content.kind,
                    "key": content.key,
                    "text": content.text,
                    "created_at": content.created_at.isoformat(),
                    "updated_at": content.updated_at.isoformat(),
                },
            ).fetchall()
        return int(added)

    def remove_tag(self, targets: Targets, key: str) -> int:
        """Take a tag off some targets, and return how many had it."""
        with self._database.write() as db:
            ((removed,),) = db.execute(
                f"""DELETE FROM annotations WHERE rowid IN (
                    SELECT row_id FROM ({queries.on_cases(targets.run.dataset, _IS_NAMED_TAG)})
                    JOIN ({_target_keys(targets)}) USING (position, answer_key))""",
                {"numbers": _numbers(targets.positions), "key": key},
            ).fetchall()
        return int(removed)

    def note(self, note_id: str) -> Content | None:
        """What a note says now, or None if it has been removed."""
        rows = self._database.rows(
            "SELECT text, created_at, updated_at FROM annotations WHERE kind = 'note' AND key = ?",
            [note_id],
        )
        if not rows:
            return None
        text, *times = rows[0]
        return Content("note", note_id, text, *map(datetime.fromisoformat, times))

    def edit_note(self, note_id: str, text: str, updated_at: datetime) -> None:
        """Give a note another text."""
        with self._database.write() as db:
            db.execute(
                "UPDATE annotations SET text = ?, updated_at = ? WHERE kind = 'note' AND key = ?",
                [text, updated_at.isoformat(), note_id],
            )

    def remove_note(self, note_id: str) -> None:
        """Remove a note, if it is still there."""
        with self._database.write() as db:
            db.execute("DELETE FROM annotations WHERE kind = 'note' AND key = ?", [note_id])

    def find(
        self,
        runs: Sequence[Run],
        positions: Sequence[int] | None = None,
        kind: AnnotationKind | None = None,
    ) -> list[Annotation]:
        """The tags and notes on some runs, by the positions of the first run, and oldest first."""
        if not runs:
            return []
        stored = "kind = coalesce($kind, kind)"
        placed = "true"
        if positions is not None:
            placed = among(positions)
            stored += f" AND {queries.asked_at(runs[0].dataset, placed)}"
        rows = self._rows(
            f"""SELECT kind, key, min(text), present_id, position, run_id::TEXT, repeat,
                min(created_at) AS first_added, max(updated_at)
            FROM ({queries.on_cases_of_first(runs, stored)}) WHERE {placed}
            GROUP BY ALL ORDER BY position, first_added, key, run_id::TEXT, repeat""",
            {"kind": kind},
        )
        return [
            Annotation(
                kind=row[0],
                key=row[1],
                text=row[2],
                case_id=row[3],
                position=row[4],
                run_id=row[5],
                repeat=row[6],
                created_at=datetime.fromisoformat(row[7]),
                updated_at=datetime.fromisoformat(row[8]),
            )
            for row in rows
        ]

    def positions(self, runs: Sequence[Run], key: str, place: str | None = None) -> list[int]:
        """The first run's positions at which a tag is. `place` is a run's id, or "" for the case."""
        if not runs:
            return []
        rows = self._rows(
            f"""SELECT DISTINCT position FROM ({queries.on_cases_of_first(runs, _IS_NAMED_TAG)})
            WHERE $place IS NULL OR coalesce(run_id::TEXT, '') = $place ORDER BY position""",
            {"key": key, "place": place},
        )
        return [position for (position,) in rows]

    def counts(self, runs: Sequence[Run]) -> list[TagCount]:
        """Count each tag's cases in some runs. The commonest tag comes first."""
        if not runs:  # A gate's report has none if its first stage never started.
            return []
        by_run = ", ".join(f"count(*) FILTER (list_contains(run_ids, {int(r.id)}))" for r in runs)
        rows = self._rows(
            f"""SELECT min(name), count(*) AS cases, count(*) FILTER (is_on_case), {by_run}
            FROM (SELECT key, min(text) AS name, bool_or(run_id IS NULL) AS is_on_case,
                    list(run_id) AS run_ids
                FROM ({queries.on_runs(runs, _IS_TAG)}) GROUP BY key, input_key, present_id)
            GROUP BY key ORDER BY cases DESC, key"""
        )
        run_ids = [run.id for run in runs]
        return [
            TagCount(name, cases, whole_cases, dict(zip(run_ids, answers, strict=True)))
            for name, cases, whole_cases, *answers in rows
        ]

    def names(self, datasets: Sequence[Dataset] | None = None) -> dict[str, str]:
        """The name of each tag by its key: in any version of some datasets, or else in all."""
        condition = "true"
        if datasets is not None:
            ids = among([dataset.id for dataset in datasets], "id")
            condition = f"dataset IN (SELECT name FROM datasets WHERE {ids})"
        return dict(
            self._database.rows(
                f"""SELECT key, min(text) FROM annotations WHERE {_IS_TAG} AND {condition}
                GROUP BY key ORDER BY key"""
            )
        )

    def positions_of_ids(self, dataset: Dataset, case_ids: Sequence[str]) -> dict[str, int]:
        """The position of each of some cases that a version has, by its id."""
        return dict(
            self._database.rows(
                """SELECT case_id, position FROM cases WHERE dataset_id = ?
                AND case_id IN (SELECT unnest(json_transform_strict(?, '["VARCHAR"]')))""",
                [dataset.id, to_json(case_ids).decode()],
            )
        )

    def ids_at(self, dataset: Dataset, positions: Sequence[int]) -> list[str]:
        """The ids of a version's cases at some positions, in the dataset's order."""
        rows = self._database.rows(
            f"""SELECT case_id FROM cases WHERE dataset_id = {dataset.id}
            AND {_AT_LISTED_POSITIONS} ORDER BY position""",
            {"numbers": _numbers(positions)},
        )
        return [case_id for (case_id,) in rows]

    def count_targets(self, targets: Targets) -> int:
        """How many of the cases, or of the answers, exist."""
        query = f"SELECT count(*) FROM ({_target_keys(targets)})"
        return int(self._database.rows(query, {"numbers": _numbers(targets.positions)})[0][0])

    def revision(self) -> str:
        """A text that changes whenever a tag or a note does."""
        query = "SELECT count(*), sum(hash(key, case_id, answer_key, updated_at)) FROM annotations"
        return str(self._database.rows(query)[0])

    def rename_dataset(self, old: str, new: str) -> None:
        """Keep the tags and notes of a dataset that is given another name."""
        with self._database.write() as db:
            db.execute("UPDATE annotations SET dataset = ? WHERE dataset = ?", [new, old])

    def without_owner(
        self, name: str, versions: Sequence[Dataset], runs: Sequence[Run]
    ) -> list[tuple[int, AnnotationKind]]:
        """The number and kind of each of a dataset's rows that is on none of these versions and runs.

        The numbers hold only within the present transaction.
        """
        query = "SELECT rowid, kind FROM annotations WHERE dataset = ?"
        with self._database.read() as db:
            kinds = dict(db.execute(query, [name]).fetchall())
            for version in versions:
                if not kinds:
                    break
                its_runs = [run for run in runs if run.dataset.id == version.id]
                for (row_id,) in db.execute(queries.with_owner(version, its_runs)).fetchall():
                    kinds.pop(row_id, None)
        return list(kinds.items())

    def delete(self, row_ids: Sequence[int]) -> None:
        """Remove the rows that `without_owner` gave."""
        with self._database.write() as db:
            query = f"DELETE FROM annotations WHERE rowid IN ({_LISTED_NUMBERS})"
            db.execute(query, {"numbers": _numbers(row_ids)})

    def _rows(self, query: str, parameters: object = None) -> list[tuple[Any, ...]]:
        """Run a query that places rows, unless there are none. Planning it is most of its cost."""
        with self._database.read() as db:
            if not db.execute("SELECT 1 FROM annotations LIMIT 1").fetchall():
                return []
            return db.execute(query, parameters).fetchall()


def _numbers(numbers: Sequence[int]) -> str:
    return to_json([int(number) for number in numbers]).decode()


def _target_keys(targets: Targets) -> str:
    """The query for the `position` and `answer_key` of each target. It takes `$numbers`."""
    chosen = _AT_LISTED_POSITIONS
    if not targets.on_answers:
        return f"""SELECT position, '' AS answer_key FROM cases
            WHERE dataset_id = {targets.run.dataset.id} AND {chosen}"""
    if targets.repeat is not None:
        chosen += f" AND repeat = {int(targets.repeat)}"
    return f"""SELECT DISTINCT position, answer_key FROM ({queries.answers_of(targets.run)})
        WHERE {chosen}"""
