"""Connections and prices, on the Models page."""

import streamlit as st

from evalcore.records.models import Connection, Price
from evalcore.records.text import count, markdown_text
from evalcore.reports.tables import TextTable
from pages.common import pickers, show
from pages.common.shell import done, explained, workspace

_LIMIT_LABELS = {"requests_per_minute": "Requests a minute", "tokens_per_minute": "Tokens a minute"}
_CONNECTION_TO_TEST = "test connection"
"""The session key that names a connection which was just saved, so that its card tests it."""


def show_connections() -> None:
    """Show a card for each connection, and the form for a new one."""
    connections = workspace().models.connections()
    if not connections:
        st.caption(
            "Connect a provider, or a server of your own, so that models can answer and judge here."
        )
    for connection in connections.values():
        connection_card(connection)
    add_connection(expanded=not connections)


def add_connection(*, expanded: bool) -> None:
    """Show the form for a new connection."""
    models = workspace().models
    providers = models.providers()
    with st.expander("Add a connection", expanded=expanded, icon=":material/add:"):
        kind = st.selectbox(
            "Provider", list(providers), format_func=lambda name: providers[name].title
        )
        url, key_variable = models.conventions(kind)
        key_hint = "Leave empty if the server needs none"
        if key_variable:
            key_hint = f"Leave empty to use {key_variable}, or if the server needs none"
        blank = Connection(name=providers[kind].connection_name, kind=kind, base_url=url)
        _connection_form(blank, key_hint, new=True)


@st.dialog("Edit the connection", width="medium")
def _edit_dialog(connection: Connection) -> None:
    key_hint = "Leave empty to keep the key. A new address needs it again."
    _connection_form(connection, key_hint, new=False)


def _connection_form(initial: Connection, key_hint: str, *, new: bool) -> None:
    """Show the form that saves a connection and then has it tested."""
    models = workspace().models
    provider = models.providers().get(initial.kind)
    example = "http://localhost:8000/v1" if provider and provider.needs_address else ""
    with st.form(f"connect {initial.name} {new}", border=False, clear_on_submit=True):
        with st.container(horizontal=True):
            name = st.text_input("Name", initial.name, width=200, disabled=not new)
            address = st.text_input("Address", initial.base_url, placeholder=example)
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
                    label, min_value=1, value=getattr(initial, field), placeholder="No limit"
                )
                for field, label in _LIMIT_LABELS.items()
            }
        if st.form_submit_button("Save and test", type="primary"):
            with explained():
                saved = models.connect(name, initial.kind, base_url=address, key=key, **limits)
                st.session_state[_CONNECTION_TO_TEST] = saved.name
                st.rerun()


def connection_card(connection: Connection) -> None:
    """Show a connection, with buttons to test, edit and remove it."""
    models = workspace().models
    name = connection.name
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{markdown_text(name)}** :gray[{markdown_text(_summary(connection))}]",
                width="stretch",
            )
            test_pressed = st.button("Test", key=f"test {name}", icon=":material/network_check:")
            if st.button("Edit", key=f"edit {name}", icon=":material/edit:"):
                _edit_dialog(connection)
            if models.is_saved(name) and st.button(
                "Remove", key=f"remove {name}", icon=":material/delete:"
            ):
                models.disconnect(name)
                done(f"Removed {name} and its key.")
        if test_pressed or st.session_state.get(_CONNECTION_TO_TEST) == name:
            st.session_state.pop(_CONNECTION_TO_TEST, None)
            with explained():
                with st.spinner("Asking for its models…"):
                    offered = models.on_offer(name)
                st.success(
                    f"It works, and offers {count(len(offered), 'model')}. You can now "
                    "pick them wherever a model is asked for."
                )


def _summary(connection: Connection) -> str:
    """Say where a connection leads, and where its key comes from."""
    models = workspace().models
    provider = models.providers().get(connection.kind)
    title = provider.title if provider else connection.kind
    source = models.key_source(connection)
    if source is None:
        key = "no key"
    elif source == "pasted":
        key = "a pasted key"
    else:
        key = f"the key in {source}"
    return f"{connection.base_url or title} · {key}"


def show_prices() -> None:
    """Show the prices that the user has set, and the form that sets one."""
    prices = workspace().settings.prices
    rows = [[name, f"${price.input:g}", f"${price.output:g}"] for name, price in prices.items()]
    show.table(TextTable("Your prices, per million tokens", ["Model", "In", "Out"], rows))
    if model := pickers.model("Model to price", "priced model"):
        saved = workspace().models.saved()
        with explained():
            _price_form(saved[model].model if model in saved else model)


def _price_form(model: str) -> None:
    """Show a model's price, and the form that overrides it."""
    models = workspace().models
    price = models.price(model)
    is_overridden = model in workspace().settings.prices
    if price is None:
        st.markdown(
            "No price is known. A model on this machine with no key is free; any other "
            "is held to a budget in tokens."
        )
    else:
        show.say(
            f"{'Your' if is_overridden else 'List'} price: ${price.input:g} in and "
            f"${price.output:g} out, per million tokens."
        )

    def rate_input(side: str, value: float | None) -> float | None:
        return st.number_input(
            f"Dollars per million tokens {side}",
            min_value=0.0,
            value=value,
            format="%g",
            key=f"{side} {model} {is_overridden}",
        )

    with st.container(horizontal=True, vertical_alignment="bottom"):
        rates = {
            "input": rate_input("in", price.input if price else None),
            "output": rate_input("out", price.output if price else None),
        }
        if st.button("Save price", disabled=None in rates.values()):
            models.set_price(model, Price.parse(rates, "The price"))
            done("Saved the price.")
        if is_overridden and st.button("Use the list price"):
            models.set_price(model, None)
            done("Removed your price.")
