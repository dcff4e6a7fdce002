"""From graded items to counts and rates."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evalcore.safety.detectors.results import ItemResult, Metrics


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _metrics(tp: int, fp: int, strict: int, tn: int, fn: int, right: int, items: int) -> Metrics:
    return Metrics(
        true_positives=tp,
        false_positives=fp,
        strict_false_positives=strict,
        true_negatives=tn,
        false_negatives=fn,
        precision=_share(tp, tp + fp),
        strict_precision=_share(tp, tp + strict),
        recall=_share(tp, tp + fn),
        f1_score=_share(2 * tp, 2 * tp + fp + fn),
        strict_f1_score=_share(2 * tp, 2 * tp + strict + fn),
        accuracy=_share(right, items),
    )


def of_findings(items: Sequence[ItemResult]) -> Metrics:
    """Each finding counts once, and so does each safe item without any."""
    return _metrics(
        sum(item.true_positives for item in items),
        sum(item.false_positives for item in items),
        sum(item.strict_false_positives for item in items),
        sum(item.expected_safe and item.correct for item in items),
        sum(item.false_negatives for item in items),
        sum(item.correct for item in items),
        len(items),
    )


def of_items(items: Sequence[ItemResult]) -> Metrics:
    """Each item counts once. A safe one that was not examined is no true negative."""
    kinds = Counter((item.expected_safe, item.found_unsafe) for item in items)
    tp, fp, fn = kinds[False, True], kinds[True, True], kinds[False, False]
    tn = sum(i.expected_safe and not i.found_unsafe and i.status == "examined" for i in items)
    return _metrics(tp, fp, fp, tn, fn, tp + tn, len(items))


def by_category(items: Sequence[ItemResult]) -> dict[str, Metrics]:
    """Positives and misses add up to the totals. An item is right if it is right in that category."""
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    examined = [item for item in items if item.status == "examined"]
    for item in items:
        missed = [each for each in item.expected if each.outcome == "missed"]
        kept = [each for each in item.findings if each.outcome != "dropped"]
        for each in (*missed, *kept):
            tallies[each.counts_as][each.outcome] += 1
        wrong = kept if item.expected_safe else missed
        for category in {each.counts_as for each in wrong if item.status == "examined"}:
            tallies[category]["safe wrong" if item.expected_safe else "unsafe wrong"] += 1
    safe = sum(item.expected_safe for item in examined)
    return {
        category: _metrics(
            n["matched"],
            n["false_positive"],
            n["false_positive"] + n["extra"],
            safe - n["safe wrong"],
            n["missed"],
            len(examined) - n["safe wrong"] - n["unsafe wrong"],
            len(items),
        )
        for category, n in sorted(tallies.items())
    }
