"""The columns in which a table says all that is known of recorded answers, beside their text."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.records.columns import ID_ROLES, ColumnRole, Role
from evalcore.records.datasets import Case, Dataset, Sample

_MEASURE_FIELDS: dict[Role, str] = {
    "milliseconds": "latency_ms",
    "cost": "cost_usd",
    "input tokens": "input_tokens",
    "output tokens": "output_tokens",
}


class AnswerColumn(NamedTuple):
    """One thing that is known of some answers, such as a score, a context or the latency."""

    name: str
    role: Role

    def of(self, answer: str) -> ColumnRole:
        """Its role in a table, where it describes the output column or the model `answer`."""
        return ColumnRole(role=self.role, of=answer, name=self.name)

    def cell(self, case: Case, sample: Sample) -> str:
        """Its text for one answer."""
        if self.role == "error":
            return sample.error or ""
        if self.role == "score":
            return dict(sample.scores).get(self.name, "")
        if self.role == "grade":
            return dict(sample.grades).get(self.name, "")
        if self.role in _MEASURE_FIELDS:
            amount = getattr(sample, _MEASURE_FIELDS[self.role])
            return "" if amount is None else repr(amount).removesuffix(".0")
        # An answer without a text of its own in this column goes by that of its case.
        return dict(sample.columns).get(self.name, case.metadata.get(self.name, ""))


def answer_columns(dataset: Dataset, samples: Sequence[Sample]) -> list[AnswerColumn]:
    """List the columns that some samples fill. Scores come in the dataset's order."""
    own = {name for sample in samples for name, _ in sample.columns}
    roles = {
        dataset.columns.name_of(column): given for column, given in dataset.columns.roles.items()
    }
    columns = []
    for name in dataset.answer_columns:
        if name in own:
            role = roles[name].role if name in roles else "other"
            columns.append(AnswerColumn(name, role if role in ("context", *ID_ROLES) else "other"))
    scores = dict.fromkeys(name for sample in samples for name, _ in sample.scores)
    grades = dict.fromkeys(name for sample in samples for name, _ in sample.grades)
    columns += [AnswerColumn(name, "score") for name in dict.fromkeys([*dataset.scores, *scores])]
    columns += [AnswerColumn(name, "grade") for name in dict.fromkeys([*dataset.grades, *grades])]
    if any(sample.error for sample in samples):
        columns.append(AnswerColumn("error", "error"))
    for role, field in _MEASURE_FIELDS.items():
        if any(getattr(sample, field) is not None for sample in samples):
            columns.append(AnswerColumn(field, role))
    return columns
