"""Connections and prices, on the Models page."""

import streamlit as st

from evalcore.records.models import Connection, Price
from evalcore.records.text import count, markdown_text
from pages.common import show
from pages.common.shell import done, explained, workspace

_KINDS = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    "gemini": "Gemini",
    "azure": "Azure OpenAI",
    "openrouter": "OpenRouter",
    "ollama": "Ollama",
    "copilot": "GitHub Copilot",
    "compatible": "Another server that speaks OpenAI's API",
}
_LIMITS = {"requests_per_minute": "Requests a minute", "tokens_per_minute": "Tokens a minute"}


def add_connection(*, expanded: bool) -> None:
    """The form for a new connection."""
    with st.expander("Add a connection", expanded=expanded, icon=":material/add:"):
        kind = st.selectbox("Provider", list(_KINDS), format_func=_KINDS.__getitem__)
        url, variable = workspace().models.conventions(kind)
        name = "my-server" if kind == "compatible" else kind
        blank = Connection.model_validate({"name": name, "kind": kind, "base_url": url})
        _form(blank, f"Leave empty to use {variable}, or if the server needs none", new=True)


@st.dialog("Edit the connection", width="medium")
def _edit(connection: Connection) -> None:
    _form(connection, "Leave empty to keep the key. A new address needs it again.", new=False)


def _form(start: Connection, key_hint: str, *, new: bool) -> None:
    """A connection is tested as it is saved."""
    with st.form(f"connect {start.name} {new}", border=False, clear_on_submit=True):
        with st.container(horizontal=True):
            name = st.text_input("Name", start.name, width=200, disabled=not new)
            example = "" if start.kind == "copilot" else "http://localhost:8000/v1"
            address = st.text_input("Address", start.base_url, placeholder=example)
        key = st.text_input(
            "API key",
            type="password",
            autocomplete="off",
            placeholder=key_hint,
            help="Kept in a file that only you can read, and sent to this address alone.",
        )
        with st.expander("Rate limits", type="compact"), st.container(horizontal=True):
            limits = {
                field: st.number_input(
                    label, 1, value=getattr(start, field), placeholder="No limit"
                )
                for field, label in _LIMITS.items()
            }
        if st.form_submit_button("Save and test", type="primary"):
            with explained():
                saved = workspace().models.connect(name, start.kind, address, key, **limits)
                st.session_state["test connection"] = saved.name
                st.rerun()


def connection_card(connection: Connection) -> None:
    """A connection, with its test."""
    models, name = workspace().models, connection.name
    source = models.key_source(connection)
    key = (
        "no key"
        if source is None
        else "a pasted key"
        if source == "pasted"
        else f"the key in {source}"
    )
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{markdown_text(name)}** "
                f":gray[{markdown_text(f'{connection.base_url or _KINDS[connection.kind]} · {key}')}]",
                width="stretch",
            )
            test = st.button("Test", key=f"test {name}", icon=":material/network_check:")
            if st.button("Edit", key=f"edit {name}", icon=":material/edit:"):
                _edit(connection)
            if models.is_saved(name) and st.button(
                "Remove", key=f"remove {name}", icon=":material/delete:"
            ):
                models.disconnect(name)
                done(f"Removed {name} and its key.")
        if test or st.session_state.get("test connection") == name:
            st.session_state.pop("test connection", None)
            with explained():
                with st.spinner("Asking for its models…"):
                    offered = models.on_offer(name)
                st.success(
                    f"It works, and offers {count(len(offered), 'model')}. You can now "
                    "pick them wherever a model is asked for."
                )


def price_form(model: str) -> None:
    """A model's price, and the form that overrides it."""
    models = workspace().models
    price, own = models.price(model), model in workspace().settings.prices
    if price is None:
        st.markdown(
            "No price is known. A model on this machine with no key is free; any other "
            "is held to a budget in tokens."
        )
    else:
        show.say(
            f"{'Your' if own else 'List'} price: ${price.input:g} in and "
            f"${price.output:g} out, per million tokens."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        given = [
            st.number_input(
                f"Dollars per million tokens {side}",
                0.0,
                value=value,
                format="%g",
                key=f"{side} {model} {own}",
            )
            for side, value in (
                ("in", price.input if price else None),
                ("out", price.output if price else None),
            )
        ]
        if st.button("Save price", disabled=None in given):
            models.set_price(
                model, Price.parse({"input": given[0], "output": given[1]}, "The price")
            )
            done("Saved the price.")
        if own and st.button("Use the list price"):
            models.set_price(model, None)
            done("Removed your price.")
