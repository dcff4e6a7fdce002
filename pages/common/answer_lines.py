"""The lines of text under an answer: why it got its scores, and what its call cost."""

from collections.abc import Sequence

from evalcore.datasets.recorded_calls import calls_in_cell, is_blank, names_calls
from evalcore.records.corrections import standing
from evalcore.records.output_calls import readable_output, split_for_reader
from evalcore.records.results import Answer, Result, Score
from evalcore.records.text import clip, dollars, duration
from evalcore.records.tool_calls import readable_calls
from pages.common import hints

_CALL_WIDTH = 50
"""About as many characters of a call as fit on a line when two answers stand side by side."""


def answer_text(answer: Answer) -> str:
    """Return the output with its calls written readably, or else the error in the dashboard's words."""
    return readable_output(answer.output or "") or hints.reworded(answer.error or "")


def reason_lines(result: Result) -> list[str]:
    """Say why each scorer and criterion graded as it did, and who corrected it."""
    authors = {}
    for name, correction in standing(result.corrections).items():
        authors[name] = correction.author
        authors.setdefault(name.partition(".")[0], correction.author)  # A criterion's rubric.
    lines = []
    for scorer, score in result.scores.items():
        if original := result.original_scores.get(scorer):
            author = authors.get(scorer) or "a person"
            lines.append(f"{scorer}: corrected to {_grade(score)} by {author}. {score.reason}")
            lines.append(f"Originally {_grade(original)}: {_reason_text(original)}")
        else:
            lines.append(f"{scorer}: {_reason_text(score)}")
        for criterion in score.criteria:
            is_only_claims = len(score.criteria) == 1 and bool(criterion.claims)
            if is_only_claims and criterion.reasoning in score.reason:
                continue
            if criterion.answer:
                outcome = "passes" if criterion.passed else "fails"
                grade = f"{criterion.answer.capitalize()} ({outcome})"
            else:
                grade = f"{criterion.score:g}/10"
            lines.append(f"· {criterion.name} {grade}: {criterion.reasoning}")
    return lines


def _grade(score: Score) -> str:
    if score.score is None:
        return "unscored"
    grade = "passed" if score.passed else "failed"
    if score.score not in (0, 1):
        grade += f" ({score.score:.2g})"
    return grade


def _reason_text(score: Score) -> str:
    if score.passed is None:
        # Only this reason is a message of ours. That of a grade can be a judge's own words.
        return hints.reworded(score.reason)
    text = score.reason
    if score.extracted and clip(score.extracted, 60) not in score.reason:
        text += f" Found “{clip(score.extracted)}”."
    return text


def call_text(result: Result) -> str:
    """State the time, tokens and cost of the call, if the answer has them."""
    answer = result.answer
    if answer.latency_ms is None and answer.cost_usd is None:
        return ""
    parts = []
    if answer.latency_ms is not None:
        parts.append(duration(answer.latency_ms))
    if answer.input_tokens is not None:
        parts.append(f"{answer.input_tokens:,} tokens in")
    if answer.output_tokens is not None:
        parts.append(f"{answer.output_tokens:,} tokens out")
    if answer.cost_usd is not None:
        parts.append(f"cost {dollars(answer.cost_usd)}")
    return " · ".join([*parts, f"trace {result.trace_id}"])


def folded_details(result: Result, other_repeats: Sequence[Result]) -> list[tuple[str, str]]:
    """Return the title and the text of each thing that is folded away under an answer."""
    details = []
    output = result.answer.output or ""
    if result.answer.words == output and readable_output(output) != output:
        details.append(("The answer as it was written", output))
    if result.answer.reasoning:
        details.append(("The model's reasoning", result.answer.reasoning))
    for score in result.scores.values():
        claims = [claim for criterion in score.criteria for claim in criterion.claims]
        if supported := [claim.text for claim in claims if claim.supported]:
            details.append(("The supported claims", "\n".join(supported)))
        if score.judge_prompt:
            details.append(("The judge's prompt", score.judge_prompt))
        if score.judge_reply:
            details.append(("The judge's reply", score.judge_reply))
    for other in other_repeats:
        details.append((f"Repeat {other.repeat + 1} ({other.status})", answer_text(other.answer)))
    return details


def words_and_call_lines(output: str) -> tuple[str | None, str]:
    """Return an output's words and its readable calls. The words are None if it only calls tools."""
    words, calls = split_for_reader(output)
    return None if calls and not words else words, readable_calls(calls, _CALL_WIDTH)


def shown_columns(answer: Answer) -> list[tuple[str, str]]:
    """Return the answer's own columns, without one that only repeats its calls as a file spelt them."""
    return [
        (name, text)
        for name, text in answer.columns.items()
        if not (names_calls(name) and (is_blank(text) or calls_in_cell(text) == answer.tool_calls))
    ]
