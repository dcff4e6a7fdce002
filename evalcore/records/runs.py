"""Runs: one model over one version of a dataset, with all that defined it."""

from datetime import datetime

from pydantic import Field, NonNegativeInt, PositiveInt

from evalcore.records.base import Record
from evalcore.records.calls import Amount, CallPolicy
from evalcore.records.datasets import Dataset
from evalcore.records.jobs import LIVE, JobStatus
from evalcore.records.models import Model
from evalcore.records.results import CHECKS, JUDGE, PYTHON, TOOL_CALL, TOOL_CALLS, Result
from evalcore.records.retrieval import Retrieval
from evalcore.records.scoring import FileScore, Scoring
from evalcore.records.totals import RunTotals
from evalcore.records.tuned_cases import TunedCases
from evalcore.records.version import __version__


class RunSpec(Record):
    """A snapshot of all that defines a run."""

    model: Model
    scoring: Scoring
    calls: CallPolicy
    repeats: PositiveInt = 1
    stop_early_seed: str | None = None
    """Set when the run may end once the winner is certain. It decides the order of the cases."""
    outputs_from: str | None = None
    """The id of the run whose outputs this one scores again."""
    verdicts_from: str | None = None
    """The id of a run on another dataset version, whose judge's verdicts hold for unchanged cases."""
    tuned_on: TunedCases | None = None
    """The cases that were looked at while its wording was written, if there are any."""
    reuses_trials: bool = False
    """Whether it takes the answers and verdicts that the playground already has, whatever their age."""
    limit: PositiveInt | None = None
    """The size of the random sample that the run covers, if that is less than its dataset."""
    earlier_limits: tuple[PositiveInt, ...] = ()
    """The sizes that the sample had before each time that it was extended."""
    carried_sample: tuple[NonNegativeInt, ...] = ()
    """The positions of a sample that was drawn on another dataset version. They are drawn first."""
    evalcore_version: str = __version__

    @property
    def began_as_sample(self) -> bool:
        """Whether the run has a limit, or had one before it was extended to the whole dataset."""
        return bool(self.limit or self.earlier_limits)

    @property
    def sample_size(self) -> int | None:
        """How many random cases the run covers, by its limit or because only a sampled judge grades."""
        if self.limit is None and not self.scoring.scorers:
            return self.scoring.judge_sample
        return self.limit

    def on_sample_of(self, other: "RunSpec") -> "RunSpec":
        """Return these settings with the cases of another run on the same dataset version."""
        return self.replace(
            limit=other.limit,
            earlier_limits=other.earlier_limits,
            carried_sample=other.carried_sample,
        )

    @property
    def called_models(self) -> list[Model]:
        """The models that the run calls: its own, unless the outputs exist, and its judge."""
        models = []
        if self.model.source != "recorded" and not self.outputs_from:
            models.append(self.model)
        if self.scoring.judge:
            models.append(self.scoring.judge)
        return models


class Run(Record):
    """One model over one dataset version.

    Its job does the work. While the job works on it, the run shows the job's status. When the job
    ends, the run keeps that ending together with its own totals.
    """

    id: str = ""
    uid: str
    """A random name that is the same in any workspace. It marks the run's cached replies."""
    job_id: str = ""
    created_at: datetime
    updated_at: datetime
    dataset: Dataset
    spec: RunSpec
    cases: int
    status: JobStatus = "starting"
    reason: str = ""
    """Why it ended before its last case."""
    totals: RunTotals = RunTotals()
    budget_used: Amount = Amount()
    """What the budget had paid for when the run ended. The runs of one command share a budget."""
    lost_usd: dict[str, float] = Field(default_factory=dict)
    """What each killed process of its job had reserved for the calls in flight."""
    tags: tuple[str, ...] = ()
    notes: str = ""
    imported: bool = False
    """Whether it came in a report. Its settings are then a record, and are never acted on."""
    planned_results: int | None = None
    """The number of results, where cases have different numbers of recorded samples."""
    rescored_as: str = ""
    """On a view of an old run as today's rules score it, the id under which those results are."""
    ignores_corrections: bool = False
    """Whether it is a view of a run with the scores that its scorers gave."""

    @property
    def uncorrected(self) -> "Run":
        """The run as it would be without people's corrections."""
        if self.totals.uncorrected is None:
            return self
        return self.replace(totals=self.totals.uncorrected, ignores_corrections=True)

    @property
    def untuned_in_dataset(self) -> int:
        """How many cases of its dataset its prompt was not tuned on, whether or not it covers them."""
        tuned = self.spec.tuned_on
        return self.dataset.size - (len(tuned.positions) if tuned else 0)

    @property
    def results_id(self) -> str:
        """The id under which the store has its results."""
        return self.rescored_as or self.id

    @property
    def model(self) -> str:
        """The model's label."""
        return self.spec.model.label

    @property
    def has_text(self) -> bool:
        """False if its file holds the scores of its answers, and not the answers themselves."""
        model = self.spec.model
        return model.source != "recorded" or model.name not in self.dataset.without_text

    @property
    def allows_calls(self) -> bool:
        """Whether calls are expected or tools are offered, so that an answer needs no words."""
        dataset = self.dataset
        has_tools = dataset.columns.names_of("tools") or self.spec.model.tools
        grades_calls = any(rule.kind == TOOL_CALLS for rule in self.spec.scoring.rules)
        return bool(dataset.expects_calls or has_tools or grades_calls)

    def suspect_flags(self, result: Result) -> list[str]:
        """Return those of a result's flags that a reader should be warned of."""
        return [flag for flag in result.flags if flag != TOOL_CALL or not self.allows_calls]

    @property
    def retrieval(self) -> Retrieval | None:
        """What its model retrieved, if the run has retrieval scores."""
        if not self.spec.scoring.retrieval_scores:
            return None
        if self.spec.model.returns_ids:
            return Retrieval()
        return self.dataset.retrieval.get(self.dataset.retriever_of(self.spec.model) or "")

    @property
    def shares_retrieval(self) -> bool:
        """Whether its model is asked now, and is held to the ids in its file."""
        return self.spec.model.source != "recorded" and self.retrieval is not None

    def results_without(self, score: FileScore) -> int:
        """How many results lack a file's score. A case with no relevant ids needs no retrieval score."""
        totals = self.totals.scorers.get(score.name)
        if totals is None:
            return self.planned
        if score.retrieval:
            return self.planned - self.totals.results + self.totals.errors + totals.unscored
        return self.planned - totals.passed - totals.failed

    @property
    def live(self) -> bool:
        """Whether a process is working on it, or is about to."""
        return self.status in LIVE

    def matches(self, search: str) -> bool:
        """Whether every word of the search is in its id, model, dataset, status, tags or notes."""
        parts = (self.id, self.model, self.dataset.ref, self.status, *self.tags, self.notes)
        text = " ".join(parts).casefold()
        return all(word in text for word in search.casefold().split())

    @property
    def revision(self) -> str:
        """A text that changes whenever its results do."""
        counts = f"{self.totals.results} {self.totals.incomplete} {self.totals.corrected}"
        return f"{self.uid}{self.rescored_as} {self.updated_at} {counts}"

    @property
    def planned(self) -> int:
        """How many results it has when it is whole."""
        return self.planned_results or self.cases * self.spec.repeats

    @property
    def without_score(self) -> int:
        """How many of its planned results are errors, unscored or missing."""
        return self.planned - self.totals.passed - self.totals.failed

    @property
    def undecided(self) -> int:
        """How many results wait for a judge or a person, because no rule can tell."""
        if self.spec.scoring.judge_unscored or self.status != "incomplete":
            return 0
        return self.totals.undecided

    @property
    def can_resume(self) -> bool:
        """Whether resuming could add anything. A rule gives the same score every time."""
        if self.imported or self.live or self.status == "completed":
            return False
        if self.status != "incomplete":
            return True
        scoring, totals = self.spec.scoring, self.totals
        if totals.errors and self.spec.model.source != "recorded":
            return True
        if scoring.judge_unscored and totals.undecided:
            return True
        unscored = {name: scorer.unscored for name, scorer in totals.scorers.items()}
        if scoring.judge and (unscored.get(JUDGE) or unscored.get(CHECKS)):
            return True
        return any(unscored.get(spec.name) for spec in scoring.scorers if spec.kind == PYTHON)

    @property
    def replayed(self) -> bool:
        """Whether all its answers were generated for an earlier run."""
        answers = self.totals.results - self.totals.errors
        return self.spec.outputs_from is not None or 0 < answers == self.totals.cached
