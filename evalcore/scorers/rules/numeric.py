"""The numeric scorer."""

from decimal import Decimal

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
from evalcore.scorers.numbers import (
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
    """Whether some expected answer has a decimal comma."""

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        comma = ambiguous = None
        for case in cases() if self.decimal_mark == "auto" else ():
            found = digits_in(case.answers[0]) if case.answers else []
            digits = found[0] if len(found) == 1 else ""
            if AMBIGUOUS.fullmatch(digits):
                ambiguous = ambiguous or case
            elif mark_of(digits, "auto") == ",":
                comma = comma or case
            if comma and ambiguous:
                raise EvalcoreError(
                    f"Case {comma.id} expects “{comma.expected}”, with a decimal comma, so "
                    f"“{ambiguous.expected}” in case {ambiguous.id} could be two numbers. Choose the "
                    f"decimal mark ({Hint.DECIMAL_MARK})."
                )
        return self.replace(sees_commas=comma is not None)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        output, case = attempt.output(), attempt.case
        score = self._compare(output, expected, case, self.decimal_mark)
        if (
            self.sees_commas
            and score.passed != self._compare(output, expected, case, "comma").passed
        ):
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


def _given_numbers(output: Output, question: str, mark: Mark) -> list[Number]:
    """The numbers of the statement that counts, or else the output's last number."""
    for statement in output.statements:
        likely, _ = answer_numbers(statement, question, mark)
        if likely or statement.declines or digits_in(statement.text):
            return likely
    tail = output.text[output.text.rfind(" ", 0, -_TAIL_CHARS) + 1 :]
    numbers = read_numbers(without_markup(tail), mark)
    # A number near the start of the tail may have begun before it, and one in brackets be a citation.
    is_unsure = not numbers or numbers[-1].start < _TAIL_CHARS / 4 or "[" in tail
    if is_unsure and len(tail) < len(output.text):
        numbers = read_numbers(without_markup(output.text), mark)
    return [number for number in numbers[-1:] if can_be_answer(number, question)]
