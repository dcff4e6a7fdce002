"""What the results say."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from evalcore.analysis import cases
from evalcore.analysis.cases import CasePair, Order
from evalcore.analysis.classification import Classes, classes
from evalcore.analysis.compare import compare
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import PASS_RATE, SCORE, shared_scores
from evalcore.analysis.pairing import Pairings, Show
from evalcore.analysis.trends import Point, trend
from evalcore.analysis.usage import Operation, Usage, budget_of, usage_and_metrics
from evalcore.jobs.runs.rescoring import all_current
from evalcore.records.calls import Amount, Limit
from evalcore.records.runs import Run
from evalcore.store import Store

if TYPE_CHECKING:
    from evalcore.analysis.leaderboard import Leaderboard


class Analysis:
    """Everything here is computed when asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.pairings = Pairings(store, partial(all_current, store))

    def compare(
        self,
        a: Run,
        b: Run,
        metric: str = PASS_RATE,
        cluster_by: str | None = None,
        judge: str | None = None,
    ) -> Comparison:
        """B against A, on the cases that both have."""
        return compare(self.pairings.of(a, b), metric, cluster_by, judge)

    def current(self, runs: Sequence[Run]) -> list[Run]:
        """Runs as today's rules score them. An older run's answers are scored again, once and free."""
        return self.pairings.current(runs)

    def metrics(self, a: Run, b: Run) -> list[str]:
        """What two runs can be compared on."""
        return [PASS_RATE, SCORE, *shared_scores(*self.current([a, b]))]

    def select(
        self,
        a: Run,
        b: Run,
        show: Show = "all",
        *,
        within: tuple[str, str] | None = None,
        search: str = "",
        order: Order = "dataset",
        case_id: str | None = None,
    ) -> list[int]:
        """The cases of a comparison that match, as indexes for `pairs`."""
        return cases.select(
            self.pairings.of(a, b),
            show,
            within=within,
            search=search,
            order=order,
            case_id=case_id,
        )

    def pairs(self, a: Run, b: Run, indexes: Sequence[int]) -> list[CasePair]:
        """A few cases with both runs' answers."""
        return cases.read_pairs(self.pairings.of(a, b), indexes)

    def usage(self, runs: Sequence[Run]) -> tuple[Usage, dict[str, Operation]]:
        """What the runs' calls used, in all and by operation."""
        return usage_and_metrics(self._store, runs)

    def budget(self, runs: Sequence[Run]) -> tuple[Amount, Limit]:
        """What their commands have used, and may use."""
        return budget_of(self._store, runs)

    def classes(self, run: Run) -> dict[str, Classes]:
        """Per-label figures and confusion matrices."""
        return classes(self._store, run)

    def leaderboard(self, runs: Sequence[Run], metric: str = PASS_RATE) -> "Leaderboard":
        """Several runs, ranked."""
        from evalcore.analysis.leaderboard import leaderboard

        return leaderboard(self._store, self.current(runs), metric)

    def trend(self, dataset: str, metric: str = PASS_RATE) -> list[Point]:
        """Every run on any version of a dataset, against its pinned baseline."""
        runs = self.current([run for run in self._store.runs.all() if run.dataset.name == dataset])
        pinned = self._store.documents.settings().baselines.get(dataset)
        return trend(
            self._store, runs, metric, next((run for run in runs if run.id == pinned), None)
        )
