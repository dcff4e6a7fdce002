"""The page of one run or several: the verdict, the figures, the cases and the settings."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from evalcore.analysis.dataset_groups import by_dataset, names_with_datasets
from evalcore.analysis.metrics import has_scores
from evalcore.datasets.dataset_votes import is_checked_by_grades
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports import tables
from evalcore.reports.sentences.run_lists import several_datasets_text
from evalcore.reports.sentences.runs import run_verdict
from evalcore.workspace.reports import default_title
from pages.common import address, downloads, hints, jobs, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.navigation import link
from pages.common.replacing import save_form, save_or_ask
from pages.common.shell import workspace
from pages.parts.cases.controls import show_only
from pages.parts.cases.table import show_table
from pages.parts.compare import ways
from pages.parts.playground.links import link_to_failures
from pages.parts.runs import resume, run_actions, undecided
from pages.parts.runs.call_failures import show_call_failures
from pages.parts.runs.failure_kinds import show_kinds
from pages.parts.runs.json_fields import show_fields


def show_runs(runs: Sequence[Run], all_runs: Sequence[Run]) -> None:
    """Show one run, or several that were started or picked together."""
    _show_heading(runs)
    if any(run.live for run in runs):
        jobs.follow(run.job_id for run in runs if run.live)
        return
    hints.offer(Hint.RESCORE)
    verdicts = workspace().reports.dataset_verdicts(runs)
    if verdicts:
        show.verdict(several_datasets_text(len(runs), len(verdicts)))
        for name, verdict in verdicts.items():
            show.say(f"On {name}: {verdict}")
    else:
        _show_verdict(runs)
    for line in workspace().reviews.marked_rates(runs):
        show.say(line)
    resume.offer_resume(runs)
    undecided.offer(runs, lambda: _open_unscored_cases(runs))
    with st.container(horizontal=True):
        run_ids = [run.id for run in runs]
        downloads.report_buttons(
            lambda title: workspace().reports.of_runs(run_ids, title),
            default_title(runs, are_compared=not verdicts),
        )
        run_actions.action_buttons(runs)
    is_scored = all(has_scores(run) for run in runs)
    if not verdicts and not is_scored and all(run.has_text for run in runs):
        _offer_ways_to_a_verdict(runs)

    if st.query_params.get("case"):
        address.pin(tab="cases")
    figures_tab, cases_tab, failures_tab, settings_tab = address.tabs(
        {
            "figures": "Figures",
            "cases": "Cases",
            "failures": "Kinds of failure",
            "settings": "Settings and notes",
        }
    )
    if figures_tab.open:
        with figures_tab:
            _show_figures(runs)
    if cases_tab.open:
        with cases_tab:
            _show_cases(_choose_dataset(runs) if verdicts else runs)
    if failures_tab.open:
        with failures_tab:
            show_call_failures(runs, place="failures")
            show_kinds(runs)
    if settings_tab.open:
        with settings_tab:
            for run in runs:
                _show_settings(run)
    if not verdicts:
        with st.container(horizontal=True):
            if is_scored:
                _link_to_next_step(runs, all_runs)
            for run in runs[-2:]:
                link_to_failures(run, names_run=len(runs) > 1)


def _show_heading(runs: Sequence[Run]) -> None:
    first = runs[0]
    name = first.spec.model.versioned_label
    title = f"{name}, run {first.id}" if len(runs) == 1 else count(len(runs), "run")
    st.title(markdown_text(title), anchor=False)
    datasets = dict.fromkeys(f"{run.dataset.name}, version {run.dataset.version}" for run in runs)
    show.verbatim_note(f"On {'; '.join(datasets)} · {tables.when(first.created_at)}")


def _show_verdict(runs: Sequence[Run]) -> None:
    if len(runs) > 2 and not all(has_scores(run) for run in runs):
        with suppress(EvalcoreError):  # Without votes there is no ranking.
            board = workspace().analysis.leaderboard(runs)
            show.verdict(board.verdict)
            show.table(tables.standings_table(board), titled=False)
            link("leaderboard", "See the leaderboard", run=",".join(run.id for run in runs))
            return
    if len(runs) == 1:
        show.verdict(workspace().reports.run_verdict(runs[0]))
        return
    if not all(has_scores(run) for run in runs):
        show.verdict(" ".join(run_verdict(run) for run in runs))
        return
    with suppress(EvalcoreError):  # Runs that were scored differently have no ranking.
        show.verdict(workspace().analysis.leaderboard(runs).verdict)


def _open_unscored_cases(runs: Sequence[Run]) -> None:
    run = next((run for run in runs if run.undecided), runs[0])
    show_only(show="unscored", of=run.id if len(runs) > 1 else None)


def _offer_ways_to_a_verdict(runs: Sequence[Run]) -> None:
    if len(runs) == 1:
        link("review", ways.REVIEW_LABEL, runs=runs[0].id)
    else:
        ways.offer(runs)


def _link_to_next_step(runs: Sequence[Run], all_runs: Sequence[Run]) -> None:
    run = runs[-1]
    if is_checked_by_grades(run):
        link(
            "trust", "See how far the grading agrees with the file's people", tab="run", run=run.id
        )
    if len(runs) == 1 and run.has_text:
        link("review", ways.REVIEW_LABEL, runs=run.id)
    if len(runs) > 2:
        link("leaderboard", "Rank these models", dataset=run.dataset.ref)
    elif rival := _rival(runs, all_runs):
        link("compare", f"Compare with {rival.model} (run {rival.id})", a=rival.id, b=run.id)
    else:
        link("run", "Run a second model to compare with", dataset=run.dataset.ref)


def _rival(runs: Sequence[Run], all_runs: Sequence[Run]) -> Run | None:
    """Return what to compare with: the first of two runs, or the baseline, or the latest other.

    A run that cannot be compared with this one is passed over.
    """
    run = runs[-1]
    others = list(runs[:-1]) or [
        other
        for other in all_runs
        if other.dataset.name == run.dataset.name and other.id != run.id and has_scores(other)
    ]
    baseline_id = workspace().settings.baselines.get(run.dataset.name)
    others.sort(key=lambda other: other.id != baseline_id)
    return next((other for other in others if workspace().analysis.can_compare(other, run)), None)


def _show_figures(runs: Sequence[Run]) -> None:
    scored = [run for run in runs if has_scores(run)]
    if len(scored) < len(runs):
        st.caption(
            "Answers without scores have no pass rate. Read them under **Cases**, or grade them "
            "with **Score again**, which generates nothing."
        )
    show.table(tables.runs_table(scored), titled=False)
    for run in runs:
        for remark in workspace().reports.remarks(run, among=runs):
            show.note(remark)
    show_call_failures(runs, place="figures")
    show_fields(runs)
    show.table(tables.scorers_table(scored))
    for run, name in zip(scored, names_with_datasets(scored), strict=True):
        for scorer, classes in workspace().analysis.classes(run).items():
            for table in tables.classes_tables(f"{name}, {scorer}", classes):
                show.table(table)
    usage, operations = workspace().analysis.usage(runs)
    if operations:
        show.table(tables.turned(tables.operations_table(operations)))
    if operations or usage.budget_usd_used:
        show.note(tables.usage_text(usage))


def _choose_dataset(runs: Sequence[Run]) -> list[Run]:
    """Draw the choice of the dataset whose cases are listed, and return the runs on it."""
    groups = by_dataset(runs)
    linked = next((run for run in runs if run.id == st.query_params.get("of")), runs[0])
    name = address.choice("Dataset", "on", list(groups), linked.dataset.name, clears=["case", "of"])
    return groups[name]


def _show_cases(runs: Sequence[Run]) -> None:
    show_table(runs)
    scored = [run for run in runs if has_scores(run)]
    if scored:
        _save_failures_button(scored)


def _save_failures_button(runs: Sequence[Run]) -> None:
    has_failures = any(run.totals.failed for run in runs)
    with st.popover("Save failures as a dataset", disabled=not has_failures):
        run = runs[0]
        if len(runs) > 1:
            by_id = {run.id: run for run in runs}
            linked = by_id.get(st.query_params.get("of", ""), run)
            run_id = st.selectbox(
                "The failures of",
                list(by_id),
                index=runs.index(linked),
                format_func=lambda run_id: pickers.run_label(by_id[run_id]),
            )
            run = by_id[run_id]
        name = st.text_input("Name", f"{run.dataset.name} failures of run {run.id}")
        pressed = st.button("Save")

    def save(replace: bool) -> str:
        saved = workspace().datasets.save_failures(run, name, replace=replace)
        return f"Saved {saved.name}, version {saved.version}, with {count(saved.size, 'case')}."

    if pressed:
        save_or_ask(save, "Save as its next version")


def _show_settings(run: Run) -> None:
    st.subheader(markdown_text(pickers.run_label(run)), anchor=False)
    tags_key, notes_key = f"tags {run.uid}", f"notes {run.uid}"
    form = DraftForm(run.uid, {tags_key: ", ".join(run.tags), notes_key: run.notes})
    tags = st.text_input("Tags, separated by commas", key=tags_key)
    notes = st.text_area("Notes", key=notes_key)

    def save() -> str:
        workspace().runs.annotate(run.id, tags.split(","), notes)
        return "Saved."

    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save tags and notes", key=f"annotate {run.id}"):
            save_form(form, save)
        form.show_status()
    st.code(workspace().runs.settings_text(run), "yaml", wrap_lines=True)
