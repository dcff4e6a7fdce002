"""The overview of a comparison: the gap as a picture, the pass/fail square, and the tables."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, Slice
from evalcore.analysis.metrics import metric_title
from evalcore.analysis.paired_values import CaseFilter
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports import tables
from evalcore.reports.colours import GREY
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.comparisons import unsliced_text
from pages.common import address, charts, show
from pages.common.shell import workspace

_MAX_PLOTTED_SLICES = 24
_PREFERENCE_LABELS: dict[CaseFilter, str] = {
    "regressions": "A preferred",
    "improvements": "B preferred",
    "both wrong": "Tied",
    "both right": "Evenly split",
    "errors": "No choice",
}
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
def _cached_comparison(
    _a: Run, _b: Run, cache_key: object, metric: str | None, cluster_by: str | None
) -> Comparison:
    return workspace().analysis.compare(_a, _b, metric, cluster_by)


def comparison(
    a: Run, b: Run, metric: str | None = None, cluster_by: str | None = None
) -> Comparison:
    """Compare two runs. The result is cached until either run changes, or a judge votes."""
    cache_key = (a.revision, b.revision, a.model, b.model, workspace().reviews.revision())
    return _cached_comparison(a, b, cache_key, metric=metric, cluster_by=cluster_by)


def show_cases(kind: CaseFilter, within: Slice | None = None) -> None:
    """Open the Cases tab on the cases of one kind, perhaps within one slice."""
    slice_name = slice_label(within) if within else None
    address.update(tab="cases", show=kind, slice=slice_name, search=None, case=None)


def slice_label(slice_: Slice) -> str:
    """Return what the page and its address call a slice."""
    return f"{slice_.column}: {slice_.value}"


def filter_label(kind: CaseFilter, result: Comparison) -> str:
    """Return what the page calls a kind of case. With a file's ratings, two of the kinds are ties."""
    if result.rater:
        return _PREFERENCE_LABELS.get(kind, kind.capitalize())
    if result.units and result.units.unit != "verdict":
        if kind == "both right":
            return "Tied and passing"
        if kind == "both wrong":
            return "Tied and failing"
    return "No score" if kind == "errors" else kind.capitalize()


def overview(result: Comparison, runs: Sequence[Run], colours: Mapping[str, str]) -> None:
    """Show the Overview tab. `colours` holds the two models' colours, under "a" and "b"."""
    if not result.paired_cases:
        return
    left, right = st.columns([5, 3], gap="medium")
    with left:
        _forest_plot(result, colours)
        show.verbatim_note(unsliced_text(runs[0].dataset))
    with right:
        _outcome_square(result)
        with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
            st.markdown(METHOD)
    show.table(tables.gaps_table(result))
    show.table(tables.costs_table(result))
    usage, operations = workspace().analysis.usage(runs)
    if operations and usage.cost_usd != 0:
        show.note(f"Both runs, judging included. {tables.usage_text(usage)}")
    if result.slices:
        with st.expander(f"All {len(result.slices)} slices, as a table", type="compact"):
            show.table(tables.slices_table(result), titled=False)


def _forest_plot(result: Comparison, colours: Mapping[str, str]) -> None:
    """Plot the gap over all cases, and below it the gaps of the slices with the best evidence."""
    if result.difference is None:
        return
    strongest = sorted(result.slices, key=lambda slice_: slice_.p_adjusted)[:_MAX_PLOTTED_SLICES]
    slices = [slice_ for slice_ in result.slices if slice_ in strongest]
    write = Notation(result.units)
    all_cases = charts.IntervalRow(
        label="All cases",
        value=result.difference,
        ci=result.ci,
        colour=colours[result.winner] if result.winner else GREY,
        detail=f"{write.gap(result.difference)}{write.points} ({write.gaps(result.ci)})",
    )
    rows = [all_cases] + [_slice_row(slice_, colours) for slice_ in slices]
    st.plotly_chart(
        charts.gaps(rows, result.a.model, result.b.model, write),
        key="forest",
        on_select=partial(_open_clicked_slice, slices),
        selection_mode="points",
        config=charts.CONFIG,
        alt=f"The gap in {metric_title(result.metric)} with its interval, overall and by slice",
    )
    st.caption(
        "Lines are 95% intervals. A filled dot is a real difference, allowing for the number of "
        "slices tried. Click a dot for its cases."
    )
    if len(slices) < len(result.slices):
        st.caption(
            f"These are the {len(slices)} clearest of {len(result.slices)} slices. The table at "
            "the end of this tab has them all."
        )


def _slice_row(slice_: Slice, colours: Mapping[str, str]) -> charts.IntervalRow:
    leader = "b" if slice_.difference > 0 else "a"
    cases = count(slice_.paired_cases, "case")
    write = Notation(slice_.units)
    return charts.IntervalRow(
        label=slice_label(slice_),
        value=slice_.difference,
        ci=slice_.ci,
        colour=colours[leader] if slice_.flagged else GREY,
        detail=f"{write.gap(slice_.difference)}{write.points} ({write.gaps(slice_.ci)}), {cases}",
    )


def _open_clicked_slice(slices: list[Slice]) -> None:
    for point in st.session_state["forest"].selection.points:
        row = point["customdata"]
        if row == 0:
            show_cases("all")
        else:
            # The first row is "All cases", so the slices start at row 1.
            show_cases("all", slices[row - 1])


def _outcome_square(result: Comparison) -> None:
    """Show four buttons that count the cases by whether A passed and whether B passed."""
    # With repeats or a file's ratings a case does not simply pass or fail, so there are no labels.
    repeated = max(result.a.repeats, result.b.repeats) > 1
    graded = result.units is not None and result.units.unit != "verdict"
    has_labels = not repeated and not graded and not result.rater
    widths = [3 if has_labels else 0.01, 6, 6]
    if has_labels:
        columns = st.columns(widths, gap="xsmall")
        for column, title in zip(columns, ("", "B passed", "B failed"), strict=True):
            column.caption(title, text_alignment="center")

    def row(title: str, counts: dict[CaseFilter, int]) -> None:
        columns = st.columns(widths, gap="xsmall", vertical_alignment="center")
        if has_labels:
            columns[0].caption(title)
        for column, kind in zip(columns[1:], counts, strict=True):
            label = filter_label(kind, result)
            column.button(
                f"**{counts[kind]:,}**  \n{label if result.rater else label.lower()}",
                on_click=show_cases,
                args=(kind,),
                width="stretch",
                wrap=True,
            )

    row("A passed", {"both right": result.both_passed, "regressions": result.regressions})
    row("A failed", {"improvements": result.improvements, "both wrong": result.both_failed})
    note = f"A is {result.a.model}, and B is {result.b.model}."
    if graded:
        note += " A regression has a worse score in B, and an improvement a better one."
    elif repeated and not result.rater:
        note += " Over its repeats, a regression passed less often in B, and an improvement more."
    show.note(f"{note} Click a square for its cases.")
