"""Turning a user's options into the scoring of a run. What cannot work is refused here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.requirements import require_context
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.options import Function, RunOptions
from evalcore.records.results import CHECKS, JUDGE, PYTHON
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import clip, find_name, listing, unique
from evalcore.scorers.checks.scorer import CHECKS_VERSION, checks_not_run, judged_checks
from evalcore.scorers.functions import function_name, function_version, load_function
from evalcore.scorers.judges.presets import CORRECTNESS
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.judges.scorers import rubric_named_by
from evalcore.scorers.proposal import (
    CONTEXTS_CAN_BE_CHECKED,
    PROPOSAL_CASES,
    propose,
    suits_groundedness,
)
from evalcore.scorers.protocol import Cases
from evalcore.scorers.registry import SCORERS, explanation, parse_scorer, prepared, to_spec
from evalcore.scorers.rules.answer import RightAnswer
from evalcore.scorers.rules.base import RuleScorer
from evalcore.scorers.rules.tool_calls import ToolCalls
from evalcore.scorers.tool_calls.unrecorded import NO_CALL_IS_RECORDED, lacks_recorded_calls


class NothingToScoreByError(EvalcoreError):
    """No scorer or judge was chosen, and the dataset gives a rule nothing to go by."""


class ResolvedScoring(NamedTuple):
    """A run's scoring, the functions that it names, and what the user should know about it."""

    scoring: Scoring
    functions: dict[str, Function]
    notes: list[str]


@dataclass(frozen=True)
class _ChosenScorer:
    """A scorer that the user chose: either a built-in rule or a function."""

    spec: ScorerSpec
    rule: RuleScorer | None = field(default=None, compare=False)
    function: Function | None = None


def resolve_scoring(
    options: RunOptions,
    dataset: Dataset,
    cases: Cases,
    inputs: InputResolver,
    resolver: ModelResolver,
    defaults: WorkspaceSettings,
    models: Sequence[Model] = (),
) -> ResolvedScoring:
    """Resolve and check the scorers, the rubric and the judge for the answers of some `models`.

    Raises:
        EvalcoreError: If the options contradict each other, or cannot score this dataset.
    """
    notes: list[str] = []
    functions: dict[str, Function] = {}
    judge = _resolve_judge(options, resolver, defaults)
    rubric = None
    if judge:
        rubric = _resolve_rubric(options, dataset, cases, inputs, defaults)
        if callable(options.judge):
            functions[judge.label] = options.judge

    choices = list(options.scorers)
    are_recorded = bool(models) and all(model.source == "recorded" for model in models)
    lacks_calls = are_recorded and lacks_recorded_calls(dataset, cases)
    needs_rule = options.judge_unscored or not (rubric or dataset.has_checks)
    if needs_rule and not choices:
        if lacks_calls:
            raise NothingToScoreByError(NO_CALL_IS_RECORDED)
        proposal = _propose_scorer(dataset, cases)
        choices.append(proposal)
        kind = proposal["name"]
        notes.append(f"No scorer was chosen, so “{kind}” is used: {explanation(SCORERS[kind])}")
    scorers = _resolve_scorers(choices, options.extract, dataset, cases, inputs)

    specs = []
    taken_names = {JUDGE, CHECKS, *functions}
    for scorer, preferred_name in zip(scorers, _preferred_names(scorers), strict=True):
        name = unique(preferred_name, taken_names)
        spec = to_spec(scorer.rule.with_saved_settings(inputs)) if scorer.rule else scorer.spec
        specs.append(spec.replace(name=name))
        if scorer.function:
            functions[name] = scorer.function

    rules = [scorer.rule for scorer in scorers if scorer.rule]
    if options.judge_unscored:
        _require_abstaining_rule(rules)
    else:
        notes += _notes_without_judge(rules, cases)
    notes += _notes_on_expected_calls(rules, dataset)
    if lacks_calls and any(isinstance(rule, ToolCalls | RightAnswer) for rule in rules):
        notes.append("No recorded answer holds a tool call, so every expected call is missing.")
    if dataset.has_checks:
        specs.append(ScorerSpec(name=CHECKS, kind=CHECKS, version=CHECKS_VERSION))
        notes += checks_not_run(cases(), has_judge=judge is not None)

    case_rubrics = {}
    judge_sample = None
    if rubric:
        case_rubrics = _case_rubrics(dataset, cases, inputs)
        _require_known_columns([rubric, *case_rubrics.values()], dataset, options, models)
        if options.judge_sample and options.judge_sample < dataset.size:
            judge_sample = options.judge_sample
    scoring = Scoring(
        scorers=tuple(specs),
        threshold=options.threshold,
        judge=judge,
        rubric=rubric,
        case_rubrics=case_rubrics,
        judge_sample=judge_sample,
        judge_unscored=options.judge_unscored,
    )
    return ResolvedScoring(scoring, functions, notes)


def _resolve_judge(
    options: RunOptions, resolver: ModelResolver, defaults: WorkspaceSettings
) -> Model | None:
    """The judge that the user chose, or the workspace's own if another option calls for one."""
    choice = options.judge
    if not choice and (options.rubric or options.judge_unscored):
        choice = defaults.judge
    if not choice:
        _refuse_options_that_need_judge(options)
        return None
    if options.judge_unscored and options.judge_sample:
        raise EvalcoreError("A judge takes either the unscored cases or a sample, and not both.")
    judge = resolver.judge(choice, options, alone=not options.models)
    if callable(choice):
        # Functions are looked up by label, and the same function may also be one of the models.
        return judge.replace(label=f"{judge.label} (judge)")
    return judge


def _refuse_options_that_need_judge(options: RunOptions) -> None:
    if options.rubric:
        raise EvalcoreError(f"A rubric needs a judge to apply it ({Hint.JUDGE}).")
    if options.judge_sample:
        raise EvalcoreError(f"A judge's sample needs a judge ({Hint.JUDGE}).")
    if options.judge_unscored:
        raise EvalcoreError(f"Judging the unscored cases needs a judge ({Hint.JUDGE}).")


def _resolve_rubric(
    options: RunOptions,
    dataset: Dataset,
    cases: Cases,
    inputs: InputResolver,
    defaults: WorkspaceSettings,
) -> Rubric | None:
    """The rubric that the judge applies, or None if it is there only for the cases' own checks."""
    if options.rubric:
        return inputs.rubric(options.rubric)
    if options.judge_unscored:
        return inputs.rubric(CORRECTNESS)
    if dataset.has_checks and any(judged_checks(case) for case in cases()):
        return None
    return inputs.rubric(defaults.rubric or "default")


def _case_rubrics(dataset: Dataset, cases: Cases, inputs: InputResolver) -> dict[str, Rubric]:
    """The rubrics that single cases name in their `rubric` column.

    A cell must name a rubric of the workspace. It is never taken for a path, because a dataset must
    not be able to have files read.
    """
    rubrics: dict[str, Rubric] = {}
    if not find_name("rubric", dataset.metadata):
        return rubrics
    for case in cases():
        name = rubric_named_by(case)
        if not name or name in rubrics:
            continue
        rubric = inputs.case_rubric(name)
        if rubric is None:
            raise EvalcoreError(
                f"Case {case.id} names the rubric “{clip(name)}”, which this workspace lacks. "
                "Save it, or rename the “rubric” column if it means something else."
            )
        rubrics[name] = rubric
    return rubrics


def _require_known_columns(
    rubrics: Sequence[Rubric], dataset: Dataset, options: RunOptions, models: Sequence[Model]
) -> None:
    for rubric in rubrics:
        rubric_template(rubric, dataset.column_names).require_known(f"The rubric “{rubric.name}”")
        require_context(dataset, rubric, models, options.context)


def _propose_scorer(dataset: Dataset, cases: Cases) -> dict[str, Any]:
    proposal = propose(dataset, list(islice(cases(), PROPOSAL_CASES)))
    if proposal is None:
        advice = f" {CONTEXTS_CAN_BE_CHECKED}" if suits_groundedness(dataset) else ""
        raise NothingToScoreByError(
            f"{dataset.name} has no expected answers to score against. Choose their column "
            f"({Hint.EXPECTED}), a scorer that needs none ({Hint.SCORER}), or a judge ({Hint.JUDGE})."
            f"{advice}"
        )
    return proposal


def _resolve_scorers(
    choices: Sequence[str | dict[str, Any] | Function],
    extract: str | None,
    dataset: Dataset,
    cases: Cases,
    inputs: InputResolver,
) -> list[_ChosenScorer]:
    """The scorers that the user chose. One that was chosen twice with the same settings is one."""
    scorers = []
    for choice in choices:
        if callable(choice):
            scorer = _function_scorer(choice)
        elif isinstance(choice, str) and choice.lower().startswith(f"{PYTHON}:"):
            source = _with_absolute_path(choice.partition(":")[2], inputs)
            scorer = _function_scorer(load_function(source), source)
        else:
            rule = prepared(parse_scorer(choice, extract), dataset, cases)
            scorer = _ChosenScorer(to_spec(rule), rule=rule)
        if scorer not in scorers:
            scorers.append(scorer)
    return scorers


def _function_scorer(function: Function, source: str | None = None) -> _ChosenScorer:
    """A user's function as a scorer. With its `source`, a resumed run can load it again."""
    name = function_name(function)
    settings = {}
    if source is not None:
        settings["source"] = source
    settings["version"] = function_version(function) or name
    return _ChosenScorer(ScorerSpec(name=name, kind=PYTHON, options=settings), function=function)


def _with_absolute_path(reference: str, inputs: InputResolver) -> str:
    """A reference such as "file.py:name" that works from any folder. A module's is unchanged."""
    if inputs.folder is None:
        raise EvalcoreError("Python scorers run only from the command line and from Python.")
    file_or_module, _, name = reference.rpartition(":")
    path = inputs.file(file_or_module)
    return f"{path.resolve()}:{name}" if path else reference


def _preferred_names(scorers: Sequence[_ChosenScorer]) -> list[str]:
    """A name for each scorer. Rules of one kind are told apart by their first setting."""
    uses = Counter(scorer.spec.name for scorer in scorers)
    names = []
    for scorer in scorers:
        name = scorer.spec.name
        settings = list(scorer.spec.options.values())
        if scorer.rule and settings and uses[name] > 1:
            name += f":{clip(str(settings[0]), 30)}"
        names.append(name)
    return names


def _require_abstaining_rule(rules: Sequence[RuleScorer]) -> None:
    if not any(rule.can_abstain for rule in rules):
        kinds = [kind for kind, rule in SCORERS.items() if rule.can_abstain]
        raise EvalcoreError(f"Only the scorers {listing(kinds)} leave cases for a judge.")


def _notes_without_judge(rules: Sequence[RuleScorer], cases: Cases) -> list[str]:
    notes = []
    for rule in rules:
        for note in rule.notes_without_judge(cases):
            if note not in notes:
                notes.append(note)
    return notes


def _notes_on_expected_calls(rules: Sequence[RuleScorer], dataset: Dataset) -> list[str]:
    """Warn of rules that would compare an answer's words with an expected call."""
    text_rules = [
        rule.kind
        for rule in rules
        if rule.needs_expected and not isinstance(rule, ToolCalls | RightAnswer)
    ]
    if not dataset.expects_calls or not text_rules:
        return []
    return [
        f"The expected answers are tool calls, and {listing(text_rules)} can compare only text. "
        f"To grade the calls, choose “{ToolCalls.kind}” ({Hint.SCORER})."
    ]
