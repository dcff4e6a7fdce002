"""Merging the votes of a JSON report with those of a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalcore.datasets.votes import subject_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import digest, quoted
from evalcore.records.votes import Vote
from evalcore.reports.documents import ReportDocument
from evalcore.reports.vote_documents import JudgeDocument, VoteDocument
from evalcore.store import Store

_Subject = tuple[object, ...]
"""Who voted on which texts. Of the votes that share this, only one counts."""


def check_votes(document: ReportDocument, file_name: str) -> None:
    """Raise an EvalcoreError unless each vote is on answers that the report holds."""
    if not document.votes:
        return
    answered = {
        run.id: {each.case_id for each in run.results if not each.repeat and each.status != "error"}
        for run in document.runs
    }
    for number, vote in enumerate(document.votes, 1):
        for run_id in (vote.run_a, vote.run_b):
            if run_id is None:
                continue
            start = f"{file_name} has been changed: vote {number:,} is on"
            if run_id not in answered:
                raise EvalcoreError(f"{start} run {quoted(run_id)}, which it does not hold.")
            if vote.case_id not in answered[run_id]:
                raise EvalcoreError(
                    f"{start} case {quoted(vote.case_id)}, which run {run_id} did not answer."
                )


def import_judges(store: Store, judges: Sequence[JudgeDocument]) -> dict[str, str]:
    """Remember the report's judges, and return the name that each has in this workspace.

    A judge whose name is held by one with other settings is renamed, so that their votes stay apart.
    """
    names = {}
    with store.database.locked():
        for judge in judges:
            record = judge.record()
            ending = f" (from a report #{digest(record.model_dump_json())[:4]})"
            name = judge.name
            ours = store.judges.get(name)
            if store.judges.get(name.removesuffix(ending)) == record:
                name = name.removesuffix(ending)  # It is ours, and has come back from a colleague.
            elif (
                ours
                and ours.fingerprint != record.fingerprint
                and store.votes.judged_after(name, 0)
            ):
                name += ending
            store.judges.put(name, record)
            names[judge.name] = name
    return names


def import_votes(
    store: Store,
    documents: Sequence[VoteDocument],
    runs: Mapping[str, Run],
    judge_names: Mapping[str, str],
) -> int:
    """Store the votes that are new, or newer than those here, and return their number.

    `runs` holds this workspace's runs under their ids in the report, and `judge_names` the
    names that the report's judges have here.
    """
    votes = [
        replace(vote, rater=judge_names.get(vote.rater, vote.rater)) if vote.by_judge else vote
        for vote in _rebuilt(store, [each for each in documents if not each.in_dataset], runs)
    ]
    if not votes:
        return 0
    with store.database.write():
        numbered = store.votes.numbered_on_inputs_of(list(runs.values()))
        ours = {subject_of(vote): (number, vote) for number, vote in numbered}
        sources = _source_names(store, votes, {key: vote for key, (_, vote) in ours.items()})
        added, outdated_numbers = [], []
        for vote in votes:
            number, standing = ours.get(subject_of(vote), (0, None))
            if standing is not None and not _supersedes(vote, standing):
                continue
            source = sources.get(vote.source, vote.source)
            # A file's own figures count all its rows, so it must not hold both votes.
            if standing is not None and source and standing.source == source:
                outdated_numbers.append(number)
            added.append(vote if source == vote.source else replace(vote, source=source))
        store.votes.delete(outdated_numbers)
        store.votes.restore(added)
    return len(added)


def _rebuilt(
    store: Store, documents: Sequence[VoteDocument], runs: Mapping[str, Run]
) -> list[Vote]:
    """Turn the documents into votes on the texts that this workspace has for their cases."""
    if not documents:
        return []
    answers = {
        run_id: {answer.case_id: answer for answer in store.votes.first_answers(run)}
        for run_id, run in runs.items()
    }
    votes = []
    for document in documents:
        run_ids = [document.run_a] if document.run_b is None else [document.run_a, document.run_b]
        for run_id in run_ids:
            if document.case_id not in answers[run_id]:
                raise EvalcoreError(
                    f"The report has a vote on case {quoted(document.case_id)}, to which run "
                    f"{runs[run_id].id} of this workspace has no answer. No vote was imported."
                )
        a, *others = (answers[run_id][document.case_id] for run_id in run_ids)
        vote = document.vote(a.input_key, a.output_key, others[0].output_key if others else "")
        if vote.by_judge and others and not vote.source:
            vote = replace(vote, a_context=a.context_key, b_context=others[0].context_key)
        elif not others and not vote.source:
            vote = replace(vote, a_context=a.context_key)
        votes.append(vote)
    return votes


def _supersedes(theirs: Vote, ours: Vote) -> bool:
    """Whether a vote takes the place of ours. A readable one beats a failure, whichever is newer."""
    they_failed, we_failed = theirs.choice == "unreadable", ours.choice == "unreadable"
    if they_failed != we_failed:
        return we_failed
    return theirs.cast_at > ours.cast_at


def _source_names(
    store: Store, votes: Sequence[Vote], ours: Mapping[_Subject, Vote]
) -> dict[str, str]:
    """Rename each of the report's vote files that shares only its name with a file here."""
    clashing = {vote.source for vote in votes}.intersection(store.votes.sources())
    for vote in votes:
        standing = ours.get(subject_of(vote))
        if standing is not None and standing.source == vote.source:
            clashing.discard(vote.source)
    return {source: f"{source} (from a report)" for source in clashing}
