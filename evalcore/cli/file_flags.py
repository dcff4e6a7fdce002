"""The flags that say how files are read, which `run` and `import` share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from evalcore.cli.options import Encoding, Expected, Id, Input, Sheet, option


def _one(*names: str, value: str = "COLUMN", help: str) -> Any:
    return Annotated[str | None, option(*names, value=value, help=help)]


def _many(*names: str, value: str = "COLUMN", help: str) -> Any:
    return Annotated[list[str] | None, option(*names, value=value, help=help)]


READING_FLAGS = {
    "match": _one(help="What joins the files. By default an id, or else the input."),
    "model_names": _many(
        "--model-name", value="OLD=NEW", help="Rename a recorded model. Repeatable."
    ),
    "outputs_file": _one(value="FILE", help="One more file, which holds recorded outputs."),
    "encoding": Encoding,
    "sheet": Sheet,
    "header_row": Annotated[
        int | None, option(value="N", help="The header's row; 0 if there is none.")
    ],
}
COLUMN_FLAGS = {
    "input": Input,
    "expected": Expected,
    "id": Id,
    "outputs": _many("--output", help="Recorded outputs, or their model. Repeatable."),
    "model_column": _one(help="The model of each row; '' for none."),
    "instruction": _many(help="Sent before the input; '' for none."),
    "system_column": _many(help="Each case's system text; '' for none."),
    "context": _many(help="Sent with the input. Repeatable; '' for none."),
    "tools_column": _many(help="The tools that each case offers; '' for none."),
    "tool_calls": _many(help="An output's tool calls, or COLUMN=OUTPUT; '' for none."),
    "retrieved": _many(help="Retrieved documents' ids, or COLUMN=OUTPUT; '' for none."),
    "relevant": _many(help="The relevant documents' ids; '' for none."),
    "option_columns": _many("--option", help="An option, or a list of them. Repeatable."),
    "expected_as": _one(
        value="HOW", help="The right option is a letter, text, from-0, from-1, added or none."
    ),
    "other": _many(help="A column that has no role. Repeatable."),
}
SCORE_FLAGS = {
    "scores": _many(
        "--score", help="The file's own scores, or COLUMN=OUTPUT. Repeatable; '' for none."
    ),
    "humans": _many("--human", help="People's grades or choices. Repeatable."),
    "scale": _one(value="LOW,HIGH", help="The scale of the file's scores."),
    "pass_mark": Annotated[float | None, option(value="X", help="The worst score that passes.")],
    "blank_means": _one(value="no|yes|missing", help="A blank in a score of ticks and blanks."),
    "lower_is_better": _many(value="SCORE", help="A score in which less is better. Repeatable."),
    "higher_is_better": _many(value="SCORE", help="A score in which more is better. Repeatable."),
}
FILE_FLAGS = READING_FLAGS | COLUMN_FLAGS | SCORE_FLAGS
"""The type of each flag, by the field of `FileOptions` that it fills."""


def with_file_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags in `FILE_FLAGS`. It reads their values from its Typer context."""

    @functools.wraps(command)
    def with_flags(**arguments: object) -> None:
        command(**{name: value for name, value in arguments.items() if name not in FILE_FLAGS})

    signature = inspect.signature(command)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
        for name, flag in FILE_FLAGS.items()
    ]
    parameters = [*signature.parameters.values(), *added]
    with_flags.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return with_flags
