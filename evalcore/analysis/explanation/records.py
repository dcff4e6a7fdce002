"""The records of an explanation. Shares are fractions, and a difference is always B − A."""

from typing import Literal

from evalcore.analysis.comparison_records import Slice, Units
from evalcore.records.base import Interval, Record

TraitKind = Literal["defect", "feature", "phrase", "habit"]


class Association(Record):
    """How a trait or a theme goes with the result. It does not show that one causes the other.

    Attributes:
        goes_with: "winning" or "losing" if the effect is clear, and otherwise None.
        effect: How much better an answer does against its rival if only it has the trait, or has
            more of it, whichever model wrote it. Others that go with the result are held equal,
            and so is length if it does.
        ci: The 95% interval of the effect. It is not corrected for the number of traits.
        p_adjusted: Its p-value, which is corrected.
        pairs: The number of pairs with a score or a vote that it rests on.
    """

    goes_with: Literal["winning", "losing"] | None
    effect: float
    ci: Interval
    p_adjusted: float
    pairs: int


class Finding(Record):
    """A difference between two models' answers, confirmed on pairs that it was not found on.

    Attributes:
        key: What finds its cases, in `workspace.explanations.cases_of` and in a page's address.
        name: What a reader calls it.
        a: The share of A's held-out answers that have it, or their mean.
        b: The same for B.
        p_adjusted: The p-value on the held-out pairs, corrected for everything that was tested.
        pairs: The number of held-out pairs.
        association: How it goes with winning, if there are enough scores or votes to tell.
        text: The finding as a sentence.
    """

    key: str
    name: str
    a: float
    b: float
    p_adjusted: float
    pairs: int
    association: Association | None = None
    text: str = ""


class Trait(Finding):
    """A difference in the form or wording of the answers, which is found without a model.

    Attributes:
        unit: What `a` and `b` count in an answer, such as "words". It is None if they are shares.
        kind: A "defect" such as a refusal, a "feature" such as length or lists, a "phrase" from
            the data, or a small "habit" such as commas.
        predicate: What the model with more of it does, such as "writes longer answers".
    """

    unit: str | None = None
    kind: TraitKind = "feature"
    predicate: str = ""


class Reason(Finding):
    """A theme that a model proposed, and then confirmed on other pairs without knowing the names.

    Attributes:
        count_a: The number of A's held-out answers that have it.
        count_b: The same for B.
        skips_identical: Whether the runs have cases with identical answers. Those are not
            labelled, so the counts and the shares are then of the other cases.
    """

    count_a: int
    count_b: int
    skips_identical: bool = False


class Topic(Record):
    """A group of similar inputs, tested as a slice.

    Attributes:
        key: What finds its cases, as for a trait.
        name: Its most telling words.
        cases: The number of its cases.
        paired_cases: The number of those with a score in both runs, or with a vote.
        a: A's mean over those. This and the figures below are None if they are too few to test.
        b: B's mean.
        difference: B − A.
        ci: The 95% interval of the difference. It is not corrected for the number of slices.
        units: For a file's own score, the same figures on its scale.
        p_adjusted: The p-value of the gap, corrected for all the topics and other slices.
        flagged: Whether the gap is clearly not zero.
        differs_from_rest: Whether the gap is clearly not that of the other cases.
    """

    key: str
    name: str
    cases: int
    paired_cases: int = 0
    a: float | None = None
    b: float | None = None
    difference: float | None = None
    ci: Interval | None = None
    units: Units | None = None
    p_adjusted: float | None = None
    flagged: bool = False
    differs_from_rest: bool = False

    @property
    def stands_out(self) -> bool:
        """Whether one model is clearly ahead here, and not merely as much as elsewhere."""
        return self.flagged and self.differs_from_rest

    def as_slice(self) -> Slice:
        """Return a topic that was tested as a slice, so that it can be shown like one."""
        figures = {name: value for name, value in self if name in Slice.model_fields}
        return Slice(column="topic", value=self.name, **figures)


class Explanation(Record):
    """Why run B differs from run A. `evalcore.explain` returns it.

    Attributes:
        summary: Three sentences: who wins and how sure that is, where, and why.
        identified: The share of held-out pairs in which the traits tell A's answer from B's. It is
            None if no trait was confirmed.
        traits: The confirmed traits, the clearest first.
        topics: The topics of the inputs, whether or not the models differ in them.
        reasons: The confirmed themes, if a model has been asked for any.
        model_a: The name of A's model.
        model_b: The name of B's model.
        pairs: The number of different questions that both runs answered.
        pairs_read: The number of those in the sample that the traits come from.
        held_out: The number of the sample's pairs that were kept for confirming the traits.
        notes: Sentences on the sample, and on anything else that limits the explanation.
        reason_notes: Those of the notes that say how the reasons were found. There are none until
            a model has been asked.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> explanation = evalcore.explain(a, b)
        >>> len(explanation.summary), explanation.traits
        (3, ())
    """

    summary: tuple[str, ...]
    identified: float | None
    traits: tuple[Trait, ...]
    topics: tuple[Topic, ...]
    reasons: tuple[Reason, ...]
    model_a: str
    model_b: str
    pairs: int
    pairs_read: int
    held_out: int
    notes: tuple[str, ...] = ()
    reason_notes: tuple[str, ...] = ()
