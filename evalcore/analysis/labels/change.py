"""Whether a change to a rubric or a judge has brought it nearer to people's labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalcore.analysis.labels.records import (
    VERDICTS,
    AgreementChange,
    JudgeAgreement,
    Label,
    Outcome,
    Verdict,
)
from evalcore.stats.agreement import cohen_kappa
from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints, padded_t, sums_of, wilson

MIN_QUESTIONS = 20
"""With fewer questions than this, even a large gain could seldom be told from luck."""
_MIN_MINORITY = 3
"""Labels can only test a judge if at least this many differ from the most common one."""

Verdicts = Mapping[str, Verdict | None]
"""A judge's verdict by the key of a label. It is None, or missing, if the judge gave none."""


def judge_agreement(labels: Sequence[Label], verdicts: Verdicts) -> JudgeAgreement:
    """Measure a judge's agreement on the labels for which it gave a verdict."""
    judged = [label for label in labels if verdicts.get(label.key)]
    if not judged:
        return JudgeAgreement()
    table = confusion_table(judged, verdicts)
    share = min(1.0, float(np.trace(table)) / len(judged))
    questions = count_questions(judged)
    kappa, kappa_ci = cohen_kappa(table, questions)
    return JudgeAgreement(
        labels=len(judged),
        agreement=share,
        ci=wilson(share, questions),
        kappa=kappa,
        kappa_ci=kappa_ci,
    )


def confusion_table(judged: Sequence[Label], verdicts: Verdicts) -> Floats:
    """Count labels that all have a verdict, with a row for people's and a column for the judge's."""
    names = VERDICTS["marks" if len(judged[0].run_ids) == 1 else "choices"]
    table = np.zeros((len(names), len(names)))
    for label in judged:
        column = names.index(verdicts[label.key])
        for vote in label.votes:
            table[names.index(vote), column] += 1 / len(label.votes)
    return table


def agreement_change(
    labels: Sequence[Label], before: Verdicts, after: Verdicts, attempt: int = 1
) -> AgreementChange:
    """Compare two sets of verdicts on labels that neither was tuned on.

    `attempt` counts the changes that have been held against these labels, with this one.
    """
    judged = [label for label in labels if before.get(label.key) and after.get(label.key)]
    tested = [label for label in judged if label.can_test]
    gain = _gain(tested, before, after, attempt) if tested else None
    decided = [label for label in judged if label.verdict]
    right_before = {label.key for label in decided if before[label.key] == label.verdict}
    right_after = {label.key for label in decided if after[label.key] == label.verdict}
    fixed, broken = right_after - right_before, right_before - right_after
    return AgreementChange(
        outcome=_outcome(labels, tested, before, after, attempt),
        before=judge_agreement(judged, before),
        after=judge_agreement(judged, after),
        difference=gain.value if gain else None,
        ci=gain.ci if gain else None,
        tested=len(tested),
        attempt=attempt,
        without_verdict=len(labels) - len(judged),
        more_needed=max(0, MIN_QUESTIONS - count_questions(tested)),
        fixed=tuple(label.key for label in decided if label.key in fixed),
        broken=tuple(label.key for label in decided if label.key in broken),
    )


def count_questions(labels: Sequence[Label]) -> int:
    """Count the different questions that some labels are on."""
    return len({label.question for label in labels})


def is_one_sided(labels: Sequence[Label]) -> bool:
    """Return whether so few labels differ that a judge who always says the same would do well."""
    verdicts = [label.verdict for label in labels if label.verdict]
    most_common = max(map(verdicts.count, set(verdicts)), default=0)
    return len(verdicts) - most_common < _MIN_MINORITY


def _outcome(
    labels: Sequence[Label],
    tested: Sequence[Label],
    before: Verdicts,
    after: Verdicts,
    attempt: int,
) -> Outcome:
    if count_questions(tested) < MIN_QUESTIONS:
        return "too few"
    if is_one_sided(tested):
        return "one-sided"
    sign = _gain(tested, before, after, attempt).sign
    # Where most answers pass, a judge gains agreement by passing all of them. Kappa shows that up.
    old, new = judge_agreement(tested, before), judge_agreement(tested, after)
    kappa_gain = (new.kappa or 0.0) - (old.kappa or 0.0)
    if sign < 0 and kappa_gain < 0:
        return "worse"
    if sign <= 0 or kappa_gain <= 0 or not _is_better_than_luck(new):
        return "unclear"
    # A judge must not gain by giving no verdict on the hard cases, so here those count as wrong.
    answered_before = [label for label in labels if label.can_test and before.get(label.key)]
    return "improved" if _gain(answered_before, before, after, attempt).sign > 0 else "unclear"


def _is_better_than_luck(measured: JudgeAgreement) -> bool:
    lowest_kappa = measured.kappa_ci[0] if measured.kappa_ci else measured.kappa
    return lowest_kappa is not None and lowest_kappa > 0


def _gain(labels: Sequence[Label], before: Verdicts, after: Verdicts, attempt: int) -> Estimate:
    """Estimate the gain in agreement, with an interval that allows for the attempts so far.

    Attempt k may claim a gain that is not there with the chance 5% / (k (k + 1)). That gives the
    usual 95% interval at first, and adds up to less than 5% over any number of attempts.
    """
    gains = np.array(
        [
            label.agreement_with(after.get(label.key)) - label.agreement_with(before.get(label.key))
            for label in labels
        ]
    )
    alpha = 2 * ALPHA / (attempt * (attempt + 1))
    estimate = padded_t(sums_of(gains, _question_numbers(labels)), binary=True, alpha=alpha)
    return estimate._replace(value=float(gains.mean()))


def _question_numbers(labels: Sequence[Label]) -> Ints:
    return np.unique([label.question for label in labels], return_inverse=True)[1]
