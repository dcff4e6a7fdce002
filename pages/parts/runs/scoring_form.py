"""The form for scorers and the judge. A scorer's fields come from its own settings."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from evalcore.records.datasets import Dataset
from evalcore.records.options import RunOptions
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.scorers.judges.presets import CORRECTNESS
from evalcore.scorers.proposal import SENTENCES_NEED_A_JUDGE
from evalcore.scorers.registry import SCORERS, explanation
from pages.common import answer_cards, pickers, show
from pages.common.shell import explained, workspace


def _field(field: FieldInfo, value: Any, key: str) -> Any:
    label, shared = (
        field.title or "",
        dict[str, Any](
            key=key,
            persist_state="session",
            help=field.description and markdown_text(field.description),
        ),
    )
    if field.annotation is bool:
        return st.checkbox(label, value, **shared)
    if field.annotation in (int, float):
        number = None if value is None else field.annotation(value)
        return st.number_input(
            label,
            field.annotation(0),
            value=number,
            format="%d" if field.annotation is int else "%g",
            **shared,
        )
    if get_origin(field.annotation) is Literal:
        options = get_args(field.annotation)
        return st.selectbox(label, options, options.index(value), **shared)
    return (st.text_area if label == "Schema" else st.text_input)(label, value or "", **shared)


def scorers(proposed: dict[str, Any] | None, key: str) -> list[dict[str, Any]]:
    """The chosen scorers with their settings."""
    proposed = proposed or {}
    kinds = st.multiselect(
        "Scorers",
        list(SCORERS),
        [proposed["name"]] if proposed else [],
        format_func=lambda kind: SCORERS[kind].title,
        key=f"scorers {key}",
        persist_state="session",
        placeholder="Choose how an answer passes",
    )
    chosen = []
    for kind in kinds:
        scorer, options = SCORERS[kind], {"name": kind}
        fields = {name: field for name, field in scorer.model_fields.items() if field.title}
        needs_input = any(field.is_required() for field in fields.values())
        label = markdown_text(f"{scorer.title}: {explanation(scorer)}")
        with (
            st.expander(label, expanded=needs_input or kind == "not_contains", type="compact"),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            for name in sorted(fields, key=lambda name: name == "extract"):
                default = None if fields[name].is_required() else fields[name].default
                start = proposed.get(name, default) if proposed.get("name") == kind else default
                value = _field(fields[name], start, f"{kind} {name} {key}")
                if value not in (default, None, ""):
                    options[name] = value
        chosen.append(options)
    return chosen


def scoring_options(dataset: Dataset, key: str) -> dict[str, Any]:
    """Scorers, judge and rubric, as options of a run."""
    settings = workspace().settings
    proposed = workspace().datasets.proposed_scorer(dataset)
    asked = st.query_params.get("rubric")
    if workspace().datasets.expects_sentences(dataset):
        show.note(SENTENCES_NEED_A_JUDGE)
        proposed, asked = None, asked or CORRECTNESS
    options: dict[str, Any] = {"scorers": scorers(proposed, key)}
    key += f" {asked}" if asked else ""
    if st.toggle(
        "Also have a model judge the answers by a rubric",
        bool(asked) or (not proposed and not dataset.has_checks),
        key=f"judged {key}",
        persist_state="session",
    ):
        with st.container(horizontal=True):
            options["judge"] = pickers.model("Judge", f"judge {key}", settings.judge)
            names = list(workspace().rubrics.all())
            first = next((names.index(n) for n in (asked, settings.rubric) if n in names), 0)
            options["rubric"] = st.selectbox(
                "Rubric", names, first, key=f"rubric {key}", persist_state="session"
            )
            options["judge_sample"] = st.number_input(
                "Judge only a sample of",
                1,
                value=None,
                placeholder="All cases",
                key=f"sample {key}",
                persist_state="session",
            )
    return options


def try_out(dataset: Dataset, options: dict[str, Any], label: str) -> None:
    """A button that grades a few stored answers with these options."""
    if not st.button(label, icon=":material/science:"):
        return
    sample = workspace().runs.sample_answers(dataset)
    if not sample:
        st.info("This dataset has no answers to try on yet. Run a model on it first.")
        return
    with explained():
        with st.spinner("Grading…"):
            chosen = RunOptions.parse(options | {"judge_sample": None}, "The scoring")
            results = workspace().runs.try_out(dataset, sample, chosen)
        if chosen.judge:
            spent = workspace().models.spent_this_month()
            show.note(
                f"This month, with this try: {budget_text(spent, workspace().settings.monthly)}."
            )
        for (case, _), result in zip(sample, results, strict=True):
            answer_cards.result_card(case, answer_cards.Name("Answer"), [result])
