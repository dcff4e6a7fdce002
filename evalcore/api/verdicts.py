"""The functions that compare runs, explain them, gate them and report on them."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.reasons.records import FailureExplanation
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.api.arguments import Model, RunRef, run_ids_of
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.gates import Gate, GateOutcome
from evalcore.records.options import ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.reports.board_report import BoardReport
from evalcore.reports.report import Report
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    pass


def compare(
    a: RunRef,
    b: RunRef,
    *,
    metric: str | None = None,
    rater: str | None = None,
    cluster_by: str | None = None,
    judge: Model | None = None,
    criteria: str | None = None,
    rubric: str | Rubric | None = None,
    stop_early: bool = False,
    judge_sample: int | None = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Comparison:
    """Say whether run B is better than run A, by how much, and how sure that is.

    Args:
        a: A run's id, or an item of `Report.runs`.
        b: The other run. Every difference is B − A.
        metric: "pass_rate", "score", "preference", or the name of a scorer, a criterion or a
            file's score. By default it is the pass rate, or the file's first score if that alone
            graded a run, or preference if a run has no scores.
        rater: For preference, whose votes count: "people", one reviewer or one judge. By default
            they are people's with the judge's help, or those of whichever has voted.
        cluster_by: A column. Cases with the same value in it are taken to be related.
        judge: A model that chooses between the two answers to each case, in both orders. It is
            asked only about the pairs that lack its vote, unless `no_cache` is set.
        criteria: What the judge goes by, in your own words.
        rubric: In place of `criteria`, a `Rubric`, a saved rubric's name, or a file.
        stop_early: Whether the judge stops once the winner is certain.
        judge_sample: How many cases the judge sees, drawn at random. Left out, it sees all.
        workspace: Where the runs are.
        **options: Limits on the judge's calls, such as `budget_usd`.

    Returns:
        The comparison over the cases that both runs have a score for, or that have a vote.

    Raises:
        EvalcoreError: The runs share no case or no scorer, there is no vote to compare them on, or
            an option is not valid.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> comparison = evalcore.compare(a, b)
        >>> comparison.paired_cases, comparison.winner
        (10, None)
    """
    workspace = workspace or Workspace()
    run_a, run_b = (workspace.runs.get(run_id) for run_id in run_ids_of((a, b)))
    chosen = ProviderOptions.parse(options, "An option")
    if judge is None:
        if criteria or rubric or stop_early:
            raise EvalcoreError("`criteria`, `rubric` and `stop_early` need a `judge`.")
        return workspace.analysis.compare(run_a, run_b, metric, cluster_by, rater=rater)

    pairwise = workspace.pairwise
    plan = pairwise.plan(
        run_a,
        run_b,
        judge,
        chosen,
        judge_sample,
        criteria=criteria,
        rubric=rubric,
        stop_early=stop_early,
    )
    pairwise.check_comparison(plan, metric, cluster_by, rater)
    (job,) = workspace.jobs.execute(pairwise.create(plan), functions=plan.functions)
    try:
        comparison = pairwise.comparison(plan, metric, cluster_by, rater)
    except NoVotesError as error:
        raise NoVotesError(f"{error} {job.reason}") from None
    if job.cut_short:
        warnings.warn(job.reason, stacklevel=2)
    return comparison


@overload
def explain(a: RunRef, b: RunRef, **options: Any) -> Explanation: ...
@overload
def explain(a: RunRef, b: None = None, **options: Any) -> FailureExplanation: ...
def explain(
    a: RunRef,
    b: RunRef | None = None,
    *,
    metric: str | None = None,
    rater: str | None = None,
    cluster_by: str | None = None,
    judge: Model | None = None,
    judge_sample: int | None = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Explanation | FailureExplanation:
    """Say who wins, where and why, with only what held on cases that it was not found on.

    Args:
        a: A run's id, or an item of `Report.runs`.
        b: The other run. Every difference is B − A. Left out, the failures of `a` are explained.
        metric: What winning means, as in `compare`.
        rater: For preference, whose votes count, as in `compare`.
        cluster_by: A column. Cases with the same value in it are taken to be related.
        judge: A model that proposes themes, and labels held-out cases with them. Left out, the
            themes that were confirmed before are returned, at no cost.
        judge_sample: How many held-out cases it labels. By default it is 100.
        workspace: Where the runs are.
        **options: Limits on that model's calls, such as `budget_usd`.

    Returns:
        The explanation. Runs without scores or votes still get their traits and topics. For one
        run, its `reasons` are the kinds of failure.

    Raises:
        EvalcoreError: The runs share no case or no scorer, the cases are too few for a `judge` to
            confirm anything, or an option is not valid.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> who, where, why = evalcore.explain(a, b).summary
        >>> print(why)
        How their answers differ cannot be confirmed on only 10 pairs.
    """
    workspace = workspace or Workspace()
    runs = [workspace.runs.get(run_id) for run_id in run_ids_of([a] if b is None else [a, b])]
    chosen = ProviderOptions.parse(options, "An option")
    comparison = None
    if b is not None:
        comparison = workspace.explanations.comparison(runs[0], runs[1], metric, cluster_by, rater)
    elif metric or rater or cluster_by:
        raise EvalcoreError("`metric`, `rater` and `cluster_by` are for comparing runs. Name two.")
    if judge is not None:
        plan = workspace.reasons.plan(runs, judge, chosen, judge_sample, cluster_by=cluster_by)
        if not plan.is_done:
            job = workspace.reasons.create(plan)
            (job,) = workspace.jobs.execute(job, functions=plan.functions)
            if job.status != "completed":
                warnings.warn(job.reason, stacklevel=2)
    elif judge_sample is not None:
        raise EvalcoreError("`judge_sample` needs a `judge`.")
    if b is None:
        return workspace.reasons.failure_kinds(runs[0])
    return workspace.explanations.of(runs[0], runs[1], comparison, cluster_by)


def gate(
    definition: str | Path | Mapping[str, Any],
    *,
    cluster: object = None,
    workspace: Workspace | None = None,
) -> GateOutcome:
    """Run the stages of a gate, and hold each to its conditions.

    Args:
        definition: A gate file, or the same as a dict, in which models and scorers may be functions.
        cluster: A Dask cluster, as for `run`.
        workspace: Where the runs and the outcome are stored.

    Returns:
        The outcome. A gate that fails raises nothing: `GateOutcome.passed` is then False.

    Raises:
        EvalcoreError: A stage is not valid. Nothing has been paid for.

    Example:
        >>> import evalcore
        >>> stage = {"name": "all right", "dataset": "examples/tickets.csv", "output": "output_b"}
        >>> outcome = evalcore.gate({"stages": [stage]})
        >>> outcome.status, outcome.first_failed_stage
        ('decided', 'all right')
    """
    workspace = workspace or Workspace()
    gates = workspace.gates
    if isinstance(definition, Mapping):
        plan = gates.plan(Gate.parse(definition, "The gate"))
    else:
        plan = gates.plan(gates.read(definition), Path(definition).parent)
    with workspace.jobs.executor(cluster) as executor:
        return gates.run(plan, executor=executor)


def report(
    *of: RunRef | GateOutcome,
    title: str | None = None,
    metric: str | None = None,
    rater: str | None = None,
    workspace: Workspace | None = None,
) -> Report:
    """Make a report of stored runs, or of one gate's outcome.

    Args:
        *of: The ids of runs, items of `Report.runs`, or one `GateOutcome`. Two runs are compared,
            and more are ranked.
        title: Left out, it names the models and the dataset.
        metric: What to compare or rank the runs on, as in `compare`.
        rater: For preference, whose votes count alone: "people", one reviewer or one judge.
        workspace: Where the runs are.

    Returns:
        The report, which can be printed, saved in any format, or read as a DataFrame.

    Raises:
        EvalcoreError: A run does not exist, runs and a gate are mixed, or the runs cannot be
            compared on the metric or by the rater that was named.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> evalcore.report(a, title="March check").render("markdown").splitlines()[0]
        '## March check'
    """
    reports = (workspace or Workspace()).reports
    if len(of) == 1 and isinstance(of[0], GateOutcome):
        if metric or rater:
            raise EvalcoreError("A gate's report takes no metric or rater: its stages name those.")
        return reports.of_gate(of[0], title)
    runs = [item for item in of if not isinstance(item, GateOutcome)]
    if len(runs) < len(of):
        raise EvalcoreError("A report is of runs, or of one gate.")
    return reports.of_runs(run_ids_of(runs), title, metric=metric, rater=rater)


def leaderboard(
    *of: RunRef,
    metric: str | None = None,
    rater: str | None = None,
    title: str | None = None,
    workspace: Workspace | None = None,
) -> BoardReport[Leaderboard]:
    """Rank the models on a dataset, as the Leaderboard page does.

    Args:
        *of: The name of a stored dataset, on which each model's latest run is ranked. Or else two
            or more runs, as ids or as items of `Report.runs`.
        metric: What to rank the runs on, as in `compare`.
        rater: For preference, whose votes count alone: "people", one reviewer or one judge.
        title: Left out, it names the dataset.
        workspace: Where the runs are.

    Returns:
        The report, which can be printed, saved as JSON, HTML, Markdown, CSV or Excel, or read as a
        DataFrame. Its `board` has the figures.

    Raises:
        EvalcoreError: There are not two runs to rank, they are on different datasets or were scored
            differently, or they have neither scores nor votes.

    Example:
        >>> import evalcore
        >>> report = evalcore.run("examples/tickets.csv", scorers=["numeric"])
        >>> sorted(evalcore.leaderboard("tickets").to_dataframe()["model"])
        ['output_a', 'output_b']
    """
    leaderboards = (workspace or Workspace()).leaderboards
    return leaderboards.report(run_ids_of(of), metric=metric, rater=rater, title=title)
