"""What a report is about, before it takes any format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from evalcore.analysis.automatic_grading import is_graded_automatically
from evalcore.analysis.compare import ComparisonFacts, compare, values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.corrected_estimates import Corrected, pass_rate_by_marks
from evalcore.analysis.dataset_groups import are_on_one_dataset, names_with_datasets
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.leaderboard import leaderboard
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.pairing import Pairings, distinct_names
from evalcore.analysis.placed_votes import PlacedVote, placed_votes
from evalcore.analysis.refuted_leads import may_have_reviews
from evalcore.analysis.summaries import summarise
from evalcore.analysis.trust import trust
from evalcore.analysis.usage import usage_and_metrics
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import GateOutcome
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.version import __version__
from evalcore.reports.documents import SCHEMA_VERSION, ReportHead, RunListing
from evalcore.reports.sentences.comparisons import describe_comparison
from evalcore.reports.sentences.leaderboards import describe_leaderboard
from evalcore.reports.sentences.reports import judge_failure_text
from evalcore.reports.sentences.runs import run_remarks
from evalcore.reports.sentences.trust import describe_trust
from evalcore.reports.vote_documents import RunsAgreement
from evalcore.reports.vote_index import VoteIndex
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
    """The runs of a report, with their comparison, ranking or gate if they have one.

    Results stay in the store, and are read a chunk at a time while a writer asks for them.
    """

    store: Store
    pairings: Pairings
    runs: Sequence[Run]
    title: str
    comparison: Comparison | None = None
    gate: GateOutcome | None = None
    ranking: Leaderboard | None = None
    obstacle: str = ""
    """Why several runs can be neither compared nor ranked."""
    explain: Callable[[], Explanation] | None = None
    """Works out why two runs differ. It takes seconds, so only some formats call it."""
    explains_in_json: bool = False
    parts: Sequence["ReportContent"] = ()
    """If the runs are on several datasets, the content for each. Its title is the dataset's name."""

    @cached_property
    def spans_datasets(self) -> bool:
        """Whether the runs are on different datasets, and so may not be ranked together."""
        return self.comparison is None and not are_on_one_dataset(self.store, self.runs)

    @cached_property
    def explanation(self) -> Explanation | None:
        """Why the runs differ, if there are two that can be compared or voted on."""
        return self.explain() if self.explain else None

    @cached_property
    def head(self) -> ReportHead:
        """All of the JSON report apart from its runs."""
        spenders = self.runs
        if self.gate:  # What a baseline once cost is no part of the gate's cost.
            stage_run_ids = {stage.run_id for stage in self.gate.stages}
            spenders = [run for run in self.runs if run.id in stage_run_ids]
        usage, metrics = usage_and_metrics(self.store, spenders)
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
    def has_scores(self) -> bool:
        """Whether any of the runs was meant to be scored."""
        return any(has_scores(run) for run in self.runs)

    @property
    def rests_on_votes(self) -> bool:
        """Whether the verdict is on preference."""
        basis = self.comparison or self.ranking
        return basis is not None and basis.rater is not None

    @cached_property
    def pass_rate_by_marks(self) -> Corrected | None:
        """The first run's pass rate as people's marks correct it, if there are enough of them."""
        run = self.runs[0]
        if not is_graded_automatically(run) or not may_have_reviews(self.store, run):
            return None
        return pass_rate_by_marks(self.pairings.of(run, run))

    @cached_property
    def score_comparison(self) -> Comparison | None:
        """The comparison by scores. Beside a verdict on preference, it is on the default metric."""
        if self.comparison and not self.comparison.preference:
            return self.comparison
        return describe_comparison(self._score_facts) if self._score_facts else None

    @property
    def verdict_of_scores_alone(self) -> str:
        """What scores that reviews have not overruled say, with no word on any vote."""
        facts = self._score_facts
        assert facts
        alone = facts.figures.replace(raters=(), review_check=None)
        return describe_comparison(replace(facts, figures=alone)).verdict

    @cached_property
    def _score_facts(self) -> ComparisonFacts | None:
        if self.comparison is None or not all(has_scores(run) for run in self.runs[:2]):
            return None
        pairing = self.pairings.of(self.runs[0], self.runs[1])
        try:
            return compare(pairing, values_on(pairing, None), cluster_by=self.comparison.cluster_by)
        except EvalcoreError:  # Runs can be voted on although they share no scorer.
            return None

    @cached_property
    def score_ranking(self) -> Leaderboard | None:
        """The ranking by scores. Beside a ranking by votes, it is on the default metric."""
        if self.ranking is None or not self.ranking.rater:
            return self.ranking
        return self._rank(None) if all(has_scores(run) for run in self.runs) else None

    @cached_property
    def vote_rankings(self) -> list[Leaderboard]:
        """For three or more runs, the ranking by each judge and then that by people."""
        if len(self.runs) < 3 or self.spans_datasets:
            return []
        raters = {
            placed.vote.rater if placed.vote.by_judge else ALL_PEOPLE.name: placed.vote.by_judge
            for placed in self.votes()
            if placed.vote.b_key
        }
        boards = []
        for rater in sorted(raters, key=lambda name: not raters[name]):
            is_verdict = self.ranking is not None and self.ranking.rater == rater
            if board := self.ranking if is_verdict else self._rank(rater):
                boards.append(board)
        return boards

    def _rank(self, rater: str | None) -> Leaderboard | None:
        try:
            return describe_leaderboard(leaderboard(self.store, self.runs, rater=rater))
        except EvalcoreError:  # A further ranking is left out where it cannot be made.
            return None

    @cached_property
    def vote_index(self) -> VoteIndex:
        """The votes by case."""
        return VoteIndex(self.votes(), [self.names[run.id] for run in self.runs])

    @property
    def judge_failure(self) -> str | None:
        """If the verdict is a judge's that failed on some pairs, a sentence that says so."""
        result = self.comparison.preference if self.comparison else None
        return judge_failure_text(result) if result and result.failure else None

    @cached_property
    def names(self) -> dict[str, str]:
        """What to call each run, by its id. Two runs of one model get different names."""
        if self.comparison or self.ranking:  # The names must be those of the verdict.
            return dict(zip([run.id for run in self.runs], distinct_names(self.runs), strict=True))
        return self.full_names

    @cached_property
    def full_names(self) -> dict[str, str]:
        """Each run's name with its dataset, if the runs are on several or on several versions."""
        return dict(zip([run.id for run in self.runs], names_with_datasets(self.runs), strict=True))

    def votes(self) -> Iterator[PlacedVote]:
        """Yield the choices between the runs' answers and the marks on them, oldest first."""
        return placed_votes(self.store, self.runs)

    @cached_property
    def agreement(self) -> list[RunsAgreement]:
        """The figures of the Trust page, for each run or pair of runs that people have reviewed."""
        return [self.agreement_on(*indexes) for indexes in self.reviewed]

    @cached_property
    def reviewed(self) -> list[tuple[int, int]]:
        """The indexes of each two runs that people have compared. A marked run's stands twice."""
        by_people = (each for each in self.vote_index.all() if not each.vote.by_judge)
        reviewed = {(each.runs[0], each.runs[-1]) for each in by_people}
        if reviewed and self.comparison:
            return [(0, 1)]  # The figures of a pair cover the marks on either run.
        return sorted(reviewed)

    def agreement_on(self, index_a: int, index_b: int) -> RunsAgreement:
        """Return the figures of the Trust page for one of the `reviewed`."""
        run_a, run_b = self.runs[index_a], self.runs[index_b]
        measured = describe_trust(trust(self.pairings.of(run_a, run_b)))
        run_ids = tuple(dict.fromkeys([run_a.id, run_b.id]))
        return RunsAgreement(**dict(measured), runs=run_ids)

    def cases(
        self, run: Run, positions: Sequence[int] | None = None, *, outputs: bool = False
    ) -> Iterator[tuple[Case, list[Result]]]:
        """Yield the cases at `positions`, by default all, each with whatever results it has."""
        return self.store.results.with_cases(run, positions, outputs=outputs)

    def results(self, run: Run) -> Iterator[tuple[Case, Result]]:
        """Yield each result with its case, in the order of the dataset."""
        positions = self.store.results.positions(run.results_id)
        for case, results in self.cases(run, positions, outputs=run.shares_retrieval):
            for result in results:
                yield case, result

    def examples(self, run: Run, status: str, limit: int) -> list[tuple[Case, Result]]:
        """Return the first cases that have a result of some status, each with one such result."""
        positions = self.store.results.positions(run.results_id, status)[:limit]
        examples = []
        for case, results in self.cases(run, positions):
            matching = [result for result in results if result.status == status]
            examples.append((case, matching[0]))
        return examples

    def remarks(self, run: Run, already_said: str = "") -> list[str]:
        """Return what a report says of a run's errors, flags, sample and repeats.

        An error that is quoted in `already_said` is not quoted again.
        """
        examples = []
        if run.totals.errors:
            for case, result in self.examples(run, "error", 1):
                if not result.answer.error or result.answer.error not in already_said:
                    examples.append((case, result))
        if run.totals.unscored and not run.spec.scoring.is_empty:
            examples += self.examples(run, "unscored", 1)
        return run_remarks(run, self.names[run.id], examples)
