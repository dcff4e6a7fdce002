"""The seeded order of a dataset's cases. Every random sample of cases is the start of it."""

import hashlib
from collections.abc import Iterable

from evalcore.records.datasets import Case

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
