"""How one dataset of a suite is scored: the proposal, a line that says it, and the dialog."""

import uuid
from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from evalcore.analysis.metrics import OVERALL_METRICS, metric_title
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import asks_for_judge
from evalcore.records.results import FILE
from evalcore.records.suites import SuiteDataset
from evalcore.records.text import count, quoted, with_and
from evalcore.scorers.proposal import requested_score
from evalcore.scorers.registry import SCORERS, parse_scorer, to_spec
from pages.common import limits, show
from pages.common.shell import explained, workspace
from pages.parts.runs import run_settings, scoring_form
from pages.parts.runs.judge_form import JudgeChoice

_NO_JUDGE = {"judge": None, "rubric": None, "judge_sample": None, "judge_unscored": False}
_OF_ONE_JUDGE = ("judge_label", "judge_connection", "judge_settings", "judge_price")


def proposed(dataset: Dataset) -> SuiteDataset:
    """Return a suite's entry for the latest version of a dataset, with the scoring that suits it."""
    scorer, rubric, _ = scoring_form.proposal(dataset)
    options: dict[str, Any] = {"dataset": dataset.name}
    if scorer:
        options["scorers"] = (scorer,)
    if rubric:
        options["rubric"] = rubric
        if judge := workspace().settings.judge:
            options["judge"] = judge
    return SuiteDataset(**options)


def summary(entry: SuiteDataset, dataset: Dataset) -> str:
    """Say in one line how many cases are run, what grades them, and what the models are told."""
    size = count(dataset.size, "case")
    if entry.limit and entry.limit < dataset.size:
        size = f"{entry.limit:,} of {size}"
    parts = [size, _grading_text(entry, dataset)]
    if entry.metric:
        parts.append(f"shown as {metric_title(entry.metric)}")
    if settings := [name.replace("_", " ") for name in entry.chosen()]:
        parts.append(f"with its own {with_and(settings)}")
    return " · ".join(parts)


def _grading_text(entry: SuiteDataset, dataset: Dataset) -> str:
    scorers, others = _scorers_of(entry, dataset)
    graders = [_scorer_title(scorer) for scorer in scorers] + others
    if dataset.has_checks:
        graders.append("each case's own checks")
    if asks_for_judge(entry):
        judge = entry.judge or workspace().settings.judge
        if not judge:
            return "needs a judge, which is not chosen yet"
        rubric = entry.rubric if isinstance(entry.rubric, str | None) else entry.rubric.name
        graders.append(f"the judge {judge}" + (f" on {quoted(rubric)}" if rubric else ""))
    if graders:
        return f"scored by {with_and(graders)}"
    if scorer := workspace().datasets.proposed_scorer(dataset):
        return f"scored by {_scorer_title(scorer)}"
    return "needs a scorer or a judge, because it has no expected answers"


def _scorer_title(scorer: dict[str, Any]) -> str:
    if scorer["name"] != FILE:
        return quoted(SCORERS[scorer["name"]].title)
    return "the file's own " + (quoted(scorer["score"]) if "score" in scorer else "score")


def _scorers_of(entry: SuiteDataset, dataset: Dataset) -> tuple[list[dict[str, Any]], list[str]]:
    """Return an entry's scorers as the form takes them, and the names of those that it cannot."""
    scorers: list[dict[str, Any]] = []
    others = []
    for choice in entry.scorers:
        score = requested_score(choice)
        if score == "" and dataset.scores:
            scorers.append({"name": FILE})
        elif score and (column := dataset.score_named(score)):
            scorers.append({"name": FILE, "score": column})
        elif rule := _as_rule(choice, entry.extract):
            scorers.append(rule)
        else:
            others.append(quoted(str(choice)))
    return scorers, others


def _as_rule(choice: object, extract: str | None) -> dict[str, Any] | None:
    if not isinstance(choice, str | dict):
        return None
    try:
        spec = to_spec(parse_scorer(choice, extract))
    except EvalcoreError:
        return None
    return {"name": spec.kind, **spec.options}


def ask(entry: SuiteDataset, dataset: Dataset, apply: Callable[[Mapping[str, Any]], None]) -> None:
    """Open the scoring form for one dataset, and pass the options that it gives to `apply`."""
    # With a new key, the form forgets whatever was typed before and then not applied.
    _dialog(entry, dataset, apply, key=f"suite {uuid.uuid4().hex}")


@st.dialog("How an answer passes", width="large")
def _dialog(
    entry: SuiteDataset, dataset: Dataset, apply: Callable[[Mapping[str, Any]], None], key: str
) -> None:
    show.verbatim_note(f"For every model on {entry.name or dataset.name}")
    scorers, others = _scorers_of(entry, dataset)
    if others:
        show.warn([f"This form cannot show {with_and(others)}, which applying it removes."])
    judging = None
    if asks_for_judge(entry):
        judging = JudgeChoice(
            judge=entry.judge if isinstance(entry.judge, str) else None,
            rubric=entry.rubric,
            sample_size=entry.judge_sample,
            only_unscored=entry.judge_unscored,
        )
    if entry.scorers or judging:
        scoring = scoring_form.filled_in(scorers, judging, dataset, key)
    else:
        scoring = scoring_form.scoring_options(dataset, key)
    changes: dict[str, Any] = _NO_JUDGE | scoring | _choose_extent(entry, dataset, key)
    # The form holds `extract` as a setting of each scorer.
    changes |= {"scorers": tuple(scoring["scorers"]), "extract": None}
    if changes["judge"] != entry.judge:
        changes |= dict.fromkeys(_OF_ONE_JUDGE)
    lacks_judge = run_settings.lacks_judge(scoring)
    if lacks_judge:
        st.info("Choose the judge, or switch judging off.")
    if st.button("Apply", type="primary", disabled=lacks_judge):
        with explained():
            apply(changes)
            st.rerun()


def _choose_extent(entry: SuiteDataset, dataset: Dataset, key: str) -> dict[str, Any]:
    """Draw how many cases are run, when one passes, and what the table shows of them."""
    metrics = list(dict.fromkeys([None, *OVERALL_METRICS, *dataset.scores, entry.metric]))
    with st.container(horizontal=True):
        limit = st.number_input(
            "Cases to run",
            min_value=1,
            value=None,
            placeholder=f"All {dataset.size:,}",
            help="Fewer than all are a random sample, the same for every model and every time.",
            key=limits.prefilled(f"cases to run {key}", entry.limit),
        )
        threshold = scoring_form.threshold(key, entry.threshold)
        metric = st.selectbox(
            "The table shows",
            metrics,
            index=metrics.index(entry.metric),
            format_func=lambda name: metric_title(name) if name else "what suits the scoring",
            key=f"metric {key}",
        )
    return {"limit": limit, "threshold": threshold, "metric": metric}
