"""Datasets: add one, look through it, edit it, download it."""

import streamlit as st

from evalcore.records.text import count
from evalcore.reports import tables
from pages.common import downloads, pickers, show
from pages.common.shell import done, explained, link, workspace
from pages.parts.datasets import upload

_ROWS = 50
datasets = workspace().datasets
st.title("Datasets", anchor=False)
stored = datasets.all()
added = st.session_state.setdefault("datasets added", 0)

with st.expander(
    "Add a dataset", expanded=not stored, icon=":material/upload:", key=f"adding {added}"
):
    st.caption(
        "A row for each case, with a column of inputs. Expected answers, recorded "
        "outputs and other columns are optional. A file with a known name becomes its next version."
    )
    if draft := upload.upload(
        "A CSV, Excel, JSON or Parquet file", f"dataset file {added}", open_mapping=True
    ):
        st.dataframe(
            upload.frame(draft.dataset, draft.cases[:20]),
            hide_index=True,
            height=220,
            alt="The first cases",
        )
        if st.button("Save dataset", type="primary"):
            with explained(), st.spinner("Storing…"):
                saved = datasets.save(draft)
                st.query_params["dataset"] = saved.ref
                st.session_state["datasets added"] += 1
                done(f"Saved {saved.name}, version {saved.version}.")
if not stored:
    st.stop()

dataset = pickers.dataset()
upload.describe(dataset)
with st.container(horizontal=True, vertical_alignment="center"):
    link("run", "Run models on it", dataset=dataset.ref)
    name = downloads.file_name(dataset.name, ".csv")
    st.download_button(
        "Download CSV",
        lambda: datasets.to_csv(dataset),
        name,
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    editing = st.toggle("Edit cases", key=f"editing {dataset.id}")

place = st.container()
pages = -(-dataset.size // _ROWS)
page = st.pagination(pages, key=f"dataset page {dataset.id}", disabled=editing) if pages > 1 else 1
start = (page - 1) * _ROWS
cases = datasets.cases(dataset, start, _ROWS)
if not editing:
    place.dataframe(upload.frame(dataset, cases, 2000), hide_index=True, alt="The dataset's cases")
else:
    key = f"editor {dataset.id} {page}"
    place.caption(
        "Double-click a cell to change it, add a row at the bottom, or tick rows and "
        "delete them. Saving makes a new version; old runs keep theirs."
    )
    place.data_editor(
        upload.frame(dataset, cases, None),
        num_rows="dynamic",
        hide_index=True,
        key=key,
        alt="The cases being edited",
    )
    edits = st.session_state[key]
    changed = {
        start + int(row): {c: v or "" for c, v in cells.items()}
        for row, cells in edits["edited_rows"].items()
    }
    new = [{column: text or "" for column, text in cells.items()} for cells in edits["added_rows"]]
    removed = [start + row for row in edits["deleted_rows"]]
    if place.button(
        "Save as a new version", type="primary", disabled=not (changed or new or removed)
    ):
        with place, explained():
            saved = datasets.edit(dataset, changed, new, removed)
            st.query_params["dataset"] = saved.ref
            done(f"Saved version {saved.version}.")

versions = [version for version in stored if version.name == dataset.name]
if len(versions) > 1:
    rows = [
        [str(v.version), tables.when(v.created_at), count(v.size, "case"), " ".join(v.reading)]
        for v in versions
    ]
    show.table(tables.TextTable("Versions", ["Version", "Saved", "Size", "Source"], rows))
