"""The Runs page, which lists every run, or shows those that the URL names."""

import streamlit as st

from pages.common import address, jobs, menu
from pages.common.navigation import link, stop_with_link
from pages.common.shell import workspace
from pages.parts.runs import filters, history, run_details

runs = workspace().runs.all()

if linked_ids := st.query_params.get("run"):
    st.button(
        "All runs",
        icon=":material/arrow_back:",
        type="tertiary",
        on_click=lambda: st.query_params.from_dict(address.current(*filters.PARAMETERS, "sort")),
    )
    chosen = [workspace().runs.get(run_id) for run_id in dict.fromkeys(linked_ids.split(","))]
    run_details.show_runs(chosen, runs)
    st.stop()

menu.show_title("runs")
jobs.follow_all()
jobs.list_unfinished()
with st.container(horizontal=True, vertical_alignment="bottom"):
    search = address.text(
        "Search",
        "find",
        type="search",
        placeholder="Search models, datasets, tags and notes",
        label_visibility="collapsed",
    )
    history.import_button()
if not runs:
    stop_with_link(
        "No runs yet. Each model that you run on a dataset is kept here.", "run", "Start a run"
    )
if shown := filters.show_filters(runs, search):
    history.show_history(shown)
with st.container(horizontal=True):
    link("run", "Start a new run")
    link("home", "Drop more files")
