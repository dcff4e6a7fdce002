"""The playground's replies, which a run that is started from there need not pay for again."""

from evalcore.records.calls import Reply
from evalcore.records.datasets import Dataset
from evalcore.records.runs import RunSpec
from evalcore.store import Store


def trial_replies(store: Store, spec: RunSpec, dataset: Dataset) -> dict[str, Reply]:
    """The answers and verdicts that a run may take from the playground, by their keys."""
    if not spec.reuses_trials or spec.calls.no_cache:
        return {}
    return store.playground.final_replies(dataset)
