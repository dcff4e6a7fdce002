"""The ranking of models whose file has choices between their answers, and no scores."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.raters import ModelRating
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.sentences.preferences import ranking_verdict
from pages.common import show
from pages.common.navigation import link


def show_ranking(ratings: Sequence[ModelRating], runs: Sequence[Run]) -> None:
    """Show which model the choices rank first, with every model's rating."""
    show.verdict(ranking_verdict(ratings))
    show.table(tables.ratings_table(ratings), titled=False)
    st.caption(
        "Ratings average 1000. A model that is 100 points ahead of another is preferred to it "
        "about two times in three."
    )
    by_model = {run.model: run for run in runs}
    first, second = (by_model[rating.model] for rating in ratings[:2])
    with st.container(horizontal=True):
        link("compare", "Compare the top two", a=second.id, b=first.id)
        link("trust", "See how far the raters agree", tab="files", votes=first.dataset.ref)
