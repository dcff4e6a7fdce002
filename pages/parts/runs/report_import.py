"""Importing the runs and votes of JSON reports."""

from collections.abc import Sequence

import streamlit as st

from pages.common import show
from pages.common.navigation import go
from pages.common.shell import announce, as_upload, explained, workspace


def are_reports(files: Sequence[st.typing.UploadedFile]) -> bool:
    """Return whether all the files are Evalcore's own JSON reports."""
    return all(
        file.name.lower().endswith(".json") and workspace().reports.is_report(as_upload(file))
        for file in files
    )


def offer_import(files: Sequence[st.typing.UploadedFile]) -> None:
    """Offer to import reports that were dropped in place of a dataset, and then show their runs."""
    subject = "This is a report" if len(files) == 1 else "These are reports"
    show.say(
        f"{subject} from Evalcore. Importing adds the runs and votes that you do not have yet."
    )
    if not st.button("Import", type="primary", icon=":material/upload:"):
        return
    with explained(), st.spinner("Importing…"):
        imports = [workspace().reports.import_report(as_upload(file)) for file in files]
        announce(" ".join(imported.text for imported in imports))
        run_ids = list(dict.fromkeys(run.id for imported in imports for run in imported))
        if len(run_ids) == 2:
            go("compare", a=run_ids[0], b=run_ids[1])
        go("runs", run=",".join(run_ids))
