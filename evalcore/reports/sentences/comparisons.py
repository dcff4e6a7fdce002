"""A comparison in one sentence, and the lines that go with it."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison, Gap, Slice
from evalcore.analysis.metrics import metric_title
from evalcore.records.runs import Run
from evalcore.records.text import count, listing, percent, points, points_range

SMALLEST_GAP = 0.03
"""The least gap for which the cases needed are worked out."""
MANY_LEFT_OUT = 0.05
"""From this share of errors and unscored results, a rate says that it leaves them out."""
RESCORED = "Run {} was scored by older rules, so its stored answers were scored again for this."


def cases_text(cases: int, questions: int | None) -> str:
    """For example "200 cases", or "50 rows, 5 distinct questions"."""
    if questions is None or questions >= cases:
        return count(cases, "case")
    return f"{count(cases, 'row')}, {count(questions, 'distinct question')}"


def left_out_text(errors: int, unscored: int, results: int) -> str:
    """What a rate leaves out, as in "50 errors among 100 results"; empty if that is little."""
    if errors + unscored == 0 or errors + unscored < MANY_LEFT_OUT * results:
        return ""
    parts = []
    if errors:
        parts.append(count(errors, "error"))
    if unscored:
        parts.append(f"{unscored:,} unscored")
    return f"{' and '.join(parts)} among {count(results, 'result')}"


def left_out_of(run: Run) -> str:
    """The `left_out_text` of a run's own rates."""
    return left_out_text(run.totals.errors, run.totals.unscored, run.totals.results)


def overlap_text(scorers: tuple[str, ...]) -> str:
    """The reservation about a verdict that rests on word overlap."""
    verb = "measures" if len(scorers) == 1 else "measure"
    return f"{listing(scorers)} {verb} shared words, not meaning"


def _size(difference: float) -> str:
    return points(abs(difference)).removeprefix("+")


def worst_slice(slices: Sequence[Slice], winner: str | None, difference: float) -> Slice | None:
    """The real slice that goes most against the winner, or against B; else the widest real one.

    A slice that does not differ from the other cases only repeats the overall gap, and is passed
    over. So is a slice in which the winner leads by no more than overall.
    """
    sign = -1 if winner == "a" else 1
    telling = [s for s in slices if s.flagged and s.differs_from_rest]
    if against := [s for s in telling if s.difference * sign < 0]:
        return min(against, key=lambda s: s.difference * sign)
    if winner:
        telling = [s for s in telling if abs(s.difference) > abs(difference) + 1e-9]
    return max(telling, key=lambda s: abs(s.difference), default=None)


def verdict(c: Comparison) -> str:
    """Which is better, by how much, how sure, and what stands against it."""
    a, b, metric = c.a.model, c.b.model, metric_title(c.metric)
    cases = cases_text(c.paired_cases, c.distinct_questions)
    if not c.paired_cases:
        return f"No verdict on {metric}: no case has a score in both runs."
    if c.difference is None or c.ci is None:
        return f"No verdict on {metric}: {cases} scored in both runs is too few."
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
    if c.could_be_overturned:
        found.append("cases with errors or without a score are numerous enough to overturn this")
    if c.second_look:
        found.append(_second_look_text(c, c.second_look))
    if worst := worst_slice(c.slices, c.winner, c.difference or 0):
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
    for side in (c.a, c.b):
        if left_out := left_out_text(side.errors, side.unscored, side.results or 0):
            found.append(f"this leaves out {left_out} of {side.model}")
    if c.overlap_scorers:
        found.append(overlap_text(c.overlap_scorers))
    return found


def _second_look_text(c: Comparison, gap: Gap) -> str:
    better = c.b if gap.difference > 0 else c.a
    return (
        f"both pass nearly everything, but {better.model} clearly has the higher mean score, "
        f"{percent(max(gap.a, gap.b))} against {percent(min(gap.a, gap.b))}, even allowing for "
        "this second look"
    )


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
        repeated = (c.distinct_questions or c.paired_cases) < c.paired_cases
        noun = "distinct questions" if repeated else "cases"
        text += f" About {c.cases_needed:,} {noun} would settle a gap of {gap} points."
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
