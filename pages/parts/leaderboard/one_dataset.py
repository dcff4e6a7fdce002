"""The leaderboard of one dataset: the choice of its runs and of what ranks them."""

import streamlit as st

from evalcore.analysis import contenders
from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric, metric_title
from pages.common import address, pickers
from pages.common.navigation import stop_with_link
from pages.common.shell import workspace
from pages.parts.leaderboard import by_scores, by_votes


def show_leaderboard() -> None:
    """Draw the choices, and the ranking that they give."""
    all_runs = workspace().runs.all()
    linked_ids = [part for value in st.query_params.get_all("run") for part in value.split(",")]
    if linked_ids != st.query_params.get_all("run"):  # Other pages list runs with commas.
        st.query_params["run"] = linked_ids
    linked_runs = [run for run in all_runs if run.id in linked_ids]
    left, middle, right = st.columns([2, 1, 1])
    with left:
        linked_dataset = linked_runs[0].dataset.ref if linked_runs else None
        dataset = pickers.dataset(default=linked_dataset, clears=["run", "metric", "rater"])
    with st.spinner("Scoring older runs by today's rules…"):
        on_dataset, scored, is_by_votes, offered, latest = workspace().leaderboards.entrants(
            dataset, st.query_params.get("metric"), linked_runs
        )
    if len(offered) < 2:
        stop_with_link(
            "A leaderboard needs at least two finished runs on one dataset.",
            "run",
            "Run more models",
        )
    runs = {run.id: run for run in offered}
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
        alike = "" if is_by_votes else " that were scored alike"
        stop_with_link(f"Choose at least two runs{alike}.", "run", "Run more models")
    chosen = [runs[run_id] for run_id in chosen_ids]
    with middle:
        metrics = [PREFERENCE_METRIC]
        if len(scored) > 1:
            example = chosen[0] if chosen[0] in scored else scored[0]
            metrics = workspace().analysis.metrics(example, example)
        default = PREFERENCE_METRIC if is_by_votes else default_metric(chosen)
        metric = address.choice(
            "Rank by",
            "metric",
            list(dict.fromkeys([*metrics, default])),
            default,
            show=metric_title,
            clears=["rater"],
            warn_in=warnings,
        )
    if is_by_votes:
        by_votes.show_board(chosen, contenders.vote_absences(on_dataset, chosen), rater_place=right)
    else:
        by_scores.show_board(chosen, metric, contenders.absences(on_dataset, chosen))
