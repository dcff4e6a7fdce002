"""Saving under a name, and asking first if that would replace something else."""

from collections.abc import Callable

import streamlit as st

from evalcore.records.errors import EvalcoreError, NameTakenError
from pages.common import show
from pages.common.draft_form import DraftForm
from pages.common.shell import done, explained


def save_or_ask(
    save: Callable[[bool], str],
    confirm_label: str = "Replace it",
    *,
    title: str = "That name is taken",
    cancel_label: str = "Choose another name",
) -> None:
    """Save, or ask in a dialog if the name is taken. Call it when a Save button was pressed.

    Args:
        save: It takes whether it may replace what has the name, and returns the message to show
            once it has saved. It raises `NameTakenError` if it would replace and may not.
        confirm_label: The label of the button that agrees.
        title: The dialog's title.
        cancel_label: The label of the button that goes back without saving.
    """
    with explained():
        try:
            done(save(False))
        except NameTakenError as error:
            st.dialog(title)(_ask)(str(error), save, confirm_label, cancel_label)
        except EvalcoreError:
            # The error is drawn in place, which at the end of a long form can be off the screen.
            st.toast(
                "Nothing was saved. The reason is next to the button.", icon=":material/error:"
            )
            raise


def _ask(question: str, save: Callable[[bool], str], confirm_label: str, cancel_label: str) -> None:
    show.say(question)
    with st.container(horizontal=True):
        go_back = st.button(cancel_label, type="primary")
        confirmed = st.button(confirm_label, key="confirm replacing")
    if go_back:
        st.rerun()
    if confirmed:
        with explained():
            done(save(True))


def save_form(form: DraftForm, save: Callable[[], str]) -> None:
    """Save a form, or ask first if that would undo a change from elsewhere.

    `save` returns the message to show once it has saved.
    """

    def save_unless_changed(replace: bool) -> str:
        if not replace:
            form.require_no_conflict()
        message = save()
        form.discard()
        return message

    save_or_ask(
        save_unless_changed, "Save mine anyway", title="It has changed", cancel_label="Go back"
    )
