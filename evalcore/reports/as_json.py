"""The JSON report, written a result at a time."""

from collections.abc import Iterable
from typing import BinaryIO

from pydantic_core import to_json

from evalcore.analysis.classification import classes
from evalcore.records.runs import Run
from evalcore.reports.content import ReportContent, listing_of
from evalcore.reports.documents import RunHead, case_fields, result_fields


def write_json(content: ReportContent, file: BinaryIO) -> None:
    """A `ReportDocument`, with each result on a line of its own."""
    file.write(_opened(content.head.model_dump_json(indent=1)) + b',\n"runs": [')
    for at, run in enumerate(content.runs):
        file.write(b",\n" if at else b"\n")
        _write_run(content, run, file)
    file.write(b"]\n}\n")


def _write_run(content: ReportContent, run: Run, file: BinaryIO) -> None:
    head = RunHead(
        **dict(listing_of(run)),
        uid=run.uid,
        settings=run.spec,
        budget_used=run.budget_used,
        lost_usd=run.lost_usd,
        classes=classes(content.store, run),
        calls=(),
    )
    failures: dict[str, None] = {}
    left: list[int] = []

    def results() -> Iterable[object]:
        for case, found in content.cases(run):
            if not found:
                left.append(case.position)
            for result in found:
                if result.status == "failed":
                    failures[case.id] = None
                yield result_fields(case, result)

    file.write(_opened(head.model_dump_json(indent=1, exclude={"calls"})))
    _write_list("results", results(), file)
    _write_list(
        "cases_without_result", (case_fields(case) for case, _ in content.cases(run, left)), file
    )
    for name, value in (
        ("failures", list(failures)),
        ("calls", content.store.calls.of_run(run)),
    ):
        file.write(b',\n"%b": %b' % (name.encode(), to_json(value)))
    file.write(b"\n}")


def _opened(document: str) -> bytes:
    return document.removesuffix("}").rstrip().encode()


def _write_list(name: str, items: Iterable[object], file: BinaryIO) -> None:
    file.write(b',\n"%b": [' % name.encode())
    for at, item in enumerate(items):
        file.write((b",\n" if at else b"\n") + to_json(item))
    file.write(b"]")
