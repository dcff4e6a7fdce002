"""What can be done with finished runs: run or score them again, pin one, or delete them."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.calls import DEFAULT_BUDGET_USD, CallPolicy
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from pages.common import hints, limits, pickers
from pages.common.shell import done, explained, workspace
from pages.parts.runs import manage, scoring_form
from pages.parts.runs.extension import offer_extension
from pages.parts.runs.start import confirm_start

_OPENINGS = "dialogs opened on earlier runs"


def action_buttons(runs: Sequence[Run]) -> None:
    """Draw a button for each action."""
    offer_extension(runs)
    if st.button("Run again", icon=":material/replay:", on_click=_reset_dialogs):
        _run_again_dialog(runs)
    score_again_button(runs)
    if len(runs) == 1 and has_scores(runs[0]):
        _pin_button(runs[0])
    manage.buttons(runs)


def score_again_button(runs: Sequence[Run], *, stands_out: bool = True) -> None:
    """Draw the button that scores stored answers. It may stand out if a run has no scores."""
    if st.button(
        "Score again",
        icon=":material/rule:",
        type="primary" if stands_out and not all(has_scores(run) for run in runs) else "secondary",
        help="With other scorers or another rubric. Nothing is generated.",
        on_click=_reset_dialogs,
    ):
        _score_again_dialog(runs)


def _pin_button(run: Run) -> None:
    if run.id in workspace().settings.baselines.values():
        if st.button("Unpin", icon=":material/keep:"):
            workspace().runs.pin(run.id, pinned=False)
            done("Unpinned.")
    elif st.button("Pin as baseline", icon=":material/keep:"):
        workspace().runs.pin(run.id)
        done(f"Trends on {run.dataset.name} now compare with this run.")


@st.dialog("Run again")
def _run_again_dialog(runs: Sequence[Run]) -> None:
    st.markdown(
        "The same cases and settings, generated afresh, so that a change in the model shows."
    )
    key, earlier = _dialog_key(), runs[0].spec.calls
    budget: dict[str, object] = {}
    if any(run.spec.model.connection or run.spec.scoring.judge for run in runs):
        with st.container(horizontal=True):
            budget["budget_usd"] = limits.dollar_budget(key, _chosen_dollars(earlier))
            if any(run.spec.model.endpoint for run in runs):
                budget["budget_calls"] = limits.call_budget(key, earlier.budget_calls)
            if earlier.budget_tokens is not None:
                hints.offer(labelled={Hint.BUDGET_TOKENS: limits.TOKEN_LIMITS[Hint.BUDGET_TOKENS]})
                budget["budget_tokens"] = limits.token_budget(key, earlier.budget_tokens)
    with explained():
        confirm_start(workspace().runs.plan_again([run.id for run in runs], **budget), "Start")


@st.dialog("Score the same answers again", width="large")
def _score_again_dialog(runs: Sequence[Run]) -> None:
    key = _dialog_key()
    source = next((run for run in runs if not run.spec.scoring.is_empty), runs[0])
    own, earlier = source.spec.scoring, source.spec.calls
    if source.imported:  # A report's judge is a record, and must not decide where answers are sent.
        own = own.replace(judge=None)
    if own.is_empty:
        choices = scoring_form.scoring_options(source.dataset, key)
    else:
        st.caption(f"The form starts with the scoring of run {source.id}.")
        choices = scoring_form.scoring_options_from(own, source.dataset, key)

    judge = choices.get("judge")
    keeps_judge = own.judge is not None and judge == own.judge.label
    if not keeps_judge:
        choices["base_url"] = pickers.server_address([judge], f"{key} url")
    with st.container(horizontal=True):
        choices["threshold"] = scoring_form.threshold(key, own.threshold, width=250)
        if judge:
            choices["budget_usd"] = limits.dollar_budget(key, _chosen_dollars(earlier), width=250)
        else:  # Nothing is spent, but running the result again starts from its budget.
            choices["budget_usd"] = _chosen_dollars(earlier)
    if judge:
        choices |= limits.advanced_token_limits(key, earlier.budget_tokens)
    elif "judge" in choices:
        st.info("Choose the judge, or switch judging off.")
        return
    with explained():
        options = RunOptions.parse(choices, "The scoring")
        judge_of = source.id if keeps_judge else None
        plan = workspace().runs.plan_rescore([run.id for run in runs], options, judge_of=judge_of)
        confirm_start(plan, "Score")


def _reset_dialogs() -> None:
    """Have the dialog that is opening start from its runs, and not from what was typed last time."""
    st.session_state[_OPENINGS] = st.session_state.get(_OPENINGS, 0) + 1


def _dialog_key() -> str:
    return f"dialog {st.session_state.get(_OPENINGS, 0)}"


def _chosen_dollars(earlier: CallPolicy) -> float | None:
    """Return the budget to start from. The default is left open, as it suits an unknown price too."""
    if earlier.budget_usd == DEFAULT_BUDGET_USD:
        return None
    return earlier.budget_usd
