"""Storing the replies that the playground has received. Unlike the cache's, they do not expire."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from pydantic_core import to_json

from evalcore.records.calls import Reply
from evalcore.records.datasets import Dataset
from evalcore.records.models import Model
from evalcore.records.playground import TrialReply
from evalcore.store.database import Database
from evalcore.store.questions import copy_numbers_at
from evalcore.store.sql import insert

_COLUMNS = "key, position, reply, error, is_final"
_HAS_LISTED_KEY = "key IN (SELECT unnest(string_split(?, ' ')))"


class PlaygroundStore:
    """The replies of every trial. They belong to a version of a dataset, and go when it does."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, dataset: Dataset, replies: Sequence[TrialReply]) -> None:
        """Store replies in place of failed ones. A final reply stays, as someone may be reading it."""
        by_key = {each.key: each for each in sorted(replies, key=lambda each: each.is_final)}
        if not by_key:
            return
        listed = f"trial_replies WHERE dataset_id = {dataset.id} AND {_HAS_LISTED_KEY}"
        parameters = [" ".join(by_key)]
        with self._database.write() as db:
            db.execute(f"DELETE FROM {listed} AND NOT is_final", parameters)
            for (key,) in db.execute(f"SELECT key FROM {listed}", parameters).fetchall():
                del by_key[key]
            rows = [
                (dataset.id, key, position, to_json(reply).decode(), error, is_final)
                for key, position, reply, error, is_final in by_key.values()
            ]
            insert(db, "trial_replies", f"dataset_id, {_COLUMNS}", rows)

    def find(self, dataset: Dataset, keys: Sequence[str]) -> dict[str, TrialReply]:
        """The replies that are stored under some of these keys, by key."""
        if not keys:
            return {}
        found = self._select(dataset, _HAS_LISTED_KEY, [" ".join(keys)])
        return {each.key: each for each in found}

    def final_replies(self, dataset: Dataset) -> dict[str, Reply]:
        """Every reply on a dataset that need not be asked for again, by key."""
        return {each.key: each.reply for each in self._select(dataset, "is_final") if each.reply}

    def positions(self, dataset: Dataset) -> set[int]:
        """The positions of the cases that have a final reply."""
        query = "SELECT DISTINCT position FROM trial_replies WHERE dataset_id = ? AND is_final"
        return {position for (position,) in self._database.rows(query, [dataset.id])}

    def copy_numbers(
        self, model: Model, dataset: Dataset, positions: Sequence[int]
    ) -> dict[int, int]:
        """For some positions, how many earlier cases of the dataset ask a model the same question."""
        with self._database.read() as db:
            return copy_numbers_at(db, model, dataset, positions)

    def delete(self, dataset: Dataset) -> None:
        """Remove every reply on a version of a dataset."""
        with self._database.write() as db:
            db.execute("DELETE FROM trial_replies WHERE dataset_id = ?", [dataset.id])

    def _select(
        self, dataset: Dataset, condition: str, parameters: Sequence[object] = ()
    ) -> list[TrialReply]:
        query = f"SELECT {_COLUMNS} FROM trial_replies WHERE dataset_id = {dataset.id}"
        rows = self._database.rows(f"{query} AND {condition}", list(parameters))
        reader: TypeAdapter[Reply | None] = TypeAdapter(Reply | None)
        return [
            TrialReply(key, position, reader.validate_json(reply), error, is_final)
            for key, position, reply, error, is_final in rows
        ]
