"""Help that lists a command's many options under headings."""

from collections.abc import Collection
from typing import Any

from typer.core import TyperCommand

from evalcore.cli.file_flags import COLUMN_FLAGS, READING_FLAGS, SCORE_FLAGS
from evalcore.records.models import Settings
from evalcore.records.options import ProviderOptions

_SECTIONS: dict[str, Collection[str]] = {
    "Files": READING_FLAGS,
    "Columns (guessed if left out; FILE:COLUMN means one file's)": COLUMN_FLAGS,
    "Scores that are in the files": SCORE_FLAGS,
    "Models to call": {"models", "base_url", "repeats", *Settings.model_fields},
    "Scoring": (
        "scorers extract threshold rubric judge judge_sample judge_unscored judge_max_tokens"
    ).split(),
    "Limits and cost": {"dry_run", "limit", "stop_early", *ProviderOptions.model_fields},
}
"""The parameters under each heading. One that is listed twice goes under the first."""
_OTHERS = "Other options"


class GroupedCommand(TyperCommand):
    """A command whose help has sections. Typer itself has them only in its boxed style."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        lines: dict[str, list[tuple[str, str]]] = {title: [] for title in (*_SECTIONS, _OTHERS)}
        for parameter in self.get_params(ctx):
            line = parameter.get_help_record(ctx)
            if line and parameter.param_type_name == "option":
                titles = (title for title, names in _SECTIONS.items() if parameter.name in names)
                lines[next(titles, _OTHERS)].append(line)
        for title, of_section in lines.items():
            if of_section:
                with formatter.section(title):
                    formatter.write_dl(of_section)
