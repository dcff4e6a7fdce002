"""The columns of a table of cases, each of which is read when it is first needed."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from evalcore.analysis.case_table.outcomes import ABSENT, RunOutcomes, scorer_names, spread
from evalcore.analysis.cases import cases_with_text, select_cases, values_behind
from evalcore.analysis.found_cases import FoundCases
from evalcore.analysis.metrics import file_score_of, is_preference
from evalcore.analysis.pairing import Pairing, distinct_names
from evalcore.analysis.slices import BLANK, INPUT_LENGTH, case_groups
from evalcore.records.runs import Run
from evalcore.stats.intervals import Ints, Mask

Value = TypeVar("Value")
_MAX_REMEMBERED = 64


class TableFinding(NamedTuple):
    """A finding, with the cases of a table that have it."""

    found: FoundCases
    cases: Mask


class CaseTable:
    """The cases of some runs, before any filter.

    The cases are those of the first run's dataset, and a case's *index* is its index in `pairing`.
    In a comparison, that pairs the first two runs, A and B. Otherwise it pairs the first run with
    itself.

    Attributes:
        runs: The runs, in the order of their columns.
        names: What each run is called.
        is_comparison: Whether the first two runs are compared.
        values: The votes or the file's scores that the comparison rests on, if it is not on passes.
    """

    def __init__(
        self, pairing: Pairing, runs: Sequence[Run], metric: str | None, rater: str | None
    ) -> None:
        self.pairing = pairing
        self.store = pairing.store
        self.runs = list(runs)
        self.names = distinct_names(runs)
        self.is_comparison = not pairing.is_one_run
        self.values = values_behind(pairing, metric, rater) if self.is_comparison else None
        self._is_on_preference = self.is_comparison and is_preference(metric, rater, runs[:2])
        self._remembered: dict[object, Any] = {}

    def remember(self, key: object, read: Callable[[], Value]) -> Value:
        """Return what `read` gives, which is kept under a key for the next few dozen calls."""
        # The dashboard's threads share this, so it is replaced whole and never changed in place.
        remembered = self._remembered
        value: Value = remembered[key] if key in remembered else read()
        others = [item for item in self._remembered.items() if item[0] != key]
        self._remembered = dict([*others[-_MAX_REMEMBERED:], (key, value)])
        return value

    @property
    def names_by_id(self) -> dict[str, str]:
        """What each run is called, by its id."""
        return {run.id: name for run, name in zip(self.runs, self.names, strict=True)}

    @property
    def is_by_votes(self) -> bool:
        """Whether the comparison rests on somebody's choices between the two answers."""
        return self.values is not None and self.values.rater is not None

    @property
    def has_gaps(self) -> bool:
        """Whether there is a comparison with scores or votes that say who did better in a case."""
        return self.is_by_votes if self._is_on_preference else self.is_comparison

    @cached_property
    def scorers(self) -> list[str]:
        """The scorers and criteria that outcomes can go by."""
        return scorer_names(self.runs)

    @cached_property
    def positions(self) -> list[Ints]:
        """For each run, the position of each case in its dataset, or `ABSENT`."""
        first, in_first = self.runs[0], self.pairing.positions_a
        positions = []
        for run in self.runs:
            if run.dataset.id == first.dataset.id:
                positions.append(in_first)
            else:
                shared = self.store.queries.shared_cases(first, run)
                positions.append(spread(shared["b"], shared["a"], in_first, ABSENT))
        return positions

    def outcomes(self, scorer: str | None) -> list[RunOutcomes]:
        """Return each run's outcomes by a scorer. Without one, they are those being compared."""

        def read() -> list[RunOutcomes]:
            with self.store.database.read():
                return [
                    RunOutcomes(self.store, run, positions, scorer or self._compared_score(run))
                    for run, positions in zip(self.runs, self.positions, strict=True)
                ]

        return self.remember(("outcomes", scorer), read)

    def _compared_score(self, run: Run) -> str | None:
        if self.values and self.values.scale:
            file_score = file_score_of(run, self.values.name)
            return file_score.name if file_score else None
        return None

    @cached_property
    def covered(self) -> Mask:
        """The cases that have a row: those that a comparison is about, or that any run covers."""
        if self._is_on_preference:
            return self.pairing.in_sample  # The pairs that nobody has voted on can be read as well.
        if self.is_comparison:
            return self.mask_of(select_cases(self.pairing, "all", values=self.values))
        attempts: Ints = np.sum([each.attempts for each in self.outcomes(None)], axis=0)
        return attempts > 0

    @cached_property
    def unshared(self) -> list[int]:
        """For each run, how many cases of its dataset the first run's dataset lacks.

        For A and B it is 0, because their comparison says which cases it leaves out.
        """
        counts = []
        for run in self.runs:
            if run.id == self.pairing.b.id or run.dataset.id == self.runs[0].dataset.id:
                counts.append(0)
            else:
                shared = self.store.queries.shared_cases(self.runs[0], run)
                counts.append(run.dataset.size - len(shared["a"]))
        return counts

    @cached_property
    def slices(self) -> dict[tuple[str, str], Mask]:
        """The cases of each slice by its column and value, with the values in order."""
        slices = {}
        for column, groups in groupby(case_groups(self.pairing), lambda group: group.column):
            by_value = {group.value: group.cases for group in groups}
            values = list(by_value)
            if column != INPUT_LENGTH or column in self.runs[0].dataset.groups:
                values = sorted(self.store.table.in_order(values), key=lambda text: text == BLANK)
            for value in values:
                if (by_value[value] & self.covered).any():
                    slices[column, value] = by_value[value]
        return slices

    def mask_of(self, indexes: Sequence[int] | Ints) -> Mask:
        """Return the cases with these indexes."""
        mask = np.zeros(self.pairing.size, dtype=bool)
        mask[indexes] = True
        return mask

    def at_positions(self, positions: Sequence[int] | Ints) -> Mask:
        """Return the cases at some positions of the first run's dataset."""
        return np.isin(self.pairing.positions_a, positions)

    def with_text(self, text: str) -> Mask:
        """Return the cases whose id, input, expected answer or any answer holds a text."""
        sides = list(zip(self.runs, self.positions, strict=True))
        return self.remember(("search", text), lambda: cases_with_text(self.store, sides, text))

    def index_of(self, case_id: str) -> int | None:
        """Return the index of the case with an id, or None if the table has no such case."""
        position = self.store.queries.position_of(self.runs[0], case_id)
        indexes = np.flatnonzero(self.pairing.positions_a == position)
        return int(indexes[0]) if len(indexes) else None
