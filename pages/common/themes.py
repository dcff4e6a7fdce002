"""Asking a model for themes: the job at work, what it cost, and the form that starts one."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.jobs import jobs_cost_text
from evalcore.workspace.reasons import DEFAULT_SAMPLE, MAX_SAMPLE
from pages.common import jobs, limits, model_fields, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored

_KEY = "themes"


def show_work(
    runs: Sequence[Run], button: str, *, has_result: bool, cluster_by: str | None = None
) -> None:
    """Follow the model that reads one run or two, or else offer to ask one with this `button`."""
    its_jobs = workspace().reasons.jobs(runs)
    live = [job for job in its_jobs if job.live]
    with st.container():  # With it, the form keeps its place as jobs come and go.
        calls = [call for job in its_jobs for call in workspace().jobs.calls(job)]
        if calls and not live:
            show.note(jobs_cost_text(its_jobs, calls))
        # Older unfinished jobs have been superseded. They are listed under “Unfinished work”.
        for job in live or its_jobs[:1]:
            if not job.imported:
                jobs.show_job(job)
    if live:
        st.caption("The result comes when the model has finished.")
    elif obstacle := workspace().reasons.obstacle(runs, cluster_by):
        show.note(obstacle)
    elif has_result:
        with st.container(border=True):
            if st.toggle("Ask again, or ask another model", key=f"{_KEY} again"):
                _form(runs, button, cluster_by)
    else:
        _form(runs, button, cluster_by)


@explained()
def _form(runs: Sequence[Run], button: str, cluster_by: str | None) -> None:
    default_model = workspace().settings.judge
    first_values = {"model": default_model, "sample": None, "budget in dollars": None}
    DraftForm(_KEY, {f"{_KEY} {name}": value for name, value in first_values.items()})
    model_fields.offer_to_set_up("model", is_chosen=bool(st.session_state[f"{_KEY} model"]))
    with st.container(horizontal=True):
        model = pickers.model("Model that reads the answers", f"{_KEY} model", default_model)
        sample = st.number_input(
            "Pairs to check on" if len(runs) == 2 else "Answers to check on",
            min_value=1,
            max_value=MAX_SAMPLE,
            value=None,
            placeholder=f"Up to {DEFAULT_SAMPLE}",
            key=f"{_KEY} sample",
            help="More cost more, and can confirm rarer themes.",
        )
        budget = limits.dollar_budget(_KEY)
    address = pickers.server_address([model], f"{_KEY} url")
    if not model:
        _start_button(button, disabled=True)
        return

    reasons = workspace().reasons
    token_limits = limits.advanced_token_limits(_KEY)
    options = ProviderOptions(base_url=address, budget_usd=budget, **token_limits)
    plan = reasons.plan(runs, model, options, sample, cluster_by=cluster_by)
    if plan.is_done and st.checkbox("Have it start afresh, in place of its earlier themes"):
        options = options.replace(no_cache=True)
        plan = reasons.plan(runs, model, options, sample, cluster_by=cluster_by)
    show.warn(plan.notes)
    estimate = reasons.estimate(plan)
    model_fields.show_cost(estimate, reasons.estimate_text(plan, estimate))
    if _start_button(button, disabled=plan.is_done or not estimate.can_start):
        request = (plan.search.run_ids, plan.search.fingerprint, options)
        start_once(request, lambda: start_stored(reasons.create(plan)))
        st.rerun()


def _start_button(label: str, *, disabled: bool) -> bool:
    return st.button(label, type="primary", icon=":material/psychology:", disabled=disabled)
