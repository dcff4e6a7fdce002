"""Storing which rubrics have been held against which of people's labels."""

from collections.abc import Collection

from evalcore.records.base import Record
from evalcore.store.database import Database
from evalcore.store.documents import DocumentStore


class LabelAttempt(Record):
    """One rubric under one judge, held against some labels. It holds only hashes.

    Attributes:
        identity: A hash of the rubric and the judge.
        questions: The `question` of each label.
        dataset_ids: The datasets that the labels are on. It is deleted with the last of them.
    """

    identity: str
    questions: tuple[str, ...]
    dataset_ids: tuple[int, ...]


class LabelAttemptStore:
    """The attempts of a workspace. They outlive jobs and runs, because the labels do."""

    def __init__(self, database: Database, documents: DocumentStore) -> None:
        self._database = database
        self._attempts = documents.collection("label attempt", LabelAttempt)

    def all(self) -> list[LabelAttempt]:
        """Return every attempt, oldest first."""
        return list(self._attempts.all().values())

    def add(self, attempt: LabelAttempt) -> None:
        """Store an attempt after the others, unless the very same one is stored."""
        with self._database.write():
            stored = self._attempts.all()
            if attempt not in stored.values():
                number = 1 + max(map(int, stored), default=0)
                self._attempts.put(f"{number:09}", attempt)  # The names sort as the numbers do.

    def keep_only_on(self, dataset_ids: Collection[int]) -> None:
        """Remove the attempts that are on none of these datasets."""
        for name, attempt in self._attempts.all().items():
            if set(attempt.dataset_ids).isdisjoint(dataset_ids):
                self._attempts.delete(name)
