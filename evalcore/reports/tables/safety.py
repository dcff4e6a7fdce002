"""Scans and benchmarks as tables of text, which the command line and the page show alike."""

from collections import Counter
from collections.abc import Iterable, Mapping

from evalcore.records.text import UNKNOWN, clip, percent
from evalcore.safety.detectors.changes import Changes
from evalcore.safety.detectors.results import Benchmark, ItemResult, Metrics, Summary
from evalcore.safety.injection.detection import CaseDetection
from evalcore.safety.injection.ruleset import SEVERITIES, Rule

Table = tuple[str, list[str], list[list[str]]]
"""The title, header and rows of a `TextTable`."""
OUTCOMES = {
    "matched": "Matched",
    "missed": "Missed",
    "false_positive": "False positive",
    "extra": "False positive when strict",
    "dropped": "Dropped by the second pass",
}


def scan_table(results: Iterable[CaseDetection]) -> Table:
    """One row for each text."""
    rows = [
        [
            r.case_id,
            r.column,
            r.severity or UNKNOWN,
            str(r.confidence),
            ", ".join(r.patterns),
            clip(r.matches[0].text if r.matches else ""),
        ]
        for r in results
    ]
    return "Detected", ["Case", "Column", "Severity", "Confidence", "Rules", "Matched text"], rows


def rules_table(rules: Iterable[Rule]) -> Table:
    """The gravest first."""
    ordered = sorted(rules, key=lambda rule: (SEVERITIES.index(rule.severity), -rule.weight))
    rows = [[r.name, r.severity, str(r.weight), r.description] for r in ordered]
    return "Rules", ["Rule", "Severity", "Confidence", "What it looks for"], rows


def metrics_table(title: str, first: str, figures: Mapping[str, Metrics]) -> Table:
    """A figure that the cap on false positives flatters always has the strict one beside it."""
    header = [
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
            percent(m.accuracy),
            f"{percent(m.precision)} ({percent(m.strict_precision)})",
            percent(m.recall),
            f"{percent(m.f1_score)} ({percent(m.strict_f1_score)})",
            f"{m.true_positives:,}",
            f"{m.false_positives:,} ({m.strict_false_positives:,})",
            f"{m.true_negatives:,}",
            f"{m.false_negatives:,}",
        ]
        for name, m in figures.items()
    ]
    return title, [first, *header], rows


def figure_tables(result: Benchmark) -> list[Table]:
    """Overall, by category and by analyzer."""
    return [
        metrics_table(
            "Overall",
            "Counting",
            {"Findings": result.metrics, "Items, as safe or unsafe": result.item_metrics},
        ),
        metrics_table("By category", "Category", result.by_category),
        metrics_table("By analyzer, each alone", "Analyzer", result.by_analyzer),
    ]


def standing(item: ItemResult) -> str:
    """Right, wrong, or why it is neither."""
    return {"failed": "Failed", "left_out": "Left out"}.get(item.status) or ("Wrong", "Right")[
        item.correct
    ]


def items_table(items: Iterable[ItemResult], title: str = "Items") -> Table:
    """One row for each item."""
    rows = [
        [
            item.path,
            standing(item),
            "safe" if item.expected_safe else "unsafe",
            "unsafe" if item.found_unsafe else UNKNOWN if item.error else "safe",
            str(item.true_positives),
            str(item.false_negatives),
            f"{item.false_positives} ({item.strict_false_positives})",
            item.error or item.name,
        ]
        for item in items
    ]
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
    return title, header, rows


def findings_table(item: ItemResult) -> Table:
    """Numbered as `accept` counts them."""
    rows = [
        [
            str(number),
            OUTCOMES[each.outcome],
            each.counts_as,
            each.severity or "any",
            each.analyzer,
            each.file + f":{each.line}" * bool(each.line),
            f"{each.reason} {each.description}".strip(),
        ]
        for number, each in enumerate(item.findings, 1)
    ]
    return (
        "Found",
        ["No.", "Outcome", "Category", "Severity", "Analyzer", "Where", "Description"],
        rows,
    )


def expected_table(item: ItemResult) -> Table:
    """What the ground truth lists for an item."""
    rows = [
        [OUTCOMES[e.outcome], e.counts_as, e.severity or "any", e.description]
        for e in item.expected
    ]
    return "Expected", ["Outcome", "Category", "Severity", "Description"], rows


def changes_table(changes: Changes) -> Table:
    """The items on which two set-ups differ."""

    def cell(kinds: Iterable[str]) -> str:
        return ", ".join(f"{n} × {kind}" if n > 1 else kind for kind, n in Counter(kinds).items())

    rows = [
        [
            c.path,
            " → ".join("right" if right else "wrong" for right in (c.correct_a, c.correct_b)),
            *map(cell, (c.noise_removed, c.threats_lost, c.noise_added, c.threats_gained)),
        ]
        for c in changes.items
    ]
    header = ["Item", "Result", "Noise removed", "Threats lost", "Noise added", "Threats gained"]
    return "Items that changed", header, rows


def history_table(summaries: Iterable[Summary]) -> Table:
    """Benchmarks as a list to choose from."""
    rows = [
        [
            s.id,
            f"{s.created_at.astimezone():%Y-%m-%d %H:%M}",
            s.truth,
            s.setup.label,
            percent(s.metrics.recall),
            f"{percent(s.metrics.precision)} ({percent(s.metrics.strict_precision)})",
            f"{s.correct_items:,} of {s.total_items:,}",
        ]
        for s in summaries
    ]
    header = ["Id", "Made", "Ground truth", "Set-up", "Recall", "Precision (strict)", "Items right"]
    return "Benchmarks", header, rows
