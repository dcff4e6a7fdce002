"""Checking one dataset of a suite, with the runs of all the models on it."""

from dataclasses import dataclass

from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PREFERENCE_METRIC,
    are_scored_alike,
    has_scores,
    is_retrieval,
)
from evalcore.jobs.planning.entry_resolvers import EntryInputs, EntryModels
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.planner import plan_runs
from evalcore.jobs.planning.tuning_notes import with_tuning_notes
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.runs import Run
from evalcore.records.suites import Identity, Suite, SuiteDataset, SuiteModel
from evalcore.records.text import fold, listing, quoted
from evalcore.store import Store
from evalcore.suites.identities import dataset_identity


@dataclass
class ColumnPlan:
    """A dataset of a suite that can be run. Its plan begins with the suite's models, in order."""

    name: str
    entry: SuiteDataset
    """Its options, with those that it takes from the whole suite."""
    identity: Identity
    plan: Plan
    models: list[Model]
    """The suite's models under their usual labels, which the plan numbers if two are the same."""


class _SuiteModels(EntryModels):
    """A look-up of a suite's models, each with its own settings, and of one dataset's judge."""

    def __init__(self, store: Store, suite: Suite, entry: SuiteDataset) -> None:
        super().__init__(store, entry)
        self._models = suite.model_entries
        self._base_url = entry.base_url
        self.resolved: list[Model] = []

    def models(self, options: RunOptions) -> list[Model]:
        # Without any in the suite, the options may hold the workspace's default model.
        entries = self._models or [SuiteModel(model=model) for model in options.models]
        self.resolved = [
            self.model(
                reference,
                options.replace(**entry.chosen()),
                entry.base_url or self._base_url,
                entry.price or options.price,
            )
            for entry, reference in zip(entries, options.models, strict=True)
        ]
        return list(self.resolved)

    def judge(
        self, reference: str | Function, options: ProviderOptions, *, alone: bool = True
    ) -> Model:
        return super().judge(reference, options.replace(base_url=self._base_url), alone=alone)


def plan_column(
    store: Store, inputs: InputResolver, suite: Suite, written: SuiteDataset
) -> ColumnPlan:
    """Plan the runs on one dataset. An error names the dataset."""
    entry = suite.options_for(written)
    # The suite's address may be meant for another dataset's judge, so the look-up applies it.
    options = entry.replace(base_url=None, no_cache=True, tags=(*entry.tags, "suite"))
    try:
        entry_inputs = EntryInputs(store, inputs.folder, entry)
        models = _SuiteModels(store, suite, entry)
        plan = plan_runs(store, entry_inputs, entry.dataset, options, models)
        _keep_scored_runs(plan, entry)
    except EvalcoreError as error:
        raise EvalcoreError(f"Dataset {quoted(written.title)}: {error}") from None
    identity = dataset_identity(inputs, written, plan.specs[0].scoring)
    return ColumnPlan(written.title, entry, identity, with_tuning_notes(plan), models.resolved)


def _require_metric(run: Run, metric: str | None) -> None:
    if metric and not are_scored_alike(run, run, metric=metric):
        choices = dict.fromkeys([*OVERALL_METRICS, *run.spec.scoring.fingerprints])
        raise EvalcoreError(f"it has no metric {quoted(metric)}. Use {listing(choices)}.")


def _keep_scored_runs(plan: Plan, entry: SuiteDataset) -> None:
    """Leave out the recorded models that nothing scores, and refuse a column that would be empty."""
    if fold(entry.metric or "") == PREFERENCE_METRIC:
        raise EvalcoreError(
            "a suite shows each model's own score, and a preference is between two."
        )
    kept = []
    for spec, run in zip(plan.specs, plan.runs(), strict=True):
        if has_scores(run) or is_retrieval(entry.metric, [run]):
            _require_metric(run, entry.metric)
            kept.append(spec)
        elif spec.model.source != "recorded":
            kept.clear()
            break
    if not kept:
        raise EvalcoreError(
            "nothing would score its answers, so its column would be empty. Choose its expected "
            f"answers ({Hint.EXPECTED}), a scorer or a judge ({Hint.JUDGE})."
        )
    plan.specs = kept
