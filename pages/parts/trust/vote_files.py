"""Votes that were made elsewhere: bringing them in, and what they show."""

import re

import streamlit as st

from evalcore.analysis.raters import VoteFigures
from evalcore.datasets import FILE_TYPES
from evalcore.records.text import fold
from evalcore.records.votes import VoteColumns
from evalcore.reports import tables
from pages.common import show
from pages.common.shell import as_upload, done, explained, workspace


def bring_in() -> None:
    """The upload, and the figures of each file brought in so far."""
    st.caption(
        "A row for each pair, and a column for each rater with A, B, tie or 1, 2, 0. "
        "Votes with their input and outputs also count for runs that have the same texts."
    )
    added = st.session_state.setdefault("vote files", 0)
    if file := st.file_uploader("A file of votes", type=list(FILE_TYPES), key=f"votes {added}"):
        with explained():
            table = workspace().datasets.read(as_upload(file))
            show.warn(table.warnings)
            labels = {
                "model_a": "Name of model A",
                "model_b": "Name of model B",
                "output_a": "Output A",
                "output_b": "Output B",
            }
            with st.container(horizontal=True):
                chosen: dict[str, object] = {
                    name: st.selectbox(
                        label, table.columns, _guess(name, table.columns), placeholder="None"
                    )
                    for name, label in labels.items()
                }
            with st.container(horizontal=True):
                chosen["humans"] = st.multiselect("People's votes", table.columns)
                chosen["judges"] = st.multiselect("Judges' votes", table.columns)
            if st.button("Import votes", type="primary"):
                with st.spinner("Counting…"):
                    workspace().reviews.import_votes(
                        table, VoteColumns.parse(chosen, "The choice of columns")
                    )
                st.session_state["vote files"] += 1
                done(f"Imported the votes in {file.name}.")
    if sources := workspace().reviews.sources():
        with st.spinner("Counting…"):
            _figures(workspace().reviews.figures(st.selectbox("Imported votes", sources)))


def _guess(role: str, columns: list[str]) -> int | None:
    kind = "model" if role.startswith("model") else "output|response|answer"
    usual = re.compile(f"({kind})[{'a1' if role.endswith('a') else 'b2'}]")
    return next((at for at, name in enumerate(columns) if usual.fullmatch(fold(name))), None)


def _figures(found: VoteFigures) -> None:
    show.warn(found.notes)
    show.table(tables.agreement_table(found.agreement))
    if found.agreement:
        pair = st.selectbox(
            "Confusion matrix of",
            found.agreement,
            format_func=lambda each: " and ".join(each.raters),
        )
        show.table(tables.confusion_table(pair), titled=False)
    show.table(tables.ratings_table(found.leaderboard))
    show.table(tables.votes_table(found.pairs))
