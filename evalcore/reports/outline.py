"""What a report says to a reader, in order, whatever its format."""

from dataclasses import dataclass

from evalcore.analysis.classification import classes_by_scorer
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.file_disagreement import file_disagreement
from evalcore.analysis.leaderboard import leaderboard
from evalcore.analysis.metrics import resolve_metric
from evalcore.analysis.usage import pairwise_jobs_among
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.content import ReportContent
from evalcore.reports.sentences.comparisons import (
    changed_cases_text,
    early_stop_text,
    what_is_still_possible,
)
from evalcore.reports.sentences.file_scores import disagreement_sentences
from evalcore.reports.sentences.leaderboards import describe_leaderboard
from evalcore.reports.sentences.runs import reason_of, run_verdict
from evalcore.reports.tables import TextTable


@dataclass(kw_only=True)
class Outline:
    """The text of a report: the verdict, the lines that qualify it, then tables."""

    title: str
    verdict: str
    lines: list[str]
    figures: list[TextTable]
    cases: list[TextTable]


def outline(content: ReportContent, *, detailed: bool, examples: int = 0) -> Outline:
    """Lay out a report. `examples` is the greatest number of cases to show in each table."""
    verdict = _verdict(content)
    figures = _main_tables(content)
    if detailed:
        figures += _detailed_tables(content)
    cases = _case_tables(content, examples) if examples else []
    return Outline(
        title=content.title,
        verdict=verdict,
        lines=_lines(content, verdict),
        figures=[table for table in figures if table.rows],
        cases=[table for table in cases if table.rows],
    )


def _verdict(content: ReportContent) -> str:
    if content.gate:
        return content.gate.verdict
    if content.comparison:
        return content.comparison.verdict
    if len(content.runs) == 1:
        return run_verdict(content.runs[0])
    try:
        return describe_leaderboard(leaderboard(content.store, content.runs)).verdict
    except EvalcoreError as error:
        return f"No verdict. {error}"


def _lines(content: ReportContent, verdict: str) -> list[str]:
    comparison = content.comparison
    lines = _comparison_lines(comparison) if comparison else _disagreement_lines(content)
    # The reason why two runs cannot be compared may already be the verdict.
    lines += [note for note in content.notes if note not in verdict]
    lines += [run.reason for run in content.runs if run.reason and run.status != "completed"]
    already_said = "\n".join(lines)
    for run in content.runs:
        lines += [remark for remark in content.remarks(run) if remark not in already_said]
    if content.head.metrics or content.head.usage.budget_usd_used:
        usage = tables.usage_text(content.head.usage)
        judges = [job.models[0].label for job in pairwise_jobs_among(content.store, content.runs)]
        if comparison and comparison.pairwise and comparison.pairwise.judge not in judges:
            usage += " The pairwise judge's calls are not on record with these runs, nor in this."
        lines.append(usage)
    return list(dict.fromkeys(lines))


def _disagreement_lines(content: ReportContent) -> list[str]:
    found = {content.names[run.id]: file_disagreement(content.store, run) for run in content.runs}
    by_model = {model: disagreement for model, disagreement in found.items() if disagreement}
    return list(disagreement_sentences(by_model) or ())


def _comparison_lines(comparison: Comparison) -> list[str]:
    lines = []
    if still_possible := what_is_still_possible(comparison):
        lines.append(still_possible)
    lines.append(changed_cases_text(comparison))
    if early_stop := early_stop_text(comparison):
        lines.append(early_stop)
    if comparison.pairwise and comparison.pairwise.judge != comparison.rater:
        lines.append(comparison.pairwise.verdict)
    lines += comparison.notes
    return lines


def _main_tables(content: ReportContent) -> list[TextTable]:
    figures = []
    if content.gate:
        figures.append(tables.stages_table(content.gate))
    figures.append(tables.ratings_table(content.ratings))
    figures.append(tables.runs_table(content.runs))
    if content.comparison and content.comparison.pairwise:
        figures.append(tables.pairwise_table(content.comparison.pairwise))
    return figures


def _detailed_tables(content: ReportContent) -> list[TextTable]:
    if comparison := content.comparison:
        figures = [
            tables.gaps_table(comparison),
            tables.slices_table(comparison),
            tables.costs_table(comparison),
        ]
    else:
        figures = [tables.scorers_table(content.runs)]
    for run in content.runs:
        for scorer, classes in classes_by_scorer(content.store, run).items():
            figures += tables.classes_tables(f"{content.names[run.id]}, {scorer}", classes)
    figures.append(tables.operations_table(content.head.metrics))
    return figures


def _case_tables(content: ReportContent, limit: int) -> list[TextTable]:
    if content.comparison:
        return [_regressions_table(content, content.comparison, limit)]
    return [_failures_table(content, run, limit) for run in content.runs]


def _regressions_table(content: ReportContent, comparison: Comparison, limit: int) -> TextTable:
    if comparison.units:
        return _worse_scores_table(content, comparison, limit)
    better, worse = ("preferred", "not preferred") if comparison.rater else ("passed", "failed")
    header = [
        "Case",
        "Input",
        "Expected",
        f"{comparison.a.model} ({better})",
        f"{comparison.b.model} ({worse})",
    ]
    rows = [
        [
            pair.case.id,
            pair.case.readable_input,
            " or ".join(pair.case.readable_answers),
            _output_with_status(pair.a, "passed"),
            _output_with_status(pair.b, "failed"),
        ]
        for pair in content.regressions(limit)
    ]
    return TextTable(_title_with_count("Regressions", limit, comparison.regressions), header, rows)


def _worse_scores_table(content: ReportContent, comparison: Comparison, limit: int) -> TextTable:
    """Tabulate the cases in which a file's score is worse for B, each answer after its cell."""
    header = ["Case", "Input", "Expected", comparison.a.model, comparison.b.model]
    metric, _ = resolve_metric(content.runs[0], content.runs[1], comparison.metric)
    rows = [
        [
            pair.case.id,
            pair.case.readable_input,
            " or ".join(pair.case.readable_answers),
            _cells_and_output(pair.a, metric.a.scorers[0]),
            _cells_and_output(pair.b, metric.b.scorers[0]),
        ]
        for pair in content.regressions(limit)
    ]
    return TextTable(_title_with_count("Regressions", limit, comparison.regressions), header, rows)


def _cells_and_output(results: list[Result], score: str) -> str:
    """Write the file's cell for each repeat, and then the first answer."""
    scored = [result for result in results if score in result.scores]
    cells = ", ".join(filter(None, (result.scores[score].extracted for result in scored)))
    return f"[{cells}] {scored[0].answer.output or ''}".strip()


def _failures_table(content: ReportContent, run: Run, limit: int) -> TextTable:
    rows = [
        [
            case.id,
            case.readable_input,
            " or ".join(case.readable_answers),
            result.answer.output or "",
            reason_of(result),
        ]
        for case, result in content.examples(run, "failed", limit)
    ]
    failed_cases = len(content.store.results.positions(run.results_id, "failed"))
    title = _title_with_count(f"Failures of {content.names[run.id]}", limit, failed_cases)
    return TextTable(title, ["Case", "Input", "Expected", "Output", "Why"], rows)


def _title_with_count(title: str, limit: int, total: int) -> str:
    return f"{title} ({limit:,} of {total:,})" if total > limit else title


def _output_with_status(results: list[Result], status: str) -> str:
    """Return the output of the first repeat with this status, or else of the first repeat."""
    for result in results:
        if result.status == status:
            return result.answer.output or ""
    return results[0].answer.output or ""
