"""The Leaderboard page, which ranks several models on one dataset."""

import streamlit as st

from evalcore.analysis.contenders import absences, can_be_ranked, contenders
from evalcore.analysis.leaderboard import Leaderboard
from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric, metric_title
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.leaderboards import absence_notes, verdict_with_absences
from pages.common import address, charts, pickers, show
from pages.common.navigation import link, stop_with_link
from pages.common.shell import workspace
from pages.parts.trust import choice_ranking


@st.cache_data(max_entries=8, ttl=30, show_spinner="Ranking…")
def cached_leaderboard(_runs: list[Run], revisions: list[str], metric: str) -> Leaderboard:
    """Rank the runs. Streamlit does not hash `_runs`, so their `revisions` stand in for them."""
    return workspace().analysis.leaderboard(_runs, metric)


st.title("Leaderboard", anchor=False)
all_runs = workspace().runs.all()
left, right = st.columns([2, 1])
with left:
    dataset = pickers.dataset(clears=["run", "metric"])
with st.spinner("Scoring older runs by today's rules…"):
    on_dataset = workspace().analysis.current(
        [run for run in all_runs if run.dataset.name == dataset.name]
    )
on_dataset = workspace().analysis.newest_answers_first(on_dataset)
runs = {run.id: run for run in on_dataset if can_be_ranked(run)}
if len(runs) < 2:
    latest_by_model = list({run.model: run for run in reversed(on_dataset)}.values())
    if ratings := workspace().reviews.ratings(latest_by_model):
        choice_ranking.show_ranking(ratings, latest_by_model)
        st.stop()
    stop_with_link(
        "A leaderboard needs at least two finished runs on one dataset.", "run", "Run more models"
    )
latest = contenders(list(runs.values()), dataset.id)
warnings = st.container()
with st.expander(
    "Runs: by default, the latest finished one of each model",
    type="compact",
    expanded=len(latest) < 2,
):
    chosen_ids = address.choices(
        "Runs",
        "run",
        list(runs),
        [run.id for run in latest],
        show=lambda run_id: pickers.run_label(runs[run_id]),
        warn_in=warnings,
        label_visibility="collapsed",
    )
if len(chosen_ids) < 2:
    stop_with_link("Choose at least two runs that were scored alike.", "run", "Run more models")
chosen = [runs[run_id] for run_id in chosen_ids]
with right:
    metrics = workspace().analysis.metrics(chosen[0], chosen[0])
    metrics = [name for name in metrics if name != PREFERENCE_METRIC]  # That is in the ratings.
    metric = address.choice(
        "Rank by", "metric", metrics, default_metric(chosen), show=metric_title, warn_in=warnings
    )
board = cached_leaderboard(chosen, [f"{run.revision} {run.model}" for run in chosen], metric)

absent = absences(on_dataset, chosen)
show.verdict(verdict_with_absences(board, absent))
show.warn(absence_notes(absent))
colours = model_colours(all_runs)
write = Notation(board.scale)
rows = [
    charts.IntervalRow(
        label=standing.model,
        value=write.number(standing.value),
        ci=write.numbers(standing.ci),
        colour=colours[runs[standing.run_id].model],
        detail=f"{write.value(standing.value)} ({write.values(standing.ci)})",
    )
    for standing in board.standings
]
st.plotly_chart(
    charts.intervals(rows, **charts.value_axis(write)),
    config=charts.CONFIG,
    alt="Each model's result with its interval",
)
show.table(tables.standings_table(board), titled=False)
st.caption("A range of ranks means that these cases cannot tell those models apart.")
show.table(tables.head_to_head_table(board))
unit = "In points" if write.is_percentage else "In the score's own units"
st.caption(f"{unit}. ✓ marks a clear difference, allowing for the number of pairs.")

show.table(tables.ratings_table(board.ratings))
show.warn(board.notes)
if not board.ratings:
    st.caption(
        "Ratings from votes appear once people or a pairwise judge have compared these models."
    )

priced_rows = []
costs = []
unpriced = []
for row, standing in zip(rows, board.standings, strict=True):
    if standing.cost_per_1000_usd is not None:
        priced_rows.append(row)
        costs.append(standing.cost_per_1000_usd)
    else:
        unpriced.append(standing.model)
if any(costs):
    st.subheader("Quality against cost", anchor=False)
    st.plotly_chart(
        charts.against_cost(priced_rows, costs, write),
        config=charts.CONFIG,
        alt="Each model's result against its cost",
    )
    if unpriced:
        show.verbatim_note(f"Not drawn, because the cost is unknown: {', '.join(unpriced)}.")
first, second = board.standings[:2]
link("compare", "Compare the top two", a=second.run_id, b=first.run_id, metric=metric)
