"""The Trends page, which shows how each model has done on a dataset over its runs."""

import streamlit as st

from evalcore.analysis.metrics import default_metric, metric_title
from evalcore.analysis.trends import COST, LATENCY, Point, omissions, trend_metrics
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.trends import omission_notes, trend_verdict, worse_than
from pages.common import address, charts, show
from pages.common.navigation import go, link, stop_with_link
from pages.common.shell import workspace

SPEED_AND_COST_TITLES = {LATENCY: "P95 latency", COST: "cost of 1,000 answers"}


@st.cache_data(max_entries=16, show_spinner="Adding up…")
def cached_trend(dataset: str, metric: str, cache_key: object) -> list[Point]:
    """Compute a trend. `cache_key` must change whenever the runs or the baseline do."""
    return workspace().analysis.trend(dataset, metric)


def figure_title(metric: str) -> str:
    """Return what the menu calls a metric."""
    return SPEED_AND_COST_TITLES.get(metric) or metric_title(metric)


def open_point(point: Point, metric: str) -> None:
    """Go to a point's comparison, or to its run if there is nothing to compare it with."""
    if point.against:
        compared_on = {} if metric in SPEED_AND_COST_TITLES else {"metric": metric}
        go("compare", a=point.against, b=point.run_id, **compared_on)
    else:
        go("runs", run=point.run_id)


st.title("Trends", anchor=False)
all_runs = workspace().runs.all()
if not all_runs:
    stop_with_link(
        "Trends appear once a model has run. Run it again later to see whether it has changed.",
        "run",
        "Start a run",
    )
with st.container(horizontal=True, vertical_alignment="bottom"):
    datasets = list(dict.fromkeys(run.dataset.name for run in all_runs))
    address.pin(on=datasets[0])
    dataset = address.choice("Dataset", "on", datasets, datasets[0], clears=["metric", "model"])
    with st.spinner("Scoring older runs by today's rules…"):
        runs = workspace().analysis.current(
            [run for run in all_runs if run.dataset.name == dataset]
        )
    metrics = trend_metrics(runs)
    default = default_metric(runs[:1])
    if default not in metrics:  # The newest run has no score yet.
        default = metrics[0]
    metric = address.choice("Figure", "metric", metrics, default, show=figure_title)
    all_models = list(dict.fromkeys(run.model for run in runs))
    models = address.choices("Models", "model", all_models, placeholder="All") or all_models
    by_time = address.toggle("Space by time", "by_time")

baseline = workspace().settings.baselines.get(dataset)
revisions = [(run.revision, run.model) for run in runs if not run.live]
all_points = cached_trend(dataset, metric, (baseline, revisions))
# The baseline stays in view whichever models are chosen, because the marks refer to it.
points = [point for point in all_points if point.model in models or point.run_id == baseline]
omitted = omissions([run for run in runs if run.model in models], points, metric)
if not points:
    stop_with_link("No finished run has this figure.", "run", "Start a run")
if metric not in SPEED_AND_COST_TITLES:
    show.verdict(trend_verdict(points, baseline, omitted))
chart = st.plotly_chart(
    charts.trend(points, metric, model_colours(all_runs), baseline, by_time=by_time),
    on_select="rerun",
    selection_mode="points",
    config=charts.CONFIG,
    alt="Each model's runs, with intervals",
)
clicked_ids = {str(clicked.get("customdata")) for clicked in chart.selection.points}
for point in points:
    if point.run_id in clicked_ids:
        open_point(point, metric)
st.caption(
    f"Click a point for its comparison. ★ is the baseline, ▼ is clearly {worse_than(points)} it, "
    "and a hollow point has results without a score. A dotted line marks a change; the curve "
    "breaks where the dataset, scorers, scale, rubric or judge changed."
)
for note in omission_notes(omitted):
    show.note(note)
show.table(tables.trend_table(points, metric))
with st.container(horizontal=True):
    link("runs", "Pin a baseline, or run again")
    link("gates", "Stop a drop from shipping with a gate")
