"""Tables about runs and gates."""

from collections.abc import Mapping, Sequence

from evalcore.analysis.classification import Classes
from evalcore.analysis.dataset_groups import names_within_datasets
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.summaries import Rates, summarise
from evalcore.analysis.usage import Operation, Usage
from evalcore.records.calls import Amount, Limit
from evalcore.records.gates import GateOutcome, Spending
from evalcore.records.models import labels_with_versions
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.text import count
from evalcore.records.text import dollars as dollars_in_words
from evalcore.reports.figures import dollars, duration, number, percent, percent_range
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.costs import budget_text
from evalcore.reports.sentences.samples import sample_text
from evalcore.reports.tables.comparisons import without_repeated_rubric
from evalcore.reports.tables.table import TextTable, when, with_column, without_columns


def _status_text(run: Run) -> str:
    return f"{run.status}, replayed" if run.replayed else run.status


def runs_table(runs: Sequence[Run]) -> TextTable:
    """Tabulate each run's pass rate, always beside its errors and unscored results."""
    if not any(has_scores(run) for run in runs):
        return _answers_table(runs)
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
    for run, name in _with_names(runs):
        summary = summarise(run)
        is_scored = has_scores(run)
        rows.append(
            [
                run.id,
                name,
                percent(summary.pass_rate),
                percent_range(summary.pass_rate_ci),
                _mean_text(summary),
                number(summary.passed if is_scored else None),
                number(summary.failed if is_scored else None),
                number(summary.errors),
                _unscored_text(run),
                _progress_text(run),
            ]
        )
    return _with_datasets(TextTable("Runs", header, rows), runs)


def _with_datasets(table: TextTable, runs: Sequence[Run]) -> TextTable:
    """Add each row's dataset after its model, unless all are the same. `runs` has each row's run."""
    labels = dataset_labels(runs)
    if not labels:
        return table
    return with_column(table, "Dataset", [labels[run.id] for run in runs], after="Model")


def _with_names(runs: Sequence[Run]) -> list[tuple[Run, str]]:
    """Pair each run with its model's name, which has the version if the runs are of several."""
    return list(zip(runs, labels_with_versions([run.spec.model for run in runs]), strict=True))


def _answers_table(runs: Sequence[Run]) -> TextTable:
    """Tabulate runs that only store answers."""
    rows = []
    for run, name in _with_names(runs):
        totals = run.totals
        counts = [number(totals.results - totals.errors), number(totals.errors)]
        rows.append([run.id, name, *counts, _progress_text(run)])
    header = ["Run", "Model", "Answers", "Errors", "Status"]
    return _with_datasets(TextTable("Runs", header, rows), runs)


def _progress_text(run: Run) -> str:
    parts = [_status_text(run)]
    if missing := summarise(run).missing:
        parts.append(f"{missing:,} not run")
    if sample := sample_of(run):
        parts.append(sample_text(sample))
    return ", ".join(parts)


def _mean_text(rates: Rates) -> str:
    """Write a mean score, in its own units if it is a file's."""
    write = Notation(rates.units)
    return write.value(rates.avg_score).followed_by(
        write.basis if rates.avg_score is not None else ""
    )


def history_table(runs: Sequence[Run]) -> TextTable:
    """Tabulate runs as a list to choose from."""
    header = [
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
    ]
    rows = []
    for run, name in _with_names(runs):
        totals = run.totals
        scored_cases: str = number(totals.passes.n)
        if run.spec.limit:
            drawn = f"a random {run.spec.limit:,} of {run.dataset.size:,}"
            is_all_scored = run.spec.scoring.is_empty or totals.passes.n == run.spec.limit
            scored_cases = drawn if is_all_scored else f"{scored_cases} in {drawn}"
        elif run.spec.scoring.is_empty:
            scored_cases = number(run.cases)
        elif totals.passes.n < run.dataset.size:
            scored_cases += f" of {run.dataset.size:,}"
        rows.append(
            [
                run.id,
                when(run.created_at),
                name,
                run.dataset.ref,
                _headline_text(run),
                scored_cases,
                number(totals.errors),
                _unscored_text(run),
                _status_text(run),
                ", ".join(run.tags),
            ]
        )
    return TextTable("Runs", header, rows)


def _headline_text(run: Run) -> str:
    """Write a run's pass rate, with its mean if it is graded by a file's ratings."""
    text: str = percent(run.totals.passes.mean)
    main, mean = run.spec.scoring.main_file_score, run.totals.scores.mean
    if main and main.scale.unit != "verdict" and mean is not None:
        text += f" (mean {Notation(main.scale).value(mean)})"
    if without := run.totals.uncorrected:
        text += (
            f" ({percent(without.passes.mean)} without {count(run.totals.corrected, 'correction')})"
        )
    return text


def _unscored_text(run: Run) -> str:
    """Count the unscored results, which are no failure in a run that was to have no scores."""
    return number(None if run.spec.scoring.is_empty else run.totals.unscored)


def scorers_table(runs: Sequence[Run]) -> TextTable:
    """Tabulate each run's figures on each scorer and criterion."""
    header = ["Model", "Scorer", "Mean score", "95% interval", "Pass rate", "Errors", "Unscored"]
    names = names_within_datasets(runs)
    rows, runs_of_rows = [], []
    for run in runs:
        only_shown = [spec.name for spec in run.spec.scoring.retrieval_scores if not spec.decides]
        scorers = summarise(run).scorer_breakdown
        cells = {
            name: [
                _mean_text(scorer),
                Notation(scorer.units).values(scorer.avg_score_ci),
                percent(None if name in only_shown else scorer.pass_rate),
                number(run.totals.errors),
                number(scorer.unscored),
            ]
            for name, scorer in scorers.items()
        }
        for name, row in without_repeated_rubric(cells).items():
            scorer_name = f"{name} (sample)" if scorers[name].sampled else name
            rows.append([names[run.id], scorer_name, *row])
            runs_of_rows.append(run)
    return _with_datasets(TextTable("Scorers", header, rows), runs_of_rows)


def operations_table(metrics: Mapping[str, Operation]) -> TextTable:
    """Tabulate the calls of each operation."""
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
            name,
            number(operation.count),
            number(operation.cached),
            number(operation.passed),
            number(operation.failed),
            number(operation.errors),
            percent(operation.avg_score),
            number(operation.input_tokens),
            number(operation.output_tokens),
            dollars(operation.cost_usd),
            duration(operation.mean_ms),
            duration(operation.p50_ms),
            duration(operation.p95_ms),
            duration(operation.p99_ms),
        ]
        for name, operation in metrics.items()
    ]
    table = TextTable("Calls", header, rows)
    if not any(operation.passed or operation.failed for operation in metrics.values()):
        # None of these calls made or judged an answer that has a score.
        return without_columns(table, ("Passed", "Failed", "Score"))
    return table


def usage_text(usage: Usage) -> str:
    """State the tokens, the cost, the use of the cache and the budget, in one line."""
    text = (
        f"Tokens: {number(usage.input_tokens)} in, {number(usage.output_tokens)} out. Cost: "
        f"{dollars_in_words(usage.cost_usd)}"
    )
    if unconfirmed := usage.unconfirmed_usd:
        text += f", of which {dollars(unconfirmed)} is the worst case of attempts that reported no usage"
    if usage.lost_usd:
        lost = dollars(usage.lost_usd)
        text += f". Calls in flight when a process was killed, or could not write, may add {lost}"
    if usage.cached_calls:
        text += f". {count(usage.cached_calls, 'call')} came from the cache"
    if usage.commands > 1:
        budget_name = f"{usage.commands} separate budgets, added up"
    else:
        budget_name = "Budget since it was last set, for all runs under it"
    used = Amount(usage.budget_usd_used, usage.budget_tokens_used, usage.budget_calls_used)
    limit = Limit(usd=usage.budget_usd, tokens=usage.budget_tokens, calls=usage.budget_calls)
    return f"{text}. {budget_name}: {budget_text(used, limit)}."


def classes_tables(name: str, classes: Classes) -> list[TextTable]:
    """Tabulate the figures of each label, and the confusion matrix."""
    label_rows = [
        [
            label,
            number(figures.cases, ",.6g"),
            percent(figures.precision),
            percent(figures.recall),
            percent(figures.f1),
        ]
        for label, figures in classes.labels.items()
    ]
    # The expected labels come first, so that right answers lie on the diagonal.
    all_labels = list(classes.labels)
    for cases_by_given in classes.confusion.values():
        all_labels += cases_by_given
    given_labels = list(dict.fromkeys(all_labels))
    confusion_rows = []
    for expected, cases_by_given in classes.confusion.items():
        cells = [number(cases_by_given.get(given, 0), ",.6g") for given in given_labels]
        confusion_rows.append([expected, *cells])
    return [
        TextTable(
            f"Labels of {name} (macro F1 {percent(classes.macro_f1)})",
            ["Label", "Cases", "Precision", "Recall", "F1"],
            label_rows,
        ),
        TextTable("Confusion matrix", ["Expected ↓, given →", *given_labels], confusion_rows),
    ]


def stages_table(gate: GateOutcome) -> TextTable:
    """Tabulate the outcome and the spending of each stage of a gate, and their total."""
    header = ["Stage", "Outcome", "Conditions", "Tokens in", "Tokens out", "Cost", "Time"]
    rows = []
    for stage in gate.stages:
        if stage.passed:
            outcome = "passed"
        elif stage.decided:
            outcome = "FAILED"
        else:
            outcome = "cut short"
        conditions = " ".join(condition.text for condition in stage.conditions)
        rows.append([stage.name, outcome, conditions, *_spending_cells(stage)])
    for name in gate.skipped_stages:
        rows.append([name, "not run", "", "", "", "", ""])
    rows.append(["Total", "", "", *_spending_cells(gate)])
    table = TextTable("Stages", header, rows, whole=True)
    if not gate.has_several_datasets:
        return table
    datasets = [stage.dataset or "" for stage in gate.stages]
    return with_column(
        table, "Dataset", datasets + [""] * (len(rows) - len(datasets)), after="Stage"
    )


def _spending_cells(spending: Spending) -> list[str]:
    return [
        number(spending.input_tokens),
        number(spending.output_tokens),
        dollars(spending.cost_usd),
        duration(spending.seconds * 1000),
    ]
