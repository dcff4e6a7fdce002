"""A report as one HTML file that opens offline. It has no script, and fetches nothing."""

from typing import BinaryIO

from evalcore.records.text import clip, printable
from evalcore.reports.claim_examples import unsupported_answers
from evalcore.reports.colours import GREY
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import explained_outline
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.writers.html_charts import charts_by_subject
from evalcore.reports.writers.report_format import ReportFormat

_EXAMPLES = 100
_CELL_CHARS = 3000
_MESSAGE_COLUMNS = ("Why", "Conditions")
"""The columns that hold our own messages. The others hold figures, or what was asked and answered."""


def write_html(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, charts, figures and example cases."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("evalcore.reports.writers", "."),
        autoescape=True,
        # A macro's result is markup, a subclass of str, whose texts have been through this already.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["clip"] = clip
    environment.filters["without_hints"] = without_hints
    datasets = [f"{run.dataset.name}, version {run.dataset.version}" for run in content.runs]
    page = environment.get_template("report.html").render(
        report=explained_outline(content, examples=_EXAMPLES, voted_examples=_EXAMPLES),
        unsupported=unsupported_answers(content, _EXAMPLES),
        charts=charts_by_subject(content),
        head=content.head,
        datasets=dict.fromkeys(datasets),
        grey=GREY,
        cell_chars=_CELL_CHARS,
        message_columns=_MESSAGE_COLUMNS,
    )
    file.write(page.encode())


HTML = ReportFormat(
    name="html", title="Web page to send", suffix=".html", mime="text/html", write=write_html
)
