"""The sidebar. Pages that belong together share an entry, and a row of links switches them."""

from typing import NamedTuple

import streamlit as st


class Entry(NamedTuple):
    """An entry of the sidebar: its Material icon, and each page's title under its file's name.

    The entry bears the title of its first page, and opens that one.
    """

    icon: str
    titles: dict[str, str]


SECTIONS = {
    "": [Entry("home", {"home": "Home"})],
    "Verdicts": [
        Entry("compare_arrows", {"compare": "Compare"}),
        Entry("visibility_off", {"review": "Blind review", "trust": "Trust in the judge"}),
        Entry("leaderboard", {"leaderboard": "Leaderboard", "trends": "Trends"}),
    ],
    "Your work": [
        Entry("history", {"runs": "Runs", "run": "New run"}),
        Entry("table", {"datasets": "Datasets"}),
        Entry("checklist", {"rubrics": "Rubrics"}),
        Entry("hub", {"models": "Models"}),
    ],
    "Before a release": [
        Entry("traffic", {"gates": "Gates"}),
        Entry("shield", {"safety": "Safety"}),
    ],
}
ENTRIES = [entry for entries in SECTIONS.values() for entry in entries]

# Streamlit marks no entry while a page that it does not list is open.
_MARK_ENTRY = """<style>
  [data-testid="stSidebarNavLink"][href$="/NAME"] { background: #8a94a338; }
  [data-testid="stSidebarNavLink"][href$="/NAME"] span { font-weight: 600; color: inherit; }
</style>"""


def current_page() -> st.Page:
    """Draw the sidebar, and return the page that the address names."""
    sections = {
        section: [page for entry in entries for page in _pages(entry)]
        for section, entries in SECTIONS.items()
    }
    return st.navigation(sections, expanded=True)


def _pages(entry: Entry) -> list[st.Page]:
    return [
        st.Page(
            f"pages/{name}.py",
            title=title,
            icon=f":material/{entry.icon}:",
            default=name == "home",
            visibility="hidden" if position else "visible",
        )
        for position, (name, title) in enumerate(entry.titles.items())
    ]


def show_title(name: str) -> None:
    """Draw the title of a page that shares its entry, between links to the entry's other pages."""
    (entry,) = [entry for entry in ENTRIES if name in entry.titles]
    st.html(_MARK_ENTRY.replace("NAME", next(iter(entry.titles))))
    with st.container(
        horizontal=True, vertical_alignment="center", gap="medium", key="page-titles"
    ):
        for other, title in entry.titles.items():
            if other == name:
                st.title(title, anchor=False, width="content")
            else:
                st.page_link(f"pages/{other}.py", label=title, icon="")
