"""The fields that choose a pairwise judge and its criteria, and the estimate of what it will cost."""

from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from evalcore.records.options import ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.reports.sentences.judges import criteria_summary
from evalcore.workspace.pairwise import PairwisePlan
from pages.common import limits, model_fields, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.shell import workspace

_USUAL, _OWN, _RUBRIC = "Overall quality", "My own criteria", "A saved rubric"


class JudgeChoices(NamedTuple):
    """What the visitor has chosen."""

    judge: str
    options: ProviderOptions
    sample: int | None
    criteria: str | None
    rubric: Rubric | None
    stop_early: bool

    def plan(self, a: Run, b: Run) -> PairwisePlan:
        """Check these choices on two runs."""
        return workspace().pairwise.plan(
            a,
            b,
            self.judge,
            self.options,
            self.sample,
            criteria=self.criteria,
            rubric=self.rubric,
            stop_early=self.stop_early,
        )


def draw(key: str, *, offers_stop: bool = True, offers_sample: bool = True) -> JudgeChoices | None:
    """Draw the fields, which survive a reload. Return None while a choice is still missing."""
    default_judge = workspace().settings.judge
    rubrics = workspace().rubrics.all()
    first_values = {
        "judge": default_judge,
        "budget in dollars": None,
        "sample": None,
        "basis": _USUAL,
        "criteria": "",
        "rubric": next(iter(rubrics)),
        "stop": False,
    }
    DraftForm(key, {f"{key} {name}": value for name, value in first_values.items()})
    model_fields.offer_to_set_up(
        "judge",
        is_chosen=bool(st.session_state[f"{key} judge"]),
        other_way="Reviewing the answers yourself needs neither.",
    )

    sample = None
    with st.container(horizontal=True):
        judge = pickers.model("Judge", f"{key} judge", default_judge)
        if offers_sample:
            sample = st.number_input(
                "Judge only a random sample of",
                min_value=1,
                value=None,
                placeholder="All cases",
                key=f"{key} sample",
            )
        budget = limits.dollar_budget(key)
    address = pickers.server_address([judge], f"{key} url")

    basis = st.radio(
        "What should it go by?", [_USUAL, _OWN, _RUBRIC], horizontal=True, key=f"{key} basis"
    )
    criteria = rubric = None
    if basis == _OWN:
        criteria = st.text_area(
            "What makes one answer better?",
            placeholder="Prefer the answer that a customer could act on without asking again.",
            key=f"{key} criteria",
        )
    else:
        if basis == _RUBRIC:
            rubric = rubrics.get(st.selectbox("Rubric", list(rubrics), key=f"{key} rubric"))
        show.verbatim_note(criteria_summary(rubric))
    stop_early = offers_stop and st.checkbox(
        "Stop once the winner is certain",
        key=f"{key} stop",
        help="This often saves most of the calls, but leaves fewer pairs for each kind of case. "
        "You can have the rest judged later, without paying twice.",
    )
    if not judge:
        return None
    token_limits = limits.advanced_token_limits(key)
    if criteria is not None and not criteria.strip():
        st.caption("Write your criteria, and then click outside the box to see the cost.")
        return None
    options = ProviderOptions(base_url=address, budget_usd=budget, **token_limits)
    return JudgeChoices(judge, options, sample, criteria, rubric, stop_early)


def show_estimate(plans: Sequence[PairwisePlan]) -> bool:
    """Show what the visitor should know and what the plans will cost, and return if they can start."""
    pairwise = workspace().pairwise
    show.warn(dict.fromkeys(note for plan in plans for note in plan.notes))
    estimate = pairwise.estimate(*plans)
    model_fields.show_cost(estimate, pairwise.estimate_text(plans, estimate))
    return estimate.can_start
