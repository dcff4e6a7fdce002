"""The Home page, which leads from files of models' answers to the verdict."""

import streamlit as st

from evalcore.reports import tables
from pages.common import jobs, pickers, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.datasets import upload
from pages.parts.home import first_steps, next_steps, stored_answers, suite_link

LATEST_RUNS = 4

st.title("Which model is better?", anchor=False)
st.markdown(
    "Drop the files that you already have. You get a verdict, how sure it is, and the cases behind "
    "it. Your files stay on this machine."
)
if upload.upload_form("home files", next_steps.offer):
    st.stop()
stored_answers.forget()

example_column, demo_column = st.columns([3, 2], gap="large")
with example_column:
    first_steps.show_example_file()
with demo_column:
    first_steps.offer_demo()

jobs.follow_all("Running now")
jobs.list_unfinished()
if runs := workspace().runs.all():
    show.table(tables.history_table(runs[:LATEST_RUNS])._replace(title="Latest runs"))
    with st.container(horizontal=True):
        if pair := pickers.comparable_pair(runs):
            a, b = pair
            label = "the latest two" if [b, a] == runs[:2] else f"runs {a.id} and {b.id}"
            link("compare", f"Compare {label}", a=a.id, b=b.id)
        link("runs", f"All {len(runs):,} runs" if len(runs) > LATEST_RUNS else "All runs")
        suite_link.offer(runs)
