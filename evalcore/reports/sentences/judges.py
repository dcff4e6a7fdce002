"""What a reader should know about a judge."""

from collections import Counter
from collections.abc import Iterable, Sequence

from evalcore.records.estimates import CostEstimate
from evalcore.records.models import Model
from evalcore.records.results import JUDGE
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Scoring
from evalcore.records.text import count
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.rubrics import pairwise_rubric_text

ALREADY_CERTAIN = (
    "This judge's votes already make the winner certain, so no call is needed. Without the stop, "
    "it judges the other pairs too."
)


def self_judging_warning(judge: Model | None, contenders: Iterable[Model]) -> str | None:
    """A warning if the judge is one of the models whose answers it judges."""
    if judge is None or not judge.is_among(contenders):
        return None
    return f"The judge, {judge.label}, is also a contender, and may favour its own answers."


def criteria_summary(criteria: str | Rubric | None) -> str:
    """Say what a pairwise judge goes by."""
    if criteria is None:
        return "It goes by which answer is right, and then by which is more helpful and clear."
    if isinstance(criteria, Rubric):
        return f"It goes by {pairwise_rubric_text(criteria)}"
    return f"It goes by these criteria: “{criteria}”"


def pairwise_estimate_text(
    estimate: CostEstimate, *, judged: int, free: int, may_stop: bool
) -> str:
    """Say what a pairwise judge will read and cost.

    `judged` pairs have its vote already, and `free` ones have identical answers or repeat a pair.
    """
    to_ask = estimate.calls // 2
    if not to_ask:
        if judged:
            return f"This judge has voted on {count(judged, 'pair')}, and needs no further call."
        return "The two answers are the same in every pair, so no call is needed."
    pairs = count(to_ask, "pair")
    if may_stop:
        pairs = f"up to {pairs}"
    sentences = [f"The judge reads {pairs} in both orders."]
    if judged:
        sentences.append(f"Its votes on {count(judged, 'pair')} stand, and cost nothing.")
    if free:
        sentences.append(
            f"No call is needed for {count(free, 'pair')} of identical or repeated answers."
        )
    # Every call is to the judge, which need not be said again.
    sentences.append(estimate_text(estimate.replace(judge_calls=0), work="judge"))
    if may_stop:
        sentences.append("It makes fewer calls if the winner becomes certain.")
    return " ".join(sentences)


def certain_text(pairs: int, available: int) -> str:
    """Say why a judge left some pairs out."""
    return f"The winner was certain after {pairs:,} of {count(available, 'pair')}."


def failures_text(causes: Sequence[str]) -> str:
    """Say on how many pairs a judge failed, and the most frequent of their `causes`."""
    return (
        f"The judge gave no readable verdict on {len(causes):,} of the pairs. {usual_cause(causes)}"
    )


def failing_judge_text(causes: Sequence[str]) -> str:
    """Say why a judge that has only failed is not asked further."""
    return (
        f"The judge failed on its first {len(causes):,} pairs, so it was not asked "
        f"further. {usual_cause(causes)}"
    )


def usual_cause(causes: Sequence[str]) -> str:
    """Return the most frequent of some causes, as a sentence."""
    ((cause, _),) = Counter(causes).most_common(1)
    return f"{cause.removesuffix('.')}."


def grounded_text(scoring: Scoring) -> str:
    """Say what passing means where a judge's check of the claims decides it. Otherwise it is empty."""
    rubric = scoring.rubric
    if rubric is None or not rubric.checks_claims or JUDGE not in scoring.deciding:
        return ""
    grounded = "grounded: its own context supports all that it says"
    if len(scoring.deciding) == len(rubric.criteria) == 1:
        return f"Passing means that an answer is {grounded}."
    return f"To pass, an answer must also be {grounded}."
