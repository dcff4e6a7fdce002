"""What a stored dataset holds, and the roles of its columns."""

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.reports.sentences.datasets import contents_text, roles_table
from pages.common import show
from pages.common.shell import workspace


def show_summary(dataset: Dataset) -> None:
    """Say what a dataset holds, and what is suspect about it."""
    show.say(contents_text(dataset))
    show.warn(workspace().datasets.warnings(dataset))


def show_roles(dataset: Dataset) -> None:
    """Show the role of each column, the scale of each score, and how the files were read."""
    st.subheader("Roles of the columns", anchor=False)
    show.table(roles_table(dataset), titled=False)
    if dataset.reading:
        show.note(" ".join(dataset.reading))
