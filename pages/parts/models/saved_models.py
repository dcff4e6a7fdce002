"""The Models page's tab that keeps a model with its prompt and settings under a name."""

import streamlit as st

from evalcore.records.models import Settings
from evalcore.records.text import clip
from evalcore.reports.tables import TextTable
from pages.common import pickers, show
from pages.common.shell import done, explained, workspace
from pages.parts.models import model_form


def show_saved_models() -> None:
    """Show the saved models, and the form that adds or changes one."""
    models = workspace().models
    st.caption(
        "Save a model with its prompt and settings under a name. Two prompts on one "
        "model then compare like two models."
    )
    saved = models.saved()
    rows = [[name, model.model, _settings_text(model)] for name, model in saved.items()]
    show.table(TextTable("Saved models", ["Name", "Model", "Settings"], rows), titled=False)

    edited_name = None
    if saved:
        edited_name = st.selectbox(
            "Change a saved model", list(saved), index=None, placeholder="A new one"
        )
    edited = saved[edited_name] if edited_name else None
    key = f"saved {edited_name} {len(saved)}"  # Saving a new model empties the form.
    with st.container(horizontal=True):
        name = st.text_input(
            "Name for this model and prompt",
            edited_name or "",
            placeholder="terse",
            key=f"name {key}",
        )
        model = pickers.model("Model", f"model {key}", edited.model if edited else None)
    initial = edited or Settings()
    settings = model_form.prompts(key, initial) | model_form.sampling(key, initial)
    with st.container(horizontal=True):
        save_pressed = st.button("Save model", type="primary")
        if edited_name and st.button("Delete"):
            models.forget(edited_name)
            done(f"Deleted {edited_name}. Its runs stay.")
    if save_pressed:
        with explained():
            stored = models.save(name, model or "", **settings)
            done(f"Saved {stored.name}.")


def _settings_text(settings: Settings) -> str:
    return "; ".join(f"{name}: {clip(str(value), 60)}" for name, value in settings.chosen().items())
