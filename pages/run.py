"""The New run page: the form that prices and starts a run, and the playground beside it."""

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.jobs import PLAYGROUND
from evalcore.records.options import RunOptions
from pages.common import address, jobs, menu
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.parts.playground.page import show_playground
from pages.parts.runs import kept_form, run_form, run_settings, scoring_form


def show_form(dataset: Dataset) -> None:
    """Draw the choice of models and scoring, with the estimate and the button that starts."""
    st.subheader("Who answers", anchor=False)
    answering = run_form.choose_models(dataset) | run_form.choose_sample(dataset)

    st.subheader("How an answer passes", anchor=False)
    models, outputs = answering["models"], answering["outputs"]
    scoring = run_settings.choose_scoring(dataset, models, outputs)
    judge = scoring.get("judge")

    spending = {}
    if models or judge:
        spending = run_form.choose_spending(models, can_stop_early=len(models) + len(outputs) == 2)
    advanced = run_form.choose_advanced()
    kept_form.keep()

    if not models and not outputs:
        st.info("Choose at least one model. With two, you get a verdict.")
        return
    if run_settings.lacks_judge(scoring):
        st.info("Choose the judge, or switch judging off.")
        if not workspace().models.choices(endpoints=False):
            link("models", "Connect a provider or a server, to have a judge to choose")
        return
    with explained():
        options = RunOptions.parse(answering | scoring | spending | advanced, "A setting")
        run_form.offer_start(dataset, options)
        for name in ("threshold", "judge_max_tokens", "budget_tokens"):
            scoring[name] = advanced[name]
        scoring_form.try_out(dataset, scoring, "Try the scoring on five stored answers")


menu.show_title("run")
with st.container():  # With it, the fields below stay as they are when a job starts or ends.
    # The playground follows its own trials, above their answers.
    has_own_trials = st.query_params.get("tab") == "playground"
    others = [
        job for job in workspace().jobs.live() if job.kind != PLAYGROUND or not has_own_trials
    ]
    jobs.follow((job.id for job in others), linked=True)
kept_form.restore()
run_form.take_linked_models()
with st.container():
    chosen_dataset = run_form.choose_dataset()

form_tab, playground_tab = address.tabs({"form": "Set up a run", "playground": "Playground"})
if form_tab.open:
    with form_tab:
        show_form(chosen_dataset)
if playground_tab.open:
    with playground_tab:
        show_playground(chosen_dataset)
