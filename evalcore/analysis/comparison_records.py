"""The records of a comparison. Rates are fractions, and a difference is always B − A."""

from typing import Literal

from evalcore.analysis.field_records import FieldCoverage
from evalcore.records.base import Interval, Record
from evalcore.records.retrieval import Retrieval
from evalcore.records.sampling import RandomSample
from evalcore.records.scales import Scale


class Side(Record):
    """One of the two runs in a comparison.

    Attributes:
        id: The run's id.
        model: The model's name, followed by the run's id if both runs have the same model.
        value: The run's mean on the metric over the paired cases, or None if there are none.
        errors: The number of results in which the model gave no answer.
        unscored: The number of answers without a score.
        repeats: How many times each case was asked.
        critical_failures: The number of paired cases that failed a critical criterion. It is None
            unless both runs had the same rubric and judge.
        mean_latency_ms: The mean time that an answer took.
        p95_latency_ms: The time within which 95% of the answers came.
        mean_chars: The mean length of an answer.
        cost_usd: What the answers cost when they were generated.
        cost_per_1000_usd: The same cost for 1,000 answers.
        results: The number of results, including errors and unscored ones.
        retrieval: How many documents it retrieved, if it has a hit rate, a recall and an MRR.
    """

    id: str
    model: str
    value: float | None
    errors: int
    unscored: int
    repeats: int
    critical_failures: int | None
    mean_latency_ms: float | None
    p95_latency_ms: float | None
    mean_chars: float | None
    cost_usd: float | None
    cost_per_1000_usd: float | None
    results: int | None = None
    retrieval: Retrieval | None = None


class Units(Scale):
    """The scale of a file's own score, with a gap's figures on that scale.

    Attributes:
        a: A's mean, or None without paired cases.
        b: B's mean.
        difference: B − A. Where lower is better, it is negative when B is better.
        ci: The 95% interval of the difference, or None if there are too few cases.
    """

    a: float | None = None
    b: float | None = None
    difference: float | None = None
    ci: Interval | None = None


class Gap(Record):
    """The difference between two runs over some paired cases.

    Attributes:
        paired_cases: The number of cases with a value in both runs.
        a: A's mean over those cases.
        b: B's mean over those cases.
        difference: B − A.
        ci: The 95% interval of the difference, or None if there are too few cases.
        units: For a file's own score, the same figures on its scale.
    """

    paired_cases: int
    a: float
    b: float
    difference: float
    ci: Interval | None
    units: Units | None = None


class Slice(Gap):
    """The gap over the cases that have one value in one column.

    Attributes:
        column: A metadata column, or "input length".
        value: The value that the cases share.
        p_adjusted: The p-value of the gap, corrected for the number of slices tried. The interval
            is not corrected.
        flagged: Whether the gap is clearly not zero.
        differs_from_rest: Whether the gap is clearly not that of the other cases.
    """

    column: str
    value: str
    p_adjusted: float
    flagged: bool
    differs_from_rest: bool = False


class FieldGap(Gap):
    """The gap in accuracy on one field of JSON answers, over the cases that expect the field.

    Attributes:
        name: The keys that lead to the field, with dots between them, as in "customer.city".
        key: What finds the cases in which either run has it wrong.
        p_adjusted: The p-value of the gap, corrected for the number of fields. The interval is
            not corrected.
        flagged: Whether the gap is clearly not zero.
    """

    name: str
    key: str
    p_adjusted: float = 1.0
    flagged: bool = False


class CallFailureGap(Gap):
    """The gap in how often two runs' tool calls fail in one way. `a` and `b` are shares of cases.

    Attributes:
        kind: The kind of failure, such as "wrong tool".
        key: What finds the cases in which either run fails in this way.
        count_a: The number of A's answers to the paired cases that do.
        count_b: The number of B's.
        p_adjusted: The p-value of the gap, corrected for the number of kinds. The interval is
            not corrected.
        flagged: Whether the gap is clearly not zero.
    """

    kind: str
    key: str
    count_a: int
    count_b: int
    p_adjusted: float = 1.0
    flagged: bool = False


class Preferences(Record):
    """The outcome of votes between two models.

    Attributes:
        wins_a: The number of pairs that A won.
        wins_b: The number of pairs that B won.
        ties: The number of pairs that neither won.
        win_rate_b: B's share of the pairs, with a tie as half. It is None without votes.
        ci: The 95% interval of that rate, or None if there are too few votes.
    """

    wins_a: int
    wins_b: int
    ties: int
    win_rate_b: float | None
    ci: Interval | None


class TuningEffect(Record):
    """What the cases that either run's prompt was tuned on do to a verdict.

    Attributes:
        cases: The number of paired cases that either run was tuned on.
        cases_a: How many of them A was tuned on.
        cases_b: How many of them B was tuned on.
        failures: How many of them were picked after a run had failed them. Without those, the
            other cases flatter that run.
        without: The gap over the other cases, or None if none is left.
        votes_without: For preference, the votes on the other cases, with B's win rate.
        is_even: Whether both runs have one model with the same settings, so that neither gains.
        unadjusted_ci: The 95% interval of the gap over all cases, before it was widened to allow
            for the tuning.
        unproven_winner: The run that would have won by that interval, if no winner is named.
        untuned_in_dataset: How many cases of the dataset neither run was tuned on.
        needs_extending: Whether a run is on a sample that holds too few of those for a figure.
    """

    cases: int
    cases_a: int
    cases_b: int
    failures: int
    without: Gap | None
    votes_without: Preferences | None
    is_even: bool
    unadjusted_ci: Interval | None
    unproven_winner: Literal["a", "b"] | None
    untuned_in_dataset: int
    needs_extending: bool


class Tally(Preferences):
    """One rater's votes between two models, with what limits them.

    Attributes:
        flips: The number of pairs on which a judge changed its mind with the order. They are among
            the ties.
        flip_rate: The share of flips among the pairs that could flip, or None if none could.
        flagged: The number of pairs in which an answer addresses its judge.
        unscored: The number of pairs without a readable vote. They are left out of the rates.
        length_adjusted_win_rate_b: B's win rate if both answers were equally long, or None if
            length cannot be told from model.
        length_adjusted_ci: Its 95% interval, which is valid for one look and names no winner.
        verdict: The result in words.
    """

    flips: int
    flip_rate: float | None
    flagged: int
    unscored: int
    length_adjusted_win_rate_b: float | None
    length_adjusted_ci: Interval | None = None
    verdict: str


class Pairwise(Tally):
    """The preferences of a judge that saw each pair of answers in both orders.

    Attributes:
        judge: The judge's name.
    """

    judge: str


class RaterResult(Tally):
    """What all people, one reviewer or one judge preferred.

    Attributes:
        rater: "people", or the name of the reviewer or the judge.
        kind: Which of the three it is.
        winner: "a" or "b" if the interval leaves out an even win rate, and otherwise None.
        assisting_judge: The judge whose votes on more pairs sharpen people's win rate. The rate is
            then an estimate for all those pairs, and may differ from the share of the votes.
        reviewers: The names of the people whose votes count.
        shared: The number of pairs on which several reviewers voted.
        opposed: The number of those in which one reviewer chose A and another B.
        distinct_questions: How many different questions the pairs ask. The copies of a question
            count as one in the interval and, if the voting could stop early, in the win rate.
        pairs_available: The number of pairs that the rater could vote on.
        identical: The number of pairs with the same two answers, if they are left out. People are
            not shown those, and a judge ties them without a call.
        set_aside: The number of votes that do not count, because they are no random sample.
        failure: What a judge's first failed call said, if any failed.
        stopped_early: Whether a judge stopped once the winner was certain.
        votes_needed: With no winner, about how many more votes would settle the present gap.
        tuned: If either run's prompt was tuned on some of the pairs, the votes without those.
    """

    rater: str
    kind: Literal["people", "reviewer", "judge"]
    winner: Literal["a", "b"] | None
    assisting_judge: str | None = None
    reviewers: tuple[str, ...] = ()
    shared: int = 0
    opposed: int = 0
    distinct_questions: int
    pairs_available: int
    identical: int = 0
    set_aside: int = 0
    failure: str | None = None
    stopped_early: bool = False
    votes_needed: int | None = None
    tuned: TuningEffect | None = None

    @property
    def pairs(self) -> int:
        """The number of pairs with a readable vote that counts."""
        return self.wins_a + self.wins_b + self.ties

    @property
    def goes_by_order(self) -> bool:
        """Whether a judge changed its mind with the order on most pairs."""
        return (self.flip_rate or 0) > 0.5


ReviewOutcome = Literal["confirmed", "open", "overstated", "contradicted"]


class ReviewCheck(Record):
    """What people's blind reviews, or their grades in a file, say of the grading's verdict.

    Attributes:
        outcome: "confirmed" if they name the grading's winner, and "overstated" if they do so with
            a clearly smaller lead. "contradicted" if they name a winner that it does not, or show
            that it favours a winner whom they do not name. Otherwise "open".
        basis: Whether the reviews are marks of pass or fail, choices between two answers, or a
            file's grades on a longer scale.
        cases: The number of reviewed cases.
        winner: The winner of the corrected verdict, if it has one.
        difference: The corrected gap, B − A: in pass rate for marks, in the share of wins for
            choices, and as a share of their scale for grades.
        ci: Its 95% interval, which is valid however often the reviewers looked.
        grading_winner: The winner by the automatic grading alone.
        preference: For choices, people's result as a comparison on preference gives it.
        text: The outcome and the corrected verdict in words.
    """

    outcome: ReviewOutcome
    basis: Literal["marks", "choices", "grades"]
    cases: int
    winner: Literal["a", "b"] | None
    difference: float
    ci: Interval | None
    grading_winner: Literal["a", "b"] | None
    preference: RaterResult | None = None
    text: str = ""

    @property
    def overrules(self) -> bool:
        """Whether the corrected verdict takes the place of the grading's."""
        return self.outcome in ("overstated", "contradicted")


class EarlyStop(Record):
    """The course of a comparison that was allowed to end once the winner was certain.

    Attributes:
        stopped: Whether it did end early.
        cases_used: The number of cases behind the verdict.
        cases_available: The number of cases that it could have used.
        calls_saved: About how many calls to models and judges the stop saved.
        cases_left: How many cases the runs never reached.
    """

    stopped: bool
    cases_used: int
    cases_available: int
    calls_saved: int
    cases_left: int = 0


class CorrectionEffect(Record):
    """What people's corrections of scores do to a comparison.

    Attributes:
        corrected: The number of corrections that stand in the two runs.
        decided: How many of those are of a score that had no grade, as when a rule could not tell.
        without: The gap as the scorers left it, or None if no case then has both scores.
        winner_without: The winner by that gap.
        changes_winner: Whether the gap with the corrections has another winner, or none.
    """

    corrected: int
    decided: int
    without: Gap | None
    winner_without: Literal["a", "b"] | None
    changes_winner: bool


class Comparison(Record):
    """The result of comparing run B with run A, case by case. `evalcore.compare` returns it.

    Rates and scores are fractions from 0 to 1, of which 1 is the best, and a difference is B − A.

    Attributes:
        verdict: One sentence that says which is better, by how much, and how sure that is.
        metric: What was compared: "pass_rate", "score", "preference", or the name of a scorer or
            criterion.
        winner: "a" or "b" if the interval leaves out zero, and otherwise None. It is also None if
            people's reviews contradict the grading. `review_check` then has the corrected verdict.
        paired_cases: The number of cases with a value in both runs.
        dropped_cases: The number of cases left out, because the datasets do not share them or
            because a run has an error or no score there.
        difference: The mean of B − A, or None without paired cases.
        ci: The 95% interval of the difference, or None if there are too few cases.
        p_value: The p-value against no difference. It always agrees with the interval.
        regressions: The number of cases that passed in A and failed in B. With repeats, those
            that passed less often in B. On a file's own score, those that score worse in B.
        improvements: The number of cases that went the other way.
        both_passed: The number of cases that passed in both runs. On a file's own score, this
            and `both_failed` count only the cases that score the same in both.
        both_failed: The number of cases that failed in both runs.
        a: Run A's own figures.
        b: Run B's own figures.
        method: How the interval was made. docs/statistics.md describes each method.
        could_be_overturned: Whether the cases without a score could change the outcome.
        cases_needed: With no clear difference, about how many cases would settle it.
        scorers: The gap in mean score on each scorer and criterion that both runs have.
        slices: The gap within each group of cases that was large enough to test.
        pairwise: What the judge that was just asked preferred, or else the judge with most votes.
        early_stop: How an early stop went, if the runs were allowed one.
        notes: Sentences on what was left out, and on anything else that limits the verdict.
        distinct_questions: How many different questions the paired cases ask. The copies of a
            question count as one in every interval.
        second_look: The gap in mean score, if both runs pass nearly everything and it is clear.
        overlap_scorers: The scorers behind the metric that measure shared words, not meaning.
        units: If the metric is a file's own score, its scale and the figures on that scale.
        cluster_by: The column by which the cases were taken as related, if one was named.
        rater: If the metric is "preference", whose choices count: "people", a reviewer or a judge.
            A run's value is then its share of wins. A regression is a pair that A won, an
            improvement one that B won, and a tie is counted in `both_failed`.
        win_rate_b: For preference, B's win rate, in which a tie counts as half.
        win_rate_ci: Its 95% interval.
        preference: For preference, the votes behind the verdict.
        raters: On any metric, what everyone who chose between the answers preferred, each alone:
            all people, each reviewer if there are several, and each judge.
        review_check: On a metric of the automatic grading, what 10 or more reviews say of its
            verdict. The other figures are always those of the grading alone.
        fields: Where the expected answers are JSON objects, the gap in accuracy on each field.
        field_coverage: What those gaps rest on, if there are any.
        call_failures: Where tool calls are graded, the gap in each kind of failure.
        corrections: If people have corrected scores, how many, and the gap without them.
        tuned: If either run's prompt was tuned on some of the cases, how many, and the gap without
            them. Every interval is then widened, so that those cases cannot make a winner.
        sample: The random sample that the verdict rests on, unless that is the whole dataset.

    Example:
        >>> import evalcore
        >>> report = evalcore.run(
        ...     "examples/tickets.csv", outputs=["output_a", "output_b"], scorers=["numeric"]
        ... )
        >>> comparison = evalcore.compare(*report.runs)
        >>> comparison.metric, comparison.paired_cases
        ('pass_rate', 10)
        >>> low, high = comparison.ci
        >>> low < comparison.difference < high
        True
    """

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
    cases_needed: int | None
    scorers: dict[str, Gap]
    slices: tuple[Slice, ...]
    pairwise: Pairwise | None
    early_stop: EarlyStop | None
    notes: tuple[str, ...]
    distinct_questions: int | None = None
    second_look: Gap | None = None
    overlap_scorers: tuple[str, ...] = ()
    units: Units | None = None
    cluster_by: str | None = None
    rater: str | None = None
    win_rate_b: float | None = None
    win_rate_ci: Interval | None = None
    preference: RaterResult | None = None
    raters: tuple[RaterResult, ...] = ()
    review_check: ReviewCheck | None = None
    fields: tuple[FieldGap, ...] = ()
    field_coverage: FieldCoverage | None = None
    call_failures: tuple[CallFailureGap, ...] = ()
    corrections: CorrectionEffect | None = None
    tuned: TuningEffect | None = None
    sample: RandomSample | None = None

    @property
    def is_overruled(self) -> bool:
        """Whether people's reviews have replaced the grading's verdict, so its gap is no finding."""
        return self.review_check is not None and self.review_check.overrules
