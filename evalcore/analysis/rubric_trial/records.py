"""A judge's verdicts in a trial, and the figures that follow from them."""

from dataclasses import dataclass

from evalcore.analysis.labels.records import AgreementChange, Basis, JudgeAgreement, Label, Verdict
from evalcore.analysis.trust_records import TrustLevel
from evalcore.records.base import Record
from evalcore.records.calls import Tokens


class ReplyUsage(Record):
    """What one reply took when it was made, even if it has now come from the cache."""

    tokens: Tokens | None
    cost_usd: float | None
    latency_ms: float


class TrialVerdict(Record):
    """What a judge said of one labelled answer, or pair of answers.

    Attributes:
        verdict: Its verdict, or None if it gave none.
        reason: Why it decided so. Without a verdict, this is the cause.
        has_replied: False if a call failed. A reply that could not be read is still a reply.
        max_tokens: The judge's token cap at the time.
        replies: The usage of each reply.
    """

    verdict: Verdict | None
    reason: str
    has_replied: bool
    max_tokens: int | None = None
    replies: tuple[ReplyUsage, ...] = ()


class JudgeFigures(Record):
    """How one judge did under the draft.

    Attributes:
        name: The judge as it was named, which can be made the default judge.
        agreement: Its agreement with the labels that can test a judge, or else with all.
        level: What that shows, by the rule of the page on trust. "trusted" is good enough.
        without_verdict: On how many of those labels it gave no verdict.
        failure: The cause of the first of those.
        usd_per_thousand: The cost of judging 1,000 such answers or pairs, or None if it is unknown.
        latency_ms: The median time that one took.
    """

    name: str
    agreement: JudgeAgreement
    level: TrustLevel
    without_verdict: int
    failure: str | None
    usd_per_thousand: float | None
    latency_ms: float | None


class JudgeChoice(Record):
    """Which of the judges to use.

    Attributes:
        good_enough: The judges that the labels confirm, cheapest first and unknown prices last.
        cheapest: The first of those, unless an unknown price leaves open which is cheapest.
        clearly_better: A dearer one that agrees with people clearly more than `cheapest`.
    """

    good_enough: tuple[str, ...] = ()
    cheapest: str | None = None
    clearly_better: str | None = None


@dataclass(frozen=True)
class TrialResult:
    """What a trial has shown.

    Attributes:
        job_id: The trial's job.
        basis: Whether the labels are marks of single answers, or choices between two.
        labels: The labels that were tried and are open to view.
        unlisted: How many more were tried. They are held out, so that they can test a later draft.
        seen: How many of all those labels the draft has seen, so that they are no evidence.
        before_name: What "before" is, in words. It is empty if there is nothing to compare with.
        before: The verdict and its reason before, by the key of each of `labels`.
        after: The same under the draft and the first judge.
        change: The change in agreement on the labels that the draft has not seen, or None if there
            is nothing to compare with. An unlisted label is "held out" in `fixed` and `broken`.
        change_on_all: The same with the figures of all the labels. It has the same outcome.
        judges: The figures of each judge under the draft, in the order in which they were named.
        choice: Which judges are good enough, and which of those is the cheapest.
        verdict: What the draft has shown, in a sentence.
        notes: Sentences on the evidence, and on what limits it.
        judge_verdict: Which judge to use, in words.
    """

    job_id: str
    basis: Basis
    labels: list[Label]
    unlisted: int
    seen: int
    before_name: str
    before: dict[str, tuple[Verdict | None, str]]
    after: dict[str, tuple[Verdict | None, str]]
    change: AgreementChange | None
    change_on_all: AgreementChange | None
    judges: list[JudgeFigures]
    choice: JudgeChoice
    verdict: str = ""
    notes: tuple[str, ...] = ()
    judge_verdict: str = ""
