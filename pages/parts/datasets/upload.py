"""The form that turns uploaded files into a dataset. It says what was read before it asks."""

from collections.abc import Callable

import streamlit as st

from evalcore.datasets import FILE_TYPES, Draft
from evalcore.records.hints import Hint
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.datasets import joined_text
from pages.common import address, hints, show
from pages.common.shell import done, explained, show_error, workspace
from pages.parts.datasets import (
    column_cards,
    dropped_files,
    naming,
    questions,
    reading,
    separate_files,
    shared_choices,
)
from pages.parts.datasets.dropped_files import DroppedFile, DroppedFiles
from pages.parts.runs import report_import


def add_dataset_form(*, expanded: bool) -> None:
    """Draw the upload form, with the button that stores its dataset."""
    # The count is in the keys, so that saving a dataset closes the form and empties it.
    added = st.session_state.setdefault("datasets added", 0)
    with st.expander(
        "Add a dataset",
        expanded=expanded,
        icon=":material/upload:",
        key=f"adding {added} {expanded}",
    ):
        if not upload_form(f"dataset files {added}", _offer_to_save):
            st.caption(
                "A file needs only a column of questions. Expected answers, models' answers and "
                "scores can be beside them, or in files of their own."
            )


def _offer_to_save(draft: Draft) -> None:
    if st.button("Save dataset", type="primary"):
        with explained(), st.spinner("Storing…"):
            saved = workspace().datasets.save(draft, replace=True)  # The form has asked.
            address.update(dataset=saved.ref, add=None, search=None, edit=None)
            st.session_state["datasets added"] += 1
            done(f"Saved {saved.name}, version {saved.version}.")


def upload_form(
    key: str, offer_next_step: Callable[[Draft], None], suite: str | None = None
) -> bool:
    """Draw the uploader, what its files hold, the way on, and all that can be changed about them.

    Args:
        key: The uploader's key.
        offer_next_step: It draws the buttons for the dataset, which is not stored yet. It is not
            called while a file has a fault, or a question about it is open, nor for files that are kept
            as separate datasets.
        suite: The title of the saved suite that the files are for, if that is known.

    Returns:
        Whether the uploader holds a file.
    """
    uploads = st.file_uploader(
        "A CSV, Excel, JSON or Parquet file, or several together",
        type=list(FILE_TYPES),
        accept_multiple_files=True,
        key=key,
    )
    if not uploads:
        dropped_files.forget_all()
        return False
    if report_import.are_reports(uploads):
        report_import.offer_import(uploads)
        return True
    hints.offer(*hints.COLUMN_HINTS, Hint.MATCH, Hint.MODEL_NAME, Hint.SCALE, Hint.DIRECTION)
    hints.offer(labelled={Hint.OUTPUT: "Columns"})
    # Each container keeps the controls below it in their places, whatever appears within it.
    with st.container():
        dropped = DroppedFiles(uploads, suite)
        if alone := separate_files.choose(dropped, suite):
            separate_files.offer(alone, suite)
        else:
            _show_outcome(dropped, offer_next_step, suite)
    with st.container():
        questions.show_answered(dropped.files)
    with st.container():
        if not alone:
            shared_choices.choose_match(dropped)
    with st.container():
        shared_choices.choose_model_names(dropped)
    with st.container():
        shared_choices.choose_scales(dropped)
    st.subheader("Columns", anchor=False)
    _show_files(dropped.files)
    if alone or suite:
        return True
    shared_choices.choose_dataset_name(dropped)
    if dropped.joined and (notes := dropped.joined.draft.dataset.reading):
        show.note(" ".join(notes))
    return True


def _show_outcome(
    dropped: DroppedFiles, offer_next_step: Callable[[Draft], None], suite: str | None
) -> None:
    """Say what was read, and then ask what is open or offer the way on."""
    _announce_new_obstacle(dropped)
    if dropped.joined is None:
        _show_obstacles(dropped)
        return
    draft = dropped.joined.draft
    _show_sentence(joined_text(dropped.joined))
    if named := naming.settle_name(draft, suite):
        offer_next_step(named)
    warnings = reading.remembered(
        "upload warnings", draft.dataset, lambda: workspace().datasets.warnings(draft)
    )
    show.warn(warnings)


def _announce_new_obstacle(dropped: DroppedFiles) -> None:
    """Tell a visitor who may have scrolled far down that their change has raised a problem."""
    file_ids = [file.id for file in dropped.files]
    if dropped.joined is None and dropped.shared.last_joined == file_ids:
        st.toast("That change needs your attention at the top.", icon=":material/arrow_upward:")
    dropped.shared.last_joined = file_ids if dropped.joined else []


def _show_obstacles(dropped: DroppedFiles) -> None:
    """Show the faults in the files, or else ask the questions that are open."""
    tables = [(file, file.table) for file in dropped.files if file.table]
    unclear = [(file, table) for file, table in tables if table.header_is_unclear]
    is_only_header = unclear and all(Hint.HEADER_ROW in str(error) for error in dropped.errors)
    if dropped.errors and not (is_only_header and len(tables) == len(dropped.files)):
        for error in dropped.errors:
            show_error(error)
        if 0 < len(tables) < len(dropped.files):
            show.say("Remove what cannot be read to go on without it, or say below how to read it.")
        return
    rows = sum(len(table.rows) for _, table in tables)
    _show_sentence(
        f"Found {count(rows, 'row')} in {count(len(tables), 'file')}. Before anything is scored, "
        "say how to read them."
    )
    if dropped.errors:
        for file, table in unclear:
            questions.ask_about_header(file, table)
    else:
        questions.ask_open(dropped.files)


def _show_sentence(sentence: str) -> None:
    st.info(f"**{markdown_text(sentence)}**", icon=":material/description:")


def _show_files(files: list[DroppedFile]) -> None:
    """Show the only file, or a tab for each. A file that needs attention is the one in view."""
    if len(files) == 1:
        _show_file(files[0])
        return
    labels = [markdown_text(file.source.name) for file in files]
    unreadable = [label for label, file in zip(labels, files, strict=True) if file.table is None]
    key = f"tab of files {[file.id for file in files]}"
    st.session_state.setdefault(key, (unreadable or labels)[0])
    for file, tab in zip(files, st.tabs(labels, key=key, on_change="rerun"), strict=True):
        if tab.open:
            with tab:
                _show_file(file)


def _show_file(file: DroppedFile) -> None:
    with st.container(horizontal=True):
        file.source.draw_choices()
    if file.table:
        column_cards.show_columns(file, file.table)
