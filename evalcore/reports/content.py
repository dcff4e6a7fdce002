"""What a report is about, before it takes any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from evalcore.analysis.cases import CasePair, read_pairs, select
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.summaries import summarise
from evalcore.analysis.usage import usage_and_metrics
from evalcore.records.datasets import Case
from evalcore.records.gates import GateOutcome
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.version import __version__
from evalcore.reports.documents import SCHEMA_VERSION, ReportHead, RunListing
from evalcore.store import Store
from evalcore.store.sql import CHUNK


def listing_of(run: Run) -> RunListing:
    """A run as lists show it."""
    fields = {name: getattr(run, name) for name in RunListing.model_fields if name != "summary"}
    return RunListing(**fields, summary=summarise(run))


@dataclass
class ReportContent:
    """Runs, and perhaps their comparison or their gate. Results are read only as they are written."""

    store: Store
    runs: Sequence[Run]
    title: str
    comparison: Comparison | None = None
    gate: GateOutcome | None = None
    notes: Sequence[str] = ()

    @cached_property
    def head(self) -> ReportHead:
        """All but the runs."""
        usage, metrics = usage_and_metrics(self.store, self.runs)
        return ReportHead(
            schema_version=SCHEMA_VERSION,
            title=self.title,
            evalcore_version=__version__,
            created_at=datetime.now(UTC),
            comparison=self.comparison,
            gate=self.gate,
            usage=usage,
            metrics=metrics,
        )

    def cases(
        self, run: Run, positions: Sequence[int] | None = None
    ) -> Iterator[tuple[Case, list[Result]]]:
        """Each case in order, with its results if it has any."""
        wanted = range(run.dataset.size) if positions is None else positions
        for start in range(0, len(wanted), CHUNK):
            chunk = wanted[start : start + CHUNK]
            results = self.store.results.at(run, chunk)
            for case in self.store.datasets.at(run.dataset, chunk, outputs=False):
                yield case, results.get(case.position, [])

    def results(self, run: Run) -> Iterator[tuple[Case, Result]]:
        """Each result in order."""
        return ((case, result) for case, results in self.cases(run) for result in results)

    def regressions(self, limit: int) -> list[CasePair]:
        """The worst cases that passed in A and failed in B."""
        pairing = Pairing(self.store, *self.runs[:2])
        return read_pairs(pairing, select(pairing, "regressions", order="worst first")[:limit])

    def examples(self, run: Run, status: str, limit: int) -> list[tuple[Case, Result]]:
        """The first results of a status."""
        cases = self.cases(run, self.store.results.positions(run.results_id, status)[:limit])
        return [(case, next(r for r in results if r.status == status)) for case, results in cases]


def reason_of(result: Result) -> str:
    """Why a result did not pass; or, if it did, what its scorers said."""
    if result.answer.error:
        return result.answer.error
    wrong = {name: score for name, score in result.scores.items() if not score.passed}
    return (
        " ".join(f"{n}: {s.reason}" for n, s in (wrong or result.scores).items())
        or "No scorer applies to this case."
    )
