"""The Models page's tab for prices."""

import streamlit as st

from evalcore.records.models import Price
from evalcore.records.text import as_typed
from evalcore.reports.tables import TextTable
from pages.common import pickers, show
from pages.common.draft_form import DraftForm
from pages.common.replacing import save_form
from pages.common.shell import done, explained, workspace


def show_prices() -> None:
    """Show the prices that the user has set, and the form that sets one."""
    prices = workspace().settings.prices
    rows = [[name, f"${price.input:g}", f"${price.output:g}"] for name, price in prices.items()]
    show.table(TextTable("Your prices, per million tokens", ["Model", "In", "Out"], rows))
    if model := as_typed(pickers.model("Model to price", "priced model") or ""):
        with explained():
            saved = workspace().models.find(model)
            _price_form(saved.model if saved else model)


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

    stored = {
        f"price in {model}": price.input if price else None,
        f"price out {model}": price.output if price else None,
    }
    form = DraftForm(f"price {model}", stored)

    def rate_input(side: str) -> float | None:
        return st.number_input(
            f"Dollars per million tokens {side}",
            min_value=0.0,
            value=None,
            format="%g",
            key=f"price {side} {model}",
        )

    def save() -> str:
        models.set_price(model, Price.parse(rates, "The price"))
        return "Saved the price."

    with st.container(horizontal=True, vertical_alignment="bottom"):
        rates = {"input": rate_input("in"), "output": rate_input("out")}
        if st.button("Save price", disabled=None in rates.values()):
            save_form(form, save)
        if is_overridden and st.button("Use the list price"):
            models.set_price(model, None)
            form.discard()
            done("Removed your price.")
