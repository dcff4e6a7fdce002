"""The Models page's tab for the monthly budget, and the default model, judge and rubric."""

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.text import dollars
from evalcore.reports.sentences.costs import budget_text
from pages.common import pickers, show
from pages.common.draft_form import DraftForm
from pages.common.replacing import save_form
from pages.common.shell import workspace
from pages.parts.models.limit_input import limit_input


def defaults_form() -> None:
    """Show the month's spending, and the form that sets the budget and the defaults."""
    settings = workspace().settings
    show.say(f"This month: {budget_text(workspace().models.spent_this_month(), settings.monthly)}.")
    show.note(
        "The monthly budget covers every run, gate and command here. Each command also "
        f"has its own, {dollars(DEFAULT_BUDGET_USD)} unless you choose another."
    )
    stored = {
        "monthly dollars": settings.monthly.usd,
        "monthly tokens": settings.monthly.tokens,
        "Default model": settings.model,
        "Default judge": settings.judge,
        "Default rubric": settings.rubric,
    }
    form = DraftForm("defaults", stored)
    with st.container(horizontal=True):
        usd = limit_input("Dollars a month", "monthly dollars", None, min_value=0.0)
        tokens = limit_input(
            "Output tokens of paid models a month", "monthly tokens", None, min_value=0
        )
    with st.container(horizontal=True):
        model = _default_model("Default model", to_answer=True)
        judge = _default_model("Default judge")
        rubrics = list(workspace().rubrics.all())
        if settings.rubric and settings.rubric not in rubrics:
            rubrics.append(settings.rubric)
        rubric = _default_input("Default rubric", rubrics)

    def save() -> str:
        monthly = {"usd": usd, "tokens": tokens}
        workspace().configure(monthly=monthly, model=model, judge=judge, rubric=rubric)
        return "Saved."

    with st.container(horizontal=True, vertical_alignment="center"):
        save_pressed = st.button("Save budget and defaults", type="primary")
        form.show_status()
    if save_pressed:
        save_form(form, save)


def _default_model(label: str, *, to_answer: bool = False) -> str | None:
    choices = pickers.model_choices(st.session_state[label], to_answer=to_answer)
    return _default_input(label, choices, is_model=True)


def _default_input(label: str, options: list[str], *, is_model: bool = False) -> str | None:
    """Draw the choice of a default. It can be cleared only because its `index` is None."""
    return st.selectbox(
        label,
        options,
        index=None,
        key=label,
        accept_new_options=is_model,
        placeholder="None",
        help=pickers.MODEL_HELP if is_model else None,
    )
