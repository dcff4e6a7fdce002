"""The Models page's tab for the monthly budget, and the default model, judge and rubric."""

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.text import dollars
from evalcore.reports.sentences.costs import budget_text
from pages.common import pickers, show
from pages.common.shell import done, workspace


def defaults_form() -> None:
    """Show the month's spending, and the form that sets the budget and the defaults."""
    settings = workspace().settings
    show.say(f"This month: {budget_text(workspace().models.spent_this_month(), settings.monthly)}.")
    show.note(
        "The monthly budget covers every run, gate and command here. Each command also "
        f"has its own, {dollars(DEFAULT_BUDGET_USD)} unless you choose another."
    )
    with st.container(horizontal=True):
        usd = st.number_input(
            "Dollars a month", min_value=0.0, value=settings.monthly.usd, placeholder="No limit"
        )
        tokens = st.number_input(
            "Output tokens of paid models a month",
            min_value=0,
            value=settings.monthly.tokens,
            placeholder="No limit",
        )
    with st.container(horizontal=True):
        model = pickers.model("Default model", "default model", settings.model)
        judge = pickers.model("Default judge", "default judge", settings.judge)
        rubrics = list(workspace().rubrics.all())
        index = rubrics.index(settings.rubric) if settings.rubric in rubrics else 0
        rubric = st.selectbox("Default rubric", rubrics, index=index)
    if st.button("Save budget and defaults", type="primary"):
        workspace().configure(
            monthly={"usd": usd, "tokens": tokens}, model=model, judge=judge, rubric=rubric
        )
        done("Saved.")
