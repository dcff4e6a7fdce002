"""Applying scorers to a batch of answers. It is pure, and can be sent to another process."""

import traceback
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Score
from evalcore.records.text import valid_unicode
from evalcore.records.tool_calls import Tool
from evalcore.scorers.protocol import Pending, Scorer

SCORER_FAULTS = (Exception, SystemExit)
"""What a scorer may raise without stopping the run. A user's code can call `sys.exit`."""


@dataclass(frozen=True, slots=True)
class AnsweredCase:
    """An answer to be scored, with its case."""

    case: Case
    answer: Answer
    earlier: Mapping[str, Score] = field(default_factory=dict)
    """The scores from an earlier try. Those that hold a grade are kept, and not worked out again."""
    model_tools: tuple[Tool, ...] | None = None
    """The tools that the model has in every case. Scorers see them among the case's own."""


def score_batch(
    scorers: Mapping[str, Scorer], batch: Sequence[AnsweredCase]
) -> list[dict[str, Score | Pending]]:
    """The scores of each answer, by the scorer's name. An answer without an output gets none."""
    return [_score_one(scorers, answered) for answered in batch]


def scores_so_far(scores: Mapping[str, Score | Pending]) -> dict[str, Score]:
    """The scores, with an unscored one in the place of each that is pending."""
    return {
        name: score.meanwhile if isinstance(score, Pending) else score
        for name, score in scores.items()
    }


def crash_score(error: BaseException) -> Score:
    """What an answer gets in place of a grade when its scorer raises."""
    # Unlike `str`, this survives an exception whose own `__str__` raises.
    description = "".join(traceback.format_exception_only(error)).strip()
    return Score.unscored(valid_unicode(f"The scorer raised {description}"))


def _score_one(scorers: Mapping[str, Scorer], answered: AnsweredCase) -> dict[str, Score | Pending]:
    scores: dict[str, Score | Pending] = {}
    if answered.answer.output is None:
        return scores
    case = answered.case.with_columns(answered.answer.columns)
    if answered.model_tools:
        case = case.with_tools(answered.model_tools)
    for name, scorer in scorers.items():
        earlier = answered.earlier.get(name)
        if earlier is not None and earlier.score is not None:
            scores[name] = earlier
            continue
        try:
            score = scorer.score(case, answered.answer)
        except SCORER_FAULTS as error:
            score = crash_score(error)
        if score is not None:
            scores[name] = score
    return scores
