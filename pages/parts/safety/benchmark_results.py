"""A stored benchmark of a detector: its figures, its items, and how it differs from another."""

import streamlit as st

from evalcore.records.text import clip, percent
from evalcore.reports.tables import TextTable
from evalcore.reports.tables import safety as tables
from evalcore.safety.detectors.results import Benchmark, ItemResult, Summary
from pages.common import pickers, show
from pages.common.shell import done, explained, workspace

_LISTED = 2_000


@st.cache_resource(show_spinner="Reading…", max_entries=4)
def _read(benchmark_id: str, made: str) -> Benchmark:
    return workspace().detectors.get(benchmark_id)


def _whole(summary: Summary) -> Benchmark:
    return _read(summary.id, summary.created_at.isoformat())


def results() -> None:
    """The answer first, then the detail."""
    known = {summary.id: summary for summary in workspace().detectors.all()}
    if not known:
        st.info(
            "No detector has been benchmarked yet. Start under “Benchmark a detector”: a CSV of "
            "texts with a label column is enough.",
            icon=":material/lightbulb:",
        )
        return
    labels = {id_: f"{id_}: {each.setup.label} on {each.truth}" for id_, each in known.items()}
    chosen = pickers.in_url(
        "Benchmark", "benchmark", list(known), next(iter(known)), labels.__getitem__
    )
    result = _whole(known[chosen])
    show.verdict(result.verdict)
    unexamined = [item for item in result.items if item.error]
    show.warn(f"{item.path}: {item.error}" for item in unexamined[:3])
    for note in result.notes:
        show.note(note)
    _headline(result)
    views = ("Figures", "Items", "Compare")
    first = "Compare" if result.first_pass_id in known else "Figures"
    view = st.segmented_control(
        "View",
        views,
        default=first,
        required=True,
        label_visibility="collapsed",
        key=f"view {first}",
    )
    if view == "Figures":
        for table in tables.figure_tables(result):
            show.table(TextTable(*table))
        st.caption("TP, FP, TN and FN are true and false positives, and true and false negatives.")
    elif view == "Items":
        _items(result)
    else:
        _compare(result, known, labels)
    with st.container(horizontal=True):
        st.download_button(
            "Download JSON",
            lambda: result.model_dump_json(indent=1),
            f"benchmark-{result.id}.json",
            "application/json",
            on_click="ignore",
            icon=":material/download:",
        )
        with st.popover("Delete", icon=":material/delete:"):
            if st.button(f"Delete benchmark {result.id} for good"):
                workspace().detectors.delete(result.id)
                del st.query_params["benchmark"]
                done(f"Deleted benchmark {result.id}.")


def _headline(result: Benchmark) -> None:
    m = result.metrics
    figures = (
        ("Recall", m.recall, "The share of the expected findings that were found."),
        (
            "Precision",
            m.precision,
            "On an unsafe item, extra findings count only up to the number of misses.",
        ),
        ("Strict precision", m.strict_precision, "Every extra finding counts."),
        ("F1", m.f1_score, f"Precision and recall in one. Strict: {percent(m.strict_f1_score)}."),
        ("Accuracy", m.accuracy, "The share of items that are wholly right."),
    )
    for column, (name, value, meaning) in zip(st.columns(len(figures)), figures, strict=True):
        column.metric(name, percent(value), help=meaning, border=True)


def _items(result: Benchmark) -> None:
    only_wrong = st.toggle(
        "Only those that are not right", result.correct_items < result.total_items
    )
    items = [item for item in result.items if not (only_wrong and item.correct)]
    if not items:
        st.info("Every item is right.")
        return
    items.sort(key=lambda item: not item.error)
    show.table(TextTable(*tables.items_table(items)), titled=False)
    listed = {item.path: item for item in items[:_LISTED]}
    path = st.selectbox(
        "Open an item",
        list(listed),
        format_func=lambda path: f"{path} · {clip(listed[path].name, 60)}",
    )
    _item(result, listed[path])


def _item(result: Benchmark, item: ItemResult) -> None:
    show.warn(filter(None, [item.error]))
    if item.notes:
        show.note(item.notes)
    show.table(TextTable(*tables.findings_table(item)))
    show.table(TextTable(*tables.expected_table(item)))
    new = {n: each for n, each in enumerate(item.findings, 1) if each.outcome != "matched"}
    if not new or item.document is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        accepted = st.multiselect(
            "Findings that are real, to add to the ground truth",
            list(new),
            format_func=lambda n: f"{n}: {new[n].counts_as} ({new[n].severity})",
            key=f"accept {result.id} {item.path}",
        )
        st.download_button(
            "Download _expected.json",
            workspace().detectors.accept(result, item.path, accepted),
            "_expected.json",
            "application/json",
            on_click="ignore",
            disabled=not accepted,
            icon=":material/download:",
        )


def _compare(result: Benchmark, known: dict[str, Summary], labels: dict[str, str]) -> None:
    others = [id_ for id_ in known if id_ != result.id]
    if not others:
        st.info(
            "Benchmark a second set-up on the same ground truth, to see what it removes and loses."
        )
        return
    others.sort(key=lambda id_: (id_ != result.first_pass_id, known[id_].truth != result.truth))
    other = known[st.selectbox("Against", others, format_func=labels.__getitem__)]
    with explained():
        changes = workspace().detectors.compare(_whole(other), result)
        show.verdict(changes.verdict)
        show.warn(changes.notes)
        figures = {f"Benchmark {each.id}": each.metrics for each in (other, result)}
        show.table(TextTable(*tables.metrics_table("Both", "Set-up", figures)), titled=False)
        show.table(TextTable(*tables.changes_table(changes)))
