"""Finding the run that a stage is held against."""

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import load
from evalcore.records.gates import Stage
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.text import find_name, listing, quoted
from evalcore.reports.documents import ReportDocument
from evalcore.reports.importer import import_report, read_report
from evalcore.reports.sentences.samples import sample_text
from evalcore.store import Store
from evalcore.store.samples import drawn_positions

PINNED = "pinned"
MIN_BASELINE_COVERAGE = 0.9
"""The share of a stage's cases that a baseline must have a score for, or for preference an answer."""


def find_baseline(
    store: Store, inputs: InputResolver, stage: Stage, plan: Plan, *, by_stored_votes: bool = False
) -> Run:
    """The run that a stage's `baseline` names: in a report file, by its id, or as "pinned".

    `by_stored_votes` says that the stage rests on votes that have already been cast.
    """
    name = stage.baseline or ""
    if path := inputs.file(name):
        document = read_report(load(path))
        baseline = _baseline_in_report(store, document, stage, plan)
        if by_stored_votes and document.gate is None and len(document.runs) > 1:
            _require_other_answers(stage, plan, baseline)
        return baseline
    if name == PINNED:
        name = store.documents.settings().baselines.get(plan.dataset.name, "")
        if not name:
            raise EvalcoreError(f"no run is pinned as the baseline of {plan.dataset.name}.")
    if not name.isdecimal():
        raise EvalcoreError(f"the baseline “{name}” is neither a report file nor a run's id.")
    return store.runs.get(name)


def require_shared_cases(plan: Plan, baseline: Run) -> None:
    """Refuse a baseline that has none of a stage's cases, or whose sample has too few of them."""
    store = plan.store
    keys: set[str] = set()
    for chunk in store.datasets.chunks(baseline.dataset, drawn_positions(store.datasets, baseline)):
        keys.update(case.key for case in store.datasets.at(baseline.dataset, chunk, outputs=False))
    is_shared = [case.key in keys for case in plan.drawn_cases(plan.specs[0])]
    if not any(is_shared):
        raise EvalcoreError("the baseline has none of this dataset's cases.")
    sample = sample_of(baseline)
    if sample and baseline.spec.limit and sum(is_shared) < MIN_BASELINE_COVERAGE * len(is_shared):
        raise EvalcoreError(
            f"the baseline is on {sample_text(sample)}, and so has only {sum(is_shared):,} of this "
            f"stage's {len(is_shared):,}. Extend the baseline, or give the stage the same limit."
        )


def _require_other_answers(stage: Stage, plan: Plan, baseline: Run) -> None:
    """Refuse a baseline that is the stage's own recorded answers, and was not named as such.

    A report that carries votes holds both sides of them, and the stage's name finds its own side.
    """
    model, theirs = plan.specs[0].model, baseline.spec.model
    is_same = (
        model.source == theirs.source == "recorded"
        and model.name == theirs.name
        and plan.dataset.fingerprint == baseline.dataset.fingerprint
    )
    if is_same and not stage.baseline_model:
        raise EvalcoreError(
            f"the run of {quoted(model.label)} in {stage.baseline} has this stage's own answers, so "
            "no vote would count. Name the model to hold them against with baseline_model."
        )


def _baseline_in_report(store: Store, document: ReportDocument, stage: Stage, plan: Plan) -> Run:
    """The report's only run, the run of its stage of the same name, or the run of a model."""
    imported = import_report(store, document)
    by_id = {theirs.id: ours for theirs, ours in zip(document.runs, imported, strict=True)}
    run_ids = {}
    if document.gate:
        run_ids = {earlier.name: earlier.run_id for earlier in document.gate.stages}
        # A gate's report may also hold its own baselines, which its stages have replaced.
        by_id = {id_: run for id_, run in by_id.items() if id_ in run_ids.values()}
    runs = list(by_id.values())
    if not stage.baseline_model:
        if len(runs) == 1:
            return runs[0]
        if run_ids.get(stage.name) in by_id:
            return by_id[run_ids[stage.name]]
    models = [run.model for run in runs]
    if stage.baseline_model in (versions := [run.spec.model.versioned_label for run in runs]):
        models = versions
    model = find_name(stage.baseline_model or plan.specs[0].model.label, models)
    if model is None and stage.baseline_model in by_id:
        return by_id[stage.baseline_model]
    if model is None or models.count(model) > 1:
        raise EvalcoreError(
            f"{stage.baseline} holds {listing(models)}. Name one with baseline_model."
        )
    return runs[models.index(model)]
