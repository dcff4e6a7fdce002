"""Sentences on the kinds of failure of tool calls."""

from collections.abc import Collection

from evalcore.analysis.comparison_records import Comparison
from evalcore.records.call_failures import CallFailure
from evalcore.records.text import percent


def call_failures_clause(comparison: Comparison) -> str | None:
    """Name, for each run, the kind of failure that it most clearly has more of, if there is one."""
    real = [
        gap for gap in comparison.call_failures if gap.flagged and gap.kind != CallFailure.OTHER
    ]
    excesses = {
        comparison.a.model: [gap for gap in real if gap.difference < 0],
        comparison.b.model: [gap for gap in real if gap.difference > 0],
    }
    parts = []
    for model, gaps in excesses.items():
        if gaps:
            widest = max(gaps, key=lambda gap: abs(gap.difference))
            fewer, more = sorted((widest.a, widest.b))
            figures = f"{percent(more)} of cases against {percent(fewer)}"
            parts.append(f"{model} more often {_DEEDS[widest.kind]} ({figures})")
    return ", and ".join(parts) or None


_DEEDS: dict[str, str] = {
    CallFailure.WRONG_TOOL: "calls the wrong tool",
    CallFailure.WRONG_ARGUMENT: "gets an argument wrong",
    CallFailure.MISSING_CALL: "leaves out a call",
    CallFailure.NEEDLESS_CALL: "makes a needless call",
    CallFailure.MALFORMED: "writes a malformed call",
    CallFailure.WRONG_ORDER: "calls in the wrong order",
    CallFailure.WRONG_TEXT: "gets an answer in words wrong",
}


def kinds_legend(kinds: Collection[str]) -> str:
    """Explain the kinds that a table lists, as far as their names do not."""
    sentences = [
        "A failed answer counts once, under its gravest fault.",
        "A malformed call has broken JSON, or was only written as text.",
    ]
    if CallFailure.WRONG_TEXT in kinds:
        sentences.append("Wrong text is a wrong answer to a case that expects words.")
    if CallFailure.OTHER in kinds:
        sentences.append("Other failures were decided by a person or a judge.")
    return " ".join(sentences)
