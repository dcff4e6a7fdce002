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
from evalcore.datasets.votes import lost_votes, read_votes, repeated_votes, votes_csv
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.records.votes import Vote, VoteColumns
from evalcore.reports.sentences.trust import describe_vote_figures
from evalcore.store import Store


class VoteFiles:
    """The methods of `Workspace.reviews` that import and export votes."""

    _store: Store
    _pairings: Pairings

    def import_votes(
        self, table: Table, columns: VoteColumns, name: str | None = None, *, replace: bool = False
    ) -> VoteFigures:
        """Store a file's votes under a name.

        A file that holds all the votes that are stored under its name takes their place.

        Args:
            table: The file, from `workspace.datasets.read`.
            columns: What its columns are for.
            name: The name to list the votes under. By default it is the file's.
            replace: Whether votes that are stored under that name may be lost.

        Returns:
            What the votes show.

        Raises:
            EvalcoreError: The columns do not exist, or hold no votes.
            NameTakenError: Votes that are stored under that name would be lost or changed.
        """
        source = (name or "").strip() or table.name
        votes = read_votes(table, columns, source)
        if not votes:
            raise EvalcoreError(f"The chosen columns of {table.name} hold no votes.")
        with self._store.database.locked():
            stored = [] if replace else self._store.votes.of_source(source)
            if lost := lost_votes(stored, votes):
                raise NameTakenError(
                    f"The name “{source}” already holds {count(len(stored), 'imported vote')}. "
                    f"This file lacks or changes {lost:,} of them, which replacing would lose."
                )
            self._store.votes.add(votes, replacing_source=source)
        return self._figures(source, votes)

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
        return self._figures(source, self._store.votes.of_source(source))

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

    def _figures(self, source: str, votes: Sequence[Vote]) -> VoteFigures:
        figures = describe_vote_figures(vote_figures(votes))
        notes = list(figures.notes)
        for other in self.sources():
            if other == source:
                continue
            if repeated := repeated_votes(votes, self._store.votes.of_source(other)):
                notes.append(
                    f"{other} has {count(repeated, 'vote')} on the same answers, under the same "
                    "rater's name. For runs, only those that were imported last count. If the "
                    "raters are different people, give their columns different names."
                )
        return figures.replace(notes=tuple(notes))

    def export(self, a: Run, b: Run | None = None) -> bytes:
        """A CSV of every vote and mark that bears on one run or two."""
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
