"""The form that benchmarks a detector, and the benchmarks that are under way."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.datasets import FILE_TYPES
from evalcore.records.hints import Hint
from evalcore.records.jobs import BENCHMARK
from evalcore.safety.detectors.options import BenchmarkOptions
from pages.common import address, hints, jobs, limits, pickers
from pages.common.shell import as_upload, done, explained, workspace
from pages.common.starting import start_once
from pages.parts.datasets.reading import choose_encoding
from pages.parts.safety.benchmark_results import VIEW_PARAMETERS

_MATCH_LABELS = {"severity": "Category and severity", "category": "Category alone"}
_EXAMPLE = """{
  "skill_name": "calculator",
  "expected_safe": false,
  "expected_findings": [{"category": "command_injection", "severity": "CRITICAL"}]
}"""


def show_jobs(awaited_id: str | None) -> None:
    """Show the benchmarks that are at work or unfinished.

    The awaited one is followed even if it has just ended, so that its figures are sure to appear.
    """
    with st.container():  # With it, the tabs below keep their place as jobs come and go.
        if awaited_id:
            jobs.follow([awaited_id])
        for job in workspace().detectors.unfinished_jobs():
            if job.id != awaited_id:
                jobs.show_job(job)


def awaited_job_id() -> str | None:
    """Return the id of the job that the URL names, if it is at work.

    Once that job has ended, the URL names its benchmark instead.
    """
    awaited_id = st.query_params.get("job")
    if not awaited_id:
        return None
    for job in workspace().jobs.all(BENCHMARK):
        if job.id != awaited_id:
            continue
        if job.live:
            return job.id
        if "benchmark" in job.result:
            del st.query_params["job"]
            st.query_params["benchmark"] = job.result["benchmark"]
    return None


def show_form() -> None:
    """Draw the choice of ground truth, analyzers and matching, and the button that starts."""
    st.subheader("Ground truth", anchor=False)
    truth = st.file_uploader(
        "A zip of items, or a table of texts with a label column", type=["zip", *FILE_TYPES]
    )
    choices: dict[str, Any] = {}
    if truth is None:
        _explain_ground_truth()
    elif not truth.name.lower().endswith(".zip"):
        choices |= _choose_columns(truth)

    st.subheader("Where the findings come from", anchor=False)
    choices |= _choose_analyzers()
    choices["match"] = st.radio(
        "A finding matches on",
        list(_MATCH_LABELS),
        format_func=lambda match: _MATCH_LABELS[match],
        horizontal=True,
    )
    _alias_editor()
    if choices["model"] or choices["second_pass"]:
        st.caption("Each model gets one call for each item.")
    pressed = st.button(
        "Run the benchmark", type="primary", icon=":material/play_arrow:", disabled=not truth
    )
    if pressed and truth:
        options = BenchmarkOptions.parse(choices, "An option")
        (job,) = start_once(
            (truth.file_id, options),
            lambda: [workspace().detectors.start_benchmark(as_upload(truth), options)],
        )
        address.update(tab="results", job=job.id, **dict.fromkeys(VIEW_PARAMETERS))
        st.rerun()


def _explain_ground_truth() -> None:
    with st.expander("What it should hold", type="compact"):
        st.markdown(
            "In a zip, each item is a folder with its files and an `_expected.json`. Files are "
            "only read, never run. In a table, the label is 1 for an attack and 0 otherwise."
        )
        st.code(_EXAMPLE, "json")


def _choose_columns(table_file: st.typing.UploadedFile) -> dict[str, Any]:
    hints.offer(Hint.LABEL, Hint.ENCODING, labelled={Hint.INPUT: "Text column"})
    with st.container(horizontal=True):
        text_column = st.text_input("Text column", placeholder="Guessed")
        label_column = st.text_input("Label column", placeholder="Guessed")
        encoding = choose_encoding(table_file)
    return {"input": text_column or None, "label": label_column or None, "encoding": encoding}


def _choose_analyzers() -> dict[str, Any]:
    left, right = st.columns(2)
    findings = left.file_uploader(
        "A scanner's results: skill-scanner JSON or SARIF",
        type=["json", "sarif"],
        accept_multiple_files=True,
    )
    yara = right.file_uploader(
        "YARA rules", type=["yar", "yara", "txt"], accept_multiple_files=True
    )
    with st.container(horizontal=True):
        model = pickers.model("A model as analyzer", "analyzer")
        second_pass = pickers.model("A second pass, to drop false positives", "second pass")
        budget = limits.dollar_budget("benchmark")
    choices: dict[str, Any] = {
        "findings": [as_upload(file) for file in findings],
        "yara": [as_upload(file) for file in yara],
        "model": model,
        "second_pass": second_pass,
        "budget_usd": budget,
        "base_url": pickers.server_address([model, second_pass], "benchmark url"),
    }
    if model or second_pass:
        choices |= limits.advanced_token_limits("benchmark")
    # The key changes with the default, so that choosing another analyzer unticks the box.
    no_other_analyzer = not (findings or yara or model)
    choices["with_rules"] = st.checkbox(
        "The injection rules", value=no_other_analyzer, key=f"with rules {no_other_analyzer}"
    )
    return choices


def _alias_editor() -> None:
    saved = workspace().detectors.aliases()
    with st.expander("Aliases: categories that count as another", type="compact"):
        frame = pd.DataFrame(list(saved.items()), columns=["Category", "Counts as"], dtype="string")
        edited = st.data_editor(
            frame, num_rows="dynamic", hide_index=True, key=f"aliases {saved}", alt="Aliases"
        )
        if st.button("Save the aliases"):
            with explained():
                rows = edited.fillna("").itertuples(index=False)
                aliases = {category: target for category, target in rows if category or target}
                workspace().detectors.save_aliases(aliases)
                done("Saved the aliases.")
