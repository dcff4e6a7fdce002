"""The judge that chooses between a stage's answers and its baseline's."""

from evalcore.gates.resolvers import StageModels
from evalcore.jobs.pairwise.plan import resolve_judging
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.providers.registry import takes_base_url
from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Stage
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.pairwise import Judging
from evalcore.records.runs import Run
from evalcore.scorers.proposal import NO_SCORER
from evalcore.store import Store


class StageJudging(Record):
    """A stage's pairwise judge, and how it is asked."""

    judge: Model
    asked: Judging


def pairwise_judge(store: Store, stage: Stage, options: Stage) -> Model | None:
    """Return the stage's judge, or the workspace's own if the stage says how to judge."""
    if stage.judge_unscored:
        raise EvalcoreError(
            "with preference the judge only chooses between two answers, so it cannot also take "
            "the unscored cases. Give those a stage of their own."
        )
    choice = stage.judge
    if not choice and (stage.rubric or stage.criteria):
        choice = store.documents.settings().judge
        if not choice:
            raise EvalcoreError(f"a rubric or criteria need a judge to apply them ({Hint.JUDGE}).")
    if not choice:
        return None
    return StageModels(store, stage).judge(choice, options, alone=not stage.models)


def options_without_judge(options: Stage, judge: Model | None) -> Stage:
    """Return the options of the stage's run. It is scored only if the stage has a use for scores."""
    options = options.replace(judge=None, rubric=None, judge_sample=None)
    if judge and judge.connection and takes_base_url(judge.connection.name):
        providers = [name.partition(":")[0] for name in options.models if isinstance(name, str)]
        if not any(map(takes_base_url, providers)):
            options = options.replace(base_url=None)  # The address is the judge's alone.
    bars = (options.min_pass_rate, options.min_mean_score, options.min_mean, options.max_mean)
    if options.scorers or any(bar is not None for bar in bars):
        return options
    return options.replace(scorers=(NO_SCORER,))


def stage_judging(
    inputs: InputResolver, stage: Stage, model: Model, baseline: Run, judge: Model
) -> StageJudging:
    """Check the stage's criteria or rubric against the cases that the judge will be shown."""
    asked = resolve_judging(
        inputs,
        baseline.dataset,
        [model, baseline.spec.model],
        criteria=stage.criteria,
        rubric=stage.rubric,
        sample=stage.judge_sample,
    )
    return StageJudging(judge=judge, asked=asked)
