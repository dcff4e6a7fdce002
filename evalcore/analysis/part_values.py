"""Pairing two runs on one part of their answers, such as a JSON field or a kind of failure."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.stats.intervals import Floats, Ints


def part_values(
    pairing: Pairing, values: PairedValues, indexes: Ints, a: Floats, b: Floats
) -> PairedValues:
    """Pair A's and B's share in the cases at some `indexes`. NaN marks a case without one.

    `values` are those of the comparison. They say which cases are related, and where a run stopped.
    """
    # People vote on only some pairs, but every answer's parts can be checked.
    counted = np.ones(len(indexes), dtype=bool) if values.rater else values.counted[indexes]
    return replace(
        PairedValues.of_arrays(a, b, binary=True),
        counted=counted,
        questions=None if pairing.questions is None else pairing.questions[indexes],
        clusters=None if values.clusters is None else values.clusters[indexes],
        could_stop_early=bool(pairing.a.spec.stop_early_seed or pairing.b.spec.stop_early_seed),
        tuning=pairing.tuning.subset(indexes) if pairing.tuning else None,
    )
