"""A comparison in one sentence, and the lines that go with it."""

from evalcore.analysis.comparisons import Comparison, Slice
from evalcore.analysis.metrics import metric_title
from evalcore.analysis.slices import LENGTH
from evalcore.records.text import count, percent, points, points_range

SMALLEST_GAP = 0.03
"""The least gap for which the cases needed are worked out."""


def _size(difference: float) -> str:
    return points(abs(difference)).removeprefix("+")


def worst_slice(c: Comparison) -> Slice | None:
    """The real slice that goes most against the winner, or against B; else the widest real one.

    A third by length that only repeats the overall gap tells nothing, and is passed over. So is a
    slice in which the winner leads by no more than overall.
    """
    sign = -1 if c.winner == "a" else 1
    flagged = [s for s in c.slices if s.flagged]
    if against := [s for s in flagged if s.difference * sign < 0]:
        return min(against, key=lambda s: s.difference * sign)
    telling = [
        s
        for s in flagged
        if s.column != LENGTH or not (s.ci and s.ci[0] <= (c.difference or 0) <= s.ci[1])
    ]
    if c.winner:
        telling = [s for s in telling if abs(s.difference) > abs(c.difference or 0) + 1e-9]
    return max(telling, key=lambda s: abs(s.difference), default=None)


def verdict(c: Comparison) -> str:
    """Which is better, by how much, how sure, and what stands against it."""
    a, b, metric = c.a.model, c.b.model, metric_title(c.metric)
    if c.difference is None or c.ci is None:
        return f"No verdict on {metric}: {count(c.paired_cases, 'case')} scored in both runs is too few."
    cases = count(c.paired_cases, "case")
    if c.winner:
        best, other = (c.a, c.b) if c.winner == "a" else (c.b, c.a)
        low, high = sorted(map(abs, c.ci))
        text = (
            f"{best.model} is better than {other.model} on {metric}: {percent(best.value)} against "
            f"{percent(other.value)} over {cases}, a lead of {_size(c.difference)} points "
            f"(95% interval {_size(low)} to {_size(high)})"
        )
    else:
        text = (
            f"No clear difference on {metric}: {b} has {percent(c.b.value)} against "
            f"{percent(c.a.value)} for {a} over {cases} (95% interval for the gap "
            f"{points_range(c.ci)} points)"
        )
    return "; ".join([text, *_reservations(c)]) + "."


def _reservations(c: Comparison) -> list[str]:
    found = []
    if worst := worst_slice(c):
        agrees = c.winner == ("b" if worst.difference > 0 else "a")
        where = f"where {worst.column} is “{worst.value}”"
        if agrees:
            found.append(f"the lead is largest {where} ({_size(worst.difference)} points)")
        else:
            way = "better" if worst.difference > 0 else "worse"
            found.append(f"but {c.b.model} is {_size(worst.difference)} points {way} {where}")
    in_a, in_b = c.a.critical_failures or 0, c.b.critical_failures or 0
    if in_b > in_a:
        found.append(f"critical failures rise from {in_a} to {in_b} in {c.b.model}")
    elif c.winner == "a" and in_a > in_b:
        found.append(f"{c.a.model} has more critical failures ({in_a} against {in_b})")
    if c.could_be_overturned:
        found.append("cases with errors or without a score are numerous enough to overturn this")
    return found


def what_is_still_possible(c: Comparison) -> str | None:
    """With no clear difference: how large a gap there may be, and what would settle it."""
    if c.winner or c.ci is None or c.difference is None:
        return None
    text = (
        f"{c.a.model} could still be up to {_size(c.ci[0])} points better, or {c.b.model} up to "
        f"{_size(c.ci[1])}."
    )
    if c.cases_needed:
        gap = _size(max(abs(c.difference), SMALLEST_GAP))
        text += f" About {c.cases_needed:,} cases would settle a gap of {gap} points."
    return text


def early_stop_text(c: Comparison) -> str | None:
    """What stopping early saved, and what it costs in precision."""
    if c.early_stop is None:
        return None
    if not c.early_stop.stopped:
        return "The run could stop early, so the interval is the wider one that allows for that."
    return (
        f"Stopped after {c.early_stop.cases_used:,} of {count(c.early_stop.cases_available, 'case')}, "
        f"saving about {count(c.early_stop.calls_saved, 'call')}. The interval allows for the "
        "stop; the estimate itself tends to overstate the gap."
    )
