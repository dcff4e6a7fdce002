"""Asking about the files that can be read in more than one way."""

from collections.abc import Sequence

import streamlit as st

from evalcore.datasets import Table
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.text import digest, listing, markdown_text
from pages.common import hints, show
from pages.parts.datasets.controls import offering
from pages.parts.datasets.dropped_files import DroppedFile


def ask_open(files: Sequence[DroppedFile]) -> None:
    """Ask each question that has no answer yet. No answer is chosen beforehand."""
    for file in files:
        for doubt in file.doubts:
            with st.container(border=True):
                _ask(file, doubt, None, names_file=len(files) > 1)


def ask_about_header(file: DroppedFile, table: Table) -> None:
    """Ask whether a first row names the columns. The answer becomes the file's header row."""
    header_rows = {"It names the columns": table.header_row or 1, "It is a case": 0}
    with st.container(border=True):
        st.radio(
            markdown_text(
                f"Row {table.header_row} of {table.name} holds {listing(table.columns, 6)}. Does it "
                "name the columns, or is it a case?"
            ),
            horizontal=True,
            **offering(
                f"header answer {file.id}",
                header_rows,
                None,
                lambda label: file.source.choose_header_row(header_rows[label]),
            ),
        )


def show_answered(files: Sequence[DroppedFile]) -> None:
    """Show the questions that have been answered, so that an answer can be changed."""
    answered = [
        (file, doubt, reading)
        for file in files
        for doubt, reading in file.choices.answers
        if doubt not in file.doubts
    ]
    if answered:
        st.subheader("Your answers", anchor=False)
    for file, doubt, reading in answered:
        _ask(file, doubt, reading, names_file=len(files) > 1)


def _ask(file: DroppedFile, doubt: Doubt, answer: Reading | None, *, names_file: bool) -> None:
    question = hints.reworded(doubt.question)
    if names_file:
        question = f"{file.source.name}: {question}"
    if not doubt.readings:
        show.say(f"{question} Give it its role under “Columns”.")
        return
    by_label = {markdown_text(reading.label): reading for reading in doubt.readings}
    st.radio(
        markdown_text(question),
        horizontal=True,
        **offering(
            f"answer {file.id} {digest(question, *by_label)} {answer is None}",
            by_label,
            markdown_text(answer.label) if answer else None,
            lambda label: file.choices.answer(doubt, by_label[label]),
        ),
    )
