"""Teaching a judge from Python."""

import warnings
from typing import Any

from evalcore.analysis.labels.records import Basis
from evalcore.analysis.tuning.records import TuningResult
from evalcore.api.arguments import Model, RunRef, run_ids_of
from evalcore.records.options import ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.workspace import Workspace
from evalcore.workspace.tuning import TuningRequest


def tune(
    *runs: RunRef,
    judge: Model | None = None,
    teacher: Model | None = None,
    rubric: str | Rubric | None = None,
    criteria: str | None = None,
    labels: Basis | None = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> TuningResult:
    """Draft a better rubric from a judge's disagreements with people, and test it on other labels.

    Args:
        *runs: The ids of the runs whose answers people have labelled, or items of `Report.runs`.
        judge: The judge to teach. Left out, it is the runs' own.
        teacher: The model that proposes guidelines. Left out, it is the judge.
        rubric: The rubric to start from. Left out, it is the runs' own.
        criteria: For a pairwise judge, your own words to start from.
        labels: "marks" teaches a judge of single answers, and "choices" a pairwise judge. Left out,
            it goes by the labels and the judges that the runs have.
        workspace: Where the runs are.
        **options: Limits on the calls, such as `budget_usd`.

    Returns:
        The draft, and the agreement before and after. The draft is not saved: if it has
        `improved`, pass it to `workspace.rubrics.save`. With too few labels nothing is paid, and
        there is no draft.

    Raises:
        EvalcoreError: There is no judge, the rubric is unclear, or an option is not valid.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> result = evalcore.tune(a, b, judge=lambda prompt: "never called")
        >>> result.improved, result.outcome
        (False, 'too few')
    """
    workspace = workspace or Workspace()
    chosen = ProviderOptions.parse(options, "An option")
    fields = {"judge": judge, "teacher": teacher, "rubric": rubric, "criteria": criteria}
    request = TuningRequest.parse({**fields, "labels": labels}, "An option")
    tuning = workspace.tuning
    material = tuning.material([workspace.runs.get(each) for each in run_ids_of(runs)], request)
    plan = tuning.plan(material, request, chosen)
    if result := tuning.without_test(plan):
        return result
    if plan.earlier and plan.is_done:
        return tuning.result(plan.earlier)
    (job,) = workspace.jobs.execute(tuning.create(plan), functions=plan.functions)
    if job.status != "completed":
        warnings.warn(job.reason, stacklevel=2)
    return tuning.result(job)
