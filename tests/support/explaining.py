"""Two models' answers to questions on a few subjects, with differences planted in them."""

import random

from tests.support.voting import stored_runs

SUBJECTS = {
    "refund": "refund payment card charged invoice money",
    "delivery": "delivery parcel courier address tracking late",
    "password": "password login account reset locked email",
    "printer": "printer paper ink driver jam cable",
}
FILLER = (
    "the customer should check each step and then try it again before asking for more help".split()
)
APOLOGY = "I apologize for the trouble."


def support_rows(size=400, seed=0, *, apologises=0.0, loses_on=None, apology_fails=False):
    """Rows on which both models pass 80%, apart from what is planted in the answers of `new`."""
    rng = random.Random(seed)
    rows = []
    for n in range(size):
        subject = list(SUBJECTS)[n % len(SUBJECTS)]
        words = " ".join(rng.sample(SUBJECTS[subject].split(), 4))
        is_sorry = rng.random() < apologises
        fails = subject == loses_on or (is_sorry and apology_fails)
        row = {"id": f"c{n}", "input": f"Ticket {n}: {words}", "expected": str(n)}
        for model, rate in (("old", 0.8), ("new", 0.1 if fails else 0.8)):
            text = " ".join(rng.choices(FILLER, k=rng.randint(8, 30))).capitalize()
            extra = f" {APOLOGY}" if is_sorry and model == "new" else ""
            row[model] = f"{text}.{extra} The answer is {n + (rng.random() > rate)}."
        rows.append(row)
    return rows


def support_runs(workspace, scorer="numeric", **planted):
    return stored_runs(workspace, support_rows(**planted), scorers=[scorer])
