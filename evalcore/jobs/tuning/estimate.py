"""What teaching a judge will call and cost, worked out without making a call."""

from collections.abc import Sequence
from itertools import chain

from evalcore.analysis.labels.records import Label
from evalcore.jobs.label_judge import LabelJudge, read_labelled
from evalcore.jobs.planning.cost_estimate import SAMPLED_CASES, CallCounter, evenly_spread
from evalcore.jobs.tuning.guidelines import MAX_GUIDELINE_CHARS, MAX_GUIDELINES
from evalcore.jobs.tuning.lessons import (
    ALL_EXAMPLES_CHARS,
    SHOWN_AGREEMENTS,
    SHOWN_DISAGREEMENTS,
    lessons_among,
)
from evalcore.jobs.tuning.plan import TuningPlan
from evalcore.jobs.tuning.teacher import OPERATION, Teacher
from evalcore.records.estimates import CostEstimate
from evalcore.store import Store
from evalcore.store.cache import ReplyCache

_LONGEST_GUIDELINES = [str(number) * MAX_GUIDELINE_CHARS for number in range(MAX_GUIDELINES)]
"""These stand in for the guidelines while they are not known."""


def estimate_tuning(store: Store, plan: TuningPlan) -> CostEstimate:
    """Return the calls and the cost of a plan, from a sample of the labels that need a verdict."""
    state = plan.state
    with ReplyCache(store.home) as cache:
        is_exhaustive = len(state.tuning) + len(state.held_out) <= SAMPLED_CASES
        counter = CallCounter(store, cache, plan.policy, is_exhaustive=is_exhaustive)
        if not plan.obstacle and not plan.is_done:
            _count_calls(store, plan, counter)
    models = list(dict.fromkeys([plan.judge, plan.teacher]))
    labels = [model.label for model in models]
    return counter.estimate(models, cases=len(state.held_out), labels=labels)


def _count_calls(store: Store, plan: TuningPlan, counter: CallCounter) -> None:
    state = plan.state

    def count_verdicts(judge: LabelJudge, labels: Sequence[Label], unseen: int = 0) -> None:
        sampled = [labels[at] for at in evenly_spread(len(labels), SAMPLED_CASES)] if labels else []
        for item in chain.from_iterable(read_labelled(store, sampled)):
            for request in judge.requests(item):
                counter.count("judge", plan.judge, request, len(labels) / len(sampled), unseen)

    unjudged = [label for label in state.held_out if label.key not in state.before]
    draft, unseen_chars = state.draft, 0
    if draft is None:
        unjudged += state.unjudged
        # Which cases the teacher will read is not known yet, so others stand in for them.
        cases = lessons_among(store, state.tuning, SHOWN_DISAGREEMENTS + SHOWN_AGREEMENTS)
        if cases:
            teacher = Teacher(plan.teacher, state, cases, [])
            counter.count(OPERATION, plan.teacher, teacher.request, 1)
            draft, unseen_chars = teacher.draft(_LONGEST_GUIDELINES), ALL_EXAMPLES_CHARS
    count_verdicts(LabelJudge(plan.judge, state.criteria), unjudged)
    if draft:
        untested = [label for label in state.held_out if label.key not in state.after]
        count_verdicts(LabelJudge(plan.judge, draft), untested, unseen_chars)
