"""Starting, following and keeping runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from evalcore.datasets import Draft
from evalcore.jobs.grading import grade_only
from evalcore.jobs.planning.cost_estimate import estimate
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.planning.plan import Plan, plan, require_servers
from evalcore.jobs.process import start_worker
from evalcore.jobs.runs.job import execute
from evalcore.jobs.runs.resume import functions_of, in_commands, plan_again, reopen
from evalcore.records.base import to_yaml
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate, OnProgress
from evalcore.records.files import Upload, load
from evalcore.records.options import Function, RunOptions
from evalcore.records.results import Answer, Result
from evalcore.records.runs import Run
from evalcore.records.settings import WorkspaceSettings
from evalcore.store import Store
from evalcore.store.cache import ReplyCache
from evalcore.store.runs import lock_name
from evalcore.workspace.bundle import BUNDLE

__all__ = ["Plan", "Runs"]

DEMO = "demo"


class Runs:
    """A run goes `plan`, `create`, and then `execute` here or `start` in a process of its own."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store, self._inputs = store, inputs

    def all(self) -> list[Run]:
        """Newest first."""
        return self._store.runs.all()

    def get(self, run_id: str) -> Run:
        """One run, as it is now."""
        return self._store.runs.get(run_id)

    def plan(self, dataset: DatasetSource, options: RunOptions) -> Plan:
        """Check a command, without storing or calling anything."""
        return plan(self._store, self._inputs, dataset, options)

    def plan_rescore(self, run_ids: Sequence[str], options: RunOptions) -> Plan:
        """New runs that score the stored outputs of these another way, generating nothing."""
        runs = [self.get(run_id) for run_id in run_ids]
        if len({run.dataset.id for run in runs}) != 1:
            raise EvalcoreError("Runs that are scored again together must share a dataset version.")
        return plan(self._store, self._inputs, runs[0].dataset, options, again=runs)

    def plan_judging_unscored(self, run_ids: Sequence[str], options: RunOptions) -> Plan:
        """New runs with the scorers of these, in which a judge decides what a rule cannot tell."""
        scoring = self.get(run_ids[0]).spec.scoring
        scorers = tuple({"name": spec.kind, **spec.options} for spec in scoring.rules)
        chosen = options.replace(scorers=scorers, threshold=scoring.threshold, judge_unscored=True)
        return self.plan_rescore(run_ids, chosen)

    def plan_again(self, run_ids: Sequence[str], functions: Sequence[Function] = ()) -> Plan:
        """The same runs once more, with nothing from the cache."""
        return plan_again(
            self._store, self._inputs, [self.get(run_id) for run_id in run_ids], functions
        )

    def estimate(self, planned: Plan) -> CostEstimate:
        """Its calls and cost."""
        return estimate(planned)

    def create(self, planned: Plan) -> list[Run]:
        """Store the dataset and the runs, once their servers are known to be there."""
        require_servers(planned.models)
        return planned.create()

    def reopen(
        self,
        run_ids: Sequence[str],
        changes: Mapping[str, object],
        functions: Sequence[Function] = (),
    ) -> list[Run]:
        """Ready for `execute` or `start` those runs that have missing, errored or unscored cases."""
        return reopen(
            self._store, self._inputs, [self.get(run_id) for run_id in run_ids], changes, functions
        )

    def execute(
        self,
        runs: Sequence[Run],
        functions: Mapping[str, Function] | Sequence[Function] = (),
        on_progress: OnProgress | None = None,
    ) -> None:
        """Work on runs in this process. `functions` are a plan's, or the caller's given again."""
        for group in in_commands(runs):
            specs = [run.spec for run in group]
            known = (
                functions
                if isinstance(functions, Mapping)
                else functions_of(specs, functions, self._inputs)
            )
            execute(self._store, group, known, on_progress)

    def start(self, runs: Sequence[Run]) -> None:
        """Hand runs to a process that outlives this one."""
        if runs:
            functions_of([run.spec for run in runs], (), InputResolver(self._store, None))
            start_worker(self._store.home, "runs", [run.id for run in runs])

    def cancel(self, run_id: str) -> None:
        """Ask a live run, and the others of its command, to stop. They can be resumed."""
        if self.get(run_id).live:
            self._store.locks.cancel(lock_name(run_id))

    def demo(self) -> list[Run]:
        """The demo's two runs, scored from its recorded answers the first time."""
        options = RunOptions(scorers=("answer",), tags=(DEMO,))
        file = load(BUNDLE / "data" / "demo" / "answers.csv")
        planned = self.plan(Upload(f"{DEMO}.csv", file.data), options)
        done = {
            run.model: run
            for run in self.all()
            if run.dataset.fingerprint == planned.dataset.fingerprint
            and run.status in ("completed", "incomplete")
            and run.spec.scoring == planned.specs[0].scoring
        }
        if done.keys() >= set(planned.dataset.outputs):
            return [done[model] for model in planned.dataset.outputs]
        return execute(self._store, planned.create(), {})

    def try_out(
        self, found: Dataset | Draft, answers: Sequence[tuple[Case, Answer]], options: RunOptions
    ) -> list[Result]:
        """Grade a few answers without making a run."""
        if isinstance(found, Draft):
            return grade_only(
                self._store, self._inputs, found.dataset, lambda: found.cases, answers, options
            )
        cases = partial(self._store.datasets.cases, found, outputs=False)
        return grade_only(self._store, self._inputs, found, cases, answers, options)

    def sample_answers(self, dataset: Dataset, limit: int = 5) -> list[tuple[Case, Answer]]:
        """The first few recorded answers of a dataset, or else those of its latest run."""
        cases = self._store.datasets.at(dataset, range(min(dataset.size, 10 * limit)))
        found = [
            (case, Answer(next(iter(case.outputs.values())))) for case in cases if case.outputs
        ]
        for run in () if found else self.all():
            if run.dataset.id == dataset.id and not found:
                results = self._store.results.at(run.id, [case.position for case in cases])
                found = [
                    (cases[p], r[0].answer)
                    for p, r in results.items()
                    if r[0].answer.output is not None
                ]
        return found[:limit]

    def results(self, run: Run, positions: Sequence[int]) -> list[tuple[Case, list[Result]]]:
        """A few cases with their results, one for each repeat."""
        results = self._store.results.at(run.id, positions)
        cases = self._store.datasets.at(run.dataset, positions, outputs=False)
        return [(case, results.get(case.position, [])) for case in cases]

    def find(self, run: Run, status: str | None = None, search: str = "") -> list[int]:
        """The positions of the cases with a result of that status, and with that text."""
        positions, queries = self._store.results.positions(run.id, status), self._store.queries
        if not search:
            return positions
        return sorted(set(queries.search([run], search)["position"].tolist()) & set(positions))

    def settings_text(self, run: Run) -> str:
        """All that defined a run, as YAML to read."""
        return to_yaml(run.spec.model_dump(mode="json", exclude_none=True))

    def annotate(self, run_id: str, tags: Iterable[str], notes: str) -> None:
        """Set a run's tags and notes."""
        kept = tuple(dict.fromkeys(tag.strip() for tag in tags if tag.strip()))
        self._store.runs.update(run_id, tags=kept, notes=notes)

    def pin(self, run_id: str, *, pinned: bool = True) -> None:
        """Make a run the baseline of its dataset, or no longer."""
        run = self.get(run_id)

        def change(settings: WorkspaceSettings) -> WorkspaceSettings:
            others = {name: id_ for name, id_ in settings.baselines.items() if id_ != run.id}
            return settings.replace(
                baselines=others | ({run.dataset.name: run.id} if pinned else {})
            )

        self._store.documents.change_settings(change)

    def delete(self, run_id: str) -> None:
        """Remove a run with its results and cached replies. Votes on its outputs stay."""
        run = self.get(run_id)
        if run.live:
            raise EvalcoreError(f"Run {run.id} is running. Cancel it first.")
        self.pin(run.id, pinned=False)
        self._store.runs.delete(run.id)
        with ReplyCache(self._store.home) as cache:
            cache.forget(run.uid)
