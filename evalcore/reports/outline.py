"""What a report says to a reader, in order, whatever its format."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from evalcore.analysis.classification import classes
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.leaderboard import leaderboard
from evalcore.analysis.metrics import overlap_scorers
from evalcore.analysis.summaries import summarise
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE, Result
from evalcore.records.runs import Run
from evalcore.records.text import count, percent, percent_range
from evalcore.reports import tables
from evalcore.reports.content import ReportContent, reason_of
from evalcore.reports.sentences.comparisons import (
    cases_text,
    early_stop_text,
    left_out_of,
    overlap_text,
    what_is_still_possible,
)
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.reports.tables import TextTable
from evalcore.store.queries import Measure


@dataclass
class Outline:
    """The answer first, then figures, then cases."""

    title: str
    verdict: str
    lines: list[str]
    figures: list[TextTable]
    cases: list[TextTable] = field(default_factory=list)


def outline(content: ReportContent, *, detailed: bool, examples: int = 0) -> Outline:
    """`examples` is the most cases to show of each kind."""
    c, runs = content.comparison, content.runs
    lines = [*(_comparison_lines(c) if c else ()), *content.notes]
    lines += [run.reason for run in runs if run.reason and run.status != "completed"]
    lines += [
        line
        for run in runs
        for line in run_lines(content, run)
        if not any(line in said for said in lines)
    ]
    if content.head.metrics or content.head.usage.budget_usd_used:
        apart = " The pairwise judge's calls are not in this." * bool(c and c.pairwise)
        lines.append(tables.usage_text(content.head.usage) + apart)
    figures = [
        *([tables.stages_table(content.gate)] if content.gate else []),
        tables.runs_table(runs),
    ]
    if c and c.pairwise:
        figures.append(tables.pairwise_table(c.pairwise))
    if detailed:
        figures += (
            [tables.gaps_table(c), tables.slices_table(c), tables.costs_table(c)]
            if c
            else [tables.scorers_table(runs)]
        )
        for run in runs:
            for name, found in classes(content.store, run).items():
                figures += tables.classes_tables(f"{run.model}, {name}", found)
        figures.append(tables.operations_table(content.head.metrics))
    cases = list(_cases(content, examples)) if examples else []
    shown = ([grid for grid in grids_ if grid.rows] for grids_ in (figures, cases))
    return Outline(content.title, _verdict(content), list(dict.fromkeys(lines)), *shown)


def _verdict(content: ReportContent) -> str:
    if decision := content.gate or content.comparison:
        return decision.verdict
    if len(content.runs) == 1:
        return run_verdict(content.runs[0])
    try:
        return leaderboard(content.store, content.runs).verdict
    except EvalcoreError as error:
        return f"No verdict. {error}"


def run_verdict(run: Run) -> str:
    """One run in a sentence, which never hides the cases without a score."""
    s, scored = summarise(run), run.totals.passes.n
    if not scored:
        return f"{run.model} has no scored case among {run.cases:,}."
    among = cases_text(scored, s.distinct_questions)
    if scored < run.cases:
        among = f"the {scored:,} scored cases among {run.cases:,}"
        if s.distinct_questions != scored:
            among += f", {count(s.distinct_questions or 0, 'distinct question')}"
    clauses = [
        f"{run.model} passed {percent(s.pass_rate)} of {among} (95% interval "
        f"{percent_range(s.pass_rate_ci)})"
    ]
    if left_out := left_out_of(run):
        clauses.append(f"that leaves out {left_out}")
    if overlap := overlap_scorers(run, Measure()):
        clauses.append(overlap_text(overlap))
    return "; ".join(clauses) + "."


def _comparison_lines(c: Comparison) -> list[str]:
    repeated = max(c.a.repeats, c.b.repeats) > 1
    basis = "In how often a case's repeats pass" if repeated else "In passes and fails"
    moved = (
        f"{basis}, from {c.a.model} to {c.b.model}: {count(c.regressions, 'regression')} and "
        f"{count(c.improvements, 'improvement')}."
    )
    lines = (
        what_is_still_possible(c),
        moved,
        early_stop_text(c),
        c.pairwise and c.pairwise.verdict,
        *c.notes,
    )
    return [line for line in lines if line]


def run_lines(content: ReportContent, run: Run) -> Iterator[str]:
    """What a reader should know of a run, beside its figures."""
    for status, n, noun in (
        ("error", run.totals.errors, "error"),
        ("unscored", run.totals.unscored, "unscored result"),
    ):
        for case, result in content.examples(run, status, 1) if n else ():
            yield f"{run.model} has {count(n, noun)}. Case {case.id}: {reason_of(result)}"
    for name, judged in run.totals.scorers.items():
        if judged.sampled and name == JUDGE:
            yield (
                f"{run.model}, on the judge's sample, which stays out of the pass rate: "
                f"{judged.passed:,} passed, "
                f"{judged.failed:,} failed and {judged.unscored:,} unscored."
            )
    if run.totals.flagged:
        yield (
            f"{run.model} has {count(run.totals.flagged, 'flagged answer')}: empty, cut off, "
            "refused, only a tool call, or addressing the judge."
        )
    if run.spec.repeats > 1:
        yield (
            f"{run.model}: {run.totals.unstable:,} of {count(run.cases, 'case')} both passed "
            f"and failed over {run.spec.repeats} repeats."
        )
    if warning := self_judging_warning(run.spec.scoring.judge, [run.spec.model]):
        yield warning


def _cases(content: ReportContent, limit: int) -> Iterator[TextTable]:
    def title(name: str, total: int) -> str:
        return f"{name} ({limit:,} of {total:,})" if total > limit else name

    if c := content.comparison:
        rows = [
            [
                p.case.id,
                p.case.readable_input,
                p.case.expected or "",
                _output(p.a, "passed"),
                _output(p.b, "failed"),
            ]
            for p in content.regressions(limit)
        ]
        header = ["Case", "Input", "Expected", f"{c.a.model} (passed)", f"{c.b.model} (failed)"]
        yield TextTable(title("Regressions", c.regressions), header, rows)
        return
    for run in content.runs:
        rows = [
            [
                case.id,
                case.readable_input,
                case.expected or "",
                result.answer.output or "",
                reason_of(result),
            ]
            for case, result in content.examples(run, "failed", limit)
        ]
        yield TextTable(
            title(f"Failures of {run.model}", run.totals.failed),
            ["Case", "Input", "Expected", "Output", "Why"],
            rows,
        )


def _output(results: list[Result], status: str) -> str:
    return next((r for r in results if r.status == status), results[0]).answer.output or ""
