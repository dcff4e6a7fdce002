"""The JSON report. It is written a result at a time, so that a large run never sits in memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import BinaryIO

from pydantic_core import to_json

from evalcore.analysis.call_failures import run_call_failures
from evalcore.analysis.classification import classes_by_scorer
from evalcore.analysis.usage import pairwise_jobs_among, reasons_jobs_among
from evalcore.datasets.dataset_votes import has_votes
from evalcore.records.runs import Run
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent, listing_of
from evalcore.reports.corrections import corrections_of
from evalcore.reports.documents import RunHead, case_fields, in_file_fields, result_fields
from evalcore.reports.graded_versions import graded_cases, versions_to_carry
from evalcore.reports.result_reader import CaseResults, ResultReader
from evalcore.reports.tag_documents import tag_fields
from evalcore.reports.vote_documents import JudgeDocument, Reviewer, vote_fields
from evalcore.reports.writers.report_format import ReportFormat


def write_json(content: ReportContent, file: BinaryIO) -> None:
    """Write a `ReportDocument`, with each result on a line of its own."""
    file.write(_without_closing_brace(content.head.model_dump_json(indent=1)))
    file.write(b',\n"runs": [')
    with closing(ResultReader(content.store)) as reader:
        for index, run in enumerate(content.runs):
            file.write(b",\n" if index else b"\n")
            _write_run(content, reader, run, file)
    file.write(b"]")
    # It comes after the runs, so that its libraries and the reader's pool never take memory at once.
    _write_value("explanation", content.explanation if content.explains_in_json else None, file)
    for key, find in (("pairwise_jobs", pairwise_jobs_among), ("reasons_jobs", reasons_jobs_among)):
        jobs = find(content.store, content.runs)
        documents = ({"job": job, "calls": content.store.calls.of_job(job)} for job in jobs)
        _write_list(key, documents, file)
    _write_graded_versions(content, file)
    _write_votes(content, file)
    corrections = (each for run in content.runs for each in corrections_of(content.store, run))
    _write_list("corrections", corrections, file)
    _write_list("agreement", content.agreement, file)
    _write_list("tags", tag_fields(content.store, content.runs), file)
    searches = content.store.themes.among([run.id for run in content.runs])
    _write_list("theme_searches", searches, file)
    file.write(b"\n}\n")


def write_board_json(board: BoardContent, file: BinaryIO) -> None:
    """Write a board's records, in which every value is a fraction."""
    file.write(to_json(board.document, indent=1, inf_nan_mode="null") + b"\n")


def _write_graded_versions(content: ReportContent, file: BinaryIO) -> None:
    file.write(b',\n"graded_versions": [')
    for index, dataset in enumerate(versions_to_carry(content.store, content.runs)):
        file.write(b",\n" if index else b"\n")
        file.write(b'{"dataset": ' + to_json(dataset))
        _write_list("cases", graded_cases(content.store, dataset, content.runs), file)
        file.write(b"}")
    file.write(b"]")


def _write_votes(content: ReportContent, file: BinaryIO) -> None:
    """Write the votes, and then the reviewers and the judges that were met on the way."""
    choices: Counter[str] = Counter()
    marks: Counter[str] = Counter()
    judges: dict[str, None] = {}

    def votes() -> Iterator[object]:
        for placed in content.votes():
            if placed.vote.by_judge:
                judges[placed.vote.rater] = None
            else:
                counter = choices if placed.vote.b_key else marks
                counter[placed.vote.rater] += 1
            yield vote_fields(placed, content.runs)

    _write_list("votes", votes(), file)
    reviewers = [
        Reviewer(name=name, choices=choices[name], marks=marks[name]) for name in choices + marks
    ]
    _write_list("reviewers", reviewers, file)
    records = content.store.judges.all()
    known = [JudgeDocument(name=name, **dict(records[name])) for name in judges if name in records]
    _write_list("judges", known, file)


def _write_run(content: ReportContent, reader: ResultReader, run: Run, file: BinaryIO) -> None:
    head = RunHead(
        **dict(listing_of(run)),
        uid=run.uid,
        settings=run.spec,
        budget_used=run.budget_used if run.budget_used.calls else run.budget_used[:2],
        lost_usd=run.lost_usd,
        classes=classes_by_scorer(content.store, run),
        call_failures=run_call_failures(content.store, run),
        calls=(),
    )
    positions = content.store.results.positions(run.results_id)
    positions_without_result = sorted(set(range(run.dataset.size)).difference(positions))
    model, dataset = run.spec.model, run.dataset
    adds_file_cells = model.source == "recorded" and (bool(dataset.scores) or has_votes(dataset))
    convert = partial(_results_as_json, model.name if adds_file_cells else None)

    file.write(_without_closing_brace(head.model_dump_json(indent=1, exclude={"calls"})))
    file.write(b',\n"results": [')
    failed_ids: list[str] = []
    for index, (lines, ids) in enumerate(reader.map(run, convert, outputs=adds_file_cells)):
        file.write(b",\n" if index else b"\n")
        file.write(lines)
        failed_ids += ids
    file.write(b"]")
    unanswered = content.cases(run, positions_without_result)
    _write_list("cases_without_result", (case_fields(case) for case, _ in unanswered), file)
    _write_value("failures", list(dict.fromkeys(failed_ids)), file)
    _write_value("calls", content.store.calls.of_run(run), file)
    file.write(b"\n}")


def _results_as_json(model_in_file: str | None, chunk: CaseResults) -> tuple[bytes, list[str]]:
    """Return a line for each result, and the ids of the cases that failed.

    With `model_in_file`, a line also has what the dataset's file said of that model's answer.
    """
    lines, failed_ids = [], []
    for case, results in chunk:
        for result in results:
            if result.status == "failed":
                failed_ids.append(case.id)
            fields = result_fields(case, result)
            if model_in_file is not None:
                fields["in_file"] = in_file_fields(case, model_in_file, result.repeat)
            lines.append(to_json(fields))
    return b",\n".join(lines), failed_ids


def _without_closing_brace(document: str) -> bytes:
    """Reopen a JSON object, so that more keys can follow."""
    return document.removesuffix("}").rstrip().encode()


def _write_value(key: str, value: object, file: BinaryIO) -> None:
    file.write(f',\n"{key}": '.encode() + to_json(value))


def _write_list(key: str, items: Iterable[object], file: BinaryIO) -> None:
    file.write(f',\n"{key}": ['.encode())
    for index, item in enumerate(items):
        separator = b",\n" if index else b"\n"
        file.write(separator + to_json(item))
    file.write(b"]")


JSON = ReportFormat(
    name="json",
    title="JSON, with every result",
    suffix=".json",
    mime="application/json",
    write=write_json,
    write_board=write_board_json,
)
