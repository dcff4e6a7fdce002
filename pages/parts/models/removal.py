"""Asking before a connection or a saved model is removed."""

import streamlit as st

from evalcore.records.text import markdown_text, quoted
from pages.common import address, show
from pages.common.confirming import confirmed
from pages.common.shell import done, explained, workspace


def confirm_removal(question: str, consequence: str, dependents: list[str], label: str) -> bool:
    """Fill a dialog, and return whether the button with this `label` was pressed.

    `consequence` introduces the list of `dependents`.
    """
    show.say(question)
    if dependents:
        items = "\n".join(f"- {markdown_text(dependent)}" for dependent in dependents)
        st.warning(f"{consequence}\n{items}", icon=":material/warning:")
    else:
        show.note("No default, saved model, gate, suite or unfinished job uses it.")
    return confirmed(label)


@st.dialog("Delete the saved model?")
def offer_to_delete_model(name: str) -> None:
    """Ask whether to delete a saved model or endpoint, and do so."""
    models = workspace().models
    secrets = " and secrets" if models.is_endpoint(name) else ""
    question = f"This deletes {quoted(name)} with all its versions{secrets}. Its runs stay."
    consequence = "These cannot use it until a saved model has that name again:"
    if confirm_removal(question, consequence, models.saved_model_dependents(name), "Delete it"):
        with explained():
            models.forget(name)
            address.update(saved=None)
            done(f"Deleted {name}. Its runs stay.")
