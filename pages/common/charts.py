"""Charts. They take records and give figures, and know nothing of Streamlit."""

import html
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from evalcore.analysis.trends import COST, LATENCY, Point
from evalcore.records.base import Interval
from evalcore.records.text import clip, dollars, duration, percent, percent_range
from evalcore.reports.colours import GREY

Figure = Any


def _text(text: str, limit: int = 42) -> str:
    return html.escape(clip(text, limit), quote=False)


def _figure(height: int, **layout: Any) -> Figure:
    margin = {"l": 8, "r": 10, "t": 10, "b": 10}
    return go.Figure(
        layout={
            "height": height,
            "margin": margin,
            "showlegend": False,
            "dragmode": False,
            **layout,
        }
    )


def _whiskers(
    values: Sequence[float], intervals: Sequence[Interval | None], colour: str
) -> dict[str, Any]:
    ends = [(ci or (value, value), value) for ci, value in zip(intervals, values, strict=True)]
    return {
        "array": [max(0.0, ci[1] - value) for ci, value in ends],
        "arrayminus": [max(0.0, value - ci[0]) for ci, value in ends],
        "color": colour,
        "thickness": 2,
        "width": 4,
    }


class Row(NamedTuple):
    """An estimate with its interval."""

    label: str
    value: float
    ci: Interval | None
    colour: str
    detail: str


def intervals(rows: Sequence[Row], **xaxis: Any) -> Figure:
    """A line for each row, from the top. A click on a dot gives its number as `customdata`."""
    labels = {"tickvals": list(range(len(rows))), "ticktext": [_text(row.label) for row in rows]}
    figure = _figure(
        75 + 30 * max(2, len(rows)),  # Any lower, and the axis title runs into the ticks.
        xaxis={"fixedrange": True, "showgrid": True, **xaxis},
        yaxis={
            **labels,
            "range": [len(rows) - 0.4, -0.6],
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )
    for colour in dict.fromkeys(row.colour for row in rows):
        own = {at: row for at, row in enumerate(rows) if row.colour == colour}
        values = [row.value for row in own.values()]
        figure.add_scatter(
            x=values,
            y=list(own),
            customdata=list(own),
            mode="markers",
            marker={
                "size": 12,
                "color": colour,
                "symbol": "circle" if colour != GREY else "circle-open-dot",
            },
            error_x=_whiskers(values, [row.ci for row in own.values()], colour),
            hovertext=[_text(row.detail, 150) for row in own.values()],
            hoverinfo="text",
        )
    return figure


def gaps(rows: Sequence[Row], a: str, b: str) -> Figure:
    """A forest plot of B − A, in points, around zero."""
    scaled = [
        r._replace(value=r.value * 100, ci=r.ci and (r.ci[0] * 100, r.ci[1] * 100)) for r in rows
    ]
    reach = 1.1 * max(abs(end) for row in scaled for end in (*(row.ci or ()), row.value, 1))
    title = f"← {_text(a, 22)} better · points · {_text(b, 22)} better →"
    figure = intervals(scaled, range=[-reach, reach], title={"text": title, "font": {"size": 12}})
    return figure.add_vline(0, line={"color": GREY, "width": 1.5})


def value_text(metric: str, value: float) -> str:
    """A point on a trend."""
    return (
        duration(value)
        if metric == LATENCY
        else dollars(value)
        if metric == COST
        else percent(value)
    )


def trend(
    points: Sequence[Point],
    metric: str,
    colours: Mapping[str, str],
    baseline: str | None,
    *,
    by_time: bool,
) -> Figure:
    """A line for each model, broken wherever the yardstick changed."""
    axis = {LATENCY: {"ticksuffix": " ms"}, COST: {"tickprefix": "$"}}.get(
        metric, {"tickformat": ".0%"}
    )
    figure = _figure(
        420,
        showlegend=True,
        legend={"orientation": "h", "y": 1.1},
        yaxis={**axis, "fixedrange": True},
        xaxis={"title": "Time"}
        if by_time
        else {"title": "Run", "type": "category", "categoryarray": [p.run_id for p in points]},
    )

    def x(point: Point) -> object:
        return point.time.astimezone().replace(tzinfo=None) if by_time else point.run_id

    for model in dict.fromkeys(point.model for point in points):
        own, colour = [point for point in points if point.model == model], colours[model]
        line = [step for p in own for step in ([None, p] if p.new_yardstick else [p])]
        shared = {"legendgroup": model, "name": _text(model)}
        figure.add_scatter(
            x=[p and x(p) for p in line],
            y=[p and p.value for p in line],
            mode="lines",
            line={"color": colour},
            hoverinfo="skip",
            **shared,
        )
        values = [p.value for p in own]
        figure.add_scatter(
            x=[x(p) for p in own],
            y=values,
            customdata=[p.run_id for p in own],
            showlegend=False,
            mode="markers",
            marker={
                "color": colour,
                "size": [15 if p.drop or p.run_id == baseline else 10 for p in own],
                "symbol": [_symbol(p, baseline) for p in own],
            },
            error_y=_whiskers(values, [p.ci for p in own], colour) | {"thickness": 1},
            hovertext=[
                _text(
                    f"Run {p.run_id}: {value_text(metric, p.value)} ({percent_range(p.ci)}) {p.remarks}",
                    200,
                )
                for p in own
            ],
            hoverinfo="text",
            **shared,
        )
    changed = [p for p in points if p.changes]
    figure.update_layout(
        shapes=[
            {
                "type": "line",
                "x0": at,
                "x1": at,
                "yref": "paper",
                "y0": 0,
                "y1": 1,
                "line": {"color": GREY, "dash": "dot", "width": 1},
            }
            for at in (x(p) if by_time else points.index(p) for p in changed)
        ]
    )
    return figure


def _symbol(point: Point, baseline: str | None) -> str:
    shape = "star" if point.run_id == baseline else "triangle-down" if point.drop else "circle"
    return shape + "-open" * point.partial


def against_cost(rows: Sequence[Row], costs: Sequence[float]) -> Figure:
    """Quality against what a thousand answers cost."""
    figure = _figure(
        340,
        xaxis={"title": "Cost of 1,000 answers", "tickprefix": "$", "rangemode": "tozero"},
        yaxis={"tickformat": ".0%"},
        showlegend=True,
    )
    for row, cost in zip(rows, costs, strict=True):
        figure.add_scatter(
            x=[cost],
            y=[row.value],
            name=_text(row.label),
            mode="markers",
            marker={"size": 13, "color": row.colour},
            error_y=_whiskers([row.value], [row.ci], row.colour),
        )
    return figure


CONFIG = {"displayModeBar": False}
