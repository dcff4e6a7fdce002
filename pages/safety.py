"""Safety: find prompt injection, and measure a detector against ground truth."""

import streamlit as st

from pages.common.shell import explained
from pages.parts.safety import benchmark_form, benchmark_results, rule_editor, scan_form

TABS = {
    "Find injection": scan_form.scan,
    "Rules": rule_editor.rules,
    "Benchmark a detector": benchmark_form.form,
    benchmark_form.RESULTS_TAB: benchmark_results.results,
}

st.title("Safety", anchor=False)
st.caption(
    "Find text that tries to take over a model, and measure how well any detector finds the "
    "threats that you know of."
)
benchmark_form.show_jobs()
arrived = "safety tab" not in st.session_state and "benchmark" in st.query_params
if st.session_state.pop("benchmark made", False) or arrived:
    st.session_state["safety tab"] = benchmark_form.RESULTS_TAB
tabs = st.tabs(list(TABS), key="safety tab", on_change="rerun")
for tab, draw in zip(tabs, TABS.values(), strict=True):
    # The forms are drawn even when hidden, so that they keep their uploads.
    if tab.open or draw is not benchmark_results.results:
        with tab, explained():
            draw()
