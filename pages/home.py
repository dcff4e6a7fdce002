"""The Home page, which leads from files of models' answers to the verdict."""

import streamlit as st

from pages.common import jobs
from pages.common.shell import workspace
from pages.parts.datasets import upload
from pages.parts.home import first_steps, latest_verdicts, next_steps, stored_answers

st.title("Which model is better?", anchor=False)
st.markdown(
    "Drop the files that you already have. You get a verdict, how sure it is, and the cases behind "
    "it. Your files stay on this machine."
)
if upload.upload_form("home files", next_steps.offer):
    st.stop()
stored_answers.forget()

work = st.container()
first_steps.offer_demos(stands_out=not workspace().runs.all())
first_steps.show_kinds_of_file()
# It is filled last, so that the rest of the page does not wait for a large comparison.
with work:
    jobs.follow_all("Running now")
    jobs.list_unfinished()
    latest_verdicts.show_latest()
