"""Each model's figures over its runs, with real drops and changed yardsticks marked."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from evalcore.analysis.metrics import PASS_RATE, SCORE, is_binary
from evalcore.analysis.pairing import judge_may_waver
from evalcore.analysis.summaries import interval_of
from evalcore.records.base import Interval, Record
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.sentences.comparisons import left_out_of
from evalcore.stats.intervals import ALPHA, effective_sums, holm, padded
from evalcore.store import Store
from evalcore.store.queries import Measure, PairedSums

LATENCY = "p95_latency_ms"
COST = "cost_per_1000_usd"
SETTINGS = "prompt or settings"


class Point(Record):
    """One run on a trend."""

    run_id: str
    model: str
    time: datetime
    value: float
    ci: Interval | None
    partial: bool
    """Some of its results have no score."""
    left_out: str
    """The errors and unscored results that its value leaves out, if they are many."""
    rescored: bool
    """An older version of its scorers graded it, so its answers were scored again."""
    changes: tuple[str, ...]
    """What differs from the model's run before or, for its first, from the run before it."""
    against: str | None
    """The run to compare it with: the baseline, or else the model's run before."""
    drop: bool
    """It came after the baseline and is clearly below it, after correcting for the number of runs."""
    checked: bool
    """Whether it could be held against the baseline at all."""
    unchecked: bool
    """It came after the baseline, but was scored another way, could stop early or shares no case."""

    @property
    def new_yardstick(self) -> bool:
        """Whether its value means something other than the one before."""
        return any(change != SETTINGS for change in self.changes)

    @property
    def remarks(self) -> str:
        """What is marked on it, in words."""
        said = []
        if self.drop:
            said.append("Clearly below the baseline.")
        if self.unchecked:
            said.append("Not held against the baseline.")
        if self.changes:
            said.append(f"Changed: {', '.join(self.changes)}.")
        if self.rescored:
            said.append("Scored again by today's rules.")
        if self.left_out:
            said.append(f"Leaves out {self.left_out}.")
        elif self.partial:
            said.append("Some results have no score.")
        return " ".join(said)


def trend_verdict(points: Sequence[Point], baseline: str | None) -> str:
    """Whether quality has dropped, in a sentence."""
    runs = count(len(points), "run")
    if baseline is None:
        return f"{runs} so far. Pin one as the baseline, on its page, to have real drops marked."
    drops, checked = [p for p in points if p.drop], sum(p.checked for p in points)
    later = count(checked, "later run")
    text = (
        f"Clearly below the baseline (run {baseline}): {len(drops)} of {later}, "
        f"most lately {drops[-1].model} in run {drops[-1].run_id}."
        if drops
        else f"No clear drop below the baseline (run {baseline}) in {later}."
    )
    if many := [point.run_id for point in points if point.left_out]:
        text += f" Many errors or unscored results are left out of run {', '.join(many[-5:])}."
    if unchecked := sum(p.unchecked for p in points):
        text = (
            text if checked else f"No later run is comparable with the baseline (run {baseline})."
        )
        text += (
            f" That leaves out {count(unchecked, 'later run')} with other scoring, other cases or "
            "an early stop: click a point to compare what can be compared."
        )
    return text


def trend_metrics(runs: Sequence[Run]) -> list[str]:
    """What can be plotted for these runs."""
    scorers = sorted({name for run in runs for name in run.totals.scorers})
    timed = [LATENCY, COST] if any(run.totals.p95_latency_ms is not None for run in runs) else []
    return [PASS_RATE, SCORE, *scorers, *timed]


def trend(store: Store, runs: Sequence[Run], metric: str, baseline: Run | None) -> list[Point]:
    """Oldest first. Replayed runs hold no new answers, so they add no point."""
    shown = [r for r in runs if not r.replayed and not r.live and _value(r, metric)[0] is not None]
    shown.sort(key=lambda run: (run.created_at, int(run.id)))
    held = baseline if metric not in (LATENCY, COST) else None
    later = {run.id: run for run in shown if held and run.created_at > held.created_at}
    drops = _drops(store, later.values(), metric, held) if held else {}
    points: list[Point] = []
    latest: dict[str, Run] = {}
    for run in shown:
        before, latest[run.model] = latest.get(run.model), run
        value, ci = _value(run, metric)
        other = baseline if baseline and baseline.id != run.id else before
        points.append(
            Point(
                run_id=run.id,
                model=run.model,
                time=run.created_at,
                value=value or 0.0,
                ci=ci,
                partial=run.without_score > 0,
                left_out=left_out_of(run),
                rescored=bool(run.rescored_as),
                changes=_changes(before or shown[max(0, len(points) - 1)], run),
                against=other.id if other else None,
                drop=drops.get(run.id, False),
                checked=run.id in drops,
                unchecked=run.id in later and run.id not in drops,
            )
        )
    return points


def _value(run: Run, metric: str) -> tuple[float | None, Interval | None]:
    tally = run.totals
    if metric in (LATENCY, COST):
        return tally.p95_latency_ms if metric == LATENCY else tally.cost_per_1000_usd, None
    known = {name: scorer.scores for name, scorer in tally.scorers.items()}
    moments = (known | {PASS_RATE: tally.passes, SCORE: tally.scores}).get(metric)
    return (moments.mean, interval_of(moments)) if moments else (None, None)


def _changes(before: Run, run: Run) -> tuple[str, ...]:
    def marks(run: Run) -> dict[str, object]:
        scoring = run.spec.scoring
        return {
            "dataset": run.dataset.cases_fingerprint,
            "scorers": ([scoring.fingerprints[s.name] for s in scoring.scorers], scoring.threshold),
            "rubric": (scoring.rubric_fingerprint, scoring.judge_sample),
            "judge": scoring.judge_fingerprint,
            SETTINGS: run.spec.model.chosen(),
        }

    old = marks(before)
    changed = (name for name, mark in marks(run).items() if mark != old[name])
    return tuple(name for name in changed if name != SETTINGS or before.model == run.model)


def _drops(store: Store, later: Iterable[Run], metric: str, baseline: Run) -> dict[str, bool]:
    overall = metric in (PASS_RATE, SCORE)

    def scoring_fingerprint(run: Run) -> str | None:
        scoring = run.spec.scoring
        return (
            scoring.fingerprint
            if overall
            else scoring.fingerprints.get(JUDGE if metric.startswith(f"{JUDGE}.") else metric)
        )

    alike = [
        r
        for r in later
        if scoring_fingerprint(r) == scoring_fingerprint(baseline) and not r.spec.stop_early_seed
    ]
    measure = Measure(graded=metric != PASS_RATE, scorers=() if overall else (metric,))
    binary = {run.id: is_binary(run, measure) for run in (baseline, *alike)}
    sums: dict[str, PairedSums] = {}
    for tied in (False, True):
        if group := [run for run in alike if judge_may_waver(baseline, run) == tied]:
            sums |= store.queries.against(baseline, group, measure, tie_same_answers=tied)
    found = {
        run_id: padded(*effective_sums(*each), binary=binary[baseline.id] and binary[run_id])
        for run_id, each in sums.items()
    }
    adjusted = holm([1.0 if e.p_value is None else e.p_value for e in found.values()])
    return {
        run_id: e.value < 0 and p < ALPHA
        for (run_id, e), p in zip(found.items(), adjusted, strict=True)
    }
