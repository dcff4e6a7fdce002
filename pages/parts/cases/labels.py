"""What the table of cases calls its runs, orders and filters."""

from evalcore.analysis.case_table.table import CaseTable
from evalcore.records.results import JUDGE

_ORDERS = {
    "dataset": "Dataset order",
    "worst first": "B's biggest losses first",
    "best first": "B's biggest gains first",
    "id": "Case id",
    "input": "Input",
    "input length": "Length of the input",
    "expected": "Expected answer",
    "tags": "Tags",
}
_ORDERS_BY_VOTES = {"worst first": "A's wins first", "best first": "B's wins first"}
ORDERS_OF_A_RUN = {"outcome": "Outcome", "score": "Score", "answer": "Answer", "length": "Length"}


def run_names(table: CaseTable) -> dict[str, str]:
    """Return the heading of each run's column, by the run's id."""
    names = list(table.names)
    if table.is_comparison:
        names[:2] = f"A: {names[0]}", f"B: {names[1]}"
    return {run.id: name for run, name in zip(table.runs, names, strict=True)}


def order_label(order: str, table: CaseTable) -> str:
    """Return what the page calls an order, other than one by a finding."""
    kind, _, subject = order.partition(":")
    if kind == "column":
        return subject
    if kind in ORDERS_OF_A_RUN:
        return f"{ORDERS_OF_A_RUN[kind]} of {run_names(table)[subject]}"
    if table.is_by_votes and order in _ORDERS_BY_VOTES:
        return _ORDERS_BY_VOTES[order]
    return _ORDERS[order]


def scorer_label(scorer: str) -> str:
    """Return what the page calls a scorer or a criterion."""
    criterion = scorer.removeprefix(f"{JUDGE}.")
    return scorer if criterion == scorer else f"{criterion} (criterion)"
