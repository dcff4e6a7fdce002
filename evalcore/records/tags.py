"""The tags and notes that people put on cases and on answers. A run's own tags are another thing."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import as_typed, printable, valid_unicode

MAX_TAG_CHARS = 60
MAX_TAGS_IN_DATASET = 200
MAX_NOTE_CHARS = 5_000
MAX_NOTES_ON_ONE = 20
"""The most notes that one case, or one answer, can have."""

AnnotationKind = Literal["tag", "note"]


@dataclass(frozen=True, slots=True)
class Annotation:
    """A tag or a note, on a case as a whole or on one answer to it.

    Attributes:
        kind: "tag" or "note".
        key: What identifies it: a tag's name without letter case and spaces, or a note's id.
        text: The tag's name, or the note.
        case_id: The id of the case.
        position: The place of the case in the dataset of the first run that was asked about.
        run_id: The run that gave the answer, or None if it is on the case as a whole.
        repeat: Which of the run's attempts the answer is, counted from 0. None on a case.
        created_at: When it was added.
        updated_at: When a note was last edited.
    """

    kind: AnnotationKind
    key: str
    text: str
    case_id: str
    position: int
    run_id: str | None
    repeat: int | None
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True)
class TagCount:
    """How often a tag was used on the cases and answers of some runs.

    Attributes:
        name: The tag.
        cases: The cases that have it anywhere, on the case or on an answer.
        whole_cases: The cases that have it on the case as a whole.
        answers: By the id of each run, the cases in which that run's answer has it.
    """

    name: str
    cases: int
    whole_cases: int
    answers: dict[str, int]


def tag_key(name: str) -> str:
    """Remove the letter case and the spaces from a tag's name. Names that then agree are one tag."""
    plain = unicodedata.normalize("NFKC", as_typed(valid_unicode(name)))
    return "".join(plain.casefold().split())


def valid_tag_name(name: str) -> str:
    """Return a tag's name with single spaces between its words, or refuse it."""
    name = " ".join(valid_unicode(name).split())
    if not tag_key(name):
        raise EvalcoreError("A tag needs a name.")
    if len(name) > MAX_TAG_CHARS:
        raise EvalcoreError(
            f"A tag can have at most {MAX_TAG_CHARS} characters, and this one has {len(name):,}. "
            "Put longer text in a note."
        )
    if printable(name) != name:
        raise EvalcoreError("A tag cannot hold control characters.")
    return name


def valid_note(text: str) -> str:
    """Return a note without the white space around it, or refuse it."""
    text = valid_unicode(text).replace("\r\n", "\n").strip()
    if not text:
        raise EvalcoreError("The note is empty.")
    if len(text) > MAX_NOTE_CHARS:
        raise EvalcoreError(
            f"A note can have at most {MAX_NOTE_CHARS:,} characters, and this one has {len(text):,}."
        )
    return text
