"""Setting judges side by side, and finding the cheapest one that is good enough."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, median

from evalcore.analysis.labels.change import (
    MIN_QUESTIONS,
    Verdicts,
    agreement_change,
    confusion_table,
    count_questions,
    is_one_sided,
    judge_agreement,
)
from evalcore.analysis.labels.records import JudgeAgreement, Label
from evalcore.analysis.raters import Agreement
from evalcore.analysis.review_panel import level_of
from evalcore.analysis.rubric_trial.records import (
    JudgeChoice,
    JudgeFigures,
    ReplyUsage,
    TrialVerdict,
)
from evalcore.analysis.trust_records import TrustLevel, fails_often
from evalcore.records.models import Model


def judge_figures(
    name: str, model: Model, labels: Sequence[Label], given: Mapping[str, TrialVerdict]
) -> JudgeFigures:
    """Work out one judge's agreement, cost and latency from its verdicts, by the key of a label."""
    counted = [label for label in labels if label.can_test] or labels
    verdicts = {key: each.verdict for key, each in given.items()}
    agreement = judge_agreement(counted, verdicts)
    causes = [each.reason for each in given.values() if each.verdict is None]
    usages = [each.replies for each in given.values() if each.has_replied and each.replies]
    latencies = [sum(reply.latency_ms for reply in replies) for replies in usages]
    return JudgeFigures(
        name=name,
        agreement=agreement,
        level=_level(counted, verdicts, agreement),
        without_verdict=len(counted) - agreement.labels,
        failure=causes[0] if causes else None,
        usd_per_thousand=_usd_per_thousand(model, usages),
        latency_ms=median(latencies) if latencies else None,
    )


def choose_judge(
    judges: Sequence[JudgeFigures], labels: Sequence[Label], verdicts: Mapping[str, Verdicts]
) -> JudgeChoice:
    """Find the cheapest judge that the labels confirm. `verdicts` has each judge's, by its name."""
    good = sorted((judge for judge in judges if judge.level == "trusted"), key=_price_order)
    choice = JudgeChoice(good_enough=tuple(judge.name for judge in good))
    if not good:
        return choice
    first, *others = good
    has_unknown_price = any(judge.usd_per_thousand is None for judge in others)
    if has_unknown_price and first.usd_per_thousand != 0:
        return choice
    choice = choice.replace(cheapest=first.name)
    for other in sorted(others, key=lambda judge: -(judge.agreement.agreement or 0)):
        # Each of the others is one more chance to look better by luck.
        change = agreement_change(labels, verdicts[first.name], verdicts[other.name], len(others))
        if change.outcome == "improved":
            return choice.replace(clearly_better=other.name)
    return choice


def _price_order(judge: JudgeFigures) -> tuple[float, float]:
    usd = math.inf if judge.usd_per_thousand is None else judge.usd_per_thousand
    return usd, -(judge.agreement.agreement or 0)


def _level(labels: Sequence[Label], verdicts: Verdicts, measured: JudgeAgreement) -> TrustLevel:
    judged = [label for label in labels if label.can_test and verdicts.get(label.key)]
    if not judged or measured.agreement is None:
        return "unchecked"
    if count_questions(judged) < MIN_QUESTIONS:
        return "too few"
    if is_one_sided(judged):
        return "too alike"
    agreement = Agreement(
        raters=("people", "the judge"),
        n=measured.labels,
        observed=measured.agreement,
        kappa=measured.kappa,
        kappa_ci=measured.kappa_ci,
        labels=(),
        confusion=confusion_table(judged, verdicts).tolist(),
    )
    level = level_of(agreement)
    if level == "trusted" and fails_often(len(labels) - len(judged), len(judged)):
        return "partly"
    return level


def _usd_per_thousand(model: Model, usages: Sequence[Sequence[ReplyUsage]]) -> float | None:
    """Return the cost of 1,000 verdicts, from those whose every reply has a known cost."""
    if model.source == "function":
        return None  # It may well call a paid model of its own.
    totals = []
    for replies in usages:
        costs = [cost for reply in replies if (cost := _cost(model, reply)) is not None]
        if len(costs) == len(replies):
            totals.append(sum(costs))
    return 1000 * fmean(totals) if totals else None


def _cost(model: Model, reply: ReplyUsage) -> float | None:
    """Return a reply's cost at the model's present price, or else as its provider stated it."""
    if not model.paid:
        return 0.0
    if model.price:
        # A reply without usage was charged its worst case, which is far from its real cost.
        return model.price.cost(*reply.tokens) if reply.tokens else None
    return reply.cost_usd or None  # A zero dates from when the model was taken to be free.
