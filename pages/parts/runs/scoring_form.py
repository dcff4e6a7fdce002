"""The form for choosing scorers and a judge. A scorer's controls are made from its settings."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from evalcore.datasets.dataset_votes import grades_are_scores
from evalcore.records.datasets import Dataset
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.results import FILE
from evalcore.records.scoring import Scoring
from evalcore.records.text import markdown_text, quoted
from evalcore.reports.notation import scale_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.scorers.judges.presets import CORRECTNESS, GROUNDEDNESS
from evalcore.scorers.proposal import (
    CONTEXTS_CAN_BE_CHECKED,
    NO_SCORER,
    SENTENCES_NEED_A_JUDGE,
    fine_tuning_target,
    suits_groundedness,
)
from evalcore.scorers.registry import SCORERS, explanation
from evalcore.scorers.rules.base import RuleScorer
from evalcore.scorers.tool_calls.unrecorded import NO_CALL_IS_RECORDED
from pages.common import answer_cards, hints, limits, show
from pages.common.shell import explained, workspace
from pages.common.starting import do_once
from pages.parts.runs.judge_form import JudgeChoice, choice_in, judge_options


def scorers(
    initial: Sequence[dict[str, Any]], key: str, dataset: Dataset | None = None
) -> list[dict[str, Any]]:
    """Draw the choice of scorers, and return each chosen one's name and settings.

    The `initial` scorers are chosen at first. `key` keeps the state of several forms apart.
    If the `dataset` has scores of its own, they are offered too.
    """
    hints.offer(Hint.SCORER, Hint.DECIMAL_MARK)
    titles = {kind: rule.title for kind, rule in SCORERS.items()}
    if dataset and dataset.scores:
        titles = {FILE: "The file's own score", **titles}
    initial = [scorer for scorer in initial if scorer["name"] in titles]
    kinds = st.multiselect(
        "Scorers",
        options=list(titles),
        default=list(dict.fromkeys(scorer["name"] for scorer in initial)),
        format_func=lambda kind: titles[kind],
        key=f"scorers {key}",
        persist_state="session",
        placeholder="Choose how an answer passes",
    )
    chosen = []
    for kind in kinds:
        # A run from the command line can have several scorers of one kind.
        of_kind = [scorer for scorer in initial if scorer["name"] == kind] or [{}]
        if kind == FILE and dataset:
            chosen.append(_file_score(dataset, of_kind[0], key))
            continue
        for number, scorer in enumerate(of_kind, 1):
            settings = _rule_settings(SCORERS[kind], scorer, f"{number} {key}")
            chosen.append({"name": kind, **settings})
    return chosen


def _file_score(dataset: Dataset, initial: dict[str, Any], key: str) -> dict[str, Any]:
    """Draw the choice of the file's score that decides, and return it as a scorer."""
    names = list(dataset.scores)
    name = initial.get("score", names[0])
    if len(names) > 1:
        name = st.selectbox(
            "The score that decides",
            names,
            index=names.index(name),
            key=f"file score {key}",
            persist_state="session",
        )
    reading = f"The file's {quoted(name)} is read as {scale_text(dataset.scores[name])}."
    if grades_are_scores(dataset):
        reading += " If you add a judge or a scorer, that decides, and these grades check it."
    show.note(reading)
    return {"name": FILE} if name == names[0] else {"name": FILE, "score": name}


def _rule_settings(rule: type[RuleScorer], initial: dict[str, Any], key: str) -> dict[str, Any]:
    """Draw the controls of one rule, and return the settings that differ from its defaults."""
    fields = {name: field for name, field in rule.model_fields.items() if field.title}
    if "extract" in fields:
        # It is inherited and so comes first, but the rule's own settings matter more.
        fields["extract"] = fields.pop("extract")
    needs_attention = any(field.is_required() or name in initial for name, field in fields.items())
    starts_open = rule.form_starts_open or needs_attention
    label = markdown_text(f"{rule.title}: {explanation(rule)}")
    holds = [Hint.DECIMAL_MARK] if "decimal_mark" in fields else []
    # A setting that has no control, such as a run's own injection rules, stays as it was.
    settings = {name: value for name, value in initial.items() if name not in ("name", *fields)}
    with (
        hints.expander(label, holds, expanded=starts_open),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        for name, field in fields.items():
            default = None if field.is_required() else field.default
            value = _setting_control(
                field,
                initial.get(name, default),
                key=f"{rule.kind} {name} {key}",
                multiline=name in rule.multiline_settings,
            )
            if value not in (default, None, ""):
                settings[name] = value
    return settings


def _setting_control(field: FieldInfo, initial: Any, *, key: str, multiline: bool) -> Any:
    """Draw the control that suits the type of a setting, and return its value."""
    label = field.title or ""
    common: dict[str, Any] = {"key": key, "persist_state": "session"}
    if field.description:
        common["help"] = markdown_text(field.description)
    if field.annotation is bool:
        return st.checkbox(label, value=initial, **common)
    if field.annotation in (int, float):
        number_type = field.annotation
        return st.number_input(
            label,
            min_value=number_type(0),
            value=None if initial is None else number_type(initial),
            format="%d" if number_type is int else "%g",
            **common,
        )
    if get_origin(field.annotation) is Literal:
        choices = get_args(field.annotation)
        return st.selectbox(label, choices, index=choices.index(initial), **common)
    if multiline:
        return st.text_area(label, value=initial or "", **common)
    return st.text_input(label, value=initial or "", **common)


class Proposal(NamedTuple):
    """The scorer that suits a dataset, or else the rubric for a judge and the reason for it."""

    scorer: dict[str, Any] | None
    rubric: str | None
    reason: str = ""


def proposal(dataset: Dataset, asked_rubric: str | None = None) -> Proposal:
    """Return the scoring that the form starts with. `asked_rubric` is one that a link names."""
    scorer = workspace().datasets.proposed_scorer(dataset)
    if scorer != {"name": FILE} and workspace().datasets.lacks_recorded_calls(dataset):
        return Proposal(None, asked_rubric, NO_CALL_IS_RECORDED)
    if scorer != {"name": FILE} and workspace().datasets.expects_sentences(dataset):
        return Proposal(None, asked_rubric or CORRECTNESS, SENTENCES_NEED_A_JUDGE)
    if suits_groundedness(dataset) and (not scorer or asked_rubric == GROUNDEDNESS):
        return Proposal(None, asked_rubric or GROUNDEDNESS, CONTEXTS_CAN_BE_CHECKED)
    return Proposal(scorer, asked_rubric)


def scoring_options(dataset: Dataset, key: str) -> dict[str, Any]:
    """Draw the whole form, and return the scorers, the judge and the rubric as options of a run."""
    proposed, suggested_rubric, reason = proposal(dataset, st.query_params.get("rubric"))
    if reason:
        show.note(reason)
    options: dict[str, Any] = {"scorers": scorers([proposed] if proposed else [], key, dataset)}
    if suggested_rubric:
        # A new key resets the judge's controls, which would otherwise keep an earlier choice.
        key += f" {suggested_rubric}"
    only_judge_can_score = not (proposed or dataset.has_checks or dataset.expects_calls)
    if _uses_judge(key, at_first=bool(suggested_rubric) or only_judge_can_score):
        options |= judge_options(key, suggested_rubric or _fitting_rubric(dataset), start=None)
    return options


def scoring_options_from(start: Scoring, dataset: Dataset, key: str) -> dict[str, Any]:
    """Draw the whole form, filled in with the scoring of an earlier run."""
    initial = [{"name": spec.kind, **spec.options} for spec in start.rules]
    initial += [
        {"name": FILE, "score": spec.column} for spec in start.written_scores if spec.decides
    ]
    return filled_in(initial, choice_in(start), dataset, key)


def filled_in(
    initial: Sequence[dict[str, Any]], judging: JudgeChoice | None, dataset: Dataset, key: str
) -> dict[str, Any]:
    """Draw the whole form, starting with these scorers and this judge."""
    options: dict[str, Any] = {"scorers": scorers(initial, key, dataset)}
    if _uses_judge(key, at_first=judging is not None):
        options |= judge_options(key, _fitting_rubric(dataset), judging)
    return options


def _fitting_rubric(dataset: Dataset) -> str | None:
    return GROUNDEDNESS if suits_groundedness(dataset) else None


def _uses_judge(key: str, *, at_first: bool) -> bool:
    hints.offer(Hint.JUDGE)
    return st.toggle(
        "Also have a model judge the answers by a rubric",
        value=at_first,
        key=f"judged {key}",
        persist_state="session",
    )


def without_scores(dataset: Dataset, key: str) -> dict[str, Any]:
    """Where a run without scores may be a mistake, draw the choice to have one anyway."""
    if fine_tuning_target(dataset) is None and not dataset.columns.expected:
        return {}
    hints.offer(Hint.NO_SCORER)
    is_wanted = st.checkbox(
        "Store the answers without scores", key=f"no scores {key}", persist_state="session"
    )
    return {"scorers": [NO_SCORER]} if is_wanted else {}


def threshold(key: str, start: float | None = None, **settings: Any) -> float | None:
    """Draw the field for the mean score at which a case passes."""
    value: float | None = st.number_input(
        "Pass at a mean score of",
        min_value=0.0,
        max_value=1.0,
        value=None,
        step=0.05,
        placeholder="Every scorer passes",
        key=limits.prefilled(f"pass at a mean score of {key}", start),
        persist_state="session",
        **settings,
    )
    return value


def try_out(dataset: Dataset, options: dict[str, Any], label: str) -> None:
    """Draw a button that grades a few stored answers with these options, and shows the results."""
    if any(each == NO_SCORER or each["name"] == FILE for each in options.get("scorers", ())):
        return  # Nothing is graded, so there is nothing to try.
    if not st.button(label, icon=":material/science:"):
        return
    sample = workspace().runs.sample_answers(dataset)
    if not sample:
        st.info("This dataset has no answers to try on yet. Run a model on it first.")
        return
    with explained():
        run_options = RunOptions.parse(options | {"judge_sample": None}, "The scoring")
        with st.spinner("Grading…"):
            results = do_once(
                (dataset.id, run_options),
                lambda: workspace().runs.try_out(dataset, sample, run_options),
            )
        if run_options.judge:
            spent = workspace().models.spent_this_month()
            spending = budget_text(spent, workspace().settings.monthly)
            show.note(f"This month, with this try: {spending}.")
        for (case, _), result in zip(sample, results, strict=True):
            answer_cards.result_card(case, answer_cards.Name("Answer"), [result])
