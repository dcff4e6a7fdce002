"""The sentences that say whether a run met each condition of a gate's stage."""

from collections.abc import Mapping

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.tuning_effect import tuning_effect
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.scoring import FileScore
from evalcore.records.text import count, listing
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import cases_text, mismatch_note, rescored_note
from evalcore.reports.sentences.tuned_cases import tuning_text
from evalcore.stats.intervals import Estimate

TOO_FEW_SHARED_CASES = "Too few cases are shared with the baseline to compare."


def minimum_text(
    title: str, value: float, minimum: float, *, met: bool, run: Run, scale: Scale | None = None
) -> str:
    """Say whether a run's rate reaches its minimum. Both are fractions."""
    return f"{_against_bar(title, value, minimum, Notation(scale), met=met)}{_counting_clause(run, scale)}."


def mean_text(run: Run, score: FileScore, *, at_worst: float, bar: float, met: bool) -> str:
    """Say whether the mean of a file's score is good enough, and what its missing scores could do."""
    write = Notation(score.scale)
    title = f"Mean {metric_title(score.retrieval or score.column).removeprefix('mean ')}"
    totals = run.totals.scorers.get(score.name)
    if totals is None or totals.scores.mean is None:
        return f"{title} is unknown, because no result has that score."
    missing = run.results_without(score)
    if not missing:
        return f"{_against_bar(title, at_worst, bar, write, met=met)}."
    mean = totals.scores.mean
    text = _against_bar(title, mean, bar, write, met=met or mean >= bar)
    if_worst = f"if the {count(missing, 'result')} without a score had the worst one"
    if met:
        return f"{text}, and would even {if_worst}."
    if mean >= bar:
        return f"{text}, but would be {write.value(at_worst)} {if_worst}."
    return f"{text}, leaving out {count(missing, 'result')} without a score."


def _against_bar(title: str, value: float, bar: float, write: Notation, *, met: bool) -> str:
    if met:
        verb = "meets"
    else:
        verb = "is above" if write.lower_is_better else "is below"
    return f"{title} {write.value(value)} {verb} {write.value(bar)}{write.basis}"


def maximum_text(title: str, value: str, maximum: str, *, met: bool) -> str:
    """Say whether a figure, already written with its unit, stays within its maximum."""
    return f"{title} {value} is {'within' if met else 'not within'} {maximum}."


def baseline_text(
    values: PairedValues, gap: Estimate, *, margin: float, met: bool, run: Run
) -> str:
    """Say how far a run is from its baseline, and whether that rules out a drop."""
    cases = cases_text(values.used_cases, values.distinct_questions)
    counting = _counting_clause(run, values.scale)
    write = Notation(values.written_scale)
    title = values.title + write.basis if values.yes_no_scale else values.title
    change = "rise" if write.lower_is_better else "drop"
    text = (
        f"The {title} is {write.gap(gap.value)}{write.points} from the baseline over "
        f"{cases} (95% interval {write.gaps(gap.ci)}){counting}, which "
        f"{'rules' if met else 'does not rule'} out a {change} of more than "
        f"{abs(write.gap_number(margin)):g}."
    )
    if tuned := tuning_effect(values):
        text += f" {tuning_text(tuned, 'the baseline', 'this run', of_gate=True)}"
    if values.caveats.mismatch:
        text += f" {mismatch_note(values.caveats.mismatch)}"
    return text


def baseline_notes(baseline: Run, *, compared: int, expected: int, enough: bool) -> list[str]:
    """Say what the baseline lacks of the `expected` cases, and whether it was scored again."""
    notes = []
    if compared < expected:
        note = f"The baseline has no score for {expected - compared:,} of the {count(expected, 'case')}"
        if not enough:
            advice = "make a new baseline"
            if baseline.undecided:
                advice = (
                    "no rule can tell those, so score both with a judge, or choose another scorer"
                )
            note += f", too many to judge by: {advice}"
        notes.append(f"{note}.")
    if baseline.rescored_as:
        notes.append(rescored_note(baseline.id))
    return notes


def reviews_text(finding: str, *, met: bool) -> str:
    """Say whether the verdict that people's reviews correct still rules out a drop."""
    return (
        f"{finding} That {'still rules' if met else 'does not rule'} out a drop beyond the margin."
    )


def injection_text(scanned: str, detections: Mapping[str, str], unscanned: int) -> str:
    """Say what a scan found. `detections` maps each case's id to the pattern that matched it."""
    where = "inputs or outputs" if scanned == "both" else f"{scanned}s"
    problems = []
    if detections:
        patterns = dict.fromkeys(detections.values())
        problems.append(
            f"Prompt injection was detected in the {where} of {count(len(detections), 'case')}: "
            f"{listing(detections, 5)}, by {listing(patterns, 3)}."
        )
    if unscanned:
        problems.append(f"{count(unscanned, 'result')} had no output to scan for prompt injection.")
    return " ".join(problems) or f"No prompt injection was detected in the {where}."


def uncounted_text(results: int) -> str:
    """Say that some results have no score, which would otherwise go unnoticed."""
    return f"{count(results, 'result')} had no score, and no other condition counts that."


def _counting_clause(run: Run, scale: Scale | None) -> str:
    missing = run.without_score
    if not missing:
        return ""
    if scale:
        return (
            f", allowing that the {count(missing, 'result')} without a score could have the worst"
        )
    return f", counting {count(missing, 'result')} without a score as not passed"
