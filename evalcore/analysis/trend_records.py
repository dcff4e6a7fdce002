"""The records of a trend."""

from datetime import datetime
from typing import Literal, NamedTuple

from evalcore.analysis.summaries import ResultCounts
from evalcore.records.base import Interval, Record
from evalcore.records.runs import Run
from evalcore.records.sampling import RandomSample
from evalcore.records.scales import Scale


class Point(Record):
    """One run on a trend.

    Attributes:
        run_id: The run's id.
        model: The model's name, which all the versions of a saved model share.
        version: The version, if it is a saved model.
        time: When its answers were made, which is before the run if it scored them again.
        value: The run's figure on the trend's metric. For preference, it is the win rate against
            the baseline, with a tie as half.
        ci: The 95% interval of that figure. Latency and cost have none.
        partial: Whether some of the run's results have no score.
        counts: How many results it has, and how many are errors or unscored.
        rescored: Whether an older version of a scorer graded it, so that it was scored again.
        changes: What differs from the model's previous run. A model's first run is held against
            the previous run of any model.
        answers_from: The run that first had its answers, if that is another.
        continues: The model's previous run, if its value has the same meaning as this one's.
        against: The run to compare it with: the baseline, or else the model's previous run.
        drop: Whether its answers are newer than the baseline's and clearly worse, after correcting
            for the number of runs.
        refuted: Whether it would be a drop, if people's reviews did not contradict that.
        checked: Whether it was tested against the baseline.
        unchecked: Whether its answers are newer than the baseline's but were tested in no run,
            because they were scored another way, could stop early or share too few untuned cases.
        scale: If the metric is a file's own score, the scale that the fractions stand for.
        rater: For preference, whose votes the win rates come from.
        pairs: For preference, the number of pairs of answers whose votes count.
        tuned_cases: The number of scored cases that the run's prompt was tuned on.
        tuned_failures: How many of those were picked after a run had failed them.
        untuned_value: The run's figure without those cases, if there are some and others are left.
        sample: The random sample of its dataset that the run covers, unless that is the whole.
        left_out: The errors and unscored results in words, if they are many.
        remarks: All that is marked on the point, in words.
    """

    run_id: str
    model: str
    time: datetime
    value: float
    ci: Interval | None
    partial: bool
    counts: ResultCounts
    rescored: bool
    changes: tuple[str, ...]
    answers_from: str | None
    continues: str | None
    against: str | None
    drop: bool
    checked: bool
    unchecked: bool
    refuted: bool = False
    scale: Scale | None = None
    rater: str | None = None
    pairs: int | None = None
    version: int | None = None
    tuned_cases: int = 0
    tuned_failures: int = 0
    untuned_value: float | None = None
    sample: RandomSample | None = None
    left_out: str = ""
    remarks: str = ""


class Omission(NamedTuple):
    """A run that has no point on a trend, and why."""

    run: Run
    reason: Literal["running", "no value", "no votes", "replayed"]
