"""Getting the week's files into a saved suite, and pointing to what is newer than its table."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.jobs import LIVE
from evalcore.records.suites import Suite, SuiteRound
from evalcore.records.text import listing, markdown_text, quoted
from pages.common import show
from pages.common.shell import done, explained, workspace
from pages.parts.datasets import separate_files, upload


def offer(suite: Suite, rounds: Sequence[SuiteRound]) -> None:
    """Draw the notices and the place for files. `rounds` are newest first."""
    if any(each.status in LIVE for each in rounds):
        return
    datasets = workspace().suites.datasets_of(suite.title)
    with st.container():
        _offer_newer_datasets(suite)
        if rounds:
            scored = {run.dataset.id for run in workspace().suites.runs_of(rounds[0])}
            if scored and (unscored := [each.name for each in datasets if each.id not in scored]):
                show.warn([f"The latest of {listing(unscored)} is in no table yet. Run the suite."])
    if not any(dataset.outputs for dataset in datasets):
        return
    # The count is in the keys, so that saving the files closes the form and empties it.
    key = f"files for {suite.title} {st.session_state.get('datasets added', 0)}"
    with st.expander("Add this week's files", icon=":material/upload:", key=f"adding {key}"):
        upload.upload_form(
            key, lambda draft: separate_files.offer_to_run([draft], suite.title), suite.title
        )


def _offer_newer_datasets(suite: Suite) -> None:
    for change in workspace().suites.newer_datasets(suite.title):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.warn([change.description])
            is_chosen = st.button(
                markdown_text(f"Use {quoted(change.newer.name)}"), key=f"use for {change.used.id}"
            )
        if is_chosen:
            with explained():
                workspace().suites.use_newer(suite.title, change)
                done(f"The suite now uses {quoted(change.newer.name)}.")
