"""The part of the workspace in which a judge chooses between the answers of two runs."""

from collections.abc import Sequence

from evalcore.analysis.clusters import column_to_group_by
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import is_preference
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.guard import call_policy
from evalcore.jobs.pairwise.estimate import estimate_pairwise
from evalcore.jobs.pairwise.plan import (
    PairwisePlan,
    create_pairwise_job,
    pairwise_jobs,
    plan_pairwise,
    resolve_judging,
)
from evalcore.jobs.pairwise.raters import JudgeNames
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.estimates import CostEstimate
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.pairwise import JudgeRecord
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import quoted
from evalcore.reports.sentences.judges import ALREADY_CERTAIN, pairwise_estimate_text
from evalcore.store import Store
from evalcore.workspace.analysis import Analysis

__all__ = ["PairwiseJudging", "PairwisePlan"]


class PairwiseJudging:
    """The pairwise judge, as `Workspace.pairwise`.

    `plan` checks a request, `estimate` says what it would cost, and `create` stores its job.
    """

    def __init__(self, store: Store, inputs: InputResolver, analysis: Analysis) -> None:
        self._store = store
        self._inputs = inputs
        self._analysis = analysis

    def judge(self, judge: str | Function, options: ProviderOptions) -> Model:
        """Resolve a judge's name."""
        return ModelResolver(self._store).judge(judge, options)

    def plan(
        self,
        a: Run,
        b: Run,
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
        *,
        criteria: str | None = None,
        rubric: str | Rubric | None = None,
        stop_early: bool = False,
    ) -> PairwisePlan:
        """Work out what a judge has still to do on two runs. Nothing is stored or paid for.

        Args:
            a: One run.
            b: The other run.
            judge: "PROVIDER:NAME", a saved model's name, or a function from prompt to text.
            options: The budget and the limits on calls. With `no_cache`, the judge votes afresh.
            sample: How many pairs to judge, drawn at random. By default it is all.
            criteria: What makes one answer better than the other, in the user's own words.
            rubric: In place of `criteria`, a `Rubric`, a saved rubric's name, or a file.
            stop_early: Whether to stop once the winner is certain.

        Raises:
            EvalcoreError: The runs have no answers in common, or an option is not valid.
        """
        judging = resolve_judging(
            self._inputs,
            a.dataset,
            [a.spec.model, b.spec.model],
            criteria=criteria,
            rubric=rubric,
            sample=sample,
            stop_early=stop_early,
        )
        model = self.judge(judge, options)
        policy = call_policy(options, [model], self._store.documents.settings().monthly)
        function = judge if callable(judge) else None
        return plan_pairwise(self._analysis.pairings.of(a, b), model, judging, policy, function)

    def estimate(self, *plans: PairwisePlan) -> CostEstimate:
        """Estimate the calls and the cost of one plan, or of several under one budget."""
        return estimate_pairwise(plans)

    def estimate_text(self, plans: Sequence[PairwisePlan], estimate: CostEstimate) -> str:
        """Put the estimate of some plans into sentences."""
        if all(plan.is_settled for plan in plans):
            return ALREADY_CERTAIN
        queues = [plan.queue for plan in plans]
        return pairwise_estimate_text(
            estimate,
            judged=sum(len(queue.distinct) - len(queue.pending) for queue in queues),
            free=sum(queue.free_pairs for queue in queues),
            may_stop=any(queue.may_stop for queue in queues),
        )

    def create(self, plan: PairwisePlan) -> Job:
        """Store a plan's job. If the same judge left one unfinished, that one is made ready again."""
        return create_pairwise_job(plan)

    def jobs(self, a: Run, b: Run) -> list[Job]:
        """The jobs in which judges compare two runs, newest first."""
        return pairwise_jobs(self._store, a, b)

    def judge_behind(self, rater: str) -> JudgeRecord | None:
        """What is known of the judge that has a rater's name, unless it voted elsewhere."""
        return JudgeNames(self._store).get(rater)

    def check_comparison(
        self, plan: PairwisePlan, metric: str | None, cluster_by: str | None, rater: str | None
    ) -> None:
        """Raise what `comparison` would raise about these arguments, before the judge is paid."""
        a, b = plan.queue.pairing.a, plan.queue.pairing.b
        if cluster_by:
            column_to_group_by(a.dataset, cluster_by)
            if plan.spec.stop_early:
                raise EvalcoreError(
                    "A judge that may stop early takes the pairs singly, so they cannot be grouped."
                )
        if not is_preference(metric, rater, [a, b]):
            self._analysis.compare(a, b, metric, cluster_by)
        elif rater and not plan.is_named(rater):
            try:
                self._analysis.compare(a, b, metric, cluster_by, rater=rater)
            except NoVotesError:
                raise EvalcoreError(
                    f"There are no votes by {quoted(rater)} on runs {a.id} and {b.id}. The judge's "
                    f"will be under the name “{plan.rater}”."
                ) from None

    def comparison(
        self, plan: PairwisePlan, metric: str | None, cluster_by: str | None, rater: str | None
    ) -> Comparison:
        """Compare a plan's runs once its job has ended, with the votes of its judge.

        Raises:
            NoVotesError: The verdict was to rest on that judge, and it has given no vote.
        """
        a, b = plan.queue.pairing.a, plan.queue.pairing.b
        if rater and plan.is_named(rater):
            rater = plan.rater
        raters = self._analysis.raters(a, b)
        rests_on_judge = rater == plan.rater or (not rater and ALL_PEOPLE.name not in raters)
        if rests_on_judge and plan.rater not in raters and is_preference(metric, rater, [a, b]):
            # Another judge's verdict must not pass for that of the judge that was asked.
            raise NoVotesError(f"The judge {plan.rater} gave no vote.")
        return self._analysis.compare(a, b, metric, cluster_by, plan.rater, rater)
