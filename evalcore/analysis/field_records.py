"""The records of accuracy on each field of JSON answers. Accuracies are fractions."""

from evalcore.records.base import Record


class FieldAccuracy(Record):
    """How often one run has one field right.

    Attributes:
        name: The keys that lead to the field, with dots between them, as in "customer.city".
        key: What finds the cases in which it is wrong.
        cases: The number of answered cases whose expected answer has the field.
        accuracy: The share of those in which it is right. A case's repeats are averaged.
    """

    name: str
    key: str
    cases: int
    accuracy: float


class FieldCoverage(Record):
    """What the figures on fields rest on.

    Attributes:
        cases: The number of cases whose expected answer looks like a JSON object.
        cases_read: The number of those that were read. If it is smaller, they are a random sample.
        rare_fields: The number of fields that are left out, because few cases have them.
        without_json: For each run, the number of answers read that hold no JSON.
    """

    cases: int
    cases_read: int
    rare_fields: int
    without_json: tuple[int, ...]


class RunFields(Record):
    """One run's accuracy on each field.

    Attributes:
        fields: The fields, the most common first, and otherwise in their expected order.
        coverage: What the figures rest on.
    """

    fields: tuple[FieldAccuracy, ...]
    coverage: FieldCoverage
