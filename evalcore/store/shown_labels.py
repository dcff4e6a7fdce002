"""Storing which of people's labels a trial has shown to whoever writes the rubrics."""

from collections.abc import Collection

from evalcore.records.base import Record
from evalcore.store.database import Database
from evalcore.store.documents import DocumentStore


class ShownLabels(Record):
    """Labels that were opened to view at one time. It holds only hashes.

    Attributes:
        questions: The `question` of each label.
        rubric: A hash of the name of the rubric that was being tried.
        earlier_rubrics: The fingerprints of the rubrics that had been written by then. Any other
            may have been written to fit these labels.
        dataset_ids: The datasets that the labels are on. It is deleted with the last of them.
    """

    questions: tuple[str, ...]
    rubric: str
    earlier_rubrics: tuple[str, ...]
    dataset_ids: tuple[int, ...]


class ShownLabelStore:
    """What has been shown in a workspace. It outlives jobs, runs and rubrics, as the labels do."""

    def __init__(self, database: Database, documents: DocumentStore) -> None:
        self._database = database
        self._shown = documents.collection("shown labels", ShownLabels)

    def all(self) -> list[ShownLabels]:
        """Return every record, oldest first."""
        return list(self._shown.all().values())

    def questions(self) -> set[str]:
        """Return the key of every question whose labels have been shown."""
        return {question for shown in self.all() for question in shown.questions}

    def add(self, shown: ShownLabels) -> None:
        """Store a record after the others."""
        with self._database.write():
            number = 1 + max(map(int, self._shown.names()), default=0)
            self._shown.put(f"{number:09}", shown)  # The names sort as the numbers do.

    def keep_only_on(self, dataset_ids: Collection[int]) -> None:
        """Remove the records that are on none of these datasets."""
        for name, shown in self._shown.all().items():
            if set(shown.dataset_ids).isdisjoint(dataset_ids):
                self._shown.delete(name)
