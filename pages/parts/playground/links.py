"""Links that open the playground on the cases that an analyst is looking at."""

from evalcore.records.runs import Run
from evalcore.records.text import quoted
from pages.common.navigation import link


def link_to_failures(run: Run, *, names_run: bool = False) -> None:
    """Offer to try other wordings on a run's failures, if it has any and they can be asked."""
    if run.totals.failed and run.dataset.columns.input and not run.spec.model.endpoint:
        whose = f"the failures of {run.model}" if names_run else "its failures"
        _link(run, f"Try other prompts on {whose}", cases="failures", run=run.id)


def link_to_tag(run: Run, tag: str) -> None:
    """Offer to try other wordings on the cases that have a tag."""
    if run.dataset.columns.input and not run.spec.model.endpoint:
        _link(run, f"Try other prompts on the cases tagged {quoted(tag)}", cases="tag", tag=tag)


def _link(source: Run, label: str, **cases: str) -> None:
    query = {"dataset": source.dataset.ref, "tab": "playground", "from": source.id}
    link("run", label, **query, **cases)
