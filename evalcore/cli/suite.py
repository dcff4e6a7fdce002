"""The suite command."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalcore.cli import options
from evalcore.cli.advice import resume_job_advice
from evalcore.cli.output import INCOMPLETE, ReportTarget, progress_bar, say, show_json, show_text
from evalcore.records.calls import CallOptions
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.suites import Suite, SuiteRound
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.suites.plan import SuitePlan


def suite(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[FILE|SUITE]", show_default=False)] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Show its last table, and run nothing.")
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Finish its last round.")] = False,
    save: Annotated[
        bool,
        typer.Option("--save", help="Keep the file's suite in the workspace, and run nothing."),
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --save, replace a suite of the same title.")
    ] = False,
    add: Annotated[
        list[Path] | None,
        options.option(
            value="FILE", help="First make this file the next version of its dataset. Repeatable."
        ),
    ] = None,
    margin: Annotated[
        float | None,
        options.option(value="X", help="How much worse than the best a model may be. 0.05."),
    ] = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    dry_run: options.DryRun = False,
    cluster: options.Cluster = None,
    format: options.BoardFormat = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Run every model of a suite on every dataset, and mark what changed since the last time.

    Name a suite's file, or a saved suite. Without either, it lists the suites.
    """
    limits = options.chosen(context, CallOptions)
    _require_one_action(name, show=show, resume=resume, save=save, dry_run=dry_run, add=bool(add))
    if replace and not save:
        raise EvalcoreError("--replace goes only with --save.")
    if limits and (show or name is None):
        raise EvalcoreError("Budgets and limits apply only when a suite is run.")
    if margin is not None and not 0 <= margin <= 1:
        raise EvalcoreError("--margin is a fraction from 0 to 1, such as 0.05 for 5 points.")
    if out and (save or name is None):
        raise EvalcoreError("--out writes a suite's table, and this makes none.")
    target = ReportTarget(format, out, title, of_board=True)
    target.protect(name)
    workspace = Workspace()
    if name is None:
        _list_suites(workspace, as_json=format == "json")
    elif show:
        _protect_inputs(workspace, name, target)
        deliver_round(workspace, workspace.suites.last_round(name), target, margin)
    elif resume:
        resume_suite(name, limits, target, cluster, margin)
    else:
        found, file = workspace.suites.find(name)
        found = found.with_options(limits if margin is None else limits | {"margin": margin})
        if save:
            _save(workspace, found, file, replace=replace, as_json=format == "json")
            return
        target.protect(*_files_named(found, file), *(add or ()))
        if add and file:
            raise EvalcoreError("--add is for a saved suite. In a suite's file, change the paths.")
        if add:
            for path, dataset in zip(add, workspace.suites.add_files(name, add), strict=True):
                say(f"{path.name} is version {dataset.version} of “{dataset.name}”.")
        plan = workspace.suites.plan(found, file, local_files=file is not None)
        _carry_out(workspace, plan, target, cluster, dry_run=dry_run)


def _require_one_action(name: str | None, **actions: bool) -> None:
    chosen = [f"--{action.replace('_', '-')}" for action, is_on in actions.items() if is_on]
    if len(chosen) > 1:
        raise EvalcoreError(f"Choose one of {' and '.join(chosen)}.")
    if chosen and name is None:
        raise EvalcoreError(f"{chosen[0]} needs a suite's file or title.")


def _files_named(found: Suite, file: Path | None) -> Iterator[Path]:
    """Yield each path that a suite's file may mean, so that no report is written over one."""
    if file is None:
        return
    for written in found.datasets:
        entry = found.options_for(written)
        for name in (*entry.datasets, entry.outputs_file, entry.rubric):
            if isinstance(name, str):
                yield file.parent / Path(name).expanduser()
        for model in entry.models:
            if isinstance(model, str):
                yield file.parent / model.partition(":")[2]


def _protect_inputs(workspace: Workspace, name: str, target: ReportTarget) -> None:
    target.protect(name)
    if target.out and Path(name).is_file():
        target.protect(*_files_named(*workspace.suites.find(name)))


def _save(
    workspace: Workspace, found: Suite, file: Path | None, *, replace: bool, as_json: bool
) -> None:
    if file:
        found = found.replace(title=workspace.suites.title_of(file))
    try:
        saved = workspace.suites.save(found, replace=replace)
    except NameTakenError as error:
        raise EvalcoreError(f"{error} To go ahead, add --replace.") from None
    except EvalcoreError as error:
        raise EvalcoreError(
            f"{error} A saved suite can name only what the workspace holds, and no file."
        ) from None
    if as_json:
        show_json({"saved": saved.title})
    else:
        show_text([f"Saved the suite “{saved.title}”."])


def _list_suites(workspace: Workspace, *, as_json: bool) -> None:
    from evalcore.reports.tables import when

    saved = workspace.suites.all()
    latest = {each.title: each for each in reversed(workspace.suites.rounds())}
    rows, lines = [], []
    for title in workspace.suites.titles():
        last = latest.get(title)
        rows.append(
            {
                "title": title,
                "saved": title in saved,
                "file": last.file if last else None,
                "last_run": last.created_at if last else None,
                "status": last.status if last else None,
            }
        )
        source = "saved" if title in saved else f"from {(last and last.file) or 'Python'}"
        state = f"last run {when(last.created_at)}, {last.status}" if last else "not run yet"
        lines.append(f"{title} ({source}): {state}")
    if as_json:
        show_json({"suites": rows})
    else:
        show_text(lines or ["No suites yet. Run one with: evalcore suite FILE"])


def _carry_out(
    workspace: Workspace,
    plan: "SuitePlan",
    target: ReportTarget,
    cluster: str | None,
    *,
    dry_run: bool,
) -> None:
    """Say what a suite will cost, and unless that is all that was asked for, run it."""
    say(*plan.notes)
    total, by_dataset = workspace.suites.estimates(plan)
    if not dry_run:
        if total.calls:
            say(estimate_text(total, "suite"))
        with workspace.jobs.executor(cluster) as executor, progress_bar() as on_progress:
            suite_round = workspace.suites.run(plan, on_progress, executor)
        deliver_round(workspace, suite_round, target)
        return
    workspace.jobs.check_cluster(cluster)
    if target.format == "json":
        show_json(
            {"dry_run": True, "estimate": total, "estimates": by_dataset, "notes": plan.notes}
        )
    else:
        from evalcore.reports.sentences.suite_jobs import dataset_estimate_text

        lines = [dataset_estimate_text(name, each) for name, each in by_dataset.items()]
        show_text([*lines, estimate_text(total, "suite")])


def names_suite(name: str) -> bool:
    """Whether what was given in place of a run's id is a file, or the title of a suite."""
    if name.strip().removeprefix("#").isdecimal():
        return False
    return Path(name).suffix.lower() in (".yaml", ".yml") or bool(Workspace().suites.rounds(name))


def resume_suite(
    name: str,
    changes: Mapping[str, Any],
    target: ReportTarget,
    cluster: str | None,
    margin: float | None = None,
) -> None:
    """Finish the last round of a suite's file, or of a suite by its title."""
    workspace = Workspace()
    _protect_inputs(workspace, name, target)
    suite_round = workspace.suites.last_round(name)
    job = workspace.suites.job_of(suite_round)
    if job is None or job.live or workspace.jobs.can_resume(job):
        if job:
            say(*workspace.jobs.resume_notes(job.id, **changes))
        with workspace.jobs.executor(cluster) as executor, progress_bar() as on_progress:
            suite_round = workspace.suites.resume(
                suite_round, None, on_progress, executor, **changes
            )
    deliver_round(workspace, suite_round, target, margin)


def deliver_round(
    workspace: Workspace, suite_round: SuiteRound, target: ReportTarget, margin: float | None = None
) -> None:
    """Deliver a round's table. If it is not whole, say why and what can be done."""
    board = workspace.suites.board(suite_round, margin)
    target.deliver(workspace.reports.of_suite(board, target.title), default_format="summary")
    has_gaps = any(
        cell.partial
        or (cell.value is None and (cell.run or cell.since_last or cell.absence == "deleted"))
        for cell in board.cells
    )
    if suite_round.status == "completed" and not has_gaps:
        return
    job = workspace.suites.job_of(suite_round)
    if job and job.live:
        say(f"Incomplete: it is still running, as job {job.id}.")
    else:
        say(
            f"Incomplete: {suite_round.reason or 'some cells have no value, or only a partial one.'}"
        )
    if job and workspace.jobs.can_resume(job):
        say(resume_job_advice(job))
    raise typer.Exit(INCOMPLETE)
