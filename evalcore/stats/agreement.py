"""Agreement between two raters."""

import numpy as np

from evalcore.records.base import Interval
from evalcore.stats.intervals import Floats

_RESAMPLES = 2000
_MIN_ITEMS_FOR_INTERVAL = 10


def _kappas(tables: Floats) -> Floats:
    """Return the kappa of each confusion matrix in a stack, leaving out undefined ones."""
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    defined = chance < 1 - 1e-12
    observed = np.trace(shares, axis1=1, axis2=2)
    return np.asarray((observed[defined] - chance[defined]) / (1 - chance[defined]))


def has_constant_rater(table: Floats) -> bool:
    """Return whether either rater in a confusion matrix gave every item the same label."""
    return any(np.count_nonzero(table.sum(axis=axis)) == 1 for axis in (0, 1))


def cohen_kappa(
    table: Floats, questions: int | None = None
) -> tuple[float | None, Interval | None]:
    """Return Cohen's kappa of a confusion matrix, and its interval from a bootstrap over cases.

    Kappa is undefined when both raters always give one label. There is no interval when they never
    disagree, or when one of them always gives one label, because every resample would then claim
    certainty. Where cases repeat a question, each resample is only as large as the number of
    distinct `questions`.
    """
    kappas = _kappas(table[None].astype(np.float64))
    if not len(kappas):
        return None, None
    kappa = float(kappas[0])
    items = round(table.sum())
    resample_size = questions or items
    if (
        np.isclose(np.trace(table), items)
        or has_constant_rater(table)
        or resample_size < _MIN_ITEMS_FOR_INTERVAL
    ):
        return kappa, None
    draws = np.random.default_rng(0).multinomial(
        resample_size, table.ravel() / table.sum(), _RESAMPLES
    )
    resampled_tables = draws.reshape(-1, *table.shape).astype(float)
    low, high = np.quantile(_kappas(resampled_tables), [0.025, 0.975])
    return kappa, (float(low), float(high))
