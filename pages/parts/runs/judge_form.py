"""The controls for a judge and its rubric, which may start from those of an earlier run."""

from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Scoring
from pages.common import limits, pickers
from pages.common.shell import workspace


class JudgeChoice(NamedTuple):
    """What the controls start from. A rubric is a saved one's name, or the copy that a run used."""

    judge: str | None
    rubric: str | Rubric | None
    sample_size: int | None
    only_unscored: bool


def choice_in(scoring: Scoring) -> JudgeChoice | None:
    """Return how a run was judged, or None if it has no judge."""
    if scoring.judge is None:
        return None
    return JudgeChoice(
        judge=scoring.judge.label if scoring.judge.connection else None,
        rubric=scoring.rubric,
        sample_size=scoring.judge_sample,
        only_unscored=scoring.judge_unscored,
    )


def judge_options(
    key: str, suggested_rubric: str | None, start: JudgeChoice | None
) -> dict[str, Any]:
    """Draw the controls for the judge, its rubric and its sample, and return their values.

    They start from `start` if there is one, and otherwise from the workspace's defaults.
    """
    settings = workspace().settings
    rubrics: dict[str, str | Rubric | None] = {name: name for name in workspace().rubrics.all()}
    first_judge = settings.judge
    first_rubric = suggested_rubric if suggested_rubric in rubrics else settings.rubric
    sample_size = None
    if start:
        first_judge = start.judge or first_judge
        first_rubric = _own_rubric_label(start.rubric)
        rubrics = {first_rubric: start.rubric} | rubrics
        sample_size = start.sample_size
    labels = list(rubrics)
    with st.container(horizontal=True):
        judge = pickers.model("Judge", f"judge {key}", first_judge)
        rubric = st.selectbox(
            "Rubric",
            labels,
            index=labels.index(first_rubric) if first_rubric in labels else 0,
            key=f"rubric {key}",
            persist_state="session",
        )
        sample_size = st.number_input(
            "Judge only a sample of",
            min_value=1,
            value=None,
            placeholder="All cases",
            key=limits.prefilled(f"sample {key}", sample_size),
            persist_state="session",
        )
    options = {"judge": judge, "rubric": rubrics[rubric], "judge_sample": sample_size}
    if start and start.only_unscored:
        options["judge_unscored"] = st.checkbox(
            "Ask the judge only where no rule can tell",
            value=True,
            key=f"only unscored {key}",
            persist_state="session",
        )
    return options


def _own_rubric_label(rubric: str | Rubric | None) -> str:
    """Name a run's rubric, apart from the saved one of that name if the two differ."""
    if rubric is None:
        return "None, only the cases' own checks"
    if isinstance(rubric, str):
        return rubric
    latest = workspace().rubrics.all().get(rubric.name)
    if latest and latest.fingerprint == rubric.fingerprint:
        return rubric.name
    return f"{rubric.name}, as this run used it"
