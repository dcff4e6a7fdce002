"""The tab “Try this draft”: the labels to try it on, the trial at work, and what it showed."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.jobs import Job
from evalcore.records.rubrics import Rubric
from evalcore.records.text import with_and
from evalcore.reports.sentences.agreement_changes import label_sources_text
from evalcore.reports.sentences.rubric_trials import HOW_TO_GET_LABELS
from evalcore.workspace.rubric_trials import LabelSource
from pages.common import address, jobs, show
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.common.starting import do_once
from pages.parts.rubrics import rubric_tools, trial_form, trial_results

_KINDS = {"marks": "answers marked pass or fail", "choices": "choices between two answers"}


def show_tab(draft: Rubric, saved_name: str) -> None:
    """Try a draft on people's labels or, where there are none, on five cases."""
    trials = workspace().rubric_trials
    sources = [
        source
        for source in trials.sources()
        if source.models_without_run or trials.labels(source.runs, source.basis)
    ]
    if not sources:
        show.say(
            "Once people have graded some answers, this shows how often the draft agrees with "
            f"them. {HOW_TO_GET_LABELS}"
        )
        with st.container(horizontal=True):
            link("review", "Review some answers")
            link("datasets", "Add a file", add="1")
        rubric_tools.five_cases_form(draft, saved_name)
        return
    left, right = st.columns([3, 2], vertical_alignment="bottom")
    with right:
        wants_five_cases = address.toggle("Use any five cases instead", "five")
    with left:
        source = _choose_source(sources, disabled=wants_five_cases)
    if wants_five_cases:
        rubric_tools.five_cases_form(draft, saved_name)
        return
    if source.models_without_run:
        _offer_runs(source)
    if labels := trials.labels(source.runs, source.basis):
        models = with_and(list(dict.fromkeys(run.model for run in source.runs)))
        show.note(f"{label_sources_text(labels)}. They are on the answers of {models}.")
        _show_trials(source, draft, saved_name)
        if source.basis == "marks":
            rubric_tools.exact_prompt(draft, source.runs[0].dataset)
        rubric_tools.run_link(saved_name, source.dataset)


def _choose_source(sources: Sequence[LabelSource], *, disabled: bool) -> LabelSource:
    """Draw the choice of labels. At first they are those of the linked trial, or of the latest."""
    by_name = {f"{source.basis}:{source.dataset.name}": source for source in sources}
    tried = {job.id: name for name, source in by_name.items() for job in _jobs_on(source)}
    latest = tried.get(max(tried, key=int, default=""), next(iter(by_name)))
    first = tried.get(st.query_params.get("trial", ""), latest)
    address.pin(labels=first)
    chosen = address.choice(
        "People's labels",
        "labels",
        list(by_name),
        first,
        show=lambda name: f"{by_name[name].dataset.name}: {_KINDS[by_name[name].basis]}",
        clears=["trial", "cases"],
        disabled=disabled,
    )
    return by_name[chosen]


def _jobs_on(source: LabelSource) -> list[Job]:
    trials = workspace().rubric_trials
    return [job for job in trials.jobs(source.runs) if trials.spec(job).basis == source.basis]


@explained()
def _offer_runs(source: LabelSource) -> None:
    show.say(
        f"The file has people's labels on the answers of {with_and(source.models_without_run)}, "
        "which no run holds yet. Making one costs nothing."
    )
    if st.button("Use these labels", type="primary"):
        with st.spinner("Reading the answers…"):
            do_once(source, lambda: workspace().rubric_trials.add_runs(source))
        st.rerun()


def _show_trials(source: LabelSource, draft: Rubric, saved_name: str) -> None:
    """Show the trial that is at work, or else the latest result and the form for another."""
    its_jobs = _jobs_on(source)
    if live := [job for job in workspace().rubric_trials.jobs(source.runs) if job.live]:
        jobs.show_job(live[0])
        st.caption("The result comes when the judges have finished.")
        return
    # The result stands above the form, but which one it is depends on the judges in the form.
    above = st.container()
    tried = {
        workspace().rubric_trials.spec(job).draft.fingerprint
        for job in its_jobs
        if not job.cut_short
    }
    form: DeltaGenerator
    if draft.fingerprint in tried:
        form = st.expander("Try again, with other judges or limits")
    else:
        form = st.container()
    below = st.container()
    with form:
        same_trial = trial_form.draw(source, draft, its_jobs[0] if its_jobs else None)
    job = _linked(its_jobs) or same_trial or _latest_of(its_jobs, draft, saved_name)
    if job is None:
        return
    with explained():
        if workspace().rubric_trials.spec(job).draft.fingerprint == draft.fingerprint:
            trial_results.show_current(job, figures_in=above, cases_in=below)
        else:
            with below:
                trial_results.show_out_of_date(job)


def _linked(its_jobs: Sequence[Job]) -> Job | None:
    return next((job for job in its_jobs if job.id == st.query_params.get("trial")), None)


def _latest_of(its_jobs: Sequence[Job], draft: Rubric, saved_name: str) -> Job | None:
    """Return the latest trial of this very draft, or else of another draft of its rubric."""
    specs = [(job, workspace().rubric_trials.spec(job)) for job in its_jobs]
    same = [job for job, spec in specs if spec.draft.fingerprint == draft.fingerprint]
    related = [job for job, spec in specs if spec.rubric in (draft.name, saved_name)]
    return next(iter(same + related), None)
