"""The two options that change a comparison's verdict: its metric, and what relates its cases."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric, metric_title
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from pages.common import address
from pages.common.shell import workspace

_DEPEND_ON_METRIC = ("rater", "show", "slice")


def in_address() -> dict[str, str]:
    """Return the options that the address holds, for a link from which the visitor may return."""
    return address.current("metric", "cluster_by")


def for_verdict(a: Run, b: Run) -> dict[str, str]:
    """Return the options for a link to Compare. Runs that were scored differently go by preference."""
    if workspace().analysis.can_compare(a, b):
        return in_address()
    return in_address() | {"metric": PREFERENCE_METRIC}


def choose(a: Run, b: Run, warn_in: DeltaGenerator) -> tuple[str, str | None]:
    """Draw the menu of options, and return the metric and the column that relates the cases.

    A visitor who comes back from another page finds the options last used on this dataset.
    """
    offered = {"metric": workspace().analysis.metrics(a, b), "cluster_by": a.dataset.metadata}
    default = default_metric([a, b])
    if default not in offered["metric"]:  # Comparing on it says why the runs do not share it.
        offered["metric"] = [*offered["metric"], default]
    memory_key = f"compare options {a.dataset.name}"
    if not address.was_drawn("cluster_by"):
        last_used = st.session_state.get(memory_key, {})
        address.pin(**{name: value for name, value in last_used.items() if value in offered[name]})
    with st.popover("Options", icon=":material/tune:"):
        metric = address.choice(
            "Compare on",
            "metric",
            offered["metric"],
            default,
            show=metric_title,
            clears=_DEPEND_ON_METRIC,
            warn_in=warn_in,
        )
        cluster_by = address.choice(
            "Cases are related by",
            "cluster_by",
            offered["cluster_by"],
            None,
            warn_in=warn_in,
            placeholder="Nothing",
            help=(
                "Cases from one document or conversation tend to pass together. Naming that "
                "column widens the interval to match."
            ),
        )
    st.session_state[memory_key] = in_address()
    return metric, cluster_by


def switch_button(metric: str) -> None:
    """Draw a button that shows the verdict on another metric."""
    cleared = dict.fromkeys([*_DEPEND_ON_METRIC, "tab"])
    st.button(
        markdown_text(f"Compare on {metric_title(metric)}"),
        icon=":material/swap_horiz:",
        on_click=lambda: address.update(metric=metric, **cleared),
    )


def switch_to_scores_button(a: Run, b: Run) -> None:
    """Draw the button that leads from preference back to the runs' scores."""
    switch_button(default_metric([a, b]))
