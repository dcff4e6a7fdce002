"""The colours of models. A model keeps its colour on every page, and in reports."""

from collections.abc import Sequence

from evalcore.records.runs import Run

PALETTE = ("#2f86c9", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900")
"""These follow Okabe and Ito's colours for colour-blind readers, and show on light and dark."""
GREY = "#8a94a3"


def model_colours(runs: Sequence[Run]) -> dict[str, str]:
    """Give each model a colour, in the order in which the models first ran.

    `runs` must be all of a workspace's runs, or a model's colour would depend on the selection.
    """
    oldest_first = sorted(runs, key=lambda run: int(run.id))
    models = dict.fromkeys(run.model for run in oldest_first)
    colours = {model: PALETTE[index % len(PALETTE)] for index, model in enumerate(models)}
    for run in oldest_first:  # A trend draws all the versions of a saved model as one line.
        colours.setdefault(run.spec.model.family, colours[run.model])
    return colours
