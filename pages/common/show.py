"""Showing messages and tables. Whatever a user or a model wrote stays text, and fetches nothing.

Every message goes through `hints`, so that it names controls and never a command-line flag.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import pandas as pd
import streamlit as st
from jinja2 import Environment, FileSystemLoader
from jinja2.environment import TemplateModule
from streamlit.delta_generator import DeltaGenerator
from streamlit.errors import StreamlitDuplicateElementKey

from evalcore.records.text import count, digest, markdown_text
from evalcore.records.tool_declarations import readable_tools
from evalcore.records.whole_question import tools_heading
from evalcore.reports.tables import TextTable, without_empty_columns
from pages.common import address, hints
from pages.common.grid import Grid, distinct
from pages.common.rendered_markdown import markdown_html

T = TypeVar("T")
PAGE_SIZE = 10
_MAX_ROWS_WITHOUT_SCROLLING = 25
_HIDE_TABLE_TOOLS = """<style>
  [class*="st-key-excerpt-"] [data-testid="stElementToolbarButton"]:has(
    button[aria-label^="Download"], button[aria-label^="Search"]
  ) { display: none; }
</style>"""


def say(message: str) -> None:
    """Show a sentence."""
    with hints.with_links(message) as text:
        st.markdown(markdown_text(text))


def note(message: str) -> None:
    """Show a sentence in small print."""
    with hints.with_links(message) as text:
        st.caption(markdown_text(text))


def verbatim_note(text: str) -> None:
    """Show in small print what a user or a model wrote, without rewording it."""
    st.caption(markdown_text(text))


def warn(messages: Iterable[str]) -> None:
    """Show, in one box, the messages that the reader should not miss. With none, show nothing."""
    messages = list(messages)
    if not messages:
        return
    # A message may hold line breaks, so another character keeps them apart while they are reworded.
    with hints.with_links("\0".join(messages)) as text:
        lines = [markdown_text(line) for line in text.split("\0")]
        st.warning("  \n".join(lines), icon=":material/warning:")


def verdict(message: str, *, good: bool | None = None) -> None:
    """Show the answer. Give `good` only where it is plainly good or bad news, to colour it."""
    if good is None:
        box = st.info
    elif good:
        box = st.success
    else:
        box = st.error
    with hints.with_links(message) as text:
        box(f"**{markdown_text(text)}**", icon=":material/balance:")


def table(table: TextTable, *, titled: bool = True, message_columns: Collection[str] = ()) -> None:
    """Show a table, if it has rows, without its empty columns. `message_columns` are reworded."""
    if not table.rows:
        return
    if titled:
        st.subheader(markdown_text(table.title), anchor=False)
    rows = [list(row) for row in table.rows]
    for name in message_columns:
        column = table.header.index(name)
        for row in rows:
            row[column] = hints.reworded(row[column])
    table = without_empty_columns(table._replace(rows=rows))
    header, rows = distinct(table.header), table.rows
    if len(rows) > _MAX_ROWS_WITHOUT_SCROLLING:
        parameter, place = _unused_parameter(table)
        with place:
            _scrolling_table(header, rows, table.title, parameter)
        return
    escaped_rows = [[markdown_text(cell) for cell in row] for row in rows]
    frame = pd.DataFrame(escaped_rows, columns=[markdown_text(name) for name in header])
    st.table(frame, hide_index=True, border="horizontal", alt=table.title)


def _unused_parameter(table: TextTable) -> tuple[str, DeltaGenerator]:
    """Return the name under which the address holds a table's order, and a place for the table."""
    name = "sort-" + digest(table.title, *table.header)[:6]
    while True:
        try:
            return name, st.container(key=name)
        except StreamlitDuplicateElementKey:  # The page has another table like it.
            name += "x"


@st.fragment
def _scrolling_table(header: list[str], rows: list[list[str]], title: str, parameter: str) -> None:
    table = Grid(header, parameter)
    table.draw([rows[index] for index in table.sorted_indexes(rows)], alt=title)


def excerpt(key: str) -> DeltaGenerator:
    """Return a container for a `st.dataframe` or `st.data_editor` that holds only part of the data.

    It hides the table's own download and search, which would pass that part off as the whole.
    """
    st.html(_HIDE_TABLE_TOOLS)
    return st.container(key=f"excerpt-{key}")


@cache
def _card_macros() -> TemplateModule:
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    functions = {
        "markdown_html": markdown_html,
        "readable_tools": readable_tools,
        "tools_heading": tools_heading,
    }
    return environment.get_template("cards.html", globals=functions).module


def card(macro: str, *arguments: object, **named_arguments: object) -> None:
    """Draw one of the macros of cards.html. The texts in it are shown as written."""
    st.html(str(getattr(_card_macros(), macro)(*arguments, **named_arguments)))


def paged(items: Sequence[T], noun: str = "case", size: int = PAGE_SIZE) -> Sequence[T]:
    """Draw the choice of a page, which is kept in the address, and return its items."""
    pages = math.ceil(len(items) / size)
    page = 1
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(count(len(items), noun))
        if pages > 1:
            width = 130 + 42 * min(pages, 7)  # Left to choose its own width, it hides pages.
            page = address.page_number(pages, width=width)
    return items[(page - 1) * size : page * size]
