"""Gates: build the file that CI runs, run it here, and see how it went before."""

from typing import Any

import streamlit as st

from evalcore.records.gates import GateOutcome
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.sentences.costs import estimate_text
from pages.common import downloads, jobs, pickers, show
from pages.common.shell import done, explained, link, workspace

TEXT = "gate text"
gates = workspace().gates


def add_stage(runs: dict[str, Run]) -> None:
    """The form that turns a run into a stage of the file."""
    left, right = st.columns([2, 1])
    with left:
        run = runs[
            pickers.in_url(
                "Repeat this run's dataset, model and scoring",
                "run",
                list(runs),
                next(iter(runs)),
                lambda i: pickers.run_label(runs[i]),
            )
        ]
    name = right.text_input("Stage name", run.dataset.name, key=f"stage {run.id}")
    conditions: dict[str, Any] = {}
    with st.container(horizontal=True):
        unset: dict[str, Any] = {"placeholder": "Any"}
        floor = max(0, int(100 * (run.totals.passes.mean or 0)) - 5)
        least = st.number_input(
            "Least pass rate (%)", 0, 100, floor, key=f"least {run.id}", **unset
        )
        mean = st.number_input("Least mean score (%)", 0, 100, None, **unset)
        conditions["max_p95_latency_ms"] = st.number_input(
            "Most P95 latency (ms)", 0, value=None, **unset
        )
        conditions["max_cost_usd"] = st.number_input(
            "Most cost (dollars)", 0.0, value=None, **unset
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        others = [i for i, other in runs.items() if other.dataset.name == run.dataset.name]
        asked = st.query_params.get("baseline")
        baseline = st.selectbox(
            "Not worse than",
            others,
            others.index(asked) if asked in others else None,
            format_func=lambda i: pickers.run_label(runs[i]),
            placeholder="No baseline",
        )
        margin = st.number_input(
            "By more than (points)", 0, 100, 5, disabled=not baseline, width=170
        )
        conditions["check_injection"] = st.checkbox("No prompt injection") or None
    conditions |= {"min_pass_rate": least and least / 100, "min_mean_score": mean and mean / 100}
    conditions |= {"baseline": baseline, "margin": margin / 100} if baseline else {}
    if st.button(
        "Add the stage",
        icon=":material/add:",
        type="secondary" if st.session_state.get(TEXT) else "primary",
    ):
        with explained():
            st.session_state[TEXT] = gates.with_stage(
                st.session_state.get(TEXT, ""), name, run, conditions
            )


def show_outcome(outcome: GateOutcome) -> None:
    """The decision, and each stage."""
    show.verdict(
        f"{outcome.title}: {outcome.verdict}",
        good=outcome.passed if outcome.status == "decided" else None,
    )
    show.table(tables.stages_table(outcome), titled=False)


st.title("Gates", anchor=False)
st.caption(
    "A gate runs stages in order, and fails if a model falls short. It runs here, or "
    "with `evalcore gate gate.yaml`; **Download for CI** adds its datasets and baselines."
)
outcomes = gates.outcomes()
if st.session_state.pop("gate started", False):
    st.session_state["gates tab"] = "Outcomes"
build, past = st.tabs(["Build", "Outcomes"], key="gates tab", on_change="rerun")

with build:
    runs = {run.id: run for run in workspace().runs.all() if not run.live}
    if runs:
        with st.container(border=True):
            add_stage(runs)
    else:
        st.info(
            "A stage repeats a run, so make one first. You can also paste a gate file below.",
            icon=":material/lightbulb:",
        )
        link("run", "Start a run")
    if saved := gates.saved():
        st.selectbox(
            "Open a saved gate",
            list(saved),
            None,
            key="saved gate",
            on_change=lambda: st.session_state.update(
                {TEXT: saved.get(st.session_state["saved gate"], "")}
            ),
        )
    text = st.text_area(
        "The gate file",
        key=TEXT,
        height=260,
        persist_state="session",
        placeholder="Add a stage above, or paste YAML.",
    )
    if text.strip():
        with explained():
            estimates = gates.estimates(gates.plan_text(text))
            for stage, estimate in estimates.items():
                show.note(f"{stage}: {estimate_text(estimate)}")
            with st.container(horizontal=True):
                if st.button("Run the gate", type="primary", icon=":material/play_arrow:"):
                    gates.start(text)
                    st.session_state["gate started"] = True
                    st.rerun()
                if st.button("Save"):
                    done(f"Saved {gates.save(text).title}.")
                st.download_button(
                    "Download gate.yaml",
                    text,
                    "gate.yaml",
                    on_click="ignore",
                    icon=":material/download:",
                    help="Runs in a shell that uses this workspace.",
                )
                st.download_button(
                    "Download for CI",
                    lambda: gates.portable(text),
                    "gate.zip",
                    on_click="ignore",
                    icon=":material/folder_zip:",
                    help="With its datasets, rubrics and baselines as files, for an empty workspace.",
                )

with past:
    if not outcomes:
        st.info(
            "No gate has run yet. Those run from a shell in this workspace show here too.",
            icon=":material/lightbulb:",
        )
        st.stop()
    by_id = {outcome.id: outcome for outcome in outcomes}
    outcome = by_id[
        st.selectbox(
            "Outcome",
            list(by_id),
            key=f"outcome {len(by_id)}",
            format_func=lambda i: (
                f"{by_id[i].title} · {tables.when(by_id[i].created_at)} · {i[:6]}"
            ),
        )
    ]
    job = gates.job_of(outcome)
    if job and job.live:
        jobs.show_job(job)
        st.stop()
    outcome = gates.outcome_of(job) if job else outcome  # It may have ended just now.
    show_outcome(outcome)
    if job:
        jobs.show_job(job)
    with st.container(horizontal=True, vertical_alignment="center"):
        downloads.report_buttons(
            lambda title: workspace().reports.of_gate(outcome, title), outcome.title
        )
        if kept := [stage.run_id for stage in outcome.stages if stage.run_id in runs]:
            link("runs", "See its cases", run=",".join(kept))
    rows = [[tables.when(each.created_at), each.title, each.verdict] for each in outcomes]
    show.table(tables.TextTable("Every outcome", ["Started", "Gate", "Outcome"], rows))
