"""Restoring the tags and notes of a JSON report, beside those that the workspace has."""

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.tags import tag_key, valid_note, valid_tag_name
from evalcore.records.text import quoted
from evalcore.reports.documents import ReportDocument
from evalcore.reports.tag_documents import TagDocument
from evalcore.store import Store
from evalcore.store.tags import Content, Targets


def check_tags(document: ReportDocument, file_name: str) -> None:
    """Refuse a report with a tag or a note that is not valid, or is on none of its cases."""
    if not document.tags:
        return
    cases = {
        (run.id, case.position, case.case_id)
        for run in document.runs
        for case in (*run.results, *run.cases_without_result)
    }
    for each in document.tags:
        intro = f"{file_name} has been changed: the {each.kind} {quoted(each.text)}"
        if (each.run, each.position, each.case_id) not in cases:
            raise EvalcoreError(f"{intro} is not on a case of its runs.")
        validate = valid_tag_name if each.kind == "tag" else valid_note
        try:
            validate(each.text)
        except EvalcoreError as error:
            raise EvalcoreError(f"{intro} is not valid. {error}") from None


def import_tags(store: Store, documents: Sequence[TagDocument], runs: Mapping[str, Run]) -> int:
    """Store the tags and notes that are new here, and return how many they are.

    `runs` has this workspace's run for each id in the report. The limits on the number of tags and
    notes are not applied, because somebody's work would be lost.
    """
    if not documents:
        return 0
    positions: dict[tuple[str, str, bool, int | None], list[int]] = defaultdict(list)
    for each in documents:
        if each.kind == "tag":
            positions[each.text, each.run, each.on == "answer", each.repeat].append(each.position)
    now = datetime.now(UTC)
    added = 0
    for (text, run_id, on_answers, repeat), tagged in positions.items():
        key = tag_key(text)
        with store.database.write():
            name = store.tags.names().get(key) or valid_tag_name(text)
            targets = Targets(runs[run_id], tagged, on_answers=on_answers, repeat=repeat)
            added += store.tags.add(targets, Content("tag", key, name, now, now))
    for each in documents:
        if each.kind == "note":
            with store.database.write():
                added += _import_note(store, each, runs[each.run])
    return added


def _import_note(store: Store, theirs: TagDocument, run: Run) -> bool:
    """Store a note, unless its text or a later edit of it is here. Return whether it was stored."""
    text = valid_note(theirs.text)
    created_at = (theirs.created_at or datetime.now(UTC)).astimezone(UTC)
    updated_at = (theirs.updated_at or created_at).astimezone(UTC)
    on_answer = theirs.on == "answer"
    repeat = (theirs.repeat or 0) if on_answer else None
    for ours in store.tags.find([run], [theirs.position], "note"):
        if ours.repeat != repeat:
            continue
        if ours.text == text or (ours.key == theirs.note_id and ours.updated_at >= updated_at):
            return False
        if ours.key == theirs.note_id:
            store.tags.edit_note(ours.key, text, updated_at)
            return True
    targets = Targets(run, [theirs.position], on_answers=on_answer, repeat=repeat)
    note_id = theirs.note_id or uuid.uuid4().hex
    return bool(store.tags.add(targets, Content("note", note_id, text, created_at, updated_at)))
