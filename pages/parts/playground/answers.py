"""Asking, and the table of answers, which fills in while the job works."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.playground import TrialCell, TrialTable
from evalcore.records.text import duration, markdown_text
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.playground import (
    cost_text,
    outcome_text,
    unfinished_text,
    usage_text,
)
from evalcore.workspace.playground import PastTrial, Trial
from pages.common import answer_cards, show
from pages.common.shell import explained, workspace
from pages.common.starting import do_once
from pages.parts.playground.draft import Draft

_REFRESH_SECONDS = 0.5
_MAX_ANSWER_CHARS = 20_000


def ask(trial: Trial, draft: Draft) -> None:
    """Start a job for what the trial lacks. Call it when the button has been clicked."""

    def start() -> None:
        if job := workspace().playground.create(trial):
            workspace().jobs.start(job)
            draft.job_id = job.id

    # Without this, the second click of a double click would retry calls that failed at once.
    do_once((trial.dataset.id, trial.variants, trial.choice, trial.scoring), start)


def show_estimate(trial: Trial, table: TrialTable) -> None:
    """Say what the next click will ask, and what that will cost."""
    estimate = trial.estimate()
    if not estimate.calls:
        if not table.live_job_ids:
            st.caption("Everything is answered. Change a variant or the cases, and ask again.")
        return
    cells = [cell for column in table.columns for cell in column.cells]
    text = f"Still to ask: {estimate_text(estimate, 'trial')}"
    if any(cell.needs_call and cell.result and cell.result.status == "error" for cell in cells):
        text += " The errors are tried again."
    if estimate.can_start:
        st.caption(markdown_text(text))
    else:
        show.warn([text])


def show_stop(trial: Trial, table: TrialTable, draft: Draft, history: Sequence[PastTrial]) -> None:
    """Say why the visitor's last job left cells empty, unless the cause may have been changed."""
    if table.live_job_ids:
        return
    has_gaps = any(cell.needs_call for column in table.columns for cell in column.cells)
    for job, spec in history:
        if job.id == draft.job_id and job.cut_short and has_gaps and trial.would_repeat(job, spec):
            show.warn([unfinished_text(job.reason)])


def show_table(trial: Trial, first: TrialTable, names: Sequence[str]) -> None:
    """Show the answers. While a job works, only this part of the page is drawn again."""
    unshown = [first]

    @st.fragment(run_every=_REFRESH_SECONDS if first.live_job_ids else None)
    def show_rows() -> None:
        with explained():
            table = unshown.pop() if unshown else trial.table()
            is_scored = not trial.scoring.is_empty
            totals = [
                (name, outcome_text(column, is_scored=is_scored), usage_text(column))
                for name, column in zip(names, table.columns, strict=True)
            ]
            show.card("trial_totals", totals)
            for row, case in enumerate(table.cases):
                cells = [column.cells[row] for column in table.columns]
                sides = [
                    answer_cards.trial_side(name, cell.result, _state(cell), is_scored=is_scored)
                    for name, cell in zip(names, cells, strict=True)
                ]
                figures = [_figures(cell) for cell in cells]
                show.card("trial_row", case, sides, figures, _MAX_ANSWER_CHARS)

    show_rows()


def _state(cell: TrialCell) -> str:
    """Return the words for a cell that is still to be filled in."""
    if cell.is_under_way:
        is_answered = cell.result is not None and cell.result.answer.output is not None
        return "judging…" if is_answered else "asking…"
    return "" if cell.result else "not asked yet"


def _figures(cell: TrialCell) -> str:
    if cell.result is None or cell.result.answer.output is None:
        return ""
    answer, score = cell.result.answer, cell.result.score
    figures = [cost_text(answer.cost_usd), duration(answer.latency_ms)]
    if score not in (None, 0, 1):
        figures.insert(0, f"score {score:.2f}")
    return " · ".join(figures)
