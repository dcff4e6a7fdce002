"""A report as one HTML file that opens offline. It has no script, and fetches nothing."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

from evalcore.records.text import clip, printable
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.charts import Chart
from evalcore.reports.claim_examples import unsupported_answers
from evalcore.reports.colours import GREY
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import explained_outline
from evalcore.reports.sections import Outline, UnsupportedAnswers, byline
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.tables import without_empty_columns
from evalcore.reports.tables.suites import BEST_MARK, BETTER_MARK, WORSE_MARK
from evalcore.reports.writers.html_charts import charts_by_subject
from evalcore.reports.writers.report_format import ReportFormat

_EXAMPLES = 100
_CELL_CHARS = 3000
_MESSAGE_COLUMNS = ("Why", "Conditions")
"""The columns that hold our own messages. The others hold figures, or what was asked and answered."""


def write_html(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, charts, figures and example cases."""
    report = explained_outline(content, examples=_EXAMPLES, voted_examples=_EXAMPLES)
    report.byline = byline([run.dataset for run in content.runs], content.head.created_at)
    _write(report, charts_by_subject(content), unsupported_answers(content, _EXAMPLES), file)


def write_board_html(board: BoardContent, file: BinaryIO) -> None:
    """Write a board's verdict, charts, tables, notes and method."""
    _write(board.outline, board.charts, [], file)


def _write(
    report: Outline,
    charts: Mapping[str, list[Chart]],
    unsupported: Sequence[UnsupportedAnswers],
    file: BinaryIO,
) -> None:
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("evalcore.reports.writers", "."),
        autoescape=True,
        # A macro's result is markup, a subclass of str, whose texts have been through this already.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["clip"] = clip
    environment.filters["without_hints"] = without_hints
    environment.filters["without_empty_columns"] = without_empty_columns
    page = environment.get_template("report.html").render(
        report=report,
        unsupported=unsupported,
        charts=charts,
        line_classes={BETTER_MARK: "better", WORSE_MARK: "worse"},
        best_mark=BEST_MARK,
        grey=GREY,
        cell_chars=_CELL_CHARS,
        message_columns=_MESSAGE_COLUMNS,
    )
    file.write(page.encode())


HTML = ReportFormat(
    name="html",
    title="Web page to send",
    suffix=".html",
    mime="text/html",
    write=write_html,
    write_board=write_board_html,
)
