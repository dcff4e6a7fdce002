"""Renaming and deleting a rubric."""

from functools import partial

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.rubrics import Rubric
from pages.common import address, managing
from pages.common.shell import workspace
from pages.parts.rubrics import rubric_drafts


def buttons(rubric: Rubric) -> None:
    """Draw the buttons for a rubric. A built-in one keeps its name and its first version."""
    is_built_in = workspace().rubrics.is_built_in(rubric.name)
    if not is_built_in and st.button("Rename", icon=":material/edit:"):
        note = "Its versions, the runs that it graded and the saved gates follow."
        managing.ask_for_name("Rename the rubric", rubric.name, partial(_rename, rubric), note)
    if is_built_in and rubric.version == 1:
        return
    if st.button("Delete my versions" if is_built_in else "Delete", icon=":material/delete:"):
        delete = partial(workspace().rubrics.delete, rubric.name)
        managing.ask_to_delete(delete, afterwards=partial(rubric_drafts.close, rubric.name))


def _rename(rubric: Rubric, new_name: str) -> None:
    if rubric_drafts.get(rubric.name):
        raise EvalcoreError("This rubric has unsaved edits. Save or discard them first.")
    renamed = workspace().rubrics.rename(rubric.name, new_name)
    rubric_drafts.close(rubric.name)
    address.update(rubric=renamed.name)
