"""Giving the scores of a dataset that is already described another scale."""

from collections.abc import Mapping

from evalcore.datasets.builder import Draft, describe
from evalcore.records.columns import EVERY_SCORE
from evalcore.records.datasets import Case, Dataset
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import find_name


def changed_scales(dataset: Dataset, chosen: Mapping[str, ScaleChoice]) -> dict[str, ScaleChoice]:
    """Lay a user's choices over a dataset's scales. One that names no score is about the first."""
    scales = dict(dataset.columns.scales)
    for wanted, choice in chosen.items():
        if wanted == EVERY_SCORE:
            name = next(iter(dataset.scores | dataset.grades), EVERY_SCORE)
        else:
            name = dataset.score_named(wanted) or find_name(wanted, dataset.grades) or wanted
        settled = scales.get(name, ScaleChoice())
        if settled.updated(choice.replace(passing=None)) != settled:
            settled = settled.replace(passing=None)  # The old mark belongs to the old scale.
        scales[name] = settled.updated(choice)
    return scales


def rescaled(dataset: Dataset, cases: list[Case], scales: dict[str, ScaleChoice]) -> Draft:
    """Describe the same cases under other scales, which makes another version of the dataset."""
    draft = describe(
        name=dataset.name,
        cases=cases,
        columns=dataset.columns.replace(scales=scales),
        notes=list(dataset.reading),
        warnings=list(dataset.warnings),
        order=dataset.outputs,
        tool=dataset.tool,
    )
    warnings = tuple(dict.fromkeys(draft.dataset.warnings))
    return Draft(draft.dataset.replace(warnings=warnings), cases)
