"""The Datasets page, where a dataset is added, read, edited and downloaded."""

import streamlit as st

from pages.common import address, downloads, managing, pickers
from pages.common.navigation import go, link
from pages.common.shell import workspace
from pages.parts.datasets import cases, editor, manage, summary, upload

st.title("Datasets", anchor=False)
editor.collect_edits()
datasets = workspace().datasets
stored = datasets.all()
upload.add_dataset_form(expanded=not stored or "add" in st.query_params)
if not stored:
    managing.show_copies()
    st.stop()

dataset = pickers.dataset(clears=["search"])
versions = [version for version in stored if version.name == dataset.name]
summary.show_summary(dataset)
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("New run", type="primary", icon=":material/play_arrow:"):
        go("run", dataset=dataset.ref)
    downloads.button(
        "Download CSV", lambda: datasets.to_csv(dataset), downloads.file_name(dataset.name, ".csv")
    )
    manage.menu(dataset, versions)
    editing = address.toggle("Edit cases", "edit")
    search = address.text(
        "Search",
        "search",
        type="search",
        placeholder="Search all cases",
        label_visibility="collapsed",
    )
# The container keeps the table in its place on the page, whatever appears above it.
with st.container():
    editor.point_to_other_drafts(stored, dataset)
    editor.show_save_bar(dataset, versions[0], editing=editing)
cases.show_cases(dataset, search.strip(), editing=editing)
summary.show_roles(dataset)
cases.show_versions(versions)
managing.show_copies()
with st.container(horizontal=True):
    link("run", "Run models on it", dataset=dataset.ref)
    if dataset.columns.input:
        link("run", "Try wordings of a prompt on it", dataset=dataset.ref, tab="playground")
