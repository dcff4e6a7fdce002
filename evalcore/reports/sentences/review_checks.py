"""Sentences on what people's reviews say of a verdict of the automatic grading."""

from evalcore.analysis.comparison_records import Comparison, ReviewCheck
from evalcore.records.text import count, points, points_range
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import cases_text
from evalcore.reports.sentences.preferences import describe_rater, rater_finding


def describe_review_check(check: ReviewCheck, model_a: str, model_b: str) -> ReviewCheck:
    """Return the record with its text, which ends with the corrected verdict."""
    if check.preference:
        check = check.replace(preference=describe_rater(check.preference, model_a, model_b))
    return check.replace(text=f"{_opening(check)} {_corrected_verdict(check, model_a, model_b)}.")


def _opening(check: ReviewCheck) -> str:
    if check.outcome == "confirmed":
        return "People's reviews confirm the automatic grading's winner."
    if check.outcome == "overstated":
        return "People's reviews show that the automatic grading overstates the lead."
    if check.outcome == "open" and check.grading_winner:
        return "People's reviews so far neither confirm nor contradict this lead."
    if check.outcome == "open":
        return "People's reviews so far show no winner either."
    if check.grading_winner is None:
        return "People's reviews contradict the automatic grading, which misses a difference."
    return "People's reviews contradict the automatic grading."


def _corrected_verdict(check: ReviewCheck, model_a: str, model_b: str) -> str:
    if check.preference:
        return rater_finding(check.preference, model_a, model_b)
    basis = f"Corrected by their marks on {count(check.cases, 'case')}"
    measure = "pass rate"
    if check.basis == "grades":
        basis = f"By their grades of {count(check.cases, 'case')}"
        measure = "mean grade, as a percentage of its scale"
    if check.winner is None or check.ci is None:
        return (
            f"{basis}, there is no clear difference on {measure}: the gap from {model_a} to "
            f"{model_b} is {points(check.difference)} points (95% interval {points_range(check.ci)})"
        )
    best, other = (model_a, model_b) if check.winner == "a" else (model_b, model_a)
    write = Notation()
    low, high = sorted(abs(end) for end in check.ci)
    return (
        f"{basis}, {best} is better than {other} on {measure}, by {write.size(check.difference)} "
        f"points (95% interval {write.size(low)} to {write.size(high)})"
    )


def grading_alone_text(comparison: Comparison) -> str:
    """Give the figures that reviews have overruled, as no finding and without the full stop."""
    a, b = comparison.a, comparison.b
    write = Notation(comparison.units)
    cases = cases_text(comparison.paired_cases, comparison.distinct_questions)
    return (
        f"On {write.title(comparison.metric)}, the grading alone gave {b.model} "
        f"{write.value(b.value)} against {write.value(a.value)}{write.basis} for {a.model} over "
        f"{cases}"
    )
