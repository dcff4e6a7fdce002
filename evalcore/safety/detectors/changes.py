"""Two set-ups item by item, and findings accepted into the ground truth."""

import json
from collections import Counter
from collections.abc import Iterable

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count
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
    """Those that changed."""
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str:
        """In plain words."""
        return (
            f"Against benchmark {self.a}, benchmark {self.b} removes "
            f"{count(self.noise_removed, 'noisy finding')} and loses "
            f"{count(self.threats_lost, 'real threat')}. "
            f"It adds {count(self.noise_added, 'noisy finding')} and gains "
            f"{count(self.threats_gained, 'real threat')}, over {count(self.paired_items, 'item')}."
        )


def _kinds(findings: Iterable[Graded], *outcomes: str) -> Counter[str]:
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
    kinds = ("noise_removed", "noise_added", "threats_lost", "threats_gained")
    dropped = len(a.items) + len(b.items) - 2 * len(pairs)
    notes = {
        f"Left out: {count(dropped, 'item')} without a twin in the other benchmark.": dropped,
        "They match findings by different rules, which alone can explain a change.": (
            (a.setup.match, a.setup.aliases) != (b.setup.match, b.setup.aliases)
        ),
        "Some items were not examined, which counts as finding nothing there.": (
            a.unexamined_items + b.unexamined_items
        ),
    }
    return Changes(
        a=a.id,
        b=b.id,
        paired_items=len(pairs),
        dropped_items=dropped,
        items=tuple(
            c for c in pairs if c.correct_a != c.correct_b or any(getattr(c, k) for k in kinds)
        ),
        notes=tuple(note for note, applies in notes.items() if applies),
        **{kind: sum(len(getattr(change, kind)) for change in pairs) for kind in kinds},
    )


def accept(item: ItemResult, numbers: Iterable[int]) -> str:
    """The item's `_expected.json` with its findings of these numbers, counted from 1, added."""
    if item.document is None:
        raise EvalcoreError("A row of a table has no _expected.json. Change its label instead.")
    added = []
    for number in sorted(set(numbers)):
        if not 1 <= number <= len(item.findings):
            raise EvalcoreError(f"“{item.path}” has no finding {number}.")
        each = item.findings[number - 1]
        if each.outcome == "matched":
            raise EvalcoreError(f"Finding {number} of “{item.path}” is already expected.")
        severity = (each.severity or "").upper()
        added.append(
            {"category": each.counts_as, "severity": severity, "description": each.description}
        )
    document = dict(item.document)
    if added:
        threats = "expected_threats" in document and not document.get("expected_findings")
        key = "expected_threats" if threats else "expected_findings"
        document[key] = [*(document.get(key) or ()), *added]
        levels = (document.get("expected_severity"), *(each["severity"] for each in document[key]))
        worst = min(filter(None, map(severity_name, levels)), key=SEVERITIES.index)
        document |= {"expected_safe": False, "expected_severity": worst.upper()}
        document |= {"is_malicious": True} if "is_malicious" in document else {}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
