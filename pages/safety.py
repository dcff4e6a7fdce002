"""Safety: find prompt injection, and measure a detector against ground truth."""

import streamlit as st

from pages.parts import safety_benchmark, safety_results, safety_rules, safety_scan
from pages.parts.shell import explained

TABS = {
    "Find injection": safety_scan.scan,
    "Rules": safety_rules.rules,
    "Benchmark a detector": safety_benchmark.form,
    safety_benchmark.RESULTS_TAB: safety_results.results,
}

st.title("Safety", anchor=False)
st.caption(
    "Find text that tries to take over a model, and measure how well any detector finds the "
    "threats that you know of."
)
arrived = "safety tab" not in st.session_state and "benchmark" in st.query_params
if st.session_state.pop("benchmark made", False) or arrived:
    st.session_state["safety tab"] = safety_benchmark.RESULTS_TAB
tabs = st.tabs(list(TABS), key="safety tab", on_change="rerun")
for tab, draw in zip(tabs, TABS.values(), strict=True):
    # The forms are drawn even when hidden, so that they keep their uploads.
    if tab.open or draw is not safety_results.results:
        with tab, explained():
            draw()
