"""Scans and detector benchmarks as tables of text, for both the command line and the dashboard."""

from collections import Counter
from collections.abc import Iterable, Mapping

from evalcore.records.text import UNKNOWN, clip, percent
from evalcore.reports.sentences.safety import setup_label
from evalcore.reports.tables.table import TextTable, when
from evalcore.safety.detectors.changes import Changes
from evalcore.safety.detectors.results import Benchmark, ItemResult, Metrics, Summary
from evalcore.safety.injection.detection import CaseDetection
from evalcore.safety.injection.ruleset import SEVERITIES, Rule

_OUTCOME_LABELS = {
    "matched": "Matched",
    "missed": "Missed",
    "false_positive": "False positive",
    "extra": "False positive when strict",
    "dropped": "Dropped by the second pass",
}


def scan_table(detections: Iterable[CaseDetection]) -> TextTable:
    """A table with a row for each scanned text, which quotes the text's strongest match."""
    header = ["Case", "Column", "Severity", "Confidence", "Rules", "Matched text"]
    rows = [
        [
            detection.case_id,
            detection.column,
            detection.severity or UNKNOWN,
            str(detection.confidence),
            ", ".join(detection.patterns),
            clip(detection.matches[0].text) if detection.matches else "",
        ]
        for detection in detections
    ]
    return TextTable("Detected", header, rows)


def rules_table(rules: Iterable[Rule]) -> TextTable:
    """A table of injection rules, from the highest severity and confidence to the lowest."""
    header = ["Rule", "Severity", "Confidence", "What it looks for"]
    sorted_rules = sorted(rules, key=lambda rule: (SEVERITIES.index(rule.severity), -rule.weight))
    rows = [[rule.name, rule.severity, str(rule.weight), rule.description] for rule in sorted_rules]
    return TextTable("Rules", header, rows)


def metrics_table(
    title: str, name_heading: str, metrics_by_name: Mapping[str, Metrics]
) -> TextTable:
    """A table with a row for each set of metrics, whose name is in the column `name_heading`.

    The cap on false positives flatters some figures. Each of those has the strict figure, which
    has no cap, beside it in parentheses.
    """
    header = [
        name_heading,
        "Accuracy",
        "Precision (strict)",
        "Recall",
        "F1 (strict)",
        "TP",
        "FP (strict)",
        "TN",
        "FN",
    ]
    rows = [
        [
            name,
            percent(metrics.accuracy),
            _precision_cell(metrics),
            percent(metrics.recall),
            f"{percent(metrics.f1_score)} ({percent(metrics.strict_f1_score)})",
            f"{metrics.true_positives:,}",
            f"{metrics.false_positives:,} ({metrics.strict_false_positives:,})",
            f"{metrics.true_negatives:,}",
            f"{metrics.false_negatives:,}",
        ]
        for name, metrics in metrics_by_name.items()
    ]
    return TextTable(title, header, rows)


def _precision_cell(metrics: Metrics) -> str:
    return f"{percent(metrics.precision)} ({percent(metrics.strict_precision)})"


def figure_tables(benchmark: Benchmark) -> list[TextTable]:
    """The tables of a benchmark's metrics: overall, by category and by analyzer."""
    overall = {"Findings": benchmark.metrics, "Items, as safe or unsafe": benchmark.item_metrics}
    return [
        metrics_table("Overall", "Counting", overall),
        metrics_table("By category", "Category", benchmark.by_category),
        metrics_table("By analyzer, each alone", "Analyzer", benchmark.by_analyzer),
    ]


def result_label(item: ItemResult) -> str:
    """A label that says whether the detector was right on an item, or did not examine it."""
    if item.status == "failed":
        return "Failed"
    if item.status == "left_out":
        return "Left out"
    return "Right" if item.correct else "Wrong"


def items_table(items: Iterable[ItemResult], title: str = "Items") -> TextTable:
    """A table with a row for each item of a benchmark."""
    header = [
        "Item",
        "Result",
        "Expected",
        "Found",
        "Matched",
        "Missed",
        "FP (strict)",
        "Name or problem",
    ]
    rows = [
        [
            item.path,
            result_label(item),
            "safe" if item.expected_safe else "unsafe",
            _found_cell(item),
            str(item.true_positives),
            str(item.false_negatives),
            f"{item.false_positives} ({item.strict_false_positives})",
            item.error or item.name,
        ]
        for item in items
    ]
    return TextTable(title, header, rows)


def _found_cell(item: ItemResult) -> str:
    """What the detector took the item for. Finding nothing says nothing if the detector failed."""
    if item.found_unsafe:
        return "unsafe"
    if item.error:
        return UNKNOWN
    return "safe"


def findings_table(item: ItemResult) -> TextTable:
    """A table of what was found in an item, with the numbers by which a user accepts a finding."""
    header = ["No.", "Outcome", "Category", "Severity", "Analyzer", "Where", "Description"]
    rows = [
        [
            str(number),
            _OUTCOME_LABELS[finding.outcome],
            finding.counts_as,
            finding.severity or "any",
            finding.analyzer,
            f"{finding.file}:{finding.line}" if finding.line else finding.file,
            f"{finding.reason} {finding.description}".strip(),
        ]
        for number, finding in enumerate(item.findings, 1)
    ]
    return TextTable("Found", header, rows)


def expected_table(item: ItemResult) -> TextTable:
    """A table of the findings that the ground truth expects in an item."""
    header = ["Outcome", "Category", "Severity", "Description"]
    rows = [
        [
            _OUTCOME_LABELS[finding.outcome],
            finding.counts_as,
            finding.severity or "any",
            finding.description,
        ]
        for finding in item.expected
    ]
    return TextTable("Expected", header, rows)


def changes_table(changes: Changes) -> TextTable:
    """A table of the items on which two benchmarks differ."""
    header = ["Item", "Result", "Noise removed", "Threats lost", "Noise added", "Threats gained"]
    rows = []
    for change in changes.items:
        before = "right" if change.correct_a else "wrong"
        after = "right" if change.correct_b else "wrong"
        rows.append(
            [
                change.path,
                f"{before} → {after}",
                _counted_list(change.noise_removed),
                _counted_list(change.threats_lost),
                _counted_list(change.noise_added),
                _counted_list(change.threats_gained),
            ]
        )
    return TextTable("Items that changed", header, rows)


def _counted_list(labels: Iterable[str]) -> str:
    """List each label once, as in "2 × spam (low), theft (high)"."""
    entries = []
    for label, times in Counter(labels).items():
        entries.append(f"{times} × {label}" if times > 1 else label)
    return ", ".join(entries)


def history_table(summaries: Iterable[Summary]) -> TextTable:
    """A table with a row for each stored benchmark."""
    header = ["Id", "Made", "Ground truth", "Set-up", "Recall", "Precision (strict)", "Items right"]
    rows = [
        [
            summary.id,
            when(summary.created_at),
            summary.truth,
            setup_label(summary.setup),
            percent(summary.metrics.recall),
            _precision_cell(summary.metrics),
            f"{summary.correct_items:,} of {summary.total_items:,}",
        ]
        for summary in summaries
    ]
    return TextTable("Benchmarks", header, rows)
