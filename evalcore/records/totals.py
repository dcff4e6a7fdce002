"""The totals that the store keeps for a run, so that lists and trends need not read its results."""

from pydantic import Field

from evalcore.records.base import Record


class Moments(Record):
    """Sums over cases of a value from 0 to 1, each case being the mean of its repeats.

    Cases that ask the same question all take the mean of that question.
    """

    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    binary: bool = True
    """Whether every result is 0 or 1, before repeats are averaged."""
    size_squares: int | None = None
    """The sum over questions of their number of cases, squared. It is n if none is repeated."""
    questions: int | None = None
    """How many distinct questions the cases ask."""

    @property
    def mean(self) -> float | None:
        """The mean over the cases, or None when there is no case."""
        return self.total / self.n if self.n else None


class ScorerTotals(Record):
    """The totals of one scorer or criterion."""

    passed: int
    failed: int
    unscored: int
    sampled: bool
    passes: Moments
    scores: Moments


class RunTotals(Record):
    """The totals of a run's results."""

    passed: int = 0
    failed: int = 0
    errors: int = 0
    unscored: int = 0
    incomplete: int = 0
    """How many results resuming would try again."""
    undecided: int = 0
    """How many results a rule could not tell to be right or wrong."""
    tool_calls: int = 0
    """How many replies hold only tool calls."""
    corrected: int = 0
    """How many scores stand as a person corrected them."""
    decided: int = 0
    """How many of those had no grade before, as when a rule could not tell."""
    uncorrected: "RunTotals | None" = None
    """The totals as the scorers left them, if any score is corrected."""
    untuned: "RunTotals | None" = None
    """The totals without the cases that the run's prompt was tuned on, if there are such cases."""
    tuned_failures: int = 0
    """How many of the scored cases were picked for tuning after a run had failed them."""
    critical_failures: int = 0
    flagged: int = 0
    cached: int = 0
    unstable: int = 0
    """How many cases have repeats that passed and repeats that failed."""
    passes: Moments = Moments()
    scores: Moments = Moments()
    scorers: dict[str, ScorerTotals] = Field(default_factory=dict)
    mean_latency_ms: float | None = None
    p95_latency_ms: float | None = None
    mean_chars: float | None = None
    answer_cost_usd: float | None = None
    """What the answers cost when they were generated."""

    @property
    def results(self) -> int:
        """How many results are stored."""
        return self.passed + self.failed + self.errors + self.unscored

    @property
    def unjudged(self) -> int:
        """How many results in the judge's sample it did not score. No other total counts them."""
        return sum(scorer.unscored for scorer in self.scorers.values() if scorer.sampled)

    @property
    def cost_per_1000_usd(self) -> float | None:
        """The cost of 1,000 answers, which is fair between runs of unequal size."""
        answers, cost = self.results - self.errors, self.answer_cost_usd
        return 1000 * cost / answers if answers and cost is not None else None
