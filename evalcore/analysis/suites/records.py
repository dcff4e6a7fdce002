"""The records of a suite's table. Every value is a fraction, with 1 the best."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from evalcore.analysis.summaries import ResultCounts
from evalcore.records.base import Interval, Record
from evalcore.records.jobs import JobStatus
from evalcore.records.sampling import RandomSample
from evalcore.records.scales import Scale

MOST_LACKING = 0.1
"""If a larger share of a cell's cases have no score, its value cannot stand for the dataset."""
GoodEnough = Literal["yes", "no", "unclear"]
Absence = Literal["not run", "running", "stopped", "no answers", "no scores", "deleted"]
Untested = Literal[
    "incomplete",
    "scored differently",
    "other cases",
    "refuted",
    "old answers",
    "new only elsewhere",
    "answers lost",
]


class SinceLast(Record):
    """A cell, held against the same model on the same dataset the last time.

    Attributes:
        run: The id of the earlier run.
        time: When that run was made.
        value: That run's value, if it was scored in the same way.
        counts: How many results that run has, and how many are errors or unscored.
        cases: The number of cases that have a score in both runs.
        judged_apart: In how many of those the judge gave the same answer another grade. They count
            as unchanged.
        difference: Now less then, on the cases that both have. None if they cannot be compared.
        ci: The 95% interval of that difference.
        p_adjusted: Its p-value, corrected for the number of cells that were tested.
        differs_in: What else changed, such as the dataset or the prompt.
        untested: Why it is not known whether the cell changed: "incomplete" if too many cases
            lack a score, "scored differently", "other cases", or "refuted" by people's reviews.
            Recorded answers that are the last time's are "old answers", or "new only elsewhere"
            if there are new ones, but only to cases that cannot be compared. They are
            "answers lost" if the dataset no longer has any of this model.
        unchanged_since: When the "old answers" were stored.
        before_gaps: Whether that run is from the last round without gaps, and not the cell's latest.
    """

    run: str
    time: datetime
    value: float | None = None
    counts: ResultCounts | None = None
    cases: int = 0
    judged_apart: int = 0
    difference: float | None = None
    ci: Interval | None = None
    p_adjusted: float | None = None
    differs_in: tuple[str, ...] = ()
    untested: Untested | None = None
    unchanged_since: datetime | None = None
    before_gaps: bool = False


class SuiteCell(Record):
    """One model on one dataset.

    Attributes:
        dataset: The dataset's name in the table.
        model: The model's name.
        run: The run's id, or None if there is no run.
        value: The run's mean over its scored cases, or None if it has none.
        ci: The 95% interval of that mean.
        change: The difference since the last time if it is real, and otherwise None.
        since_last: The test behind `change`. None if the cell has not been run before.
        standing_change: If its recorded answers are the last time's, the real change that came with
            them.
        best: Whether it is clearly better than every other model on this dataset.
        behind: The lead of each model that is clearly better than it on this dataset.
        cases: The number of scored cases.
        partial: Whether so many cases lack a score that the value cannot stand for the dataset.
        counts: How many results the run has, and how many are errors or unscored.
        cost_per_1000_usd: What 1,000 of its answers cost.
        latency_ms: The mean time that an answer took.
        absence: Why it has no value, if it has none.
        unfinished: Whether resuming its run could add to it.
        tuned_cases: How many of its scored cases its prompt was tuned on.
        corrected: How many of its scores people have corrected or decided.
        remark: Why the value is missing or partial, in words.
    """

    dataset: str
    model: str
    run: str | None = None
    value: float | None = None
    ci: Interval | None = None
    change: float | None = None
    since_last: SinceLast | None = None
    standing_change: SinceLast | None = None
    best: bool = False
    behind: dict[str, float] = Field(default_factory=dict)
    cases: int = 0
    partial: bool = False
    counts: ResultCounts | None = None
    cost_per_1000_usd: float | None = None
    latency_ms: float | None = None
    absence: Absence | None = None
    unfinished: bool = False
    tuned_cases: int = 0
    corrected: int = 0
    remark: str = ""

    @property
    def marked_change(self) -> SinceLast | None:
        """The test behind the cell's mark of a change, whether that is new or still stands."""
        return self.standing_change if self.change is None else self.since_last

    @property
    def is_awaited(self) -> bool:
        """Whether it lacks a whole value that it may yet get, and could then lead its column."""
        lacks_value = self.value is None or self.partial
        return lacks_value and (self.absence == "running" or self.unfinished)


class DatasetColumn(Record):
    """One dataset in the table.

    Attributes:
        name: The dataset's name in the table.
        metric: What its cells show.
        scale: If that is a file's own score, the scale that the fractions stand for.
        sample: The random sample that its runs cover, unless that is the whole dataset.
        best: The model that is clearly better than all the others, if one is.
        refuted: The winner and the loser of each lead that people's reviews contradict.
        overlap_scorers: The scorers behind the metric that measure shared words, not meaning.
        shares_questions: Whether another column asks many of the same questions.
        problem: Why its runs cannot be shown on the metric, if they cannot.
    """

    name: str
    metric: str
    scale: Scale | None = None
    sample: RandomSample | None = None
    best: str | None = None
    refuted: tuple[tuple[str, str], ...] = ()
    overlap_scorers: tuple[str, ...] = ()
    shares_questions: bool = False
    problem: str = ""


class Overall(Record):
    """One model over all the datasets, each of which weighs the same.

    Attributes:
        model: The model's name.
        value: The mean of its cells, or None if it lacks a dataset.
        ci: The 95% interval of that mean.
        lacking: The datasets on which it has no value, or only a partial one.
        best: Whether it is clearly better overall than every other model with a value, and no model
            without one leads it.
        shortfall: The most by which any other model may be better overall, with 95% confidence.
            A case without a score counts against the model.
        least_shortfall: The least by which some other model is better overall.
        partial_leads: The lead over it of each model without a value, on the cases that both have.
            A dataset that such a model lacks counts as a tie.
        good_enough: "yes" if the shortfall is within the margin, "no" if some model is better by more than
            the margin, and "unclear" if the cases are too few to tell. None without a value, or
            without a rival that has one.
        outdone_by: The models whose `partial_leads` exceed the margin. It is then not good enough.
        counts: How many results its cells have, and how many are errors or unscored.
        cost_per_1000_usd: What 1,000 of its answers cost, or None if that is not known.
        latency_ms: The mean over the datasets of its mean time for an answer.
    """

    model: str
    value: float | None = None
    ci: Interval | None = None
    lacking: tuple[str, ...] = ()
    best: bool = False
    shortfall: float | None = None
    least_shortfall: float | None = None
    partial_leads: dict[str, float] = Field(default_factory=dict)
    good_enough: GoodEnough | None = None
    outdone_by: tuple[str, ...] = ()
    counts: ResultCounts | None = None
    cost_per_1000_usd: float | None = None
    latency_ms: float | None = None


class Choice(Record):
    """The answer to "which should we use?".

    Attributes:
        margin: How much worse than the best a model may be.
        highest: The model with the highest overall value, whether or not its lead is clear.
        cheapest: The cheapest of the models that are good enough, if their costs are known.
        fastest: The fastest of them, if their latencies are known.
        text: The answer in words.
    """

    margin: float
    highest: str | None = None
    cheapest: str | None = None
    fastest: str | None = None
    text: str = ""


class SuiteBoard(Record):
    """One round of a suite, as models against datasets.

    Attributes:
        title: The suite's title.
        id: The round's id.
        created_at: When it was started.
        status: The status of its job.
        reason: Why it did not complete.
        models: The models' names, the best overall first.
        datasets: The columns, in the suite's order.
        cells: One for each model and dataset, whether or not it has a run.
        overall: One for each model, in the order of `models`.
        choice: Which model to use.
        verdict: Who leads, in words.
        changes: What changed since the last time, in words.
        notes: Sentences on anything else that a reader should know.
    """

    title: str
    id: str
    created_at: datetime
    status: JobStatus
    reason: str = ""
    models: tuple[str, ...]
    datasets: tuple[DatasetColumn, ...]
    cells: tuple[SuiteCell, ...]
    overall: tuple[Overall, ...]
    choice: Choice
    verdict: str = ""
    changes: str = ""
    notes: tuple[str, ...] = ()

    def cell(self, model: str, dataset: str) -> SuiteCell:
        """The cell of a model on a dataset.

        Args:
            model: One of `models`.
            dataset: The name of one of `datasets`.

        Raises:
            KeyError: If the table has no such model or dataset.
        """
        return {(cell.model, cell.dataset): cell for cell in self.cells}[model, dataset]
