"""One HTML file that opens offline: no script, and nothing to fetch."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from jinja2 import Environment, PackageLoader

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.summaries import summarise
from evalcore.records.text import clip, percent, points, printable
from evalcore.reports.colours import GREY, model_colours
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import outline
from evalcore.reports.sentences.comparisons import left_out_of

_EXAMPLES = 100
_CELL_CHARS = 3000


class Mark(NamedTuple):
    """An estimate and its interval, each as a percentage of the chart's width."""

    label: str
    text: str
    at: float
    low: float
    high: float
    colour: str | None
    """A model's own; None for a gap that is not clear."""


class Chart(NamedTuple):
    """Intervals on one axis."""

    title: str
    ends: tuple[str, str]
    zero: float | None
    marks: list[Mark]


def _charts(content: ReportContent) -> Iterator[Chart]:
    c, colours = content.comparison, model_colours([*content.store.runs.all(), *content.runs])
    if c and c.ci and c.difference is not None:
        rows = [("All cases", c.difference, c.ci, c.winner is not None)]
        rows += [
            (f"{s.column}: {s.value}", s.difference, s.ci, s.flagged) for s in c.slices if s.ci
        ]
        reach = max(abs(end) for _, _, ci, _ in rows for end in ci) * 1.05

        def across(value: float) -> float:
            return round(50 + 50 * value / reach, 2)

        marks = []
        for name, d, ci, real in rows:
            colour = colours[(c.b if d > 0 else c.a).model] if real else None
            marks.append(Mark(name, points(d), across(d), across(ci[0]), across(ci[1]), colour))
        yield Chart(
            f"Gap in {metric_title(c.metric)}, in points",
            (f"← {c.a.model} is better", f"{c.b.model} is better →"),
            50,
            marks,
        )
    marks = []
    for run in content.runs:
        summary = summarise(run)
        if summary.pass_rate is not None and summary.pass_rate_ci:
            rate, (low, high) = summary.pass_rate, summary.pass_rate_ci
            left_out = left_out_of(run)
            label = f"{run.model} (leaves out {left_out})" if left_out else run.model
            colour = colours[run.model]
            marks.append(Mark(label, percent(rate), 100 * rate, 100 * low, 100 * high, colour))
    if marks:
        yield Chart("Pass rate", ("0%", "100%"), None, marks)


def write_html(content: ReportContent, file: BinaryIO) -> None:
    """The verdict, charts, figures and regressions."""
    environment = Environment(
        loader=PackageLoader("evalcore.reports", "."),
        autoescape=True,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    environment.filters["clip"] = clip
    page = environment.get_template("report.html").render(
        report=outline(content, detailed=True, examples=_EXAMPLES),
        charts=list(_charts(content)),
        head=content.head,
        datasets=dict.fromkeys(
            f"{run.dataset.name}, version {run.dataset.version}" for run in content.runs
        ),
        grey=GREY,
        cell_chars=_CELL_CHARS,
    )
    file.write(page.encode())
