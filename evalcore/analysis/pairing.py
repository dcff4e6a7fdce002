"""Two runs' results, side by side for the cases that both datasets hold."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalcore.analysis.metrics import PASS_RATE, Metric, resolve_metric
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.stats.betting import stopping_point
from evalcore.stats.intervals import Floats, Ints
from evalcore.stats.questions import coarsest, copies_together, question_means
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


class CaseValues(NamedTuple):
    """A run's value for each case, and the share of the case's repeats that it rests on."""

    values: Floats
    """NaN where no repeat has one."""
    coverage: Floats

    def extreme(self, missing: float) -> Floats:
        """The values if every repeat without one had the value `missing`."""
        return np.asarray(
            np.nan_to_num(self.values) * self.coverage + missing * (1 - self.coverage)
        )


def case_values(store: Store, run: Run, measure: Measure, positions: Ints) -> CaseValues:
    """The values at some positions of the run's dataset."""
    found = store.queries.values(run, measure)
    values, coverage = np.full(run.dataset.size, np.nan), np.zeros(run.dataset.size)
    values[found["position"]] = found["value"]
    asked = found["tried"]
    if run.spec.model.source != "recorded" and not measure.first_repeat:
        asked = run.spec.repeats  # A run that was stopped has not tried them all.
    coverage[found["position"]] = found["scored"] / asked
    return CaseValues(values[positions], coverage[positions])


def judge_may_waver(a: Run, b: Run) -> bool:
    """Whether two identical answers can differ in their scores only by a judge's chance."""
    scorings = (a.spec.scoring, b.spec.scoring)
    timed = any(spec.kind in ("latency", "cost") for each in scorings for spec in each.scorers)
    same_prompt = a.spec.model.prompt == b.spec.model.prompt
    return all(each.judge for each in scorings) and same_prompt and not timed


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
        self._measured: dict[Metric, tuple[CaseValues, CaseValues]] = {}

    def measured(self, metric: Metric) -> tuple[CaseValues, CaseValues]:
        """Each run's values of a metric. Identical answers that were judged apart take A's."""
        if metric not in self._measured:
            a, b = self._as_stored(metric)
            apart = self._judged_apart(a, b)
            b.values[apart] = a.values[apart]
            self._measured[metric] = a, b
        return self._measured[metric]

    def values(self, metric: Metric) -> tuple[Floats, Floats]:
        """Each run's value of a metric; NaN where it has none."""
        a, b = self.measured(metric)
        return a.values, b.values

    def judged_apart(self, metric: Metric) -> int:
        """How many cases have the same answers in both runs, and yet different stored values."""
        if not self._same_answers.any():
            return 0
        return int(self._judged_apart(*self._as_stored(metric)).sum())

    def _as_stored(self, metric: Metric) -> tuple[CaseValues, CaseValues]:
        return (
            case_values(self.store, self.a, metric.a, self.in_a),
            case_values(self.store, self.b, metric.b, self.in_b),
        )

    def _judged_apart(self, a: CaseValues, b: CaseValues) -> Mask:
        whole = (a.coverage == 1) & (b.coverage == 1)
        return np.asarray(self._same_answers & whole & (a.values != b.values))

    @cached_property
    def _same_answers(self) -> Mask:
        if not judge_may_waver(self.a, self.b):
            return np.zeros(len(self.in_a), dtype=bool)
        return np.isin(self.in_a, self.store.queries.same_answers(self.a, self.b)["position"])

    @cached_property
    def questions(self) -> Ints | None:
        """A number for each case, which the copies of a question share; None if there are none."""
        groupings = []
        for run, own in ((self.a, self.in_a), (self.b, self.in_b)):
            first_positions = self.store.queries.questions(run)
            groupings.append(None if first_positions is None else first_positions[own])
        return coarsest(*groupings)

    def questions_of(self, cases: Mask | Ints) -> Ints | None:
        """The `questions` of some cases."""
        return None if self.questions is None else self.questions[cases]

    def distinct_questions(self, cases: Mask) -> int:
        """How many different questions some cases ask."""
        if self.questions is None:
            return int(cases.sum())
        return len(np.unique(self.questions[cases]))

    def indexes_of(self, pairs: Sequence[Pair]) -> Ints:
        """Where some of `pairs` are in this pairing's arrays."""
        return np.searchsorted(self.in_a, [pair.a for pair in pairs])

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
        if not self.seed:
            return counted
        order = self._order_of_bets(self.seed)
        gaps = self.passes[1] - self.passes[0]
        scored = order[~np.isnan(gaps[order])]
        if not len(scored):
            return counted
        questions = np.arange(len(gaps)) if self.questions is None else self.questions
        bets = question_means(gaps[scored], questions[scored])
        _, first_cases = np.unique(questions[scored], return_index=True)
        last_bet = np.sort(first_cases)[(stopping_point(bets) or len(bets)) - 1]
        last_case = np.flatnonzero(questions[order] == questions[scored[last_bet]])[-1]
        counted[order[last_case + 1 :]] = False
        return counted

    def _order_of_bets(self, seed: str) -> Ints:
        """The cases in the order in which a run that could stop early took them."""
        run, own = (self.a, self.in_a) if self.a.spec.stop_early_seed else (self.b, self.in_b)
        order = np.argsort(np.argsort(self.store.datasets.shuffled(run.dataset, seed))[own])
        if self.questions is None:
            return order
        _, first_cases, index = np.unique(self.questions, return_index=True, return_inverse=True)
        return copies_together(order, first_cases[index])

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
                scope &= np.isin(own, self.store.results.positions(run.results_id))
        return scope


class Pairings:
    """Keeps the last two pairings, so that paging, filtering and voting need not read them again."""

    def __init__(self, store: Store, current: Callable[[Sequence[Run]], list[Run]]) -> None:
        """`current` gives runs as today's rules score them."""
        self._store, self.current = store, current
        self._kept: tuple[tuple[object, Pairing], ...] = ()

    def of(self, a: Run, b: Run) -> Pairing:
        """The pairing of two runs as they are now."""
        state = (a.id, a.revision, b.id, b.revision)
        found = next((pairing for key, pairing in self._kept if key == state), None)
        if found is None:
            found = Pairing(self._store, *self.current([a, b]))
            self._kept = ((state, found), *self._kept[:1])
        return found
