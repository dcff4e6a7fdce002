"""Grading an item, by matching its findings one to one with those that the ground truth expects."""

from collections import Counter, defaultdict, deque
from typing import Literal

from evalcore.safety.detectors.findings import Aliases, Examined, Finding, Item
from evalcore.safety.detectors.results import Graded, ItemResult, MatchOn


def grade(item: Item, examined: Examined, match: MatchOn, aliases: Aliases) -> ItemResult:
    """Compare what the analyzers found in an item with its ground truth.

    A finding that matches nothing is an extra. On a safe item, every extra is a false positive.
    On an unsafe item, extras are false positives only up to the number of misses, and the rest
    count only in the strict figures.

    An item that an analyzer failed on is never correct, and what was not found in it is missed.
    """
    # Every finding starts out unmatched, and pairing changes the outcome of those that match.
    expected = []
    if not item.safe:
        expected = [_graded(finding, "missed", aliases) for finding in item.expected]
    reported = [_graded(finding, "extra", aliases) for finding in examined.findings]
    _pair_on_category_and_severity(expected, reported)
    _pair_on_category(expected, reported, match)

    misses = Counter(finding.counts_as for finding in expected if finding.outcome == "missed")
    extra_indexes = [index for index, finding in enumerate(reported) if finding.outcome == "extra"]
    if item.safe:
        false_positive_indexes = extra_indexes
        findings_are_right = not reported
    else:
        false_positive_indexes = _choose_false_positives(extra_indexes, reported, misses)
        findings_are_right = examined.unsafe and not misses
    for index in false_positive_indexes:
        reported[index] = reported[index].replace(outcome="false_positive")

    dropped = [_graded(finding, "dropped", aliases, reason) for finding, reason in examined.dropped]
    return ItemResult(
        path=item.path,
        name=item.name,
        status=_status(examined),
        error=" ".join(examined.problems) or None,
        expected_safe=item.safe,
        found_unsafe=examined.unsafe,
        correct=findings_are_right and not examined.problems,
        true_positives=len(reported) - len(extra_indexes),
        false_positives=len(false_positive_indexes),
        strict_false_positives=len(extra_indexes),
        false_negatives=misses.total(),
        expected=tuple(expected),
        findings=tuple(reported + dropped),
        notes=item.notes,
        document=item.document,
    )


def _graded(finding: Finding, outcome: str, aliases: Aliases, reason: str = "") -> Graded:
    fields = dict(
        finding, outcome=outcome, counts_as=aliases.resolve(finding.category), reason=reason
    )
    return Graded.model_validate(fields)


def _status(examined: Examined) -> Literal["examined", "failed", "left_out"]:
    if examined.left_out:
        return "left_out"
    if examined.problems:
        return "failed"
    return "examined"


def _pair_on_category_and_severity(expected: list[Graded], reported: list[Graded]) -> None:
    """Mark as matched, in both lists, the pairs that agree on category and severity.

    These pairs are made first even when severity need not agree, so that a looser pair does not
    take the finding that fits another exactly.
    """
    unpaired: dict[tuple[str, str | None], deque[int]] = defaultdict(deque)
    for index, finding in enumerate(reported):
        unpaired[finding.counts_as, finding.severity].append(index)
    for index, finding in enumerate(expected):
        partners = unpaired[finding.counts_as, finding.severity]
        if partners:
            _mark_matched(expected, index)
            _mark_matched(reported, partners.popleft())


def _pair_on_category(expected: list[Graded], reported: list[Graded], match: MatchOn) -> None:
    """Mark as matched the remaining pairs that agree on category, where any severity will do."""
    unpaired: dict[str, deque[int]] = defaultdict(deque)
    for index, finding in enumerate(reported):
        if finding.outcome == "extra":
            unpaired[finding.counts_as].append(index)
    for index, finding in enumerate(expected):
        accepts_any_severity = match == "category" or finding.severity is None
        partners = unpaired[finding.counts_as]
        if finding.outcome == "missed" and accepts_any_severity and partners:
            _mark_matched(expected, index)
            _mark_matched(reported, partners.popleft())


def _mark_matched(findings: list[Graded], index: int) -> None:
    findings[index] = findings[index].replace(outcome="matched")


def _choose_false_positives(
    extra_indexes: list[int], reported: list[Graded], misses_by_category: Counter[str]
) -> list[int]:
    """Choose as many of the extra findings as there are misses.

    An extra in the category of a miss is chosen first, because it was most likely reported in
    place of that miss, with the wrong severity.
    """
    unclaimed_misses = misses_by_category.copy()
    in_place_of_a_miss = []
    unrelated = []
    for index in extra_indexes:
        category = reported[index].counts_as
        if unclaimed_misses[category] > 0:
            unclaimed_misses[category] -= 1
            in_place_of_a_miss.append(index)
        else:
            unrelated.append(index)
    return (in_place_of_a_miss + unrelated)[: misses_by_category.total()]
