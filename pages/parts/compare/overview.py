"""The overview of a comparison: the gap as a picture, the pass/fail square, and the tables."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, Slice
from evalcore.analysis.metrics import metric_title
from evalcore.records.runs import Run
from evalcore.records.text import count, points, points_range
from evalcore.reports import tables
from evalcore.reports.colours import GREY
from pages.common import charts, show
from pages.common.shell import workspace

CASES_TAB = "Cases"
_MOST_SLICES = 24
METHOD = """
Both models are scored on the same cases, and each case's difference is taken, so that hard cases
weigh on both alike. The **95% interval** is the range of true gaps that fit these cases. If it
spans zero, neither model is called better.

The interval is a paired t interval, padded with one imagined win and one imagined loss so that
few or all-equal cases never look certain. A run that could stop early gets a betting interval,
which stays valid whenever one stops.

**Slices** are the groups in your columns, and short, middling and long inputs. Try enough slices
and one looks odd by luck, so a slice is called real only after Holm's correction for the number
tried. Their drawn intervals are not corrected. The verdict names a slice only if its gap also
differs from that of the other cases.

**Repeated questions** count as one, however many rows ask them.
"""


@st.cache_data(max_entries=16, show_spinner="Comparing…")
def _compared(
    _a: Run, _b: Run, revisions: object, metric: str, cluster_by: str | None
) -> Comparison:
    return workspace().analysis.compare(_a, _b, metric, cluster_by)


def comparison(
    a: Run, b: Run, metric: str = "pass_rate", cluster_by: str | None = None
) -> Comparison:
    """Computed once for each state of the two runs and of the judges' votes."""
    return _compared(
        a, b, (a.revision, b.revision, workspace().reviews.judged_so_far()), metric, cluster_by
    )


def show_cases(kind: str, within: tuple[str, str] | None = None) -> None:
    """Open the cases of one kind."""
    st.session_state.update({"tab": CASES_TAB, "show": kind, "within": within, "search": ""})


def overview(c: Comparison, runs: Sequence[Run], colours: Mapping[str, str]) -> None:
    """`colours` are those of "a" and "b"."""
    if not c.paired_cases:
        return
    left, right = st.columns([5, 3], gap="medium")
    with left:
        _forest(c, colours)
    with right:
        _square(c)
        with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
            st.markdown(METHOD)
    show.table(tables.gaps_table(c))
    show.table(tables.costs_table(c))
    usage, calls = workspace().analysis.usage(runs)
    if calls and usage.cost_usd != 0:
        show.note(f"Both runs, judging included. {tables.usage_text(usage)}")
    if c.slices:
        with st.expander(f"All {len(c.slices)} slices, as a table", type="compact"):
            show.table(tables.slices_table(c), titled=False)


def _forest(c: Comparison, colours: Mapping[str, str]) -> None:
    if c.difference is None:
        return
    strongest = sorted(c.slices, key=lambda s: s.p_adjusted)[:_MOST_SLICES]
    slices = [s for s in c.slices if s in strongest]
    detail = f"{points(c.difference)} points ({points_range(c.ci)})"
    rows = [charts.Row("All cases", c.difference, c.ci, colours.get(c.winner or "", GREY), detail)]
    for s in slices:
        colour = colours["b" if s.difference > 0 else "a"] if s.flagged else GREY
        detail = (
            f"{points(s.difference)} points ({points_range(s.ci)}), {count(s.paired_cases, 'case')}"
        )
        rows.append(charts.Row(f"{s.column}: {s.value}", s.difference, s.ci, colour, detail))
    st.plotly_chart(
        charts.gaps(rows, c.a.model, c.b.model),
        key="forest",
        on_select=partial(_slice_clicked, slices),
        selection_mode="points",
        config=charts.CONFIG,
        alt=f"The gap in {metric_title(c.metric)} with its interval, overall and by slice",
    )
    st.caption(
        "Lines are 95% intervals. A filled dot is a real difference, allowing for the number of "
        "slices tried. Click a dot for its cases."
    )


def _slice_clicked(slices: list[Slice]) -> None:
    for point in st.session_state["forest"].selection.points:
        at = point["customdata"]
        show_cases("all", (slices[at - 1].column, slices[at - 1].value) if at else None)


def _square(c: Comparison) -> None:
    repeated = max(c.a.repeats, c.b.repeats) > 1
    rows = {
        "A passed": (("both right", c.both_passed), ("regressions", c.regressions)),
        "A failed": (("improvements", c.improvements), ("both wrong", c.both_failed)),
    }
    widths = [0.01 if repeated else 3, 6, 6]
    if not repeated:
        for column, title in zip(
            st.columns(widths, gap="xsmall"), ("", "B passed", "B failed"), strict=True
        ):
            column.caption(title, text_alignment="center")
    for title, cells in rows.items():
        first, *others = st.columns(widths, gap="xsmall", vertical_alignment="center")
        if not repeated:
            first.caption(title)
        for column, (kind, n) in zip(others, cells, strict=True):
            column.button(
                f"**{n:,}**  \n{kind}",
                on_click=show_cases,
                args=(kind,),
                width="stretch",
                wrap=True,
            )
    meaning = " Over its repeats, a regression passed less often in B, and an improvement more."
    show.note(
        f"A is {c.a.model}, and B is {c.b.model}.{meaning * repeated} Click a square for its cases."
    )
