"""Home: from a file of two models' answers to the verdict."""

import streamlit as st

from evalcore.records.options import RunOptions
from evalcore.records.text import markdown_text
from evalcore.reports import tables
from evalcore.scorers.proposal import SENTENCES_NEED_A_JUDGE
from pages.common import jobs, show
from pages.common.shell import explained, go, link, workspace
from pages.parts.datasets import upload
from pages.parts.runs import scoring_form, start

st.title("Which model is better?", anchor=False)
st.markdown(
    "Drop a file with your questions and two models' answers. You get a verdict, how sure it is, "
    "and the cases behind it. Your file stays on this machine."
)
draft = upload.upload("A CSV, Excel, JSON or Parquet file", "home file")

if draft:
    dataset = draft.dataset
    if not dataset.outputs:
        st.info(
            "This file has no answers yet. Choose their columns above, or have models answer it."
        )
    proposed = workspace().datasets.proposed_scorer(draft)
    chosen = scoring_form.scorers(proposed, dataset.fingerprint) if dataset.outputs else []
    ready = bool(dataset.outputs) and bool(chosen or dataset.has_checks)
    if dataset.outputs and not ready:
        st.info("With no expected answers, choose a scorer above, or set up a model as the judge.")
    needs_judge = ready and chosen == [proposed] and workspace().datasets.expects_sentences(draft)
    if needs_judge:
        st.info(markdown_text(SENTENCES_NEED_A_JUDGE), icon=":material/gavel:")
    with st.container(horizontal=True):
        if needs_judge:
            more = st.button("Have a judge grade them", type="primary", icon=":material/gavel:")
            score = st.button("Read the answers side by side")
        else:
            score = ready and st.button(
                "Get the verdict", type="primary", icon=":material/balance:"
            )
            more = st.button("Set up models or a judge", type="secondary" if ready else "primary")
    with explained(), st.spinner("Storing the dataset…"):
        if score:
            start.start(workspace().runs.plan(draft, RunOptions(scorers=tuple(chosen))))
        if more:
            go("run", dataset=workspace().datasets.save(draft).ref)
    st.dataframe(upload.frame(dataset, draft.cases[:5]), hide_index=True, alt="The first cases")
    st.stop()

example, demo = st.columns([3, 2], gap="large")
with example:
    st.caption(
        "A file looks like this. Only the question is needed if models are to answer it here."
    )
    header = ["question", "expected", "category", "output_a", "output_b"]
    show.table(
        tables.TextTable(
            "An example", header, [["What is 6 × 7?", "42", "maths", "42", "It is 48."]]
        ),
        titled=False,
    )
with demo:
    st.caption(
        "No file at hand? See two small models' real answers to 200 questions. It needs no key."
    )
    if st.button("Open the demo", icon=":material/play_circle:", type="primary"):
        with st.spinner("Scoring the recorded answers…"):
            a, b = workspace().runs.demo()
        go("compare", a=a.id, b=b.id)

runs = workspace().runs.all()
if working := [job.id for job in workspace().jobs.live()]:
    st.subheader("Running now", anchor=False)
    jobs.follow(working)
if runs:
    show.table(tables.history_table(runs[:4])._replace(title="Latest runs"))
    with st.container(horizontal=True):
        link("compare", "Compare the latest two")
        link("runs", "All runs")
