"""Two runs that extract invoices as JSON, and that go wrong in different fields."""

import json

from tests.support.voting import stored_runs


def invoice_rows(size=40):
    """The old model has the date wrong in the even rows, and the new one the total in the odd rows."""
    rows = []
    for n in range(size):
        date = f"2024-05-{n % 28 + 1:02}"
        right = {"date": date, "total": n, "customer": {"city": "Rome"}, "items": ["ink"]}
        old = right if n % 2 else right | {"date": "1999-01-01"}
        new = right | {"total": -1} if n % 2 else right
        answers = {"expected": right, "old": old, "new": new}
        texts = {name: json.dumps(value) for name, value in answers.items()}
        rows.append({"input": f"Invoice {n}", "batch": "xy"[n % 2], **texts})
    return rows


def invoice_runs(workspace, scorer="answer"):
    return stored_runs(workspace, invoice_rows(), scorers=[scorer])
