"""What the forms that ask a model about stored answers have in common."""

import streamlit as st

from evalcore.records.estimates import CostEstimate
from evalcore.records.text import markdown_text
from pages.common.navigation import link
from pages.common.shell import workspace


def offer_to_set_up(role: str, *, is_chosen: bool, other_way: str = "") -> None:
    """In a workspace that has no model to pick, say how to get one for a `role`, such as "judge"."""
    models = workspace().models
    with st.container():  # With it, the fields below keep their place.
        if is_chosen or models.choices(endpoints=False):
            return
        message = (
            "This needs a language model, and none is set up yet. Add a provider's key or a server "
            f"of your own, and come back. {other_way}"
        )
        if connections := list(models.connections()):
            message = f"Type the {role}'s name below, as {connections[0]}:NAME, or list the models on offer."
        st.info(markdown_text(message), icon=":material/lightbulb:")
        link("models", "Set up a model")


def show_cost(estimate: CostEstimate, text: str) -> None:
    """Show the `text` of an estimate, as a warning if the budget is too small to start."""
    box = st.info if estimate.can_start else st.warning
    box(markdown_text(text), icon=":material/payments:")
    if estimate.calls and estimate.cost_usd is None:
        link("models", "Set its price, to see the cost in dollars", tab="prices")
