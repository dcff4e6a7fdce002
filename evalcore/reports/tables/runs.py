"""Tables about runs and gates."""

from collections.abc import Mapping, Sequence

from evalcore.analysis.classification import Classes
from evalcore.analysis.summaries import summarise
from evalcore.analysis.usage import Operation, Usage
from evalcore.records.calls import Amount, Limit
from evalcore.records.gates import GateOutcome, Spending
from evalcore.records.runs import Run
from evalcore.records.text import (
    count,
    dollars,
    duration,
    percent,
    percent_range,
)
from evalcore.reports.sentences.costs import budget_text
from evalcore.reports.tables.table import TextTable, number, when


def status_of(run: Run) -> str:
    """A run's status, and whether its answers are an earlier run's."""
    return run.status + ", replayed" * run.replayed


def runs_table(runs: Sequence[Run]) -> TextTable:
    """Each run's pass rate, always beside its errors and unscored results."""
    header = [
        "Run",
        "Model",
        "Pass rate",
        "95% interval",
        "Score",
        "Passed",
        "Failed",
        "Errors",
        "Unscored",
        "Status",
    ]
    rows = []
    for run in runs:
        s = summarise(run)
        counts = (number(n) for n in (s.passed, s.failed, s.errors, s.unscored))
        status = status_of(run) + f", {s.missing:,} not run" * bool(s.missing)
        rows.append(
            [
                run.id,
                run.model,
                percent(s.pass_rate),
                percent_range(s.pass_rate_ci),
                percent(s.avg_score),
                *counts,
                status,
            ]
        )
    return TextTable("Runs", header, rows)


def history_table(runs: Sequence[Run]) -> TextTable:
    """Runs as a list to choose from."""
    rows = [
        [
            r.id,
            when(r.created_at),
            r.model,
            r.dataset.ref,
            percent(r.totals.passes.mean),
            f"{r.totals.passes.n:,}"
            + f" of {r.dataset.size:,}" * (r.totals.passes.n < r.dataset.size),
            number(r.totals.errors),
            number(r.totals.unscored),
            status_of(r),
            ", ".join(r.tags),
        ]
        for r in runs
    ]
    return TextTable(
        "Runs",
        [
            "Run",
            "Started",
            "Model",
            "Dataset",
            "Pass rate",
            "Cases",
            "Errors",
            "Unscored",
            "Status",
            "Tags",
        ],
        rows,
    )


def scorers_table(runs: Sequence[Run]) -> TextTable:
    """Each run's scorers and criteria."""
    rows = [
        [
            run.model,
            name + " (sample)" * s.sampled,
            percent(s.avg_score),
            percent_range(s.avg_score_ci),
            percent(s.pass_rate),
            number(run.totals.errors),
            number(s.unscored),
        ]
        for run in runs
        for name, s in summarise(run).scorer_breakdown.items()
    ]
    header = ["Model", "Scorer", "Mean score", "95% interval", "Pass rate", "Errors", "Unscored"]
    return TextTable("Scorers", header, rows)


def operations_table(metrics: Mapping[str, Operation]) -> TextTable:
    """The calls, by operation."""
    header = [
        "Operation",
        "Calls",
        "Cached",
        "Passed",
        "Failed",
        "Errors",
        "Score",
        "Tokens in",
        "Tokens out",
        "Cost",
        "Mean latency",
        "P50",
        "P95",
        "P99",
    ]
    rows = [
        [
            *(
                name,
                *map(number, (m.count, m.cached, m.passed, m.failed, m.errors)),
                percent(m.avg_score),
            ),
            *(number(m.input_tokens), number(m.output_tokens), dollars(m.cost_usd)),
            *map(duration, (m.mean_ms, m.p50_ms, m.p95_ms, m.p99_ms)),
        ]
        for name, m in metrics.items()
    ]
    return TextTable("Calls", header, rows)


def usage_text(usage: Usage) -> str:
    """Tokens, cost, cache and budget, in a line."""
    text = (
        f"Tokens: {number(usage.input_tokens)} in, {number(usage.output_tokens)} out. Cost: "
        f"{dollars(usage.cost_usd)}"
    )
    if unconfirmed := usage.unconfirmed_usd:
        text += f", of which {dollars(unconfirmed)} is the worst case of attempts that reported no usage"
    if usage.lost_usd:
        text += f". Calls in flight when a process was killed may add {dollars(usage.lost_usd)}"
    if usage.cached_calls:
        text += f". {count(usage.cached_calls, 'call')} came from the cache"
    used = Amount(usage.budget_usd_used, usage.budget_tokens_used)
    whose = (
        f"{usage.commands} separate budgets, added up"
        if usage.commands > 1
        else "Budget since it was last set, for all runs under it"
    )
    limit = Limit(usd=usage.budget_usd, tokens=usage.budget_tokens)
    return f"{text}. {whose}: {budget_text(used, limit)}."


def classes_tables(name: str, found: Classes) -> list[TextTable]:
    """Per-label figures and the confusion matrix."""
    given = list(
        dict.fromkeys(
            [*found.labels, *(label for row in found.confusion.values() for label in row)]
        )
    )
    figures = [
        [label, f"{f.cases:,.6g}", *map(percent, (f.precision, f.recall, f.f1))]
        for label, f in found.labels.items()
    ]
    matrix = [
        [label, *(f"{row.get(other, 0):,.6g}" for other in given)]
        for label, row in found.confusion.items()
    ]
    return [
        TextTable(
            f"Labels of {name} (macro F1 {percent(found.macro_f1)})",
            ["Label", "Cases", "Precision", "Recall", "F1"],
            figures,
        ),
        TextTable("Confusion matrix", ["Expected ↓, given →", *given], matrix),
    ]


def stages_table(gate: GateOutcome) -> TextTable:
    """Each stage, and the total."""

    def spending(s: Spending) -> list[str]:
        return [
            number(s.input_tokens),
            number(s.output_tokens),
            dollars(s.cost_usd),
            duration(s.seconds * 1000),
        ]

    rows = [
        [
            s.name,
            "passed" if s.passed else "FAILED" if s.decided else "cut short",
            " ".join(c.text for c in s.conditions),
            *spending(s),
        ]
        for s in gate.stages
    ]
    rows += [[name, "not run", "", "", "", "", ""] for name in gate.skipped_stages]
    header = ["Stage", "Outcome", "Conditions", "Tokens in", "Tokens out", "Cost", "Time"]
    return TextTable("Stages", header, [*rows, ["Total", "", "", *spending(gate)]], whole=True)
