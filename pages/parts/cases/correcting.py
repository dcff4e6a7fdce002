"""Correcting a score of the selected case, and undoing a correction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.pairing import distinct_names
from evalcore.records.corrections import in_effect, original_grades, standing, with_criteria
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.output_calls import readable_output
from evalcore.records.results import JUDGE, Result
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.text import clip, markdown_text
from evalcore.reports.notation import yes_no_text
from evalcore.reports.sentences.corrections import correction_text, grade_text
from evalcore.workspace.review_sessions import reviewer_name
from pages.common import drafts, show
from pages.common.draft_form import DraftForm
from pages.common.shell import done, explained, workspace
from pages.parts.review import reviewer

_PASSES, _FAILS = "Passes", "Fails"
_MAX_SHOWN_CHARS = 2000
_OUT_OF_TEN = Scale(low=0, high=10, passing=0)


@dataclass(frozen=True)
class _Answer:
    """One of the answers that are shown."""

    run: Run
    case: Case
    result: Result
    title: str

    @property
    def key(self) -> str:
        """A name for its widgets and its drafts."""
        return f"correction {self.run.uid} {self.result.position} {self.result.repeat}"


def show_corrections(runs: Sequence[Run], case: Case, results: Sequence[Sequence[Result]]) -> None:
    """List the case's corrections, and offer to make one. `results` has those of each run."""
    answers = []
    for run, name, of_run in zip(runs, distinct_names(runs), results, strict=True):
        for result in of_run:
            title = f"{name}, repeat {result.repeat + 1}" if len(of_run) > 1 else name
            if result.scores:
                answers.append(_Answer(run, case, result, title))
    if not answers:
        return
    with st.container():  # With it, the form below keeps its place as corrections come and go.
        for answer in answers:
            _list_corrections(answer)
    _draw_form(answers)


def _list_corrections(answer: _Answer) -> None:
    for correction, original in in_effect(answer.result):
        with st.container(horizontal=True, vertical_alignment="center"):
            text = f"{answer.title} · {correction_text(answer.run, correction, original)}"
            st.markdown(f":material/edit_note: {markdown_text(text)}", width="stretch")
            is_undone = st.button(
                "Undo",
                icon=":material/undo:",
                key=f"undo {answer.key} {correction.scorer}",
                help="The original score stands again, in every run with this answer.",
            )
        if is_undone:
            with explained():
                workspace().corrections.undo(
                    answer.run,
                    answer.case.id,
                    author=reviewer.known_name() or "a visitor",
                    scorer=correction.scorer,
                    repeat=answer.result.repeat,
                )
                done("The correction is undone.")


def _draw_form(answers: Sequence[_Answer]) -> None:
    """Draw the form. While a correction is unsaved, it opens at that answer and that score."""
    by_key = {answer.key: answer for answer in answers}
    draft_name = f"unsaved {' '.join(by_key)}"
    # A wrong score is most often the failure of an answer that is right.
    likely = next((each for each in answers if each.result.status != "passed"), answers[0])
    unsaved = drafts.get(draft_name)
    first_key, first_name = unsaved or (likely.key, None)
    is_open_key = f"is open {draft_name}"
    st.session_state.setdefault(is_open_key, unsaved is not None)
    with st.expander(
        "Correct a score", icon=":material/edit_note:", key=is_open_key, on_change="rerun"
    ):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        with row:
            titles = {key: answer.title for key, answer in by_key.items()}
            answer = by_key[_choose("Answer", titles, first_key, key=f"answer of {draft_name}")]
            names = {name: name for name in original_grades(answer.result)}
            name = _choose(
                "Score",
                names,
                first_name or _first_not_passed(answer.result),
                key=f"score of {answer.key}",
            )
        form = _ScoreForm(answer, name)
        if answer.run.spec.repeats > 1:  # The card above shows only one repeat.
            show.verbatim_note(
                clip(readable_output(answer.result.answer.output or ""), _MAX_SHOWN_CHARS)
            )
        form.draw(row)
        reviewer.keep_in_browser()
        drafts.keep(draft_name, (answer.key, name) if form.is_edited else None)


def _first_not_passed(result: Result) -> str | None:
    return next((name for name, score in result.scores.items() if not score.passed), None)


def _choose(label: str, titles: Mapping[str, str], first: str | None, *, key: str) -> str:
    options = list(titles)
    if st.session_state.get(key) not in options:
        st.session_state[key] = first if first in options else options[0]
    return st.selectbox(
        label,
        options,
        format_func=titles.__getitem__,
        key=key,
        disabled=len(options) == 1,
        width=240,
    )


class _ScoreForm:
    """The fields for one score. They start as its correction has them, or else as a proposal."""

    def __init__(self, answer: _Answer, name: str) -> None:
        self._answer = answer
        self._name = name
        self._original = original_grades(answer.result)[name]
        self._scale = _scale_of(answer.run, name)
        self._keys = {
            field: f"{field} of {answer.key} {name}" for field in ("outcome", "value", "reason")
        }
        self._form = DraftForm(f"{answer.key} {name}", self._stored_fields())

    @property
    def is_edited(self) -> bool:
        """Whether anything is typed and not yet saved."""
        return self._form.is_edited

    def _stored_fields(self) -> dict[str, object]:
        result = self._answer.result
        grade = with_criteria(result.scores)[self._name]
        correction = standing(result.corrections).get(self._name)
        fields: dict[str, object] = {"reason": correction.reason if correction else ""}
        if self._scale and self._scale.unit == "yes/no":
            proposed = float(bool(grade.passed if correction else not grade.passed))
            fields["outcome"] = yes_no_text(self._scale, proposed)
        elif self._scale:
            fields["value"] = (
                None if grade.score is None else round(self._scale.value_of(grade.score), 6)
            )
        else:
            passes = grade.passed if correction else not grade.passed
            fields["outcome"] = _PASSES if passes else _FAILS
            has_own_value = correction and correction.score != float(bool(correction.passed))
            fields["value"] = grade.score if has_own_value else None
        return {self._keys[field]: value for field, value in fields.items()}

    def draw(self, row: DeltaGenerator) -> None:
        """Draw the grade's fields in a row that is already there, and the rest below it."""
        with row:
            passed, score = self._draw_grade()
        originally = grade_text(self._answer.run, self._name, self._original)
        st.caption(markdown_text(f"Originally: {originally}. {self._rule_text()}"))
        reason = st.text_input(
            "Reason",
            key=self._keys["reason"],
            placeholder="Why the score is wrong",
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            author = reviewer.name_field()
            is_saved = st.button("Save the correction", type="primary")
            self._form.show_status()
        if is_saved:
            with explained():
                self._save(passed, score, reason, author)

    def _draw_grade(self) -> tuple[bool | None, float | None]:
        """Return whether it should pass and its score. Either is None if it follows from the other."""
        scale = self._scale
        if scale and scale.unit == "yes/no":
            answer = st.segmented_control(
                "The answer should be", ["Yes", "No"], key=self._keys["outcome"], required=True
            )
            return answer == yes_no_text(scale, 1), None
        if scale:
            value = st.number_input(
                f"Should be ({scale.low:g} to {scale.high:g})",
                min_value=float(scale.low),
                max_value=float(scale.high),
                value=None,
                step=1.0 if scale.high - scale.low > 1 else 0.1,
                format="%g",
                key=self._keys["value"],
                width=200,
            )
            return None, None if value is None else round(scale.fraction(value), 12)
        outcome = st.segmented_control(
            "Should be", [_PASSES, _FAILS], key=self._keys["outcome"], required=True
        )
        score = None
        if self._original.source != "file":
            score = st.number_input(
                "Partial credit (0 to 1)",
                min_value=0.0,
                max_value=1.0,
                value=None,
                step=0.1,
                format="%g",
                placeholder="Optional",
                key=self._keys["value"],
                width=200,
            )
        return outcome == _PASSES, score

    def _rule_text(self) -> str:
        text = "The correction holds in every run that gave this same answer."
        if self._name.startswith(f"{JUDGE}."):
            if JUDGE in standing(self._answer.result.corrections):
                return f"The rubric's overall score stays as it was corrected. {text}"
            return f"The rubric's overall score is worked out again. {text}"
        return text

    def _save(self, passed: bool | None, score: float | None, reason: str, author: str) -> None:
        if passed is None and score is None:
            raise EvalcoreError("Give the score that the answer should have.")
        if self._repeats_original(passed, score):
            raise EvalcoreError("That is the original score. Change it to make a correction.")
        answer = self._answer
        workspace().corrections.add(
            answer.run,
            answer.case.id,
            passed=passed,
            score=score,
            reason=reason,
            author=reviewer_name(author),
            scorer=self._name,
            repeat=answer.result.repeat,
        )
        reviewer.remember(author)
        self._form.discard()
        done("The score is corrected.")

    def _repeats_original(self, passed: bool | None, score: float | None) -> bool:
        original = self._original
        if original.score is None or passed not in (None, original.passed):
            return False
        if original.critical_failure and passed is None:
            return False  # The same overall score then passes, in spite of a critical criterion.
        return math.isclose(
            float(bool(passed)) if score is None else score, original.score, abs_tol=1e-6
        )


def _scale_of(run: Run, name: str) -> Scale | None:
    """The scale on which a score is typed, or None for one that is chosen as a pass or a fail."""
    if file_score := run.spec.scoring.file_score(name):
        return None if file_score.scale.unit == "verdict" else file_score.scale
    if scale := run.spec.scoring.yes_no_scale(name):
        return scale
    return _OUT_OF_TEN if name == JUDGE or name.startswith(f"{JUDGE}.") else None
