"""Fixing the expected answer of the selected case, and scoring the runs on the version with the fix."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evalcore.records.datasets import Case, Dataset
from evalcore.records.runs import Run
from evalcore.records.text import clip, quoted
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace.runs import Plan
from pages.common import limits, show
from pages.common.draft_text import DraftText
from pages.common.navigation import go
from pages.common.shell import done, explained, workspace
from pages.parts.runs.start import start


def show_expected_answer(runs: Sequence[Run], case: Case) -> None:
    """Offer to fix a case's expected answer. The case is as the first run has it."""
    dataset = runs[0].dataset
    if dataset.columns.expected is None:
        return
    latest, latest_case = workspace().datasets.latest_case(dataset, case.id)
    if latest_case is None:
        return
    own_runs = [run for run in runs if run.dataset.name == dataset.name]
    box = DraftText(f"expected answer {dataset.id} {case.position}", latest_case.expected or "")
    is_open_key = f"is open expected answer {dataset.id} {case.position}"
    st.session_state.setdefault(is_open_key, box.is_edited)
    with st.expander(
        "Fix the expected answer", icon=":material/rule:", key=is_open_key, on_change="rerun"
    ):
        _draw_form(box, latest, latest_case)
    if any(run.dataset.id != latest.id for run in own_runs):
        with st.container(horizontal=True, vertical_alignment="center"):
            show.say(_newer_version_text(latest, case, latest_case))
            if st.button(
                f"Score these answers on version {latest.version}", icon=":material/refresh:"
            ):
                _rescoring_dialog(runs, latest)


def _draw_form(box: DraftText, latest: Dataset, case: Case) -> None:
    text = box.draw("Expected answer", height="content")
    if box.is_outdated:
        show.warn([f"Since you began, it was changed to {quoted(clip(case.expected or ''))}."])
    st.caption("The fix makes a new version of the dataset. Existing runs keep their scores.")
    if st.button("Save as a new version", type="primary"):
        with explained():
            saved = workspace().datasets.fix_expected(latest, case.id, text)
            box.discard()
            done(f"Version {saved.version} of “{saved.name}” has this expected answer.")


def _newer_version_text(latest: Dataset, case: Case, latest_case: Case) -> str:
    if latest_case.expected == case.expected:
        return f"“{latest.name}” has a newer version than these scores rest on."
    expected = quoted(clip(latest_case.expected or ""))
    return f"Version {latest.version} expects {expected} here. The scores above do not use it yet."


@st.dialog("Score on the new version")
def _rescoring_dialog(runs: Sequence[Run], latest: Dataset) -> None:
    outdated = [
        run for run in runs if run.dataset.name == latest.name and run.dataset.id != latest.id
    ]
    show.say(
        f"The stored answers are scored against version {latest.version} of “{latest.name}”, and kept "
        "as new runs. The models are not asked again."
    )
    is_judged = any(run.spec.scoring.judge for run in outdated)
    changes: dict[str, Any] = {}
    if is_judged:
        changes["budget_usd"] = limits.dollar_budget("new version", width=200)
    with explained():
        plan = workspace().runs.plan_on_latest_version([run.id for run in outdated], **changes)
        show.warn(plan.notes)
        if is_judged:
            show.say(estimate_text(workspace().runs.estimate(plan)))
        if st.button("Score them", type="primary"):
            new_ids = dict(zip((run.id for run in outdated), _run_ids(plan), strict=True))
            _open([new_ids.get(run.id, run.id) for run in runs])


def _run_ids(plan: Plan) -> Sequence[str]:
    """Start a plan, unless its runs have been made before. The ids are in the plan's order."""
    if earlier := {run.model: run.id for run in workspace().runs.made_by(plan)}:
        return [earlier[spec.model.label] for spec in plan.specs]
    return start(plan).run_ids


def _open(run_ids: Sequence[str]) -> None:
    if len(run_ids) == 2:
        go("compare", a=run_ids[0], b=run_ids[1])
    go("runs", run=",".join(run_ids))
