"""Runs: the history, and the page of those that the URL names."""

import pandas as pd
import streamlit as st

from evalcore.records.text import count, markdown_text
from evalcore.reports import tables
from pages.common import jobs
from pages.common.shell import as_upload, done, explained, go, link, workspace
from pages.parts.runs import run_details

runs = workspace().runs.all()

if asked := st.query_params.get("run"):
    st.button(
        "All runs", icon=":material/arrow_back:", type="tertiary", on_click=st.query_params.clear
    )
    chosen = [workspace().runs.get(run_id) for run_id in dict.fromkeys(asked.split(","))]
    title = (
        f"{chosen[0].model}, run {chosen[0].id}" if len(chosen) == 1 else count(len(chosen), "run")
    )
    st.title(markdown_text(title), anchor=False)
    st.caption(
        markdown_text(
            f"On {chosen[0].dataset.name}, version {chosen[0].dataset.version} · "
            f"{tables.when(chosen[0].created_at)}"
        )
    )
    run_details.show_runs(chosen, runs)
    st.stop()

st.title("Runs", anchor=False)
jobs.follow(job.id for job in workspace().jobs.live())
with st.container(horizontal=True, vertical_alignment="bottom"):
    search = st.text_input(
        "Search",
        type="search",
        placeholder="Search models, datasets, tags and notes",
        label_visibility="collapsed",
    )
    with st.popover("Import a report", icon=":material/upload:"):
        file = st.file_uploader("A JSON report from Evalcore", type=["json"])
        if file and st.button("Import", type="primary"):
            with explained(), st.spinner("Importing…"):
                done(
                    f"Imported {count(len(workspace().reports.import_report(as_upload(file))), 'run')}."
                )

if not runs:
    st.info(
        "No runs yet. Each model that you run on a dataset is kept here.",
        icon=":material/lightbulb:",
    )
    link("run", "Start a run")
    st.stop()

shown = [run for run in runs if run.matches(search)]
table = tables.history_table(shown)
frame = pd.DataFrame(table.rows, columns=table.header)
pinned = workspace().settings.baselines.values()
frame["Tags"] = [", ".join((*["baseline"] * (run.id in pinned), *run.tags)) for run in shown]
frame["Notes"] = [run.notes for run in shown]
frame = frame.drop(columns=[name for name in ("Tags", "Notes") if not any(frame[name])])
frame.insert(0, " ", "Open")
actions = st.container(horizontal=True, vertical_alignment="center")
opener = st.column_config.ButtonColumn(
    " ",
    key="opened",
    type="tertiary",
    width=55,
    on_click=lambda: st.query_params.update(run=shown[st.session_state["opened"]["row"]].id),
)
name_width = min(340, 30 + 7 * max((len(run.model) for run in shown), default=5))
rows = st.dataframe(
    frame,
    hide_index=True,
    on_select="rerun",
    height=min(600, 38 + 35 * len(shown)),
    column_config={" ": opener, "Model": st.column_config.TextColumn(width=name_width)},
    key=f"history {search} {len(runs)}",
    alt="Runs, newest first",
).selection.rows
picked = sorted((shown[row].id for row in rows), key=int)
if actions.button("Compare the two", disabled=len(picked) != 2, icon=":material/compare_arrows:"):
    go("compare", a=picked[0], b=picked[1])
if actions.button("Open together", disabled=not picked):
    go("runs", run=",".join(picked))
actions.caption("Tick runs to compare, report on or delete them.")
