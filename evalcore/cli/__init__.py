"""The command line. Commands show and ask; the workspace does the work."""

import io
import signal
import sys

import typer

from evalcore.cli import (
    backup,
    dashboard,
    data,
    delete,
    detectors,
    explain,
    gate,
    jobs,
    rename,
    results,
    runs,
    safety,
    settings,
    suite,
    tune,
    votes,
)
from evalcore.cli.help import GroupedCommand
from evalcore.cli.output import BAD_INPUT, INCOMPLETE, say
from evalcore.cli.standard_output import silence
from evalcore.records.errors import EvalcoreError
from evalcore.records.version import __version__

cli = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    help="Compare language models, and get a verdict you can defend. With no command, open the dashboard.",
    epilog="Exit status: 0 done, 1 a gate failed, 2 bad input, 3 incomplete. The workspace is EVALCORE_HOME.",
)
cli.command("app")(dashboard.dashboard)
cli.command("import", cls=GroupedCommand)(data.import_file)
cli.command("run", cls=GroupedCommand)(runs.run)
cli.command("runs")(data.list_runs)
cli.command("resume")(runs.resume)
cli.command("extend")(runs.extend)
cli.command("rescore")(runs.rescore)
cli.command("compare")(results.compare)
cli.command("explain")(explain.explain)
cli.command("tune")(tune.tune)
cli.command("report")(results.report)
cli.command("leaderboard")(results.leaderboard)
cli.command("votes")(votes.votes)
cli.command("gate")(gate.gate)
cli.command("suite")(suite.suite)
cli.command("jobs")(jobs.jobs)
cli.command("scan")(safety.scan)
cli.command("rules")(safety.rules)
cli.command("detectors")(detectors.detectors)
cli.command("benchmarks")(detectors.benchmarks)
cli.command("models")(data.list_models)
cli.command("settings")(settings.settings)
cli.command("rename")(rename.rename)
cli.command("delete")(delete.delete)
cli.command("backup")(backup.backup)
cli.command("restore")(backup.restore)
cli.command("work", hidden=True)(jobs.work)


def main() -> None:
    """Run a command, and turn errors into a message and an exit status."""
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"evalcore {__version__}")
        return
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments.insert(0, "app")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # CI cancels with SIGTERM, and shells start background jobs deaf to SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, _on_closed_terminal)
    try:
        cli(arguments, prog_name="evalcore")
    except EvalcoreError as error:
        say(f"Error: {error}")
        sys.exit(BAD_INPUT)
    except SystemExit as exit_:
        sys.exit(INCOMPLETE if exit_.code == 128 + signal.SIGINT else exit_.code)


def _on_closed_terminal(number: int, _frame: object) -> None:
    """Stop as on one Ctrl-C, so that the calls in flight are kept, and print nothing more."""
    signal.signal(number, signal.SIG_IGN)  # The terminal and the shell each send it.
    silence(sys.stdout)
    silence(sys.stderr)
    signal.raise_signal(signal.SIGINT)
