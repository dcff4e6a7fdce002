"""Sentences about people's labels, and about a change in a judge's agreement with them."""

from collections import Counter
from collections.abc import Sequence

from evalcore.analysis.labels.change import MIN_QUESTIONS
from evalcore.analysis.labels.records import AgreementChange, JudgeAgreement, Label
from evalcore.records.text import UNKNOWN, count, percent, percent_range, points_range, with_and

PICKED_LABELS = (
    "Corrections, and reviews outside the random order, are of answers that somebody picked, often "
    "because the grading was wrong. Almost any change seems to fix some of those, so they prove "
    "nothing."
)
_SOURCES = {"file": "the file", "review": "reviews", "correction": "corrections"}


def label_sources_text(labels: Sequence[Label]) -> str:
    """Say how many labels there are and where from, as in "40 labels from reviews"."""
    counts = Counter(label.source for label in labels)
    total = count(len(labels), "label")
    if len(counts) == 1:
        return f"{total} from {_SOURCES[labels[0].source]}"
    parts = [f"{n:,} from {_SOURCES[source]}" for source, n in counts.most_common()]
    return f"{total}: {with_and(parts)}" if parts else total


def kappa_text(kappa: float | None) -> str:
    """Write a kappa, as in "0.62"."""
    return UNKNOWN if kappa is None else f"{kappa:.2f}".replace("-", "−")


def agreement_text(agreement: JudgeAgreement, noun: str = "label") -> str:
    """Write an agreement, as in "85.0% of 40 labels (95% interval 70.9% to 92.9%, kappa 0.70)"."""
    kappa = "" if agreement.kappa is None else f", kappa {kappa_text(agreement.kappa)}"
    return (
        f"{percent(agreement.agreement)} of {count(agreement.labels, noun)} "
        f"(95% interval {percent_range(agreement.ci)}{kappa})"
    )


def change_verdict(change: AgreementChange, noun: str = "label") -> str:
    """Say what a change shows. `noun` is what one label is called, such as "held-out label"."""
    if not change.after.labels:
        return f"Nothing can be compared, because no {noun} has a verdict both before and after."
    figures = (
        f"from {percent(change.before.agreement)} to {percent(change.after.agreement)} on "
        f"{count(change.after.labels, noun)}"
    )
    if change.outcome == "improved":
        return f"Agreement with people improved, {figures}."
    if change.outcome == "worse":
        return f"Agreement with people got worse, {figures}."
    if change.outcome == "unclear":
        return f"No clear change: agreement with people went {figures}."
    if change.outcome == "one-sided":
        return (
            f"Too early to say: agreement with people went {figures}, but nearly all of them say "
            "the same, so a judge that always said so would do as well."
        )
    if not change.tested:
        return f"Agreement with people went {figures}, but none of them can test a judge."
    return f"Too early to say: agreement with people went {figures}."


def change_notes(change: AgreementChange, noun: str = "case") -> list[str]:
    """Return the sentences that follow `change_verdict`: the evidence, and what limits it."""
    notes = []
    if change.after.labels:
        notes.append(f"It fixed {count(len(change.fixed), noun)} and broke {len(change.broken):,}.")
    if change.ci and change.outcome != "too few":
        notes.append(_interval_text(change))
    if change.tested < change.after.labels:
        notes.append(PICKED_LABELS)
        if change.tested:
            notes.append(f"The verdict rests on the other {count(change.tested, 'label')} alone.")
    if change.outcome == "too few" and change.after.labels:
        notes.append(
            f"A test needs labels on {MIN_QUESTIONS} questions, from a blind review or a file: "
            f"{change.more_needed:,} more."
        )
    if change.without_verdict:
        notes.append(
            f"The figures leave out {count(change.without_verdict, 'label')} with no verdict "
            "before or none after."
        )
    return notes


def _interval_text(change: AgreementChange) -> str:
    assert change.ci
    interval = f"{points_range(change.ci)} points"
    if change.attempt == 1:
        text = f"The 95% interval of the change is {interval}."
    else:
        text = (
            f"This is attempt {change.attempt:,} on these labels, and one of many can do well by "
            f"luck. Widened to allow for that, the interval of the change is {interval}."
        )
    if change.outcome == "unclear" and change.ci[0] > 0:
        text += (
            " That gain is gone once the answers without a verdict, and agreement by luck (kappa), "
            "are allowed for."
        )
    return text
