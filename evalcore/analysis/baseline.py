"""Holding a run against a baseline, as a gate does."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.paired_values import CaseValues, PairedValues

_TINY = 1e-9


def strict_against_baseline(values: PairedValues) -> PairedValues:
    """Return the values as a gate counts them. A is the baseline, and B is the run under test.

    Every case of the sample in which the baseline has a value is used. A repeat of B's without a
    value counts as 0, so that errors cannot hide a drop, unless the baseline lacks as many repeats
    of that case. The gate looks only once, so its interval does not allow for an early stop.
    """
    baseline, run = values.a, values.b
    relative_coverage = np.minimum(1, run.coverage / np.maximum(baseline.coverage, _TINY))
    return replace(
        values,
        b=CaseValues.of(np.nan_to_num(run.values) * relative_coverage),
        counted=values.in_sample,
        could_stop_early=False,
        stopped_early=False,
        extensions=0,
    )
