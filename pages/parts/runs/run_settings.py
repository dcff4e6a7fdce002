"""The scoring, the budget and the advanced settings, which the run form and the playground share."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.datasets import Dataset
from evalcore.records.scoring import Scoring
from pages.common import pickers
from pages.parts.runs import scoring_form
from pages.parts.runs.kept_form import KEY


def choose_scoring(
    dataset: Dataset,
    models: Sequence[str],
    outputs: Sequence[str] = (),
    *,
    start: Scoring | None = None,
    address_place: DeltaGenerator | None = None,
) -> dict[str, Any]:
    """Draw the scoring and the server's address, and return them as options of a run.

    Args:
        dataset: The dataset.
        models: The models that are to answer.
        outputs: The recorded outputs that are to be scored.
        start: An earlier scoring to fill the form with, in place of the proposed one.
        address_place: Where to ask for the server's address, if not below the scoring.
    """
    key = f"{KEY} {dataset.id}"
    if start:
        options = scoring_form.scoring_options_from(start, dataset, f"{key} {start.fingerprint}")
    else:
        options = scoring_form.scoring_options(dataset, key)
    with address_place or st.container():
        options["base_url"] = pickers.server_address([*models, options.get("judge")], f"{KEY} url")
    if models and not outputs and not options["scorers"] and "judge" not in options:
        options |= scoring_form.without_scores(dataset, key)
    return options


def options_for(models: Sequence[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options for some of the page's models, which may not need the server's address."""
    if pickers.needs_address([*models, options.get("judge")]):
        return dict(options)
    return {**options, "base_url": None}


def lacks_judge(options: Mapping[str, Any]) -> bool:
    """Return whether judging is switched on, and no judge has been chosen yet."""
    return "judge" in options and not options["judge"]
