"""A trend's verdict, and the remarks on its points."""

from collections.abc import Sequence

from evalcore.analysis.trends import COST, LATENCY, Point
from evalcore.records.text import count, dollars, duration, percent
from evalcore.reports.sentences.caveats import left_out_text

_MAX_RUNS_NAMED = 5


def describe_point(point: Point) -> Point:
    """Return the point with its remarks, and with what its value leaves out."""
    left_out = left_out_text(point.counts)
    remarks = []
    if point.drop:
        remarks.append("Clearly below the baseline.")
    if point.unchecked:
        remarks.append("Not held against the baseline.")
    if point.changes:
        remarks.append(f"Changed: {', '.join(point.changes)}.")
    if point.rescored:
        remarks.append("Scored again by today's rules.")
    if left_out:
        remarks.append(f"Leaves out {left_out}.")
    elif point.partial:
        remarks.append("Some results have no score.")
    return point.replace(left_out=left_out, remarks=" ".join(remarks))


def value_text(metric: str, value: float) -> str:
    """Write a point's value in the unit of its metric."""
    if metric == LATENCY:
        return duration(value)
    if metric == COST:
        return dollars(value)
    return percent(value)


def trend_verdict(points: Sequence[Point], baseline: str | None) -> str:
    """Say whether quality has dropped below the run whose id is `baseline`."""
    if baseline is None:
        runs = count(len(points), "run")
        return f"{runs} so far. Pin one as the baseline, on its page, to have real drops marked."
    unchecked = sum(point.unchecked for point in points)
    if unchecked and not any(point.checked for point in points):
        text = f"No later run is comparable with the baseline (run {baseline})."
    else:
        text = _drops_text(points, baseline)
    if unchecked:
        text += (
            f" That leaves out {count(unchecked, 'later run')} with other scoring, other cases or "
            "an early stop: click a point to compare what can be compared."
        )
    return text


def _drops_text(points: Sequence[Point], baseline: str) -> str:
    later_runs = count(sum(point.checked for point in points), "later run")
    drops = [point for point in points if point.drop]
    if drops:
        text = (
            f"Clearly below the baseline (run {baseline}): {len(drops)} of {later_runs}, "
            f"most lately {drops[-1].model} in run {drops[-1].run_id}."
        )
    else:
        text = f"No clear drop below the baseline (run {baseline}) in {later_runs}."
    incomplete = [point.run_id for point in points if left_out_text(point.counts)]
    if incomplete:
        latest = ", ".join(incomplete[-_MAX_RUNS_NAMED:])
        text += f" Many errors or unscored results are left out of run {latest}."
    return text
