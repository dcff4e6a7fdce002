"""The part of the workspace in which one judge compares each two of several runs."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.guard import call_policy
from evalcore.jobs.pairwise.plan import PairwisePlan, resolve_judging
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.tournament import create_tournament_job, plan_matchups, tournament_jobs
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import ProviderOptions
from evalcore.records.pairwise import Judging
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.store import Store


class TournamentPlan(NamedTuple):
    """A judge's work on several runs. `Workspace.pairwise.estimate` takes its `matchups`."""

    runs: list[Run]
    judge: Model
    judging: Judging
    matchups: list[PairwisePlan]


class Tournaments:
    """One judge on all the pairs of several runs, under one budget, as `Workspace.tournaments`."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs

    def plan(
        self,
        runs: Sequence[Run],
        judge: str,
        options: ProviderOptions,
        sample: int | None = None,
        *,
        criteria: str | None = None,
        rubric: str | Rubric | None = None,
    ) -> TournamentPlan:
        """Work out which pairs of answers still lack the judge's vote. Nothing is paid for.

        The arguments after `runs` are those of `Workspace.pairwise.plan`.

        Raises:
            EvalcoreError: The runs have no answers in common, or an option is not valid.
        """
        if len(runs) < 2:
            raise EvalcoreError("A judge needs at least two runs to choose between.")
        judging = resolve_judging(
            self._inputs,
            runs[0].dataset,
            [run.spec.model for run in runs],
            criteria=criteria,
            rubric=rubric,
            sample=sample,
        )
        model = ModelResolver(self._store).judge(judge, options)
        policy = call_policy(options, [model], self._store.documents.settings().monthly)
        matchups = plan_matchups(self._store, runs, model, judging, policy)
        return TournamentPlan(list(runs), model, judging, matchups)

    def create(self, plan: TournamentPlan) -> Job:
        """Store a plan's job, for `Workspace.jobs` to execute or start."""
        policy = plan.matchups[0].policy
        return create_tournament_job(self._store, plan.runs, plan.judge, plan.judging, policy)

    def jobs(self, runs: Sequence[Run]) -> list[Job]:
        """The jobs in which a judge compares exactly these runs, newest first."""
        return tournament_jobs(self._store, runs)
