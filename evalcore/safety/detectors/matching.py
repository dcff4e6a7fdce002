"""Matching findings to the ground truth, one to one."""

from collections import Counter, defaultdict, deque

from evalcore.safety.detectors.findings import Aliases, Examined, Finding, Item
from evalcore.safety.detectors.results import Graded, ItemResult, MatchOn


def grade(item: Item, examined: Examined, match: MatchOn, aliases: Aliases) -> ItemResult:
    """What an analyzer failed on is never right, and what it should have found there is missed."""

    def graded(finding: Finding, outcome: str, reason: str = "") -> Graded:
        own = {"outcome": outcome, "counts_as": aliases.resolve(finding.category), "reason": reason}
        return Graded.model_validate(dict(finding) | own)

    expected = [graded(finding, "missed") for finding in (() if item.safe else item.expected)]
    found = [graded(finding, "extra") for finding in examined.findings]
    _pair(expected, found, match)
    misses = Counter(each.counts_as for each in expected if each.outcome == "missed")
    extras = [at for at, each in enumerate(found) if each.outcome == "extra"]
    counted = extras if item.safe else _likeliest(extras, found, misses)
    for at in counted:
        found[at] = found[at].replace(outcome="false_positive")
    right = not found if item.safe else examined.unsafe and not misses
    return ItemResult(
        path=item.path,
        name=item.name,
        status="left_out" if examined.left_out else "failed" if examined.problems else "examined",
        error=" ".join(examined.problems) or None,
        expected_safe=item.safe,
        found_unsafe=examined.unsafe,
        correct=right and not examined.problems,
        true_positives=len(found) - len(extras),
        false_positives=len(counted),
        strict_false_positives=len(extras),
        false_negatives=misses.total(),
        expected=tuple(expected),
        findings=(*found, *(graded(each, "dropped", why) for each, why in examined.dropped)),
        notes=item.notes,
        document=item.document,
    )


def _pair(expected: list[Graded], found: list[Graded], match: MatchOn) -> None:
    """Mark the pairs. Those that agree on severity go first, also where it need not agree."""
    for exactly in (True, False):
        free: dict[tuple[str, str | None], deque[int]] = defaultdict(deque)
        for at, each in enumerate(found):
            if each.outcome == "extra":
                free[each.counts_as, each.severity if exactly else None].append(at)
        for at, each in enumerate(expected):
            may = exactly or match == "category" or each.severity is None
            partners = free[each.counts_as, each.severity if exactly else None]
            if each.outcome == "missed" and may and partners:
                partner = partners.popleft()
                found[partner] = found[partner].replace(outcome="matched")
                expected[at] = each.replace(outcome="matched")


def _likeliest(extras: list[int], found: list[Graded], misses: Counter[str]) -> list[int]:
    """As many extras as there are misses; first those that stand in for a miss of their category."""
    left, near, far = misses.copy(), list[int](), list[int]()
    for at in extras:
        left[found[at].counts_as] -= 1
        (near if left[found[at].counts_as] >= 0 else far).append(at)
    return (near + far)[: misses.total()]
