"""The overview of a comparison: the gap as a picture, the pass/fail square, and the tables."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import get_args

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, RaterResult, Slice
from evalcore.analysis.paired_values import CaseFilter, ScoreFilter
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports import tables
from evalcore.reports.sentences.comparisons import unsliced_text
from evalcore.reports.sentences.retrieval import depths_text
from pages.common import show
from pages.common.shell import workspace
from pages.parts.cases.controls import show_only
from pages.parts.compare import forest_plot
from pages.parts.compare.call_failures import show_call_failures
from pages.parts.compare.json_fields import show_fields
from pages.parts.compare.method import method_text

_MAX_PLOTTED_SLICES = 24
_PREFERENCE_LABELS: dict[CaseFilter, str] = {
    "all": "All",
    "improvements": "B won",
    "regressions": "A won",
    "ties": "Tie",
    "flipped": "Flipped",
    "errors": "No choice",
}


@st.cache_data(max_entries=16, show_spinner="Comparing…")
def _cached_comparison(
    _a: Run,
    _b: Run,
    cache_key: object,
    metric: str | None,
    cluster_by: str | None,
    rater: str | None,
) -> Comparison:
    return workspace().analysis.compare(_a, _b, metric, cluster_by, rater=rater)


def comparison(
    a: Run,
    b: Run,
    metric: str | None = None,
    cluster_by: str | None = None,
    rater: str | None = None,
) -> Comparison:
    """Compare two runs. The result is cached until either run changes, or anybody votes."""
    cache_key = (a.revision, b.revision, a.model, b.model, workspace().reviews.revision())
    return _cached_comparison(a, b, cache_key, metric=metric, cluster_by=cluster_by, rater=rater)


def show_cases(kind: CaseFilter, within: Slice | None = None) -> None:
    """Open the Cases tab on the cases of one kind, perhaps within one slice."""
    slice_name = slice_label(within) if within else None
    show_only(show=kind, slice=slice_name)


def show_finding(key: str) -> None:
    """Open the Cases tab on the cases of a trait, a topic, a theme or a field."""
    show_only(finding=key)


def slice_label(slice_: Slice) -> str:
    """Return what the page and its address call a slice."""
    return f"{slice_.column}: {slice_.value}"


def case_filters(result: Comparison) -> Sequence[CaseFilter]:
    """Return the kinds of case that mean something in a comparison."""
    if not result.preference:
        return get_args(ScoreFilter)
    kinds: list[CaseFilter] = ["all", "improvements", "regressions", "ties"]
    if result.preference.flip_rate is not None:
        kinds.append("flipped")
    if result.preference.unscored:
        kinds.append("errors")
    return kinds


def filter_label(kind: CaseFilter, result: Comparison) -> str:
    """Return what the page calls a kind of case. With a file's ratings, two of the kinds are ties."""
    if result.preference:
        if kind == "errors" and result.preference.failure:
            return "Failed"
        return _PREFERENCE_LABELS[kind]
    if result.units and not result.units.has_two_values:
        if kind == "both right":
            return "Tied and passing"
        if kind == "both wrong":
            return "Tied and failing"
    return "No score" if kind == "errors" else kind.capitalize()


def overview(result: Comparison, runs: Sequence[Run], colours: Mapping[str, str]) -> None:
    """Show the Overview tab. `colours` holds the two models' colours, under "a" and "b"."""
    if not result.paired_cases:
        show.table(tables.raters_table(result))
        return
    if result.is_overruled:
        st.subheader("By the automatic grading alone", anchor=False)
    # A field that clearly differs is named in the verdict, so its figures come first.
    fields_come_first = any(field.flagged for field in result.fields)
    if fields_come_first:
        show_fields(result, show_finding)
        st.subheader("Whole answers", anchor=False)
    left, right = st.columns([5, 3], gap="medium")
    with left:
        _forest_plot(result, colours)
        show.verbatim_note(unsliced_text(runs[0].dataset, by_votes=bool(result.preference)))
    with right:
        if result.preference:
            _vote_counts(result, result.preference)
        else:
            _outcome_square(result)
        with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
            st.markdown(method_text(result))
    show_call_failures(result, show_finding)
    if not fields_come_first:
        show_fields(result, show_finding)
    if not result.preference:
        show.table(tables.gaps_table(result))
        if depths := depths_text(result):
            show.verbatim_note(depths)
    show.table(tables.raters_table(result))
    show.table(tables.costs_table(result))
    usage, operations = workspace().analysis.usage(runs)
    if operations and usage.cost_usd != 0:
        show.note(f"Both runs, judging included. {tables.usage_text(usage)}")
    if result.slices:
        with st.expander(f"{count(len(result.slices), 'slice')}, as a table", type="compact"):
            show.table(tables.slices_table(result), titled=False)


def _forest_plot(result: Comparison, colours: Mapping[str, str]) -> None:
    """Plot the gap over all cases, and below it the gaps of the slices with the best evidence."""
    if result.difference is None:
        return
    strongest = sorted(result.slices, key=lambda slice_: slice_.p_adjusted)[:_MAX_PLOTTED_SLICES]
    slices = [slice_ for slice_ in result.slices if slice_ in strongest]
    groups = [
        forest_plot.Group(slice_label(slice_), slice_, partial(show_cases, "all", slice_))
        for slice_ in slices
    ]
    forest_plot.show_plot(result, groups, colours, "slice")
    if len(slices) < len(result.slices):
        st.caption(
            f"These are the {len(slices)} clearest of {len(result.slices)} slices. The table at "
            "the end of this tab has them all."
        )


def _vote_counts(result: Comparison, votes: RaterResult) -> None:
    """Show buttons that count the pairs by how the rater chose."""
    counts: dict[CaseFilter, int] = {
        "improvements": votes.wins_b,
        "regressions": votes.wins_a,
        "ties": votes.ties,
        "flipped": votes.flips,
        "errors": votes.unscored,
    }
    winners: dict[CaseFilter, str] = {"improvements": result.b.model, "regressions": result.a.model}
    kinds = [kind for kind in case_filters(result) if kind in counts]
    for start in range(0, len(kinds), 2):
        row = kinds[start : start + 2]
        for column, kind in zip(st.columns(len(row), gap="xsmall"), row, strict=True):
            label = filter_label(kind, result)
            label = f"{label}: {winners[kind]}" if kind in winners else label.lower()
            column.button(
                f"**{counts[kind]:,}**  \n{markdown_text(label)}",
                on_click=show_cases,
                args=(kind,),
                width="stretch",
                wrap=True,
            )
    flips = "Flipped pairs are among the ties. " if "flipped" in kinds else ""
    show.note(f"{flips}Click a count for its cases.")


def _outcome_square(result: Comparison) -> None:
    """Show four buttons that count the cases by whether A passed and whether B passed."""
    # With repeats or a file's ratings a case does not simply pass or fail, so there are no labels.
    repeated = max(result.a.repeats, result.b.repeats) > 1
    graded = result.units is not None and not result.units.has_two_values
    has_labels = not repeated and not graded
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
                f"**{counts[kind]:,}**  \n{label.lower()}",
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
    elif repeated:
        note += " Over its repeats, a regression passed less often in B, and an improvement more."
    show.note(f"{note} Click a square for its cases.")
