"""The chart of a trend, in which a click on a point opens its comparison."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.trend_records import Point
from evalcore.analysis.trends import COST, LATENCY
from evalcore.reports.sentences.trends import worse_than
from pages.common import charts
from pages.common.navigation import go


def show_chart(
    points: Sequence[Point],
    metric: str,
    baseline: str | None,
    colours: Mapping[str, str],
    *,
    by_time: bool,
) -> None:
    """Draw the points with their intervals, and say what the marks mean."""
    chart = st.plotly_chart(
        charts.trend(points, metric, colours, baseline, by_time=by_time),
        on_select="rerun",
        selection_mode="points",
        config=charts.CONFIG,
        alt="Each model's runs, with intervals",
    )
    clicked_ids = {str(clicked.get("customdata")) for clicked in chart.selection.points}
    for point in points:
        if point.run_id in clicked_ids:
            page, query = page_of(point, metric)
            go(page, **query)
    lacking, setup = "score", "dataset, scorers, scale, rubric or judge"
    if metric == PREFERENCE_METRIC:
        lacking, setup = "vote", "dataset"
    st.caption(
        f"Click a point for its comparison. ★ is the baseline, ▼ is clearly {worse_than(points)} it, "
        f"and a hollow point has results without a {lacking}. A dotted line marks a change; the curve "
        f"breaks where the {setup} changed."
    )


def page_of(point: Point, metric: str) -> tuple[str, dict[str, str]]:
    """Return the page of a point's comparison, or that of its run if it has none, with its query."""
    # The baseline has no win rate against an earlier run.
    if not point.against or (metric == PREFERENCE_METRIC and not point.pairs):
        return "runs", {"run": point.run_id}
    query = {"a": point.against, "b": point.run_id}
    if metric not in (LATENCY, COST):
        query["metric"] = metric
    if point.rater:
        query["rater"] = point.rater
    return "compare", query
