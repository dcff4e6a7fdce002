"""The fields of a stage on preference, which say whose votes decide it."""

from typing import Any, NamedTuple

import streamlit as st

from evalcore.gates.judging import StageJudging
from evalcore.records.options import ProviderOptions
from evalcore.records.pairwise import Judging
from evalcore.records.runs import Run
from pages.common import address, pickers
from pages.common.shell import workspace


class Voters(NamedTuple):
    """The keys that a stage gains, and the judge that it is to ask, if any."""

    keys: dict[str, Any]
    judging: StageJudging | None = None


def choose(baseline: Run, run: Run) -> Voters | None:
    """Draw the choice of stored votes or of a judge. Return None until it is complete."""
    raters = workspace().analysis.raters(baseline, run)
    rater = None
    if raters or "rater" in st.query_params:
        rater = address.choice(
            "Go by the votes of", "rater", raters, None, placeholder="A judge, chosen below"
        )
    if rater is None:
        return _choose_judge()
    is_recorded = run.spec.model.source == "recorded"
    if earlier := _earlier_judging(baseline, run, rater):
        label = "Ask this judge again each time the gate runs"
        if st.checkbox(label, value=not is_recorded, key=f"ask again {run.id}"):
            return Voters({}, earlier)
    if not is_recorded:
        st.caption(
            "Votes belong to the exact answers, and the gate asks the model afresh. Unless it "
            "answers in the same words, the stage will fail for lack of votes."
        )
    sample = earlier.asked.sample if earlier else None
    return Voters({"rater": rater, "judge_sample": sample})


def _earlier_judging(baseline: Run, run: Run, rater: str) -> StageJudging | None:
    """Return how a judge was last asked about these runs, if it can be asked again."""
    for job in workspace().pairwise.jobs(baseline, run):
        (model,) = job.models
        if model.label == rater and model.connection and not job.imported:
            asked = Judging(criteria=job.spec.get("criteria"), sample=job.spec.get("sample"))
            # A rater's name adds the criteria to the model's label, and will get them again.
            return StageJudging(judge=model.replace(label=rater.partition(" (")[0]), asked=asked)
    return None


def _choose_judge() -> Voters | None:
    rubrics = workspace().rubrics.all()
    with st.container(horizontal=True):
        judge = pickers.model("Judge", "gate judge", workspace().settings.judge)
        rubric = st.selectbox(
            "Rubric", list(rubrics), index=None, placeholder="None", key="gate judge rubric"
        )
        sample = st.number_input(
            "Judge only a random sample of", min_value=1, value=None, placeholder="All cases"
        )
    criteria = st.text_input(
        "What makes an answer better",
        placeholder="Right first, then helpful and clear",
        disabled=rubric is not None,
        key="gate judge criteria",
        persist_state="session",
    )
    base_url = pickers.server_address([judge], "gate judge url")
    if not judge:
        return None
    model = workspace().pairwise.judge(judge, ProviderOptions(base_url=base_url))
    asked = Judging(criteria=rubrics[rubric] if rubric else criteria.strip() or None, sample=sample)
    return Voters({}, StageJudging(judge=model, asked=asked))
