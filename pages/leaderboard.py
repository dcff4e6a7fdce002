"""Leaderboard: several models on one dataset."""

import streamlit as st

from evalcore.analysis.leaderboard import Leaderboard, contenders
from evalcore.analysis.metrics import metric_title
from evalcore.records.runs import Run
from evalcore.records.text import dollars, percent, percent_range, points
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from pages.common import charts, pickers, show
from pages.common.shell import empty, link, workspace


@st.cache_data(max_entries=8, ttl=30, show_spinner="Ranking…")
def ranked(_runs: list[Run], revisions: list[str], metric: str) -> Leaderboard:
    """Computed once for each state of the runs."""
    return workspace().analysis.leaderboard(_runs, metric)


st.title("Leaderboard", anchor=False)
everything = workspace().runs.all()
left, right = st.columns([2, 1])
with left:
    dataset = pickers.dataset()
with st.spinner("Scoring older runs by today's rules…"):
    on_dataset = workspace().analysis.current(
        [r for r in everything if r.dataset.name == dataset.name]
    )
runs = {
    r.id: r for r in on_dataset if r.totals.passes.n and not r.live and not r.spec.stop_early_seed
}
if len(runs) < 2:
    empty(
        "A leaderboard needs at least two finished runs on one dataset.", "run", "Run more models"
    )
latest = contenders(list(runs.values()), dataset.id)
metric = right.selectbox(
    "Rank by", workspace().analysis.metrics(latest[0], latest[0]), format_func=metric_title
)
with st.expander(
    "Runs: by default, the latest finished one of each model",
    type="compact",
    expanded=len(latest) < 2,
):
    ids = st.multiselect(
        "Runs",
        list(runs),
        [run.id for run in latest[:12]],
        format_func=lambda i: pickers.run_label(runs[i]),
        label_visibility="collapsed",
    )
if len(ids) < 2:
    empty("Choose at least two runs that were scored alike.", "run", "Run more models")
board = ranked([runs[i] for i in ids], [runs[i].revision for i in ids], metric)

show.verdict(board.verdict)
colours = model_colours(everything)
rows = [
    charts.Row(
        s.model,
        s.value,
        s.ci,
        colours[runs[s.run_id].model],
        f"{percent(s.value)} ({percent_range(s.ci)})",
    )
    for s in board.standings
]
st.plotly_chart(
    charts.intervals(rows, tickformat=".0%"),
    config=charts.CONFIG,
    alt="Each model's result with its interval",
)
header = [
    "Rank",
    "Model",
    metric_title(metric).capitalize(),
    "95% interval",
    "Cost of 1,000 answers",
]
cells = [
    [
        tables.ranks_text(s.ranks),
        s.model,
        f"{percent(s.value)} (leaves out {s.left_out})" if s.left_out else percent(s.value),
        percent_range(s.ci),
        dollars(s.cost_per_1000_usd),
    ]
    for s in board.standings
]
show.table(tables.TextTable("Standings", header, cells), titled=False)
st.caption("A range of ranks means that these cases cannot tell those models apart.")

leads = {
    pair: points(sign * duel.difference) + " ✓" * duel.clear
    for duel in board.head_to_head
    for pair, sign in (((duel.b, duel.a), 1), ((duel.a, duel.b), -1))
}
models = [s.model for s in board.standings]
show.table(
    tables.TextTable(
        "Head to head",
        ["Lead of ↓ over →", *models],
        [[x, *(leads.get((x, y), "") for y in models)] for x in models],
    )
)
st.caption("In points. ✓ marks a clear difference, allowing for the number of pairs.")

show.table(tables.ratings_table(board.ratings))
show.warn(board.notes)
if not board.ratings:
    st.caption(
        "Ratings from votes appear once people or a pairwise judge have compared these models."
    )
priced = [
    (row, s.cost_per_1000_usd)
    for row, s in zip(rows, board.standings, strict=True)
    if s.cost_per_1000_usd is not None
]
if any(cost for _, cost in priced):
    st.subheader("Quality against cost", anchor=False)
    figure = charts.against_cost([row for row, _ in priced], [cost for _, cost in priced])
    st.plotly_chart(figure, config=charts.CONFIG, alt="Each model's result against its cost")
link("compare", "Compare the top two", a=board.standings[1].run_id, b=board.standings[0].run_id)
