"""Runs: what defines one, and the totals that the store keeps for it."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt

from evalcore.records.base import Record
from evalcore.records.calls import Amount, CallPolicy
from evalcore.records.datasets import Dataset
from evalcore.records.models import Model
from evalcore.records.results import CHECKS, JUDGE, PYTHON
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest
from evalcore.records.version import __version__

Fraction = Annotated[float, Field(ge=0, le=1)]
RunStatus = Literal["starting", "running", "completed", "incomplete", "stopped", "interrupted"]


class ScorerSpec(Record):
    """A scorer with its settings."""

    name: str
    """Unique within a run."""
    kind: str
    options: dict[str, Any] = Field(default_factory=dict)
    version: int = 1
    """The version of the scorer's rules."""


class Scoring(Record):
    """How outputs are graded: the yardstick."""

    scorers: tuple[ScorerSpec, ...] = ()
    threshold: Fraction | None = None
    judge: Model | None = None
    rubric: Rubric | None = None
    case_rubrics: dict[str, Rubric] = Field(default_factory=dict)
    """The rubrics that single cases name."""
    judge_sample: PositiveInt | None = None
    judge_unscored: bool = False
    """The judge is asked only where a scorer cannot tell, and its verdict stands for that scorer's."""

    @property
    def rules(self) -> list[ScorerSpec]:
        """The built-in scorers: all but the cases' own checks and the user's functions."""
        return [spec for spec in self.scorers if spec.kind not in (CHECKS, PYTHON)]

    @property
    def needs_only_rules(self) -> bool:
        """Whether it can be applied with no judge and no user's function, and so at no cost."""
        return self.judge is None and all(spec.kind != PYTHON for spec in self.scorers)

    @property
    def judge_fingerprint(self) -> str:
        """The same for two judges that are the same model with the same settings."""
        if self.judge is None:
            return ""
        kind = self.judge.connection.kind if self.judge.connection else ""
        settings = self.judge.model_dump_json(include={"system", "temperature", "top_p", "effort"})
        return digest(kind, self.judge.name, settings)

    @property
    def rubric_fingerprint(self) -> str:
        """The same for two sets of rubrics that grade alike."""
        rubrics = [self.rubric, *(self.case_rubrics[name] for name in sorted(self.case_rubrics))]
        return digest(*(rubric.fingerprint for rubric in rubrics if rubric))

    @property
    def fingerprints(self) -> dict[str, str]:
        """For each score's name, a text that is equal where two runs measure the same thing."""
        prints = {
            spec.name: digest(
                spec.kind,
                repr(sorted(item for item in spec.options.items() if item[0] != "source")),
                str(spec.version),
                self.judge_fingerprint if spec.kind == CHECKS else "",
            )
            for spec in self.scorers
        }
        if self.rubric and not self.judge_unscored:
            prints[JUDGE] = digest(self.judge_fingerprint, self.rubric_fingerprint)
        return prints

    @property
    def deciding(self) -> dict[str, str]:
        """The `fingerprints` of the scorers that decide a case's status."""
        apart = JUDGE if self.judge_sample and self.scorers else None
        return {name: mark for name, mark in self.fingerprints.items() if name != apart}

    @property
    def fingerprint(self) -> str:
        """The same for two runs whose passes and scores mean the same."""
        return digest(*sorted(self.deciding.values()), repr(self.threshold))


class RunSpec(Record):
    """A snapshot of all that defines a run."""

    model: Model
    scoring: Scoring
    calls: CallPolicy
    repeats: PositiveInt = 1
    stop_early_seed: str | None = None
    """Set when the run may end once the winner is certain; it orders the cases."""
    outputs_from: str | None = None
    """The run whose outputs are scored again."""
    evalcore_version: str = __version__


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
        """None when there is no case."""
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
    """Results that resuming would try again."""
    undecided: int = 0
    """Results of which a rule could not tell whether they are right."""
    tool_calls: int = 0
    """Replies that hold only tool calls."""
    critical_failures: int = 0
    flagged: int = 0
    cached: int = 0
    unstable: int = 0
    """Cases whose repeats both passed and failed."""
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
        """Results in the judge's sample that it did not score. They count in no other total."""
        return sum(scorer.unscored for scorer in self.scorers.values() if scorer.sampled)

    @property
    def cost_per_1000_usd(self) -> float | None:
        """The cost of 1,000 answers, which is fair between runs of unequal size."""
        answers, cost = self.results - self.errors, self.answer_cost_usd
        return 1000 * cost / answers if answers and cost is not None else None


class Run(Record):
    """One model over one dataset version."""

    id: str = ""
    uid: str
    """Names the run in any workspace."""
    created_at: datetime
    updated_at: datetime
    dataset: Dataset
    spec: RunSpec
    cases: int
    status: RunStatus = "starting"
    reason: str = ""
    """Why it ended before its last case."""
    totals: RunTotals = RunTotals()
    budget_used: Amount = Amount()
    """By the whole command that this run belongs to."""
    lost_usd: dict[str, float] = Field(default_factory=dict)
    """What each killed process of that command had reserved for its calls in flight."""
    tags: tuple[str, ...] = ()
    notes: str = ""
    imported: bool = False
    """It came in a report, so its settings are a record and are never acted on."""
    planned_results: int | None = None
    """Set where cases have different numbers of recorded samples."""
    rescored_as: str = ""
    """Set on a view of a run whose answers were scored again by today's rules: where they are."""

    @property
    def results_id(self) -> str:
        """The id under which the store has its results."""
        return self.rescored_as or self.id

    @property
    def model(self) -> str:
        """The model's label."""
        return self.spec.model.label

    @property
    def live(self) -> bool:
        """Whether a process is working on it."""
        return self.status in ("starting", "running")

    def matches(self, search: str) -> bool:
        """Whether every word is in its id, model, dataset, status, tags or notes."""
        text = " ".join(
            (self.id, self.model, self.dataset.ref, self.status, *self.tags, self.notes)
        )
        return all(word in text.casefold() for word in search.casefold().split())

    @property
    def revision(self) -> str:
        """Changes whenever its results do."""
        return f"{self.uid}{self.rescored_as} {self.updated_at} {self.totals.results}"

    @property
    def planned(self) -> int:
        """How many results it has when it is whole."""
        return self.planned_results or self.cases * self.spec.repeats

    @property
    def without_score(self) -> int:
        """How many of its planned results are errors, unscored or not there."""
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
        if self.totals.errors and self.spec.model.source != "recorded":
            return True
        scoring, tally = self.spec.scoring, self.totals
        if scoring.judge_unscored and tally.undecided:
            return True
        unscored = {name: scorer.unscored for name, scorer in tally.scorers.items()}
        judged = (JUDGE, CHECKS) if scoring.judge else ()
        if any(unscored.get(name, 0) > tally.tool_calls for name in judged):
            return True
        return any(unscored.get(spec.name) for spec in scoring.scorers if spec.kind == PYTHON)

    @property
    def replayed(self) -> bool:
        """Whether all its answers are an earlier run's."""
        answers = self.totals.results - self.totals.errors
        return self.spec.outputs_from is not None or 0 < answers == self.totals.cached
