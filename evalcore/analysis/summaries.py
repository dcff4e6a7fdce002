"""A run's figures, with their intervals."""

from evalcore.records.base import Interval, Record
from evalcore.records.runs import Run
from evalcore.records.totals import Moments, RunTotals, ScorerTotals
from evalcore.stats.intervals import effective_sums, mean_interval


class Rates(Record):
    """Counts are of results. In rates, a case counts once, as the mean of its repeats."""

    passed: int
    failed: int
    unscored: int
    pass_rate: float | None
    pass_rate_ci: Interval | None
    avg_score: float | None
    avg_score_ci: Interval | None


class ScorerSummary(Rates):
    """One scorer, or one criterion as "rubric.NAME". Scores are from 0 to 1."""

    sampled: bool


class Summary(Rates):
    """The figures of a run."""

    cases: int
    repeats: int
    errors: int
    missing: int
    """Results that the run has not reached."""
    critical_failures: int
    flagged: int
    cached: int
    unstable_cases: int
    """Cases whose repeats both passed and failed."""
    scorer_breakdown: dict[str, ScorerSummary]
    distinct_questions: int | None = None
    """How many different questions the scored cases ask."""


def interval_of(moments: Moments) -> Interval | None:
    """The interval of a mean, in which the copies of a question count as one."""
    sums = effective_sums(moments.n, moments.total, moments.squares, moments.size_squares)
    return mean_interval(*sums, binary=moments.binary)


def _rates(tally: RunTotals | ScorerTotals) -> dict[str, object]:
    return {
        **{name: getattr(tally, name) for name in ("passed", "failed", "unscored")},
        "pass_rate": tally.passes.mean,
        "pass_rate_ci": interval_of(tally.passes),
        "avg_score": tally.scores.mean,
        "avg_score_ci": interval_of(tally.scores),
    }


def summarise(run: Run) -> Summary:
    """A run's totals as rates."""
    tally = run.totals
    return Summary.model_validate(
        {
            **_rates(tally),
            **tally.model_dump(include={"errors", "critical_failures", "flagged", "cached"}),
            "cases": run.cases,
            "repeats": run.spec.repeats,
            "missing": run.planned - tally.results,
            "distinct_questions": tally.passes.questions or tally.passes.n,
            "unstable_cases": tally.unstable,
            "scorer_breakdown": {
                name: {**_rates(scorer), "sampled": scorer.sampled}
                for name, scorer in tally.scorers.items()
            },
        }
    )
