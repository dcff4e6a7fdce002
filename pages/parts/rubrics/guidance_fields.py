"""The guidelines and the examples in the rubric editor."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from evalcore.reports.sentences.rubrics import VERDICT_WORDS
from pages.parts.rubrics.form_rows import FormRows

_NEW_EXAMPLE = {"question": "", "answer": "", "other_answer": None, "verdict": "fail", "reason": ""}
_NEW_PAIR = _NEW_EXAMPLE | {"other_answer": "", "verdict": "first"}
_MAX_CHARS_UNFOLDED = 600


def draw_guidelines(rows: FormRows) -> list[str]:
    """Draw the guidelines, and return those that are not blank."""
    guidelines = []
    for row in rows.numbers:
        line = st.container(horizontal=True, vertical_alignment="center")
        text = line.text_area(
            f"Guideline {row}",
            height="content",
            placeholder="A short rule, such as: A right amount in the wrong currency is wrong.",
            label_visibility="collapsed",
            **rows.settings(row, "text"),
        )
        rows.remove_button(row, "guideline", line)
        if text.strip():
            guidelines.append(text.strip())
    return guidelines


def draw_examples(rows: FormRows) -> list[dict[str, Any]]:
    """Draw the examples, and return the fields of those that are not blank."""
    examples = [_draw_example(rows, row) for row in rows.numbers]
    return [example for example in examples if not _is_blank(example)]


def add_buttons(guidelines: FormRows, examples: FormRows) -> None:
    """Draw the buttons that add a guideline or an example."""
    buttons = (
        ("Add a guideline", guidelines, {"text": ""}, "A rule for applying the criteria."),
        ("Add an example", examples, _NEW_EXAMPLE, "An answer that should pass or fail."),
        ("Add a pair", examples, _NEW_PAIR, "Two answers, for a judge that chooses between two."),
    )
    with st.container(horizontal=True, gap="medium"):
        for label, rows, fields, explanation in buttons:
            st.button(
                label,
                icon=":material/add:",
                type="tertiary",
                help=explanation,
                on_click=rows.add,
                args=(fields,),
            )


def _is_blank(example: Mapping[str, Any]) -> bool:
    return not any(example[field] for field in ("question", "answer", "other_answer", "reason"))


def _draw_example(rows: FormRows, row: int) -> dict[str, Any]:
    labels = {"question": "Question", "answer": "Answer"}
    verdicts = ["pass", "fail"]
    if st.session_state[rows.key(row, "other_answer")] is not None:
        labels |= {"answer": "First answer", "other_answer": "Second answer"}
        verdicts = ["first", "second", "tie"]
    fields: dict[str, Any] = {"other_answer": None}
    with st.container(border=True, gap="xsmall"):
        for column, (field, label) in zip(st.columns(len(labels)), labels.items(), strict=True):
            is_long = len(st.session_state[rows.key(row, field)]) > _MAX_CHARS_UNFOLDED
            fields[field] = column.text_area(
                f"{label} of example {row}",
                height=200 if is_long else "content",
                **rows.settings(row, field),
            )
        line = st.container(horizontal=True, vertical_alignment="bottom")
        fields["verdict"] = line.selectbox(
            f"Verdict on example {row}",
            verdicts,
            format_func=lambda verdict: VERDICT_WORDS[verdict].capitalize(),
            width=220,
            **rows.settings(row, "verdict"),
        )
        fields["reason"] = line.text_area(
            f"Reason for example {row}", height="content", **rows.settings(row, "reason")
        )
        rows.remove_button(row, "example", line)
    return fields
