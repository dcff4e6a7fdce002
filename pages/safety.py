"""The Safety page, which finds prompt injection, and measures a detector against ground truth."""

import streamlit as st

from pages.common import address
from pages.common.navigation import link
from pages.common.shell import explained
from pages.parts.safety import benchmark_form, benchmark_results, rule_editor, scan_form

TABS = {
    "scan": "Find injection",
    "rules": "Rules",
    "benchmark": "Benchmark a detector",
    "results": "Benchmark results",
}

st.title("Safety", anchor=False)
st.caption(
    "Find text that tries to take over a model, and measure how well any detector finds the "
    "threats that you know of."
)
awaited_id = benchmark_form.awaited_job_id()
links_to_benchmark = "benchmark" in st.query_params or "job" in st.query_params
benchmark_form.show_jobs(awaited_id)
scan_tab, rules_tab, form_tab, results_tab = address.tabs(
    TABS, default="results" if links_to_benchmark else None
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

link("gates", "Stop an injection from shipping with a gate")
