"""The visitor's unsaved rubrics: edits of saved ones, new ones, and those that a page proposes.

Each is kept under the name by which the Rubrics page offers it. That name stays the same while the
draft's own name is being edited.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.rubrics import Rubric, free_name
from pages.common import drafts
from pages.common.shell import workspace

_NEW_NAMES = "names of new rubrics"
_TO_OPEN = "rubric to open"


class RubricDraft(NamedTuple):
    """The version that the editing started from, and the form's fields, which may not be valid."""

    original: Rubric | None
    """It is None for a new rubric."""
    fields: dict[str, Any]

    @classmethod
    def of(cls, original: Rubric | None, rubric: Rubric) -> "RubricDraft":
        """A draft whose fields hold `rubric`."""
        return cls(original, rubric.model_dump(mode="json", exclude={"version"}))

    @property
    def is_edited(self) -> bool:
        """Whether it holds anything that is not saved."""
        return self.original is None or self != RubricDraft.of(self.original, self.original)

    @property
    def has_unsaved_guidance(self) -> bool:
        """Whether it has guidelines or examples that are not as they were saved."""
        saved = RubricDraft.of(None, self.original).fields if self.original else {}
        return any(self.fields[part] != saved.get(part, []) for part in ("guidelines", "examples"))


def get(name: str) -> RubricDraft | None:
    """Return the unsaved work on a rubric, if there is any."""
    draft: RubricDraft | None = drafts.get(f"draft of rubric {name}")
    return draft


def keep(name: str, draft: RubricDraft) -> None:
    """Keep what a rubric's form holds, unless all of that is saved."""
    drafts.keep(f"draft of rubric {name}", draft if draft.is_edited else None)


def form_key(name: str) -> str:
    """The session key of a rubric's open form."""
    return f"form of rubric {name}"


def close(name: str) -> None:
    """Drop the unsaved work on a rubric, and its form."""
    st.session_state.pop(form_key(name), None)
    drafts.forget(f"draft of rubric {name}")
    drafts.forget(f"notes on rubric {name}")
    if not waiting_proposal(name):
        drafts.forget(f"teaching behind rubric {name}")
    drafts.keep(_NEW_NAMES, [other for other in new_names() if other != name])


def new_names() -> list[str]:
    """The names of the rubrics that have no saved version yet."""
    return list(drafts.get(_NEW_NAMES) or [])


def propose(
    base: Rubric | None, rubric: Rubric, notes: Sequence[str] = (), teaching: str | None = None
) -> None:
    """Have the editor open a rubric next. The `notes` are shown until it is saved or discarded.

    `teaching` is the id of the job that drafted it from people's labels, if one did.
    """
    saved = workspace().rubrics.all()
    if base is None or base.name not in saved:
        name = _add_new(rubric, list(saved))
    else:
        name, proposal = base.name, RubricDraft.of(base, rubric)
        if get(name) in (None, proposal):
            _put(name, proposal)
        else:
            drafts.keep(f"proposal for rubric {name}", proposal)
    drafts.keep(f"notes on rubric {name}", list(notes))
    drafts.keep(f"teaching behind rubric {name}", teaching)
    drafts.keep(_TO_OPEN, name)


def teaching_behind(name: str) -> str | None:
    """Return the id of the job whose draft the editor holds under this name, if it holds one."""
    job_id: str | None = drafts.get(f"teaching behind rubric {name}")
    return None if waiting_proposal(name) else job_id


def notes_on(name: str) -> list[str]:
    """Return what was said of a rubric when it was proposed."""
    return list(drafts.get(f"notes on rubric {name}") or [])


def take_name_to_open() -> str | None:
    """Return the name of the rubric that was just proposed, the first time that this is asked."""
    name: str | None = drafts.get(_TO_OPEN)
    if name:
        drafts.forget(_TO_OPEN)
    return name


def waiting_proposal(name: str) -> RubricDraft | None:
    """Return the proposal that was held back because the rubric has unsaved edits."""
    proposal: RubricDraft | None = drafts.get(f"proposal for rubric {name}")
    return proposal


def settle_proposal(name: str, *, accept: bool) -> None:
    """Put the waiting proposal in the place of the unsaved edits, or drop it."""
    proposal = waiting_proposal(name)
    if accept and proposal:
        _put(name, proposal)
    else:
        drafts.forget(f"teaching behind rubric {name}")
    drafts.forget(f"proposal for rubric {name}")


def _add_new(rubric: Rubric, saved_names: list[str]) -> str:
    """Keep a new rubric under a free name. Proposing the same one twice keeps it once."""
    for name in new_names():
        draft = get(name)
        if draft == RubricDraft.of(None, rubric.replace(name=name)):
            return name
    name = free_name(rubric.name, [*saved_names, *new_names()])
    _put(name, RubricDraft.of(None, rubric.replace(name=name)))
    drafts.keep(_NEW_NAMES, [*new_names(), name])
    return name


def _put(name: str, draft: RubricDraft) -> None:
    st.session_state.pop(form_key(name), None)
    keep(name, draft)
