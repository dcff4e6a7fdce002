"""Which cases two runs share, and what is known about those cases apart from their values."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from evalcore.analysis.metrics import Metric
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.tuned_cases import Tuning, tuning_between
from evalcore.datasets.joining.names import is_generic
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import labels_with_versions
from evalcore.records.results import CHECKS, PYTHON
from evalcore.records.runs import Run
from evalcore.records.sampling import RandomSample, sample_of
from evalcore.records.votes import Vote
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.stats.intervals import Ints, Mask
from evalcore.stats.questions import coarsest
from evalcore.store import Store
from evalcore.store.contexts import context_keys
from evalcore.store.samples import drawn_positions, judged_positions
from evalcore.store.votes import Pair

if TYPE_CHECKING:
    from evalcore.analysis.pair_votes import PairVotes


def distinct_names(runs: Sequence[Run]) -> list[str]:
    """Name each run by its model, adding the run's id where a model has several runs.

    Where each run is of a file's column such as "output", the files' names tell them apart.
    """
    datasets = {run.dataset.name for run in runs}
    are_unnamed = all(run.spec.model.source == "recorded" and is_generic(run.model) for run in runs)
    if are_unnamed and 1 < len(runs) == len(datasets):
        return [f"{run.dataset.name} ({run.model})" for run in runs]
    models = labels_with_versions([run.spec.model for run in runs])
    return [
        f"{model} (run {run.id})" if models.count(model) > 1 else model
        for run, model in zip(runs, models, strict=True)
    ]


def judge_may_waver(a: Run, b: Run) -> bool:
    """Return whether only a judge's randomness could give identical answers different scores."""
    if (a.spec.model.prompt, a.spec.model.tools) != (b.spec.model.prompt, b.spec.model.tools):
        return False
    if _is_graded_by_own_columns(a) or _is_graded_by_own_columns(b):
        return False
    for scoring in (a.spec.scoring, b.spec.scoring):
        if not scoring.judge or any(spec.kind in ("latency", "cost") for spec in scoring.scorers):
            return False
        if any(spec.decides for spec in scoring.file_scores):
            return False
    return True


def judge_may_see_other_contexts(a: Run, b: Run) -> bool:
    """Return whether a judge may have been shown another context for a case in B than in A."""
    if not a.spec.scoring.judge and not b.spec.scoring.judge:
        return False
    if a.spec.model.returns_context or b.spec.model.returns_context:
        return True
    contexts = [*a.dataset.columns.names_of("context"), *b.dataset.columns.names_of("context")]
    if a.dataset.id != b.dataset.id:
        return bool(contexts)
    return not set(contexts).isdisjoint(a.dataset.answer_columns)


def may_be_corrected_apart(a: Run, b: Run) -> bool:
    """Return whether a correction could be all that tells identical answers apart.

    A correction follows its answer, but not to another context, another rubric or an imported run.
    """
    if not a.totals.corrected and not b.totals.corrected:
        return False
    if _is_graded_by_own_columns(a) or _is_graded_by_own_columns(b):
        return False
    is_scored_alike = a.spec.scoring.fingerprints == b.spec.scoring.fingerprints
    return a.imported or b.imported or a.dataset.id != b.dataset.id or not is_scored_alike


def _is_graded_by_own_columns(run: Run) -> bool:
    """Return whether an answer's own columns may have changed its score.

    A context that only a judge reads does not count, because `Pairing.same_answers` compares it.
    """
    dataset, scoring = run.dataset, run.spec.scoring
    if not dataset.answer_columns and not run.spec.model.returns_context:
        return False
    if any(spec.kind in (CHECKS, PYTHON) for spec in scoring.scorers):
        return True  # They can read any column.
    rubrics = [scoring.rubric, *scoring.case_rubrics.values()] if scoring.rubric else []
    named = {
        name for each in rubrics for name in rubric_template(each, dataset.column_names).columns
    }
    named -= set(dataset.columns.names_of("context"))
    return not named.isdisjoint(dataset.answer_columns)


class Reads:
    """What pairings read about cases. Those of many runs share one, so that nothing is read twice."""

    def __init__(self, store: Store) -> None:
        self._queries = store.queries
        self._shared_cases: dict[tuple[int, int], Mapping[str, Ints]] = {}
        self._questions: dict[str, Ints | None] = {}

    def shared_cases(self, a: Run, b: Run) -> Mapping[str, Ints]:
        """Return each shared case's position in "a" and in "b", and its input's length in "chars"."""
        key = (a.dataset.id, b.dataset.id)
        if key not in self._shared_cases:
            self._shared_cases[key] = self._queries.shared_cases(a, b)
        return self._shared_cases[key]

    def questions(self, run: Run) -> Ints | None:
        """Return, for each position, the first that asks the same question, if any is repeated."""
        if run.id not in self._questions:
            self._questions[run.id] = self._queries.questions(run)
        return self._questions[run.id]


class Pairing:
    """The cases that two runs share. Every array has an entry for each, in A's dataset order.

    A case is referred to in three ways. Its *index* is its entry in these arrays, its *position*
    is its row in one run's dataset, and its *place* is its turn in the random order of review.
    """

    def __init__(
        self, store: Store, a: Run, b: Run, reads: Reads | None = None, only: Ints | None = None
    ) -> None:
        """`only` holds the positions in A's dataset of the cases to keep, in order."""
        self.store = store
        self._reads = reads or Reads(store)
        self.a = a
        self.b = b
        self.is_one_run = a.id == b.id
        """Whether a run is paired with itself, which is how people's marks on one run are read."""
        self.name_a, self.name_b = [a.model] * 2 if self.is_one_run else distinct_names([a, b])
        shared = self._reads.shared_cases(a, b)
        if only is not None:
            indexes = np.searchsorted(shared["a"], only)
            shared = {name: values[indexes] for name, values in shared.items()}
        self.positions_a: Ints = shared["a"]
        self.positions_b: Ints = shared["b"]
        self.input_chars: Ints = shared["chars"]
        self.size = len(self.positions_a)
        if not self.size:
            raise EvalcoreError(
                f"Runs {a.id} and {b.id} cannot be compared: no case has the same id, input and "
                "expected answer in both."
            )
        self.cached_values: dict[Metric, PairedValues] = {}
        """What `score_values` has read for this pairing."""
        self.cached_votes: tuple[object, PairVotes] | None = None
        """What `pair_votes` has read, after the revision of the votes at that time."""

    @property
    def sides(self) -> tuple[tuple[Run, Ints], tuple[Run, Ints]]:
        """A and then B, each with the positions of the shared cases in its dataset."""
        return (self.a, self.positions_a), (self.b, self.positions_b)

    @cached_property
    def uncorrected(self) -> "Pairing":
        """The same cases, with the scores that the scorers gave before anybody corrected them."""
        if not self.a.totals.corrected and not self.b.totals.corrected:
            return self
        pairing = copy(self)
        pairing.a, pairing.b = self.a.uncorrected, self.b.uncorrected
        pairing.cached_values, pairing.cached_votes = {}, None
        return pairing

    @cached_property
    def questions(self) -> Ints | None:
        """A number for each case, shared by the copies of a question. None if none is repeated."""
        groupings = []
        for run, positions in self.sides:
            first_positions = self._reads.questions(run)
            if first_positions is not None:
                groupings.append(first_positions[positions])
        return coarsest(*groupings)

    @cached_property
    def in_sample(self) -> Mask:
        """The cases that both runs cover. A run over a sample of its dataset leaves some out."""
        covered = self.drawn.copy()
        for run, positions in self.sides:
            if run.cases < (run.spec.sample_size or run.dataset.size):
                covered &= np.isin(positions, self.store.results.positions(run.results_id))
        return covered

    @cached_property
    def tuning(self) -> Tuning | None:
        """The cases that either run's prompt was tuned on, or None if there are none."""
        return tuning_between(self.store, *self.sides)

    @cached_property
    def drawn(self) -> Mask:
        """The cases that are in both runs' random samples, whether or not they were reached."""
        drawn = np.ones(self.size, dtype=bool)
        for run, positions in self.sides:
            if run.spec.limit:
                drawn &= np.isin(positions, drawn_positions(self.store.datasets, run))
            elif run.spec.sample_size:
                drawn &= np.isin(positions, list(judged_positions(self.store.datasets, run) or ()))
        return drawn

    @cached_property
    def sample(self) -> RandomSample | None:
        """The random sample of the shared cases that both runs cover, unless that is all of them."""
        sample = sample_of(self.a, self.b)
        if sample is None or self.drawn.all():
            return None
        return sample.replace(cases=int(self.drawn.sum()), of=self.size)

    @property
    def extensions(self) -> int:
        """How many times that sample was made larger. It is 0 for the whole dataset."""
        return self.sample.extensions if self.sample else 0

    @cached_property
    def same_answers(self) -> Mask:
        """The cases that both runs answered in the same words, in every repeat.

        The same words can be right for one context and wrong for another. So where a judge graded
        them, they must also have had the same context.
        """
        if not self.a.has_text or not self.b.has_text:
            return np.zeros(self.size, dtype=bool)
        positions = self.store.queries.same_answers(self.a, self.b)["position"]
        same = np.isin(self.positions_a, positions)
        if same.any() and judge_may_see_other_contexts(self.a, self.b):
            of_a, of_b = (context_keys(self.store.database, run) for run in (self.a, self.b))
            for index in np.flatnonzero(same):
                same[index] = of_a.get(self.positions_a[index]) == of_b.get(self.positions_b[index])
        return same

    @cached_property
    def unshared(self) -> int:
        """How many cases were added, removed or changed between the two datasets."""
        if self.a.dataset.cases_fingerprint == self.b.dataset.cases_fingerprint:
            return 0
        return self.store.queries.count_case_ids(self.a, self.b) - self.size

    @cached_property
    def pairs(self) -> list[Pair]:
        """The cases that both runs answered, in the random order of review."""
        return self.store.votes.pairs(self.a, self.b)

    @cached_property
    def pairs_by_input(self) -> dict[str, list[Pair]]:
        """The `pairs` by the key of their input, which is how a vote finds its cases."""
        by_input: dict[str, list[Pair]] = {}
        for pair in self.pairs:
            by_input.setdefault(pair.input_key, []).append(pair)
        return by_input

    def pairs_under(self, vote: Vote) -> list[Pair]:
        """Return the pairs whose two texts a choice is between, or of which a mark is on one."""
        pairs = self.pairs_by_input.get(vote.input_key, ())
        if not vote.b_key:
            return [pair for pair in pairs if any(map(vote.marks, pair.sides))]
        either_way = ((vote.a_key, vote.b_key), (vote.b_key, vote.a_key))
        return [pair for pair in pairs if (pair.a_key, pair.b_key) in either_way]

    @cached_property
    def index_by_place(self) -> Ints:
        """The index of the case at each place in the order of review."""
        return self.indexes_of(self.pairs)

    def indexes_of(self, pairs: Sequence[Pair]) -> Ints:
        """Return the index of each of some pairs' cases."""
        return np.searchsorted(self.positions_a, [pair.a for pair in pairs])

    @cached_property
    def differing_places(self) -> list[int]:
        """The places in the order of review at which the two answers are not the same text."""
        return [pair.place for pair in self.pairs if pair.a_key != pair.b_key]


class Pairings:
    """A cache of the last two pairings, so that paging, filtering and voting need not reread them."""

    def __init__(self, store: Store, current: Callable[[Sequence[Run]], list[Run]]) -> None:
        """`current` returns runs as the installed version of each scorer scores them."""
        self._store = store
        self.current = current
        # The dashboard's threads share this, so it is replaced whole and never changed in place.
        self._recent: tuple[tuple[object, Pairing], ...] = ()
        self._last_group: tuple[object, dict[tuple[int, int], Pairing]] = (None, {})

    def of(self, a: Run, b: Run) -> Pairing:
        """Return the pairing of two runs in their present state."""
        key = (a.id, a.revision, b.id, b.revision)
        for recent_key, pairing in self._recent:
            if recent_key == key:
                return pairing
        current_a, current_b = self.current([a, b])
        pairing = Pairing(self._store, current_a, current_b)
        self._recent = ((key, pairing), *self._recent[:1])
        return pairing

    def among(self, runs: Sequence[Run]) -> dict[tuple[int, int], Pairing]:
        """Return the pairing of each two of some runs, by their indexes. The last set is kept."""
        if len(runs) == 2:
            return {(0, 1): self.of(runs[0], runs[1])}
        key = [(run.id, run.revision) for run in runs]
        last_key, pairings = self._last_group
        if last_key != key:
            current, reads = self.current(runs), Reads(self._store)
            with self._store.database.read():
                pairings = {
                    (a, b): Pairing(self._store, current[a], current[b], reads)
                    for a, b in combinations(range(len(runs)), 2)
                }
            self._last_group = (key, pairings)
        return pairings
