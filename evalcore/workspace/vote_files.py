"""Votes that come from files, and our own as a file."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from evalcore.analysis.file_ratings import choices_of_dataset, judge_agreements
from evalcore.analysis.pair_votes import VotesByRater, pair_votes
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.raters import Agreement, VoteFigures, vote_figures
from evalcore.datasets import Table
from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.vote_columns import with_guesses
from evalcore.datasets.vote_exports import is_votes_export, read_export, votes_csv
from evalcore.datasets.votes import (
    grouped_by_subject,
    lost_votes,
    read_votes,
    repeated_votes,
    subject_of,
    with_one_spelling,
)
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.runs import Run
from evalcore.records.text import count, find_name
from evalcore.records.votes import Vote, VoteColumns
from evalcore.reports.sentences.vote_files import (
    VOTES_WITHOUT_TEXTS,
    already_here_note,
    describe_vote_figures,
    matched_by_id_note,
    unmatched_note,
)
from evalcore.store import Store
from evalcore.workspace.vote_matching import (
    new_votes,
    unmatched_votes,
    with_keys_by_case_id,
    with_whole_questions,
)


class VoteFiles:
    """The methods of `Workspace.reviews` that import and export votes."""

    _store: Store
    _pairings: Pairings

    def import_votes(
        self,
        table: Table,
        columns: VoteColumns | None = None,
        name: str | None = None,
        *,
        replace: bool = False,
    ) -> VoteFigures:
        """Store a file's votes under a name.

        A file that holds all the votes that are stored under its name takes their place. It never
        replaces a vote that was cast in this workspace.

        Args:
            table: The file, from `workspace.datasets.read`.
            columns: What its columns are for. Those left out are guessed from their names, and a
                file from `export` needs none.
            name: The name to list the votes under. By default it is the file's.
            replace: Whether votes that are stored under that name may be lost.

        Returns:
            What the file's votes show, with notes on those that were not stored or fit no run.

        Raises:
            EvalcoreError: The columns do not exist, or hold no votes.
            NameTakenError: Votes that are stored under that name would be lost or changed.
        """
        source = (name or "").strip() or table.name
        is_export = is_votes_export(table)
        if is_export:
            as_read, votes = self._read_export(table, source)
        else:
            as_read, votes = self._read_other_file(table, columns or VoteColumns(), source)
        if not votes:
            raise EvalcoreError(f"The chosen columns of {table.name} hold no votes.")
        with self._store.database.locked():
            stored = [] if replace else self._store.votes.of_source(source)
            # Votes that were imported before their runs existed are stored as they were read.
            if lost := min(lost_votes(stored, votes), lost_votes(stored, as_read)):
                raise NameTakenError(
                    f"The name “{source}” already holds {count(len(stored), 'imported vote')}. "
                    f"This file lacks or changes {lost:,} of them, which replacing would lose."
                )
            new = new_votes(self._store, votes, source, is_export=is_export)
            save = self._store.votes.restore if is_export else self._store.votes.add
            save(new, replacing_source=source)
        figures = self._figures(source, votes, stored=new)
        notes = []
        if len(new) < len(votes):
            notes.append(already_here_note(len(votes) - len(new), len(votes)))
        if new and is_export and not as_read[0].a_key:
            notes.append(matched_by_id_note(is_matched=bool(votes[0].a_key)))
        if not is_export and not votes[0].a_key and self._store.runs.all():
            notes.append(VOTES_WITHOUT_TEXTS)
        return figures.replace(notes=(*notes, *figures.notes))

    def _read_export(self, table: Table, source: str) -> tuple[list[Vote], list[Vote]]:
        """Return an export's votes as it has them, and as they fit this workspace's answers."""
        votes = as_read = with_one_spelling(read_export(table, source))
        if votes and not votes[0].a_key:
            votes = with_keys_by_case_id(self._store, votes)
        if votes and votes[0].a_key:
            # An export repeats a vote for each duplicate of its case.
            votes = list({subject_of(vote): vote for vote in votes}.values())
        return as_read, grouped_by_subject(votes)

    def _read_other_file(
        self, table: Table, columns: VoteColumns, source: str
    ) -> tuple[list[Vote], list[Vote]]:
        """Return a file's votes as it has them, and as they fit this workspace's questions."""
        columns = with_guesses(table, columns)
        as_read = with_one_spelling(read_votes(table, columns, source))
        votes = with_whole_questions(self._store, table, as_read)
        if columns.rater:
            turn_column = find_name("turn", table.columns)
            votes = grouped_by_subject(votes, table.values(turn_column) if turn_column else ())
        return as_read, votes

    def sources(self) -> list[str]:
        """The files that votes were imported from."""
        return self._store.votes.sources()

    def delete(self, source: str, *, dry_run: bool = False) -> Deletion:
        """Delete the votes of one of the `sources`. With `dry_run`, only say what would go."""
        from evalcore.workspace import deletion

        find = partial(deletion.of_votes, self._store, source)
        return deletion.delete(self._store, find, dry_run=dry_run)

    def figures(self, source: str) -> VoteFigures:
        """What the votes of one file show."""
        votes = self._store.votes.of_source(source)
        return self._figures(source, votes, stored=votes)

    def datasets_with_choices(self) -> list[Dataset]:
        """The latest version of each dataset, if it has columns of choices between two answers."""
        latest = {dataset.name: dataset for dataset in reversed(self._store.datasets.all())}
        return [dataset for dataset in reversed(latest.values()) if has_choices(dataset)]

    def dataset_figures(self, dataset: Dataset) -> VoteFigures:
        """What the choices in a dataset show, over all of its models."""
        return describe_vote_figures(vote_figures(choices_of_dataset(self._store, dataset)))

    def judge_agreements(self, dataset: Dataset) -> list[Agreement]:
        """How far each judge whose choices a dataset holds agrees with its people."""
        return judge_agreements(self._store, dataset)

    def _figures(self, source: str, votes: Sequence[Vote], stored: Sequence[Vote]) -> VoteFigures:
        figures = describe_vote_figures(vote_figures(votes))
        notes = list(figures.notes)
        with_texts = [vote for vote in stored if vote.a_key]
        unmatched = unmatched_votes(self._store, with_texts) if self._store.runs.all() else []
        if unmatched:
            notes.append(unmatched_note(len(unmatched), len(with_texts)))
        for other in self.sources():
            if other == source:
                continue
            if repeated := repeated_votes(stored, self._store.votes.of_source(other)):
                notes.append(
                    f"{other} has {count(repeated, 'vote')} on the same answers, under the same "
                    "rater's name. For runs, only those that were imported last count. If the "
                    "raters are different people, give their columns different names."
                )
        return figures.replace(notes=tuple(notes))

    def export(self, a: Run, b: Run | None = None) -> bytes:
        """A CSV of every vote and mark that bears on one run or two, for `import_votes`."""
        b = b or a
        votes = pair_votes(self._pairings.of(a, b))

        def named(by_rater: VotesByRater, model_a: str, model_b: str) -> list[Vote]:
            """The votes under these runs' models and case ids, wherever they were first cast."""
            return [
                dataclasses.replace(
                    vote, model_a=model_a, model_b=model_b, case_id=votes.pairs[place].case_id
                )
                for by_place in by_rater.values()
                for place, vote in by_place.items()
            ]

        marks_a, marks_b = votes.marks
        if votes.pairing.is_one_run:
            return votes_csv(named(marks_a, a.model, ""))
        return votes_csv(
            named(votes.people, a.model, b.model)
            + named(votes.judges, a.model, b.model)
            + named(marks_a, a.model, "")
            + named(marks_b, b.model, "")
        )
