"""The values of several runs on one metric, side by side, so that any two can be paired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from evalcore.analysis.paired_values import CaseValues, PairedValues
from evalcore.analysis.pairing import Pairing, may_be_corrected_apart
from evalcore.analysis.score_values import score_values
from evalcore.analysis.tuned_cases import tuning_between
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.stats.intervals import Floats, Ints, Mask
from evalcore.stats.questions import coarsest
from evalcore.store import Store


@dataclass(frozen=True, eq=False)
class ValueTable:
    """Each table has a row for each run, and a column for each case of the first run's dataset."""

    store: Store
    runs: Sequence[Run]
    values: Floats
    """NaN marks a case without a value."""
    coverage: Floats
    """The share of each case's repeats that its value rests on."""
    positions: Ints
    """Where each run's own dataset has the case."""
    counted: Mask
    """The cases that some run should have a value for."""
    undrawn: Mask
    """The cases that are outside some run's random sample."""
    groupings: list[Ints]
    """For each run that repeats questions, a number for each case that their copies share."""
    binary: bool
    last_pair: PairedValues
    """The values of the first and the last run, which have the metric's name, scale and caveats."""

    def questions(self, cases: Mask) -> Ints | None:
        """Number some cases so that the copies of a question share a number, if there are any."""
        return coarsest(*(grouping[cases] for grouping in self.groupings))

    def paired(self, a: int, b: int, cases: Mask) -> PairedValues:
        """Pair two rows on some of the cases."""
        side_a, side_b = ((self.runs[row], self.positions[row, cases]) for row in (a, b))
        values = PairedValues.of_arrays(
            self.values[a, cases],
            self.values[b, cases],
            binary=self.binary,
            questions=self.questions(cases),
        )
        sample = sample_of(*self.runs)
        return replace(
            values,
            a=CaseValues(values.a.values, self.coverage[a, cases]),
            b=CaseValues(values.b.values, self.coverage[b, cases]),
            tuning=tuning_between(self.store, side_a, side_b),
            extensions=sample.extensions if sample else 0,
        )


def value_table(store: Store, runs: Sequence[Run], metric_name: str) -> ValueTable:
    """Read each run once, by pairing it with the first. Raises an EvalcoreError if one cannot be."""
    size = runs[0].dataset.size
    table = np.full((len(runs), size), np.nan)
    coverage = np.zeros((len(runs), size))
    positions = np.zeros((len(runs), size), dtype=np.int64)
    counted, undrawn = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool)
    binary = True
    groupings = []
    corrected_apart = _corrected_apart(store, runs, metric_name)
    for row, run in enumerate(runs):
        pairing = Pairing(store, runs[0], run)
        values = score_values(pairing, metric_name)
        table[row, pairing.positions_a] = values.b.values
        coverage[row, pairing.positions_a] = values.b.coverage
        positions[row, pairing.positions_a] = pairing.positions_b
        if corrected_apart.any():
            first_scored = score_values(pairing.uncorrected, metric_name).b
            restored = corrected_apart[pairing.positions_a]
            table[row, pairing.positions_a[restored]] = first_scored.values[restored]
            coverage[row, pairing.positions_a[restored]] = first_scored.coverage[restored]
        counted[pairing.positions_a[values.counted]] = True
        undrawn[pairing.positions_a[~pairing.drawn]] = True
        binary = binary and values.binary
        if values.questions is not None:
            # Negative numbers make each case that this run lacks a question of its own.
            grouping = -1 - np.arange(size)
            grouping[pairing.positions_a] = values.questions
            groupings.append(grouping)
    return ValueTable(
        store, runs, table, coverage, positions, counted, undrawn, groupings, binary, values
    )


def _corrected_apart(store: Store, runs: Sequence[Run], metric_name: str) -> Mask:
    """By the first run's positions, where only a correction tells two runs' same answers apart."""
    apart = np.zeros(runs[0].dataset.size, dtype=bool)
    for a, b in combinations(runs, 2):
        if may_be_corrected_apart(a, b):
            pairing = Pairing(store, a, b)
            indexes = list(score_values(pairing, metric_name).caveats.corrected_apart)
            shared = store.queries.shared_cases(runs[0], a)
            apart[shared["a"][np.isin(shared["b"], pairing.positions_a[indexes])]] = True
    return apart
