"""The boxes in which the notes on the open case are written. They save while the visitor types."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.tags import MAX_NOTE_CHARS, MAX_NOTES_ON_ONE, Annotation
from evalcore.records.text import markdown_text
from pages.common.shell import workspace
from pages.parts.cases.tag_target import Target

_SESSION_KEY = "note boxes"


@dataclass
class _Box:
    """One box, with the note that it holds and that note's text when it was last seen."""

    note_id: str | None = None
    saved: str = ""
    key: str = field(default_factory=lambda: f"note {uuid.uuid4().hex}")


@dataclass
class NoteBoxes:
    """The boxes of one case. A box keeps its key when its note is first stored, and so its focus."""

    case_key: str
    _by_target: dict[str, tuple[Target, list[_Box]]] = field(default_factory=dict)

    def save_pending(self) -> None:
        """Save each text that is not stored, because its saving failed or a click cut it short."""
        for target, boxes in self._by_target.values():
            for box in boxes:
                _save(target, box, boxes)

    def draw(self, target: Target, notes: Sequence[Annotation]) -> None:
        """Draw a box for each note on a target, or an empty one if it has none."""
        _, boxes = self._by_target.setdefault(target.key, (target, []))
        _catch_up(boxes, notes)
        for number, box in enumerate(boxes, 1):
            st.text_area(
                markdown_text(f"Note {number} on {target.title}"),
                key=box.key,
                on_change=_save,
                args=(target, box, boxes),
                height="content",
                max_chars=MAX_NOTE_CHARS,
                placeholder="Write a note",
                label_visibility="collapsed",
            )
        if all(box.note_id for box in boxes) and len(boxes) < MAX_NOTES_ON_ONE:
            st.button(
                "Add another note",
                key=f"another note {target.key}",
                type="tertiary",
                icon=":material/add:",
                on_click=_add_empty_box,
                args=(boxes,),
            )


def of_case(case_key: str) -> NoteBoxes:
    """Return this session's boxes for a case. Those of the case before it are forgotten."""
    boxes: NoteBoxes | None = st.session_state.get(_SESSION_KEY)
    if boxes:
        boxes.save_pending()
    if boxes is None or boxes.case_key != case_key:
        boxes = st.session_state[_SESSION_KEY] = NoteBoxes(case_key)
    return boxes


def save_while_typing() -> None:
    """Have the browser send a note after each pause, and not only when its box is left."""
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    st.components.v2.component("note_boxes", js=script)(key="note-boxes-script")


def _add_empty_box(boxes: list[_Box]) -> None:
    if all(box.note_id for box in boxes):
        boxes.append(_Box())


def _catch_up(boxes: list[_Box], notes: Sequence[Annotation]) -> None:
    """Bring the boxes into line with the stored notes, which others may have changed."""
    texts = {note.key: note.text for note in notes}
    in_boxes = {box.note_id for box in boxes}
    boxes += [_Box(note_id) for note_id in texts if note_id not in in_boxes]
    if not boxes:
        boxes.append(_Box())
    for box in boxes:
        if box.note_id not in texts:
            box.note_id = None
        stored = texts.get(box.note_id or "", "")
        # Setting it every time would undo what is being typed.
        if stored != box.saved or box.key not in st.session_state:
            st.session_state[box.key] = box.saved = stored


def _save(target: Target, box: _Box, boxes: Sequence[_Box]) -> None:
    text = st.session_state.get(box.key, box.saved).replace("\r\n", "\n").strip()
    if text == box.saved:
        return
    try:
        if text:
            _store(target, box, text, boxes)
        elif box.note_id:
            workspace().tags.remove_note(box.note_id, was=box.saved)
            box.note_id, box.saved = None, ""
    except EvalcoreError as error:
        st.session_state[target.error_key] = error


def _store(target: Target, box: _Box, text: str, boxes: Sequence[_Box]) -> None:
    """Store a box's text. If someone else has changed or removed its note, it becomes a new one."""
    if box.note_id:
        try:
            workspace().tags.edit_note(box.note_id, text, was=box.saved)
        except NameTakenError:
            box.note_id, box.saved = None, ""
        else:
            box.saved = text
            return
    # The first words of a new note can be the whole of another, which must not be taken over.
    if not any(other.saved == text for other in boxes):
        box.note_id, box.saved = target.add_note(text), text
