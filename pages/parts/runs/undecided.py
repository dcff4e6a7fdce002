"""The answers of which no rule can tell whether they are right, and the ways to decide them."""

from collections.abc import Callable, Sequence

import streamlit as st

from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.scorers.judges.presets import CORRECTNESS
from pages.common import limits, pickers, show
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.parts.review.scope import UNDECIDED
from pages.parts.runs.start import confirm_start


def offer(runs: Sequence[Run], show_cases: Callable[[], None]) -> None:
    """Offer a judge or a review. Resuming would only give the same scores again."""
    undecided = sum(run.undecided for run in runs)
    if not undecided:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        show.say(f"No rule can tell whether {count(undecided, 'answer')} should pass.")
        st.button("Read them", icon=":material/visibility:", on_click=show_cases)
        if st.button("Have a judge decide", icon=":material/gavel:"):
            _judge_dialog(runs, undecided)
        run_ids = ",".join(run.id for run in runs)
        link("review", "Decide them yourself", runs=run_ids, task=UNDECIDED)


@st.dialog("Have a judge decide")
def _judge_dialog(runs: Sequence[Run], undecided: int) -> None:
    show.say(
        f"A model reads {count(undecided, 'answer')} beside the expected ones, and grades them by "
        f"the “{CORRECTNESS}” rubric. The result is stored as new runs, and nothing is generated."
    )
    judge = pickers.model("Judge", "judge of the undecided", workspace().settings.judge)
    base_url = pickers.server_address([judge], "undecided url")
    if not judge:
        link("models", "Connect a provider or a server to pick its models")
        return
    budget = limits.dollar_budget("undecided", width=200)
    token_limits = limits.advanced_token_limits("undecided")
    with explained():
        options = RunOptions(judge=judge, base_url=base_url, budget_usd=budget, **token_limits)
        plan = workspace().runs.plan_judging_unscored([run.id for run in runs], options)
        confirm_start(plan, "Ask the judge")
