"""The Trends page, which shows how each model has done on a dataset over its runs."""

import streamlit as st

from evalcore.analysis.metrics import PREFERENCE_METRIC, metric_title
from evalcore.analysis.trend_records import Point
from evalcore.analysis.trends import COST, LATENCY, omissions, trend_metrics
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.trends import (
    omission_notes,
    preference_trend_verdict,
    trend_verdict,
)
from pages.common import address, menu, show
from pages.common.navigation import link, stop_with_link
from pages.common.shell import workspace
from pages.parts.trends import chart, pinning, preference

SPEED_AND_COST_TITLES = {LATENCY: "P95 latency", COST: "cost of 1,000 answers"}
FEWEST_POINTS_IN_A_CHART = 3


@st.cache_data(max_entries=16, show_spinner="Adding up…")
def cached_trend(dataset: str, metric: str, rater: str | None, cache_key: object) -> list[Point]:
    """Compute a trend. `cache_key` must change whenever the runs, votes or baseline do."""
    return workspace().analysis.trend(dataset, metric, rater)


def figure_title(metric: str) -> str:
    """Return what the menu calls a metric."""
    return SPEED_AND_COST_TITLES.get(metric) or metric_title(metric)


menu.show_title("trends")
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
    dataset = address.choice(
        "Dataset", "on", datasets, datasets[0], clears=["metric", "model", "rater"]
    )
    with st.spinner("Scoring older runs by today's rules…"):
        runs = workspace().analysis.current(
            [run for run in all_runs if run.dataset.name == dataset]
        )
    metrics = trend_metrics(runs)
    default = workspace().analysis.trend_metric(dataset)
    if default not in metrics:  # The newest run has no score yet.
        default = metrics[0]
    metric = address.choice(
        "Figure", "metric", metrics, default, show=figure_title, clears=["rater"]
    )
    baseline = workspace().settings.baselines.get(dataset)
    revisions = [(run.revision, run.model) for run in runs if not run.live]
    cache_key = (baseline, revisions, workspace().reviews.revision())
    is_preference = metric == PREFERENCE_METRIC
    rater = preference.choose_rater(dataset, cache_key) if is_preference else None
    all_models = list(dict.fromkeys(run.spec.model.family for run in runs))
    models = address.choices("Models", "model", all_models, placeholder="All") or all_models
    spacing_place = st.container(width="content")

if is_preference and baseline is None:
    preference.offer_to_pin(runs)
    st.stop()
all_points = cached_trend(dataset, metric, rater, cache_key)
# The baseline stays in view whichever models are chosen, because the marks refer to it.
points = [point for point in all_points if point.model in models or point.run_id == baseline]
omitted = omissions([run for run in runs if run.spec.model.family in models], points, metric)
if not points:
    stop_with_link("No finished run has this figure.", "run", "Start a run")
has_run_again = len({point.model for point in points}) < len(points)
if is_preference and baseline:
    show.verdict(preference_trend_verdict(points, baseline, omitted))
    if len(points) == 1:
        preference.offer_votes(baseline, omitted)
        st.stop()
elif baseline is None and not has_run_again:
    show.verdict("Each model has run once on this dataset, so there is no trend yet.")
elif metric not in SPEED_AND_COST_TITLES:
    show.verdict(trend_verdict(points, baseline, omitted))
    if baseline is None:
        pinning.offer(runs)
if len(points) >= FEWEST_POINTS_IN_A_CHART and (has_run_again or baseline):
    with spacing_place:
        by_time = address.toggle("Space by time", "by_time")
    chart.show_chart(points, metric, baseline, model_colours(all_runs), by_time=by_time)
elif points[-1].against:
    page, query = chart.page_of(points[-1], metric)
    link(page, f"Open the verdict on run {points[-1].run_id}", **query)
for note in omission_notes(omitted):
    show.note(note)
if is_preference and baseline:
    preference.offer_votes(baseline, omitted)
show.table(tables.trend_table(points, metric))
with st.container(horizontal=True):
    link("run", "Run a model again", dataset=runs[0].dataset.ref)
    if baseline:
        link("runs", "Pin another baseline")
    link("gates", "Stop a drop from shipping with a gate")
