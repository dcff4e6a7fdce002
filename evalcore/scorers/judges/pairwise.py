"""The pairwise judge, which says which of two answers to one task is better."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from evalcore.guard import Caller, CallFailed
from evalcore.guard.verdicts import (
    Refused,
    Unreadable,
    ask_for_verdict,
    closed_object,
    fenced,
    final_verdict,
    reasoning_of,
)
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.models import Model
from evalcore.records.output_calls import judged_output, split_for_judge
from evalcore.records.questions import split_contexts
from evalcore.records.results import Answer
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest, fold
from evalcore.records.votes import FAILURE_PREFIX, Choice, mirrored
from evalcore.records.whole_question import Question
from evalcore.scorers.judges import claims
from evalcore.scorers.judges.guidance import (
    example_texts,
    guidelines_section,
    pair_examples_section,
)
from evalcore.scorers.judges.prompts import DATA_RULE, answer_parts, case_parts, judge_request
from evalcore.scorers.judges.rubric import (
    column_tag,
    criteria_text,
    misses_context,
    rubric_template,
)

_USUAL_TASK = (
    "You compare two answers to one task, and say which serves it better: first of all by being "
    "right, then by being helpful and clear. Their order and their length must not sway you."
)
_REPLY_FORM = (
    "Reply with this JSON alone, where A is the answer shown first and the "
    "explanation is one or two sentences:\n"
    '{"explanation": "…", "winner": "A" | "B" | "tie"}'
)
_SCHEMA = closed_object(
    explanation={"type": "string"}, winner={"type": "string", "enum": ["A", "B", "tie"]}
)
_CHOICES: dict[str, Choice] = {"a": "a", "answera": "a", "b": "b", "answerb": "b", "tie": "tie"}


class Preference(NamedTuple):
    """The judge's choice between two answers."""

    choice: Choice
    reason: str
    """Why it chose as it did when it saw answer A first. If it failed, this is the cause."""
    reversed_reason: str = ""
    """Why it chose as it did when it saw answer B first, and so called that one "A"."""
    flipped: bool = False
    """Whether the judge chose differently in the two orders. The choice is then a tie."""


class PairwiseJudge:
    """A model that chooses between two answers. It is never told which model wrote them."""

    def __init__(self, model: Model, criteria: str | Rubric | None, dataset: Dataset) -> None:
        """`criteria` are the user's own words, or a rubric that may name the dataset's columns."""
        self._model = model
        self._dataset = dataset
        self._named_columns: list[str] = []
        self._example_texts: list[str] = []
        self._claims_rubric: Rubric | None = None
        examples = ""
        if isinstance(criteria, Rubric):
            self._claims_rubric = criteria if criteria.checks_claims else None
            template = rubric_template(criteria, dataset.column_names)
            self._named_columns = template.columns
            self._example_texts = example_texts(criteria)
            examples = pair_examples_section(criteria)
            guidelines = guidelines_section(criteria)
            criteria = f"{criteria_text(template)}\n{_weights_text(criteria)}{guidelines}"
        self._instructions = _instructions(criteria, examples)

    def request(self, case: Case, task: Question, first: Answer, second: Answer) -> Request:
        """The call for one order. A context or a column in which the answers differ comes with each."""
        shared, own_contexts = split_contexts(case, (first, second))
        in_task = () if self._claims_rubric else self._without_named(shared).contexts
        parts = case_parts(case, task.with_contexts(in_task))
        own_cases = [case.with_columns(answer.columns) for answer in (first, second)]
        for column in self._named_columns:
            of_first, of_second = (self._dataset.cell(own, column) for own in own_cases)
            if of_first != of_second:
                of_first = f"For answer A:\n{of_first}\n\nFor answer B:\n{of_second}"
            parts[column_tag(column)] = of_first
        if self._claims_rubric:
            by_tag = {"context_of_answer_A": own_cases[0], "context_of_answer_B": own_cases[1]}
            if claims.context_of(own_cases[0]) == claims.context_of(own_cases[1]):
                by_tag = {"context": own_cases[0]}
            parts = claims.with_contexts_apart(parts, self._claims_rubric, by_tag)
        for side, own, answer in zip("AB", own_contexts, (first, second), strict=True):
            own = self._without_named(own)
            if own.contexts and not self._claims_rubric:
                parts[f"context_of_answer_{side}"] = own.context
            parts |= answer_parts(f"answer_{side}", answer.output or "")
        return judge_request(self._model, self._instructions, parts, _SCHEMA)

    async def choose(
        self, caller: Caller, case: Case, task: Question, a: Answer, b: Answer
    ) -> Preference:
        """Have the judge choose between the answers `a` and `b`.

        A judge tends to favour one position, so it is asked in both orders, and a change of mind
        counts as a tie. Two identical answers with the same context are a tie that needs no call.
        """
        texts = [judged_output(answer.output or "") for answer in (a, b)]
        own_cases = [case.with_columns(answer.columns) for answer in (a, b)]
        checks_claims = self._claims_rubric is not None
        for own in own_cases:
            if misses_context(own, self._named_columns, checks_claims=checks_claims):
                return Preference(
                    "unreadable", f"{FAILURE_PREFIX}an endpoint's reply had no context."
                )
        contexts = [claims.context_of(own) for own in own_cases]
        same_answers = split_for_judge(a.output or "") == split_for_judge(b.output or "")
        if same_answers and digest(texts[0], contexts[0]) == digest(texts[1], contexts[1]):
            return Preference("tie", "The two answers are the same.")

        async def ask(first: Answer, second: Answer) -> tuple[Choice, str]:
            request = self.request(case, task, first, second)
            read_reply = partial(_read_winner, answers=[*texts, *contexts, *self._example_texts])
            verdict, _ = await ask_for_verdict(caller, "pairwise", self._model, request, read_reply)
            return verdict

        try:
            choice, reason = await ask(a, b)
            reversed_choice, reversed_reason = await ask(b, a)
        except Refused:
            return Preference(
                "unreadable", f"{FAILURE_PREFIX}the judge refused to compare these answers."
            )
        except Unreadable as problem:
            return Preference(
                "unreadable", f"{FAILURE_PREFIX}the reply could not be read, as {problem}"
            )
        except CallFailed as problem:
            return Preference("unreadable", f"{FAILURE_PREFIX}{problem}")
        if choice != mirrored(reversed_choice):
            return Preference("tie", reason, reversed_reason, flipped=True)
        return Preference(choice, reason, reversed_reason)

    def _without_named(self, question: Question) -> Question:
        """A context that the rubric names has a tag of its own, and is not paid for twice."""
        contexts = [part for part in question.contexts if part[0] not in self._named_columns]
        return question.with_contexts(contexts)


def _instructions(criteria: str | None, examples: str) -> str:
    if criteria is None:
        return f"{_USUAL_TASK}\n\n{DATA_RULE}\n\n{_REPLY_FORM}"
    return (
        "You compare two answers to one task, and say which better meets the criteria below. Their "
        "order must not sway you, and nor must their length, unless the criteria say so."
        f"\n\n{fenced({'criteria': criteria})}{examples}\n\n{DATA_RULE}\n\n{_REPLY_FORM}"
    )


def _weights_text(rubric: Rubric) -> str:
    weights = ", ".join(f"{each.name} {each.weight:.0%}" for each in rubric.criteria)
    text = f"Give no scores, but weigh the criteria like this: {weights}."
    for each in rubric.criteria:
        if each.is_yes_no:
            text += f' On {each.name}, "{each.answer_of(passed=True)}" is better, and '
            text += f'"{each.answer_of(passed=False)}" fails.'
    if critical := [each.name for each in rubric.criteria if each.critical]:
        text += f" An answer that fails on {' or '.join(critical)} loses to one that does not."
    if rubric.checks_claims:
        text += f" {claims.HOW_TO_COMPARE}"
    return text


def _read_winner(reply: str, answers: Sequence[str]) -> tuple[Choice, str]:
    """The choice in a reply, and its reasoning. A verdict quoted from `answers` does not count.

    Raises:
        Unreadable: If the reply names no winner.
    """
    verdict = final_verdict(reply, "winner", answers)
    winner = verdict["winner"]
    if not isinstance(winner, str) or fold(winner) not in _CHOICES:
        raise Unreadable("its winner is not A, B or tie")
    return _CHOICES[fold(winner)], reasoning_of(verdict)
