"""Sentences about hit rate, recall and MRR."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison, Side
from evalcore.analysis.leaderboard_records import Standing
from evalcore.analysis.metrics import file_score_of
from evalcore.analysis.summaries import summarise
from evalcore.datasets.retrieval import unmatched_warning
from evalcore.records.retrieval import RETRIEVAL_TITLES, Retrieval
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.grading import retrieval_verdict_text


def retrieval_figures(run: Run) -> list[str]:
    """List a run's three figures with their intervals. It is empty if the run has none."""
    if run.retrieval is None:
        return []
    summaries = summarise(run).scorer_breakdown
    figures = []
    for spec in run.spec.scoring.retrieval_scores:
        summary, write = summaries.get(spec.name), Notation(spec.scale)
        if summary and summary.avg_score is not None:
            figures.append(
                f"{RETRIEVAL_TITLES[spec.retrieval or '']} {write.value(summary.avg_score)} "
                f"(95% interval {write.values(summary.avg_score_ci)})"
            )
    return figures


def retrieval_remarks(run: Run, name: str) -> list[str]:
    """Give a run's three figures with their intervals, and say how many documents it retrieved."""
    retrieval = run.retrieval
    if retrieval is None:
        return []
    figures = ", ".join(retrieval_figures(run))
    text = f"{name} retrieved {_depth_text(retrieval)}"
    text += f": {figures}." if figures else "."
    text += _left_out_text(retrieval)
    if errors := run.totals.errors:
        text += f" Whatever was retrieved for its {count(errors, 'error')} is not counted."
    remarks = [text, unmatched_warning(name, retrieval)]
    return [remark for remark in remarks if remark]


def depths_text(comparison: Comparison) -> str:
    """Say how many documents two runs retrieved. It is empty unless both have retrieval scores."""
    a, b = comparison.a, comparison.b
    if a.retrieval is None or b.retrieval is None:
        return ""
    of_a, of_b = _depth_text(a.retrieval), _depth_text(b.retrieval)
    if of_a == of_b:
        return f"Both retrieved {of_a}.{_left_out_text(a.retrieval)}"
    return f"{a.model} retrieved {of_a}, and {b.model} {of_b}.{_left_out_text(a.retrieval)}"


def retrieval_warnings(sides: Sequence[Side | Standing]) -> list[str]:
    """Say what makes the hit rate, recall and MRR of some runs hard to compare."""
    by_model = {side.model: side.retrieval for side in sides if side.retrieval}
    warnings = [unmatched_warning(model, retrieval) for model, retrieval in by_model.items()]
    if len(by_model) > 1 and any(retrieval.k is None for retrieval in by_model.values()):
        warnings.append(
            "Hit rate, recall and MRR favour a longer list, so check that they return equally many "
            "documents."
        )
    elif len({retrieval.k for retrieval in by_model.values()}) > 1:
        *others, last = (f"k = {each.k} for {model}" for model, each in by_model.items())
        warnings.append(
            f"They retrieved different numbers of documents: {', '.join(others)} and {last}. "
            "Hit rate, recall and MRR favour a longer list, which can only raise them."
        )
    return [warning for warning in warnings if warning]


def with_retrieval_caveats(
    verdict: str, notes: tuple[str, ...], comparison: Comparison, run: Run
) -> tuple[str, tuple[str, ...]]:
    """Add the warnings about retrieval to a verdict that rests on it, and otherwise to its notes."""
    warnings = retrieval_warnings([comparison.a, comparison.b])
    judged_on = file_score_of(run, comparison.metric) or run.spec.scoring.main_file_score
    verdict = " ".join(filter(None, [verdict, _opposite_retrieval_text(comparison, run)]))
    if comparison.rater or not (judged_on and judged_on.retrieval):
        return verdict, (*notes, *warnings)
    # A pass rate would otherwise be taken for that of the answers.
    basis = retrieval_verdict_text(run.spec.scoring) if comparison.units is None else ""
    if run.has_text and run.spec.scoring.is_empty:
        basis = "That is about what was retrieved, and not about the answers."
    return " ".join(filter(None, [verdict, basis, *warnings])), notes


def _opposite_retrieval_text(comparison: Comparison, run: Run) -> str:
    """Give the retrieval figures on which the model that loses the verdict is clearly ahead."""
    if comparison.winner is None:
        return ""
    is_a_winner = comparison.winner == "a"
    leads = []
    for spec in run.spec.scoring.retrieval_scores:
        gap, write = comparison.scorers.get(spec.name), Notation(spec.scale)
        if gap and gap.ci and (gap.ci[0] > 0 if is_a_winner else gap.ci[1] < 0):
            more, less = (gap.b, gap.a) if is_a_winner else (gap.a, gap.b)
            title = RETRIEVAL_TITLES[spec.retrieval or ""]
            leads.append(f"{title} {write.value(more)} against {write.value(less)}")
    loser = comparison.b if is_a_winner else comparison.a
    return f"But {loser.model} retrieves better: {', '.join(leads)}." if leads else ""


def _depth_text(retrieval: Retrieval) -> str:
    if retrieval.k is None:
        return "documents with each call"
    if retrieval.least_k == retrieval.most_k:
        return f"{count(retrieval.k, 'document')} for each case (k = {retrieval.k})"
    return f"{retrieval.least_k} to {retrieval.most_k} documents for a case (usually k = {retrieval.k})"


def _left_out_text(retrieval: Retrieval) -> str:
    if not retrieval.left_out:
        return ""
    return f" The figures leave out {count(retrieval.left_out, 'case')} without relevant ids."
