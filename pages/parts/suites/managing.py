"""The menu that starts another suite, and renames, downloads or deletes the one that is shown."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.suites import Suite
from pages.common import address, downloads, managing
from pages.common.shell import workspace
from pages.parts.suites import editing

_NEW, _RENAME, _DOWNLOAD, _DELETE = "New suite", "Rename", "Download as YAML", "Delete"


def menu(title: str, suite: Suite | None, messages: DeltaGenerator) -> None:
    """Draw the menu. `suite` is None if it is not saved, and errors are shown in `messages`."""
    suites = workspace().suites
    actions = [_NEW, _RENAME, _DOWNLOAD, _DELETE] if suite else [_NEW, _RENAME, _DELETE]
    action = st.menu_button("More", actions, key="suite menu")

    def rename(new_title: str) -> None:
        address.update(suite=suites.rename(title, new_title))

    with messages:
        if action == _NEW:
            editing.open_new()
            st.rerun()
        elif action == _RENAME:
            managing.ask_for_name("Rename the suite", title, rename, "Its rounds stay with it.")
        elif action == _DOWNLOAD and suite:
            name = downloads.file_name(title, ".yaml")
            downloads.deliver(lambda: suites.to_yaml(suite), name, "application/yaml")
        elif action == _DELETE:
            managing.ask_to_delete(partial(suites.delete, title), _stay_on_suites)


def _stay_on_suites() -> None:
    address.update(view="suites", round=None)
