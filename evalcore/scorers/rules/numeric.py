"""The rule that compares a number in the output with the expected one, within a tolerance."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import Field, NonNegativeFloat

from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.results import Score
from evalcore.records.text import quoted
from evalcore.scorers.answers.candidates import Candidate, settle
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.kinds import expected_passage
from evalcore.scorers.answers.markup import without_markup
from evalcore.scorers.answers.number_answers import answer_numbers, can_be_answer
from evalcore.scorers.answers.number_values import readings
from evalcore.scorers.parsing.numbers import (
    AMBIGUOUS,
    Mark,
    Number,
    digits_in,
    expected_number,
    mark_of,
    read_numbers,
)
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import Attempt, ExpectedScorer, RuleScorer

_TAIL_CHARS = 80
"""The last number is first looked for in this much of an output's end, which is faster."""


class Numeric(ExpectedScorer):
    """The number that the output states, or else its last number, is the expected one."""

    kind = "numeric"
    title = "Number"
    version = 2
    can_abstain = True
    argument = "tolerance"
    tolerance: NonNegativeFloat = Field(
        0, title="Tolerance", description="How far off still passes."
    )
    relative: bool = Field(False, title="Tolerance is a share of the expected number")
    decimal_mark: Mark = Field(
        "auto",
        title="Decimal mark",
        description="Decides whether 1,234 and 1.234 are about one or about a thousand.",
    )

    sees_commas: bool = Field(False, exclude=True)
    """Whether some expected answer has a decimal comma. `prepared` sets it."""

    @classmethod
    def settings_from_argument(cls, argument: str) -> dict[str, Any]:
        """An argument such as "5%" is a tolerance relative to the expected number."""
        if argument.endswith("%"):
            with suppress(ValueError):
                return {"tolerance": float(argument.removesuffix("%")) / 100, "relative": True}
        return super().settings_from_argument(argument)

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        sees_commas = self.decimal_mark == "auto" and _has_decimal_commas(cases)
        return self.replace(sees_commas=sees_commas)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        output = attempt.output()
        score = self._compare(output, expected, attempt.case, self.decimal_mark)
        if self.sees_commas:
            with_commas = self._compare(output, expected, attempt.case, "comma")
            if with_commas.passed != score.passed:
                reason = f"“{score.extracted}” could be two numbers. Choose the decimal mark."
                return Score.cannot_tell(reason, score.extracted)
        return score

    def _compare(self, output: Output, expected: str, case: Case, mark: Mark) -> Score:
        wanted = expected_number(expected_passage(expected).text, mark)
        if wanted is None:
            return Score.unscored(f"The expected answer {quoted(expected)} is not one number.")
        allowed = Decimal(str(self.tolerance))
        if self.relative:
            allowed *= abs(wanted.scaled)
        candidates = []
        for given in _given_numbers(output, case.input, mark):
            gaps = (abs(value - wanted.scaled) for value in readings(given, wanted, case.input))
            candidates.append(Candidate(given.spelling, any(gap <= allowed for gap in gaps)))
        return settle(candidates, wanted.spelling)


def _has_decimal_commas(cases: Cases) -> bool:
    """Whether some expected answer has a decimal comma, as 1,5 has.

    Raises:
        EvalcoreError: If so, and another expected answer such as 1,250 could then be two numbers.
    """
    comma_case = ambiguous_case = None
    for case in cases():
        numbers = digits_in(case.answers[0]) if case.answers else []
        if len(numbers) != 1:
            continue
        if AMBIGUOUS.fullmatch(numbers[0]):
            ambiguous_case = ambiguous_case or case
        elif mark_of(numbers[0], "auto") == ",":
            comma_case = comma_case or case
        if comma_case and ambiguous_case:
            raise EvalcoreError(
                f"Case {comma_case.id} expects “{comma_case.expected}”, with a decimal comma, so "
                f"“{ambiguous_case.expected}” in case {ambiguous_case.id} could be two numbers. "
                f"Choose the decimal mark ({Hint.DECIMAL_MARK})."
            )
    return comma_case is not None


def _given_numbers(output: Output, question: str, mark: Mark) -> list[Number]:
    """The numbers of the statement that counts, or else the output's last number."""
    for statement in output.statements:
        likely, _ = answer_numbers(statement, question, mark)
        if likely or statement.declines or digits_in(statement.text):
            return likely
    tail_start = output.text.rfind(" ", 0, -_TAIL_CHARS) + 1
    tail = output.text[tail_start:]
    numbers = read_numbers(without_markup(tail), mark)
    # A number near the start of the tail may have begun before it, and one in brackets may be a
    # citation. Only the whole output can settle that.
    is_unsure = not numbers or numbers[-1].start < _TAIL_CHARS / 4 or "[" in tail
    if is_unsure and len(tail) < len(output.text):
        numbers = read_numbers(without_markup(output.text), mark)
    if numbers and can_be_answer(numbers[-1], question):
        return [numbers[-1]]
    return []
