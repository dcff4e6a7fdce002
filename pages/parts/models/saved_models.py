"""The Models page's tab that keeps a model with its prompt and settings under a name."""

import streamlit as st

from evalcore.records.models import Settings
from evalcore.records.text import as_typed, clip
from evalcore.reports.tables import TextTable
from pages.common import address, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.replacing import save_form, save_or_ask
from pages.common.shell import workspace
from pages.parts.models import model_form
from pages.parts.models.removal import offer_to_delete_model
from pages.parts.models.renaming import offer_to_rename_model
from pages.parts.models.tools_field import tools_field, tools_text
from pages.parts.models.versions import show_versions


def show_saved_models() -> None:
    """Show the saved models, and the form that adds or changes one."""
    models = workspace().models
    st.caption(
        "Save a model with its prompt and settings under a name. Two prompts on one "
        "model then compare like two models. Each change is kept as a version."
    )
    saved = {name: model for name, model in models.saved().items() if not model.endpoint}
    rows = [
        [name, str(model.version), model.model, _settings_text(model)]
        for name, model in saved.items()
    ]
    header = ["Name", "Version", "Model", "Settings"]
    show.table(TextTable("Saved models", header, rows), titled=False)

    edited_name = None
    if saved:
        edited_name = address.choice(
            "Change a saved model",
            "saved",
            list(saved),
            None,
            placeholder="A new one",
            clears=["version", "against"],
        )
    edited = saved[edited_name] if edited_name else None
    key = f"saved model {edited_name or ''}"
    stored = {f"name {key}": edited_name or "", f"model {key}": edited.model if edited else None}
    stored |= model_form.by_key(key, edited or Settings())
    stored[f"tools {key}"] = tools_text(edited.tools if edited else None)
    form = DraftForm(key, stored)
    with st.container(horizontal=True):
        name = st.text_input(
            "Name for this model and prompt", placeholder="terse", key=f"name {key}"
        )
        model = pickers.model("Model", f"model {key}", st.session_state[f"model {key}"])
    settings = model_form.prompts(key, Settings()) | model_form.sampling(key, Settings())
    settings["tools"] = tools_field(f"tools {key}")
    with st.container(horizontal=True, vertical_alignment="center"):
        save_pressed = st.button("Save model", type="primary")
        if edited_name and st.button("Rename"):
            offer_to_rename_model(edited_name)
        if edited_name and st.button("Delete"):
            offer_to_delete_model(edited_name)
        form.show_status()

    def save(replace: bool) -> str:
        stored_model = models.save(name, model or "", replace=replace, **settings)
        form.discard()
        address.update(version=None, against=None)
        if stored_model.version == 1:
            return f"Saved {stored_model.name}."
        return f"Saved {stored_model.name} as version {stored_model.version}."

    if save_pressed and as_typed(name) == edited_name:
        save_form(form, lambda: save(replace=True))
    elif save_pressed:
        save_or_ask(save, "Save as a new version")
    if edited:
        show_versions(edited, form)


def _settings_text(settings: Settings) -> str:
    chosen = settings.chosen()
    if settings.tools:
        chosen["tools"] = ", ".join(tool["name"] for tool in settings.tools)
    return "; ".join(f"{name}: {clip(str(value), 60)}" for name, value in chosen.items())
