"""What a report is about, before it takes any format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from evalcore.analysis.cases import CasePair, read_pairs, select_cases, values_behind
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.pairing import Pairings, distinct_names
from evalcore.analysis.placed_votes import PlacedVote, placed_votes
from evalcore.analysis.raters import ModelRating
from evalcore.analysis.summaries import summarise
from evalcore.analysis.trust import trust
from evalcore.analysis.usage import usage_and_metrics
from evalcore.analysis.vote_ranking import rank_by_votes
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import GateOutcome
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.version import __version__
from evalcore.reports.documents import SCHEMA_VERSION, ReportHead, RunListing
from evalcore.reports.sentences.runs import run_remarks
from evalcore.reports.sentences.trust import describe_trust
from evalcore.reports.vote_documents import RunsAgreement
from evalcore.store import Store


def listing_of(run: Run) -> RunListing:
    """Return a run as lists show it, with its summary and without its results."""
    return RunListing(
        id=run.id,
        model=run.model,
        status=run.status,
        reason=run.reason,
        replayed=run.replayed,
        created_at=run.created_at,
        tags=run.tags,
        notes=run.notes,
        dataset=run.dataset,
        summary=summarise(run),
    )


@dataclass
class ReportContent:
    """The runs of a report, with their comparison or their gate if they have one.

    Results stay in the store, and are read a chunk at a time while a writer asks for them.
    """

    store: Store
    pairings: Pairings
    runs: Sequence[Run]
    title: str
    comparison: Comparison | None = None
    gate: GateOutcome | None = None
    notes: Sequence[str] = ()

    @cached_property
    def head(self) -> ReportHead:
        """All of the JSON report apart from its runs."""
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

    @cached_property
    def ratings(self) -> tuple[ModelRating, ...]:
        """For three or more runs without scores, the ratings that the votes between them give."""
        if len(self.runs) < 3 or self.gate or all(has_scores(run) for run in self.runs):
            return ()
        try:
            return rank_by_votes(self.store, self.runs).ratings
        except EvalcoreError:
            return ()

    @cached_property
    def names(self) -> dict[str, str]:
        """What to call each run, by its id. Two runs of one model get different names."""
        return dict(zip([run.id for run in self.runs], distinct_names(self.runs), strict=True))

    def votes(self) -> Iterator[PlacedVote]:
        """Yield the choices between the runs' answers and the marks on them, oldest first."""
        return placed_votes(self.store, self.runs)

    @cached_property
    def agreement(self) -> list[RunsAgreement]:
        """The figures of the Trust page, for each run or pair of runs that people have reviewed."""
        reviewed: set[tuple[int, int]] = set()
        for placed in self.votes():
            if not placed.vote.by_judge:
                for _, a, b in placed.placements:
                    reviewed.add((a, a) if b is None else (min(a, b), max(a, b)))
        if reviewed and self.comparison:
            reviewed = {(0, 1)}  # The figures of a pair cover the marks on either run.
        figures = []
        for index_a, index_b in sorted(reviewed):
            a, b = self.runs[index_a], self.runs[index_b]
            measured = describe_trust(trust(self.pairings.of(a, b)))
            figures.append(RunsAgreement(**dict(measured), runs=tuple(dict.fromkeys([a.id, b.id]))))
        return figures

    def cases(
        self, run: Run, positions: Sequence[int] | None = None, *, outputs: bool = False
    ) -> Iterator[tuple[Case, list[Result]]]:
        """Yield the cases at `positions`, by default all, each with whatever results it has."""
        return self.store.results.with_cases(run, positions, outputs=outputs)

    def results(self, run: Run) -> Iterator[tuple[Case, Result]]:
        """Yield each result with its case, in the order of the dataset."""
        for case, results in self.cases(run):
            for result in results:
                yield case, result

    def regressions(self, limit: int) -> list[CasePair]:
        """Return the worst of the cases that got worse from A to B."""
        pairing = self.pairings.of(self.runs[0], self.runs[1])
        values = values_behind(pairing, self.comparison.metric if self.comparison else None)
        indexes = select_cases(pairing, "regressions", values=values, order="worst first")
        return read_pairs(pairing, indexes[:limit])

    def examples(self, run: Run, status: str, limit: int) -> list[tuple[Case, Result]]:
        """Return the first cases that have a result of some status, each with one such result."""
        positions = self.store.results.positions(run.results_id, status)[:limit]
        examples = []
        for case, results in self.cases(run, positions):
            matching = [result for result in results if result.status == status]
            examples.append((case, matching[0]))
        return examples

    def remarks(self, run: Run) -> list[str]:
        """Return what a report says of a run's errors, flags, sample and repeats."""
        examples = []
        if run.totals.errors:
            examples += self.examples(run, "error", 1)
        if run.totals.unscored and not run.spec.scoring.is_empty:
            examples += self.examples(run, "unscored", 1)
        return run_remarks(run, self.names[run.id], examples)
