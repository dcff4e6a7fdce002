"""Offering to give runs on a random sample the other cases of their dataset."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.costs import estimate_text
from pages.common import hints, limits, show
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored


def offer_extension(runs: Sequence[Run]) -> None:
    """Draw the button that extends all those of some runs that are on a sample, if any are."""
    samples = [run for run in runs if workspace().runs.can_extend(run)]
    if samples and st.button("Extend to more cases", icon=":material/add_circle:"):
        _extension_dialog([run.id for run in samples])


@st.dialog("Extend to more cases")
def _extension_dialog(run_ids: Sequence[str]) -> None:
    runs = [workspace().runs.get(run_id) for run_id in run_ids]
    if not all(workspace().runs.can_extend(run) for run in runs):
        st.rerun()  # A second click, or another tab, has extended them already.
    key = f"extend {[run.revision for run in runs]}"
    st.markdown(
        "Only the new cases are asked and paid for. The answers so far stay, with their "
        "corrections, tags and votes."
    )
    options = {"limit": _choose_size(runs, key), **_choose_budget(runs, key)}
    chosen = {name: value for name, value in options.items() if value is not None}
    with explained():
        extension = workspace().runs.plan_extension(run_ids, **chosen)
        estimate = workspace().runs.estimate(extension)
        show.warn(extension.notes)
        box = st.info if estimate.can_start else st.warning
        box(markdown_text(estimate_text(estimate)), icon=":material/payments:")
        if st.button(
            "Extend", type="primary", key="confirm extension", disabled=not estimate.can_start
        ):
            start_once((key, chosen), lambda: start_stored(*workspace().runs.extend(extension)))
            st.rerun()


def _choose_size(runs: Sequence[Run], key: str) -> int | None:
    """Draw the field for the new number of cases, which is empty for the whole dataset."""
    size = max(run.dataset.size for run in runs)
    limit: int | None = st.number_input(
        "Cases in all",
        min_value=min(run.spec.limit or size for run in runs) + 1,
        value=None,
        placeholder=f"All {count(size, 'case')}",
        key=f"{key} cases",
    )
    if limit and limit < size:
        st.caption(
            "Stopping short of the whole dataset makes the verdict stricter, because each look at "
            "a growing sample is another chance of a false winner."
        )
    return limit


def _choose_budget(runs: Sequence[Run], key: str) -> dict[str, Any]:
    """Draw a field for each budget that the runs spend. An empty one goes on with what is left."""
    models = [model for run in runs for model in (run.spec.model, run.spec.scoring.judge) if model]
    paid = [model for model in models if model.paid]
    labels = {}
    if any(model.endpoint for model in models):
        labels[Hint.BUDGET_CALLS] = limits.CALL_LIMIT
    if any(not model.has_unknown_price for model in paid):
        labels[Hint.BUDGET_USD] = "Budget in dollars"
    if any(model.has_unknown_price for model in paid) or (
        paid and runs[0].spec.calls.budget_tokens
    ):
        labels[Hint.BUDGET_TOKENS] = limits.TOKEN_LIMITS[Hint.BUDGET_TOKENS]
    hints.offer(labelled=labels)
    budget = {}
    for hint, label in labels.items():
        budget[hint.name.lower()] = st.number_input(
            label,
            min_value=0.0 if hint is Hint.BUDGET_USD else 0,
            value=None,
            placeholder="What the budget has left",
            key=f"{key} {label}",
        )
    return budget
