"""The functions that ask models, and score their answers."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evalcore.api.arguments import Model, Rows, RunRef, Scorer, dataset_source, run_ids_of, table_of
from evalcore.datasets import build
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.datasets import Dataset
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function, RunOptions
from evalcore.records.results import Answer, Result
from evalcore.records.rubrics import Rubric
from evalcore.records.thinking import split_thinking
from evalcore.reports.report import Report
from evalcore.scorers.functions import function_name
from evalcore.workspace import Workspace


def run(
    dataset: "str | Path | Dataset | Rows | Sequence[str | Path | Dataset]",
    *,
    models: Sequence[Model | Endpoint | dict[str, Any]] = (),
    outputs: Sequence[str] = (),
    scorers: Sequence[Scorer] = (),
    judge: Model | None = None,
    rubric: str | Rubric | None = None,
    limit: int | None = None,
    name: str = "dataset",
    cluster: object = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Report:
    """Score models or recorded outputs on a dataset, and store a run for each.

    Args:
        dataset: A file, a stored dataset or its name, a list of dicts, or a DataFrame. A list of
            files is joined into one dataset.
        models: Each is "PROVIDER:NAME", a saved model's name, or a function from prompt to text.
            An HTTP service is "endpoint:FILE.yaml", an `Endpoint`, or a dict of its fields.
        outputs: Columns of recorded outputs. With no model and no column, all of them are scored.
        scorers: Each is "NAME", "NAME:ARGUMENT", a dict of settings, or a function of
            `(output, case)`. Left out, it is "answer", or "tool_calls" where calls are expected.
            "none" stores the answers without scores.
        judge: The model that applies the rubric.
        rubric: A `Rubric`, a saved rubric's name, or a file.
        limit: The size of a seeded random sample of the cases, which is the same for every model.
            `extend` adds the others later.
        name: The name under which a list of dicts or a DataFrame is stored.
        cluster: The address of a Dask scheduler, or a Dask client. Its workers then do the scoring,
            and call your own functions. See docs/cluster.md.
        workspace: Where the runs are stored.
        **options: Any other option of the `run` command, such as `budget_usd` or `repeats`.
            `tools` is a list of declarations in any vendor's form, or a file of them.

    Returns:
        A report of the runs. With two, it holds their comparison. A case that fails to be answered
        or scored raises nothing: `Report.complete` is then False.

    Raises:
        EvalcoreError: The input is not valid. Nothing has been stored or paid for.

    Example:
        >>> import evalcore
        >>> report = evalcore.run("examples/tickets.csv", scorers=["numeric"])
        >>> [run.model for run in report.runs], report.complete
        (['output_a', 'output_b'], True)
    """
    workspace = workspace or Workspace()
    options.update(models=models, outputs=outputs, scorers=scorers, judge=judge, rubric=rubric)
    options.update(limit=limit)
    plan = workspace.runs.plan(
        dataset_source(name, dataset), RunOptions.parse(options, "An option")
    )
    for note in plan.notes:
        warnings.warn(note, stacklevel=2)
    with workspace.jobs.executor(cluster, plan.functions) as executor:
        job = workspace.runs.create(plan)
        workspace.jobs.execute(job, functions=plan.functions, executor=executor)
    return workspace.reports.of_runs(job.run_ids, explains_in_json=False)


def resume(
    *runs: RunRef,
    functions: Sequence[Function] = (),
    cluster: object = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Report:
    """Finish what is missing, errored or unscored in some runs. Nothing is paid for twice.

    Args:
        *runs: Their ids, or items of `Report.runs`.
        functions: The models, judges and scorers of your own that the runs used.
        cluster: A Dask cluster, as for `run`.
        workspace: Where the runs are.
        **options: New limits. A budget in dollars, tokens or calls counts from here on.

    Returns:
        A report of the runs as they now are.

    Raises:
        EvalcoreError: A run is still at work or was imported, or a function, a key or a server is
            missing.

    Example:
        >>> import evalcore
        >>> answers = {}
        >>> def model(prompt):
        ...     return answers[prompt]
        >>> rows = [{"input": "2 + 2?", "expected": "4"}]
        >>> first = evalcore.run(rows, models=[model], scorers=["numeric"])
        >>> answers["2 + 2?"] = "4"
        >>> first.complete, evalcore.resume(*first.runs, functions=[model]).complete
        (False, True)
    """
    workspace = workspace or Workspace()
    run_ids = run_ids_of(runs)
    by_name = {function_name(function): function for function in functions}
    notes = workspace.runs.resume_notes(run_ids, options)
    with workspace.jobs.executor(cluster, by_name) as executor:
        jobs = workspace.runs.reopen(run_ids, options, by_name)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        workspace.jobs.execute(*jobs, functions=by_name, executor=executor)
    return workspace.reports.of_runs(run_ids, explains_in_json=False)


def extend(
    *runs: RunRef,
    limit: int | None = None,
    functions: Sequence[Function] = (),
    cluster: object = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Report:
    """Give runs on a random sample more cases of their dataset. Only those are paid for.

    Args:
        *runs: Their ids, or items of `Report.runs`.
        limit: How many cases they are to have. Left out, they get the whole dataset.
        functions: The models, judges and scorers of your own that the runs used.
        cluster: A Dask cluster, as for `run`.
        workspace: Where the runs are.
        **options: New limits. A budget in dollars, tokens or calls counts from here on.

    Returns:
        A report of the runs as they now are. They keep their ids, corrections, tags and votes.

    Raises:
        EvalcoreError: A run is at work, was imported, belongs to a gate or has stopped early, or a
            function, a key or a server is missing.

    Example:
        >>> import evalcore
        >>> rows = [{"input": f"{n} + 1?", "expected": n + 1, "output": n + 1} for n in range(50)]
        >>> first = evalcore.run(rows, limit=10)
        >>> first.runs[0].summary.cases, evalcore.extend(*first.runs).runs[0].summary.cases
        (10, 50)
    """
    workspace = workspace or Workspace()
    run_ids = run_ids_of(runs)
    by_name = {function_name(function): function for function in functions}
    extension = workspace.runs.plan_extension(run_ids, limit=limit, **options)
    with workspace.jobs.executor(cluster, by_name) as executor:
        jobs = workspace.runs.extend(extension, by_name)
        for note in extension.notes:
            warnings.warn(note, stacklevel=2)
        workspace.jobs.execute(*jobs, functions=by_name, executor=executor)
    return workspace.reports.of_runs(run_ids, explains_in_json=False)


def judge(
    input: str,
    output: str,
    expected: str | None = None,
    *,
    context: str | Sequence[str] | None = None,
    judge: Model,
    rubric: str | Rubric = "default",
    workspace: Workspace | None = None,
    **options: Any,
) -> Result:
    """Grade one output by a rubric. No run is stored.

    Args:
        input: What was asked.
        output: The answer to grade.
        expected: The expected answer, which the judge is shown too.
        context: The passage or passages that the answer should rest on, as "groundedness" needs.
        judge: "PROVIDER:NAME", a saved model's name, or a function from prompt to text.
        rubric: A `Rubric`, a saved rubric's name, or a file.
        workspace: Whose rubrics, keys, cache and monthly budget to use.
        **options: Limits on the call, such as `budget_usd` or `base_url`.

    Returns:
        The result, whose `scores["rubric"]` has each criterion. If the judge gives no readable
        verdict, its status is "unscored".

    Raises:
        EvalcoreError: The input is not valid, or a budget or the provider stopped the call.

    Example:
        >>> import evalcore
        >>> from evalcore import Criterion, Rubric
        >>> rubric = Rubric(name="polite", criteria=[Criterion(name="polite", weight=1)])
        >>> def my_judge(prompt):
        ...     return '{"scores": {"polite": 2}}'
        >>> evalcore.judge("Hello?", "Go away.", judge=my_judge, rubric=rubric).status
        'failed'
    """
    row: dict[str, Any] = {"input": input, "output": output}
    if context is not None:
        row["context"] = context if isinstance(context, str) else list(context)
    if expected is not None:
        row["expected"] = expected
    return judge_many([row], judge=judge, rubric=rubric, workspace=workspace, **options)[0]


def judge_many(
    rows: Rows,
    *,
    judge: Model,
    rubric: str | Rubric = "default",
    workspace: Workspace | None = None,
    **options: Any,
) -> list[Result]:
    """Grade many outputs by a rubric, concurrently. No run is stored.

    Args:
        rows: Dicts or a DataFrame with "input", "output" and perhaps "expected" and "context".
        judge: "PROVIDER:NAME", a saved model's name, or a function from prompt to text.
        rubric: A `Rubric`, a saved rubric's name, or a file.
        workspace: Whose rubrics, keys, cache and monthly budget to use.
        **options: Limits on the calls, such as `budget_usd` or `concurrency`.

    Returns:
        A result for each row, in their order.

    Raises:
        EvalcoreError: The input is not valid, or a budget or the provider stopped the calls.

    Example:
        >>> import evalcore
        >>> from evalcore import Criterion, Rubric
        >>> rubric = Rubric(name="polite", criteria=[Criterion(name="polite", weight=1)])
        >>> def my_judge(prompt):
        ...     return '{"scores": {"polite": %d}}' % (9 if "please" in prompt else 2)
        >>> rows = [{"input": "Tea?", "output": "Yes, please."}, {"input": "Tea?", "output": "No."}]
        >>> [result.status for result in evalcore.judge_many(rows, judge=my_judge, rubric=rubric)]
        ['passed', 'failed']
    """
    table = table_of("rows", rows)
    if len(table.rows) != len(rows):
        raise EvalcoreError("A row to judge is empty.")
    roles = {"context": ColumnRole(role="context")} if "context" in table.columns else {}
    draft = build(table, Columns(outputs=("output",), model="", roles=roles))
    answers = []
    for case in draft.cases:
        (text,) = case.outputs.values()
        output, _thinking = split_thinking(text)
        answers.append((case, Answer(output)))
    chosen = RunOptions.parse({"judge": judge, "rubric": rubric, **options}, "An option")
    return (workspace or Workspace()).runs.try_out(draft, answers, chosen)


def list_models(
    provider: str, *, base_url: str | None = None, workspace: Workspace | None = None
) -> list[str]:
    """Ask a provider which models it offers. That also tests its address and key, at no cost.

    Args:
        provider: A provider such as "openai", or the name of a saved connection.
        base_url: The server's address, for the provider "compatible".
        workspace: Whose connections and keys to use.

    Returns:
        The names, without the provider's.

    Raises:
        EvalcoreError: The provider is unknown, lacks its key, or does not answer.

    Example:
        >>> import evalcore
        >>> evalcore.list_models("ollama")  # doctest: +SKIP
        ['llama3.2:latest']
    """
    return (workspace or Workspace()).models.on_offer(provider, base_url)
