"""The form that starts a trial of a draft: its judges, its limits and its estimate."""

from typing import Any

import streamlit as st

from evalcore.records.jobs import Job
from evalcore.records.options import ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.reports.sentences.rubric_trials import trial_estimate_text
from evalcore.workspace.rubric_trials import (
    DEFAULT_SAMPLE,
    MAX_JUDGES,
    MAX_SAMPLE,
    LabelSource,
    TrialPlan,
)
from pages.common import address, limits, model_fields, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored

_KEY = "labelled trial"


def draw(source: LabelSource, draft: Rubric, latest: Job | None) -> Job | None:
    """Draw the form, filled in as for the `latest` trial. Return any earlier job of what it asks for."""
    first_values = _first_values(latest)
    DraftForm(_KEY, {f"{_KEY} {name}": value for name, value in first_values.items()})
    model_fields.offer_to_set_up("judge", is_chosen=bool(st.session_state[f"{_KEY} judge"]))
    judges = _choose_judges()
    base_url = pickers.server_address(judges, f"{_KEY} url")
    with st.container(horizontal=True):
        sample = st.number_input(
            "Most labels to try",
            min_value=1,
            max_value=MAX_SAMPLE,
            value=None,
            placeholder=str(DEFAULT_SAMPLE),
            key=f"{_KEY} sample",
            help="Where there are more, the trial takes a random sample of this size.",
        )
        budget = limits.dollar_budget(_KEY)
    token_limits = limits.advanced_token_limits(_KEY)
    if not judges:
        _start_button(disabled=True)
        return None

    plan = None
    with explained():
        options = ProviderOptions(base_url=base_url, budget_usd=budget, **token_limits)
        plan = workspace().rubric_trials.plan(
            draft, judges, source.runs, options, basis=source.basis, sample=sample
        )
        _offer_to_start(plan, options)
    return plan.earlier if plan else None


def _first_values(latest: Job | None) -> dict[str, Any]:
    values: dict[str, Any] = {"judge": workspace().settings.judge, "other judges": []}
    values |= {"url": "", "sample": None, "budget in dollars": None}
    if latest is None:
        return values
    models = [model for model in latest.models if model.connection]
    if models:
        values["judge"], *values["other judges"] = [model.label for model in models]
    for model in models:
        if model.connection and model.address_given:
            values["url"] = model.connection.base_url
    sample = workspace().rubric_trials.spec(latest).sample
    return values | {"sample": None if sample == DEFAULT_SAMPLE else sample}


def _choose_judges() -> list[str]:
    left, right = st.columns(2)
    with left:
        first = pickers.model("Judge", f"{_KEY} judge", st.session_state[f"{_KEY} judge"])
    chosen_others = st.session_state[f"{_KEY} other judges"]
    others = right.multiselect(
        "Other judges, to compare with it",
        list(dict.fromkeys([*pickers.model_choices(None), *chosen_others])),
        key=f"{_KEY} other judges",
        max_selections=MAX_JUDGES - 1,
        accept_new_options=True,
        placeholder=f"Up to {MAX_JUDGES - 1}, such as cheaper ones",
        help=pickers.MODEL_HELP,
    )
    return list(dict.fromkeys([first, *others])) if first else []


def _offer_to_start(plan: TrialPlan, options: ProviderOptions) -> None:
    trials = workspace().rubric_trials
    show.say(" ".join(plan.summary))
    show.warn(plan.warnings)
    if plan.is_done:
        show.note("This draft has been tried with these judges. Change either to try again.")
        _start_button(disabled=True)
        return
    estimate = trials.estimate(plan)
    model_fields.show_cost(estimate, trial_estimate_text(estimate, plan.spec.attempt))
    if _start_button(disabled=not estimate.can_start):
        start_once((plan.spec.fingerprint, options), lambda: start_stored(trials.create(plan)))
        address.update(trial=None, cases=None)
        st.rerun()


def _start_button(*, disabled: bool) -> bool:
    return st.button("Try this draft", type="primary", icon=":material/science:", disabled=disabled)
