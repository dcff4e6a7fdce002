"""Checking all of a command, before anything is stored or paid for."""

import uuid
from collections.abc import Iterator, Sequence

from evalcore.datasets import Draft
from evalcore.datasets.case_warnings import warnings_for
from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.recorded_outputs import recorded_outputs
from evalcore.datasets.scores.rescaling import changed_scales, rescaled
from evalcore.guard import call_policy
from evalcore.jobs.planning.endpoint_checks import check_endpoints
from evalcore.jobs.planning.endpoint_sources import EndpointSources
from evalcore.jobs.planning.file_scoring import (
    deciding_score,
    measures_retrieval,
    with_file_scores,
    without_grades,
)
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.offered_tools import (
    missing_tools_notes,
    require_tools_taken,
    tools_in_file,
    unmarked_tools_column,
)
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompt_checks import check_prompts, require_options_shown
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.requirements import (
    require_answer_columns,
    require_consistent,
    require_inputs,
    require_no_unused_target,
    require_recorded_parts,
)
from evalcore.jobs.planning.scoring import NothingToScoreByError, resolve_scoring
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import RunOptions, asks_for_judge
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run, RunSpec
from evalcore.records.scoring import Scoring
from evalcore.records.text import listing, quoted, unique
from evalcore.reports.sentences.grading import file_scores_note
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.scorers.proposal import NO_SCORER
from evalcore.store import Store


def plan_runs(
    store: Store,
    inputs: InputResolver,
    source: DatasetSource,
    options: RunOptions,
    resolver: ModelResolver | None = None,
) -> Plan:
    """Plan one run for each model and each recorded output that the options choose.

    Models are looked up in the workspace, unless another `resolver` is given.
    """
    resolver = resolver or ModelResolver(store)
    dataset, outputs = inputs.resolve(source, options, keep_unanswered=bool(options.models))
    if (
        options.models
        and not options.tools_column
        and (column := unmarked_tools_column(store, dataset))
    ):
        # This makes the dataset's next version, since its earlier runs were offered no tools.
        with_tools = options.replace(tools_column=(column,))
        dataset, outputs = inputs.resolve(source, with_tools, keep_unanswered=True)
    options = options.replace(outputs=outputs)
    if options.tools_file:
        options = options.replace(tools=tools_in_file(inputs, options.tools_file))
    if isinstance(dataset, Draft):
        plan = Plan(store, dataset.dataset, dataset.cases, tags=options.tags)
    else:
        plan = Plan(store, dataset, None, tags=options.tags)
    _apply_chosen_scales(plan, options)
    settings = store.documents.settings()
    if settings.model and not (options.models or options.outputs or plan.dataset.outputs):
        options = options.replace(models=(settings.model,))

    options = options.replace(models=tuple(EndpointSources(store, inputs).resolve(options.models)))
    models = _chosen_models(options, plan.dataset, resolver)
    try:
        scoring = _choose_scoring(plan, inputs, resolver, options, models)
    except NothingToScoreByError as error:
        if options.stop_early:
            raise
        require_no_unused_target(plan.dataset, models)
        scoring = without_grades(plan.dataset, models)
        # Without scores, a file's choices between its own answers give the verdict.
        if not has_choices(plan.dataset) or any(model.source != "recorded" for model in models):
            plan.cannot_score = True
            plan.notes.append(f"The answers are stored without scores. {error}")
    models = _checked_models(plan, options, models, scoring)
    if scoring.has_own_grader:
        require_options_shown(plan, models)
    require_tools_taken(plan, models)
    plan.notes += (
        check_prompts(plan, models)
        + check_endpoints(plan, models, options)
        + missing_tools_notes(plan, models)
    )
    for model, chosen in zip(models, options.models, strict=False):
        if callable(chosen):
            plan.functions[model.label] = chosen
    called = [*models, scoring.judge] if scoring.judge else models
    policy = call_policy(options, called, settings.monthly)
    seed = uuid.uuid4().hex if options.stop_early else None
    left_unscored = [model for model in models if _file_gives_no_scores(plan, model, scoring)]
    for model in left_unscored:
        plan.cannot_score = True
        plan.notes.append(
            f"The file does not score {quoted(model.name)}, so its answers are stored without scores."
        )
    for model in models:
        repeats = options.repeats
        if model.source == "recorded":
            repeats = plan.dataset.repeats.get(model.name, 1)
        spec = RunSpec(
            model=model,
            scoring=Scoring()
            if model in left_unscored
            else _scoring_of(model, scoring, plan.dataset),
            calls=policy,
            repeats=repeats,
            stop_early_seed=seed,
        )
        plan.specs.append(_limited(spec, options.limit, plan.dataset))
    return plan


def plan_rescoring(
    store: Store, inputs: InputResolver, runs: Sequence[Run], options: RunOptions
) -> Plan:
    """Plan a new run for each of these, which scores its stored answers in another way."""
    if len({run.dataset.id for run in runs}) != 1:
        raise EvalcoreError("Runs that are scored again together must share a dataset version.")
    plan = Plan(store, runs[0].dataset, None, tags=options.tags)
    models = [run.spec.model for run in runs]
    scoring = _choose_scoring(plan, inputs, ModelResolver(store), options, models)
    models = _checked_models(plan, options, models, scoring)
    plan.notes += _rescoring_notes(runs, scoring)
    judges = [scoring.judge] if scoring.judge else []
    policy = call_policy(options, judges, store.documents.settings().monthly)
    plan.specs = [
        RunSpec(
            model=model,
            scoring=_scoring_of(model, scoring, plan.dataset),
            calls=policy,
            repeats=run.spec.repeats,
            stop_early_seed=run.spec.stop_early_seed,
            outputs_from=run.id,
        ).on_sample_of(run.spec)
        for model, run in zip(models, runs, strict=True)
    ]
    plan.specs = [_limited(spec, options.limit, plan.dataset) for spec in plan.specs]
    return plan


def _limited(spec: RunSpec, limit: int | None, dataset: Dataset) -> RunSpec:
    """Narrow a run to `limit` cases. A limit that holds all its cases changes nothing."""
    size = min(limit or dataset.size, spec.limit or dataset.size)
    if size == dataset.size and not spec.began_as_sample:
        return spec
    scoring = spec.scoring
    if scoring.judge_sample and not scoring.scorers:
        # Only the judge grades, so its sample is all that the run covers.
        size = min(size, scoring.judge_sample)
        scoring = scoring.replace(judge_sample=None)
    return spec.replace(
        scoring=scoring,
        limit=size if size < dataset.size else None,
        earlier_limits=tuple(earlier for earlier in spec.earlier_limits if earlier < size),
    )


def _apply_chosen_scales(plan: Plan, options: RunOptions) -> None:
    """Plan on another version of the dataset, if the options change a scale that it has settled."""
    scales = changed_scales(plan.dataset, options.columns.scales)
    if scales != plan.dataset.columns.scales:
        cases = plan.unstored_cases or list(plan.store.datasets.cases(plan.dataset))
        plan.dataset = rescaled(plan.dataset, cases, scales).dataset
        plan.unstored_cases = cases


def _choose_scoring(
    plan: Plan,
    inputs: InputResolver,
    resolver: ModelResolver,
    options: RunOptions,
    models: list[Model],
) -> Scoring:
    """The scoring that the options ask for. Its notes and its functions go into the plan."""
    recorded = [model.name for model in models if model.source == "recorded"]
    plan.notes += warnings_for(plan.dataset, recorded)
    deciding = None
    if not _wants_no_scores(options):
        deciding, options = deciding_score(options, plan.dataset, plan.cases, models)
    if _wants_no_scores(options):
        scoring = without_grades(plan.dataset, models)
        if scoring.file_scores:
            plan.notes.append(file_scores_note(scoring))
        return scoring
    if deciding is not None and not options.scorers and not asks_for_judge(options):
        scoring = Scoring(threshold=options.threshold)
    else:
        settings = plan.store.documents.settings()
        scoring, plan.functions, notes = resolve_scoring(
            options, plan.dataset, plan.cases, inputs, resolver, settings, models
        )
        plan.notes += notes
    if not recorded and not any(measures_retrieval(plan.dataset, model) for model in models):
        return scoring
    scoring = with_file_scores(scoring, plan.dataset, models, deciding)
    if not recorded:
        scoring = scoring.replace(file_scores=scoring.retrieval_scores)
    if scoring.file_scores:
        plan.notes.append(file_scores_note(scoring))
    return scoring


def _file_gives_no_scores(plan: Plan, model: Model, scoring: Scoring) -> bool:
    """Whether only the file's scores would grade a model's answers, and none of them has one."""
    if model.source != "recorded" or scoring.main_file_score is None:
        return False
    if scoring.file_scores[0].retrieval:
        return model.name not in plan.dataset.retrieval
    has_answers = False
    for case in plan.unstored_cases or plan.store.datasets.cases(plan.dataset):
        for sample in case.recorded(model.name):
            if sample.scores:
                return False
            has_answers = has_answers or bool(sample.output)
    return has_answers


def _scoring_of(model: Model, scoring: Scoring, dataset: Dataset) -> Scoring:
    """The scoring of one run. A file's scores say nothing about answers that are generated."""
    if model.source != "recorded":
        retrieval = scoring.retrieval_scores if measures_retrieval(dataset, model) else ()
        return scoring.replace(file_scores=retrieval)
    decides = any(spec.decides for spec in scoring.retrieval_scores)
    if model.name not in dataset.retrieval and not decides:
        return scoring.replace(file_scores=scoring.written_scores)
    return scoring


def _checked_models(
    plan: Plan, options: RunOptions, models: list[Model], scoring: Scoring
) -> list[Model]:
    """The models under labels that nothing else has, once they are known to suit the scoring."""
    taken = set(plan.functions)
    models = [model.replace(label=unique(model.label, taken)) for model in models]
    for model in models:
        PromptBuilder(model, plan.dataset)  # It refuses a prompt that does not fit the dataset.
    if warning := self_judging_warning(scoring.judge, models):
        plan.notes.append(warning)
    if any(model.paid for model in (*models, scoring.judge) if model):
        plan.notes += plan.store.notices()
    require_consistent(options, models, scoring)
    require_recorded_parts(plan, models, scoring)
    require_inputs(plan.dataset, models, scoring)
    require_answer_columns(plan.dataset, models, scoring)
    return models


def _wants_no_scores(options: RunOptions) -> bool:
    names = [name.strip().lower() for name in options.scorers if isinstance(name, str)]
    if NO_SCORER not in names:
        return False
    if len(options.scorers) > 1 or options.judge or options.rubric or options.judge_unscored:
        raise EvalcoreError(
            f"The scorer “{NO_SCORER}” stores the answers without scores, so it cannot be combined "
            "with another scorer, a judge or a rubric."
        )
    if options.stop_early:
        raise EvalcoreError("Stopping early needs scores, to tell which model is winning.")
    return True


def _rescoring_notes(runs: Sequence[Run], scoring: Scoring) -> Iterator[str]:
    kept_kinds = {scorer.kind for scorer in scoring.scorers}
    dropped = [
        scorer.name
        for run in runs
        for scorer in run.spec.scoring.scorers
        if scorer.kind not in kept_kinds
    ]
    was_judged = any(JUDGE in run.spec.scoring.fingerprints for run in runs)
    if was_judged and JUDGE not in scoring.fingerprints:
        dropped.append(JUDGE)
    if dropped:
        names = listing(dict.fromkeys(dropped))
        yield f"Only what is chosen now counts, so the new scores leave out {names}."
    for run in runs:
        if run.totals.results < run.planned or (run.totals.errors and run.can_resume):
            yield f"Run {run.id} is not finished. Resume it first, or its missing answers are errors."


def _chosen_models(options: RunOptions, dataset: Dataset, resolver: ModelResolver) -> list[Model]:
    """The models and recorded outputs that the options name, or else all the recorded outputs."""
    models = resolver.models(options)
    if models or options.outputs:
        outputs = recorded_outputs(dataset, options.outputs)
    else:
        outputs = list(dataset.outputs)
    if not models and not outputs:
        raise EvalcoreError(
            f"Choose what to score: a model ({Hint.MODEL}) or a column of recorded "
            f"outputs ({Hint.OUTPUT})."
        )
    return models + [Model(label=name, source="recorded", name=name) for name in outputs]
