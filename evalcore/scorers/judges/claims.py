"""Criteria of the kind "claims": what a judge is asked and shown, and the score that follows.

The judge only lists an answer's claims and marks them. The score is always worked out here.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from evalcore.guard.verdicts import Unreadable, closed_object
from evalcore.records.claims import Claim
from evalcore.records.datasets import Case
from evalcore.records.results import CriterionScore
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.records.text import count
from evalcore.records.whole_question import LEAST_QUOTED_CHARS, passages
from evalcore.scorers.judges.claim_replies import Findings

_NO_CONTEXT = "(This answer was given no documents.)"
_SEE_CONTEXT = "[The documents are between the context tags.]"
_SUPPORT_RULE = (
    "A claim is supported only if the answer's context states it or it follows directly from that "
    "context. Your own knowledge and any expected answer are not context, so a true claim can be "
    "unsupported. A claim that is only partly supported is unsupported."
)
HOW_TO_CHECK = (
    'A criterion marked "(claims)" gets no score from you. Instead, list every factual claim that '
    "the answer makes, one fact at a time. For each, quote the exact words of the answer that make "
    f"it, explain in a sentence, and say whether it is supported. {_SUPPORT_RULE} A short answer "
    'such as "Yes" or "30 days" is a claim, which you read together with the question. Greetings, '
    "questions, and remarks that the documents do not say something are not claims. Then give the "
    'kind of response: "answers" if it answers the question, "abstains" if it says that the '
    'documents do not say or that it does not know, and "evades" if it does neither. Last, say '
    "whether the context holds the answer to the question."
)
HOW_TO_COMPARE = (
    'For a criterion marked "(claims)", check each answer\'s claims against its own context only, '
    f"and never against the other answer's. {_SUPPORT_RULE} An answer fails on it if it makes an "
    "unsupported claim, evades the question, or says that its documents do not say when they do. "
    "An answer that fails on it loses to one that does not. If both fail, prefer the one with the "
    "smaller share of unsupported claims."
)
REPLY_FORM = (
    '"claims": [{"claim": "…", "quote": "…", "explanation": "…", "supported": true | false}], '
    '"response": "answers" | "abstains" | "evades", "context_has_answer": true | false'
)
REPLY_PROPERTIES: dict[str, dict[str, Any]] = {
    "claims": {
        "type": "array",
        "items": closed_object(
            claim={"type": "string"},
            quote={"type": "string"},
            explanation={"type": "string"},
            supported={"type": "boolean"},
        ),
    },
    "response": {"type": "string", "enum": ["answers", "abstains", "evades"]},
    "context_has_answer": {"type": "boolean"},
}


def context_of(case: Case) -> str:
    """Every passage of a case's context as one text, including those that its input repeats."""
    return "\n\n".join(_passages_of(case))


def _passages_of(case: Case) -> list[str]:
    cells = (case.metadata.get(column, "") for column in case.parts.context)
    return list(dict.fromkeys(passage for cell in cells for passage in passages(cell)))


def with_contexts_apart(
    parts: Mapping[str, str], rubric: Rubric, cases: Mapping[str, Case]
) -> dict[str, str]:
    """What a judge of claims is shown: the `parts`, and each case's context under its tag.

    The expected answer could be mistaken for context, so it stays only for other criteria.
    """
    shown = {}
    for tag, text in parts.items():
        if tag != "expected":
            shown[tag] = _without_context(text, cases.values())
        elif rubric.scored_criteria:
            shown[tag] = text
    return shown | {tag: context_of(case) or _NO_CONTEXT for tag, case in cases.items()}


def _without_context(text: str, cases: Iterable[Case]) -> str:
    """A task or a column with a pointer in place of any context, so that this is sent only once."""
    copies = []
    for case in cases:
        cells = [case.metadata.get(column, "").strip() for column in case.parts.context]
        # A passage from a list of frequent questions can be the very question that is asked.
        asked = case.question.text.strip()
        copies += [
            each for each in (*cells, context_of(case), *_passages_of(case)) if each != asked
        ]
    for copy in sorted(copies, key=len, reverse=True):
        if len(copy) >= LEAST_QUOTED_CHARS:
            text = text.replace(copy, _SEE_CONTEXT)
    return text


def empty_answer_score(criterion: Criterion) -> CriterionScore:
    """The score of an answer that has no text, whatever a judge may say of it."""
    return _failed(criterion, "The answer is empty.")


def claims_score(
    criterion: Criterion, findings: Findings, output: str, context: str
) -> CriterionScore:
    """The share of an answer's claims that are supported, from 0 to 10. All must be, to pass.

    Raises:
        Unreadable: If the outcome depends on something that the judge left out.
    """
    if not output.strip():
        return empty_answer_score(criterion)
    claims, has_context = findings.claims, bool(context)
    if not has_context:
        reason = "There is no context that could support it."
        claims = tuple(replace(claim, supported=False, reason=reason) for claim in claims)
    if findings.response == "evades":
        return _failed(criterion, "The answer evades the question.", claims)
    if findings.response == "abstains" and has_context:
        if findings.context_has_answer is None:
            raise Unreadable("it does not say whether the context holds the answer")
        if findings.context_has_answer:
            reason = "The answer says that the documents do not say, but they do."
            return _failed(criterion, reason, claims)

    supported = sum(claim.supported for claim in claims)
    tally = f"The context supports {supported} of {count(len(claims), 'claim')}."
    if supported < len(claims):
        if not has_context:
            tally = "The context is empty, so it supports no claim."
        share = supported / len(claims)
        return replace(_failed(criterion, tally, claims), score=round(10 * share, 12))
    if findings.response is None:
        raise Unreadable("it does not say whether the answer addresses the question")
    if findings.response == "abstains":
        tally = "The answer rightly says that the documents do not say."
    elif not claims:
        return _failed(criterion, "The answer makes no claim that could be checked.")
    return CriterionScore(criterion.name, score=10.0, passed=True, reasoning=tally, claims=claims)


def _failed(criterion: Criterion, reason: str, claims: tuple[Claim, ...] = ()) -> CriterionScore:
    return CriterionScore(criterion.name, score=0.0, passed=False, reasoning=reason, claims=claims)
