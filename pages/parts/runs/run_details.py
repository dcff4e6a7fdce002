"""One run: its figures, its settings, its cases, and what can be done with it."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import count, listing, markdown_text
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.runs import run_verdict
from evalcore.workspace.reports import default_title
from pages.common import answer_cards, downloads, jobs, pickers, show
from pages.common.shell import done, explained, link, workspace
from pages.parts.runs import resume, scoring_form, undecided
from pages.parts.runs.start import confirm_start


def show_runs(runs: Sequence[Run], everything: Sequence[Run]) -> None:
    """One run, or several that were started or picked together."""
    ids = [run.id for run in runs]
    if any(run.live for run in runs):
        jobs.follow(run.job_id for run in runs if run.live)
        return
    if len(runs) == 1:
        show.verdict(run_verdict(runs[0]))
    else:
        with suppress(EvalcoreError):  # Runs that were scored differently have no ranking.
            show.verdict(workspace().analysis.leaderboard(runs).verdict)
    resume.offer_resume(runs)
    undecided.offer(runs, _show_unscored)
    with st.container(horizontal=True):
        downloads.report_buttons(
            lambda title: workspace().reports.of_runs(ids, title), default_title(runs)
        )
        _actions(runs)
    _next_step(runs, everything)
    figures, cases, settings = st.tabs(
        ["Figures", "Cases", "Settings and notes"], key="run tab", on_change="rerun"
    )
    with figures:
        if figures.open:
            _figures(runs)
    with cases:
        if cases.open:
            run = (
                st.selectbox("Run", runs, format_func=pickers.run_label)
                if len(runs) > 1
                else runs[0]
            )
            _cases(run, model_colours(everything)[run.model])
    with settings:
        for run in runs if settings.open else ():
            _settings(run)


def _show_unscored() -> None:
    st.session_state.update({"run tab": "Cases", "run cases": "unscored"})


def _next_step(runs: Sequence[Run], everything: Sequence[Run]) -> None:
    run = runs[-1]
    if len(runs) > 2:
        link("leaderboard", "Rank these models", dataset=run.dataset.ref)
        return
    others = [r for r in everything if r.dataset.name == run.dataset.name and r.id != run.id]
    pinned = workspace().settings.baselines.get(run.dataset.name)
    other = (
        runs[0]
        if len(runs) == 2
        else next((r for r in others if r.id == pinned), next(iter(others), None))
    )
    if other:
        link("compare", f"Compare with {other.model} (run {other.id})", a=other.id, b=run.id)
    else:
        link("run", "Run a second model to compare with", dataset=run.dataset.ref)


def _actions(runs: Sequence[Run]) -> None:
    if st.button("Run again", icon=":material/replay:"):
        _run_again(runs)
    if st.button(
        "Score again",
        icon=":material/rule:",
        help="With other scorers or another rubric. Nothing is generated.",
    ):
        _score_again(runs)
    if len(runs) == 1:
        pinned = runs[0].id in workspace().settings.baselines.values()
        if st.button("Unpin" if pinned else "Pin as baseline", icon=":material/keep:"):
            workspace().runs.pin(runs[0].id, pinned=not pinned)
            done(
                "Unpinned."
                if pinned
                else f"Trends on {runs[0].dataset.name} now compare with this run."
            )
    if st.button("Delete", icon=":material/delete:"):
        _delete(runs)


@st.dialog("Run again")
def _run_again(runs: Sequence[Run]) -> None:
    st.markdown(
        "The same cases and settings, generated afresh, so that a change in the model shows."
    )
    with explained():
        confirm_start(workspace().runs.plan_again([run.id for run in runs]), "Start")


@st.dialog("Score the same answers again", width="large")
def _score_again(runs: Sequence[Run]) -> None:
    options = scoring_form.scoring_options(runs[0].dataset, "again")
    options["base_url"] = pickers.server_address([options.get("judge")], "again url")
    with explained():
        chosen = RunOptions.parse(options, "The scoring")
        confirm_start(workspace().runs.plan_rescore([run.id for run in runs], chosen), "Score")


@st.dialog("Delete for good?")
def _delete(runs: Sequence[Run]) -> None:
    results = count(sum(run.totals.results for run in runs), "result")
    show.say(
        f"This deletes {listing(map(pickers.run_label, runs))} with {results}, and cannot be undone."
    )
    pinned = workspace().settings.baselines.items()
    show.warn(
        f"Run {id_} is the baseline of {name}."
        for name, id_ in pinned
        if id_ in [run.id for run in runs]
    )
    if st.button("Delete for good", type="primary"):
        with explained():
            for run in runs:
                workspace().runs.delete(run.id)
            st.query_params.clear()
            done("Deleted.")


def _figures(runs: Sequence[Run]) -> None:
    show.table(tables.runs_table(runs), titled=False)
    for run in runs:
        for line in workspace().reports.remarks(run):
            show.note(line)
    show.table(tables.scorers_table(runs))
    for run in runs:
        for name, found in workspace().analysis.classes(run).items():
            for table in tables.classes_tables(f"{run.model}, {name}", found):
                show.table(table)
    usage, metrics = workspace().analysis.usage(runs)
    if metrics:
        show.table(tables.turned(tables.operations_table(metrics)))
    if metrics or usage.budget_usd_used:
        show.note(tables.usage_text(usage))


def _cases(run: Run, colour: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        kinds = ["all", "failed", "passed", "error", "unscored"]
        st.session_state.setdefault("run cases", "all")
        kind = st.segmented_control(
            "Cases",
            kinds,
            key="run cases",
            required=True,
            format_func=str.capitalize,
            label_visibility="collapsed",
        )
        search = st.text_input(
            "Search",
            type="search",
            placeholder="Search inputs and answers",
            label_visibility="collapsed",
        )
        with st.popover("Save failures as a dataset", disabled=not run.totals.failed):
            name = st.text_input("Name", f"{run.dataset.name} failures")
            if st.button("Save"):
                saved = workspace().datasets.save_failures(run, name)
                done(f"Saved {saved.ref} with {count(saved.size, 'case')}.")
    positions = workspace().runs.find(run, None if kind == "all" else kind, search.strip())
    for case, results in workspace().runs.results(
        run, show.paged(positions, f"{run.id} {kind} {search}")
    ):
        answer_cards.result_card(case, answer_cards.Name(run.model, colour), results)


def _settings(run: Run) -> None:
    st.subheader(markdown_text(pickers.run_label(run)), anchor=False)
    with st.form(f"notes {run.id}", border=False):
        tags = st.text_input("Tags, separated by commas", ", ".join(run.tags))
        notes = st.text_area("Notes", run.notes)
        if st.form_submit_button("Save tags and notes"):
            workspace().runs.annotate(run.id, tags.split(","), notes)
            done("Saved.")
    st.code(workspace().runs.settings_text(run), "yaml", wrap_lines=True)
