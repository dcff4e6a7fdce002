"""Deletions: what goes, and what stays but depends on it."""

from typing import Literal

from evalcore.records.base import Record


class QuotingRubrics(Record):
    """The rubrics whose examples quote what is deleted.

    Attributes:
        losing: The saved rubrics from which those examples are taken out.
        keeping: The saved rubrics in which such examples stay.
        runs: The ids of the remaining runs that were graded with the examples that go.
        jobs: The ids of the remaining jobs that have a copy of those.
    """

    losing: tuple[str, ...] = ()
    keeping: tuple[str, ...] = ()
    runs: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()


class Dependents(Record):
    """What stays after a deletion, and either needed what was deleted or holds a part of it.

    Attributes:
        gates: The titles of the saved gates that name it.
        suites: The titles of the saved suites that name it.
        suite_tables: The titles of the suites whose tables lose some of their cells.
        baselines: The datasets that lose their pinned baseline.
        runs_with_copies: The ids of the runs that scored its answers again, or that share them by
            way of the cache.
        graded_runs: The ids of the runs that the rubric graded, which have a copy of it.
        overlapping_datasets: The other datasets and versions that have some of its inputs.
        overlapping_jobs: The ids of the scans and gradings that read some of its texts.
        playgrounds: The datasets whose playground has answers of the same models.
        naming_datasets: The datasets whose cases name the rubric.
        vote_files: The imported files with votes on its texts.
        quoting_rubrics: The rubrics whose examples quote it, if there are any.
        is_default: Whether it is the default rubric.
    """

    gates: tuple[str, ...] = ()
    suites: tuple[str, ...] = ()
    suite_tables: tuple[str, ...] = ()
    baselines: tuple[str, ...] = ()
    runs_with_copies: tuple[str, ...] = ()
    graded_runs: tuple[str, ...] = ()
    overlapping_datasets: tuple[str, ...] = ()
    overlapping_jobs: tuple[str, ...] = ()
    playgrounds: tuple[str, ...] = ()
    naming_datasets: tuple[str, ...] = ()
    vote_files: tuple[str, ...] = ()
    quoting_rubrics: QuotingRubrics | None = None
    is_default: bool = False


class Deletion(Record):
    """What a deletion removes, and what that affects.

    Attributes:
        kind: What was asked to be deleted.
        names: The dataset, the rubric, the suite or the file, or the ids of the runs.
        versions: How many versions of a dataset or a rubric go, or how many rounds of a suite.
        is_built_in: Whether the rubric is a preset, whose built-in version stays.
        run_ids: The runs that go, with their `results`.
        job_ids: The jobs that go, with their cached replies.
        votes: How many votes and marks go.
        tags: How many tags on cases and answers go.
        case_notes: How many notes on cases and answers go.
        dependents: What stays, and is affected.
        copies: The workspace's own copies from before an upgrade or a restore. They may hold the
            same text, until `Workspace.delete_copies` removes them.
        summary: What goes, in words that follow "This deletes".
        notes: What is affected, a sentence each.
    """

    kind: Literal["dataset", "run", "rubric", "votes", "suite"]
    names: tuple[str, ...]
    versions: int = 0
    is_built_in: bool = False
    run_ids: tuple[str, ...] = ()
    results: int = 0
    job_ids: tuple[str, ...] = ()
    votes: int = 0
    tags: int = 0
    case_notes: int = 0
    dependents: Dependents = Dependents()
    copies: tuple[str, ...] = ()
    summary: str = ""
    notes: tuple[str, ...] = ()
