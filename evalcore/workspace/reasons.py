"""The part of the workspace in which a model finds why two runs differ, or how one fails."""

from collections.abc import Sequence

from evalcore.analysis.explanation.reasons.confirming import (
    confirm_failure_kinds,
    confirm_reasons,
    latest_labels,
    theme_cases,
)
from evalcore.analysis.explanation.reasons.records import FailureExplanation, FoundReasons
from evalcore.analysis.explanation.reasons.samples import DEFAULT_SAMPLE, MAX_SAMPLE
from evalcore.analysis.found_cases import FoundCases
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, Pairings
from evalcore.guard import call_policy
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.reasons.estimate import estimate_reasons
from evalcore.jobs.reasons.plan import (
    ReasonsPlan,
    create_reasons_job,
    draw_sample,
    plan_reasons,
    reasons_jobs,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import Job
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.reasons import (
    describe_failure_kind,
    describe_reason,
    failure_summary,
    reasons_estimate_text,
    search_notes,
)
from evalcore.reports.sentences.runs import run_verdict
from evalcore.store import Store

__all__ = ["DEFAULT_SAMPLE", "MAX_SAMPLE", "Reasons", "ReasonsPlan"]


class Reasons:
    """Themes that a model proposes on some cases and confirms on others, as `Workspace.reasons`.

    `plan` checks a request, `estimate` says what it would cost, and `create` stores its job. Once
    that has ended, `confirmed` and `failure_kinds` read the result at no cost.
    """

    def __init__(self, store: Store, pairings: Pairings) -> None:
        self._store = store
        self._pairings = pairings

    def plan(
        self,
        runs: Sequence[Run],
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
        *,
        cluster_by: str | None = None,
    ) -> ReasonsPlan:
        """Work out what a model has to do to find themes. Nothing is stored or paid for.

        Args:
            runs: Two runs, for the reasons why they differ, or one, for its kinds of failure.
            judge: "PROVIDER:NAME", a saved model's name, or a function from prompt to text.
            options: The budget and the limits on calls. With `no_cache`, the model starts afresh.
            sample: How many held-out pairs, or answers of one run, to label. By default it is 100.
            cluster_by: For two runs, a column in which related cases have the same value.

        Raises:
            EvalcoreError: The cases are too few to confirm anything, or an option is not valid.
        """
        pairing = self._pairing(runs)
        if cluster_by and len(runs) == 1:
            raise EvalcoreError("Grouping related cases is for comparing runs. Name two.")
        model = ModelResolver(self._store).judge(judge, options)
        policy = call_policy(options, [model], self._store.documents.settings().monthly)
        function = judge if callable(judge) else None
        return plan_reasons(
            pairing, model, policy, size=sample, cluster_by=cluster_by, function=function
        )

    def obstacle(self, runs: Sequence[Run], cluster_by: str | None = None) -> str | None:
        """Say why no model could confirm a theme on one run or two, or return None if one could."""
        try:
            draw_sample(self._pairing(runs), MAX_SAMPLE, cluster_by)
        except EvalcoreError as error:
            return str(error)
        return None

    def estimate(self, plan: ReasonsPlan) -> CostEstimate:
        """Estimate the calls and the cost of a plan."""
        return estimate_reasons(self._store, plan)

    def estimate_text(self, plan: ReasonsPlan, estimate: CostEstimate) -> str:
        """Put the estimate of a plan into sentences."""
        return reasons_estimate_text(plan.search, estimate, plan.attempt)

    def create(self, plan: ReasonsPlan) -> Job:
        """Store a plan's job. If the same request left one unfinished, that is made ready again.

        Raises:
            EvalcoreError: The plan `is_done`, a model is at work on these runs already, or the
                model's server does not answer.
        """
        return create_reasons_job(self._store, plan)

    def jobs(self, runs: Sequence[Run]) -> list[Job]:
        """Return the jobs that look for themes in exactly these runs, newest first."""
        return reasons_jobs(self._store, runs)

    def confirmed(self, a: Run, b: Run, values: PairedValues | None = None) -> FoundReasons:
        """Read the reasons that the latest search on two runs confirmed. No model is called.

        Args:
            a: One run.
            b: The other run.
            values: The scores or votes of the comparison, to say which themes go with winning.
                Their `clusters` count as related cases.

        Returns:
            The reasons, and sentences on how they were found. Both are empty if no search has ended.
        """
        labelled = None if a.id == b.id else latest_labels(self._store, [a, b])
        if labelled is None:
            return FoundReasons()
        pairing = self._pairings.of(a, b)
        reasons = tuple(
            describe_reason(reason, pairing.name_a, pairing.name_b)
            for reason in confirm_reasons(labelled, pairing, values)
        )
        return FoundReasons(reasons, search_notes(labelled, len(reasons)))

    def failure_kinds(self, run: Run) -> FailureExplanation:
        """Read the kinds of failure that the latest search on a run confirmed. No model is called."""
        labelled = latest_labels(self._store, [run])
        kinds = (
            tuple(map(describe_failure_kind, confirm_failure_kinds(labelled))) if labelled else ()
        )
        obstacle = None if labelled else self.obstacle([run])
        how_it_fails = obstacle or failure_summary(kinds, was_asked=labelled is not None)
        return FailureExplanation(
            summary=(run_verdict(run), how_it_fails),
            reasons=kinds,
            model=run.model,
            notes=search_notes(labelled, len(kinds)) if labelled else (),
        )

    def cases_of(self, runs: Sequence[Run], key: str) -> FoundCases:
        """Find the labelled cases that show a reason or a kind of failure.

        Args:
            runs: The runs. A reason is of the first two, and a kind of failure is of the first.
            key: The `key` of the reason or of the kind.

        Raises:
            EvalcoreError: The latest search on those runs has no theme with this key.
        """
        searched_runs = runs[:1] if key.startswith("failure:") else runs[:2]
        return theme_cases(latest_labels(self._store, searched_runs), key)

    def _pairing(self, runs: Sequence[Run]) -> Pairing:
        """Pair two runs with the older first, or one run with itself."""
        if len(runs) not in (1, 2):
            raise EvalcoreError(
                "Name two runs to find why they differ, or one to find how it fails."
            )
        if len(runs) == 1:
            return Pairing(self._store, runs[0], runs[0])
        if runs[0].id == runs[1].id:
            raise EvalcoreError(f"Run {runs[0].id} does not differ from itself. Name another run.")
        older, newer = sorted(runs, key=lambda run: int(run.id))
        return self._pairings.of(older, newer)
