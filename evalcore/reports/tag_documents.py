"""Tags and notes as a JSON report holds them."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import AwareDatetime, NonNegativeInt

from evalcore.records.base import Record
from evalcore.records.runs import Run
from evalcore.records.tags import AnnotationKind
from evalcore.store import Store


class TagDocument(Record):
    """A tag or a note that a person put on a case, or on one answer to it.

    Attributes:
        kind: "tag" or "note".
        text: The tag's name, or the note.
        on: "case" for the case as a whole, or "answer".
        case_id: The id of the case.
        position: The place of the case in the dataset of `run`, from 0.
        run: The id of the run that gave the answer. For a case, it is a run on its dataset.
        model: The model that gave the answer. It is null for a case.
        repeat: Which attempt the answer is, from 0. It is null for a case.
        note_id: What identifies a note in any workspace. It is null for a tag.
        created_at: When a note was written. It is null for a tag.
        updated_at: When a note was last edited. It is null for a tag.
    """

    kind: AnnotationKind
    text: str
    on: Literal["case", "answer"]
    case_id: str
    position: NonNegativeInt
    run: str
    model: str | None = None
    repeat: NonNegativeInt | None = None
    note_id: str | None = None
    created_at: AwareDatetime | None = None
    updated_at: AwareDatetime | None = None


def tag_fields(store: Store, runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Yield the fields of a `TagDocument` for each tag and note on some runs."""
    models = {run.id: run.model for run in runs}
    for on_dataset in by_dataset(runs):
        for each in store.tags.find(on_dataset):
            is_note = each.kind == "note"
            yield {
                "kind": each.kind,
                "text": each.text,
                "on": "answer" if each.run_id else "case",
                "case_id": each.case_id,
                "position": each.position,
                "run": each.run_id or on_dataset[0].id,
                "model": models[each.run_id] if each.run_id else None,
                "repeat": each.repeat,
                "note_id": each.key if is_note else None,
                "created_at": each.created_at if is_note else None,
                "updated_at": each.updated_at if is_note else None,
            }


def by_dataset(runs: Sequence[Run]) -> list[list[Run]]:
    """Group runs by the version of the dataset that they ran on."""
    groups: dict[int, list[Run]] = {}
    for run in runs:
        groups.setdefault(run.dataset.id, []).append(run)
    return list(groups.values())
