"""The command that teaches a judge from people's labels."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalcore.cli import judge_jobs, options
from evalcore.cli.advice import scoring_options
from evalcore.cli.output import INCOMPLETE, ReportTarget, say, show_json, show_text
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.jobs import Job
from evalcore.records.options import ProviderOptions
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.analysis.tuning.records import TuningResult


def tune(
    context: typer.Context,
    run_ids: options.RunIds,
    judge: Annotated[
        str | None,
        options.option(value="PROVIDER:NAME", help="The judge to teach. The runs' own."),
    ] = None,
    teacher: Annotated[
        str | None,
        options.option(value="PROVIDER:NAME", help="The model that proposes. The judge."),
    ] = None,
    rubric: Annotated[
        str | None, options.option(value="NAME|FILE", help="What to start from. The runs' own.")
    ] = None,
    criteria: Annotated[
        str | None, options.option(value="TEXT", help="For a pairwise judge, words to start from.")
    ] = None,
    labels: Annotated[
        Literal["marks", "choices"] | None,
        typer.Option(help="Learn from marks of pass or fail, or from choices between two answers."),
    ] = None,
    save: Annotated[
        bool, typer.Option("--save", help="Save the draft as a rubric, unless it did worse.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Save it even over a later version or another rubric.")
    ] = False,
    out: Annotated[
        Path | None, options.option(value="FILE", help="Write the draft as YAML or JSON.")
    ] = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    base_url: options.BaseUrl = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    no_cache: options.NoCache = False,
    dry_run: options.DryRun = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    price: options.Price = None,
    judge_price: options.JudgePrice = None,
    format: options.Plain = "text",
) -> None:
    """Draft a better rubric from a judge's disagreements with people, and test it on other labels."""
    from evalcore.workspace.tuning import TuningRequest

    if replace and not save:
        raise EvalcoreError("--replace goes with --save.")
    chosen, request = options.parse(context, ProviderOptions), options.parse(context, TuningRequest)
    workspace = Workspace()
    tuning = workspace.tuning
    if out:
        tuning.check_file(out)
        if rubric and Path(rubric).expanduser().resolve() == out.resolve():
            raise EvalcoreError(
                f"The draft would replace {out}, which this command reads. Give --out another name."
            )
    material = tuning.material([workspace.runs.get(run_id) for run_id in run_ids], request)
    plan = tuning.plan(material, request, chosen)
    if not dry_run and (result := tuning.without_test(plan)):
        show_result(result, format)
        if material.obstacle:
            say("Incomplete: nothing was paid for. To review: evalcore app, and then Blind review.")
            raise typer.Exit(INCOMPLETE)
        return

    estimate, notes = tuning.estimate(plan), tuning.notes(plan)
    text = tuning.estimate_text(plan, estimate)
    if plan.is_done:
        text += " To have it start afresh, add --no-cache."
    say(*notes)
    as_json = {"estimate": estimate, "notes": notes, "obstacle": plan.obstacle}
    judge_jobs.show_estimate(text, as_json, ReportTarget(format, None, None), dry_run=dry_run)
    if dry_run:
        return

    job, problem = plan.earlier, None
    if job is None or not plan.is_done:
        job = tuning.create(plan)
        problem = judge_jobs.work_on(workspace, job)
        job = workspace.jobs.get(job.id)
    result = tuning.result(job)
    show_result(result, format)
    if result.outcome != "unfinished":
        _hand_over_draft(workspace, job, out, save=save, replace=replace)
    if problem:
        say(f"Incomplete: {problem}")
        raise typer.Exit(INCOMPLETE)


def show_result(result: "TuningResult", format: str) -> None:
    """Print the verdict on a draft, its figures, and the draft itself."""
    from evalcore.reports.sentences.agreement_changes import agreement_text
    from evalcore.reports.sentences.tuning import draft_lines

    if format == "json":
        show_json(result)
        return
    lines = [result.verdict]
    if result.after.labels:
        lines += [
            f"Before: {agreement_text(result.before)}",
            f"After:  {agreement_text(result.after)}",
        ]
    if result.notes:
        lines += ["", *result.notes]
    if result.rubric:
        lines += ["", *draft_lines(result.rubric)]
    show_text(lines)


def _hand_over_draft(
    workspace: Workspace, job: Job, out: Path | None, *, save: bool, replace: bool
) -> None:
    """Write or save the draft if that was asked for, and say what to do next."""
    state = workspace.tuning.state(job)
    if state.draft is None:
        if out or save:
            say("There is no draft, so nothing was written or saved.")
        return
    reference = None
    if out:
        workspace.tuning.write(state.draft, out)
        say(f"Wrote the draft to {out}.")
        reference = str(out)
    if reason := workspace.tuning.reason_not_to_save(job):
        if save and job.status == "completed":
            raise EvalcoreError(reason)
        say(reason)
        return
    if save:
        try:
            saved = workspace.tuning.save(job, replace=replace)
        except NameTakenError as error:
            raise EvalcoreError(f"{error} To save it all the same, add --replace.") from None
        say(f"Saved the draft as version {saved.version} of “{saved.name}”.")
        reference = f"{saved.name}@{saved.version}"
    elif not out and (earlier := workspace.tuning.saved_version(job)):
        say(f"The draft was saved as version {earlier.version} of “{earlier.name}”.")
        reference = f"{earlier.name}@{earlier.version}"
    if reference is None:
        without = ", and without --no-cache" if job.policy.no_cache else ""
        say(
            "The draft is not saved. To keep it, run this command again with --save or --out FILE"
            f"{without}. Nothing is paid for twice."
        )
    else:
        command = _grading_command(workspace, job, reference, is_pairwise=state.basis == "choices")
        say(f"To grade the runs again with it: {shlex.join(command)}")


def _grading_command(
    workspace: Workspace, job: Job, rubric: str, *, is_pairwise: bool
) -> list[str]:
    """Build the command that has the same judge apply a rubric, beside any scorers of the runs."""
    judge = job.models[0]
    flags = ["--judge", judge.label, "--rubric", rubric]
    if judge.connection and judge.address_given:
        flags += ["--base-url", judge.connection.base_url]
    if is_pairwise:
        return ["evalcore", "compare", *job.run_ids[:2], *flags]
    run = workspace.runs.get(job.run_ids[-1])
    if run.spec.scoring.rubric:
        flags += scoring_options(run)
    if run.spec.scoring.judge_unscored:
        flags.append("--judge-unscored")
    return ["evalcore", "rescore", *job.run_ids, *flags]
