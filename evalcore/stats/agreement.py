"""Agreement between two raters."""

import numpy as np

from evalcore.records.base import Interval
from evalcore.stats.intervals import Floats, Ints

_DRAWS = 2000


def _kappas(tables: Floats) -> Floats:
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    defined = chance < 1 - 1e-12
    observed = np.trace(shares, axis1=1, axis2=2)
    return np.asarray((observed[defined] - chance[defined]) / (1 - chance[defined]))


def cohen_kappa(table: Ints, questions: int | None = None) -> tuple[float | None, Interval | None]:
    """Kappa from a confusion matrix, with a bootstrap over cases.

    It is undefined when both raters always give one label. There is no interval when they never
    disagree, because every resample would then claim certainty. Where cases repeat a
    question, each resample is only as large as the number of distinct `questions`.
    """
    point = _kappas(table[None].astype(np.float64))
    if not len(point):
        return None, None
    n = int(table.sum())
    size = questions or n
    if np.trace(table) == n or size < 10:
        return float(point[0]), None
    draws = np.random.default_rng(0).multinomial(size, table.ravel() / n, _DRAWS)
    low, high = np.quantile(_kappas(draws.reshape(-1, *table.shape).astype(float)), [0.025, 0.975])
    return float(point[0]), (float(low), float(high))
