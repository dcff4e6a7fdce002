"""The Gates page's tab that writes a gate file, and runs, saves or downloads it."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.reports.sentences.costs import estimate_text
from pages.common import hints, pickers, show
from pages.common.navigation import link
from pages.common.shell import done, explained, workspace
from pages.common.starting import start_once

JUST_STARTED = "gate started"
"""The session key that is set when a gate has been started, so that the page turns to it."""
_TEXT = "gate text"
_FILE_KEYS = {
    Hint.INPUT: "input",
    Hint.EXPECTED: "expected",
    Hint.OUTPUT: "output",
    Hint.MODEL: "model",
    Hint.PROMPT: "prompt",
    Hint.BASE_URL: "base_url",
    Hint.SCORER: "scorers",
    Hint.DECIMAL_MARK: "decimal_mark",
    Hint.JUDGE: "judge",
    Hint.BUDGET_TOKENS: "budget_tokens",
}
"""The settings that are written in the gate file, by their keys there."""


def show_builder() -> None:
    """Draw the form that adds a stage, the gate file, and what can be done with it."""
    runs = {run.id: run for run in workspace().runs.all() if not run.live and has_scores(run)}
    if runs:
        with st.container(border=True):
            _stage_form(runs)
    else:
        st.info(
            "A stage repeats a scored run, so make one first. You can also paste a gate file below.",
            icon=":material/lightbulb:",
        )
        link("run", "Start a run")
    _choose_saved_gate()
    text = st.text_area(
        "The gate file",
        key=_TEXT,
        height=260,
        persist_state="session",
        placeholder="Add a stage above, or paste YAML.",
    )
    if text.strip():
        with hints.written_in("the gate file", _FILE_KEYS), explained():
            _show_estimates(text)
            _gate_buttons(text)


def _stage_form(runs: Mapping[str, Run]) -> None:
    """Draw the form that turns a run into a stage of the file."""
    left, right = st.columns([2, 1])
    run_ids = list(runs)
    with left:
        run_id = pickers.in_url(
            "Repeat this run's dataset, model and scoring",
            "run",
            run_ids,
            default=run_ids[0],
            show=lambda run_id: pickers.run_label(runs[run_id]),
        )
    run = runs[run_id]
    name = right.text_input("Stage name", run.dataset.name, key=f"stage {run.id}")
    with st.container(horizontal=True):
        conditions = _choose_bounds(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        conditions |= _choose_baseline(run, runs)
        if st.checkbox("No prompt injection"):
            conditions["check_injection"] = True
    text = st.session_state.get(_TEXT, "")
    if st.button("Add the stage", icon=":material/add:", type="secondary" if text else "primary"):
        with explained():
            st.session_state[_TEXT] = workspace().gates.with_stage(text, name, run, conditions)


def _choose_bounds(run: Run) -> dict[str, Any]:
    """Draw the bounds on a stage's figures. The least pass rate starts 5 points below the run's."""
    pass_rate = st.number_input(
        "Least pass rate (%)",
        min_value=0,
        max_value=100,
        value=max(0, int(100 * (run.totals.passes.mean or 0)) - 5),
        key=f"least {run.id}",
        placeholder="Any",
    )
    mean_score = st.number_input(
        "Least mean score (%)", min_value=0, max_value=100, value=None, placeholder="Any"
    )
    latency = st.number_input("Most P95 latency (ms)", min_value=0, value=None, placeholder="Any")
    cost = st.number_input("Most cost (dollars)", min_value=0.0, value=None, placeholder="Any")
    return {
        "min_pass_rate": _as_fraction(pass_rate),
        "min_mean_score": _as_fraction(mean_score),
        "max_p95_latency_ms": latency,
        "max_cost_usd": cost,
    }


def _as_fraction(percentage: int | None) -> float | None:
    return None if percentage is None else percentage / 100


def _choose_baseline(run: Run, runs: Mapping[str, Run]) -> dict[str, Any]:
    candidates = [other.id for other in runs.values() if other.dataset.name == run.dataset.name]
    linked = st.query_params.get("baseline")
    baseline = st.selectbox(
        "Not worse than",
        candidates,
        index=candidates.index(linked) if linked in candidates else None,
        format_func=lambda run_id: pickers.run_label(runs[run_id]),
        placeholder="No baseline",
    )
    margin = st.number_input(
        "By more than (points)",
        min_value=0,
        max_value=100,
        value=5,
        disabled=not baseline,
        width=170,
    )
    if not baseline:
        return {}
    return {"baseline": baseline, "margin": _as_fraction(margin)}


def _choose_saved_gate() -> None:
    saved = workspace().gates.saved()

    def open_gate() -> None:
        st.session_state[_TEXT] = saved.get(st.session_state["saved gate"], "")

    if saved:
        st.selectbox(
            "Open a saved gate", list(saved), index=None, key="saved gate", on_change=open_gate
        )


def _show_estimates(text: str) -> None:
    gates = workspace().gates
    for stage, estimate in gates.estimates(gates.plan_text(text)).items():
        show.note(f"{stage}: {estimate_text(estimate)}")


def _gate_buttons(text: str) -> None:
    gates = workspace().gates
    with st.container(horizontal=True):
        run_pressed = st.button("Run the gate", type="primary", icon=":material/play_arrow:")
        save_pressed = st.button("Save")
        st.download_button(
            "Download gate.yaml",
            data=text,
            file_name="gate.yaml",
            on_click="ignore",
            icon=":material/download:",
            help="Runs in a shell that uses this workspace.",
        )
        st.download_button(
            "Download for CI",
            data=lambda: gates.portable(text),
            file_name="gate.zip",
            on_click="ignore",
            icon=":material/folder_zip:",
            help="With its datasets, rubrics and baselines as files, for an empty workspace.",
        )
    if run_pressed:
        (job,) = start_once(text, lambda: [gates.start(text)])
        st.query_params["outcome"] = job.spec["outcome_id"]
        st.session_state[JUST_STARTED] = True
        st.rerun()
    if save_pressed:
        done(f"Saved {gates.save(text).title}.")
