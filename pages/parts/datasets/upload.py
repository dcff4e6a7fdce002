"""The form that turns an uploaded file into a dataset."""

import dataclasses

import streamlit as st

from evalcore.datasets import FILE_TYPES, Draft, Table
from evalcore.records.columns import Columns
from evalcore.records.datasets import Dataset
from evalcore.records.hints import Hint
from evalcore.records.text import count, listing, markdown_text
from pages.common import address, hints, show
from pages.common.shell import as_upload, done, explained, workspace
from pages.parts.datasets import reading
from pages.parts.datasets.cases import cases_frame

_PREVIEW_CASES = 20
_NO_COLUMN = "(none)"
_COLUMN_HINTS = (Hint.INPUT, Hint.EXPECTED, Hint.NO_ID)


def add_dataset_form(*, expanded: bool) -> None:
    """Draw the upload with a preview of its cases, and the button that stores it."""
    # The count is in the keys, so that saving a dataset closes the form and empties it.
    added = st.session_state.setdefault("datasets added", 0)
    with st.expander(
        "Add a dataset",
        expanded=expanded,
        icon=":material/upload:",
        key=f"adding {added} {expanded}",
    ):
        st.caption(
            "A row for each case, with a column of inputs. Expected answers, recorded outputs and "
            "other columns are optional."
        )
        draft = upload_form(f"dataset file {added}", columns_in_view=True)
        if draft is None:
            return
        first_cases = cases_frame(draft.dataset, draft.cases[:_PREVIEW_CASES])
        with show.excerpt("upload"):
            st.dataframe(first_cases, hide_index=True, height=220, alt="The first cases")
        if draft.dataset.size > _PREVIEW_CASES:
            st.caption(f"The first {_PREVIEW_CASES} of {draft.dataset.size:,} cases")
        if st.button("Save dataset", type="primary"):
            with explained(), st.spinner("Storing…"):
                saved = workspace().datasets.save(draft, replace=True)  # The form has asked.
                address.update(dataset=saved.ref, add=None, search=None, edit=None)
                st.session_state["datasets added"] += 1
                done(f"Saved {saved.name}, version {saved.version}.")


def upload_form(key: str, *, columns_in_view: bool = False) -> Draft | None:
    """Draw the uploader, how its file was read, and the choice of columns.

    Returns:
        The dataset, which is not stored yet, or None if there is no file or it has a fault.
    """
    datasets = workspace().datasets
    file = st.file_uploader("A CSV, Excel, JSON or Parquet file", type=list(FILE_TYPES), key=key)
    if file is None:
        st.session_state.pop("table", None)
        st.session_state.pop("draft", None)
        return None
    source = reading.UploadedTable(file, "table")
    hints.offer(*_COLUMN_HINTS)
    messages = st.container()
    table = guessed = columns = None
    with messages, explained():
        table = source.read()
        guessed = reading.remembered("guessed", source.version, lambda: datasets.guess(table))

    has_input = guessed is not None and bool(guessed.input)
    with hints.expander(
        "Columns and reading",
        _COLUMN_HINTS + reading.HINTS,
        expanded=columns_in_view or not has_input,
        type="default",
    ):
        if table and guessed:
            columns = _choose_columns(table, guessed, source.version)
        with st.container(horizontal=True):
            stem = file.name.rpartition(".")[0]
            name = st.text_input("Dataset name", stem, key=f"name {file.file_id}")
            source.draw_choices()
        outputs_file = st.file_uploader(
            "Outputs in a second file, matched by id (optional)",
            type=list(FILE_TYPES),
            key=f"second {file.file_id}",
        )
    if table is None or columns is None:
        return None

    def preview() -> Draft:
        outputs = datasets.read(as_upload(outputs_file), source.encoding) if outputs_file else None
        return datasets.preview(table, columns, name, outputs)

    outputs_id = outputs_file.file_id if outputs_file else None
    with messages, explained():
        draft = reading.remembered("draft", (source.version, columns, name, outputs_id), preview)
        show_summary(draft)
        return _settle_name(draft)
    return None


def _settle_name(draft: Draft) -> Draft:
    """If a dataset has the draft's name, ask whether this is its next version or another dataset."""
    datasets = workspace().datasets
    new = draft.dataset
    stored_ids = [dataset.id for dataset in datasets.all() if dataset.name == new.name]
    overlap = reading.remembered(
        "overlap", (new.name, new.fingerprint, stored_ids), lambda: datasets.overlap(draft)
    )
    if overlap is None:
        return draft
    free_name = datasets.free_name(draft)
    next_version = markdown_text(f"As version {overlap.latest.version + 1} of “{new.name}”")
    separate = markdown_text(f"As a separate dataset, “{free_name}”")
    with st.container(border=True):
        show.say(overlap.description)
        choice = st.radio(
            "How should this file be saved?",
            [next_version, separate],
            index=0 if overlap.is_revision and not overlap.restores else 1,
            key=f"taken {new.name} {new.fingerprint}",
            horizontal=True,
        )
    if choice == next_version:
        return draft
    return dataclasses.replace(draft, dataset=new.replace(name=free_name))


def _choose_columns(table: Table, guessed: Columns, key: str) -> Columns:
    def choose(label: str, guess: str | None, help: str | None = None) -> str:
        options = [_NO_COLUMN, *table.columns]
        index = options.index(guess or _NO_COLUMN)
        column = st.selectbox(label, options, index=index, key=f"{label} {key}", help=help)
        return "" if column == _NO_COLUMN else column

    with st.container(horizontal=True):
        input_column = choose("Input", guessed.input)
        expected_column = choose("Expected answer", guessed.expected)
        id_column = choose("Id", guessed.id)
        model_column = choose(
            "Model names", guessed.model, "Only for a file with a row for each case and model."
        )
    output_columns = st.multiselect(
        "Recorded outputs",
        table.columns,
        default=guessed.outputs or [],
        key=f"outputs {key}",
        placeholder="None",
    )
    several_answers = st.checkbox(
        "An expected cell lists several accepted answers (a|b, or a JSON list)",
        value=bool(guessed.several_answers),
        key=f"several {key}",
    )
    return Columns(
        input=input_column or None,
        expected=expected_column,
        id=id_column,
        model=model_column,
        outputs=tuple(output_columns),
        several_answers=several_answers,
    )


def show_summary(source: Dataset | Draft) -> None:
    """Say what a dataset holds, how it was read, and what is suspect about it."""
    dataset = source.dataset if isinstance(source, Draft) else source
    parts = [f"inputs in “{dataset.columns.input}”"]
    if dataset.columns.expected:
        parts.append(f"expected answers in “{dataset.columns.expected}”")
    else:
        parts.append("no expected answers")
    if dataset.outputs:
        parts.append(f"outputs of {listing(dataset.outputs)}")
    show.say(f"{count(dataset.size, 'case')}, with {', '.join(parts)}. {' '.join(dataset.reading)}")
    show.warn(workspace().datasets.warnings(source))
