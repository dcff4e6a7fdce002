"""From a user's options to how a run is scored. What cannot work is refused here."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.options import Function, RunOptions
from evalcore.records.results import CHECKS, JUDGE, PYTHON
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import clip, find_name, listing
from evalcore.scorers.checks.scorer import CHECKS_VERSION, checks_not_run, judged_checks
from evalcore.scorers.functions import function_name, function_version, load_function
from evalcore.scorers.judges.presets import CORRECTNESS
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.judges.scorers import rubric_named_by
from evalcore.scorers.proposal import (
    PROPOSAL_CASES,
    SENTENCES_NEED_A_JUDGE,
    expects_sentences,
    propose,
)
from evalcore.scorers.protocol import Cases
from evalcore.scorers.registry import SCORERS, explanation, parse_scorer, to_spec
from evalcore.scorers.rules.answer import RightAnswer
from evalcore.scorers.rules.injection import Injection


class ResolvedScoring(NamedTuple):
    """A run's scoring, the functions that it names, and what the user should know about it."""

    scoring: Scoring
    functions: dict[str, Function]
    notes: list[str]


def resolve_scoring(
    options: RunOptions,
    dataset: Dataset,
    cases: Cases,
    inputs: InputResolver,
    resolver: ModelResolver,
    defaults: WorkspaceSettings,
) -> ResolvedScoring:
    """Resolve and check the scorers, the rubric and the judge."""
    notes: list[str] = []
    functions: dict[str, Function] = {}
    judged_by_checks = dataset.has_checks and any(map(judged_checks, cases()))
    written = options.judge or (
        defaults.judge if options.rubric or options.judge_unscored else None
    )
    _require_judge(options, written)
    judge = rubric = None
    if written:
        judge = resolver.judge(written, options, alone=not options.models)
        if not isinstance(written, str):
            judge = judge.replace(label=f"{judge.label} (judge)")
            functions[judge.label] = written
        if options.judge_unscored:
            rubric = inputs.rubric(options.rubric or CORRECTNESS)
        elif options.rubric or not judged_by_checks:
            rubric = inputs.rubric(options.rubric or defaults.rubric or "default")
    chosen = list(options.scorers)
    if not chosen and (options.judge_unscored or not (rubric or dataset.has_checks)):
        chosen = [_proposed(dataset, cases, notes)]
    specs = _specs(chosen, options.extract, dataset, cases, inputs, functions)
    abstaining = [kind for kind, scorer in SCORERS.items() if scorer.can_abstain]
    if options.judge_unscored and not any(spec.kind in abstaining for spec in specs):
        raise EvalcoreError(f"Only the scorers {listing(abstaining)} leave cases for a judge.")
    needs_short_answers = any(spec.kind == RightAnswer.kind for spec in specs)
    if needs_short_answers and not options.judge_unscored:
        notes += _sentence_notes(cases)
    if dataset.has_checks:
        specs.append(ScorerSpec(name=CHECKS, kind=CHECKS, version=CHECKS_VERSION))
        notes += checks_not_run(cases(), has_judge=judge is not None)
    case_rubrics = _case_rubrics(dataset, cases, inputs) if rubric else {}
    for each in filter(None, (rubric, *case_rubrics.values())):
        rubric_template(each, dataset.column_names).require_known(f"The rubric “{each.name}”")
    sample = options.judge_sample
    scoring = Scoring(
        scorers=tuple(specs),
        threshold=options.threshold,
        judge=judge,
        rubric=rubric,
        case_rubrics=case_rubrics,
        judge_sample=sample if rubric and sample and sample < dataset.size else None,
        judge_unscored=options.judge_unscored,
    )
    return ResolvedScoring(scoring, functions, notes)


def _require_judge(options: RunOptions, written: str | Function | None) -> None:
    if options.rubric and not written:
        raise EvalcoreError(f"A rubric needs a judge to apply it ({Hint.JUDGE}).")
    if options.judge_sample and not written:
        raise EvalcoreError(f"A judge's sample needs a judge ({Hint.JUDGE}).")
    if options.judge_unscored and not written:
        raise EvalcoreError(f"Judging the unscored cases needs a judge ({Hint.JUDGE}).")
    if options.judge_unscored and options.judge_sample:
        raise EvalcoreError("A judge takes either the unscored cases or a sample, and not both.")


def _sentence_notes(cases: Cases) -> list[str]:
    if expects_sentences(list(islice(cases(), PROPOSAL_CASES))):
        return [SENTENCES_NEED_A_JUDGE]
    return []


def _proposed(dataset: Dataset, cases: Cases, notes: list[str]) -> dict[str, Any]:
    proposal = propose(list(islice(cases(), PROPOSAL_CASES)))
    if proposal is None:
        raise EvalcoreError(
            f"{dataset.name} has no expected answers to score against. Choose their column "
            f"({Hint.EXPECTED}), a scorer that needs none ({Hint.SCORER}), or a judge ({Hint.JUDGE})."
        )
    name = proposal["name"]
    notes.append(f"No scorer was chosen, so “{name}” is used: {explanation(SCORERS[name])}")
    return proposal


def _specs(
    chosen: list[str | dict[str, Any] | Function],
    extract: str | None,
    dataset: Dataset,
    cases: Cases,
    inputs: InputResolver,
    functions: dict[str, Function],
) -> list[ScorerSpec]:
    found: list[tuple[ScorerSpec, Function | None]] = []
    for written in chosen:
        options = {}
        if isinstance(written, str) and written.lower().startswith(f"{PYTHON}:"):
            options["source"] = _located(written.partition(":")[2], inputs)
            written = load_function(options["source"])
        if callable(written):
            options["version"] = function_version(written) or function_name(written)
            found.append(
                (ScorerSpec(name=function_name(written), kind=PYTHON, options=options), written)
            )
        else:
            found.append((to_spec(parse_scorer(written, extract).prepared(dataset, cases)), None))
    found = [item for at, item in enumerate(found) if item not in found[:at]]
    times, taken = Counter(spec.name for spec, _ in found), {JUDGE, CHECKS, *functions}
    specs = []
    for spec, function in found:
        name = spec.name
        if times[name] > 1 and spec.options and not function:
            name += f":{clip(str(next(iter(spec.options.values()))), 30)}"
        name = unique(name, taken)
        specs.append(_with_rules(spec, inputs).replace(name=name))
        if function:
            functions[name] = function
    return specs


def _with_rules(spec: ScorerSpec, inputs: InputResolver) -> ScorerSpec:
    """The injection scorer takes the workspace's rules along, so that resuming scores alike."""
    if spec.kind != Injection.kind or "rules" in spec.options:
        return spec
    return to_spec(Injection(**spec.options, rules=inputs.injection_rules()))


def _located(reference: str, inputs: InputResolver) -> str:
    if inputs.folder is None:
        raise EvalcoreError("Python scorers run only from the command line and from Python.")
    place, _, name = reference.rpartition(":")
    path = inputs.file(place)
    return f"{path.resolve()}:{name}" if path else reference


def _case_rubrics(dataset: Dataset, cases: Cases, inputs: InputResolver) -> dict[str, Rubric]:
    """A cell names a rubric of the workspace; it is never taken for a file."""
    rubrics: dict[str, Rubric] = {}
    for case in cases() if find_name("rubric", dataset.metadata) else ():
        name = rubric_named_by(case)
        if name and name not in rubrics:
            if not find_name(name.partition("@")[0], inputs.rubrics()):
                raise EvalcoreError(
                    f"Case {case.id} names the rubric “{clip(name)}”, which this workspace lacks. "
                    "Save it, or rename the “rubric” column if it means something else."
                )
            rubrics[name] = inputs.rubric(name)
    return rubrics


def unique(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken; it is taken afterwards."""
    found = next(
        n
        for i in range(1, len(taken) + 2)
        if (n := f"{name} ({i})" if i > 1 else name) not in taken
    )
    taken.add(found)
    return found
