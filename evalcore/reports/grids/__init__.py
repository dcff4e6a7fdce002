"""Figures as small tables of text, which reports and pages show alike."""

from evalcore.reports.grids.comparisons import costs_grid, gaps_grid, pairwise_grid, slices_grid
from evalcore.reports.grids.runs import (
    classes_grids,
    history_grid,
    operations_grid,
    runs_grid,
    scorers_grid,
    stages_grid,
    usage_text,
)
from evalcore.reports.grids.table import Grid, number, turned, when
from evalcore.reports.grids.votes import (
    agreement_grid,
    confusion_grid,
    ranks_text,
    ratings_grid,
    votes_grid,
)

__all__ = [
    "Grid",
    "agreement_grid",
    "classes_grids",
    "confusion_grid",
    "costs_grid",
    "gaps_grid",
    "history_grid",
    "number",
    "operations_grid",
    "pairwise_grid",
    "ranks_text",
    "ratings_grid",
    "runs_grid",
    "scorers_grid",
    "slices_grid",
    "stages_grid",
    "turned",
    "usage_text",
    "votes_grid",
    "when",
]
