"""The way on from uploaded files: to a verdict if anything can grade them, or else to their answers."""

from typing import Any

import streamlit as st

from evalcore.datasets import Draft
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.scoring import Scoring
from evalcore.records.text import quoted
from evalcore.reports.sentences.datasets import grading_text
from evalcore.scorers.proposal import SENTENCES_NEED_A_JUDGE
from pages.common import hints, show
from pages.common.navigation import go
from pages.common.shell import explained, show_error, workspace
from pages.parts.datasets.reading import remembered
from pages.parts.runs import scoring_form, start

_SET_UP = "Set up models or a judge"


def offer(draft: Draft) -> None:
    """Draw one primary button, say what it will do, and offer the other ways on."""
    dataset = draft.dataset
    if not dataset.outputs:
        show.say("Drop a file of each model's answers as well, or have models answer them here.")
        if st.button("Have models answer", type="primary", icon=":material/play_arrow:"):
            _set_up(draft)
        return

    main_place = st.container()
    options = _choose_scorers(draft)
    with main_place:
        try:
            scoring = remembered(
                "upload scoring",
                (dataset.fingerprint, dataset.columns, options),
                lambda: workspace().runs.plan(draft, options).specs[0].scoring,
            )
        except EvalcoreError as error:
            show_error(error)
            if st.button(_SET_UP):
                _set_up(draft)
        else:
            _offer_buttons(draft, options, scoring)


def _choose_scorers(draft: Draft) -> RunOptions:
    """Draw the choice of scorers. While it is untouched, the plan makes its own choice."""
    dataset = draft.dataset
    proposed = None if dataset.has_checks else workspace().datasets.proposed_scorer(draft)
    initial: list[dict[str, Any]] = [proposed] if proposed else []
    holds = [Hint.SCORER, Hint.DECIMAL_MARK]
    with hints.expander("Grade them another way", holds):
        key = f"{dataset.cases_fingerprint} {initial} {list(dataset.scores)}"
        scorers = scoring_form.scorers(initial, key, dataset)
    if scorers == initial:
        return RunOptions()
    return RunOptions(scorers=tuple(scorers) or ("none",))


def _offer_buttons(draft: Draft, options: RunOptions, scoring: Scoring) -> None:
    dataset = draft.dataset
    rival = _earlier_rival(dataset, scoring)
    needs_judge = (
        not options.scorers
        and bool(scoring.rules)
        and workspace().datasets.expects_sentences(draft)
    )
    show.say(SENTENCES_NEED_A_JUDGE if needs_judge else _what_will_happen(dataset, scoring))
    if advice := _other_files(dataset, rival):
        show.say(advice)

    is_comparison = len(dataset.outputs) > 1 or rival is not None
    read_label = "Read the answers side by side" if is_comparison else "Read the answers"
    with st.container(horizontal=True):
        if needs_judge:
            set_up = st.button("Have a judge grade them", type="primary", icon=":material/gavel:")
            run = st.button(read_label)
        else:
            if scoring.is_empty and not has_choices(dataset):
                run = st.button(read_label, type="primary", icon=":material/view_column_2:")
            else:
                run = st.button("Get the verdict", type="primary", icon=":material/balance:")
            set_up = bool(dataset.columns.input) and st.button(_SET_UP)
    if run:
        with explained(), st.spinner("Storing the dataset…"):
            start.start_runs(workspace().runs.plan(draft, options), rival)
    if set_up:
        _set_up(draft)


def _what_will_happen(dataset: Dataset, scoring: Scoring) -> str:
    if not scoring.is_empty:
        return grading_text(scoring)
    if has_choices(dataset):
        return "The file's picks of the better answer decide."
    if dataset.grades:
        return (
            "People's grades only check a scorer or a judge, so the answers are stored without "
            "scores. For a verdict from those grades, give their column the role “Score” below."
        )
    return (
        "Nothing here says which answer is right, so they are stored without scores. You can then "
        "review them yourself, or have a judge grade them."
    )


def _other_files(dataset: Dataset, rival: Run | None) -> str:
    """Say which further file would help, or which earlier one these answers will meet."""
    if not dataset.columns.input and not dataset.without_text:
        return "These answers come without their questions. Drop the file of questions as well."
    if rival:
        return (
            f"They will be compared with those of {quoted(rival.model)} in "
            f"{quoted(rival.dataset.name)}, which has the same cases (run {rival.id})."
        )
    if len(dataset.outputs) == 1:
        return "To compare two models, drop the other one's file as well."
    return ""


def _earlier_rival(dataset: Dataset, scoring: Scoring) -> Run | None:
    """For one model's file, find the latest run of another on the same cases, graded alike."""
    if len(dataset.outputs) != 1:
        return None
    for run in workspace().runs.all():
        if (
            run.dataset.cases_fingerprint == dataset.cases_fingerprint
            and run.dataset.fingerprint != dataset.fingerprint
            and run.spec.scoring.fingerprint == scoring.fingerprint
        ):
            return run
    return None


def _set_up(draft: Draft) -> None:
    with explained(), st.spinner("Storing the dataset…"):
        go("run", dataset=workspace().datasets.save(draft, replace=True).ref)  # The form has asked.
