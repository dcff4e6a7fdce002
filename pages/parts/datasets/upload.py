"""From an uploaded file to a dataset that is not stored yet."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from evalcore.datasets import FILE_TYPES, Draft, Table
from evalcore.records.datasets import Case, Columns, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip, count, listing
from pages.common import show
from pages.common.shell import as_upload, explained, show_error, workspace

T = TypeVar("T")
_ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
    "mac_roman",
)
_NONE = "(none)"


def _remembered(name: str, inputs: object, make: Callable[[], T]) -> T:
    """The last value made, while its inputs stay the same. A session holds one file at a time."""
    kept: tuple[object, T] | None = st.session_state.get(name)
    if kept is None or kept[0] != inputs:
        st.session_state.pop(name, None)
        with st.spinner("Reading…"):
            kept = st.session_state[name] = (inputs, make())
    return kept[1]


def upload(label: str, key: str, *, open_mapping: bool = False) -> Draft | None:
    """The uploader, how the file was read, and the choice of columns."""
    file = st.file_uploader(label, type=list(FILE_TYPES), key=key)
    if file is None:
        for name in ("table", "draft"):
            st.session_state.pop(name, None)
        return None
    messages, id_ = st.container(), file.file_id
    encoding, sheet = (st.session_state.get(f"{name} {id_}") for name in ("encoding", "sheet"))
    table = guessed = None
    with messages, explained():
        table = _remembered(
            "table",
            (id_, encoding, sheet),
            lambda: workspace().datasets.read(as_upload(file), encoding, sheet),
        )
        guessed = _remembered(
            "guessed", (id_, encoding, sheet), lambda: workspace().datasets.guess(table)
        )
    with st.expander(
        "Columns and reading", expanded=open_mapping or not (guessed and guessed.input)
    ):
        chosen = (
            _mapping(table, guessed, f"{id_} {encoding} {sheet}") if table and guessed else None
        )
        with st.container(horizontal=True):
            name = st.text_input("Dataset name", file.name.rpartition(".")[0], key=f"name {id_}")
            if table and len(table.sheets) > 1:
                sheets = st.session_state.setdefault(f"sheets {id_}", table.sheets)
                st.selectbox("Sheet", sheets, key=f"sheet {id_}")
            elif sheet:
                st.selectbox("Sheet", st.session_state[f"sheets {id_}"], key=f"sheet {id_}")
            elif not file.name.lower().endswith(("xlsx", "xlsm", "parquet")):
                st.selectbox(
                    "Encoding", _ENCODINGS, None, placeholder="Detect", key=f"encoding {id_}"
                )
        second = st.file_uploader(
            "Outputs in a second file, matched by id (optional)",
            type=list(FILE_TYPES),
            key=f"second {id_}",
        )
    if table is None or chosen is None:
        return None

    def make() -> Draft:
        outputs = workspace().datasets.read(as_upload(second), encoding) if second else None
        return workspace().datasets.preview(table, chosen, name, outputs)

    with messages:
        try:
            draft = _remembered(
                "draft", (id_, encoding, sheet, chosen, name, second and second.file_id), make
            )
        except EvalcoreError as error:
            show_error(error)
            return None
        describe(draft)
    return draft


def _mapping(table: Table, guessed: Columns, key: str) -> Columns:
    def one(label: str, guess: str | None, help: str | None = None) -> str:
        options = [_NONE, *table.columns]
        chosen = st.selectbox(
            label, options, options.index(guess or _NONE), key=f"{label} {key}", help=help
        )
        return "" if chosen == _NONE else chosen

    with st.container(horizontal=True):
        input_ = one("Input", guessed.input)
        expected = one("Expected answer", guessed.expected)
        id_ = one("Id", guessed.id)
        model = one(
            "Model names", guessed.model, "Only for a file with a row for each case and model."
        )
    outputs = st.multiselect(
        "Recorded outputs",
        table.columns,
        guessed.outputs or [],
        key=f"outputs {key}",
        placeholder="None",
    )
    several = st.checkbox(
        "An expected cell lists several accepted answers (a|b, or a JSON list)",
        bool(guessed.several_answers),
        key=f"several {key}",
    )
    return Columns(
        input=input_ or None,
        expected=expected,
        id=id_,
        model=model,
        outputs=tuple(outputs),
        several_answers=several,
    )


def describe(found: Dataset | Draft) -> None:
    """What a dataset holds, how it was read, and what is suspect."""
    dataset = found.dataset if isinstance(found, Draft) else found
    own = dataset.columns
    parts = [f"inputs in “{own.input}”"]
    parts += [f"expected answers in “{own.expected}”" if own.expected else "no expected answers"]
    parts += [f"outputs of {listing(dataset.outputs)}"] if dataset.outputs else []
    show.say(f"{count(dataset.size, 'case')}, with {', '.join(parts)}. {' '.join(dataset.reading)}")
    show.warn(workspace().datasets.warnings(found))


def frame(dataset: Dataset, cases: Sequence[Case], limit: int | None = 300) -> pd.DataFrame:
    """Cases as a table of text."""
    names = dataset.editable_columns
    rows: list[list[Any]] = [[dataset.cell(case, name) for name in names] for case in cases]
    return pd.DataFrame(
        [[clip(c, limit) if limit else c for c in row] for row in rows], columns=names, dtype=str
    )
