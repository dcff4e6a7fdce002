"""What a search for themes will call and cost, worked out without making a call."""

from collections.abc import Sequence
from contextlib import suppress

from evalcore.guard.verdicts import Unreadable
from evalcore.jobs.planning.cost_estimate import SAMPLED_CASES, CallCounter, evenly_spread
from evalcore.jobs.reasons.examples import read_examples
from evalcore.jobs.reasons.labelling import OPERATION, Labeller
from evalcore.jobs.reasons.names import ModelNames
from evalcore.jobs.reasons.plan import ReasonsPlan
from evalcore.jobs.reasons.proposing import proposer_for
from evalcore.records.estimates import CostEstimate
from evalcore.records.themes import MAX_THEME_CHARS, MAX_THEMES
from evalcore.store import Store
from evalcore.store.cache import ReplyCache

_LONGEST_THEMES = ["x" * MAX_THEME_CHARS] * MAX_THEMES
"""These stand in for the themes while they are not known."""


def estimate_reasons(store: Store, plan: ReasonsPlan) -> CostEstimate:
    """Return the calls and cost of a plan, from at most 200 of the cases that it has to label."""
    to_label = [] if plan.is_done else plan.search.unlabelled
    with ReplyCache(store.home) as cache:
        is_exhaustive = len(to_label) <= SAMPLED_CASES
        counter = CallCounter(store, cache, plan.policy, is_exhaustive=is_exhaustive)
        if to_label and (themes := _count_proposal(store, plan, counter)):
            labeller = Labeller(plan.model, themes, ModelNames(plan.runs), len(plan.runs))
            sampled = [to_label[at] for at in evenly_spread(len(to_label), SAMPLED_CASES)]
            for chunk in read_examples(store, plan.runs, sampled):
                for example in chunk:
                    for request in labeller.requests(example):
                        counter.count(OPERATION, plan.model, request, len(to_label) / len(sampled))
    estimate = counter.estimate([plan.model], cases=len(to_label), labels=[plan.model.label])
    return estimate.replace(judge_calls=estimate.calls)


def _count_proposal(store: Store, plan: ReasonsPlan, counter: CallCounter) -> Sequence[str]:
    """Count the call that proposes themes, if it is still to be made. Return the likely themes."""
    if plan.search.themes is not None:
        return plan.search.themes
    proposer = proposer_for(store, plan.runs, plan.search.searched, plan.model, plan.remarks)
    if cached_reply := counter.count(OPERATION, plan.model, proposer.request, 1):
        with suppress(Unreadable):
            return proposer.read(cached_reply).themes
    return _LONGEST_THEMES
