"""A report as one HTML file that opens offline. It has no script, and fetches nothing."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import metric_title
from evalcore.analysis.pairing import distinct_names
from evalcore.analysis.summaries import result_counts, summarise
from evalcore.records.base import Interval
from evalcore.records.runs import Run
from evalcore.records.text import clip, percent, printable
from evalcore.reports.colours import GREY, model_colours
from evalcore.reports.content import ReportContent
from evalcore.reports.notation import Notation
from evalcore.reports.outline import outline
from evalcore.reports.sentences.caveats import left_out_text
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.writers.report_format import ReportFormat

_EXAMPLES = 100
_CELL_CHARS = 3000
_MESSAGE_COLUMNS = ("Why", "Conditions")
"""The columns that hold our own messages. The others hold figures, or what was asked and answered."""


class Mark(NamedTuple):
    """An estimate and its interval, each placed as a percentage of the chart's width."""

    label: str
    text: str
    centre: float
    low: float
    high: float
    colour: str | None
    """The colour of a model. It is None for a gap that is not clear."""


class Chart(NamedTuple):
    """Intervals on one axis."""

    title: str
    ends: tuple[str, str]
    """The labels of the axis's left and right ends."""
    zero: float | None
    """Where to draw the line of no difference, if there is one."""
    marks: list[Mark]


def write_html(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, charts, figures and example cases."""
    from jinja2 import Environment, PackageLoader

    environment = Environment(
        loader=PackageLoader("evalcore.reports.writers", "."),
        autoescape=True,
        finalize=lambda value: printable(value) if isinstance(value, str) else value,
    )
    environment.filters["clip"] = clip
    environment.filters["without_hints"] = without_hints
    datasets = [f"{run.dataset.name}, version {run.dataset.version}" for run in content.runs]
    page = environment.get_template("report.html").render(
        report=outline(content, detailed=True, examples=_EXAMPLES),
        charts=_charts(content),
        head=content.head,
        datasets=dict.fromkeys(datasets),
        grey=GREY,
        cell_chars=_CELL_CHARS,
        message_columns=_MESSAGE_COLUMNS,
    )
    file.write(page.encode())


def _charts(content: ReportContent) -> list[Chart]:
    colours = model_colours([*content.store.runs.all(), *content.runs])
    charts = []
    if content.comparison:
        colour_a, colour_b = colours[content.runs[0].model], colours[content.runs[1].model]
        charts.append(_gap_chart(content.comparison, colour_a, colour_b))
    charts.append(_mean_chart(content.runs, colours) or _pass_rate_chart(content.runs, colours))
    return [chart for chart in charts if chart is not None]


def _gap_chart(comparison: Comparison, colour_a: str, colour_b: str) -> Chart | None:
    """Chart the gap over all cases and in each slice, on an axis with zero in the middle."""
    if comparison.ci is None or comparison.difference is None:
        return None
    write = Notation(comparison.units)
    intervals = [comparison.ci] + [slice_.ci for slice_ in comparison.slices if slice_.ci]
    reach = 1.05 * max(max(abs(low), abs(high)) for low, high in intervals)

    def across(value: float) -> float:
        return round(50 + 50 * value / reach, 2)

    def mark(label: str, gap: float, ci: Interval, *, is_clear: bool) -> Mark:
        leader_colour = colour_b if gap > 0 else colour_a
        return Mark(
            label=label,
            text=write.gap(gap),
            centre=across(gap),
            low=across(ci[0]),
            high=across(ci[1]),
            colour=leader_colour if is_clear else None,
        )

    unit = ", in points" if write.is_percentage else ""
    has_winner = comparison.winner is not None
    marks = [mark("All cases", comparison.difference, comparison.ci, is_clear=has_winner)]
    for slice_ in comparison.slices:
        if slice_.ci:
            label = f"{slice_.column}: {slice_.value}"
            marks.append(mark(label, slice_.difference, slice_.ci, is_clear=slice_.flagged))
    return Chart(
        title=f"Gap in {metric_title(comparison.metric)}{write.basis}{unit}",
        ends=(f"← {comparison.a.model} is better", f"{comparison.b.model} is better →"),
        zero=50,
        marks=marks,
    )


def _mean_chart(runs: Sequence[Run], colours: Mapping[str, str]) -> Chart | None:
    """Chart the means on the file's own scale, if one rating graded all the runs."""
    main = runs[0].spec.scoring.main_file_score
    if main is None or main.scale.unit == "verdict":
        return None
    if len({run.spec.scoring.fingerprint for run in runs}) > 1:
        return None
    scale, write = main.scale, Notation(main.scale)

    def across(fraction: float) -> float:
        return 100 * (scale.value_of(fraction) - scale.low) / (scale.high - scale.low)

    marks = []
    for run, name in zip(runs, distinct_names(runs), strict=True):
        summary = summarise(run)
        if summary.avg_score is None or summary.avg_score_ci is None:
            continue
        marks.append(
            Mark(
                label=_label(run, name),
                text=write.value(summary.avg_score),
                centre=across(summary.avg_score),
                low=across(summary.avg_score_ci[0]),
                high=across(summary.avg_score_ci[1]),
                colour=colours[run.model],
            )
        )
    if not marks:
        return None
    title = metric_title(main.name).capitalize() + write.basis
    return Chart(title=title, ends=(f"{scale.low:g}", f"{scale.high:g}"), zero=None, marks=marks)


def _label(run: Run, name: str) -> str:
    left_out = left_out_text(result_counts(run))
    return f"{name} (leaves out {left_out})" if left_out else name


def _pass_rate_chart(runs: Sequence[Run], colours: Mapping[str, str]) -> Chart | None:
    marks = []
    for run, name in zip(runs, distinct_names(runs), strict=True):
        summary = summarise(run)
        if summary.pass_rate is None or summary.pass_rate_ci is None:
            continue
        low, high = summary.pass_rate_ci
        marks.append(
            Mark(
                label=_label(run, name),
                text=percent(summary.pass_rate),
                centre=100 * summary.pass_rate,
                low=100 * low,
                high=100 * high,
                colour=colours[run.model],
            )
        )
    if not marks:
        return None
    return Chart(title="Pass rate", ends=("0%", "100%"), zero=None, marks=marks)


HTML = ReportFormat(
    name="html", title="Web page to send", suffix=".html", mime="text/html", write=write_html
)
