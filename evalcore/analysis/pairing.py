"""Two runs' results, side by side for the cases that both datasets hold."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evalcore.analysis.metrics import PASS_RATE, Metric, resolve_metric
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.stats.betting import stopping_point
from evalcore.stats.intervals import Floats, Ints
from evalcore.store import Store
from evalcore.store.queries import Measure
from evalcore.store.votes import Pair

Mask = NDArray[np.bool_]
Show = Literal["all", "regressions", "improvements", "both wrong", "both right", "errors"]
_KINDS: dict[Show, Callable[[Floats, Floats], Mask]] = {
    "regressions": lambda a, b: a > b,
    "improvements": lambda a, b: b > a,
    "both wrong": lambda a, b: (a == b) & (a < 0.5),
    "both right": lambda a, b: (a == b) & (a >= 0.5),
}


def case_values(store: Store, run: Run, measure: Measure) -> Floats:
    """The value at each position of the run's dataset; NaN where there is none."""
    found = store.queries.values(run, measure)
    values = np.full(run.dataset.size, np.nan)
    values[found["position"]] = found["value"]
    return values


class Pairing:
    """Every array here has one entry for each shared case, in the order of A's dataset."""

    def __init__(self, store: Store, a: Run, b: Run) -> None:
        self.store, self.a, self.b = store, a, b
        shared = store.queries.shared_cases(a, b)
        self.in_a: Ints = shared["a"]
        self.in_b: Ints = shared["b"]
        self.input_chars: Ints = shared["chars"]
        if not len(self.in_a):
            raise EvalcoreError(
                f"Runs {a.id} and {b.id} cannot be compared: no case has the same id, input and "
                "expected answer in both."
            )
        self.seed = a.spec.stop_early_seed or b.spec.stop_early_seed
        self._values: dict[Metric, tuple[Floats, Floats]] = {}

    def values(self, metric: Metric) -> tuple[Floats, Floats]:
        """Each run's value of a metric."""
        if metric not in self._values:
            self._values[metric] = (
                case_values(self.store, self.a, metric.a)[self.in_a],
                case_values(self.store, self.b, metric.b)[self.in_b],
            )
        return self._values[metric]

    @cached_property
    def unshared(self) -> int:
        """How many cases were added, removed or changed between the two datasets."""
        if self.a.dataset.cases_fingerprint == self.b.dataset.cases_fingerprint:
            return 0
        return self.store.queries.case_ids(self.a, self.b) - len(self.in_a)

    @cached_property
    def pairs(self) -> list[Pair]:
        """The cases that both runs answered, in the random order of review."""
        return self.store.votes.pairs(self.a, self.b)

    @cached_property
    def pairs_by_input(self) -> dict[str, list[Pair]]:
        """The same, as votes find them."""
        found: dict[str, list[Pair]] = {}
        for pair in self.pairs:
            found.setdefault(pair.input_key, []).append(pair)
        return found

    @cached_property
    def differing(self) -> list[int]:
        """The places in that order at which the two answers are not the same text."""
        return [pair.place for pair in self.pairs if pair.a_key != pair.b_key]

    @cached_property
    def passes(self) -> tuple[Floats, Floats]:
        """The share of each case's repeats that passed."""
        return self.values(resolve_metric(self.a, self.b, PASS_RATE)[0])

    @cached_property
    def counted(self) -> Mask:
        """The cases that the verdict may use: all, or those up to the early stop."""
        counted = np.ones(len(self.in_a), dtype=bool)
        if self.seed:
            run, own = (self.a, self.in_a) if self.a.spec.stop_early_seed else (self.b, self.in_b)
            order = np.argsort(
                np.argsort(self.store.datasets.shuffled(run.dataset, self.seed))[own]
            )
            gaps = (self.passes[1] - self.passes[0])[order]
            scored = np.flatnonzero(~np.isnan(gaps))
            if len(scored):
                counted[order[scored[(stopping_point(gaps[scored]) or len(scored)) - 1] + 1 :]] = (
                    False
                )
        return counted

    def mask(self, show: Show) -> Mask:
        """The cases of one kind. With repeats, a regression passed less often in B."""
        a, b = self.passes
        if show == "errors":
            return np.asarray(self.counted & np.isnan(a + b) & self.in_scope)
        return self.counted & (self.in_scope if show == "all" else _KINDS[show](a, b))

    @cached_property
    def in_scope(self) -> Mask:
        """False for the cases outside a run that was over a sample alone."""
        scope = np.ones(len(self.in_a), dtype=bool)
        for run, own in ((self.a, self.in_a), (self.b, self.in_b)):
            if run.cases < run.dataset.size:
                scope &= np.isin(own, self.store.results.positions(run.id))
        return scope


class Pairings:
    """Keeps the last two pairings, so that paging, filtering and voting need not read them again."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: tuple[tuple[object, Pairing], ...] = ()

    def of(self, a: Run, b: Run) -> Pairing:
        """The pairing of two runs as they are now."""
        state = (a.id, a.revision, b.id, b.revision)
        found = next((pairing for key, pairing in self._kept if key == state), None)
        if found is None:
            found = Pairing(self._store, a, b)
            self._kept = ((state, found), *self._kept[:1])
        return found
