"""A trend's verdict, and the remarks on its points."""

from collections.abc import Sequence

from evalcore.analysis.trend_records import Omission, Point
from evalcore.analysis.trends import COST, LATENCY
from evalcore.records.text import count, dollars, duration, percent
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import left_out_text
from evalcore.reports.sentences.samples import sample_text

_MAX_RUNS_NAMED = 5
_WHY_OMITTED = {
    "running": "Not drawn until finished",
    "no value": "Not drawn, for lack of this figure",
    "no votes": "Not drawn, for lack of votes against the baseline",
    "replayed": "Not drawn, because an earlier run has the same answers and the same result",
}


def describe_point(point: Point) -> Point:
    """Return the point with its remarks, and with what its value leaves out."""
    left_out = left_out_text(point.counts)
    remarks = []
    if point.version:
        remarks.append(f"Version {point.version}.")
    if point.pairs:
        left_out = left_out.replace(" unscored", " without a usable vote")
        remarks.append(f"Votes on {count(point.pairs, 'pair')}.")
    if point.sample:
        remarks.append(f"On {sample_text(point.sample)}.")
    if point.drop:
        remarks.append(f"Clearly {worse_than([point])} the baseline.")
    if point.refuted:
        remarks.append("People's reviews contradict this drop.")
    if point.unchecked:
        remarks.append("Not compared with the baseline.")
    if point.changes:
        remarks.append(f"Changed: {', '.join(point.changes)}.")
    if point.tuned_cases:
        remarks.append(_tuning_remark(point))
    if point.answers_from:
        remarks.append(f"Scores the answers of run {point.answers_from}.")
    if point.rescored:
        remarks.append("Scored again by today's rules.")
    if left_out:
        remarks.append(f"Leaves out {left_out}.")
    elif point.partial:
        remarks.append("Some cases have no vote." if point.rater else "Some results have no score.")
    return point.replace(left_out=left_out, remarks=" ".join(remarks))


def _tuning_remark(point: Point) -> str:
    if point.untuned_value is None:
        return "Tuned on all of its cases."
    text = f"Tuned on {count(point.tuned_cases, 'case')}"
    if point.tuned_failures:  # The figure over the other cases would be too kind.
        return f"{text}, including {count(point.tuned_failures, 'earlier failure')}."
    return f"{text}, and has {Notation(point.scale).value(point.untuned_value)} without them."


def worse_than(points: Sequence[Point]) -> str:
    """Return the words for a drop, which is a rise where lower is better."""
    is_reversed = any(Notation(point.scale).lower_is_better for point in points)
    return "worse than" if is_reversed else "below"


def value_text(metric: str, point: Point) -> str:
    """Write a point's value in the unit of its metric."""
    if metric == LATENCY:
        return duration(point.value)
    if metric == COST:
        return dollars(point.value)
    write = Notation(point.scale)
    return write.value(point.value) + write.basis


def omission_notes(omitted: Sequence[Omission]) -> list[str]:
    """Say which runs a trend does not show, in a sentence for each reason."""
    notes = []
    for reason, words in _WHY_OMITTED.items():
        if run_ids := [omission.run.id for omission in omitted if omission.reason == reason]:
            notes.append(f"{words}: {_runs_text(run_ids)}.")
    return notes


def trend_verdict(
    points: Sequence[Point], baseline: str | None, omitted: Sequence[Omission] = ()
) -> str:
    """Say whether quality has dropped below the run whose id is `baseline`, and what is untested."""
    if baseline is None:
        runs = count(len(points), "run")
        return f"{runs} so far. Pin one as the baseline to have real drops marked."
    name = f"the baseline (run {baseline})"
    checked = [point for point in points if point.checked]
    drops = [point for point in checked if point.drop]
    untested = _untested_sentences(points, baseline, omitted)
    later_runs = count(len(checked), "later run")
    if drops:
        sentences = [
            f"Clearly {worse_than(points)} {name}: {len(drops)} of {later_runs}, "
            f"most recently {drops[-1].model} in run {drops[-1].run_id}."
        ]
    elif checked and untested:
        sentences = [f"Only {later_runs} could be held against {name}, with no clear drop there."]
    elif checked:
        finding = (
            "No clear drop below" if worse_than(points) == "below" else "Nothing clearly worse than"
        )
        sentences = [f"{finding} {name} in {later_runs}."]
    elif untested:
        sentences = [f"No later run is comparable with {name}."]
    else:
        sentences = [f"Nothing to hold against {name} yet: no run here has newer answers."]
    if refuted := [point.run_id for point in points if point.refuted]:
        sentences.append(f"People's reviews contradict the graded drop of {_runs_text(refuted)}.")
    sentences += untested
    if tuned := [point.run_id for point in points if point.tuned_cases]:
        sentences.append(
            f"The tests allow for tuning, but the figures of {_runs_text(tuned)} include the cases "
            "that the prompt was tuned on."
        )
    sentences += _sample_sentences(points, baseline)
    incomplete = [point.run_id for point in points if left_out_text(point.counts)]
    if checked and incomplete:
        sentences.append(
            f"Many errors or unscored results are left out of {_runs_text(incomplete)}."
        )
    return " ".join(sentences)


def preference_trend_verdict(
    points: Sequence[Point], baseline: str, omitted: Sequence[Omission] = ()
) -> str:
    """Say whether the baseline is clearly preferred to a later run, and what has no votes."""
    name = f"the baseline (run {baseline})"
    voted = [point for point in points if point.pairs]
    if not voted:
        return f"No run has votes against {name} yet."
    rater = f"By the votes of {voted[0].rater}"
    checked = [point for point in voted if point.checked]
    later_runs = count(len(checked), "later run")
    if drops := [point for point in checked if point.drop]:
        last = drops[-1]
        sentences = [
            f"{rater}, {name} is clearly preferred to {len(drops)} of {later_runs}, most recently "
            f"{last.model} in run {last.run_id}, which has {_win_rate_text(last)}."
        ]
    elif checked:
        last = checked[-1]
        sentences = [
            f"{rater}, there is no clear drop below {name} in {later_runs}. The latest of them, "
            f"{last.model} in run {last.run_id}, has {_win_rate_text(last)}."
        ]
    else:
        sentences = [f"{rater}, no later run can be held against {name} yet."]
    sentences += _sample_sentences(points, baseline)
    if too_few := [point.run_id for point in points if point.unchecked]:
        sentences.append(f"There are too few votes to test {_runs_text(too_few)}.")
    if unvoted := [run.id for run, reason in omitted if reason == "no votes"]:
        sentences.append(f"That leaves out {_runs_text(unvoted)}, with no such votes.")
    if incomplete := [point.run_id for point in voted if point.left_out]:
        sentences.append(f"Many errors or unusable votes are left out of {_runs_text(incomplete)}.")
    return " ".join(sentences)


def _sample_sentences(points: Sequence[Point], baseline: str) -> list[str]:
    """Say which of the tests against the baseline rest on a sample, in a sentence for each size."""
    if not any(point.checked for point in points):
        return []
    runs_by_sample: dict[str, list[str]] = {}
    for point in points:
        if point.sample and (point.checked or point.run_id == baseline):
            runs_by_sample.setdefault(sample_text(point.sample), []).append(point.run_id)
    return [
        f"For {_runs_text(run_ids)}, this rests on {sample}."
        for sample, run_ids in runs_by_sample.items()
    ]


def _win_rate_text(point: Point) -> str:
    interval = Notation().values(point.ci)
    return f"a win rate of {percent(point.value)} (95% interval {interval})"


def _untested_sentences(
    points: Sequence[Point], baseline: str, omitted: Sequence[Omission]
) -> list[str]:
    sentences = []
    all_tuned = [
        point.run_id
        for point in points
        if point.unchecked and point.tuned_cases and point.untuned_value is None
    ]
    if all_tuned:
        sentences.append(f"That leaves out {_runs_text(all_tuned)}, with no untuned case to test.")
    if unchecked := sum(point.unchecked for point in points) - len(all_tuned):
        sentences.append(
            f"That leaves out {count(unchecked, 'later run')} with other scoring, other cases or "
            "an early stop. Score such a run again like the baseline, or click its point to "
            "compare what can be compared."
        )
    baseline_time = next((point.time for point in points if point.run_id == baseline), None)
    with_answers_plotted = {point.answers_from for point in points}
    without_value = [
        run.id
        for run, reason in omitted
        if reason == "no value"
        and (baseline_time is None or run.created_at >= baseline_time)
        and run.id not in with_answers_plotted
    ]
    if without_value:
        sentences.append(
            f"There is no such figure for {_runs_text(without_value)}, because of errors or "
            "missing scores."
        )
    return sentences


def _runs_text(run_ids: Sequence[str]) -> str:
    """Name the last few of some runs, and count the others."""
    if len(run_ids) == 1:
        return f"run {run_ids[0]}"
    text = f"runs {', '.join(run_ids[-_MAX_RUNS_NAMED:])}"
    if len(run_ids) > _MAX_RUNS_NAMED:
        text += f" and {len(run_ids) - _MAX_RUNS_NAMED:,} earlier"
    return text
