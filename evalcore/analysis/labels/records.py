"""A label that people gave, and how a judge's agreement with such labels has changed."""

from dataclasses import dataclass
from typing import Literal

from evalcore.records.base import Interval, Record

Basis = Literal["marks", "choices"]
"""What people did: mark single answers as pass or fail, or choose the better of two."""
Verdict = Literal["fail", "pass", "a", "tie", "b"]
VERDICTS: dict[Basis, tuple[Verdict, ...]] = {
    "marks": ("fail", "pass"),
    "choices": ("a", "tie", "b"),
}
Outcome = Literal["improved", "worse", "unclear", "too few", "one-sided"]
"""What a change of agreement shows. With "one-sided", nearly all the labels say the same."""


@dataclass(frozen=True, slots=True)
class Label:
    """What people said of one answer, or of one pair of answers. It holds no text but their notes.

    Attributes:
        key: A hash of the texts that were graded, which is the same in any run that has them.
        run_ids: The run that gave the answer, or the two runs whose answers are "a" and "b".
        positions: The case's position in the dataset of each of those runs.
        question: A hash that the copies of a question share, as `Rubric.tuned_on` lists it.
        votes: Each person's verdict.
        notes: What people wrote about the answers. In a choice, `shown_first` goes with each.
        shown_first: For each note, the side that its writer calls "A", or "" if that is not known.
        source: Where the label came from.
        can_test: Whether it was given without regard to the judge's verdict. A correction was
            not, and nor perhaps was a review outside the random order. Any change to a judge would
            seem to help on the answers that were picked because it got them wrong.
        case_notes: The notes under Cases, each after the words that say what it is on. Only a
            teacher reads them. No example quotes one, so removing a note leaves no copy.
    """

    key: str
    run_ids: tuple[str, ...]
    positions: tuple[int, ...]
    question: str
    votes: tuple[Verdict, ...]
    notes: tuple[str, ...]
    shown_first: tuple[str, ...]
    source: Literal["review", "file", "correction"]
    can_test: bool
    case_notes: tuple[str, ...] = ()

    @property
    def has_notes(self) -> bool:
        """Whether anybody wrote anything about it."""
        return bool(self.notes or self.case_notes)

    @property
    def verdict(self) -> Verdict | None:
        """What more than half of the people said, or None if they are divided."""
        most_given = max(self.votes, key=self.votes.count)
        return most_given if 2 * self.votes.count(most_given) > len(self.votes) else None

    def agreement_with(self, verdict: Verdict | None) -> float:
        """Return the share of the people who gave a verdict."""
        return self.votes.count(verdict) / len(self.votes)


class JudgeAgreement(Record):
    """How far a judge agrees with people's labels. A figure is None if it cannot be worked out."""

    labels: int = 0
    agreement: float | None = None
    ci: Interval | None = None
    kappa: float | None = None
    kappa_ci: Interval | None = None


class AgreementChange(Record):
    """A judge's agreement with the same labels, before and after a change.

    Attributes:
        outcome: What the change shows. It rests only on the labels that can test a judge.
        before: The agreement before, on the labels that have both verdicts.
        after: The agreement after, on the same labels.
        difference: After less before, on those of them that can test a judge.
        ci: Its interval, which is wider for each attempt after the first.
        tested: How many labels `difference` rests on.
        attempt: How many changes have been held against these labels, with this one.
        without_verdict: How many labels are left out, because the judge gave no verdict.
        more_needed: With the outcome "too few", how many more questions need a label that can test.
        fixed: The keys of the labels that the judge now agrees with, and did not before.
        broken: The keys of those that it agreed with before, and no longer does.
    """

    outcome: Outcome
    before: JudgeAgreement
    after: JudgeAgreement
    difference: float | None
    ci: Interval | None
    tested: int
    attempt: int
    without_verdict: int
    more_needed: int
    fixed: tuple[str, ...]
    broken: tuple[str, ...]
