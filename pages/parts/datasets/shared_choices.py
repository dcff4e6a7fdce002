"""The choices about all the uploaded files together: names, scales, and what joins them."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from evalcore.records.files import file_stem
from evalcore.records.hints import Hint
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import as_typed, markdown_text, quoted
from pages.common import hints
from pages.parts.datasets.controls import offering, showing
from pages.parts.datasets.dropped_files import DroppedFile, DroppedFiles, SharedChoices

_FIELD_WIDTH = 280
_NUMBER_WIDTH = 130
_SCALES_IN_VIEW = 3
_DETECTED_MATCH = "An id, or else the question"
_DIRECTIONS = {False: "Higher is better", True: "Lower is better"}
_VERDICT_DIRECTIONS = {False: "Yes or pass is better", True: "No or fail is better"}
_NUMBER_LABELS = {"low": "Lowest", "high": "Highest", "passing": "Passing mark"}


class _Model(NamedTuple):
    """A model's present name, and the files that have its answers."""

    name: str
    files: list[DroppedFile]


def choose_model_names(dropped: DroppedFiles) -> None:
    """Draw a field for the name of each model."""
    models = _models(dropped)
    if not models:
        return

    def rename(default_name: str, model: _Model, typed: str) -> None:
        for file in model.files:
            file.choices.rename(default_name, model.name, as_typed(typed))

    st.subheader("Model names", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for default_name, model in models.items():
            st.text_input(
                markdown_text(f"Name of {quoted(default_name)}"),
                width=_FIELD_WIDTH,
                **showing(
                    f"model name {default_name}", model.name, partial(rename, default_name, model)
                ),
            )


def _models(dropped: DroppedFiles) -> dict[str, _Model]:
    """The models that can be renamed, by their default names."""
    models: dict[str, _Model] = {}
    for file in sorted(dropped.files, key=lambda file: not file.roles.outputs):
        names = dropped.shared.last_models.get(file.id, {})
        if not names and any(Hint.MODEL_NAME in str(error) for error in dropped.errors):
            # A file of scores is not joined until it has the name of the model that it scores.
            stem = file_stem(file.uploaded_name)
            names = {stem: stem} if file.roles.having("score", "grade", "retrieved ids") else {}
        for default_name, name in names.items():
            chosen_name = file.choices.model_names.get(default_name)
            follows_answers = not file.roles.outputs and any(
                model.name == name for model in models.values()
            )
            if chosen_name or not follows_answers:
                model = models.setdefault(default_name, _Model(chosen_name or name, []))
                model.files.append(file)
    return models


def choose_scales(dropped: DroppedFiles) -> None:
    """Draw the scale of each score as it is proposed, in fields that change it."""
    names = dropped.score_names
    if not names or any(file.doubts for file in dropped.files):
        return
    st.subheader("Scales", anchor=False)
    for name in names[:_SCALES_IN_VIEW]:
        _choose_scale(dropped.shared, name)
    if further := names[_SCALES_IN_VIEW:]:
        with hints.expander(f"{len(further)} more", [Hint.SCALE, Hint.DIRECTION]):
            for name in further:
                _choose_scale(dropped.shared, name)


def _choose_scale(shared: SharedChoices, name: str) -> None:
    scale = shared.last_scales.get(name)
    chosen = shared.scales.get(name, ScaleChoice())
    values = (scale.model_dump() if scale else {}) | chosen.model_dump(exclude_none=True)
    is_verdict = values.get("unit") == "verdict"

    def change(setting: str, value: float | bool | None) -> None:
        shared.scales[name] = shared.scales.get(name, ScaleChoice()).replace(**{setting: value})

    unit = ", in percent" if values.get("unit") == "percent" else ""
    directions = _VERDICT_DIRECTIONS if is_verdict else _DIRECTIONS
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.selectbox(
        markdown_text(f"{quoted(name)}{unit}"),
        format_func=directions.__getitem__,
        width=_FIELD_WIDTH,
        **offering(
            f"direction {name} {is_verdict}",
            directions,
            values.get("lower_is_better", False),
            partial(change, "lower_is_better"),
        ),
    )
    if is_verdict:
        return
    for setting, label in _NUMBER_LABELS.items():
        value = values.get(setting)
        row.number_input(
            label,
            step=0.1 if values.get("high") == 1 else 1.0,
            format="%g",
            width=_NUMBER_WIDTH,
            **showing(
                f"scale {setting} {name}",
                None if value is None else float(value),
                partial(change, setting),
            ),
        )


def choose_match(dropped: DroppedFiles) -> None:
    """Draw the choice of the column that joins the files, if there are several."""
    if len(dropped.files) < 2:
        return
    shared = dropped.shared

    def change(column: str) -> None:
        shared.match = None if column == _DETECTED_MATCH else column

    options = [_DETECTED_MATCH, *dropped.match_choices]
    st.selectbox(
        "Match the files on",
        width=_FIELD_WIDTH,
        **offering("match column", options, shared.match or _DETECTED_MATCH, change),
    )


def choose_dataset_name(dropped: DroppedFiles) -> None:
    """Draw the field for the dataset's name."""
    shared = dropped.shared
    st.text_input(
        "Dataset name",
        width=2 * _FIELD_WIDTH,
        **showing(
            "name of the new dataset",
            dropped.joined.draft.dataset.name if dropped.joined else shared.name,
            lambda typed: setattr(shared, "name", as_typed(typed)),
        ),
    )
