"""The Safety page, which finds prompt injection, and measures a detector against ground truth."""

import streamlit as st

from pages.common import pickers
from pages.common.shell import explained
from pages.parts.safety import benchmark_form, benchmark_results, rule_editor, scan_form

RESULTS_TAB = "Benchmark results"

st.title("Safety", anchor=False)
st.caption(
    "Find text that tries to take over a model, and measure how well any detector finds the "
    "threats that you know of."
)
if "safety tab" not in st.session_state:  # The visitor has just arrived.
    st.session_state[scan_form.STORED_SCAN_FIRST] = "scan" in st.query_params
awaited_id = benchmark_form.awaited_job_id()
links_to_benchmark = "benchmark" in st.query_params or "job" in st.query_params
pickers.open_tab_on_arrival("safety tab", RESULTS_TAB, wanted=links_to_benchmark)
if st.session_state.pop(benchmark_form.JUST_STARTED, False):
    st.session_state["safety tab"] = RESULTS_TAB
benchmark_form.show_jobs(awaited_id)
scan_tab, rules_tab, form_tab, results_tab = st.tabs(
    ["Find injection", "Rules", "Benchmark a detector", RESULTS_TAB],
    key="safety tab",
    on_change="rerun",
)
# The results come first, so that their messages point to Resume above, and not to a hidden form.
if results_tab.open:
    with results_tab, explained():
        if awaited_id:
            st.caption("The figures come when the benchmark has finished.")
        else:
            benchmark_results.results()
# The forms are drawn even when hidden, so that they keep their uploads.
with scan_tab, explained():
    scan_form.show_tab()
with rules_tab, explained():
    rule_editor.rules()
with form_tab, explained():
    benchmark_form.show_form()
