"""Proposing how to score a dataset."""

from collections.abc import Sequence
from typing import Any

from evalcore.records.datasets import Case
from evalcore.scorers.rules.answer import RightAnswer, expects_sentence

PROPOSAL_CASES = 500
"""How many of a dataset's first cases are looked at."""
SENTENCES_NEED_A_JUDGE = (
    "The expected answers are sentences. No rule can tell a paraphrase from a contradiction, so a "
    "judge or a person must grade them. The “correctness” rubric has a judge do that."
)


def propose(cases: Sequence[Case]) -> dict[str, Any] | None:
    """The scorer to use when none is chosen; None if the cases give a rule nothing to go by."""
    if any(case.answers for case in cases):
        return {"name": RightAnswer.kind}
    if any(case.column("keywords") for case in cases):
        return {"name": "keywords"}
    return None


def expects_sentences(cases: Sequence[Case]) -> bool:
    """Whether most expected answers are sentences, which only a judge or a person can grade."""
    with_answers = [case for case in cases if case.answers]
    return 2 * sum(map(expects_sentence, with_answers)) > len(with_answers)
