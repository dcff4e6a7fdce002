"""The New run page, where a dataset, models and scoring are chosen, priced and started."""

import streamlit as st

from evalcore.records.options import RunOptions
from pages.common import jobs, pickers
from pages.common.shell import explained
from pages.parts.runs import kept_form, run_form, scoring_form

st.title("New run", anchor=False)
jobs.follow_all()
kept_form.restore()
dataset = run_form.choose_dataset()

st.subheader("Who answers", anchor=False)
answering = run_form.choose_models(dataset)

st.subheader("How an answer passes", anchor=False)
scoring = scoring_form.scoring_options(dataset, f"{kept_form.KEY} {dataset.id}")
models, outputs, judge = answering["models"], answering["outputs"], scoring.get("judge")
scoring["base_url"] = pickers.server_address([*models, judge], f"{kept_form.KEY} url")
if models and not outputs and not scoring["scorers"] and "judge" not in scoring:
    scoring |= scoring_form.without_scores(dataset, f"{kept_form.KEY} {dataset.id}")

spending = {}
if models or judge:
    spending = run_form.choose_spending(can_stop_early=len(models) + len(outputs) == 2)
advanced = run_form.choose_advanced()
kept_form.keep()

if not models and not outputs:
    st.info("Choose at least one model. With two, you get a verdict.")
    st.stop()
if "judge" in scoring and not judge:
    st.info("Choose the judge, or switch judging off.")
    st.stop()
with explained():
    options = RunOptions.parse(answering | scoring | spending | advanced, "A setting")
    run_form.offer_start(dataset, options)
    for name in ("threshold", "judge_max_tokens", "budget_tokens"):
        scoring[name] = advanced[name]
    scoring_form.try_out(dataset, scoring, "Try the scoring on five stored answers")
