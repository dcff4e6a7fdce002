"""Showing text and tables. Whatever a user or a model wrote stays text, and fetches nothing."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TypeVar

import pandas as pd
import streamlit as st
from jinja2 import Environment, FileSystemLoader
from jinja2.environment import TemplateModule

from evalcore.records.text import count, markdown_text
from evalcore.reports.tables import TextTable

T = TypeVar("T")
PAGE_SIZE = 10
_SMALL_TABLE = 25


def say(text: str) -> None:
    """A sentence."""
    st.markdown(markdown_text(text))


def note(text: str) -> None:
    """A sentence in small print."""
    st.caption(markdown_text(text))


def warn(messages: Iterable[str]) -> None:
    """Things that the reader should not miss."""
    if lines := [markdown_text(message) for message in messages]:
        st.warning("  \n".join(lines), icon=":material/warning:")


def verdict(text: str, *, good: bool | None = None) -> None:
    """The answer. `good` colours it only where it is plainly good or bad news."""
    box = {True: st.success, False: st.error, None: st.info}[good]
    box(f"**{markdown_text(text)}**", icon=":material/balance:")


def table(table: TextTable, *, titled: bool = True) -> None:
    """A table of figures; nothing if it has no rows."""
    if not table.rows:
        return
    if titled:
        st.subheader(markdown_text(table.title), anchor=False)
    header = [
        name + "\u200b" * table.header[:at].count(name) for at, name in enumerate(table.header)
    ]
    if len(table.rows) > _SMALL_TABLE:
        st.dataframe(pd.DataFrame(table.rows, columns=header), hide_index=True, alt=table.title)
        return
    rows = [[markdown_text(cell) for cell in row] for row in table.rows]
    frame = pd.DataFrame(rows, columns=[markdown_text(name) for name in header])
    st.table(frame, hide_index=True, border="horizontal", alt=table.title)


@cache
def _cards() -> TemplateModule:
    environment = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return environment.get_template("cards.html").module


def card(macro: str, *arguments: object) -> None:
    """A macro of cards.html. Texts in it are shown as written."""
    st.html(str(getattr(_cards(), macro)(*arguments)))


def paged(items: Sequence[T], key: str, noun: str = "case", size: int = PAGE_SIZE) -> Sequence[T]:
    """The items of the page that the reader is on. A new `key` starts again at the first."""
    pages = -(-len(items) // size)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(count(len(items), noun))
        room = 130 + 42 * min(pages, 7)  # At its own width, it hides pages.
        page = st.pagination(pages, key=f"page {key} {pages}", width=room) if pages > 1 else 1
    return items[(page - 1) * size : page * size]
