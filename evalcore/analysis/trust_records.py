"""The records that say how far the automatic grading agrees with people."""

from typing import Literal

from evalcore.analysis.comparison_records import RaterResult
from evalcore.analysis.corrected_estimates import Corrected
from evalcore.analysis.raters import Agreement
from evalcore.records.base import Record
from evalcore.records.scales import Scale

TrustLevel = Literal[
    "unchecked", "ungraded", "too few", "too alike", "divided", "trusted", "partly", "distrusted"
]


class Disagreement(Record):
    """A case on which a person and the automatic grading differ.

    Attributes:
        index: The case's index, as `workspace.analysis.pairs` takes it.
        marked_model: The model whose answer was marked, or None for a choice between two.
        rater: The person's name.
        person: What the person said: a model's name, "a tie", "pass" or "fail".
        judge: What the automatic grading said.
        note: The person's remark.
        shown_first: The model whose answer the person saw first, and so may call "A".
        about: What was being decided, in words.
        is_held_out: Whether the case is in the half that is kept for testing a changed rubric.
    """

    index: int
    marked_model: str | None
    rater: str
    person: str
    judge: str
    note: str
    shown_first: str | None = None
    about: str = ""
    is_held_out: bool = False


class Coverage(Record):
    """How much of a file people have voted on, where that is not all of it.

    Attributes:
        model: The model whose answers were graded, or None for choices between two.
        voted: The number of answers or pairs with a vote.
        total: The number of answers or pairs.
    """

    model: str | None
    voted: int
    total: int


class GraderCheck(Record):
    """One judge, scorer or score, held against all the people who reviewed in one way.

    Attributes:
        name: The grader's name.
        basis: Whether the reviews are choices between two answers, or marks of pass or fail.
        level: What the agreement shows.
        agreement: Its agreement with people, in which each case counts once. None if no case has
            both a review and a grade.
        among_people: How far those people agree with each other, where several reviewed a case.
        camps: If they split over this grader, who would trust it and who would not.
        votes: For a pairwise judge, the number of pairs with a readable vote.
        failures: For a pairwise judge, the number of pairs on which it failed.
        failure: What its first failure said.
    """

    name: str
    basis: Literal["choices", "marks"]
    level: TrustLevel
    agreement: Agreement | None
    among_people: Agreement | None
    camps: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    votes: int | None = None
    failures: int = 0
    failure: str | None = None

    @property
    def fails_often(self) -> bool:
        """Whether a judge failed on so many of its pairs that it cannot be trusted."""
        return fails_often(self.failures, self.votes or 0)


def fails_often(failures: int, verdicts: int) -> bool:
    """Whether a judge failed on over a tenth of its cases, which may all lean one way."""
    return 10 * failures > failures + verdicts


class Trust(Record):
    """How far the automatic grading of one run, or of two, agrees with people.

    Attributes:
        level: What the `headline` shows. "unchecked", "ungraded", "too few" and "too alike" say
            why it cannot tell yet, and "divided" that the reviewers disagree with each other.
        headline: The agreement of all the reviewers with the main grading, or with the chosen one.
        checks: What the verdict rests on: the check behind `headline`, and then that by the other
            kind of review, if it points the opposite way.
        graders: The check of every judge, scorer and score.
        is_overruled: Whether the reviews overrule the verdict that the runs' scores give. A grading
            that mostly agrees with people can still err in one model's favour.
        reviewers: The names of the people who have reviewed.
        has_grading: Whether any scorer or judge has graded the answers of both runs.
        is_graded_differently: Whether the two runs' gradings differ, so that people's marks can
            check each only by itself.
        models: Models A and B. For one run, both are its model.
        judge: The name of what people's choices between two answers are held against.
        people: People's preferences, as a comparison on preference gives them.
        with_judge: Each person's agreement with the automatic grading.
        between_people: The agreement of each two people.
        corrected: The figures that there are enough reviews to correct.
        disagreements: The cases on which a person and the automatic grading differ.
        has_tested_a_draft: Whether a judge has been tried or taught on these reviews. The Trust
            page then leaves the held-out disagreements out of its list.
        tuned_labels: The number of reviews that are left out, because they tuned the rubric.
        set_aside: The number of reviewed pairs that lie beyond the random start of the queue.
        partly_voted: Where a file's grades or choices leave some rows out.
        grade_scales: The scales by which a file's grades were read as pass or fail.
        has_sampled_judge: Whether a rubric's judge grades a sample, and so decides no case.
        has_repeats: Whether cases were asked more than once. Only the first answer is reviewed.
        verdict: Whether the automatic grading can be trusted, in words.
        people_verdict: Which model people preferred, in words.
        corrected_verdict: Which model is better after the correction, in words.
        notes: Sentences on what limits these figures.
    """

    level: TrustLevel
    headline: Agreement | None
    checks: tuple[GraderCheck, ...]
    graders: tuple[GraderCheck, ...]
    is_overruled: bool
    reviewers: tuple[str, ...]
    has_grading: bool
    is_graded_differently: bool = False
    models: tuple[str, str]
    judge: str
    people: RaterResult | None
    with_judge: tuple[Agreement, ...]
    between_people: tuple[Agreement, ...]
    corrected: tuple[Corrected, ...]
    disagreements: tuple[Disagreement, ...]
    has_tested_a_draft: bool = False
    tuned_labels: int = 0
    set_aside: int
    partly_voted: tuple[Coverage, ...]
    grade_scales: dict[str, Scale]
    has_sampled_judge: bool
    has_repeats: bool
    verdict: str = ""
    people_verdict: str | None = None
    corrected_verdict: str | None = None
    notes: tuple[str, ...] = ()
