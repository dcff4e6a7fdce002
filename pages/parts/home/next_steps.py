"""The way on from uploaded files: to their scores, or else to people or a judge who choose."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.datasets import Draft
from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.retrieval import has_own_ids
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.scoring import Scoring
from evalcore.records.text import quoted
from evalcore.reports.sentences.datasets import grading_text
from evalcore.scorers.judges.presets import GROUNDEDNESS
from evalcore.scorers.proposal import (
    CONTEXTS_CAN_BE_CHECKED,
    SENTENCES_NEED_A_JUDGE,
    suits_groundedness,
)
from evalcore.scorers.tool_calls.unrecorded import NO_CALL_IS_RECORDED, lacks_recorded_calls
from pages.common import hints, show
from pages.common.navigation import go
from pages.common.shell import explained, show_error, workspace
from pages.parts.compare import ways
from pages.parts.datasets.reading import remembered
from pages.parts.home import stored_answers
from pages.parts.runs import scoring_form, start

_SET_UP = "Set up models or a judge"
_CHECK_CLAIMS = "Have a judge check their claims"


def offer(draft: Draft) -> None:
    """Draw the buttons that lead on from a dataset, and say what they will do."""
    dataset = draft.dataset
    if stored_answers.go_on_when_stored(dataset.fingerprint):
        return
    if not dataset.outputs:
        show.say("Drop a file of each model's answers as well, or have models answer them here.")
        if expected := dataset.columns.expected:
            show.note(
                f"{quoted(expected)} is read as the right answers. If a model wrote them, give that "
                "column the role “Model's answer” below."
            )
        if st.button("Have models answer", type="primary", icon=":material/play_arrow:"):
            _set_up(draft)
        return

    main_place = st.container()
    options = _choose_scorers(draft)
    with main_place:
        try:
            scorings = remembered(
                "upload scoring",
                (dataset.fingerprint, dataset.columns, options),
                lambda: [spec.scoring for spec in workspace().runs.plan(draft, options).specs],
            )
        except EvalcoreError as error:
            show_error(error)
            if st.button(_SET_UP):
                _set_up(draft)
        else:
            _offer_buttons(draft, options, scorings)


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


def _offer_buttons(draft: Draft, options: RunOptions, scorings: Sequence[Scoring]) -> None:
    """Offer what suits the answers. `scorings` has how each model's would be scored."""
    dataset = draft.dataset
    rival = _earlier_rival(dataset, scorings[0])
    all_scored = not any(scoring.is_empty for scoring in scorings)
    if rival and not has_scores(rival):
        all_scored = False
    needs_judge = (
        all_scored
        and not options.scorers
        and bool(scorings[0].rules)
        and workspace().datasets.expects_sentences(draft)
    )
    has_verdict = all_scored or has_choices(dataset) or bool(dataset.without_text)
    if not options.scorers and all(scoring.retrieval_scores for scoring in scorings):
        has_verdict = has_verdict or has_own_ids(dataset)
    checks_claims = not has_verdict and not options.scorers and suits_groundedness(dataset)
    if needs_judge:
        show.say(SENTENCES_NEED_A_JUDGE)
    elif checks_claims:
        show.say(CONTEXTS_CAN_BE_CHECKED)
    elif has_verdict and scorings[0].is_empty and has_choices(dataset):
        show.say("The file's picks of the better answer decide.")
    elif has_verdict:
        show.say(grading_text(next((each for each in scorings if not each.is_empty), scorings[0])))
    else:
        show.say(_why_no_scores(draft, scorings, rival))
    if advice := _other_files(dataset, rival):
        show.say(advice)

    if has_verdict and not needs_judge:
        _offer_verdict(draft, options, rival)
        return
    is_comparison = len(dataset.outputs) > 1 or rival is not None
    if needs_judge or checks_claims:
        purpose = _offer_grading(draft, is_comparison=is_comparison, checks_claims=checks_claims)
    else:
        purpose = _offer_reviewing(draft, is_comparison=is_comparison)
    if purpose:
        with explained(), st.spinner("Storing the dataset…"):
            stored_answers.store(workspace().runs.plan(draft, options), rival, purpose)


def _offer_verdict(draft: Draft, options: RunOptions, rival: Run | None) -> None:
    with st.container(horizontal=True):
        run = st.button("Get the verdict", type="primary", icon=":material/balance:")
        set_up = bool(draft.dataset.columns.input) and st.button(_SET_UP)
        check_claims = suits_groundedness(draft.dataset) and st.button(_CHECK_CLAIMS)
    if check_claims:
        _set_up(draft, rubric=GROUNDEDNESS)
    if run:
        with explained(), st.spinner("Storing the dataset…"):
            start.start_runs(workspace().runs.plan(draft, options), rival)
    if set_up:
        _set_up(draft)


def _offer_grading(
    draft: Draft, *, is_comparison: bool, checks_claims: bool
) -> stored_answers.Purpose | None:
    """Offer a judge that goes by the expected sentences or the contexts, and then the other ways."""
    label = _CHECK_CLAIMS if checks_claims else "Have a judge grade them"
    with st.container(horizontal=True):
        set_up = st.button(label, type="primary", icon=":material/gavel:")
        read = st.button(_read_label(is_comparison=is_comparison))
        review = not is_comparison and st.button(ways.REVIEW_LABEL)
    if set_up:
        _set_up(draft)
    way: ways.Way | None = "review" if review else None
    if is_comparison:
        show.say("Or find out whose answers are preferred:")
        way = ways.choose(stands_out=False)
    return "read" if read else way


def _offer_reviewing(draft: Draft, *, is_comparison: bool) -> stored_answers.Purpose | None:
    """Offer the ways to a verdict on answers that nothing scores."""
    way = ways.choose() if is_comparison else None
    with st.container(horizontal=True):
        if not is_comparison and st.button(ways.REVIEW_LABEL, type="primary"):
            way = "review"
        read = st.button(_read_label(is_comparison=is_comparison), icon=":material/view_column_2:")
        set_up = bool(draft.dataset.columns.input) and st.button(_SET_UP)
    if set_up:
        _set_up(draft)
    return "read" if read else way


def _read_label(*, is_comparison: bool) -> str:
    return "Read the answers side by side" if is_comparison else "Read the answers"


def _why_no_scores(draft: Draft, scorings: Sequence[Scoring], rival: Run | None) -> str:
    is_scored = [not scoring.is_empty for scoring in scorings]
    if any(is_scored) or (rival and has_scores(rival)):
        return (
            "Not every model's answers have scores, so the scores cannot say which is better. Who "
            "should choose?"
        )
    if lacks_recorded_calls(draft.dataset, lambda: iter(draft.cases)):
        return hints.reworded(NO_CALL_IS_RECORDED)
    if draft.dataset.grades:
        return (
            "People's grades only check a scorer or a judge, so the answers are stored without "
            "scores. For a verdict from those grades, give their column the role “Score” below."
        )
    if len(scorings) == 1 and not rival:
        return (
            "Nothing here says which answer is right, so they are stored without scores. You can "
            "mark each as a pass or a fail yourself."
        )
    return "Nothing here says which answer is right. Who should choose the better one?"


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
    """For one model's file, find the latest run of another on the same cases.

    One that was graded alike comes first. Failing that, if either has no scores, people or a judge
    can still choose between their answers.
    """
    if len(dataset.outputs) != 1:
        return None
    others = [
        run
        for run in workspace().runs.all()
        if run.dataset.cases_fingerprint == dataset.cases_fingerprint
        and run.dataset.fingerprint != dataset.fingerprint
        # This model's file may have been dropped before, together with another's.
        and not (len(run.dataset.outputs) > 1 and run.model in dataset.outputs)
    ]
    for run in others:
        if run.spec.scoring.fingerprint == scoring.fingerprint:
            return run
    for run in others:
        if run.has_text and not dataset.without_text and (scoring.is_empty or not has_scores(run)):
            return run
    return None


def _set_up(draft: Draft, **query: str) -> None:
    with explained(), st.spinner("Storing the dataset…"):
        dataset = workspace().datasets.save(draft, replace=True)  # The form has asked.
        go("run", dataset=dataset.ref, **query)
