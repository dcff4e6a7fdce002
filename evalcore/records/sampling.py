"""The seeded order of a dataset's cases. Every random sample of cases is the start of it."""

import hashlib
from collections.abc import Iterable, Sequence

from evalcore.records.base import Record
from evalcore.records.datasets import Case
from evalcore.records.runs import Run, RunSpec

SAMPLE_SEED = "review"
"""Blind review and the pairwise judge follow the same order, so the votes on a sample are still a
random sample after it has been extended. Changing the seed would set stored votes aside."""


def sample_order(cases: Iterable[Case]) -> list[int]:
    """Return the positions of some cases in their seeded random order.

    A case's place depends only on its key, so it is the same in every workspace and however the
    rows are sorted. `DatasetStore.sample_order` gives the same order for a stored dataset.
    """
    places = {}
    for case in cases:
        text = (SAMPLE_SEED + case.key).encode()
        places[case.position] = hashlib.md5(text, usedforsecurity=False).digest()
    return sorted(places, key=places.__getitem__)


def drawn_from(order: Sequence[int], spec: RunSpec) -> list[int]:
    """Return the positions that a run's limit draws from its dataset's seeded `order`."""
    carried = [position for position in spec.carried_sample if position < len(order)]
    return list(dict.fromkeys([*carried, *order]))[: spec.limit]


class RandomSample(Record):
    """The random sample of a dataset that a result rests on.

    Attributes:
        cases: The number of cases that were drawn.
        of: The number of cases in the dataset.
        extensions: How many times the sample was made larger before it reached this size.
    """

    cases: int
    of: int
    extensions: int = 0


def sample_of(*runs: Run) -> RandomSample | None:
    """Return the sample that some runs share, or None if each covers its whole dataset.

    A larger sample holds every smaller one, so the runs share the smallest.
    """
    samples = [
        RandomSample(
            cases=run.spec.sample_size, of=run.dataset.size, extensions=len(run.spec.earlier_limits)
        )
        for run in runs
        if run.spec.sample_size
    ]
    return min(samples, key=lambda sample: (sample.cases, -sample.extensions), default=None)
