"""A table in which each row opens the cases behind it."""

from collections.abc import Callable, Sequence

import streamlit as st

from evalcore.records.text import clip, markdown_text
from evalcore.reports.tables import TextTable

_MAX_NAME_CHARS = 60


def finding_rows(
    table: TextTable, keys: Sequence[str], open_cases: Callable[[str], None], *, name: str
) -> None:
    """Show a table under its title, with the first cell of each row as a button.

    Args:
        table: A row for each finding, which starts with its name.
        keys: For each row that is shown, what `open_cases` takes.
        open_cases: Opens the cases of a finding.
        name: Tells this table's controls from those of another on the same page.
    """
    st.subheader(markdown_text(table.title), anchor=False)
    widths = [3] + [2] * (len(table.header) - 1)
    with st.container(gap="xxsmall"):
        header = st.columns(widths, vertical_alignment="bottom")
        for column, title in zip(header, table.header, strict=True):
            column.caption(markdown_text(title))
        for key, (finding, *cells) in zip(keys, table.rows, strict=False):
            first, *others = st.columns(widths, vertical_alignment="center")
            first.button(
                markdown_text(clip(finding, _MAX_NAME_CHARS)),
                key=f"{name} {key}",
                type="tertiary",
                icon=":material/table_rows:",
                on_click=open_cases,
                args=(key,),
            )
            for column, cell in zip(others, cells, strict=True):
                column.text(cell)
