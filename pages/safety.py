"""The Safety page, which finds prompt injection, and measures a detector against ground truth."""

import streamlit as st

from pages.common import pickers
from pages.common.shell import explained
from pages.parts.safety import benchmark_form, benchmark_results, rule_editor, scan_form

FORM_TAB = "Benchmark a detector"
RESULTS_TAB = "Benchmark results"

st.title("Safety", anchor=False)
st.caption(
    "Find text that tries to take over a model, and measure how well any detector finds the "
    "threats that you know of."
)
if benchmark_form.take_awaited_result():
    st.session_state["safety tab"] = RESULTS_TAB
pickers.open_tab_on_arrival("safety tab", FORM_TAB, wanted="job" in st.query_params)
pickers.open_tab_on_arrival("safety tab", RESULTS_TAB, wanted="benchmark" in st.query_params)
benchmark_form.show_jobs()
scan_tab, rules_tab, form_tab, results_tab = st.tabs(
    ["Find injection", "Rules", FORM_TAB, RESULTS_TAB], key="safety tab", on_change="rerun"
)
# The results come first, so that their messages point to Resume above, and not to a hidden form.
if results_tab.open:
    with results_tab, explained():
        benchmark_results.results()
# The forms are drawn even when hidden, so that they keep their uploads.
with scan_tab, explained():
    scan_form.show_tab()
with rules_tab, explained():
    rule_editor.rules()
with form_tab, explained():
    benchmark_form.show_form()
