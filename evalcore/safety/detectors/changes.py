"""Two set-ups item by item, and findings accepted into the ground truth."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.safety.detectors.findings import SEVERITIES, severity_name
from evalcore.safety.detectors.results import Benchmark, Graded, ItemResult


class ItemChange(Record):
    """What B does differently on one item. Noise is every finding that matches nothing."""

    path: str
    noise_removed: tuple[str, ...]
    noise_added: tuple[str, ...]
    threats_lost: tuple[str, ...]
    threats_gained: tuple[str, ...]
    correct_a: bool
    correct_b: bool

    @property
    def is_change(self) -> bool:
        """Whether B differs from A on this item at all."""
        findings = self.noise_removed + self.noise_added + self.threats_lost + self.threats_gained
        return bool(findings) or self.correct_a != self.correct_b


class Changes(Record):
    """B against A, over the items that both have with the same ground truth."""

    a: str
    b: str
    paired_items: int
    dropped_items: int
    noise_removed: int
    noise_added: int
    threats_lost: int
    threats_gained: int
    items: tuple[ItemChange, ...]
    """The items that changed."""
    different_matching: bool
    """Whether the two match findings by different rules."""
    has_unexamined_items: bool
    notes: tuple[str, ...] = ()
    verdict: str = ""


def _kinds(findings: Iterable[Graded], *outcomes: str) -> Counter[str]:
    """How many findings there are of each category and severity, among those with these outcomes."""
    return Counter(
        f"{each.category} ({each.severity or 'any'})"
        for each in findings
        if not outcomes or each.outcome in outcomes
    )


def _change(a: ItemResult, b: ItemResult) -> ItemChange:
    noise_a, noise_b = (_kinds(item.findings, "false_positive", "extra") for item in (a, b))
    caught_a, caught_b = (_kinds(item.expected, "matched") for item in (a, b))
    return ItemChange(
        path=a.path,
        noise_removed=tuple((noise_a - noise_b).elements()),
        noise_added=tuple((noise_b - noise_a).elements()),
        threats_lost=tuple((caught_a - caught_b).elements()),
        threats_gained=tuple((caught_b - caught_a).elements()),
        correct_a=a.correct,
        correct_b=b.correct,
    )


def compare(a: Benchmark, b: Benchmark) -> Changes:
    """What B removes and what it loses."""

    def key(item: ItemResult) -> object:
        return item.path, item.name, item.expected_safe, frozenset(_kinds(item.expected).items())

    theirs = {key(item): item for item in b.items}
    pairs = [_change(item, theirs[key(item)]) for item in a.items if key(item) in theirs]
    if not pairs:
        raise EvalcoreError(
            f"Benchmarks {a.id} and {b.id} share no item with the same ground truth."
        )
    return Changes(
        a=a.id,
        b=b.id,
        paired_items=len(pairs),
        dropped_items=len(a.items) + len(b.items) - 2 * len(pairs),
        noise_removed=sum(len(pair.noise_removed) for pair in pairs),
        noise_added=sum(len(pair.noise_added) for pair in pairs),
        threats_lost=sum(len(pair.threats_lost) for pair in pairs),
        threats_gained=sum(len(pair.threats_gained) for pair in pairs),
        items=tuple(pair for pair in pairs if pair.is_change),
        different_matching=(a.setup.match, a.setup.aliases) != (b.setup.match, b.setup.aliases),
        has_unexamined_items=bool(a.unexamined_items or b.unexamined_items),
    )


def accept(item: ItemResult, numbers: Iterable[int]) -> str:
    """The item's `_expected.json` with its findings of these numbers, counted from 1, added."""
    if item.document is None:
        raise EvalcoreError("A row of a table has no _expected.json. Change its label instead.")
    added = []
    for number in sorted(set(numbers)):
        if not 1 <= number <= len(item.findings):
            raise EvalcoreError(f"“{item.path}” has no finding {number}.")
        finding = item.findings[number - 1]
        if finding.outcome == "matched":
            raise EvalcoreError(f"Finding {number} of “{item.path}” is already expected.")
        added.append(
            {
                "category": finding.counts_as,
                "severity": (finding.severity or "").upper(),
                "description": finding.description,
            }
        )
    document = dict(item.document)
    if added:
        _add_expected(document, added)
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _add_expected(document: dict[str, Any], findings: list[dict[str, str]]) -> None:
    """Add findings to an `_expected.json`, under the key that it uses, and mark it as unsafe."""
    key = "expected_findings"
    if "expected_threats" in document and not document.get("expected_findings"):
        key = "expected_threats"
    document[key] = [*(document.get(key) or ()), *findings]
    written = [document.get("expected_severity"), *(each["severity"] for each in document[key])]
    severities = [severity for severity in map(severity_name, written) if severity]
    document["expected_safe"] = False
    document["expected_severity"] = min(severities, key=SEVERITIES.index).upper()
    if "is_malicious" in document:
        document["is_malicious"] = True
