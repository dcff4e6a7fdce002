"""The Models page's tab for prices."""

import streamlit as st

from evalcore.records.endpoints import ENDPOINT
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
    if model := as_typed(pickers.model("Model to price", "priced model", to_answer=True) or ""):
        with explained():
            saved = workspace().models.find(model)
            endpoint = saved.endpoint if saved else None
            if endpoint and endpoint.cost:
                st.markdown("This service reports what each call costs, so it needs no price.")
            elif endpoint and not (endpoint.input_tokens or endpoint.output_tokens):
                st.markdown("A price needs tokens. Edit the service, and pick their fields first.")
            else:
                _price_form(saved.priced_as if saved else model)


def _price_form(model: str) -> None:
    """Show a model's price, and the form that overrides it."""
    models = workspace().models
    price = models.price(model)
    is_overridden = model in workspace().settings.prices
    is_endpoint = model.startswith(f"{ENDPOINT}:")
    if price is None and is_endpoint:
        st.markdown("No price is set, so its cost is unknown and no budget limits it.")
    elif price is None:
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
        remove_label = "Remove the price" if is_endpoint else "Use the list price"
        if is_overridden and st.button(remove_label):
            models.set_price(model, None)
            form.discard()
            done("Removed your price.")
