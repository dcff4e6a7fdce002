"""Scans and benchmarks of detectors, in plain words."""

from collections.abc import Sequence
from typing import TypeVar

from evalcore.records.text import count, percent
from evalcore.safety.detectors.changes import Changes
from evalcore.safety.detectors.results import Setup, Summary
from evalcore.safety.injection.detection import CaseDetection, Scan

SummaryT = TypeVar("SummaryT", bound=Summary)


def describe_scan(findings: Sequence[CaseDetection], notes: Sequence[str]) -> Scan:
    """A scan of these findings, with its sentences."""
    attacks = sum(finding.detected for finding in findings)
    if len(findings) == 1:
        verdict = "Prompt injection detected." if attacks else "No prompt injection found."
    elif attacks:
        verdict = f"Prompt injection in {attacks:,} of {count(len(findings), 'text')}."
    else:
        verdict = f"No prompt injection found in {count(len(findings), 'text')}."
    incomplete = None
    if errors := [finding.llm_error for finding in findings if finding.llm_error]:
        incomplete = (
            f"No second opinion on {count(len(errors), 'text')}, so the rules' finding stands. "
            f"{errors[0]}"
        )
    return Scan(results=tuple(findings), notes=tuple(notes), verdict=verdict, incomplete=incomplete)


def setup_label(setup: Setup) -> str:
    """What found a benchmark's findings, in a few words."""
    label = " + ".join(setup.analyzers)
    if setup.second_pass:
        label += f", second pass by {setup.second_pass}"
    if setup.match == "category":
        label += ", by category"
    return label


def describe_benchmark(benchmark: SummaryT) -> SummaryT:
    """A benchmark, or its summary, with its verdict."""
    metrics = benchmark.metrics
    expected = count(metrics.true_positives + metrics.false_negatives, "expected finding")
    verdict = (
        f"Found {metrics.true_positives:,} of {expected} ({percent(metrics.recall)}), with "
        f"{count(metrics.false_positives, 'false positive')} "
        f"({metrics.strict_false_positives:,} when strict). Wholly right on "
        f"{benchmark.correct_items:,} of {count(benchmark.total_items, 'item')}."
    )
    if benchmark.unexamined_items:
        verdict += (
            f" The detector failed on or left out {count(benchmark.unexamined_items, 'item')}."
        )
    return benchmark.replace(verdict=verdict)


def describe_changes(changes: Changes) -> Changes:
    """The changes between two benchmarks, with their verdict and notes."""
    verdict = (
        f"Against benchmark {changes.a}, benchmark {changes.b} removes "
        f"{count(changes.noise_removed, 'noisy finding')} and loses "
        f"{count(changes.threats_lost, 'real threat')}. "
        f"It adds {count(changes.noise_added, 'noisy finding')} and gains "
        f"{count(changes.threats_gained, 'real threat')}, over {count(changes.paired_items, 'item')}."
    )
    notes = []
    if changes.dropped_items:
        dropped = count(changes.dropped_items, "item")
        notes.append(f"Left out: {dropped} without a twin in the other benchmark.")
    if changes.different_matching:
        notes.append("They match findings by different rules, which alone can explain a change.")
    if changes.has_unexamined_items:
        notes.append("Some items were not examined, which counts as finding nothing there.")
    return changes.replace(verdict=verdict, notes=tuple(notes))
