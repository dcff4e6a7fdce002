"""What a trial of a draft showed: the change in agreement, the judges side by side, and the cases."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.rubric_trial.records import TrialResult
from evalcore.records.jobs import Job
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.reports.sentences.rubric_trials import partly_listed_text, unlisted_text
from evalcore.reports.tables.rubric_trials import judges_table
from pages.common import jobs, show
from pages.common.shell import done, workspace
from pages.parts.rubrics import changed_cases
from pages.parts.rubrics.rubric_form import open_draft


def show_current(job: Job, *, figures_in: DeltaGenerator, cases_in: DeltaGenerator) -> None:
    """Show a trial of the draft that is in the editor."""
    result = None if job.cut_short else workspace().rubric_trials.result(job)
    with figures_in:
        if result:
            _show_figures(result)
            _show_judges(result, job)
        jobs.show_job(job)
        if calls := workspace().jobs.calls(job):
            show.note(f"This trial made {job_cost_text(job, calls)}")
    if result:
        with cases_in:
            _show_cases(result)


def show_out_of_date(job: Job) -> None:
    """Show a trial of an earlier draft, so that its cases can be read while the draft is mended."""
    show.warn(["Out of date: the draft has changed since the trial below."])
    if st.button("Open that draft in the editor", icon=":material/history:"):
        spec = workspace().rubric_trials.spec(job)
        base = workspace().rubrics.all().get(spec.rubric)
        open_draft(base, spec.draft.replace(name=spec.rubric))
        st.rerun()
    jobs.show_job(job)
    if job.cut_short:
        return
    result = workspace().rubric_trials.result(job)
    # A coloured verdict could be taken for one on the present draft.
    show.note(f"For the earlier draft: {result.verdict}")
    show.table(judges_table(result)._replace(title="Judges under the earlier draft"))
    _show_cases(result)


def _show_figures(result: TrialResult) -> None:
    change = result.change
    show.verdict(result.verdict, good=changed_cases.IS_GOOD.get(change.outcome) if change else None)
    show.say(" ".join(result.notes))
    if change:
        after = f"the draft, judged by {result.judges[0].name}"
        changed_cases.show_table(change, result.before_name, after)


def _show_cases(result: TrialResult) -> None:
    st.subheader(markdown_text(f"The cases, judged by {result.judges[0].name}"), anchor=False)
    if result.unlisted and changed_cases.asks_for_held_out(unlisted_text(result.unlisted)):
        workspace().rubric_trials.result(result.job_id, list_held_out=True)
        st.rerun()
    if partly_listed := partly_listed_text(result):
        show.say(partly_listed)
    changed_cases.show_cases(result.labels, result.before, result.after)


def _show_judges(result: TrialResult, job: Job) -> None:
    st.subheader("Which judge is good enough?", anchor=False)
    show.say(result.judge_verdict)
    show.table(judges_table(result), titled=False)
    show.note(
        "Kappa is agreement beyond luck, from 0 to 1. A judge is good enough when its kappa is at "
        "least 0.6 and surely above 0.4, and it gives a verdict nine times in ten. Corrections do "
        "not count towards that."
    )
    # A function is a judge only in the program that has it.
    usable = {model.label for model in job.models if model.connection}
    with st.container(horizontal=True, vertical_alignment="center"):
        for name in result.choice.good_enough:
            if name == workspace().settings.judge:
                show.note(f"{name} is the default judge.")
            elif name in usable and st.button(markdown_text(f"Make {name} the default judge")):
                workspace().configure(judge=name)
                done(f"{name} is now the default judge.")
