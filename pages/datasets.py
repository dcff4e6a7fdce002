"""The Datasets page, where a dataset is added, read, edited and downloaded."""

import streamlit as st

from pages.common import downloads, pickers
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.datasets import cases, upload

st.title("Datasets", anchor=False)
datasets = workspace().datasets
stored = datasets.all()
upload.add_dataset_form(expanded=not stored or "add" in st.query_params)
if not stored:
    st.stop()

dataset = pickers.dataset()
upload.show_summary(dataset)
with st.container(horizontal=True, vertical_alignment="center"):
    link("run", "Run models on it", dataset=dataset.ref)
    st.download_button(
        "Download CSV",
        data=lambda: datasets.to_csv(dataset),
        file_name=downloads.file_name(dataset.name, ".csv"),
        mime="text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    editing = st.toggle("Edit cases", key=f"editing {dataset.id}")
cases.show_cases(dataset, editing=editing)
cases.show_versions([version for version in stored if version.name == dataset.name])
