"""Trends: how each model has done on a dataset over its runs."""

import streamlit as st

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.trends import COST, LATENCY, Point, trend_metrics, trend_verdict
from evalcore.records.text import percent_range
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from pages.common import charts, pickers, show
from pages.common.shell import empty, go, link, workspace

TITLES = {LATENCY: "P95 latency", COST: "cost of 1,000 answers"}


@st.cache_data(max_entries=16, show_spinner="Adding up…")
def points_of(dataset: str, metric: str, state: object) -> list[Point]:
    """Computed once for each `state` of the runs and the baseline."""
    return workspace().analysis.trend(dataset, metric)


st.title("Trends", anchor=False)
everything = workspace().runs.all()
if not everything:
    empty(
        "Trends appear once a model has run. Run it again later to see whether it has changed.",
        "run",
        "Start a run",
    )
with st.container(horizontal=True, vertical_alignment="bottom"):
    names = list(dict.fromkeys(run.dataset.name for run in everything))
    name = pickers.in_url("Dataset", "on", names, names[0])
    with st.spinner("Scoring older runs by today's rules…"):
        runs = workspace().analysis.current([run for run in everything if run.dataset.name == name])
    metric = st.selectbox(
        "Figure", trend_metrics(runs), format_func=lambda m: TITLES.get(m) or metric_title(m)
    )
    models = st.multiselect(
        "Models", list(dict.fromkeys(run.model for run in runs)), placeholder="All"
    )
    by_time = st.toggle("Space by time")

baseline = workspace().settings.baselines.get(name)
found = points_of(name, metric, (baseline, [run.revision for run in runs if not run.live]))
points = [point for point in found if not models or point.model in models]
if not points:
    empty(
        "No finished run has this figure. Runs replayed from the cache add no point.",
        "run",
        "Start a run",
    )
if metric not in TITLES:
    show.verdict(trend_verdict(points, baseline))
figure = charts.trend(points, metric, model_colours(everything), baseline, by_time=by_time)
clicked = st.plotly_chart(
    figure,
    on_select="rerun",
    selection_mode="points",
    config=charts.CONFIG,
    alt="Each model's runs, with intervals",
)
for picked in clicked.selection.points:
    for point in (p for p in points if p.run_id == str(picked.get("customdata"))):
        if point.against:
            go("compare", a=point.against, b=point.run_id)
        go("runs", run=point.run_id)
st.caption(
    "Click a point for its comparison. ★ is the baseline, ▼ is clearly below it, and a hollow "
    "point has results without a score. A dotted line marks a change; the curve breaks where "
    "the dataset, scorers, rubric or judge changed."
)
rows = [
    [
        p.run_id,
        tables.when(p.time),
        p.model,
        charts.value_text(metric, p.value),
        percent_range(p.ci),
        p.remarks,
    ]
    for p in reversed(points)
]
show.table(
    tables.TextTable(
        "Every run", ["Run", "Started", "Model", "Value", "95% interval", "Remarks"], rows
    )
)
with st.container(horizontal=True):
    link("runs", "Pin a baseline, or run again")
    link("gates", "Stop a drop from shipping with a gate")
