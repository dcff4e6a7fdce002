"""The variants in columns, each edited in place above its filled-in prompt."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.datasets import Case, Dataset
from evalcore.records.models import Settings
from evalcore.records.playground import variant_letter
from evalcore.records.questions import offered_variables, starting_template
from evalcore.records.text import markdown_text
from evalcore.records.tool_declarations import combined_tools
from evalcore.reports.sentences.prompts import titled_turns
from pages.common import pickers, show
from pages.common.shell import explained, workspace
from pages.parts.models import model_form
from pages.parts.playground.draft import Column, Draft
from pages.parts.playground.starting_points import column_of_saved
from pages.parts.runs import server_models

_COPY, _LEFT, _RIGHT, _REMOVE = "Copy", "Move left", "Move right", "Remove"
_MAX_PROMPT_CHARS = 20_000


def edit_variants(dataset: Dataset, draft: Draft) -> list[DeltaGenerator]:
    """Draw the fields of every variant, and return the place under each one's fields."""
    choices = [name for name in server_models.choices() if not workspace().models.is_endpoint(name)]
    with st.container():
        server_models.offer_to_list(choices, [each.fields.get("model") for each in draft.columns])
    places = []
    for index, (column, place) in enumerate(
        zip(draft.columns, st.columns(len(draft.columns)), strict=True)
    ):
        with place:
            _draw_heading(draft, column, variant_letter(index))
            _draw_model(draft, column, choices)
            _draw_texts(column)
            with st.container(horizontal=True, gap="small"):
                _draw_variables(dataset, column)
                _draw_settings(column)
            places.append(st.container())
    return places


def show_prompt(dataset: Dataset, column: Column, case: Case) -> None:
    """Show what a variant would be sent for a case. Raises `EvalcoreError` if its prompt is faulty."""
    texts = Settings(system=column.fields.get("system"), prompt=column.fields.get("prompt"))
    messages = workspace().playground.messages(dataset, column.variant or texts, case)
    turns = titled_turns(messages)
    tools = combined_tools(case.tools, column.fields.get("tools") or ())
    show.card("filled_prompt", f"As sent for case {case.id}", turns, tools, _MAX_PROMPT_CHARS)
    if warning := workspace().playground.warning(dataset, column.variant or texts):
        show.warn([warning])


def _prefilled(column: Column, name: str, empty: object = "") -> str:
    """Give a field's widget its first value, and return its key."""
    st.session_state.setdefault(column.widget_key(name), column.fields.get(name) or empty)
    return column.widget_key(name)


def _draw_heading(draft: Draft, column: Column, letter: str) -> None:
    index = draft.columns.index(column)
    actions = [_COPY] if draft.has_room else []
    if index > 0:
        actions.append(_LEFT)
    if index < len(draft.columns) - 1:
        actions.append(_RIGHT)
    if len(draft.columns) > 1:
        actions.append(_REMOVE)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.menu_button(
            f"**{letter}**",
            actions,
            key=column.widget_key("actions"),
            help=f"Copy, move or remove variant {letter}",
            on_click=partial(_act, draft, column),
        )
        st.text_input(
            f"Name of variant {letter}",
            key=_prefilled(column, "name"),
            max_chars=100,
            placeholder="A name, if you like",
            label_visibility="collapsed",
            persist_state="session",
        )


def _act(draft: Draft, column: Column) -> None:
    if column not in draft.columns:  # A second click came after the first had removed it.
        return
    action, index = st.session_state[column.widget_key("actions")], draft.columns.index(column)
    column.read_widgets()
    if action == _COPY:
        draft.add(Column(column.fields | {"name": ""}), index + 1)
    elif action == _REMOVE:
        draft.remove(column)
    elif action in (_LEFT, _RIGHT):
        draft.columns.remove(column)
        draft.add(column, max(0, index - 1) if action == _LEFT else index + 1)


def _draw_model(draft: Draft, column: Column, choices: Sequence[str]) -> None:
    in_use = [each.fields.get("model") for each in draft.columns]
    st.selectbox(
        "Model",
        list(dict.fromkeys([*choices, *filter(None, in_use)])),
        index=None,
        key=_prefilled(column, "model", empty=None),
        accept_new_options=True,
        placeholder="Pick, or type PROVIDER:NAME",
        help=f"{pickers.MODEL_HELP} A saved model brings its own prompt and settings.",
        persist_state="session",
        on_change=partial(_load_if_saved, draft, column),
    )


def _load_if_saved(draft: Draft, column: Column) -> None:
    """Spell out a saved model in the fields, so that they show what is sent and can be edited."""
    reference = st.session_state[column.widget_key("model")]
    with explained():
        if reference and column in draft.columns and (saved := column_of_saved(reference)):
            column.set("model", column.fields.get("model") or saved.fields["model"])
            draft.replace(column, saved)


def _draw_texts(column: Column) -> None:
    st.text_area(
        "System prompt", key=_prefilled(column, "system"), height=68, persist_state="session"
    )
    st.text_area(
        "Prompt template",
        key=_prefilled(column, "prompt"),
        height=100,
        placeholder="{input}",
        help="Name columns in braces, as in “Answer briefly: {input}”. Braces around anything "
        "else, such as JSON, are sent as they are.",
        persist_state="session",
    )


def _draw_variables(dataset: Dataset, column: Column) -> None:
    key = column.widget_key("variable")

    def append() -> None:
        prompt = st.session_state[column.widget_key("prompt")]
        variable = f"{{{st.session_state[key]}}}"
        if not prompt.strip():  # An empty template stands for the question, which must stay.
            prompt = starting_template(dataset)
            if variable in prompt:
                column.set("prompt", prompt)
                return
        space = "" if prompt[-1].isspace() else " "
        column.set("prompt", f"{prompt}{space}{variable}")

    st.menu_button(
        "Add a variable",
        offered_variables(dataset),
        format_func=lambda name: markdown_text(f"{{{name}}}"),
        type="tertiary",
        key=key,
        on_click=append,
    )


def _draw_settings(column: Column) -> None:
    sampling = {name: column.fields.get(name) for name in Settings.model_fields}
    start = Settings.model_validate(sampling | {"system": None, "prompt": None})
    label = f"Settings ({len(start.chosen())})" if start.chosen() else "Settings"
    with st.popover(label, type="tertiary", key=column.widget_key("settings")):
        model_form.sampling(column.key, start)
