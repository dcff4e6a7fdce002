"""The records of a leaderboard."""

from collections.abc import Sequence
from typing import Literal

from evalcore.analysis.battles import ModelRating
from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.summaries import ResultCounts
from evalcore.records.base import Interval, Record
from evalcore.records.retrieval import Retrieval
from evalcore.records.sampling import RandomSample
from evalcore.records.scales import Scale


class Standing(Record):
    """One run on a leaderboard.

    Attributes:
        run_id: The run's id.
        model: The model's name, followed by the run's id if the model is ranked more than once.
        value: The run's mean over the cases that all the runs have a score for. For preference,
            it is the win rate that the run's rating predicts against an average model.
        ci: The 95% interval of that mean.
        ranks: The best and the worst rank that the clear differences leave open.
        cost_per_1000_usd: What 1,000 of its answers cost.
        counts: How many results it has, and how many are errors or unscored.
        rescored: Whether an older version of a scorer graded it, so that it was scored again.
        left_out: The errors and unscored results in words, if they are many.
        tuned_cases: How many of the leaderboard's cases its prompt was tuned on.
        untuned_value: If any run was tuned, this run's mean over the cases that none was tuned on.
        untuned_ci: The 95% interval of that mean.
        retrieval: How many documents it retrieved, if it has a hit rate, a recall and an MRR.
    """

    run_id: str
    model: str
    value: float
    ci: Interval | None
    ranks: tuple[int, int]
    cost_per_1000_usd: float | None
    counts: ResultCounts
    rescored: bool
    left_out: str = ""
    tuned_cases: int = 0
    untuned_value: float | None = None
    untuned_ci: Interval | None = None
    retrieval: Retrieval | None = None


class HeadToHead(Record):
    """The gap between two runs on a leaderboard.

    Attributes:
        a: The first model.
        b: The second model.
        difference: B − A.
        clear: Whether the difference holds after correcting for the number of pairs of runs.
        refuted: Whether it would be clear, if people's reviews did not contradict it.
        rests_on_missing: Whether it would be clear, but is gone if the leader's errors and unscored
            answers count as failures.
        votes: For preference, the wins and ties, and B's win rate.
    """

    a: str
    b: str
    difference: float
    clear: bool
    refuted: bool = False
    rests_on_missing: bool = False
    votes: Preferences | None = None


class Leaderboard(Record):
    """Several runs, ranked on one metric.

    Attributes:
        metric: What they are ranked on.
        cases: The number of cases that all the runs have a score for. For preference, it is the
            number of pairs of answers whose votes count.
        distinct_questions: How many different questions those cases ask.
        overlap_scorers: The scorers behind the metric that measure shared words, not meaning.
        left_out: The number of cases that only some of the runs have a score for. For preference,
            it is the number of pairs without a readable vote.
        lacking: The models that lack a score for some of those cases.
        standings: The runs, best first.
        head_to_head: The gap between each two runs. For preference, only of those that have met.
        ratings: Ratings from the votes of all people together, and of each judge. For preference,
            they are those of `rater` alone, in the order of the standings.
        unrated: The raters whose votes give no ratings, because some models never meet in them.
        scale: If the metric is a file's own score, the scale that the fractions stand for.
        rater: For preference, whose votes count: "people", a reviewer or a judge.
        rater_kind: Which of the three that is.
        raters: For preference, everyone who has voted on these runs.
        assisting_judges: The judges whose votes sharpen people's head-to-head win rates.
        unranked: The models that the rater's votes do not link with those in the standings.
        corrected: The number of scores in these runs that people have corrected or decided.
        decided: How many of those had no grade before, as when a rule could not tell.
        uncorrected: If there are any, the standings without them.
        untuned_cases: If any run was tuned, how many of the scored cases none was tuned on.
        sample: The random sample that the ranking rests on, unless that is the whole dataset.
        tuned_failures: Whether some tuned cases were picked after a run had failed them.
        verdict: Who leads, in words.
        notes: Sentences on anything else that a reader should know.
    """

    metric: str
    cases: int
    distinct_questions: int
    overlap_scorers: tuple[str, ...]
    left_out: int
    lacking: tuple[str, ...]
    standings: tuple[Standing, ...]
    head_to_head: tuple[HeadToHead, ...]
    ratings: tuple[ModelRating, ...]
    unrated: tuple[str, ...]
    scale: Scale | None = None
    rater: str | None = None
    rater_kind: Literal["people", "reviewer", "judge"] | None = None
    raters: tuple[str, ...] = ()
    assisting_judges: tuple[str, ...] = ()
    unranked: tuple[str, ...] = ()
    corrected: int = 0
    decided: int = 0
    uncorrected: tuple[Standing, ...] = ()
    untuned_cases: int | None = None
    sample: RandomSample | None = None
    tuned_failures: bool = False
    verdict: str = ""
    notes: tuple[str, ...] = ()


def possible_ranks(name: str, head_to_head: Sequence[HeadToHead], runs: int) -> tuple[int, int]:
    """Return the best and the worst rank that a model's clear wins and losses leave open."""
    best, worst = 1, runs
    for matchup in head_to_head:
        if not matchup.clear or name not in (matchup.a, matchup.b):
            continue
        leader = matchup.b if matchup.difference > 0 else matchup.a
        if leader == name:
            worst -= 1
        else:
            best += 1
    return best, worst
