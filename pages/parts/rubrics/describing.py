"""Having a model draft a rubric from a sentence, and putting that draft in the editor."""

import streamlit as st

from evalcore.records.jobs import RUBRIC_DRAFT, Job
from evalcore.records.options import ProviderOptions
from evalcore.records.text import listing
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.jobs import job_cost_text
from pages.common import address, drafts, jobs, limits, model_fields, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.draft_text import DraftText
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored
from pages.parts.rubrics import rubric_drafts

_KEY = "describe"
_AWAITED = "job that drafts a rubric"
_DESCRIPTION = "what matters in an answer"


def receive_draft() -> Job | None:
    """Put a draft that has just been finished in the editor. Call it before the page is drawn.

    Returns:
        The job that the visitor is still waiting for, or that ended without a draft.
    """
    if linked := st.query_params.get("drafting"):
        drafts.keep(_AWAITED, linked)
        address.update(drafting=None)
    awaited = drafts.get(_AWAITED)
    if awaited is None:
        return None
    job = next((job for job in workspace().jobs.all(RUBRIC_DRAFT) if job.id == awaited), None)
    drafted = workspace().rubrics.drafting.result(job) if job else None
    if job and drafted is None:
        return job
    if job and drafted:
        cost = job_cost_text(job, workspace().jobs.calls(job))
        origin = f"{job.models[0].label} drafted this. Read it before you save it. {cost}"
        rubric_drafts.propose(None, drafted.rubric, notes=[origin, *drafted.notes])
        address.update(describe=None)
    drafts.forget(_AWAITED)
    return None


def switch() -> bool:
    """Draw the switch that opens the form, and return whether it is on."""
    return address.toggle("Draft a new one from a sentence", _KEY)


def show_work(job: Job | None, *, is_open: bool) -> None:
    """Follow the job that drafts a rubric, and draw the form that starts one if it is open."""
    with st.container():  # With it, the editor below keeps its place.
        if job:
            jobs.show_job(job)
        if is_open and not (job and job.live):
            with st.container(border=True):
                _form()


@explained()
def _form() -> None:
    description = DraftText(_DESCRIPTION).draw(
        "What matters in an answer?",
        placeholder="It gives the right refund amount, is warm and brief, and never blames anyone.",
        height="content",
    )
    default_model = workspace().settings.judge
    first_values = {"model": default_model, "dataset": None, "budget in dollars": None}
    DraftForm(_KEY, {f"{_KEY} {name}": value for name, value in first_values.items()})
    model_fields.offer_to_set_up("model", is_chosen=bool(st.session_state[f"{_KEY} model"]))
    with st.container(horizontal=True):
        model = pickers.model("Model that writes the draft", f"{_KEY} model", default_model)
        dataset = st.selectbox(
            "For the dataset (optional)",
            list(dict.fromkeys(dataset.name for dataset in workspace().datasets.all())),
            index=None,
            key=f"{_KEY} dataset",
            persist_state="session",
            placeholder="Any",
            help="The draft can then show the judge this dataset's other columns.",
        )
        budget = limits.dollar_budget(_KEY)
    base_url = pickers.server_address([model], f"{_KEY} url")
    if not model:
        _start_button(disabled=True)
        return

    drafting = workspace().rubrics.drafting
    token_limits = limits.advanced_token_limits(_KEY)
    options = ProviderOptions(base_url=base_url, budget_usd=budget, **token_limits)
    # The cost is shown before the sentence is typed, so that one click can end the typing and start.
    plan = drafting.plan(description.strip() or "…", model, options, dataset)
    estimate = drafting.estimate(plan)
    model_fields.show_cost(estimate, estimate_text(estimate, work="job"))
    columns = f" and the column names {listing(plan.columns)}" if plan.columns else ""
    show.verbatim_note(f"The model is sent your words{columns}, and no case or grade.")
    if _start_button(disabled=not estimate.can_start):
        plan = drafting.plan(description, model, options, dataset)
        (job,) = start_once(plan, lambda: start_stored(drafting.create(plan)))
        drafts.keep(_AWAITED, job.id)
        st.rerun()


def _start_button(*, disabled: bool) -> bool:
    return st.button(
        "Draft the rubric", type="primary", icon=":material/edit_note:", disabled=disabled
    )
