"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Context, Option

from evalcore.records.base import Record

RecordT = TypeVar("RecordT", bound=Record)


def option(*names: str, value: str, help: str) -> Any:
    """An option that takes a value. Without `names`, its flag follows from its parameter."""
    return Option(*names, metavar=value, help=help, show_default=False)


def chosen(context: Context, record: type[Record]) -> dict[str, Any]:
    """The options that the user gave a command, among those that are fields of `record`."""
    return {
        name: value
        for name, value in context.params.items()
        if name in record.model_fields and _is_given(value)
    }


def parse(context: Context, record: type[RecordT]) -> RecordT:
    """The options that the user gave a command, checked, as one frozen record."""
    return record.parse(chosen(context, record), "An option")


def _is_given(value: object) -> bool:
    """An option that was left out is None, an unset switch or an empty list. Zero is a value."""
    return value is not None and value is not False and value not in ([], ())


File = Annotated[Path, Argument(metavar="FILE", show_default=False)]
RunIds = Annotated[list[str], Argument(metavar="RUN...", show_default=False)]
Plain = Annotated[
    Literal["text", "json"], Option("--format", case_sensitive=False, help="How to print.")
]
Format = Annotated[
    Literal["text", "summary", "json", "markdown", "junit", "csv", "parquet", "xlsx", "html"]
    | None,
    Option("--format", case_sensitive=False, help="Left out, the ending of --out decides."),
]
BoardFormat = Annotated[
    Literal["text", "summary", "json", "markdown", "csv", "xlsx", "html"] | None,
    Option("--format", case_sensitive=False, help="Left out, the ending of --out decides."),
]
Out = Annotated[Path | None, option(value="FILE", help="Write the report to a file.")]
Metric = Annotated[
    str | None,
    option(
        value="NAME",
        help="pass_rate, score, preference, a scorer, a criterion or a file's score. By default, "
        "the pass rate, or else the file's first score, or else preference.",
    ),
]
Rater = Annotated[
    str | None,
    option(
        value="NAME",
        help="For preference, whose votes count: people, one reviewer or one judge. By default, "
        "people with the judge's help, or else whichever has voted.",
    ),
]
ClusterBy = Annotated[
    str | None, option(value="COLUMN", help="Cases with one value in it are related.")
]
Title = Annotated[str | None, option(value="TEXT", help="The report's title.")]

Input = Annotated[
    str | None, option("--input", value="COLUMN", help="The inputs. Guessed if left out.")
]
Expected = Annotated[str | None, option(value="COLUMN", help="The expected answers; '' for none.")]
Id = Annotated[str | None, option("--id", value="COLUMN", help="The cases' ids; '' for none.")]
Encoding = Annotated[
    str | None, option(value="NAME", help="The file's encoding. Guessed if left out.")
]
Sheet = Annotated[str | None, option(value="NAME", help="The sheet of a workbook.")]

Models = Annotated[
    list[str] | None,
    option(
        "--model",
        value="PROVIDER:NAME",
        help="Or a saved model, or endpoint:FILE.yaml. Repeatable.",
    ),
]
BaseUrl = Annotated[str | None, option(value="URL", help="The server of compatible:NAME.")]
Prompt = Annotated[
    str | None, option(value="TEMPLATE", help="Names columns, as in 'Translate: {input}'.")
]
System = Annotated[str | None, option(value="TEXT", help="The system prompt.")]
Tools = Annotated[
    str | None, option(value="FILE", help="Tools to offer in every case, as JSON or YAML.")
]
Temperature = Annotated[float | None, option(value="X", help="Sent only if given.")]
TopP = Annotated[float | None, option(value="X", help="Sent only if given.")]
Seed = Annotated[int | None, option(value="N", help="Sent only if given.")]
Effort = Annotated[str | None, option(value="LEVEL", help="Reasoning effort, such as low or high.")]
MaxTokens = Annotated[
    int | None, option(value="N", help="Cap on each reply. 16384 for paid models.")
]
Repeats = Annotated[int | None, option(value="N", help="Ask each case N times.")]

Scorers = Annotated[
    list[str] | None,
    option(
        "--scorer",
        value="NAME[:ARGUMENT]",
        help="Repeatable. By default answer. none runs no scorer.",
    ),
]
Extract = Annotated[
    str | None,
    option(value="RULE", help="First take answer, after:PHRASE, last-line or regex:PATTERN."),
]
Threshold = Annotated[float | None, option(value="T", help="Pass at this mean score, from 0 to 1.")]
Rubric = Annotated[
    str | None,
    option(
        value="NAME|FILE", help="default, correctness, code-review, content-quality or your own."
    ),
]
Judge = Annotated[str | None, option(value="PROVIDER:NAME", help="The model that judges.")]
Limit = Annotated[
    int | None,
    Option(
        metavar="N", min=1, help="Take a seeded random sample of N cases, the same for every model."
    ),
]
JudgeSample = Annotated[
    int | None, Option(metavar="N", min=1, help="Judge a seeded sample of N cases.")
]
JudgeUnscored = Annotated[
    bool, Option("--judge-unscored", help="Ask the judge only where the scorer cannot tell.")
]
JudgeMaxTokens = Annotated[
    int | None, option(value="N", help="Cap on each of the judge's replies.")
]

Concurrency = Annotated[
    int | None, option(value="N", help="Calls in flight over the whole command. 16; for Ollama, 1.")
]
Cluster = Annotated[
    str | None, option(value="ADDRESS", help="Score on the Dask cluster with this scheduler.")
]
Timeout = Annotated[float | None, option(value="SECONDS", help="For each call. 600.")]
Rpm = Annotated[
    int | None, option("--requests-per-minute", "--rpm", value="N", help="For each connection.")
]
Tpm = Annotated[
    int | None, option("--tokens-per-minute", "--tpm", value="N", help="For each connection.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Reuse no reply from an earlier run.")]
DryRun = Annotated[bool, Option("--dry-run", help="Check and estimate; call and store nothing.")]
StopEarly = Annotated[
    bool, Option("--stop-early", help="End once the better of two models is certain.")
]
BudgetUsd = Annotated[float | None, option(value="X", help="Stop at X dollars. 10.")]
BudgetTokens = Annotated[
    int | None, option(value="N", help="Stop at N output tokens of paid models.")
]
BudgetCalls = Annotated[
    int | None, option(value="N", help="Stop at N calls to endpoints, with retries. 10,000.")
]
Price = Annotated[str | None, option(value="IN,OUT", help="Dollars per million tokens.")]
JudgePrice = Annotated[str | None, option(value="IN,OUT", help="The same, for the judge alone.")]
Tags = Annotated[list[str] | None, option("--tag", value="TAG", help="Repeatable.")]
