"""Checking all of a command before anything is stored or paid for."""

import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import zip_longest

from evalcore.datasets import Draft
from evalcore.datasets.builder import warnings_for
from evalcore.guard import call_policy
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.scoring import resolve_scoring, unique
from evalcore.providers.endpoints import require_reachable
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import Function, RunOptions
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run, RunSpec, Scoring
from evalcore.records.text import find_name, listing
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.store import Store


@dataclass
class Plan:
    """Runs that are ready to be stored."""

    store: Store
    dataset: Dataset
    unstored: list[Case] | None
    """The cases, while the dataset is not in the store."""
    specs: list[RunSpec]
    functions: dict[str, Function]
    notes: list[str]
    tags: tuple[str, ...] = ()

    def cases(self) -> Iterable[Case]:
        """The dataset's cases, without their recorded outputs once they are stored."""
        return self.unstored or self.store.datasets.cases(self.dataset, outputs=False)

    @property
    def models(self) -> list[Model]:
        """Every model that will be called, the judge included."""
        return called_models(self.specs)

    def create(self) -> list[Run]:
        """Store the dataset and the runs, which then wait for a process to take them up."""
        if self.unstored:
            self.dataset, self.unstored = self.store.datasets.add(self.dataset, self.unstored), None
        return self.store.runs.add(self.runs())

    def runs(self) -> list[Run]:
        """The runs as they will be, without their ids."""
        scoring, now = self.specs[0].scoring, datetime.now(UTC)
        cases = (not scoring.scorers and scoring.judge_sample) or self.dataset.size
        shared = {"created_at": now, "updated_at": now, "dataset": self.dataset, "tags": self.tags}
        return [
            Run.model_validate({"uid": uuid.uuid4().hex, "spec": s, "cases": cases, **shared})
            for s in self.specs
        ]


def called_models(specs: Iterable[RunSpec]) -> list[Model]:
    """The models that these runs call."""
    models = [m for s in specs for m in (None if s.outputs_from else s.model, s.scoring.judge)]
    return [model for model in models if model and model.source != "recorded"]


def require_servers(models: Iterable[Model]) -> None:
    """Refuse a server at which nothing listens."""
    for connection in {model.connection for model in models if model.connection}:
        require_reachable(connection)


def plan(
    store: Store,
    inputs: InputResolver,
    source: DatasetSource,
    options: RunOptions,
    again: Iterable[Run] = (),
) -> Plan:
    """One run for each model and recorded output, or for each run whose outputs are scored `again`."""
    resolver, defaults = ModelResolver(store), store.documents.settings()
    found = inputs.dataset(source, options)
    dataset, unstored = (found.dataset, found.cases) if isinstance(found, Draft) else (found, None)
    made = Plan(store, dataset, unstored, [], {}, [], options.tags)
    earlier = list(again)
    if not (options.models or options.outputs or dataset.outputs or earlier) and defaults.model:
        options = options.replace(models=(defaults.model,))
    models = [run.spec.model for run in earlier] or _models(options, dataset, resolver)
    scoring, made.functions, notes = resolve_scoring(
        options, dataset, made.cases, inputs, resolver, defaults
    )
    made.notes += [
        *warnings_for(dataset, [m.name for m in models if m.source == "recorded"]),
        *notes,
        *_rescoring_notes(earlier, scoring),
    ]
    taken = set(made.functions)
    models = [model.replace(label=unique(model.label, taken)) for model in models]
    for model, written in zip(models, options.models, strict=False):
        if callable(written):
            made.functions[model.label] = written
    judge = scoring.judge
    for model in models:
        PromptBuilder(model, dataset)
    if judge and (warning := self_judging_warning(judge, models)):
        made.notes.append(warning)
    _check(options, models, [spec.kind for spec in scoring.scorers], judge)
    called = [m for m in (*(() if earlier else models), judge) if m]
    policy = call_policy(options, called, defaults.monthly)
    seed = uuid.uuid4().hex if options.stop_early else None
    made.specs = [
        RunSpec(
            model=model,
            scoring=scoring,
            calls=policy,
            repeats=run.spec.repeats if run else _repeats(model, dataset, options),
            stop_early_seed=run.spec.stop_early_seed if run else seed,
            outputs_from=run.id if run else None,
        )
        for model, run in zip_longest(models, earlier)
    ]
    return made


def _repeats(model: Model, dataset: Dataset, options: RunOptions) -> int:
    if model.source == "recorded":
        return dataset.repeats.get(model.name, 1)
    return options.repeats


def _rescoring_notes(earlier: list[Run], scoring: Scoring) -> Iterator[str]:
    kept = {scorer.kind for scorer in scoring.scorers}
    before = (s.name for run in earlier for s in run.spec.scoring.scorers if s.kind not in kept)
    dropped = dict.fromkeys(before)
    was_judged = any(JUDGE in run.spec.scoring.fingerprints for run in earlier)
    if was_judged and JUDGE not in scoring.fingerprints:
        dropped[JUDGE] = None
    if dropped:
        yield f"Only what is chosen now counts, so the new scores leave out {listing(dropped)}."
    for run in earlier:
        if run.totals.results < run.planned or (run.totals.errors and run.can_resume):
            yield f"Run {run.id} is not finished. Resume it first, or its missing answers are errors."


def _models(options: RunOptions, dataset: Dataset, resolver: ModelResolver) -> list[Model]:
    models = [resolver.model(m, options, options.base_url, options.price) for m in options.models]
    columns: list[str] = []
    for name in options.outputs or (() if models else dataset.outputs):
        if found := find_name(name, dataset.outputs):
            columns.append(found)
        elif dataset.columns.model and find_name(name, dataset.columns.outputs or ()):
            columns += dataset.outputs
        else:
            raise EvalcoreError(
                f"{dataset.name} has no column “{name}”. Its other columns are "
                f"{listing([*dataset.outputs, *dataset.metadata]) or 'none'}."
            )
    if not models and not columns:
        raise EvalcoreError(
            f"Choose what to score: a model ({Hint.MODEL}) or a column of recorded "
            f"outputs ({Hint.OUTPUT})."
        )
    return [*models, *(Model(label=name, source="recorded", name=name) for name in columns)]


def _check(
    options: RunOptions, models: list[Model], scorers: list[str], judge: Model | None
) -> None:
    if options.stop_early and len(models) != 2:
        raise EvalcoreError(f"Stopping early compares two models, and there are {len(models)}.")
    recorded = [model.label for model in models if model.source == "recorded"]
    if recorded and {"latency", "cost"} & set(scorers):
        raise EvalcoreError(
            f"The outputs of {listing(recorded)} were recorded with no latency or cost."
        )
    names = [m.connection.name for m in (*models, judge) if m and m.connection]
    if options.base_url and names and "compatible" not in names:
        raise EvalcoreError(
            f"The server's address ({Hint.BASE_URL}) applies to compatible:NAME alone, and no model "
            "here is one. For another provider at another address, save a connection on the Models "
            "page."
        )
