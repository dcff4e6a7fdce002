"""The Gates page's tab that writes a gate file, and runs, saves or downloads it."""

from contextlib import suppress

import streamlit as st

from evalcore.gates.editing import title_of, with_title
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import quoted
from evalcore.reports.sentences.costs import estimate_text
from pages.common import address, downloads, hints, show
from pages.common.confirming import confirmed
from pages.common.draft_text import DraftText
from pages.common.replacing import save_or_ask
from pages.common.shell import done, explained, workspace
from pages.common.starting import start_once
from pages.parts.gates.stage_form import show_stage_form

_TITLE_KEY = "gate title"
_FILE_KEYS = {
    Hint.INPUT: "input",
    Hint.EXPECTED: "expected",
    Hint.OUTPUT: "output",
    Hint.MODEL: "model",
    Hint.PROMPT: "prompt",
    Hint.BASE_URL: "base_url",
    Hint.SCORER: "scorers",
    Hint.DECIMAL_MARK: "decimal_mark",
    Hint.JUDGE: "judge",
    Hint.BUDGET_TOKENS: "budget_tokens",
    Hint.BUDGET_CALLS: "budget_calls",
}
"""The settings that are written in the gate file, by their keys there."""


def show_builder() -> None:
    """Draw the form that adds a stage, the gate file, and what can be done with it.

    Each saved gate has a draft of its own, as has the new one, so opening another loses nothing.
    """
    saved = workspace().gates.saved()
    opened = None
    with st.container():  # With it, what follows keeps its place when the first gate is saved.
        if saved or "gate" in st.query_params:
            opened = address.choice(
                "Open a saved gate", "gate", list(saved), default=None, placeholder="A new gate"
            )
    gate = DraftText("new gate") if opened is None else DraftText(f"gate {opened}", saved[opened])
    show_stage_form(gate)
    with st.container():
        _title_field(gate)
    text = gate.draw("The gate file", height=260, placeholder="Add a stage above, or paste YAML.")
    if text.strip():
        with hints.written_in("the gate file", _FILE_KEYS), explained():
            _show_estimates(text)
            _gate_buttons(gate)
    with st.container(horizontal=True, vertical_alignment="center"):
        if gate.is_edited:
            st.caption("This text is not saved.", width="content")
            if st.button("Discard the changes", type="tertiary", icon=":material/undo:"):
                _discard_dialog(gate)
        if opened is not None and st.button(
            "Remove this gate", type="tertiary", icon=":material/delete:"
        ):
            _remove_dialog(opened, gate)


def _title_field(gate: DraftText) -> None:
    """Draw a field that edits the title in the gate's text, if that text can be read."""

    def retitle() -> None:
        if title := st.session_state[_TITLE_KEY].strip():
            with suppress(EvalcoreError):
                gate.set(with_title(gate.text, title))

    if not gate.text.strip():
        return
    try:
        title = title_of(gate.text)
    except EvalcoreError:
        return  # The error is shown below the text.
    if st.session_state.get(_TITLE_KEY) != title:
        st.session_state[_TITLE_KEY] = title
    st.text_input("Gate title", key=_TITLE_KEY, on_change=retitle, help="It is saved under this.")


def _show_estimates(text: str) -> None:
    gates = workspace().gates
    for stage, estimate in gates.estimates(gates.plan_text(text)).items():
        show.note(f"{stage}: {estimate_text(estimate)}")


def _gate_buttons(gate: DraftText) -> None:
    gates, text = workspace().gates, gate.text
    with st.container(horizontal=True):
        run_pressed = st.button("Run the gate", type="primary", icon=":material/play_arrow:")
        save_pressed = st.button("Save")
        downloads.button(
            "Download gate.yaml",
            lambda: gates.without_tokens(text),
            "gate.yaml",
            help="Runs in a shell that uses this workspace.",
        )
        downloads.button(
            "Download for CI",
            lambda: gates.portable(text),
            "gate.zip",
            icon=":material/folder_zip:",
            help="With all that it needs in an empty workspace, apart from keys.",
        )

    def save(replace: bool) -> str:
        title = gates.save(text, replace=replace).title
        _open_saved(title, gate)
        return f"Saved {quoted(title)}."

    if run_pressed:
        (job,) = start_once(text, lambda: [gates.start(text)])
        if gates.saved().get(job.title) == gates.without_tokens(text):
            _open_saved(job.title, gate)
        address.update(tab="outcomes", outcome=job.spec["outcome_id"])
        st.rerun()
    if save_pressed:
        save_or_ask(save, title="Replace the saved gate?", cancel_label="Keep the saved one")


def _open_saved(title: str, draft: DraftText) -> None:
    """Turn from a draft to the saved gate that it has become."""
    draft.discard()
    address.update(gate=title)


@st.dialog("Discard the changes?")
def _discard_dialog(gate: DraftText) -> None:
    show.say("What is not saved of this gate will be lost.")
    if confirmed("Discard for good"):
        gate.discard()
        done("Discarded.")


@st.dialog("Remove this gate?")
def _remove_dialog(title: str, gate: DraftText) -> None:
    show.say(
        f"This removes the gate {quoted(title)}, and cannot be undone. Its outcomes and their runs "
        "stay."
    )
    if confirmed("Remove for good"):
        with explained():
            workspace().gates.delete(title)
            gate.discard()
            address.update(gate=None)
            done(f"Removed {quoted(title)}.")
