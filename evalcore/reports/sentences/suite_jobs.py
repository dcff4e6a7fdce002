"""What a suite's job will cost, and why it has left some of its work undone."""

from collections.abc import Sequence

from evalcore.records.estimates import CostEstimate
from evalcore.records.runs import Run
from evalcore.records.suites import SuiteRound
from evalcore.records.text import count, dollars, listing, quoted


def unfinished_reason(suite_round: SuiteRound, runs: Sequence[Run]) -> str:
    """Say which models stopped on which datasets and why, and how many answers have no score."""
    by_id = {run.id: run for run in runs}
    stopped: dict[tuple[str, str], list[str]] = {}
    for column in suite_round.columns:
        for model, run_id in column.runs.items():
            run = by_id.get(run_id)
            if run and run.status != "completed" and run.reason:
                stopped.setdefault((model, run.reason), []).append(column.name)
    sentences = []
    for (model, reason), datasets in stopped.items():
        where = (
            "every dataset" if len(datasets) == len(suite_round.columns) > 1 else listing(datasets)
        )
        sentences.append(f"{quoted(model)} did not finish {where}: {reason.rstrip('.')}.")
    if lacking := sum(run.totals.incomplete for run in runs if run.status == "incomplete"):
        verb = "has" if lacking == 1 else "have"
        sentences.append(f"{count(lacking, 'answer')} {verb} an error or no score.")
    return " ".join(sentences)


def dataset_estimate_text(name: str, estimate: CostEstimate) -> str:
    """Say in one line what a dataset adds to a suite's calls and to its cost."""
    text = f"{name}: {count(estimate.cases, 'case')}, {count(len(estimate.models), 'model')}"
    if estimate.calls:
        text += f", {count(estimate.calls, 'call')}"
    if estimate.cost_usd:
        text += f", about {dollars(estimate.cost_usd)}"
    return f"{text}."
