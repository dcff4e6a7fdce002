"""Making a suite or changing a saved one: what surrounds the form's fields."""

import streamlit as st

from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.suites import MAX_TITLE_CHARS, Suite
from evalcore.records.text import markdown_text, quoted, unique
from pages.common import address, show
from pages.common.confirming import confirmed
from pages.common.replacing import save_or_ask
from pages.common.shell import as_upload, done, show_error, workspace
from pages.common.starting import do_once
from pages.parts.suites import form, from_runs, running
from pages.parts.suites.draft import SuiteDraft
from pages.parts.suites.entries import StoredDatasets

_FILE_KEY = "suite file"
_FILE_ERROR = "error in the suite file"


def open_new() -> None:
    """Turn to the form for a new suite."""
    address.update(edit="new")


def _close(**changes: str | None) -> None:
    address.update(view="suites", edit=None, title=None, **changes)


def edit_new() -> None:
    """Draw the form for a new suite, which starts from the workspace's runs if they suit one."""
    # The proposed title stays, or the second click of a double click would save a second suite.
    address.pin(title=unique("Weekly", set(workspace().suites.titles())))
    title = st.query_params["title"][:MAX_TITLE_CHARS]
    proposal = from_runs.propose(workspace().runs.all(), title)
    start = proposal.suite if proposal else Suite.model_construct(title=title, datasets=())
    draft = SuiteDraft(start, is_saved=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.header("New suite", anchor=False, width="stretch")
        with st.popover("Upload YAML", icon=":material/upload:"):
            st.file_uploader(
                "A suite's file",
                type=["yaml", "yml", "json"],
                key=_FILE_KEY,
                on_change=lambda: _take_file(draft),
                help="It fills in the form. Its datasets must be in this workspace.",
            )
    with st.container():
        if error := st.session_state.pop(_FILE_ERROR, None):
            show_error(error)
        if proposal and not draft.is_edited:
            show.note(f"Filled in from your runs of {proposal.size}. Change whatever you like.")
        if proposal and draft.suite.datasets == start.datasets:
            show.warn(proposal.notes)
    _edit(draft)


def _take_file(draft: SuiteDraft) -> None:
    if file := st.session_state[_FILE_KEY]:
        try:
            suite = workspace().suites.read(as_upload(file))
            draft.set(StoredDatasets().in_place_of_files(suite.replace(title=suite.title)))
        except EvalcoreError as error:
            st.session_state[_FILE_ERROR] = error


def edit_saved(suite: Suite) -> None:
    """Draw the form for a saved suite."""
    st.header(markdown_text(f"Edit {quoted(suite.title)}"), anchor=False)
    _edit(SuiteDraft(suite, is_saved=True))


def _edit(draft: SuiteDraft) -> None:
    form.show_fields(draft)
    messages = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        is_to_run = st.button("Save and run", type="primary", icon=":material/play_arrow:")
        is_to_save = st.button("Save")
        if st.button("Cancel", type="tertiary"):
            _cancel(draft)
        if draft.is_edited:
            st.caption("Not saved yet.")
    if not (is_to_run or is_to_save):
        return
    with messages:
        if missing := form.what_is_missing(draft.suite):
            show.warn([missing])
        else:
            _save(draft, is_to_run=is_to_run)


def _save(draft: SuiteDraft, *, is_to_run: bool) -> None:
    is_outdated = draft.is_outdated
    written = draft.written

    def save(replace: bool) -> str:
        if draft.is_saved and is_outdated and not replace:
            raise NameTakenError(
                "Since you began, this suite was changed in another tab or by someone else. "
                "Saving replaces that change with yours."
            )
        suite = Suite.parse(written, "The suite")
        may_replace = replace or draft.is_saved
        with st.spinner("Checking the datasets and the models…"):
            saved = do_once(
                (suite, may_replace), lambda: workspace().suites.save(suite, replace=may_replace)
            )
        if is_to_run:
            running.ask_on_arrival(saved.title)
        draft.discard()
        _close(suite=saved.title, round=None, margin=None)
        return f"Saved {quoted(saved.title)}."

    if draft.is_saved:
        save_or_ask(save, "Save mine anyway", title="It has changed", cancel_label="Go back")
    else:
        save_or_ask(save, cancel_label="Choose another title")


def _cancel(draft: SuiteDraft) -> None:
    if draft.is_edited:
        _discard_dialog(draft)
    else:
        _close()
        st.rerun()


@st.dialog("Discard the changes?")
def _discard_dialog(draft: SuiteDraft) -> None:
    show.say("What is not saved of this suite will be lost.")
    if confirmed("Discard for good"):
        draft.discard()
        _close()
        done("Discarded.")
