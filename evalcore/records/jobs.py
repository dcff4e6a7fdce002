"""Jobs: slow or paid work that is stored, so that it can be followed, cancelled and resumed."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, Literal, NamedTuple

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.calls import Amount, Call, CallPolicy, Limit
from evalcore.records.models import Connection, Model

JobStatus = Literal["starting", "running", "completed", "incomplete", "stopped", "interrupted"]
"""Where a job stands.

It is `starting` until a process takes it up, and then `running`. It ends as `completed`; as
`incomplete` if it reached its end but some items failed; as `stopped` by a budget, a provider or a
fault; or as `interrupted` by Cancel, Ctrl-C or the death of its process.
"""

LIVE: tuple[JobStatus, ...] = ("starting", "running")
CUT_SHORT: tuple[JobStatus, ...] = ("stopped", "interrupted")

RUNS = "runs"
"""The kind of job that answers and grades the cases of runs."""
PAIRWISE = "pairwise"
"""The kind of job in which a judge chooses between the answers of two runs."""
TOURNAMENT = "tournament"
"""The kind of job in which a judge does so for each two of several runs."""
REASONS = "reasons"
"""The kind of job in which a model finds themes in two runs' answers, or in one run's failures."""
RUBRIC_DRAFT = "rubric draft"
"""The kind of job in which a model drafts a rubric from a sentence."""
PLAYGROUND = "playground"
"""The kind of job that tries variants of a prompt on a few cases."""
TUNING = "tuning"
"""The kind of job that teaches a judge from people's labels. Its state is a document of this kind."""
RUBRIC_TRIAL = "rubric trial"
"""The kind of job in which judges apply a draft rubric to answers that people have graded."""
SUITE = "suite"
"""The kind of job that runs a suite. Its spec names its round, as "round_id"."""
GATE = "gate"
"""The kind of job that runs a gate's stages, which are its child jobs."""
SCAN = "scan"
"""The kind of job in which a model gives a second opinion on prompt injection."""
BENCHMARK = "benchmark"
"""The kind of job that measures a detector against ground truth."""
IMPORTING = {"importing": True}
"""The spec of an imported run's job, until all its results are stored."""


class Job(Record):
    """One piece of work with its progress and its budget.

    Attributes:
        id: Its number in this workspace.
        uid: A random name that is the same in any workspace. It marks the job's cached replies.
        kind: The name of its `JobKind`, such as "runs", "gate" or "pairwise".
        title: What it does, in a few words.
        spec: What its kind needs in order to do the work.
        policy: Its budget and its limits on calls.
        models: The models that it calls.
        run_ids: The runs that it makes, or whose answers it reads.
        parent_id: The job that it is a part of, as a stage's run is a part of a gate.
        status: "starting", "running", "completed", "incomplete", "stopped" or "interrupted".
        reason: Why it did not complete, or why it ended early.
        done: How many of its `total` outcomes are stored.
        budget_used: What its budget had paid for when it last ended.
        lost_usd: What each of its killed processes had reserved for the calls in flight.
        resumed: Whether it has been taken up again after it first ended.
        earlier_caps: The token caps that its models had before it was resumed with another.
        earlier_connections: Its models' connections as they were before a resume changed them.
        imported: Whether it came in a report, and so is only a record of calls made elsewhere.
        result: What its kind has noted, such as the id of a stored benchmark.
    """

    id: str = ""
    uid: str
    kind: str
    title: str
    created_at: datetime
    updated_at: datetime
    spec: dict[str, Any] = Field(default_factory=dict)
    policy: CallPolicy
    models: tuple[Model, ...] = ()
    run_ids: tuple[str, ...] = ()
    parent_id: str | None = None
    status: JobStatus = "starting"
    reason: str = ""
    done: int = 0
    total: int = 0
    budget_used: Amount = Amount()
    lost_usd: dict[str, float] = Field(default_factory=dict)
    resumed: bool = False
    earlier_caps: tuple[int | None, ...] = ()
    earlier_connections: tuple[Connection, ...] = ()
    imported: bool = False
    result: dict[str, str] = Field(default_factory=dict)

    @property
    def live(self) -> bool:
        """Whether a process is working on it, or is about to."""
        return self.status in LIVE

    @property
    def cut_short(self) -> bool:
        """Whether it ended before its last item."""
        return self.status in CUT_SHORT

    @property
    def is_ended_trial(self) -> bool:
        """Whether it is a trial of the playground that has ended. Lists of jobs leave those out."""
        return self.kind == PLAYGROUND and not self.live


class JobCall(NamedTuple):
    """A call on its way into a job's account."""

    call: Call
    run_id: str | None = None
    """The run that it was made for, if any."""
    reply_id: str | None = None
    """Names its cached reply, so that a resumed job that reads it again does not count it twice."""
    sent: bool = True
    """False if the reply was read from the cache."""


class Progress(NamedTuple):
    """How far some work has come, and what it has spent."""

    done: int
    total: int
    used: Amount
    budget: Limit


OnProgress = Callable[[Progress], None]
