"""The charts of the HTML report on runs."""

from collections.abc import Mapping, Sequence

from evalcore.analysis.comparison_records import Comparison, Gap
from evalcore.analysis.dataset_groups import by_dataset, names_with_datasets
from evalcore.analysis.metrics import metric_title
from evalcore.analysis.summaries import result_counts, summarise
from evalcore.records.base import Interval
from evalcore.records.runs import Run
from evalcore.records.text import percent
from evalcore.reports.charts import Chart, Mark, value_mark, values_chart
from evalcore.reports.colours import model_colours
from evalcore.reports.content import ReportContent
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import left_out_text
from evalcore.reports.win_rates import WinRates


def charts_by_subject(content: ReportContent) -> dict[str, list[Chart]]:
    """Return the charts on "scores" and those on "preference"."""
    colours = model_colours([*content.store.runs.all(), *content.runs])
    pair_colours = [colours[run.model] for run in content.runs[:2]]
    on_scores, on_preference = [], []
    if content.comparison and content.comparison.preference:
        on_preference.append(_win_rate_chart(content.comparison, *pair_colours))
    if content.score_comparison:
        on_scores.append(_gap_chart(content.score_comparison, *pair_colours))
    if content.spans_datasets:
        for name, runs in by_dataset(content.runs).items():
            chart = _runs_chart(runs, colours)
            on_scores.append(chart._replace(title=f"{chart.title} on {name}") if chart else None)
    else:
        on_scores.append(_runs_chart(content.runs, colours))
    return {
        "scores": [chart for chart in on_scores if chart],
        "preference": [chart for chart in on_preference if chart],
    }


def _win_rate_chart(comparison: Comparison, colour_a: str, colour_b: str) -> Chart | None:
    """Chart the verdict's win rate over all pairs and in each slice, with 50% in the middle."""
    if comparison.ci is None:
        return None
    win_rates = WinRates.of(comparison)
    gaps: list[tuple[str, Gap | Comparison, bool]] = [
        ("All pairs", comparison, comparison.winner is not None)
    ]
    gaps += [(f"{each.column}: {each.value}", each, each.flagged) for each in comparison.slices]
    marks = []
    for label, gap, is_clear in gaps:
        rate, interval = win_rates.of_gap(gap)
        if interval is None:
            continue
        leader_colour = colour_b if (gap.difference or 0) > 0 else colour_a
        marks.append(
            Mark(
                label=label,
                text=percent(rate),
                centre=round(100 * rate, 2),
                low=round(100 * interval[0], 2),
                high=round(100 * interval[1], 2),
                colour=leader_colour if is_clear else None,
            )
        )
    return Chart(
        title=f"Win rate of {win_rates.model}",
        ends=(f"← {win_rates.rival} is preferred", f"{win_rates.model} is preferred →"),
        zero=50,
        marks=marks,
    )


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
            colour=leader_colour if is_clear and not comparison.is_overruled else None,
        )

    unit = ", in points" if write.is_percentage else ""
    if comparison.is_overruled:
        unit += ", by the automatic grading alone"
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


def _runs_chart(runs: Sequence[Run], colours: Mapping[str, str]) -> Chart | None:
    return _mean_chart(runs, colours) or _pass_rate_chart(runs, colours)


def _mean_chart(runs: Sequence[Run], colours: Mapping[str, str]) -> Chart | None:
    """Chart the means on the file's own scale, if one rating graded all the runs."""
    main = runs[0].spec.scoring.main_file_score
    if main is None or main.scale.unit == "verdict":
        return None
    if len({run.spec.scoring.fingerprint for run in runs}) > 1:
        return None
    write = Notation(main.scale)
    marks = []
    for run, name in zip(runs, names_with_datasets(runs), strict=True):
        summary = summarise(run)
        mean, interval = summary.avg_score, summary.avg_score_ci
        if mean is not None and interval is not None:
            marks.append(value_mark(_label(run, name), mean, interval, write, colours[run.model]))
    if not marks:
        return None
    return values_chart(metric_title(main.name).capitalize() + write.basis, marks, write)


def _label(run: Run, name: str) -> str:
    left_out = left_out_text(result_counts(run))
    return f"{name} (leaves out {left_out})" if left_out else name


def _pass_rate_chart(runs: Sequence[Run], colours: Mapping[str, str]) -> Chart | None:
    marks = []
    for run, name in zip(runs, names_with_datasets(runs), strict=True):
        summary = summarise(run)
        rate, interval = summary.pass_rate, summary.pass_rate_ci
        if rate is not None and interval is not None:
            label = _label(run, name)
            marks.append(value_mark(label, rate, interval, Notation(), colours[run.model]))
    return values_chart("Pass rate", marks, Notation()) if marks else None
