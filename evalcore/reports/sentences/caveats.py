"""Phrases that say what a figure rests on and what it leaves out. Every kind of verdict uses them."""

from evalcore.analysis.comparison_records import Side
from evalcore.analysis.metrics import ScoringMismatch
from evalcore.analysis.summaries import ResultCounts
from evalcore.records.text import clip, count, listing

MANY_LEFT_OUT = 0.05
"""When this share of results are errors or unscored, a rate says that it leaves them out."""
_MAX_ERROR_CHARS = 400


def cases_text(cases: int, questions: int | None) -> str:
    """Return, for example, "200 cases", or "50 rows, 5 distinct questions"."""
    if questions is None or questions >= cases:
        return count(cases, "case")
    return f"{count(cases, 'row')}, {count(questions, 'distinct question')}"


def left_out_text(counts: ResultCounts | Side) -> str:
    """Say what a rate leaves out, as in "50 errors among 100 results", or nothing if that is little."""
    results = counts.results or 0
    left_out = counts.errors + counts.unscored
    if left_out == 0 or left_out < MANY_LEFT_OUT * results:
        return ""
    parts = []
    if counts.errors:
        parts.append(count(counts.errors, "error"))
    if counts.unscored:
        parts.append(f"{counts.unscored:,} unscored")
    return f"{' and '.join(parts)} among {count(results, 'result')}"


def errors_text(model: str, errors: int, results: int, commonest: str) -> str:
    """Say how often a model gave no answer, and why."""
    cause = clip(commonest, _MAX_ERROR_CHARS)
    if not cause.endswith((".", "!", "?", "…")):
        cause += "."
    which = "The error" if errors == 1 else "Its commonest error"
    return f"{model} gave no answer in {errors:,} of {count(results, 'result')}. {which}: {cause}"


def overlap_text(scorers: tuple[str, ...]) -> str:
    """Return the reservation about a verdict that rests on word overlap."""
    verb = "measures" if len(scorers) == 1 else "measure"
    return f"{listing(scorers)} {verb} shared words, not meaning"


def rescored_note(run_id: str) -> str:
    """Say that a run's figures differ from those that it stored."""
    return (
        f"Run {run_id} was scored by older rules, so its stored answers were scored again for this."
    )


def mismatch_note(mismatch: ScoringMismatch) -> str:
    """Say what passing means for two runs that were scored differently."""
    verb = "passes" if len(mismatch.shared) == 1 else "all pass"
    note = (
        "The runs were scored differently, so here a case passes when "
        f"{listing(mismatch.shared)} {verb}."
    )
    if mismatch.left_out:
        note += f" Left out: {listing(mismatch.left_out)}."
    if mismatch.ignores_thresholds:
        note += " Their thresholds do not apply."
    return note
