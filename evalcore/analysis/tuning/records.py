"""The stored state of the teaching of a judge, and its result."""

from typing import Literal

from pydantic import Field

from evalcore.analysis.labels.records import Basis, JudgeAgreement, Label, Outcome, Verdict
from evalcore.records.base import Interval, Record
from evalcore.records.rubrics import Rubric

Obstacle = Literal["too few", "one-sided", "no disagreements"]
"""Why no draft is made: its test would show nothing, or there is nothing to learn from."""
TuningOutcome = Literal[Outcome, "no disagreements", "no proposal", "unfinished"]


class Shortfall(Record):
    """How many more labels a test needs.

    Attributes:
        held_out: The number of held-out questions that have a label which can test a judge.
        corrections: The number of labels that can teach a judge, but never test one.
        to_review: How many more cases a blind review has to cover. It is exact, because the order
            of review and the split are both fixed. It is None if the runs have too few cases.
        new_questions: How many more labelled questions of any kind suffice 19 times in 20.
    """

    held_out: int
    corrections: int
    to_review: int | None
    new_questions: int


class CorrectedLabels(Record):
    """The labelled answers whose scores people have corrected.

    Attributes:
        usable: The keys of those that the teacher may read.
        held_out: The number that are on questions which are kept from the teacher.
        outranked: The number on which a review or a file's grade says otherwise, and counts.
    """

    usable: tuple[str, ...] = ()
    held_out: int = 0
    outranked: int = 0


class Tuning(Record):
    """All that one job of teaching a judge works from, and what it has found so far.

    Attributes:
        fingerprint: A hash of the request: the models, the criteria and the labels with their notes.
        basis: Whether the labels are marks of one answer, or choices between two.
        criteria: What the judge goes by before it is taught. For choices, that may be the user's
            own words, or None for the usual criteria.
        base: The same as a rubric, which the draft extends. It has the draft's name and
            `tuned_on`.
        tuning: The labels that the teacher may see, without their notes.
        held_out: The labels that test the draft, without their notes.
        notes: What the user should know about these choices.
        corrected: Which of the labelled answers have a corrected score.
        before: The judge's verdicts under `criteria`, by the key of a label.
        reasons: Its reasons for those verdicts, on the tuning labels only.
        after: Its verdicts under the draft, on the held-out labels.
        draft: The rubric with new guidelines and examples, once there is one.
        shown: The keys of the labels that the teacher read.
        saved_as: The fingerprint of the rubric that was saved when the draft was in the editor.
        dead_end: Why there will be no draft, once that is known.
        attempt: The number of this test among those on the same labels, once it has ended.
    """

    fingerprint: str
    basis: Basis
    criteria: str | Rubric | None
    base: Rubric
    tuning: tuple[Label, ...]
    held_out: tuple[Label, ...]
    notes: tuple[str, ...] = ()
    corrected: CorrectedLabels = CorrectedLabels()
    before: dict[str, Verdict] = Field(default_factory=dict)
    reasons: dict[str, str] = Field(default_factory=dict)
    after: dict[str, Verdict] = Field(default_factory=dict)
    draft: Rubric | None = None
    shown: tuple[str, ...] = ()
    saved_as: str | None = None
    dead_end: Literal["no disagreements", "no proposal"] | None = None
    attempt: int | None = None

    @property
    def unjudged(self) -> list[Label]:
        """The tuning labels on which the judge has given no verdict."""
        return [label for label in self.tuning if label.key not in self.before]

    @property
    def disagreements(self) -> list[Label]:
        """The tuning labels on which the judge differs from most of the people."""
        return [label for label in self._decided if self.before[label.key] != label.verdict]

    @property
    def agreements(self) -> list[Label]:
        """The tuning labels on which the judge says what most of the people say."""
        return [label for label in self._decided if self.before[label.key] == label.verdict]

    @property
    def _decided(self) -> list[Label]:
        return [label for label in self.tuning if label.verdict and label.key in self.before]


class TuningResult(Record):
    """A draft of a better rubric, and how it did on labels that it was not made from.

    Attributes:
        improved: Whether agreement with people has clearly risen.
        held_out: The number of held-out labels.
        before: The judge's agreement with them as it was. Without a test, its figures are None.
        after: Its agreement with them under the draft.
        rubric: The draft, or None if there is none. It is not saved.
        outcome: "improved", "worse" or "unclear" after a test. Otherwise it says why there was
            none: "too few", "one-sided", "no disagreements", "no proposal" or "unfinished".
        verdict: The outcome in words.
        notes: The evidence and its limits, a sentence or two each.
        difference: The agreement after less that before.
        ci: Its interval, which is wider for each attempt after the first.
        attempt: How many rubrics have been held against these labels, with this one.
        fixed: How many held-out labels the judge now agrees with, and did not before.
        broken: How many it agreed with before, and no longer does.
        more_needed: With too few labels, how many more cases need one.
        basis: Whether the labels are "marks" of one answer, or "choices" between two.
        tuning_labels: The number of labels in the part that the teacher may see.
        disagreements: On how many of those the judge differed from people, if that is known.
        judge: The judge that was taught.
        teacher: The model that proposed the guidelines.
        run_ids: The runs whose answers people labelled.
        job_id: The job, if one was needed.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> result = evalcore.tune(a, b, judge=lambda prompt: "never called")
        >>> result.held_out, result.rubric, result.more_needed
        (0, None, 51)
    """

    improved: bool = False
    held_out: int
    before: JudgeAgreement = JudgeAgreement()
    after: JudgeAgreement = JudgeAgreement()
    rubric: Rubric | None = None
    outcome: TuningOutcome
    verdict: str
    notes: tuple[str, ...] = ()
    difference: float | None = None
    ci: Interval | None = None
    attempt: int | None = None
    fixed: int | None = None
    broken: int | None = None
    more_needed: int = 0
    basis: Basis
    tuning_labels: int
    disagreements: int | None = None
    judge: str | None
    teacher: str | None
    run_ids: tuple[str, ...]
    job_id: str | None = None
