"""One run's figures, with their intervals."""

from typing import Any

from evalcore.records.base import Interval, Record
from evalcore.records.runs import Run
from evalcore.records.sampling import RandomSample, sample_of
from evalcore.records.scales import Scale
from evalcore.records.totals import Moments, RunTotals, ScorerTotals
from evalcore.stats.intervals import effective_sums, mean_interval


class MeanInUnits(Scale):
    """The scale of a file's own score, with a run's mean on that scale.

    Attributes:
        mean: The mean, or None if no case has the score.
        ci: The 95% interval of the mean.
    """

    mean: float | None
    ci: Interval | None


class Rates(Record):
    """Counts of results, and rates in which a case counts once, as the mean of its repeats.

    Attributes:
        passed: The number of results that passed.
        failed: The number of results that failed.
        unscored: The number of answers without a score. They are left out of the rates.
        pass_rate: The share of the scored cases that passed, or None if none was scored.
        pass_rate_ci: The 95% interval of the pass rate.
        avg_score: The mean score, from 0 to 1, or None if no case was scored.
        avg_score_ci: The 95% interval of the mean score.
        units: If the score is a file's own or a yes/no question, its scale and the mean on that scale.
    """

    passed: int
    failed: int
    unscored: int
    pass_rate: float | None
    pass_rate_ci: Interval | None
    avg_score: float | None
    avg_score_ci: Interval | None
    units: MeanInUnits | None = None


class ScorerSummary(Rates):
    """The figures of one scorer, or of one criterion of a rubric.

    Attributes:
        sampled: Whether it saw only a sample, and so stays out of the run's own rates.
    """

    sampled: bool


class UntunedRates(Rates):
    """A run's figures without the cases that its prompt was tuned on.

    Attributes:
        cases: The number of scored cases that these figures rest on.
        tuned_cases: The number of scored cases that they leave out.
        failures: How many of those were picked after a run had failed them. The cases that remain
            are then easier than the dataset's.
        cautious_pass_rate: The pass rate with those failures counted as still failing.
    """

    cases: int
    tuned_cases: int
    failures: int
    cautious_pass_rate: float | None


class Summary(Rates):
    """The figures of a run.

    Attributes:
        cases: The number of cases in the run.
        repeats: How many times each case is asked.
        errors: The number of results in which the model gave no answer.
        missing: The number of results that the run has not reached.
        critical_failures: The number of results that failed a critical criterion.
        flagged: The number of answers that are empty, cut off, refused or otherwise suspect.
        cached: The number of answers that came from the cache.
        unstable_cases: The number of cases whose repeats both passed and failed.
        scorer_breakdown: The figures of each scorer, and of each criterion as "rubric.NAME".
        distinct_questions: How many different questions the scored cases ask.
        corrected: The number of scores that people have corrected or decided.
        decided: How many of those had no grade before, as when a rule could not tell.
        uncorrected: The rates without those corrections, if there are any.
        untuned: The rates without the cases that the prompt was tuned on, if there are any.
        sample: The random sample of its dataset that the run covers, unless that is the whole.
    """

    cases: int
    repeats: int
    errors: int
    missing: int
    critical_failures: int
    flagged: int
    cached: int
    unstable_cases: int
    scorer_breakdown: dict[str, ScorerSummary]
    distinct_questions: int | None = None
    corrected: int = 0
    decided: int = 0
    uncorrected: Rates | None = None
    untuned: UntunedRates | None = None
    sample: RandomSample | None = None


class ResultCounts(Record):
    """How many results a run has, and how many of them its rates leave out."""

    results: int
    errors: int
    unscored: int


def result_counts(run: Run) -> ResultCounts:
    """Count a run's results, its errors and its unscored answers."""
    totals = run.totals
    # A retrieval figure does not leave out an answer that was never to be graded.
    unscored = 0 if run.retrieval and run.spec.scoring.is_empty else totals.unscored
    return ResultCounts(results=totals.results, errors=totals.errors, unscored=unscored)


def interval_of(moments: Moments) -> Interval | None:
    """Return the interval of a mean, in which the copies of a question count as one."""
    sums = effective_sums(moments.n, moments.total, moments.squares, moments.size_squares)
    return mean_interval(sums, binary=moments.binary)


def summarise(run: Run) -> Summary:
    """Turn a run's stored totals into rates with intervals."""
    totals, scoring = run.totals, run.spec.scoring
    uncorrected = None
    if totals.uncorrected:
        uncorrected = Rates(**_rate_fields(totals.uncorrected, _main_scale(run)))
    return Summary(
        **_rate_fields(totals, _main_scale(run)),
        cases=run.cases,
        repeats=run.spec.repeats,
        errors=totals.errors,
        missing=run.planned - totals.results,
        critical_failures=totals.critical_failures,
        flagged=totals.flagged,
        cached=totals.cached,
        unstable_cases=totals.unstable,
        scorer_breakdown={
            name: ScorerSummary(
                **_rate_fields(scorer, scoring.scale_of(name)), sampled=scorer.sampled
            )
            for name, scorer in totals.scorers.items()
        },
        distinct_questions=totals.passes.questions or totals.passes.n,
        corrected=totals.corrected,
        decided=totals.decided,
        uncorrected=uncorrected,
        untuned=untuned_rates(run),
        sample=sample_of(run),
    )


def untuned_rates(run: Run) -> UntunedRates | None:
    """Return a run's rates without its tuned cases, or None if none of those has a score."""
    totals, untuned = run.totals, run.totals.untuned
    if untuned is None or untuned.passes.n == totals.passes.n:
        return None
    cautious_pass_rate = None
    if untuned.passes.n:
        cautious_pass_rate = untuned.passes.total / (untuned.passes.n + totals.tuned_failures)
    return UntunedRates(
        **_rate_fields(untuned, _main_scale(run)),
        cases=untuned.passes.n,
        tuned_cases=totals.passes.n - untuned.passes.n,
        failures=totals.tuned_failures,
        cautious_pass_rate=cautious_pass_rate,
    )


def _main_scale(run: Run) -> Scale | None:
    main = run.spec.scoring.main_file_score
    return main.scale if main else None


def _rate_fields(totals: RunTotals | ScorerTotals, scale: Scale | None) -> dict[str, Any]:
    return {
        "passed": totals.passed,
        "failed": totals.failed,
        "unscored": totals.unscored,
        "pass_rate": totals.passes.mean,
        "pass_rate_ci": interval_of(totals.passes),
        "avg_score": totals.scores.mean,
        "avg_score_ci": interval_of(totals.scores),
        "units": _mean_in_units(totals.scores, scale) if scale else None,
    }


def _mean_in_units(scores: Moments, scale: Scale) -> MeanInUnits:
    mean = None if scores.mean is None else scale.value_of(scores.mean)
    ci = None
    if interval := interval_of(scores):
        low, high = sorted(scale.value_of(end) for end in interval)
        ci = (low, high)
    return MeanInUnits(**scale.model_dump(), mean=mean, ci=ci)
