"""Which of the playground's dialogs is open, and the one that keeps a variant as a saved model."""

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import SavedModel
from evalcore.records.playground import Variant
from evalcore.records.text import quoted, with_and
from pages.common import pickers, show
from pages.common.shell import announce, explained, show_error, workspace
from pages.parts.models.differences import show_differences
from pages.parts.playground.draft import Column, Draft

_OPEN = "open dialog of the playground"
FULL_RUN = "full run"


def open_dialog(name: str) -> None:
    """Open the dialog of a column's key, or `FULL_RUN`. It stays open when a trial ends behind it."""
    st.session_state[_OPEN] = name


def is_open(name: str) -> bool:
    """Return whether a dialog is to be drawn."""
    return st.session_state.get(_OPEN) == name


def close() -> None:
    """Close whichever dialog is open."""
    st.session_state.pop(_OPEN, None)


@st.dialog("Keep this one", width="medium", on_dismiss=close)
def keep_dialog(
    dataset: Dataset, draft: Draft, column: Column, variant: Variant, base_url: str | None
) -> None:
    """Save a variant as a model. Under a name that is taken, show what the new version changes."""
    models = workspace().models
    saved = models.saved()
    own_name = variant.name if variant.name in saved else variant.name.partition("@")[0]
    typed_name = st.text_input("Name of the saved model", own_name, key=f"keep {column.key}")
    try:
        name = models.name_to_save_as(typed_name)
        model = workspace().playground.connected(variant.model, base_url)
    except EvalcoreError as error:
        show_error(error)
        return
    label, shown_key = "Save the model", f"version shown for {column.key}"
    old = saved.get(name)
    # Typing a name and clicking at once must not add a version whose changes were never shown.
    has_seen_changes = old is not None and st.session_state.get(shown_key) == old
    st.session_state[shown_key] = old
    new = SavedModel(name="new", model=model, **variant.chosen())
    with st.container():
        if old and old.answers_like(new):
            show.note(f"This is what {quoted(name)} already is, so no version is added.")
        elif old:
            label = f"Save as version {old.version + 1}"
            show.say(f"{quoted(name)} will mean this version. The earlier ones are kept.")
            show_differences(old, new, f"Version {old.version}", f"Version {old.version + 1}")
            if dependents := models.saved_model_dependents(name):
                show.warn([f"This changes {with_and(dependents)}."])
        elif saved:
            show.note("Under the name of a saved model, it becomes that model's next version.")
        if base_url and pickers.needs_address([model]):
            show.note("The server's address is saved as a connection, which the variants then use.")
    if not st.button(label, type="primary", key="save the variant"):
        return
    if not name:
        st.error("Give the model a name.")
    elif old is None or has_seen_changes or old.answers_like(new):
        with explained():
            kept = workspace().playground.keep(
                dataset, variant, name, replace=has_seen_changes, base_url=base_url
            )
            column.redraw_with(name=kept.name, model=kept.model)
            _move_to_connection(draft, base_url)
            announce(f"Saved {quoted(kept.name)}, version {kept.version}.")
            close()
            st.rerun()


def _move_to_connection(draft: Draft, base_url: str | None) -> None:
    """Name the saved connection in every variant at its address, so that one model has one name."""
    for column in draft.columns:
        model = column.fields.get("model")
        if model and (connected := workspace().playground.connected(model, base_url)) != model:
            column.redraw_with(model=connected)
