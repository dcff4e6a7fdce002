"""What the entries of a suite stand for in the workspace, and changing one of them."""

from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from evalcore.datasets.recorded_outputs import recorded_outputs
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.suites import Suite, SuiteDataset, SuiteModel
from evalcore.records.text import find_name, unique, with_and
from pages.common.shell import workspace


def datasets_by_label(suite: Suite) -> dict[str, SuiteDataset]:
    """Return a suite's datasets, each under a label that no other has."""
    taken: set[str] = set()
    return {unique(entry.title, taken): entry for entry in suite.datasets}


def models_by_label(suite: Suite) -> dict[str, Any]:
    """Return a suite's models as they are written in it, each under a label that no other has."""
    taken: set[str] = set()
    return {unique(_model_label(model), taken): model for model in suite.models}


def _model_label(model: object) -> str:
    if not isinstance(model, SuiteModel):
        return str(model)
    label = model.name or str(model.model)
    own = [name.replace("_", " ") for name in model.chosen()]
    if model.base_url:
        own.append("address")
    if model.price:
        own.append("price")
    return f"{label}, with its own {with_and(own)}" if own else label


def changed(suite: Suite, entry: SuiteDataset, changes: Mapping[str, Any]) -> SuiteDataset:
    """Return an entry with these options. It leaves out any that it gets from the suite anyway."""
    options = {name: getattr(entry, name) for name in entry.model_fields_set} | dict(changes)
    own = {
        name: value
        for name, value in sorted(options.items())
        if name in ("dataset", "name") or value != getattr(suite, name)
    }
    return SuiteDataset.parse(own, "The scoring")


class StoredDatasets:
    """The workspace's datasets, read once for a drawing of the form."""

    def __init__(self) -> None:
        self._versions = workspace().datasets.all()
        self.latest: dict[str, Dataset] = {}
        for dataset in self._versions:
            self.latest.setdefault(dataset.name, dataset)

    def find(self, entry: SuiteDataset) -> Dataset | None:
        """Return the dataset that an entry names, or None if the workspace lacks it."""
        if len(entry.datasets) > 1:
            return None
        name, _, version = entry.datasets[0].partition("@")
        exact_name = find_name(name, self.latest)
        for dataset in self._versions:
            if dataset.name == exact_name and version in ("", str(dataset.version)):
                return dataset
        return None

    def in_place_of_files(self, suite: Suite) -> Suite:
        """Return a suite in which a file, such as tickets.csv, is the dataset that has its name."""
        datasets = []
        for entry in suite.datasets:
            namesake = entry.replace(dataset=PurePosixPath(entry.datasets[0]).stem)
            is_file = len(entry.datasets) == 1 and not self.find(entry)
            datasets.append(namesake if is_file and self.find(namesake) else entry)
        return suite.replace(datasets=tuple(datasets))

    def outputs_of(self, suite: Suite, entry: SuiteDataset) -> list[str]:
        """Return the recorded answers that are scored. With no model named, those are all."""
        dataset, named = self.find(entry), suite.options_for(entry).outputs
        if dataset is None:
            return []
        if not named and not suite.models:
            return list(dataset.outputs)
        try:
            return recorded_outputs(dataset, named)
        except EvalcoreError:
            return list(named)  # Saving the suite says which of them the dataset has lost.

    def all_outputs(self, suite: Suite) -> list[str]:
        """Return the recorded answers that are scored on any of a suite's datasets."""
        return sorted({name for entry in suite.datasets for name in self.outputs_of(suite, entry)})
