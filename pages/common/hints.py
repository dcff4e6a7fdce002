"""Wording the core's messages for the dashboard: a hint names a control, and leads to it.

A form calls `offer` to say which controls it has, before it draws them or shows a message about
them, and draws any that start hidden inside `expander`. A message that points to an offered
control then names it and opens its expander. Otherwise it says where the control is, with a link.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.Block_pb2 import Block
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evalcore.records.hints import Hint
from evalcore.reports.sentences.hints import replace_hints
from pages.common.navigation import link


class Place(NamedTuple):
    """A part of the dashboard: the words that say where it is, and a link to it."""

    where: str
    page: str
    link_label: str
    query: Mapping[str, str] = {}


class Control(NamedTuple):
    """The control that a hint stands for, and where it is unless the current page offers it."""

    label: str
    place: Place
    twin_label: str | None = None
    """The label of a second control, where a hint stands for two that go together."""


_UPLOAD = Place(
    "when you add the file on the Datasets page", "datasets", "Add the file again", {"add": "1"}
)
_NEW_RUN = Place("on the New run page", "run", "Set up a new run")
_RESUME = Place("beside Resume", "runs", "Find it under Runs")
_RUN = Place("on the run's own page", "runs", "Find it under Runs")
_RUNS = Place("in the menu", "runs", "All runs")
_MODELS = Place("on the Models page", "models", "Open the Models page")
_PRICES = Place("on the Models page", "models", "Set a price", {"tab": "prices"})
_SAFETY = Place("on the Safety page", "safety", "Open the Safety page")
_VOTES = Place("on the page “Trust in the judge”", "trust", "Bring in votes")

COLUMN_HINTS = (
    Hint.INPUT,
    Hint.EXPECTED,
    Hint.OPTION,
    Hint.CONTEXT,
    Hint.TOOLS_COLUMN,
    Hint.NO_TOOLS,
    Hint.TOOL_CALLS,
    Hint.RELEVANT,
    Hint.NO_ID,
    Hint.SCORE,
)
"""The hints that point to the role of a column, which the upload form has under one heading."""

CONTROLS = {
    **dict.fromkeys(COLUMN_HINTS, Control("Columns", _UPLOAD)),
    Hint.ENCODING: Control("Encoding", _UPLOAD),
    Hint.SHEET: Control("Sheet", _UPLOAD),
    Hint.HEADER_ROW: Control("Header row", _UPLOAD),
    Hint.MATCH: Control("Match the files on", _UPLOAD),
    Hint.MODEL_NAME: Control("Model names", _UPLOAD),
    Hint.SCALE: Control("Scales", _UPLOAD),
    Hint.DIRECTION: Control("Scales", _UPLOAD),
    Hint.OUTPUT: Control("Recorded outputs", _NEW_RUN),
    Hint.MODEL: Control("Models", _NEW_RUN),
    Hint.PROMPT: Control("Prompt template", _NEW_RUN),
    Hint.BASE_URL: Control("Connections", _MODELS),
    Hint.SCORER: Control("Scorers", _NEW_RUN),
    Hint.NO_SCORER: Control("Store the answers without scores", _NEW_RUN),
    Hint.FILE_SCORER: Control("Score again", _RUN),
    Hint.DECIMAL_MARK: Control("Decimal mark", _NEW_RUN),
    Hint.JUDGE: Control("Also have a model judge the answers by a rubric", _NEW_RUN),
    Hint.JUDGE_MAX_TOKENS: Control("The judge's token cap", _RESUME),
    Hint.PRICE: Control("Prices", _PRICES),
    Hint.BUDGET_USD: Control("Dollars to spend from here on", _RESUME),
    Hint.BUDGET_TOKENS: Control("Output tokens from here on", _RESUME),
    Hint.BUDGET_CALLS: Control("Calls to endpoints from here on", _RESUME),
    Hint.LABEL: Control("Label column", _SAFETY),
    Hint.VOTE_MODELS: Control("Name of model A", _VOTES, twin_label="Name of model B"),
    Hint.VOTE_OUTPUTS: Control("Output A", _VOTES, twin_label="Output B"),
    Hint.VOTE_RATERS: Control("People's votes", _VOTES, twin_label="Judges' votes"),
    Hint.RESCORE: Control("Score again", _RUN),
    Hint.LIST_RUNS: Control("Runs", _RUNS),
    Hint.LIST_JOBS: Control("Runs", _RUNS),
    Hint.LIST_BENCHMARKS: Control("Benchmark results", _SAFETY),
}


@dataclass
class _PageControls:
    """What the page that is being drawn offers.

    Attributes:
        page: The page's address.
        labels: The label of each control that is offered.
        file_keys: Within `written_in`, the words for each setting that the file holds.
        openers: For each control in an expander, the functions that open those around it.
        pointed_to: The offered controls that a message has pointed to since the visitor came to
            this page. Their expanders stay open, or they would close on someone typing in them.
    """

    page: str = ""
    labels: dict[Hint, str] = field(default_factory=dict)
    file_keys: dict[Hint, str] = field(default_factory=dict)
    openers: dict[Hint, list[Callable[[], None]]] = field(default_factory=dict)
    pointed_to: set[Hint] = field(default_factory=set)


def _controls() -> _PageControls:
    controls: _PageControls = st.session_state.setdefault("page controls", _PageControls())
    return controls


def begin_page(page: str) -> None:
    """Forget what was offered, because a page is about to be drawn from its top."""
    previous = _controls()
    pointed_to = previous.pointed_to if previous.page == page else set()
    st.session_state["page controls"] = _PageControls(page, pointed_to=pointed_to)


def offer(*hints: Hint, labelled: Mapping[Hint, str] | None = None) -> None:
    """Say that the form being drawn has these controls. `labelled` are those with other labels."""
    labels = {hint: CONTROLS[hint].label for hint in hints} | dict(labelled or {})
    controls = _controls()
    for hint, label in labels.items():
        if controls.labels.get(hint, label) != label:
            controls.openers.pop(hint, None)  # It belongs to an earlier form on the page.
        controls.labels[hint] = label


@contextmanager
def written_in(file: str, keys: Mapping[Hint, str]) -> Iterator[None]:
    """Within the block, let messages point to the keys of a file that is edited on the page."""
    controls = _controls()
    controls.file_keys = {hint: f"“{key}” in {file}" for hint, key in keys.items()}
    try:
        yield
    finally:
        controls.file_keys = {}


def expander(
    label: str,
    holds: Collection[Hint],
    *,
    expanded: bool = False,
    type: Literal["default", "compact"] = "compact",
) -> DeltaGenerator:
    """Draw an expander that opens when a message points to one of the controls that it `holds`."""
    controls = _controls()
    expanded = expanded or not controls.pointed_to.isdisjoint(holds)
    container = st.expander(label, expanded=expanded, type=type)
    if not expanded:
        for hint in holds:
            opener = partial(_open_expander, container, label, type)
            controls.openers.setdefault(hint, []).append(opener)
    return container


def _open_expander(container: DeltaGenerator, label: str, type: str) -> None:
    """Open an expander that has already been drawn, as `st.status` does with its own.

    Drawing the page again would lose an error that a click has caused. This relies on Streamlit's
    internals. Without them, the expander opens when the page is next drawn.
    """
    context = get_script_run_ctx()
    path = getattr(container, "_block_delta_path", None)
    if context is None or not isinstance(path, list):
        return
    message = ForwardMsg()
    message.metadata.delta_path[:] = path
    block = message.delta.add_block
    block.allow_empty = True
    block.width_config.use_stretch = True
    block.expandable.label = label
    block.expandable.expanded = True
    block.expandable.type = Block.Expandable.Type.Value(type.upper())
    context.enqueue(message)


def reworded(message: str) -> str:
    """Reword a message where there is no room for a link, as in a card or a table's cell."""
    return _reword(message, [])


@contextmanager
def with_links(message: str) -> Iterator[str]:
    """Give a reworded message to draw, and then draw links to the places that it points to."""
    places: list[Place] = []
    text = _reword(message, places)
    yield text
    if "Models page" in text:  # Some messages name it themselves, for a key or a monthly budget.
        places.append(_MODELS)
    linked_pages = set()
    for place in places:
        leads_somewhere = place.page != _controls().page or bool(place.query)
        if leads_somewhere and place.page not in linked_pages:
            link(place.page, place.link_label, **place.query)
        linked_pages.add(place.page)


def _reword(message: str, places: list[Place]) -> str:
    """Reword a message, open the controls that are here, and add where the others are to `places`."""

    def wording(hint: Hint) -> str:
        controls = _controls()
        if hint in controls.file_keys:
            return f"set {controls.file_keys[hint]}"
        control = CONTROLS[hint]
        words = f"see “{controls.labels.get(hint, control.label)}”"
        if control.twin_label:
            words += f" and “{control.twin_label}”"
        if hint not in controls.labels:
            places.append(control.place)
            return f"{words} {control.place.where}"
        controls.pointed_to.add(hint)
        for open_expander in controls.openers.pop(hint, []):
            open_expander()
        return words

    return replace_hints(message, wording)
