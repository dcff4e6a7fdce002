"""The part of the workspace in which a draft rubric is tried on the answers that people graded."""

from collections.abc import Sequence

from evalcore.analysis.labels.records import Label
from evalcore.jobs.label_judge import LabelledCase, read_labelled
from evalcore.store import Store


class RubricTrials:
    """Trials of rubrics and judges against people's labels, as `Workspace.rubric_trials`."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self, labels: Sequence[Label]) -> list[LabelledCase]:
        """Return the case and the answers of each of some labels."""
        return [item for chunk in read_labelled(self._store, labels) for item in chunk]
