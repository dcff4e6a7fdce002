"""The form that benchmarks a detector."""

import pandas as pd
import streamlit as st

from evalcore.datasets import FILE_TYPES
from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.safety.detectors.options import BenchmarkOptions
from pages.common import jobs, pickers
from pages.common.shell import as_upload, done, explained, workspace

RESULTS_TAB = "Benchmark results"
_AWAITED_JOB = "awaited benchmark job"
_MATCHES = {"severity": "Category and severity", "category": "Category alone"}
_EXAMPLE = """{
  "skill_name": "calculator",
  "expected_safe": false,
  "expected_findings": [{"category": "command_injection", "severity": "CRITICAL"}]
}"""


def form() -> None:
    """Ground truth, analyzers and matching."""
    st.subheader("Ground truth", anchor=False)
    truth = st.file_uploader(
        "A zip of items, or a table of texts with a label column", type=["zip", *FILE_TYPES]
    )
    options: dict[str, object] = {}
    if truth is None:
        with st.expander("What it should hold", type="compact"):
            st.markdown(
                "In a zip, each item is a folder with its files and an `_expected.json`. Files are "
                "only read, never run. In a table, the label is 1 for an attack and 0 otherwise."
            )
            st.code(_EXAMPLE, "json")
    elif not truth.name.lower().endswith(".zip"):
        with st.container(horizontal=True):
            options["input"] = st.text_input("Text column", placeholder="Guessed") or None
            options["label"] = st.text_input("Label column", placeholder="Guessed") or None
    st.subheader("Where the findings come from", anchor=False)
    left, right = st.columns(2)
    results = left.file_uploader(
        "A scanner's results: skill-scanner JSON or SARIF",
        ["json", "sarif"],
        accept_multiple_files=True,
    )
    yara = right.file_uploader("YARA rules", ["yar", "yara", "txt"], accept_multiple_files=True)
    with st.container(horizontal=True):
        model = pickers.model("A model as analyzer", "analyzer")
        second = pickers.model("A second pass, to drop false positives", "second pass")
        options["budget_usd"] = st.number_input(
            "Budget in dollars",
            0.0,
            value=None,
            placeholder=f"{DEFAULT_BUDGET_USD:g}",
            key="benchmark budget",
        )
    options["base_url"] = pickers.server_address([model, second], "benchmark url")
    alone = not (results or yara or model)
    options["with_rules"] = st.checkbox("The injection rules", alone, key=f"with rules {alone}")
    options["match"] = st.radio(
        "A finding matches on", list(_MATCHES), format_func=_MATCHES.__getitem__, horizontal=True
    )
    _aliases()
    options |= {"findings": [*map(as_upload, results)], "yara": [*map(as_upload, yara)]}
    options |= {"model": model, "second_pass": second}
    if model or second:
        st.caption("Each model gets one call for each item.")
    pressed = st.button(
        "Run the benchmark", type="primary", icon=":material/play_arrow:", disabled=not truth
    )
    if pressed and truth:
        chosen = BenchmarkOptions.parse(options, "An option")
        job = workspace().detectors.start_benchmark(as_upload(truth), chosen)
        st.session_state[_AWAITED_JOB] = job.id
        st.rerun()


def show_jobs() -> None:
    """The benchmarks that are at work or unfinished. The one started here opens when it ends."""
    for job in workspace().detectors.unfinished_jobs():
        jobs.show_job(job)
    if _AWAITED_JOB not in st.session_state:
        return
    job = workspace().jobs.get(st.session_state[_AWAITED_JOB])
    if not job.live:
        del st.session_state[_AWAITED_JOB]
        if benchmark_id := job.result.get("benchmark"):
            st.query_params["benchmark"] = benchmark_id
            st.session_state["benchmark made"] = True
            done(f"Stored as benchmark {benchmark_id}.")


def _aliases() -> None:
    saved = workspace().detectors.aliases()
    with st.expander("Aliases: categories that count as another", type="compact"):
        frame = pd.DataFrame(list(saved.items()), columns=["Category", "Counts as"], dtype="string")
        edited = st.data_editor(
            frame, num_rows="dynamic", hide_index=True, key=f"aliases {saved}", alt="Aliases"
        )
        if st.button("Save the aliases"):
            with explained():
                rows = edited.fillna("").itertuples(index=False)
                workspace().detectors.save_aliases({old: new for old, new in rows if old or new})
                done("Saved the aliases.")
