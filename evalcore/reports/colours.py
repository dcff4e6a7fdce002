"""A model keeps its colour on every page, and in reports."""

from collections.abc import Sequence

from evalcore.records.runs import Run

PALETTE = ("#2f86c9", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#b8a900")
"""After Okabe and Ito, for colour-blind readers, and visible on both backgrounds."""
GREY = "#8a94a3"


def model_colours(runs: Sequence[Run]) -> dict[str, str]:
    """Given all of a workspace's runs, colours in the order in which models first ran."""
    models = dict.fromkeys(run.model for run in sorted(runs, key=lambda run: int(run.id)))
    return {model: PALETTE[at % len(PALETTE)] for at, model in enumerate(models)}
