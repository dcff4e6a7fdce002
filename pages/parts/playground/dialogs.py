"""What follows a trial: keeping a variant as a saved model, and running all cases."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.models import SavedModel
from evalcore.records.playground import Variant
from evalcore.records.text import as_typed, count, markdown_text, quoted, with_and
from evalcore.reports.sentences.costs import estimate_text
from pages.common import show
from pages.common.shell import announce, explained, workspace
from pages.parts.models.differences import show_differences
from pages.parts.playground.draft import Column
from pages.parts.runs.start import start_runs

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
def keep_dialog(dataset: Dataset, column: Column, variant: Variant, base_url: str | None) -> None:
    """Save a variant as a model. Under a name that is taken, show what the new version changes."""
    models = workspace().models
    saved = models.saved()
    own_name = variant.name if variant.name in saved else variant.name.partition("@")[0]
    name = as_typed(st.text_input("Name of the saved model", own_name, key=f"keep {column.key}"))
    label, shown_key = "Save the model", f"version shown for {column.key}"
    old = saved.get(name)
    # Typing a name and clicking at once must not add a version whose changes were never shown.
    has_seen_changes = old is not None and st.session_state.get(shown_key) == old
    st.session_state[shown_key] = old
    new = SavedModel(name="new", model=variant.model, **variant.chosen())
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
        if base_url and variant.model.lower().startswith("compatible:"):
            show.note("The server's address is saved with it, as a connection.")
    if not st.button(label, type="primary", key="save the variant"):
        return
    if not name:
        st.error("Give the model a name.")
    elif old is None or has_seen_changes or old.answers_like(new):
        with explained():
            kept = workspace().playground.keep(
                dataset, variant, name, replace=has_seen_changes, base_url=base_url
            )
            column.become(kept)
            announce(f"Saved {quoted(kept.name)}, version {kept.version}.")
            close()
            st.rerun()


@st.dialog("Run all cases", width="medium", on_dismiss=close)
def full_run_dialog(
    dataset: Dataset, variants: Mapping[str, Variant], options: Mapping[str, Any]
) -> None:
    """Choose among the variants, by their headings, and start a run of each."""
    show.say(
        f"Each variant that you tick becomes a run on {dataset.name}, which has "
        f"{count(dataset.size, 'case')}. With two or more, you get a verdict."
    )
    chosen = [
        variant
        for heading, variant in variants.items()
        if st.checkbox(markdown_text(heading), value=True, key=f"run {heading}")
    ]
    if not chosen:
        st.info("Tick at least one variant.")
        return
    with explained():
        with st.spinner("Checking…"):
            plan = workspace().playground.plan_runs(dataset, chosen, **options)
            estimate = workspace().runs.estimate(plan)
        show.warn(plan.notes)
        box = st.info if estimate.can_start else st.warning
        box(markdown_text(estimate_text(estimate)), icon=":material/payments:")
        if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
            start_runs(plan, create=workspace().playground.create_runs)
