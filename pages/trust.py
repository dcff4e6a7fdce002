"""The Trust page, which holds the automatic grading against people's reviews, grades and choices."""

import streamlit as st

from pages.common import address, menu
from pages.common.shell import workspace
from pages.parts.trust import agreement, opening, teaching_result, vote_files

menu.show_title("trust")
if job_id := st.query_params.get("teaching"):
    teaching_result.show_job(job_id)
    st.stop()
runs = workspace().runs.all()
pair_tab, run_tab, files_tab = address.tabs(
    {"reviews": "Reviews of two runs", "run": "One run", "files": "Votes made elsewhere"},
    default=opening.choose_tab(runs),
)
if pair_tab.open:
    with pair_tab:
        agreement.show_two_runs(runs)
if run_tab.open:
    with run_tab:
        agreement.show_one_run(runs)
if files_tab.open:
    with files_tab:
        vote_files.show_tab()
