"""The page of one run or several: the verdict, the figures, the cases and the settings."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.runs import run_verdict
from evalcore.workspace.reports import default_title
from pages.common import answer_cards, downloads, hints, jobs, pickers, show
from pages.common.navigation import link
from pages.common.shell import done, workspace
from pages.parts.runs import resume, run_actions, undecided

_CASE_FILTERS = ("all", "failed", "passed", "error", "unscored")


def show_runs(runs: Sequence[Run], all_runs: Sequence[Run]) -> None:
    """Show one run, or several that were started or picked together."""
    _show_heading(runs)
    if any(run.live for run in runs):
        jobs.follow(run.job_id for run in runs if run.live)
        return
    hints.offer(Hint.RESCORE)
    _show_verdict(runs)
    resume.offer_resume(runs)
    undecided.offer(runs, _open_unscored_cases)
    with st.container(horizontal=True):
        run_ids = [run.id for run in runs]
        downloads.report_buttons(
            lambda title: workspace().reports.of_runs(run_ids, title), default_title(runs)
        )
        run_actions.action_buttons(runs)
    _link_to_next_step(runs, all_runs)

    figures_tab, cases_tab, settings_tab = st.tabs(
        ["Figures", "Cases", "Settings and notes"], key="run tab", on_change="rerun"
    )
    if figures_tab.open:
        with figures_tab:
            _show_figures(runs)
    if cases_tab.open:
        with cases_tab:
            run = runs[0]
            if len(runs) > 1:
                run = st.selectbox("Run", runs, format_func=pickers.run_label)
            _show_cases(run, model_colours(all_runs)[run.model])
    if settings_tab.open:
        with settings_tab:
            for run in runs:
                _show_settings(run)


def _show_heading(runs: Sequence[Run]) -> None:
    first = runs[0]
    title = f"{first.model}, run {first.id}" if len(runs) == 1 else count(len(runs), "run")
    st.title(markdown_text(title), anchor=False)
    dataset = f"{first.dataset.name}, version {first.dataset.version}"
    show.verbatim_note(f"On {dataset} · {tables.when(first.created_at)}")


def _show_verdict(runs: Sequence[Run]) -> None:
    if len(runs) == 1 or not all(has_scores(run) for run in runs):
        show.verdict(" ".join(run_verdict(run) for run in runs))
        return
    with suppress(EvalcoreError):  # Runs that were scored differently have no ranking.
        show.verdict(workspace().analysis.leaderboard(runs).verdict)


def _open_unscored_cases() -> None:
    st.session_state.update({"run tab": "Cases", "run cases": "unscored"})


def _link_to_next_step(runs: Sequence[Run], all_runs: Sequence[Run]) -> None:
    run = runs[-1]
    if not all(has_scores(run) for run in runs):
        if len(runs) == 2:
            link("review", "Review which is better yourself", a=runs[0].id, b=run.id)
    elif len(runs) > 2:
        link("leaderboard", "Rank these models", dataset=run.dataset.ref)
    elif rival := _rival(runs, all_runs):
        link("compare", f"Compare with {rival.model} (run {rival.id})", a=rival.id, b=run.id)
    else:
        link("run", "Run a second model to compare with", dataset=run.dataset.ref)


def _rival(runs: Sequence[Run], all_runs: Sequence[Run]) -> Run | None:
    """Return what to compare with: the first of two runs, or the baseline, or the latest other."""
    if len(runs) == 2:
        return runs[0]
    (run,) = runs
    others = [
        other
        for other in all_runs
        if other.dataset.name == run.dataset.name and other.id != run.id and has_scores(other)
    ]
    baseline_id = workspace().settings.baselines.get(run.dataset.name)
    for other in others:
        if other.id == baseline_id:
            return other
    return others[0] if others else None


def _show_figures(runs: Sequence[Run]) -> None:
    scored = [run for run in runs if has_scores(run)]
    if len(scored) < len(runs):
        st.caption(
            "Answers without scores have no pass rate. Read them under **Cases**, or grade them "
            "with **Score again**, which generates nothing."
        )
    show.table(tables.runs_table(scored), titled=False)
    for run in runs:
        for remark in workspace().reports.remarks(run):
            show.note(remark)
    show.table(tables.scorers_table(scored))
    for run in scored:
        for scorer, classes in workspace().analysis.classes(run).items():
            for table in tables.classes_tables(f"{run.model}, {scorer}", classes):
                show.table(table)
    usage, operations = workspace().analysis.usage(runs)
    if operations:
        show.table(tables.turned(tables.operations_table(operations)))
    if operations or usage.budget_usd_used:
        show.note(tables.usage_text(usage))


def _show_cases(run: Run, colour: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state.setdefault("run cases", "all")
        status = st.segmented_control(
            "Cases",
            _CASE_FILTERS,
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
        _save_failures_button(run)
    positions = workspace().runs.find(run, None if status == "all" else status, search.strip())
    page = show.paged(positions, f"{run.id} {status} {search}")
    for case, results in workspace().runs.results(run, page):
        answer_cards.result_card(case, answer_cards.Name(run.model, colour), results)


def _save_failures_button(run: Run) -> None:
    with st.popover("Save failures as a dataset", disabled=not run.totals.failed):
        name = st.text_input("Name", f"{run.dataset.name} failures")
        if st.button("Save"):
            saved = workspace().datasets.save_failures(run, name)
            done(f"Saved {saved.ref} with {count(saved.size, 'case')}.")


def _show_settings(run: Run) -> None:
    st.subheader(markdown_text(pickers.run_label(run)), anchor=False)
    with st.form(f"notes {run.id}", border=False):
        tags = st.text_input("Tags, separated by commas", ", ".join(run.tags))
        notes = st.text_area("Notes", run.notes)
        if st.form_submit_button("Save tags and notes"):
            workspace().runs.annotate(run.id, tags.split(","), notes)
            done("Saved.")
    st.code(workspace().runs.settings_text(run), "yaml", wrap_lines=True)
