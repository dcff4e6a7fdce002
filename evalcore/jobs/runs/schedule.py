"""Which results the runs of a job still lack, and in which order they are worked on."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from evalcore.datasets.retrieval import IdReader
from evalcore.jobs.planning.stored_answers import stored_results
from evalcore.jobs.planning.stored_verdicts import unchanged_results
from evalcore.jobs.runs.batches import Batch, Gaps, ResultsByPosition
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.store.samples import drawn_positions, early_stop_order, judged_positions

if TYPE_CHECKING:
    from evalcore.jobs.runs.early_stop import EarlyStop


class Schedule:
    """The work that is left for runs that share a dataset and an order."""

    def __init__(self, store: Store, runs: Sequence[Run]) -> None:
        self._store = store
        self._runs = runs
        self._dataset, self._spec = runs[0].dataset, runs[0].spec
        self._takes_turns = self._dataset.columns.has_pairs
        self._complete = {run.id: store.results.complete(run.id) for run in runs}
        self._sample_counts = {
            run.id: store.datasets.sample_counts(run.dataset, run.spec.model.name)
            for run in runs
            if run.spec.model.source == "recorded"
            and (run.spec.repeats > 1 or run.dataset.columns.has_pairs)
        }
        for run in runs:
            if left_out := self._without_relevant_ids(run):
                self._sample_counts.setdefault(run.id, {}).update(dict.fromkeys(left_out, 0))
        self._drawn = {
            run.id: set(drawn_positions(store.datasets, run)) for run in runs if run.spec.limit
        }
        self.judge_samples = {run.id: judged_positions(store.datasets, run) for run in runs}
        self._order = self._positions_in_order()
        self.early_stop = self._watch_for_winner()
        if self.early_stop:
            self._order = self.early_stop.order

    @property
    def already_done(self) -> int:
        """How many results are complete."""
        return sum(len(places) for places in self._complete.values())

    def planned(self, run: Run) -> int:
        """How many results a run has when it is whole."""
        if run.id not in self._sample_counts:
            return run.planned
        return sum(self._repeats_at(run, self._order).values())

    def cases(self, run: Run) -> int:
        """How many cases a run covers."""
        if run.id not in self._sample_counts:
            return run.cases
        return len(self._repeats_at(run, self._order))

    def positions(self, run: Run) -> list[int]:
        """The positions of the cases that a run covers."""
        return list(self._repeats_at(run, self._order))

    def chunks(self) -> Iterator[Batch]:
        """The cases in order with what the runs lack of them, in batches that fit in memory."""
        source_ids = [run.spec.outputs_from for run in self._runs if run.spec.outputs_from]
        read = [*self._runs, *filter(None, map(self._store.runs.find, source_ids))]
        for chunk in self._store.datasets.chunks(self._dataset, self._order, read):
            lacking = [self._missing_repeats(run, chunk) for run in self._runs]
            wanted: set[int] = set().union(*lacking)
            positions = [at for at in chunk if at in wanted]
            if not positions:
                continue
            gaps = [
                Gaps(
                    repeats,
                    earlier=self._earlier_results(run, positions),
                    source=self._source_results(run, positions),
                    judged=unchanged_results(self._store, run.spec, self._dataset, positions),
                )
                for run, repeats in zip(self._runs, lacking, strict=True)
            ]
            yield Batch(self._store.datasets.read(self._dataset, positions), gaps)

    def _without_relevant_ids(self, run: Run) -> list[int]:
        """The positions that a run leaves out, because only retrieval grades it and they have no ids."""
        main = run.spec.scoring.main_file_score
        if not (main and main.retrieval and run.retrieval):
            return []
        if not (run.retrieval.left_out or run.spec.model.returns_ids):
            return []
        reader = IdReader.for_model(run.dataset, run.spec.model)
        cases = self._store.datasets.cases(run.dataset)
        return [case.position for case in cases if not reader.has_relevant_ids(case)]

    def _missing_repeats(self, run: Run, positions: list[int]) -> dict[int, Sequence[int]]:
        complete = self._complete[run.id]
        missing: dict[int, Sequence[int]] = {}
        for position, count in self._repeats_at(run, positions).items():
            repeats = _first_numbers(count)
            if complete:
                repeats = [repeat for repeat in repeats if (position, repeat) not in complete]
            if repeats:
                missing[position] = repeats
        return missing

    def _repeats_at(self, run: Run, positions: Iterable[int]) -> dict[int, int]:
        """The number of repeats at each of the positions at which a run has any, in their order."""
        if self._takes_turns and run.id in self._sample_counts:  # It met few of the cases.
            counts = self._sample_counts[run.id]
            positions = [at for at in positions if at in counts]
        return {at: count for at in positions if (count := self._repeats_of(run, at))}

    def _repeats_of(self, run: Run, position: int) -> int:
        """A recorded model has as many repeats as its file has samples of that case."""
        if not self._covers(run, position):
            return 0
        if run.id in self._sample_counts:
            # A missing output is an error, except in a file of pairs, whose models take turns.
            without_samples = 0 if self._takes_turns else 1
            return self._sample_counts[run.id].get(position, without_samples)
        return run.spec.repeats

    def _earlier_results(self, run: Run, positions: list[int]) -> ResultsByPosition:
        if not run.totals.results:
            return {}
        return stored_results(self._store, run, self._dataset, positions)

    def _source_results(self, run: Run, positions: list[int]) -> ResultsByPosition:
        """The results of the run whose answers this one scores again, unless it has been deleted."""
        source = self._store.runs.find(run.spec.outputs_from) if run.spec.outputs_from else None
        return stored_results(self._store, source, self._dataset, positions) if source else {}

    def _covers(self, run: Run, position: int) -> bool:
        if run.id in self._drawn and position not in self._drawn[run.id]:
            return False
        judged = self.judge_samples[run.id]
        # Without scorers, nothing would grade the cases outside the judge's sample.
        return judged is None or bool(run.spec.scoring.scorers) or position in judged

    def _positions_in_order(self) -> Sequence[int]:
        order: Sequence[int] = range(self._dataset.size)
        widest = max(self._runs, key=lambda run: run.cases)
        if self._spec.stop_early_seed:
            order = early_stop_order(self._store.datasets, widest)
        elif widest.spec.began_as_sample and widest.spec.called_models:
            # What a budget then leaves of the sample is still random, and not its first rows.
            order = self._store.datasets.sample_order(self._dataset)
        if any(
            run.id not in self._drawn and self.judge_samples[run.id] is None for run in self._runs
        ):
            return order
        return [at for at in order if any(self._covers(run, at) for run in self._runs)]

    def _watch_for_winner(self) -> "EarlyStop | None":
        if not self._spec.stop_early_seed or len(self._runs) != 2:
            return None
        from evalcore.jobs.runs.early_stop import EarlyStop  # It loads numpy.

        early_stop = EarlyStop(self._store, self._runs, self._order, self._repeats_of)
        for run_id, results in self._complete.items():
            for (position, _), passed in results.items():
                early_stop.add(run_id, position, passed)
        return early_stop


@cache
def _first_numbers(count: int) -> Sequence[int]:
    """The same object for every case, so that a batch holds and pickles it only once."""
    return range(count)
