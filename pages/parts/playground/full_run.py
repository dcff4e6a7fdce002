"""The dialog that runs some variants on all cases, or finds the runs that they already have."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.datasets import Dataset
from evalcore.records.playground import Variant
from evalcore.records.text import count, markdown_text, quoted, with_and
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.tables import when
from evalcore.workspace.playground import EarlierRun
from evalcore.workspace.runs import Plan
from pages.common import show
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.parts.playground.dialogs import close
from pages.parts.runs import run_settings
from pages.parts.runs.start import go_to_runs, start


@st.dialog("Run all cases", width="medium", on_dismiss=close)
def full_run_dialog(
    dataset: Dataset, variants: Mapping[str, Variant], options: Mapping[str, Any]
) -> None:
    """Choose among the variants, by their headings, and start the runs that they lack."""
    show.say(
        f"Each variant that you tick gets a run on {dataset.name}, which has "
        f"{count(dataset.size, 'case')}. With two or more, you get a verdict."
    )
    chosen, rows = [], []
    for heading, variant in variants.items():
        row = st.container(horizontal=True, vertical_alignment="center", gap="medium")
        if row.checkbox(markdown_text(heading), value=True, key=f"run {heading}"):
            chosen.append(variant)
            rows.append(row)
    if not chosen:
        st.info("Tick at least one variant.")
        return
    playground = workspace().playground
    options = run_settings.options_for([variant.model for variant in chosen], options)
    with explained():
        with st.spinner("Checking…"):
            whole_plan = playground.plan_runs(dataset, chosen, **options)
            found = playground.earlier_runs(whole_plan)
            reused = [_offer_reuse(each, row) for each, row in zip(found, rows, strict=True)]
            _warn_of_other_prices(whole_plan, reused)
            plan = playground.reuse(whole_plan, reused)
            estimate = workspace().runs.estimate(plan) if plan else None
        if plan is None or estimate is None:
            st.info("Every variant that you ticked has its run, so nothing is asked.")
            if st.button("Show the results", type="primary"):
                go_to_runs(_run_ids(found, reused, []))
            return
        names = with_and([quoted(spec.model.label) for spec in plan.specs])
        show.note(f"This makes {count(len(plan.specs), 'run')}, called {names}.")
        show.warn(plan.notes)
        box = st.info if estimate.can_start else st.warning
        box(markdown_text(estimate_text(estimate)), icon=":material/payments:")
        if st.button("Start the run", type="primary", icon=":material/play_arrow:"):
            go_to_runs(_run_ids(found, reused, start(plan, playground.create_runs).run_ids))


def _offer_reuse(earlier: EarlierRun | None, row: DeltaGenerator) -> EarlierRun | None:
    """Name a variant's earlier run beside it, and return that run if it is to be used."""
    if earlier is None:
        return None
    run = earlier.run
    with row:
        if earlier.use == "unfinished":
            link("runs", f"Run {run.id} asks the same, and is not finished", run=run.id)
            return None
        label = f"Use run {run.id} ({when(run.created_at)})"
        if earlier.use == "answers":
            label = f"Score the answers of run {run.id} ({when(run.created_at)})"
        is_used = st.toggle(
            markdown_text(label),
            value=True,
            key=f"reuse run {run.id}",
            help="It has the same model, texts, settings and cases. Switch this off to make a new "
            "run, as you should if the model has changed behind its name.",
        )
    return earlier if is_used else None


def _warn_of_other_prices(plan: Plan, reused: Sequence[EarlierRun | None]) -> None:
    for spec, earlier in zip(plan.specs, reused, strict=True):
        if earlier and earlier.run.spec.model.price != spec.model.price:
            text = f"Run {earlier.run.id} was made at another price, and keeps the cost it had."
            show.warn([f"{text} To compare costs too, switch it off."])


def _run_ids(
    found: Sequence[EarlierRun | None], reused: Sequence[EarlierRun | None], new_ids: Sequence[str]
) -> list[str]:
    """Return the id of each ticked variant's run, starting with the one to beat.

    Variants that had a run come first, from the oldest. The others follow from left to right.
    """
    remaining = iter(new_ids)
    run_ids = [each.run.id if each and each.use == "whole" else next(remaining) for each in reused]
    earlier_dates = {
        run_id: earlier.run.created_at
        for run_id, earlier in zip(run_ids, found, strict=True)
        if earlier and earlier.use != "unfinished"
    }
    established = sorted(earlier_dates, key=lambda run_id: earlier_dates[run_id])
    return established + [run_id for run_id in run_ids if run_id not in established]
