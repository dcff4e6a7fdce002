"""Finding a dataset's recorded models by the names that a user gives them."""

from collections.abc import Iterable

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, listing


def recorded_outputs(dataset: Dataset, names: Iterable[str]) -> list[str]:
    """The recorded models that these names mean. A long file's output column means them all."""
    outputs: list[str] = []
    for name in names:
        if output := find_name(name, dataset.outputs):
            outputs.append(output)
        elif dataset.columns.model_names.get(name) in dataset.outputs:
            outputs.append(dataset.columns.model_names[name])
        elif dataset.columns.model and find_name(name, dataset.columns.outputs or ()):
            outputs += dataset.outputs
        else:
            raise EvalcoreError(
                f"{dataset.name} has no column “{name}”. Its other columns are "
                f"{listing([*dataset.outputs, *dataset.metadata]) or 'none'}."
            )
    return outputs
