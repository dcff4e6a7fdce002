"""Choosing the run that a dataset's later runs are held against."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.runs import Run
from pages.common import pickers
from pages.common.shell import done, explained, workspace


def offer(runs: Sequence[Run]) -> None:
    """Offer to pin one of the runs, which are newest first. The oldest is proposed."""
    candidates = {run.id: run for run in reversed(runs) if not run.live}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run_id = st.selectbox(
            "Baseline", list(candidates), format_func=lambda id_: pickers.run_label(candidates[id_])
        )
        if st.button("Pin as the baseline", type="primary", icon=":material/push_pin:"):
            with explained():
                workspace().runs.pin(run_id)
                done(f"Run {run_id} is the baseline.")
