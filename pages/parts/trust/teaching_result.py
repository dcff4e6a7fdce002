"""One teaching of a judge: its progress, its test, its draft, and the step that follows."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.tuning.records import Tuning
from evalcore.records.jobs import TUNING, Job
from evalcore.records.options import RunOptions
from evalcore.records.output_calls import readable_output
from evalcore.records.rubrics import Rubric
from evalcore.records.text import count, markdown_text
from evalcore.records.whole_question import TOOLS_TITLE, split_transcript
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.reports.sentences.tuning import HELD_OUT, WORSE, criteria_name, example_verdict
from pages.common import jobs, limits, show
from pages.common.navigation import go, link
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored
from pages.parts.compare import judge_fields
from pages.parts.compare.options import for_verdict
from pages.parts.rubrics import changed_cases, rubric_drafts
from pages.parts.runs.start import confirm_start

_MAX_CHARS = 20_000


def show_job(job_id: str) -> None:
    """Follow the job that teaches a judge, and then show what came of it."""
    job = next((job for job in workspace().jobs.all(TUNING) if job.id == job_id), None)
    if job is None:
        st.info("This teaching is no longer here. It was removed, or its runs were deleted.")
        link("trust", "See how far the judge agrees with people")
        return
    st.subheader(markdown_text(job.title), anchor=False)
    with st.container():  # With it, the result keeps its place as the job's box comes and goes.
        jobs.show_job(job)
    if job.live:
        st.caption("The draft and its test come when the job has finished.")
    elif not job.cut_short:
        _show_result(job)
    query = _trust_query(job.run_ids)
    with st.container(horizontal=True):
        if taught := _taught_judge_query(job):
            link("trust", "See how far the taught judge agrees with people", **taught)
        else:
            link("trust", "Back to the agreement", **query)
        if not job.live:
            link("trust", "Teach it another way", teach="yes", **query)


def _trust_query(run_ids: Sequence[str]) -> dict[str, str]:
    if len(run_ids) > 1:
        return {"a": run_ids[0], "b": run_ids[1]}
    return {"tab": "run", "run": run_ids[0]}


def _taught_judge_query(job: Job) -> dict[str, str] | None:
    """Return the address at which Trust checks the taught judge, once it has graded the runs."""
    tuning = workspace().tuning
    if job.live or job.cut_short:
        return None
    if tuning.state(job).basis == "marks":
        runs = tuning.graded_again(job)
        return _trust_query([run.id for run in runs]) if runs else None
    judge = tuning.taught_judge(job)
    return _trust_query(job.run_ids) | {"judge": judge} if judge else None


@explained()
def _show_result(job: Job) -> None:
    tuning = workspace().tuning
    result, state, change = tuning.result(job), tuning.state(job), tuning.change(job)
    notes = result.notes
    if change:
        # The held-out cases are not listed. Whoever edits the draft must not learn from them either.
        before = criteria_name(state.criteria)
        changed_cases.show_figures(change, before[0].upper() + before[1:], "The draft", HELD_OUT)
        notes = notes[1:]  # The first is on the change, and is among the figures.
    else:
        show.verdict(result.verdict)
    for note in notes:
        if note == WORSE:
            show.warn([note])
        else:
            show.note(note)
    if calls := workspace().jobs.calls(job):
        show.note(job_cost_text(job, calls))
    if state.draft is None:
        return
    _show_draft(state.draft, state)
    if tuning.reason_not_to_save(job):
        return
    saved = tuning.saved_version(job)
    if saved is None or saved.fingerprint != state.draft.fingerprint:
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(
                "Open the draft in the editor",
                type="primary" if result.improved and not saved else "secondary",
                icon=":material/edit:",
            ):
                rubric_drafts.propose(tuning.original(job), state.draft, teaching=job.id)
                go("rubrics", taught=job.id)
            if saved is None:
                st.caption("It is not saved yet. There you can change it, and save it.")
    if saved:
        _offer_grading(job, state, saved)


def _show_draft(draft: Rubric, state: Tuning) -> None:
    st.markdown("**What the draft adds**")
    added = draft.guidelines[len(state.base.guidelines) :]
    if added:
        st.markdown("\n".join(f"- {markdown_text(guideline)}" for guideline in added))
    examples = draft.examples[len(state.base.examples) :]
    if not examples:
        return
    with st.expander(f"{count(len(examples), 'example')} from people's labels"):
        for example in examples:
            with st.container(border=True):
                turns, tools = split_transcript(example.question)
                show.card("aside", "Question", turns, _MAX_CHARS)
                if tools:
                    show.card("folded", TOOLS_TITLE, tools)
                show.card("aside", "Answer", readable_output(example.answer), _MAX_CHARS)
                if example.other_answer is not None:
                    show.card(
                        "aside", "Second answer", readable_output(example.other_answer), _MAX_CHARS
                    )
                show.verbatim_note(example_verdict(example))


def _offer_grading(job: Job, state: Tuning, saved: Rubric) -> None:
    st.subheader("Grade the runs again", anchor=False)
    text = f"The draft is saved as {criteria_name(saved)}."
    if state.draft and saved.fingerprint != state.draft.fingerprint:
        text += " That version was edited, and the figures above are those of the draft."
    show.say(text)
    key = f"grade again {job.id}"
    budget = limits.dollar_budget(key, width=250)
    options = workspace().tuning.grading_options(job, saved).replace(budget_usd=budget)
    token_limits = limits.advanced_token_limits(key)
    options = options.replace(**{name: n for name, n in token_limits.items() if n is not None})
    if state.basis == "marks":
        confirm_start(workspace().runs.plan_rescore(job.run_ids, options), "Grade again")
    else:
        _offer_pairwise_judging(job, saved, options)


def _offer_pairwise_judging(job: Job, saved: Rubric, options: RunOptions) -> None:
    a, b = map(workspace().runs.get, job.run_ids[:2])
    pairwise = workspace().pairwise
    plan = pairwise.plan(a, b, job.models[0].label, options, rubric=saved)
    query = {"a": a.id, "b": b.id, "tab": "pairwise", **for_verdict(a, b)}
    query["taught"] = plan.judge.label
    can_start = judge_fields.show_estimate([plan])
    if not plan.queue.pending:
        link("compare", "See its verdict", **query)
    elif st.button("Grade again", type="primary", disabled=not can_start):
        start_once((job.id, options), lambda: start_stored(pairwise.create(plan)))
        go("compare", **query)


def offer_next_step() -> None:
    """On the Rubrics page, once a taught draft has been saved, lead on to grading with it."""
    job_id = st.query_params.get("taught")
    if not job_id:
        return
    for job in workspace().jobs.all(TUNING):
        if job.id == job_id:
            is_saved = workspace().tuning.saved_version(job) is not None
            label = "Next: grade the runs again with it" if is_saved else "Back to the draft's test"
            link("trust", label, teaching=job.id)
