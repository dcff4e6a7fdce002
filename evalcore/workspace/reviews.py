"""Blind review, the pairwise judge, and votes made elsewhere."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from evalcore.analysis.certainty import Certainty, certainty
from evalcore.analysis.file_ratings import choices_of_dataset, file_ratings, judge_agreements
from evalcore.analysis.pair_votes import VotesByRater, pair_votes
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.raters import Agreement, ModelRating, VoteFigures, vote_figures
from evalcore.analysis.review_queue import ReviewQueue, queue
from evalcore.analysis.trust import trust
from evalcore.analysis.trust_records import Trust
from evalcore.datasets import Table
from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.votes import lost_votes, read_votes, repeated_votes, votes_csv
from evalcore.jobs.pairwise import create_pairwise_job, pairwise_jobs
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.records.votes import Vote, VoteColumns
from evalcore.reports.sentences.certainty import describe_certainty
from evalcore.reports.sentences.trust import describe_trust, describe_vote_figures
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs


class Reviews:
    """The votes of a workspace, by people and by judges. Each is stored as soon as it is cast."""

    def __init__(self, store: Store, pairings: Pairings, jobs: Jobs) -> None:
        self._store = store
        self._pairings = pairings
        self._jobs = jobs

    def queue(
        self, a: Run, b: Run, rater: str, *, singly: bool = False, shared: bool = False
    ) -> ReviewQueue:
        """A reviewer's progress, with the next pair to choose between.

        With `singly`, the reviewer marks one answer at a time. With `shared`, what anyone has
        reviewed is skipped.
        """
        if not rater.strip():
            raise EvalcoreError("A review needs the reviewer's name.")
        return queue(self._pairings.of(a, b), rater.strip(), singly=singly, shared=shared)

    def certainty(self, a: Run, b: Run) -> Certainty:
        """How sure people's verdict on two runs is so far, without saying which of them leads."""
        return describe_certainty(certainty(self._pairings.of(a, b)))

    def vote(self, vote: Vote) -> None:
        """Store a vote."""
        self._store.votes.add([vote])

    def undo(self, vote: Vote) -> None:
        """Take a vote back."""
        self._store.votes.remove(vote)

    def last_vote(self, run: Run, rater: str, *, singly: bool = False) -> Vote | None:
        """The last vote that a reviewer cast on a run's cases, or with `singly`, the last mark."""
        for vote in reversed(self._store.votes.on_inputs_of(run)):
            cast_here = not vote.by_judge and not vote.source
            is_mark = not vote.b_key
            if cast_here and vote.rater == rater and is_mark == singly:
                return vote
        return None

    def trust(self, a: Run, b: Run | None = None) -> Trust:
        """How far people agree with the automatic grading of one run or two, and corrected figures."""
        return describe_trust(trust(self._pairings.of(a, b or a)))

    def judge(self, judge: str | Function, options: ProviderOptions) -> Model:
        """Resolve a judge's name."""
        return ModelResolver(self._store).judge(judge, options)

    def create_pairwise_job(
        self,
        a: Run,
        b: Run,
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
    ) -> Job:
        """Store the job in which a judge chooses between two runs' answers, in both orders.

        It judges every pair, or a random `sample`. If the same job was left unfinished, that one
        is made ready again, so that nothing is paid for twice.
        """
        return create_pairwise_job(self._store, a, b, self.judge(judge, options), options, sample)

    def judge_pairs(
        self,
        a: Run,
        b: Run,
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
    ) -> Job:
        """Create that job, work on it in this process, and return it as it ended."""
        job = self.create_pairwise_job(a, b, judge, options, sample)
        functions = {job.models[0].label: judge} if callable(judge) else {}
        return self._jobs.execute(job, functions=functions)[0]

    def pairwise_jobs(self, a: Run, b: Run) -> list[Job]:
        """The jobs in which judges compare two runs, newest first."""
        return pairwise_jobs(self._store, a, b)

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

    def ratings(self, runs: Sequence[Run]) -> tuple[ModelRating, ...]:
        """For runs without scores, their models' ratings by the choices in their file, best first."""
        return file_ratings(self._store, runs)

    def revision(self) -> tuple[int, int, int]:
        """Numbers that change whenever a vote is cast or removed, or a dataset brings some."""
        return self._store.votes.revision()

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
