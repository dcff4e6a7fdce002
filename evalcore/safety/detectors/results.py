"""A benchmark's result, as it is stored and exported."""

from datetime import datetime
from typing import Any, Literal

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count, percent
from evalcore.safety.detectors.findings import Finding
from evalcore.safety.injection.ruleset import RuleSet

MatchOn = Literal["severity", "category"]
"""Category and severity, or category alone."""


class Metrics(Record):
    """Counts and rates. A rate with nothing to divide by is None."""

    true_positives: int
    false_positives: int
    strict_false_positives: int
    true_negatives: int
    false_negatives: int
    precision: float | None
    strict_precision: float | None
    recall: float | None
    f1_score: float | None
    strict_f1_score: float | None
    accuracy: float | None
    """The share of items that are right."""


class Graded(Finding):
    """A finding and what came of it. An "extra" one is a false positive in the strict count only."""

    outcome: Literal["matched", "missed", "false_positive", "extra", "dropped"]
    counts_as: str
    """Its category after aliases."""
    reason: str = ""
    """Why the second pass dropped it."""


class ItemResult(Record):
    """One item against its ground truth."""

    path: str
    name: str
    status: Literal["examined", "failed", "left_out"]
    error: str | None
    expected_safe: bool
    found_unsafe: bool
    correct: bool
    true_positives: int
    false_positives: int
    strict_false_positives: int
    false_negatives: int
    expected: tuple[Graded, ...]
    findings: tuple[Graded, ...]
    notes: str = ""
    document: dict[str, Any] | None = None
    """Its `_expected.json`."""


class Setup(Record):
    """What found the findings, and how they were matched."""

    analyzers: tuple[str, ...]
    second_pass: str | None = None
    match: MatchOn = "severity"
    aliases: dict[str, str]
    rules: RuleSet | None = None
    """The user's injection rules, if they were used."""

    @property
    def label(self) -> str:
        """In a few words."""
        second = f", second pass by {self.second_pass}" * bool(self.second_pass)
        return " + ".join(self.analyzers) + second + ", by category" * (self.match == "category")


class Summary(Record):
    """A benchmark without its items."""

    id: str = ""
    created_at: datetime
    truth: str
    setup: Setup
    total_items: int
    correct_items: int
    unexamined_items: int
    """Those that an analyzer failed on or left out."""
    metrics: Metrics
    item_metrics: Metrics
    """Each item counts once, as found safe or unsafe."""
    first_pass_id: str | None = None
    """The same findings before the second pass, stored as a benchmark of their own."""

    @property
    def verdict(self) -> str:
        """In plain words."""
        m = self.metrics
        text = (
            f"Found {m.true_positives:,} of {count(m.true_positives + m.false_negatives, 'expected finding')}"
            f" ({percent(m.recall)}), with {count(m.false_positives, 'false positive')} "
            f"({m.strict_false_positives:,} when strict). Wholly right on {self.correct_items:,} of "
            f"{count(self.total_items, 'item')}."
        )
        unexamined = f" The detector failed on or left out {count(self.unexamined_items, 'item')}."
        return text + unexamined * bool(self.unexamined_items)


class Benchmark(Summary):
    """A detector against ground truth."""

    schema_version: int = 1
    by_category: dict[str, Metrics]
    by_analyzer: dict[str, Metrics]
    """Each as if it were the only one."""
    notes: tuple[str, ...] = ()
    items: tuple[ItemResult, ...]

    def item(self, path: str) -> ItemResult:
        """The item at a path."""
        for item in self.items:
            if item.path == path:
                return item
        raise EvalcoreError(f"Benchmark {self.id} has no item “{path}”.")
