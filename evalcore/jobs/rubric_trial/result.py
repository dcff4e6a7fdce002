"""Reading what a trial has shown, from its stored verdicts and the labels as they now stand."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from evalcore.analysis.labels.change import Verdicts, agreement_change
from evalcore.analysis.labels.records import Label, Verdict
from evalcore.analysis.rubric_trial.judges import choose_judge, judge_figures
from evalcore.analysis.rubric_trial.records import TrialResult
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.rubric_trial.passes import Pass, passes_of
from evalcore.jobs.rubric_trial.plan import spec_of
from evalcore.jobs.stored_label_verdicts import present_grading
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import ProviderOptions
from evalcore.reports.sentences.rubric_trials import before_name, describe_trial
from evalcore.store import Store


def trial_result(store: Store, job: Job, labels: list[Label]) -> TrialResult:
    """Work out the result of a trial that has reached its end."""
    spec = spec_of(job)
    # Figures from half a trial would let the user stop it at a lucky moment.
    if job.live or job.cut_short:
        state = "is still running" if job.live else f"did not reach its end. {job.reason}"
        raise EvalcoreError(f"The trial, which is job {job.id}, {state.removesuffix('.')}.")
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
    change = None
    if name:
        change = agreement_change(labels, _verdicts(before), _verdicts(after), spec.attempt)

    figures, verdicts = [], {}
    for model, each in zip(_at_present_prices(store, job.models), passes, strict=False):
        figures.append(judge_figures(model.label, model, labels, each.given))
        verdicts[model.label] = _verdicts(_with_reasons(each))
    result = TrialResult(
        job_id=job.id,
        basis=spec.basis,
        labels=labels,
        before_name=name,
        before=before,
        after=after,
        change=change,
        judges=figures,
        choice=choose_judge(figures, labels, verdicts),
    )
    return describe_trial(result)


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
