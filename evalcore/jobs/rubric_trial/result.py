"""Reading what a trial has shown, from its stored verdicts and the labels as they now stand."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from evalcore.analysis.labels.change import Verdicts, agreement_change
from evalcore.analysis.labels.records import AgreementChange, Label, Verdict
from evalcore.analysis.rubric_trial.judges import choose_judge, judge_figures
from evalcore.analysis.rubric_trial.records import TrialResult
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.rubric_trial.listing import open_to_view
from evalcore.jobs.rubric_trial.passes import Pass, passes_of
from evalcore.jobs.rubric_trial.plan import spec_of
from evalcore.jobs.stored_label_verdicts import present_grading
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import ProviderOptions
from evalcore.reports.sentences.rubric_trials import before_name, describe_trial
from evalcore.store import Store


def trial_result(
    store: Store, inputs: InputResolver, job: Job, labels: list[Label], *, list_held_out: bool
) -> TrialResult:
    """Work out the result of a trial that has reached its end, and record which labels it shows."""
    spec = spec_of(job)
    # Figures from half a trial would let the user stop it at a lucky moment.
    if job.live or job.cut_short:
        state = "is still running" if job.live else f"did not reach its end. {job.reason}"
        raise EvalcoreError(f"The trial, which is job {job.id}, {state.removesuffix('.')}.")
    listed = open_to_view(store, inputs, spec, labels, held_out_too=list_held_out)
    keys, seen = {label.key for label in listed}, set(spec.seen)
    unseen = [label for label in labels if label.question not in seen]
    labels = [replace(x, can_test=False) if x.question in seen else x for x in labels]
    passes = passes_of(store, spec, job.models, labels)
    after = _with_reasons(passes[0])

    before: dict[str, tuple[Verdict | None, str]] = {}
    name = ""
    if spec.before == "saved":
        before = _with_reasons(passes[-1])
        name = before_name(spec.saved, job.models[0].label)
    elif spec.before == "grading":
        grading = present_grading(store, labels)
        before = dict(grading.verdicts)
        name = before_name(None, "", grading.runs, grading.judges)
    change = change_on_all = None
    if name:
        old, new = _verdicts(before), _verdicts(after)
        change = _naming_only(keys, agreement_change(unseen, old, new, spec.attempt))
        change_on_all = _naming_only(keys, agreement_change(labels, old, new, spec.attempt))

    figures, verdicts = [], {}
    for model, each in zip(_at_present_prices(store, job.models), passes, strict=False):
        figures.append(judge_figures(model.label, model, labels, each.given))
        verdicts[model.label] = _verdicts(_with_reasons(each))
    result = TrialResult(
        job_id=job.id,
        basis=spec.basis,
        labels=listed,
        unlisted=len(labels) - len(listed),
        seen=len(labels) - len(unseen),
        before_name=name,
        before={key: given for key, given in before.items() if key in keys},
        after={key: given for key, given in after.items() if key in keys},
        change=change,
        change_on_all=change_on_all,
        judges=figures,
        choice=choose_judge(figures, labels, verdicts),
    )
    return describe_trial(result, picked=sum(not label.can_test for label in unseen))


def _naming_only(keys: set[str], change: AgreementChange) -> AgreementChange:
    """Keep the counts of fixed and broken labels, without telling which of the unlisted they are."""

    def masked(changed: Sequence[str]) -> tuple[str, ...]:
        named = tuple(key for key in changed if key in keys)
        return named + ("held out",) * (len(changed) - len(named))

    return change.replace(fixed=masked(change.fixed), broken=masked(change.broken))


def _with_reasons(one_pass: Pass) -> dict[str, tuple[Verdict | None, str]]:
    return {key: (each.verdict, each.reason) for key, each in one_pass.given.items()}


def _verdicts(with_reasons: Mapping[str, tuple[Verdict | None, str]]) -> Verdicts:
    return {key: verdict for key, (verdict, _) in with_reasons.items()}


def _at_present_prices(store: Store, models: Sequence[Model]) -> list[Model]:
    """A price that was set after the trial applies to it, so that nobody has to try again."""
    current = list(models)
    for index, model in enumerate(models):
        with suppress(EvalcoreError):  # Its connection has been removed.
            (current[index],) = CurrentModels(store, ProviderOptions()).judges([model])
    return current
