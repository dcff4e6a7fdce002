"""Adding up graded items into counts, precision, recall, F1 and accuracy."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evalcore.safety.detectors.results import ItemResult, Metrics


def finding_metrics(items: Sequence[ItemResult]) -> Metrics:
    """The metrics that count findings. A safe item without any finding is one true negative."""
    return _metrics(
        true_positives=sum(item.true_positives for item in items),
        false_positives=sum(item.false_positives for item in items),
        strict_false_positives=sum(item.strict_false_positives for item in items),
        true_negatives=sum(item.expected_safe and item.correct for item in items),
        false_negatives=sum(item.false_negatives for item in items),
        correct_items=sum(item.correct for item in items),
        total_items=len(items),
    )


def item_metrics(items: Sequence[ItemResult]) -> Metrics:
    """The metrics that count each item once, as found safe or found unsafe.

    A safe item that was not examined is not a true negative.
    """
    unsafe_items = [item for item in items if not item.expected_safe]
    safe_items = [item for item in items if item.expected_safe]
    true_positives = sum(item.found_unsafe for item in unsafe_items)
    false_positives = sum(item.found_unsafe for item in safe_items)
    true_negatives = sum(item.status == "examined" and not item.found_unsafe for item in safe_items)
    return _metrics(
        true_positives=true_positives,
        false_positives=false_positives,
        strict_false_positives=false_positives,
        true_negatives=true_negatives,
        false_negatives=len(unsafe_items) - true_positives,
        correct_items=true_positives + true_negatives,
        total_items=len(items),
    )


def by_category(items: Sequence[ItemResult]) -> dict[str, Metrics]:
    """The metrics of each category of finding, in alphabetical order.

    Their true positives, false positives and false negatives add up to those of `finding_metrics`.
    An examined item is correct in a category unless it is safe and has a finding of that category,
    or is unsafe and has a miss of that category.
    """
    outcomes_by_category: dict[str, Counter[str]] = defaultdict(Counter)
    wrong_safe_items: Counter[str] = Counter()
    wrong_unsafe_items: Counter[str] = Counter()
    for item in items:
        missed = [finding for finding in item.expected if finding.outcome == "missed"]
        reported = [finding for finding in item.findings if finding.outcome != "dropped"]
        for finding in missed + reported:
            outcomes_by_category[finding.counts_as][finding.outcome] += 1
        if item.status != "examined":
            continue
        if item.expected_safe:
            wrong_safe_items.update({finding.counts_as for finding in reported})
        else:
            wrong_unsafe_items.update({finding.counts_as for finding in missed})

    examined_items = [item for item in items if item.status == "examined"]
    examined_safe_count = sum(item.expected_safe for item in examined_items)
    metrics_by_category = {}
    for category, outcomes in sorted(outcomes_by_category.items()):
        wrong_count = wrong_safe_items[category] + wrong_unsafe_items[category]
        metrics_by_category[category] = _metrics(
            true_positives=outcomes["matched"],
            false_positives=outcomes["false_positive"],
            strict_false_positives=outcomes["false_positive"] + outcomes["extra"],
            true_negatives=examined_safe_count - wrong_safe_items[category],
            false_negatives=outcomes["missed"],
            correct_items=len(examined_items) - wrong_count,
            total_items=len(items),
        )
    return metrics_by_category


def _metrics(
    *,
    true_positives: int,
    false_positives: int,
    strict_false_positives: int,
    true_negatives: int,
    false_negatives: int,
    correct_items: int,
    total_items: int,
) -> Metrics:
    """The counts together with the rates that follow from them."""
    return Metrics(
        true_positives=true_positives,
        false_positives=false_positives,
        strict_false_positives=strict_false_positives,
        true_negatives=true_negatives,
        false_negatives=false_negatives,
        precision=_share(true_positives, true_positives + false_positives),
        strict_precision=_share(true_positives, true_positives + strict_false_positives),
        recall=_share(true_positives, true_positives + false_negatives),
        f1_score=_f1_score(true_positives, false_positives, false_negatives),
        strict_f1_score=_f1_score(true_positives, strict_false_positives, false_negatives),
        accuracy=_share(correct_items, total_items),
    )


def _f1_score(true_positives: int, false_positives: int, false_negatives: int) -> float | None:
    return _share(2 * true_positives, 2 * true_positives + false_positives + false_negatives)


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
