"""Tags and notes on cases and answers."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Literal

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.runs import Run
from evalcore.records.tags import (
    MAX_NOTES_ON_ONE,
    MAX_TAGS_IN_DATASET,
    Annotation,
    TagCount,
    tag_key,
    valid_note,
    valid_tag_name,
)
from evalcore.records.text import listing, quoted
from evalcore.store import Store
from evalcore.store.tags import Content, Targets
from evalcore.workspace.dataset_versions import DatasetVersions

On = Literal["case", "answer"]


class Tags:
    """The tags and notes on a workspace's cases and answers, reached as `workspace.tags`.

    One that is on a case stays with that question in every version and run of its dataset. One
    that is on an answer stays with that text, in whichever run gives it for the case. Tags are
    picked by hand, so they are counted and never tested.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> report = evalcore.run("examples/tickets.csv", scorers=["numeric"], workspace=workspace)
        >>> run = workspace.runs.get(report.runs[0].id)
        >>> case = workspace.datasets.cases(run.dataset, limit=1)[0]
        >>> workspace.tags.add("Wrong total", run, [case.id], on="answer")
        1
        >>> [(count.name, count.answers[run.id]) for count in workspace.tags.counts([run])]
        [('Wrong total', 1)]
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def add(
        self,
        name: str,
        run: Run,
        case_ids: str | Iterable[str],
        *,
        on: On = "case",
        repeat: int | None = None,
    ) -> int:
        """Tag some cases, or a run's answers to them.

        Args:
            name: The tag, of up to 60 characters. Letter case and spaces do not tell tags apart.
            run: A stored run.
            case_ids: The id of a case in its dataset, or several.
            on: "case" for each case as a whole, or "answer" for the run's answer to it.
            repeat: Which attempt is meant, counted from 0. By default all are.

        Returns:
            How many cases or answers did not have the tag yet.

        Raises:
            EvalcoreError: The name is not valid, a case does not exist, the run has answered none
                of the cases, or the dataset has 200 other tags.
        """
        name = valid_tag_name(name)
        key, now = tag_key(name), datetime.now(UTC)
        with self._store.database.write():
            targets = self._existing_targets(run, case_ids, on, repeat)
            in_dataset = self._store.tags.names([run.dataset])
            if key not in in_dataset and len(in_dataset) >= MAX_TAGS_IN_DATASET:
                raise EvalcoreError(
                    f"A dataset can have at most {MAX_TAGS_IN_DATASET} different tags. Use one of "
                    "those, or remove one first."
                )
            name = self._store.tags.names().get(key, name)
            return self._store.tags.add(targets, Content("tag", key, name, now, now))

    def remove(
        self,
        name: str,
        run: Run,
        case_ids: str | Iterable[str],
        *,
        on: On = "case",
        repeat: int | None = None,
    ) -> int:
        """Take a tag off some cases, or off a run's answers to them.

        Args:
            name: The tag.
            run: A stored run.
            case_ids: The id of a case in its dataset, or several.
            on: "case" for each case as a whole, or "answer" for the run's answer to it.
            repeat: Which attempt is meant, counted from 0. By default all are.

        Returns:
            How many cases or answers had the tag.

        Raises:
            EvalcoreError: A case does not exist.
        """
        with self._store.database.write():
            targets = self._targets(run, case_ids, on, repeat)
            return self._store.tags.remove_tag(targets, tag_key(name))

    def add_note(
        self, text: str, run: Run, case_id: str, *, on: On = "case", repeat: int = 0
    ) -> str:
        """Write a note on a case, or on a run's answer to it. Earlier notes stay beside it.

        Args:
            text: The note, of up to 5,000 characters.
            run: A stored run.
            case_id: The id of a case in its dataset.
            on: "case" for the case as a whole, or "answer" for the run's answer to it.
            repeat: Which attempt is meant, counted from 0.

        Returns:
            The note's id. If the very same note is there already, it is the id of that one.

        Raises:
            EvalcoreError: The note is empty or too long, the case or the answer does not exist, or
                it has 20 notes.
        """
        text = valid_note(text)
        place = (run.id, repeat) if on == "answer" else (None, None)
        with self._store.database.write():
            targets = self._existing_targets(run, [case_id], on, repeat)
            notes = self.notes([run], targets.positions)
            earlier = [note for note in notes if (note.run_id, note.repeat) == place]
            for note in earlier:
                if note.text == text:
                    return note.key
            if len(earlier) >= MAX_NOTES_ON_ONE:
                raise EvalcoreError(
                    f"This {on} has {MAX_NOTES_ON_ONE} notes, which is the limit. Add to one of them."
                )
            note_id, now = uuid.uuid4().hex, datetime.now(UTC)
            self._store.tags.add(targets, Content("note", note_id, text, now, now))
        return note_id

    def edit_note(self, note_id: str, text: str, *, was: str | None = None) -> None:
        """Give a note another text.

        Args:
            note_id: What `add_note` returned, which is also the note's `key`.
            text: The new text.
            was: The text that the edit started from. Give it to protect others' changes.

        Raises:
            EvalcoreError: The text is empty or too long, or there is no such note.
            NameTakenError: The note has been changed or removed since it read as `was`.
        """
        text = valid_note(text)
        with self._store.database.write():
            stored = self._store.tags.note(note_id)
            if stored is None and was is not None:
                raise NameTakenError("Someone has removed this note.")
            if stored is None:
                raise EvalcoreError("There is no such note. It may have been removed.")
            if stored.text != text:
                _require_unchanged(stored, was)
                self._store.tags.edit_note(note_id, text, datetime.now(UTC))

    def remove_note(self, note_id: str, *, was: str | None = None) -> None:
        """Remove a note, if it is still there.

        Args:
            note_id: What `add_note` returned, which is also the note's `key`.
            was: The text that was last seen. Give it to protect others' changes.

        Raises:
            NameTakenError: The note has been changed since it read as `was`.
        """
        with self._store.database.write():
            if stored := self._store.tags.note(note_id):
                _require_unchanged(stored, was)
                self._store.tags.remove_note(note_id)

    def find(self, runs: Sequence[Run], positions: Sequence[int] | None = None) -> list[Annotation]:
        """Read the tags and notes on the cases and answers of some runs.

        Args:
            runs: One or more stored runs.
            positions: The positions of some cases in the first run's dataset. By default all.

        Returns:
            The tags and notes in the order of the cases, and then oldest first. One that is on a
            text that several of the runs gave is listed for each.
        """
        return self._store.tags.find(runs, positions)

    def notes(
        self, runs: Sequence[Run], positions: Sequence[int] | None = None
    ) -> list[Annotation]:
        """Read only the notes. The arguments and the result are as for `find`."""
        return self._store.tags.find(runs, positions, "note")

    def names(self, runs: Sequence[Run] | None = None) -> list[str]:
        """List the tags that are in use.

        Args:
            runs: Some runs, to list only the tags in any version of their datasets.

        Returns:
            The names in alphabetical order.
        """
        datasets = None if runs is None else [run.dataset for run in runs]
        return list(self._store.tags.names(datasets).values())

    def counts(self, runs: Sequence[Run]) -> list[TagCount]:
        """Count the cases that have each tag, for each model.

        Args:
            runs: One or more stored runs.

        Returns:
            A count for each tag that is on their cases or answers, the commonest first.
        """
        return self._store.tags.counts(runs)

    def positions(self, runs: Sequence[Run], name: str, only: str | None = None) -> list[int]:
        """Find the cases that have a tag, on the case or on an answer of one of some runs.

        Args:
            runs: One or more stored runs.
            name: The tag.
            only: "case" to look only at cases as wholes, or a run's id to look only at its answers.

        Returns:
            The positions of the cases in the first run's dataset, in order.
        """
        return self._store.tags.positions(runs, tag_key(name), "" if only == "case" else only)

    def case_ids(self, run: Run, positions: Sequence[int]) -> list[str]:
        """Look up the ids of the cases at some positions, in order to tag them.

        Args:
            run: A stored run.
            positions: Positions in its dataset, from 0.

        Returns:
            The ids in the order of the dataset.
        """
        return self._store.tags.ids_at(run.dataset, positions)

    def save_as_dataset(
        self, runs: Sequence[Run], tag: str, name: str, *, replace: bool = False
    ) -> Dataset:
        """Store the cases that have a tag as a dataset of their own.

        They are copied from the first run's dataset, with all their columns and recorded answers.
        The tag does not become a column.

        Args:
            runs: One or more stored runs.
            tag: The tag, which may be on a case or on an answer of any of the runs.
            name: The name of the new dataset.
            replace: Whether it may become the next version of a dataset that has that name.

        Returns:
            The stored dataset.

        Raises:
            EvalcoreError: No case has the tag, or the name is empty.
            NameTakenError: A dataset with other cases has that name.
        """
        positions = self.positions(runs, tag)
        if not positions:
            raise EvalcoreError(f"No case of these runs has the tag {quoted(tag)}.")
        origin = runs[0].dataset
        note = f"The cases of {origin.ref} that were tagged {quoted(tag)} by hand."
        return DatasetVersions(self._store).save_some(
            origin, positions, name, noun="tagged case", note=note, replace=replace
        )

    def revision(self) -> str:
        """Return a text that changes whenever a tag or a note does, for use in a cache's key."""
        return self._store.tags.revision()

    def _targets(
        self, run: Run, case_ids: str | Iterable[str], on: On, repeat: int | None
    ) -> Targets:
        if on not in ("case", "answer"):
            raise EvalcoreError(
                f"A tag or a note is on a “case” or an “answer”, and not on “{on}”."
            )
        run = self._store.runs.get(run.id)
        ids = [case_ids] if isinstance(case_ids, str) else [str(each) for each in case_ids]
        positions = self._store.tags.positions_of_ids(run.dataset, ids)
        if unknown := [case_id for case_id in ids if case_id not in positions]:
            raise EvalcoreError(f"{run.dataset.ref} has no case with the id {listing(unknown)}.")
        return Targets(run, list(positions.values()), on_answers=on == "answer", repeat=repeat)

    def _existing_targets(
        self, run: Run, case_ids: str | Iterable[str], on: On, repeat: int | None
    ) -> Targets:
        targets = self._targets(run, case_ids, on, repeat)
        if targets.on_answers and targets.positions and not self._store.tags.count_targets(targets):
            raise EvalcoreError(f"Run {run.id} has no such answer to put a tag or a note on.")
        return targets


def _require_unchanged(stored: Content, was: str | None) -> None:
    if was is not None and stored.text != was:
        raise NameTakenError(f"Someone has changed this note. It now reads {quoted(stored.text)}.")
