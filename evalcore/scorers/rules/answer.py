"""The scorers that find an output's answer, and compare it with the expected one by its meaning."""

import re
from dataclasses import replace
from itertools import islice

from pydantic import Field

from evalcore.datasets.expected_calls import (
    clearly_expects_calls,
    dataset_expects_calls,
    tool_names,
)
from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import NO_LABEL, Answer, Score
from evalcore.records.text import clip, quoted
from evalcore.scorers.answers import kinds
from evalcore.scorers.answers.candidates import settle
from evalcore.scorers.answers.formulas import formula_candidates
from evalcore.scorers.answers.kinds import Kind, expected_passage, kind_of
from evalcore.scorers.answers.options import grade_options
from evalcore.scorers.proposal import PROPOSAL_CASES, SENTENCES_NEED_A_JUDGE, expects_sentences
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import Attempt, ExpectedScorer, RuleScorer
from evalcore.scorers.tool_calls.grading import grade_calls

_LABEL_KINDS = (Kind.LETTERS, Kind.YES_OR_NO, Kind.PHRASE)
"""The kinds of answer that are counted in a confusion matrix."""
_MAX_LABEL_CHARS = 60
_RESTATED = re.compile(r"([^()]{1,40}) \((?:about |approx\.? |or |[~≈])?([^()]{1,40})\)")


class RightAnswer(ExpectedScorer):
    """Finds the answer that the output gives, and compares it as a number, a date, a name and so on."""

    kind = "answer"
    title = "Right answer"
    version = 1
    can_be_slow = True
    can_abstain = True
    expects_calls: bool = Field(False, exclude=True)
    """Whether the dataset expects tool calls, so that `[]` stands for no call."""

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        return self.replace(expects_calls=dataset_expects_calls(dataset, cases))

    def score(self, case: Case, answer: Answer) -> Score | None:
        if case.answers and (self.expects_calls or _is_about_calls(case, answer)):
            return grade_calls(case, answer, self.score_words)
        return self.score_words(case, answer)

    def score_words(self, case: Case, answer: Answer) -> Score | None:
        """Grade an answer to a case that expects words, and not tool calls."""
        return super().score(case, answer)

    def notes_without_judge(self, cases: Cases) -> list[str]:
        if not self.expects_calls and expects_sentences(list(islice(cases(), PROPOSAL_CASES))):
            return [SENTENCES_NEED_A_JUDGE]
        return []

    def grade(self, attempt: Attempt) -> Score:
        if attempt.case.right_letters:
            return grade_options(attempt.output(), attempt.answer, attempt.case)
        return super().grade(attempt)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        wanted = expected_passage(expected)
        kind = kind_of(wanted, attempt.case.written_input)
        score = kinds.grade(attempt.output(), wanted, kind, attempt.case)
        if not score.passed and (restated := _grade_restated_figure(attempt, wanted.text)):
            return restated
        if kind not in _LABEL_KINDS or score.passed is None:
            return score
        expected_label = _label(wanted.text, kind)
        given_label = expected_label if score.passed else _label(score.extracted or NO_LABEL, kind)
        return replace(score, labels=(expected_label, given_label))


def _is_about_calls(case: Case, answer: Answer) -> bool:
    """Whether a case expects calls although its dataset as a whole does not seem to."""
    names = tool_names(case)
    if answer.words != answer.output:  # JSON that is merely like a call is among the words.
        names += [call["name"] for call in answer.tool_calls]
    return bool(names) and any(clearly_expects_calls(cell, names) for cell in case.answers)


def _grade_restated_figure(attempt: Attempt, expected: str) -> Score | None:
    """Grade against a figure that is written twice, as in "90% (0.9)". Return None for any other."""
    parts = _RESTATED.fullmatch(expected)
    if parts is None:
        return None
    scores = []
    for part in map(expected_passage, parts.groups()):
        kind = kind_of(part, attempt.case.written_input)
        if kind not in (Kind.NUMBER, Kind.QUANTITY):
            return None
        scores.append(kinds.grade(attempt.output(), part, kind, attempt.case))
    figure, in_brackets = scores
    if figure.passed is False and in_brackets.passed:
        reason = f"Cannot tell: it gives only what {quoted(expected)} has in brackets."
        return Score.cannot_tell(reason, in_brackets.extracted)
    return figure


def _label(text: str, kind: Kind) -> str:
    if kind is Kind.LETTERS and text != NO_LABEL:
        return clip(text.strip("()").upper(), _MAX_LABEL_CHARS)
    return clip(text.casefold(), _MAX_LABEL_CHARS)


class Math(ExpectedScorer):
    """The formula that the output gives equals the expected one, by Math-Verify."""

    kind = "math"
    title = "Formula"
    version = 1
    can_be_slow = True
    can_abstain = True

    def compare(self, attempt: Attempt, expected: str) -> Score:
        wanted = expected_passage(expected)
        return settle(formula_candidates(attempt.output(), wanted.written), wanted.text)
