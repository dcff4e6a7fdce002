"""The records of a comparison. A difference is always B − A."""

from typing import Literal

from evalcore.records.base import Interval, Record


class Side(Record):
    """One run in a comparison."""

    id: str
    model: str
    value: float | None
    """Its mean on the metric, over the paired cases."""
    errors: int
    unscored: int
    repeats: int
    critical_failures: int | None
    """Among the paired cases. Unknown unless both runs had the same rubric and judge."""
    mean_latency_ms: float | None
    p95_latency_ms: float | None
    mean_chars: float | None
    cost_usd: float | None
    """What its answers cost when they were generated."""
    cost_per_1000_usd: float | None
    results: int | None = None
    """How many results it has, errors and unscored ones included."""


class Gap(Record):
    """A paired difference."""

    paired_cases: int
    a: float
    b: float
    difference: float
    ci: Interval | None


class Slice(Gap):
    """The cases with one value in a column. Its interval is not corrected; `p_adjusted` is."""

    column: str
    value: str
    p_adjusted: float
    flagged: bool
    """Its gap is clearly not zero."""
    differs_from_rest: bool = False
    """Its gap is clearly not that of the other cases."""


class Preferences(Record):
    """Votes between two models. The win rate counts a tie as half."""

    wins_a: int
    wins_b: int
    ties: int
    win_rate_b: float | None
    ci: Interval | None


class Pairwise(Preferences):
    """What a judge that saw both orders preferred. Flips are among the ties."""

    judge: str
    flips: int
    flip_rate: float | None
    flagged: int
    """Pairs in which an answer addresses its judge."""
    unscored: int
    length_adjusted_win_rate_b: float | None
    verdict: str


class EarlyStop(Record):
    """A comparison that was allowed to end once the winner was certain."""

    stopped: bool
    cases_used: int
    cases_available: int
    calls_saved: int


class Comparison(Record):
    """Two runs, paired by case."""

    verdict: str
    metric: str
    winner: Literal["a", "b"] | None
    paired_cases: int
    dropped_cases: int
    difference: float | None
    ci: Interval | None
    p_value: float | None
    regressions: int
    improvements: int
    both_passed: int
    both_failed: int
    a: Side
    b: Side
    method: Literal["padded t", "clustered padded t", "betting"]
    could_be_overturned: bool
    """Whether the cases without a score could change the outcome."""
    cases_needed: int | None
    """With no clear difference, about how many cases would settle it."""
    scorers: dict[str, Gap]
    slices: tuple[Slice, ...]
    pairwise: Pairwise | None
    early_stop: EarlyStop | None
    notes: tuple[str, ...]
    distinct_questions: int | None = None
    """How many different questions the paired cases ask. The copies of one count as one."""
    second_look: Gap | None = None
    """The gap in mean score, where both runs pass nearly everything and that gap is clear."""
    overlap_scorers: tuple[str, ...] = ()
    """The scorers behind the metric that measure shared words, and not meaning."""
