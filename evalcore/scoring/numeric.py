"""The numeric scorer."""

from decimal import Decimal

from pydantic import Field, NonNegativeFloat

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Score
from evalcore.scoring.base import Cases, ExpectedScorer, Scorer, quoted
from evalcore.scoring.numbers import (
    AMBIGUOUS,
    Mark,
    expected_number,
    last_number,
    mark_of,
    numbers_in,
)


class Numeric(ExpectedScorer):
    """The last number in the output equals the expected number."""

    kind = "numeric"
    title = "Number"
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

    def prepared(self, dataset: Dataset, cases: Cases) -> Scorer:
        super().prepared(dataset, cases)
        comma = ambiguous = None
        for case in cases() if self.decimal_mark == "auto" else ():
            found = numbers_in(case.answers[0]) if case.answers else []
            digits = found[0]["digits"] if len(found) == 1 else ""
            if AMBIGUOUS.fullmatch(digits):
                ambiguous = ambiguous or case
            elif mark_of(digits, "auto") == ",":
                comma = comma or case
            if comma and ambiguous:
                raise EvalcoreError(
                    f"Case {comma.id} expects “{comma.expected}”, with a decimal comma, so "
                    f"“{ambiguous.expected}” in case {ambiguous.id} could be two numbers. Choose the "
                    """decimal mark, as in --scorer 'numeric:{"decimal_mark": "comma"}'."""
                )
        return self.replace(sees_commas=comma is not None)

    def compare(self, text: str, expected: str) -> Score:
        score = self._compare(text, expected, self.decimal_mark)
        if self.sees_commas and score.passed != self._compare(text, expected, "comma").passed:
            return Score.unscored(
                f"“{score.extracted}” could be two numbers. Choose the decimal mark."
            )
        return score

    def _compare(self, text: str, expected: str, mark: Mark) -> Score:
        number = expected_number(expected, mark)
        if number is None:
            return Score.unscored(f"The expected answer {quoted(expected)} is not one number.")
        wanted, given = number.scaled, last_number(text, mark)
        if given is None:
            return Score.of(False, f"Has no number; expected {wanted:f}.")
        allowed = Decimal(str(self.tolerance)) * (abs(wanted) if self.relative else 1)
        # A bare expected number may answer a question that was asked in millions.
        readings = [given.scaled] if number.scale else [given.scaled, given.value]
        close = any(abs(value - wanted) <= allowed for value in readings)
        shown = given.spelling[:40]
        return Score.of(close, f"The last number is {shown}; expected {wanted:f}.", shown)
