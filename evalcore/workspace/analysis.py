"""The part of the workspace that says what the results show."""

from collections.abc import Sequence
from functools import partial

from evalcore.analysis.answer_origins import answer_origins
from evalcore.analysis.call_failure_records import CallFailures
from evalcore.analysis.call_failures import run_call_failures
from evalcore.analysis.cases import (
    CaseOrder,
    CasePair,
    CaseVotes,
    read_pairs,
    select_cases,
    values_behind,
    votes_on,
)
from evalcore.analysis.classification import Classes, classes_by_scorer
from evalcore.analysis.compare import compare, values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.field_records import RunFields
from evalcore.analysis.json_fields import run_fields
from evalcore.analysis.leaderboard import leaderboard
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PREFERENCE_METRIC,
    are_scored_alike,
    has_scores,
    is_preference,
    shared_scores,
)
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.paired_values import CaseFilter
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.preference import raters_of
from evalcore.analysis.preference_trend import votes_against_baseline
from evalcore.analysis.trend_records import Point
from evalcore.analysis.trends import default_trend_metric, trend
from evalcore.analysis.usage import Operation, Usage, usage_and_metrics
from evalcore.datasets.dataset_votes import has_choices
from evalcore.jobs.runs.rescoring import all_current
from evalcore.records.runs import Run
from evalcore.reports.sentences.comparisons import describe_comparison
from evalcore.reports.sentences.leaderboards import describe_leaderboard
from evalcore.reports.sentences.trends import describe_point
from evalcore.store import Store


class Analysis:
    """Comparisons, leaderboards and trends, as `Workspace.analysis`.

    Every figure is computed when it is asked for. Runs come from `workspace.runs.get` or `.all`.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.pairings = Pairings(store, partial(all_current, store))

    def compare(
        self,
        a: Run,
        b: Run,
        metric: str | None = None,
        cluster_by: str | None = None,
        judge: str | None = None,
        rater: str | None = None,
    ) -> Comparison:
        """Compare run B with run A, on the cases that both have.

        Args:
            a: The run to compare against.
            b: The run whose gain or loss is measured.
            metric: One of the names that `metrics` returns. By default it is the pass rate if
                scorers or a rubric graded both runs, otherwise the file's first score, and
                otherwise "preference".
            cluster_by: A metadata column whose cases are related, which widens the intervals.
            judge: The name of the pairwise judge whose stored votes to use. By default, it is the
                one with the most votes. No judge is called.
            rater: For preference, whose votes count alone: one of the names that `raters` returns.
                By default they are people's with the judge's help, or those of whichever has voted.

        Returns:
            The comparison, with its verdict.

        Raises:
            EvalcoreError: If the runs share no case or no scorer, if there are no scores or votes
                to compare them on, or if the metric, the rater or the column is unknown.
        """
        pairing = self.pairings.of(a, b)
        values = values_on(pairing, metric, rater, judge)
        return describe_comparison(compare(pairing, values, cluster_by=cluster_by, judge=judge))

    def raters(self, a: Run, b: Run) -> list[str]:
        """List those who have chosen between the answers of two runs.

        Args:
            a: One run.
            b: The other run.

        Returns:
            "people" and each reviewer's name if anybody has voted, and then each judge's name.
        """
        raters = raters_of(pair_votes(self.pairings.of(a, b)))
        return list(dict.fromkeys(rater.name for rater in raters))

    def current(self, runs: Sequence[Run]) -> list[Run]:
        """Bring runs up to date with the installed version of each scorer.

        The stored answers of an older run are scored again, once and at no cost. Its own stored
        scores do not change.

        Args:
            runs: The runs that are to be looked at together.

        Returns:
            The same runs in the same order, with their totals by the present rules.
        """
        return self.pairings.current(runs)

    def can_compare(self, a: Run, b: Run) -> bool:
        """Tell whether two runs share cases and, if both have scores, were scored alike.

        Args:
            a: One run.
            b: The other run.

        Returns:
            False if `compare` would refuse them on the default metric, whatever votes they get.
        """
        if not self.share_cases(a, b):
            return False
        if not has_scores(a) or not has_scores(b):
            return True
        return are_scored_alike(a, b) or are_scored_alike(*self.pairings.current([a, b]))

    def share_cases(self, a: Run, b: Run) -> bool:
        """Tell whether two runs have a case in common.

        Args:
            a: One run.
            b: The other run.

        Returns:
            Whether any case has the same id, input and expected answer in both.
        """
        if a.dataset.cases_fingerprint == b.dataset.cases_fingerprint:
            return True
        return len(self._store.queries.shared_cases(a, b)["a"]) > 0

    def metrics(self, a: Run, b: Run) -> list[str]:
        """List what two runs can be compared on.

        Args:
            a: One run.
            b: The other run.

        Returns:
            If both have scores, "pass_rate", "score", and the name of each scorer and criterion
            that both have. If there are answers or choices between them, also "preference".
        """
        names = []
        if has_scores(a) and has_scores(b):
            names += [*OVERALL_METRICS, *shared_scores(*self.current([a, b]))]
        elif a.retrieval and b.retrieval:
            names += [spec.name for spec in a.spec.scoring.retrieval_scores]
        has_answers = a.has_text and b.has_text
        if has_answers or has_choices(a.dataset) or has_choices(b.dataset) or not names:
            names.append(PREFERENCE_METRIC)
        return list(dict.fromkeys(names))

    def select(
        self,
        a: Run,
        b: Run,
        show: CaseFilter = "all",
        *,
        within: tuple[str, str] | None = None,
        search: str = "",
        order: CaseOrder = "dataset",
        case_id: str | None = None,
        metric: str | None = None,
        rater: str | None = None,
    ) -> list[int]:
        """Find cases of two runs.

        Args:
            a: The run to compare against.
            b: The other run.
            show: "all", "regressions", "improvements", "both wrong", "both right", or "errors" for
                the cases without a score. For preference, a regression is a pair that A won and an
                improvement one that B won, and there are also "ties" and "flipped".
            within: The column and the value of a slice.
            search: A text that the id, the input, the expected answer or an output must hold.
            order: "dataset", or "worst first" or "best first" by B's gain in score.
            case_id: The id of one case to find, in place of all the filters.
            metric: What the runs are compared on. For a file's own score, `show` and `order` go
                by that score, and not by passes.
            rater: For preference, whose votes to go by, as in `compare`.

        Returns:
            The indexes of the matching cases, for `pairs`.

        Raises:
            EvalcoreError: If the runs share no case, or have scores but share no scorer.
        """
        pairing = self.pairings.of(a, b)
        values = values_behind(pairing, metric, rater)
        return select_cases(
            pairing, show, values=values, within=within, search=search, order=order, case_id=case_id
        )

    def pairs(self, a: Run, b: Run, indexes: Sequence[int]) -> list[CasePair]:
        """Read a few cases with both runs' answers and scores.

        Args:
            a: The first run that was given to `select`.
            b: The second run.
            indexes: Some of the indexes that `select` returned.

        Returns:
            A `CasePair` for each index, in the same order.
        """
        return read_pairs(self.pairings.of(a, b), indexes)

    def votes_on(self, a: Run, b: Run, indexes: Sequence[int]) -> list[CaseVotes]:
        """Read the choices and marks of people and judges on a few cases.

        Args:
            a: The first run that was given to `select`.
            b: The second run.
            indexes: Some of the indexes that `select` returned.

        Returns:
            The votes on each case, in the same order.
        """
        return votes_on(self.pairings.of(a, b), indexes)

    def usage(self, runs: Sequence[Run]) -> tuple[Usage, dict[str, Operation]]:
        """Add up the tokens, cost and time of some runs' calls.

        Args:
            runs: The runs to add up.

        Returns:
            The total, and the figures of each operation.
        """
        return usage_and_metrics(self._store, runs)

    def classes(self, run: Run) -> dict[str, Classes]:
        """Work out precision, recall and the confusion matrix.

        Args:
            run: Any run.

        Returns:
            The figures of each of its scorers that reads labels, by the scorer's name.
        """
        return classes_by_scorer(self._store, run)

    def fields(self, run: Run) -> RunFields | None:
        """Work out a run's accuracy on each field of its JSON answers.

        Args:
            run: Any run. For the gaps between two runs, see `fields` in the result of `compare`.

        Returns:
            The fields, or None if no expected answer is a JSON object.
        """
        return run_fields(self._store, self.pairings, run)

    def call_failures(self, run: Run) -> CallFailures | None:
        """Count a run's failed tool calls by kind, with people's corrections.

        Args:
            run: Any run. For two side by side, see `call_failures` in the result of `compare`.

        Returns:
            The counts, or None if the run has no graded tool calls.
        """
        return run_call_failures(self._store, run)

    def newest_answers_first(self, runs: Sequence[Run]) -> list[Run]:
        """Order runs by when their answers were made, which scoring them again does not change.

        Args:
            runs: All the runs on one dataset.

        Returns:
            The same runs. Of those with the same answers, the one scored last comes first.
        """
        origins = answer_origins(self._store, runs)
        return sorted(runs, key=lambda run: (origins[run.id], int(run.id)), reverse=True)

    def leaderboard(
        self, runs: Sequence[Run], metric: str | None = None, rater: str | None = None
    ) -> Leaderboard:
        """Rank several runs, on the cases for which all of them have a score, or by votes.

        Args:
            runs: Two or more runs. To be ranked by scores, they must have been scored alike.
            metric: One of the names that `metrics` returns. The default is that of `compare`.
            rater: For preference, whose votes count alone. By default they are people's, unless a
                judge's votes link more of the models.

        Returns:
            The leaderboard, with its verdict.

        Raises:
            EvalcoreError: If there are no scores or votes to rank by, if a run could stop early,
                if the runs were scored differently, or if they have too few cases in common.
        """
        return describe_leaderboard(leaderboard(self._store, self.current(runs), metric, rater))

    def trend(
        self, dataset: str, metric: str | None = None, rater: str | None = None
    ) -> list[Point]:
        """Follow a metric over all the runs on a dataset, and test each against the pinned baseline.

        Args:
            dataset: The dataset's name. Runs on every version of it are included.
            metric: "pass_rate", "score", a scorer, "preference", "p95_latency_ms" or
                "cost_per_1000_usd". By default, it is what the newest run would be compared on.
                Preference is the win rate against the baseline, so it needs one to be pinned.
            rater: For preference, whose votes count. By default, it is the first of `trend_raters`.

        Returns:
            A point for each finished run that has the metric, in the order in which the answers
            were made. A replayed run has one only if it is the baseline, or if it grades the answers
            in another way or with another result.
        """
        runs, baseline = self._runs_and_baseline(dataset)
        if (metric or rater) and is_preference(metric, rater, runs):
            metric = PREFERENCE_METRIC
        metric = metric or default_trend_metric(self._store, runs, baseline)
        return [describe_point(each) for each in trend(self._store, runs, metric, baseline, rater)]

    def trend_metric(self, dataset: str) -> str:
        """Name the metric that `trend` follows by default.

        Args:
            dataset: The dataset's name.

        Returns:
            What the newest run with scores, or with votes against the baseline, is compared on.
        """
        return default_trend_metric(self._store, *self._runs_and_baseline(dataset))

    def trend_raters(self, dataset: str) -> list[str]:
        """List those who have chosen between the answers of the pinned baseline and another run's.

        Args:
            dataset: The dataset's name.

        Returns:
            The raters' names. The first is the one who has voted on the most runs.
        """
        runs, baseline = self._runs_and_baseline(dataset)
        return list(votes_against_baseline(self._store, baseline, runs).raters) if baseline else []

    def _runs_and_baseline(self, dataset: str) -> tuple[list[Run], Run | None]:
        runs = self.current([run for run in self._store.runs.all() if run.dataset.name == dataset])
        pinned_id = self._store.documents.settings().baselines.get(dataset)
        return runs, next((run for run in runs if run.id == pinned_id), None)
