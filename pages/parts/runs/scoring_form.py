"""The form for choosing scorers and a judge. A scorer's controls are made from its settings."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from evalcore.records.datasets import Dataset
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.scorers.judges.presets import CORRECTNESS
from evalcore.scorers.proposal import SENTENCES_NEED_A_JUDGE
from evalcore.scorers.registry import SCORERS, explanation
from evalcore.scorers.rules.base import RuleScorer
from pages.common import answer_cards, hints, pickers, show
from pages.common.shell import explained, workspace
from pages.common.starting import one_click_at_a_time


def scorers(proposed: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    """Draw the choice of scorers, and return each chosen one's name and settings.

    The `proposed` scorer is chosen at first. `key` keeps the state of several forms apart.
    """
    hints.offer(Hint.SCORER, Hint.DECIMAL_MARK)
    kinds = st.multiselect(
        "Scorers",
        options=list(SCORERS),
        default=[proposed["name"]] if proposed else [],
        format_func=lambda kind: SCORERS[kind].title,
        key=f"scorers {key}",
        persist_state="session",
        placeholder="Choose how an answer passes",
    )
    chosen = []
    for kind in kinds:
        initial = proposed if proposed and proposed["name"] == kind else {}
        chosen.append({"name": kind, **_rule_settings(SCORERS[kind], initial, key)})
    return chosen


def _rule_settings(rule: type[RuleScorer], initial: dict[str, Any], key: str) -> dict[str, Any]:
    """Draw the controls of one rule, and return the settings that differ from its defaults."""
    fields = {name: field for name, field in rule.model_fields.items() if field.title}
    if "extract" in fields:
        # It is inherited and so comes first, but the rule's own settings matter more.
        fields["extract"] = fields.pop("extract")
    starts_open = rule.form_starts_open or any(field.is_required() for field in fields.values())
    label = markdown_text(f"{rule.title}: {explanation(rule)}")
    holds = [Hint.DECIMAL_MARK] if "decimal_mark" in fields else []
    settings = {}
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


def scoring_options(dataset: Dataset, key: str) -> dict[str, Any]:
    """Draw the whole form, and return the scorers, the judge and the rubric as options of a run."""
    proposed = workspace().datasets.proposed_scorer(dataset)
    suggested_rubric = st.query_params.get("rubric")
    if workspace().datasets.expects_sentences(dataset):
        show.note(SENTENCES_NEED_A_JUDGE)
        proposed = None
        suggested_rubric = suggested_rubric or CORRECTNESS
    options: dict[str, Any] = {"scorers": scorers(proposed, key)}
    if suggested_rubric:
        # A new key resets the judge's controls, which would otherwise keep an earlier choice.
        key += f" {suggested_rubric}"
    only_judge_can_score = not proposed and not dataset.has_checks
    hints.offer(Hint.JUDGE)
    uses_judge = st.toggle(
        "Also have a model judge the answers by a rubric",
        value=bool(suggested_rubric) or only_judge_can_score,
        key=f"judged {key}",
        persist_state="session",
    )
    if uses_judge:
        options |= _judge_options(suggested_rubric, key)
    return options


def _judge_options(suggested_rubric: str | None, key: str) -> dict[str, Any]:
    """Draw the controls for the judge, its rubric and its sample, and return their values."""
    settings = workspace().settings
    rubric_names = list(workspace().rubrics.all())
    if suggested_rubric in rubric_names:
        initial_index = rubric_names.index(suggested_rubric)
    elif settings.rubric in rubric_names:
        initial_index = rubric_names.index(settings.rubric)
    else:
        initial_index = 0
    with st.container(horizontal=True):
        judge = pickers.model("Judge", f"judge {key}", settings.judge)
        rubric = st.selectbox(
            "Rubric",
            rubric_names,
            index=initial_index,
            key=f"rubric {key}",
            persist_state="session",
        )
        sample_size = st.number_input(
            "Judge only a sample of",
            min_value=1,
            value=None,
            placeholder="All cases",
            key=f"sample {key}",
            persist_state="session",
        )
    return {"judge": judge, "rubric": rubric, "judge_sample": sample_size}


def try_out(dataset: Dataset, options: dict[str, Any], label: str) -> None:
    """Draw a button that grades a few stored answers with these options, and shows the results."""
    if not st.button(label, icon=":material/science:"):
        return
    sample = workspace().runs.sample_answers(dataset)
    if not sample:
        st.info("This dataset has no answers to try on yet. Run a model on it first.")
        return
    with explained():
        with st.spinner("Grading…"), one_click_at_a_time():
            run_options = RunOptions.parse(options | {"judge_sample": None}, "The scoring")
            results = workspace().runs.try_out(dataset, sample, run_options)
        if run_options.judge:
            spent = workspace().models.spent_this_month()
            spending = budget_text(spent, workspace().settings.monthly)
            show.note(f"This month, with this try: {spending}.")
        for (case, _), result in zip(sample, results, strict=True):
            answer_cards.result_card(case, answer_cards.Name("Answer"), [result])
