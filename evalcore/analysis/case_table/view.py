"""What a reader asks of the table of cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

Outcome = Literal["passed", "failed", "error", "unscored", "corrected", "not run"]
"""What can be asked of one run's answer to a case. With repeats, a case can have several."""
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
ALL = "all"
DIFFERENT = "different"
"""The kind of case that some runs passed and others failed."""
BY_FINDING = "finding:"
"""The start of an order that lists the cases with a finding first. The finding's key follows."""
ANY_RUN = "any"
EVERY_RUN = "every"


@dataclass(frozen=True, kw_only=True)
class CaseView:
    """The filters and the order of a table. A case is listed if it passes every filter.

    Attributes:
        show: A kind of case. In a comparison, these are the kinds of `analysis.select`, such as
            "regressions". Otherwise it is "all", "different", or an outcome of the run `of`.
        of: The id of the run whose outcome `show` names, or "any" or "every". By default it is the
            first run.
        outcomes: Pairs of a run's id and one of `OUTCOMES`. A case needs one of the outcomes that
            are given for each run.
        scorer: The scorer or criterion that outcomes and scores go by, in place of the overall ones.
        slices: Pairs of a column and a value. A case needs one of the values given for each column.
        finding: The key of a trait, a topic or another finding that a case must have.
        finding_of: The id of the one run in whose answers to look for it. By default, any counts.
        tags: The tags that a case must all have.
        tags_on: "case" or a run's id, to count only the tags on whole cases or on its answers.
        search: A text that the id, the input, the expected answer or an answer must hold.
        order: "dataset", "id", "input", "input length", "expected", "tags", "column:NAME", or
            "finding:KEY"; or "outcome:RUN", "score:RUN", "answer:RUN" or "length:RUN" with a run's
            id. In a comparison it can also be "worst first" or "best first", by B's gain.
        descending: Whether the order is reversed. Cases without a value come last either way.
    """

    show: str = ALL
    of: str | None = None
    outcomes: Sequence[tuple[str, str]] = ()
    scorer: str | None = None
    slices: Sequence[tuple[str, str]] = ()
    finding: str | None = None
    finding_of: str | None = None
    tags: Sequence[str] = ()
    tags_on: str | None = None
    search: str = ""
    order: str = "dataset"
    descending: bool = False
