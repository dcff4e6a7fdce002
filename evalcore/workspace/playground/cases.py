"""The cases on which the playground tries its variants."""

from collections.abc import Sequence

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.playground.cases import first_cases, runs_with_tags
from evalcore.records.datasets import Case, Dataset
from evalcore.records.playground import (
    DEFAULT_CASES,
    TrialCases,
)
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.workspace.tags import Tags


class PlaygroundCases:
    """The methods of `workspace.playground` that choose cases."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs
        self._tags = Tags(store)

    def sample(self, dataset: Dataset | str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose a seeded random sample of cases. A larger one starts with the same cases.

        Args:
            dataset: A stored dataset, or its name.
            size: How many cases, from 5 to 50. There are fewer if the dataset has fewer.

        Raises:
            EvalcoreError: There is no such dataset, or the size is out of range.
        """
        return first_cases(self._store, self._stored(dataset), size)

    def failures(self, run: Run | str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose some of the cases that a run, or the run with an id, failed. See `sample`."""
        run = self._store.runs.get(run.id if isinstance(run, Run) else run)
        failed = self._store.results.positions(run.id, "failed")
        return first_cases(self._store, run.dataset, size, failed).replace(run_id=run.id)

    def tagged(self, dataset: Dataset | str, tag: str, size: int = DEFAULT_CASES) -> TrialCases:
        """Choose some of the cases that have a tag, on the case or on an answer. See `sample`."""
        dataset = self._stored(dataset)
        tagged = self._tags.positions(runs_with_tags(self._store, dataset), tag)
        return first_cases(self._store, dataset, size, tagged).replace(tag=tag)

    def tag_names(self, dataset: Dataset | str) -> list[str]:
        """List the tags that `tagged` can be given for a dataset."""
        runs = runs_with_tags(self._store, self._stored(dataset))
        return self._tags.names(runs) if runs else []

    def cases(self, dataset: Dataset, positions: Sequence[int]) -> list[Case]:
        """Read the cases at some positions."""
        return self._store.datasets.at(dataset, positions)

    def _stored(self, dataset: Dataset | str) -> Dataset:
        return dataset if isinstance(dataset, Dataset) else self._inputs.stored_dataset(dataset)
